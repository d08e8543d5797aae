package store

import (
	"context"
	"errors"
	"time"

	"sujip/internal/model"
)

const (
	// alterWait is how long a change to a table waits for its lock. A server makes every later reader of the
	// table wait behind it, so this is also the longest that they are held up. MySQL counts in whole seconds.
	alterWait = time.Second
	// The pause before the next try starts at alterWait, and doubles up to this.
	longestAlterPause = 8 * time.Second
)

// alter is Write for changes to the schema, which one process makes at a time. While another transaction
// uses a table, fn is tried again after pauses, until the run's deadline or, without one, for lockWait.
// On MySQL each DDL statement commits, so fn must be safe to repeat from any point.
func (s *Store) alter(ctx context.Context, fn func(*Tx) error) error {
	waiting := model.Attached(ctx)
	var giveUp <-chan time.Time
	if _, limited := waiting.Deadline(); !limited {
		giveUp = time.After(lockWait)
	}
	for pause := alterWait; ; pause = min(2*pause, longestAlterPause) {
		err := s.Write(ctx, func(tx *Tx) error {
			if err := tx.lockSchema(ctx); err != nil {
				return err
			}
			return fn(tx)
		})
		if err == nil || s.d.diagnose(err) != busy && (pause == alterWait || ctx.Err() == nil) {
			return err
		}
		select {
		case <-time.After(pause):
		case <-giveUp:
			return err
		case <-waiting.Done():
			reason := model.Database
			if errors.Is(waiting.Err(), context.DeadlineExceeded) {
				reason = model.Timeout
			}
			return &model.Fault{Reason: reason, Cause: waiting.Err(), Message: "the table must be changed, and another program " +
				"has kept a transaction open on it for as long as this run could wait: end that transaction, then run again"}
		}
	}
}

func (t *Tx) lockSchema(ctx context.Context) error {
	if t.d.lockSchema == "" {
		return nil
	}
	t.unlock = t.d.unlockSchema
	var locked bool
	if err := t.row(ctx, t.d.lockSchema).Scan(&locked); err != nil {
		return err
	}
	if !locked {
		return errLockWait
	}
	return t.do(ctx, t.d.waitBriefly)
}
