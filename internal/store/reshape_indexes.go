package store

import "context"

// dropDerived removes what sujip keeps about the tables that a reshape changes, and can find out again.
// An index would stand in the way of a column's change, and moved rows may get other ids than those that were seen.
func (r *reshape) dropDerived(ctx context.Context, tx *Tx) error {
	changed := map[string]bool{}
	for _, t := range r.tables {
		for _, c := range t.columns {
			changed[t.now] = changed[t.now] || !t.isNew() && c.changes()
		}
	}
	for _, p := range r.parts {
		if !p.moves() {
			continue
		}
		changed[p.table] = true
		if err := tx.do(ctx, "DELETE FROM sujip_sightings WHERE source = ? AND table_name = ?", p.source, p.table); err != nil {
			return err
		}
	}
	for table, changes := range changed {
		if !changes {
			continue
		}
		if err := tx.dropIndexes(ctx, table); err != nil {
			return err
		}
	}
	return nil
}
