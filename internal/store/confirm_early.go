package store

import "context"

// ConfirmingIsCostly reports whether confirming a provisional row costs more than adding it did.
func (s *Store) ConfirmingIsCostly() bool { return s.d.updateCopies }

// ConfirmEarly is for a transaction that both adds a run's rows and judges it. It writes provisional rows as confirmed, which
// they nearly always turn out to be, and reads them as provisional. Before the commit, KeepConfirmed or Unconfirm must follow.
func (t *Tx) ConfirmEarly(run int64) { t.confirmedEarly = run }

// KeepConfirmed leaves the rows as they were written.
func (t *Tx) KeepConfirmed() { t.confirmedEarly = 0 }

// Unconfirm makes the rows as provisional as they would have been without ConfirmEarly.
func (t *Tx) Unconfirm(ctx context.Context, stamp Stamp) error {
	if t.confirmedEarly == 0 {
		return nil
	}
	t.confirmedEarly = 0
	return t.do(ctx, "UPDATE "+t.d.quote(stamp.Plan.Table)+" SET _first_run = NULL WHERE _source = ? AND _run = ? AND _first_run = _run",
		stamp.Plan.Source, stamp.Run)
}
