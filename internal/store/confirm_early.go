package store

import "context"

// ConfirmingIsCostly reports whether confirming a provisional row costs more than adding it did.
func (s *Store) ConfirmingIsCostly() bool { return s.d.updateCopies }

// Presume is for a transaction that both adds a run's rows and judges it. It writes provisional rows as confirmed, which
// they nearly always turn out to be, and reads them as provisional. Before the commit, Vindicate or Retract must follow.
func (t *Tx) Presume(run int64) { t.presumed = run }

// Vindicate leaves the rows as they were written.
func (t *Tx) Vindicate() { t.presumed = 0 }

// Retract makes the rows as provisional as they would have been without Presume.
func (t *Tx) Retract(ctx context.Context, stamp Stamp) error {
	if t.presumed == 0 {
		return nil
	}
	t.presumed = 0
	return t.do(ctx, "UPDATE "+t.d.quote(stamp.Plan.Table)+" SET _first_run = NULL WHERE _source = ? AND _run = ? AND _first_run = _run",
		stamp.Plan.Source, stamp.Run)
}
