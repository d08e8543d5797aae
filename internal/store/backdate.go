package store

import (
	"context"
	"time"

	"sujip/internal/model"
)

// Backdate moves a source's last run, and what it wrote to its table, to an earlier moment. It gives the demo a past.
func (s *Store) Backdate(ctx context.Context, run model.Run, table string, at time.Time) error {
	ms, moment, rows := at.UnixMilli(), s.d.moment(at), "UPDATE "+s.d.quote(table)
	return s.Write(ctx, func(tx *Tx) (err error) {
		do := func(statement string, args ...any) {
			if err == nil {
				err = tx.do(ctx, statement, args...)
			}
		}
		do("UPDATE sujip_runs SET started_ms = ? WHERE id = ?", ms, run.ID)
		do("UPDATE sujip_changes SET at_ms = ? WHERE source = ? AND run = ?", ms, run.Source, run.ID)
		do("UPDATE sujip_evidence SET at_ms = ? WHERE run = ?", ms, run.ID)
		do("UPDATE sujip_sightings SET at_ms = ? WHERE source = ? AND at_ms > ?", ms, run.Source, ms)
		do(rows+" SET _updated = ? WHERE _source = ? AND _run = ?", moment, run.Source, run.ID)
		do(rows+" SET _first_seen = ? WHERE _source = ? AND _first_run = ?", moment, run.Source, run.ID)
		if run.Status == model.OK {
			do("UPDATE sujip_sources SET last_ok_ms = ? WHERE source = ?", ms, run.Source)
		}
		return err
	})
}
