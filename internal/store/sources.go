package store

import (
	"context"
	"database/sql"
	"time"
)

// SourceState is what a source carries from run to run.
type SourceState struct {
	Source     string
	Lease      string // the id of the run that holds the source, or ""
	LeaseUntil time.Time
	Watermark  int64 // the last run whose `after_sql` committed
	Broken     bool  // its last run failed as a whole, and not at a start URL
	LastOK     time.Time
}

const sourceColumns = "source, lease, lease_until_ms, watermark, broken, last_ok_ms"

func (s *SourceState) targets() []any {
	return []any{&s.Source, &s.Lease, instant{&s.LeaseUntil}, &s.Watermark, &s.Broken, instant{&s.LastOK}}
}

// SourceState returns a source's state, which is empty before its first run.
func (c conn) SourceState(ctx context.Context, source string) (state SourceState, err error) {
	_, err = found(c.row(ctx, "SELECT "+sourceColumns+" FROM sujip_sources WHERE source = ?", source).Scan(state.targets()...))
	return state, err
}

// SourceStates returns the state of every source that has run.
func (c conn) SourceStates(ctx context.Context) ([]SourceState, error) {
	return c.sourceStates(ctx, "")
}

// LeasedSources returns the states of the sources that something holds.
func (c conn) LeasedSources(ctx context.Context) ([]SourceState, error) {
	return c.sourceStates(ctx, " WHERE lease <> ''")
}

func (c conn) sourceStates(ctx context.Context, where string) ([]SourceState, error) {
	var states []SourceState
	err := c.each(ctx, func(rows *sql.Rows) error {
		states = append(states, SourceState{})
		return rows.Scan(states[len(states)-1].targets()...)
	}, "SELECT "+sourceColumns+" FROM sujip_sources"+where)
	return states, err
}

// AddSource gives a source its row, if it has none.
func (s *Store) AddSource(ctx context.Context, source string) error {
	return s.upsertTogether(ctx, func(tx *Tx) error {
		if state, err := tx.SourceState(ctx, source); err != nil || state.Source != "" {
			return err
		}
		return tx.do(ctx, "INSERT INTO sujip_sources ("+sourceColumns+") VALUES (?, '', 0, 0, 0, 0)", source)
	})
}

// PassLease moves a source's lease from one holder to another, and reports whether from held it.
// The empty holder is nobody, and passing to oneself renews. The row stays locked until the
// transaction ends, either way, so a transaction that starts with this cannot be overtaken by a new owner.
func (t *Tx) PassLease(ctx context.Context, source, from, to string, until time.Time) (bool, error) {
	pass := func() (bool, error) {
		n, err := t.exec(ctx, "UPDATE sujip_sources SET lease = ?, lease_until_ms = ? WHERE source = ? AND lease = ?",
			to, until.UnixMilli(), source, from)
		return n > 0, err
	}
	if held, err := pass(); held || err != nil {
		return held, err
	}
	// A server locks no row that did not match, and another transaction may be giving from the lease right now.
	if err := t.do(ctx, "UPDATE sujip_sources SET broken = broken WHERE source = ?", source); err != nil {
		return false, err
	}
	return pass()
}

// Release saves a source's state and frees its lease, which the caller holds.
func (t *Tx) Release(ctx context.Context, state SourceState) error {
	return t.do(ctx, "UPDATE sujip_sources SET lease = '', lease_until_ms = 0, watermark = ?, broken = ?, last_ok_ms = ? WHERE source = ?",
		state.Watermark, flag(state.Broken), max(0, state.LastOK.UnixMilli()), state.Source)
}
