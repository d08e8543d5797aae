package store

import (
	"context"
	"errors"
	"fmt"
)

// runCounter is passed as a parameter, since only statements that have one stay prepared.
const runCounter = "run"

// insertRun adds a row to sujip_runs, and returns its number. The columns and their values leave out `id`.
//
// The table's own identity will not do: TRUNCATE restarts it, and `after_sql` relies on run numbers that only rise.
func (t *Tx) insertRun(ctx context.Context, columns, values string, args ...any) (int64, error) {
	id, err := t.nextRun(ctx)
	if err != nil {
		return 0, fmt.Errorf("number the run: %w", err)
	}
	statement := fmt.Sprintf("INSERT INTO sujip_runs (id, %s) VALUES (?, %s)", columns, values)
	if t.d.identityInsert {
		statement = "SET IDENTITY_INSERT sujip_runs ON; " + statement + "; SET IDENTITY_INSERT sujip_runs OFF"
	}
	return id, t.do(ctx, statement, append([]any{id}, args...)...)
}

// nextRun takes a number from the counter, whose row stays locked until the transaction ends.
func (t *Tx) nextRun(ctx context.Context) (next int64, err error) {
	raised, err := t.exec(ctx, "UPDATE sujip_counters SET last_number = last_number + 1 WHERE counter = ?", runCounter)
	// A row that appears only after the update is another process's, and so is its number.
	var newest int64
	counted := raised > 0
	if counted {
		err = t.row(ctx, "SELECT last_number, (SELECT COALESCE(MAX(id), 0) FROM sujip_runs) FROM sujip_counters WHERE counter = ?", runCounter).Scan(&next, &newest)
	}
	if err != nil || next > newest {
		return next, err
	}
	// The counter was itself emptied, or put back to an older state.
	if next, err = t.highestRun(ctx); err != nil {
		return 0, err
	}
	if next++; counted {
		return next, t.do(ctx, "UPDATE sujip_counters SET last_number = ? WHERE counter = ?", next, runCounter)
	}
	err = t.do(ctx, "INSERT INTO sujip_counters (counter, last_number) VALUES (?, ?)", runCounter, next)
	if err != nil && t.d.diagnose(err) == duplicate {
		err = errors.Join(errOvertaken, err)
	}
	return next, err
}

// highestRun returns the highest run number that anything stored still refers to. It reads whole tables.
func (c conn) highestRun(ctx context.Context) (highest int64, err error) {
	columnOf := map[string]string{"sujip_runs": "id", "sujip_sources": "watermark", "sujip_open_runs": "run",
		"sujip_changes": "run", "sujip_removals": "run", "sujip_evidence": "run"}
	tables, err := c.TableNames(ctx)
	if err != nil {
		return 0, err
	}
	for _, table := range tables {
		columnOf[table] = "_run"
	}
	for table, column := range columnOf {
		columns, err := c.physicalColumns(ctx, table)
		var run int64
		if columns[column] {
			err = c.row(ctx, "SELECT COALESCE(MAX("+column+"), 0) FROM "+c.d.quote(table)).Scan(&run)
		}
		if err != nil {
			return 0, err
		}
		highest = max(highest, run)
	}
	return highest, nil
}
