package app

import (
	"context"
	"errors"
	"time"
)

const (
	// callerPatience is for all the fetching that one waiting caller causes.
	callerPatience = 20 * time.Second
	// maxCallers bounds the pages and postings that are being read for callers, each of which may hold a whole body and its tree.
	maxCallers = 16
	// maxSearches and maxLongReads leave most of the database's connections to runs and pages.
	// A search may read a whole table, and a download or a report holds its connection for as long as it takes.
	maxSearches, maxLongReads = 2, 2
)

// ErrBusy is the answer when too many callers are being served already.
var ErrBusy = errors.New("sujip is busy with other requests of this kind: try again in a moment")

// forCaller runs a use case that fetches, for a caller who waits. A reload does not close its App meanwhile.
func forCaller[T any](ctx context.Context, d *Daemon, fn func(*App) (T, error)) (result T, err error) {
	err = withSlot(ctx, d.callers, func() (err error) {
		g, done := d.use()
		defer done()
		result, err = fn(g.App)
		return err
	})
	return result, err
}

// Call runs a use case for a caller who waits, under the config in force. It may give ErrBusy.
func (d *Daemon) Call(ctx context.Context, fn func(*App) (string, error)) (string, error) {
	return forCaller(ctx, d, fn)
}

// LongRead runs a use case that holds a connection to the database for long. It may give ErrBusy.
func (d *Daemon) LongRead(ctx context.Context, fn func() error) error {
	return withSlot(ctx, d.longReads, fn)
}

// withSlot runs fn once one of the slots is free, or gives ErrBusy.
func withSlot(ctx context.Context, slots chan struct{}, fn func() error) error {
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
		return fn()
	case <-time.After(callerPatience / 2):
		return ErrBusy
	case <-ctx.Done():
		return ctx.Err()
	}
}
