package app

import (
	"context"
	"time"
)

const (
	// slotPatience is how long a run may be without a slot before it counts as queued.
	slotPatience = 300 * time.Millisecond
	// numberPatience is for a run that has its slot, and waits for the database to record it.
	numberPatience = 5 * time.Second
)

// StartRun is RunNow for a caller who wants the run's number. That is 0 if the run waits in a queue, here or in Redis.
// With accept, what the run reads becomes the new normal.
func (d *Daemon) StartRun(ctx context.Context, name string, accept bool) (int64, error) {
	run, asked := &activeRun{accept: accept}, time.Now()
	if err := d.request(ctx, name, run); err != nil {
		return 0, err
	}
	for pause(ctx, 5*time.Millisecond) {
		d.mu.Lock()
		ended := d.active[name] != run
		d.mu.Unlock()
		if uid := run.progress.UID.Load(); uid != nil {
			record, _ := d.db.RunByUID(ctx, *uid) // the run goes on, whether or not its number can be read
			return record.ID, nil
		}
		if waited := time.Since(asked); ended || waited > numberPatience || waited > slotPatience && !run.collecting.Load() {
			break
		}
	}
	return 0, nil
}
