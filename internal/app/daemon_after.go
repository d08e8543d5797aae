package app

import (
	"context"
	"slices"
	"time"
)

// runsAhead returns what is closed when the runs that a source follows have ended. The caller holds d.mu.
func (d *Daemon) runsAhead(name string) (after []string, ends []chan struct{}) {
	if source := d.current.Config.Source(name); source != nil {
		after = source.After
	}
	for _, other := range after {
		if run := d.active[other]; run != nil {
			ends = append(ends, run.ended)
		}
	}
	return after, ends
}

// awaitOthers waits for those runs, and then while another process runs one of the sources. Workers keep that order themselves.
func (d *Daemon) awaitOthers(ctx context.Context, after []string, ends []chan struct{}) {
	for _, ended := range ends {
		<-ended
	}
	for g := d.generation(); g.Config.Redis == ""; g = d.generation() {
		if !slices.ContainsFunc(after, func(name string) bool {
			held, _ := d.held(ctx, g, name) // if the database cannot say, the run reports that itself
			return held
		}) || !pause(ctx, time.Second) {
			return
		}
	}
}
