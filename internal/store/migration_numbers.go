package store

import "context"

// addRunNumbers adds the counter of runs, with the tables behind Restored, Probe and the dashboard's logins.
func addRunNumbers(ctx context.Context, tx *Tx) error {
	err := createAll([]tableDef{
		{name: "sujip_counters", columns: "counter {name} NOT NULL PRIMARY KEY, last_number {int} NOT NULL"},
		{name: "sujip_restored", columns: `table_name {name} NOT NULL, source {name} NOT NULL, column_name {name} NOT NULL`},
		{name: "sujip_logins", columns: "login_id {key} NOT NULL PRIMARY KEY, expires_ms {int} NOT NULL"},
		{name: "sujip_probe", columns: "id {id}, filler {blob}"},
	})(ctx, tx)
	if err != nil {
		return err
	}
	highest, err := tx.highestRun(ctx)
	if err != nil {
		return err
	}
	if err := tx.do(ctx, "DELETE FROM sujip_counters WHERE counter = 'run'"); err != nil {
		return err
	}
	return tx.do(ctx, "INSERT INTO sujip_counters (counter, last_number) VALUES ('run', ?)", highest)
}
