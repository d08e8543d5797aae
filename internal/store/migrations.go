package store

import "context"

// migrations returns the steps to each format version, from 1. A released step is never edited:
// a change is a new step, which must be safe to repeat after a kill.
func migrations() []func(context.Context, *Tx) error {
	return []func(context.Context, *Tx) error{createAll(firstTables()), addJournal, addPostingState, addRunNumbers, addSiteEntries, addLoginTries, addChildTables, addAlterations, addQuestionTables, addUnwatched, addChangeBlocks}
}

func createAll(defs []tableDef) func(context.Context, *Tx) error {
	return func(ctx context.Context, tx *Tx) error {
		for _, def := range defs {
			if err := tx.create(ctx, def); err != nil {
				return err
			}
		}
		return nil
	}
}

// firstTables is format 1. Columns that end in _ms hold Unix milliseconds.
func firstTables() []tableDef {
	return []tableDef{
		{name: "sujip_tables", columns: "table_name {name} NOT NULL PRIMARY KEY"},
		{name: "sujip_columns", columns: `table_name {name} NOT NULL, column_name {name} NOT NULL,
			column_type {name} NOT NULL, ordinal {int} NOT NULL, PRIMARY KEY (table_name, column_name)`},
		{name: "sujip_keys", columns: `table_name {name} NOT NULL, source {name} NOT NULL, key_fields {text} NOT NULL,
			PRIMARY KEY (table_name, source)`},
		{name: "sujip_sources", columns: `source {name} NOT NULL PRIMARY KEY, lease {name} NOT NULL, lease_until_ms {int} NOT NULL,
			watermark {int} NOT NULL, broken {int} NOT NULL, last_ok_ms {int} NOT NULL`},
		{
			name: "sujip_runs",
			columns: `id {id}, uid {name} NOT NULL, source {name} NOT NULL, definition {name} NOT NULL,
				status {name} NOT NULL, reason {name} NOT NULL, attempts {int} NOT NULL, requests {int} NOT NULL,
				items {int} NOT NULL, new_rows {int} NOT NULL, updated_rows {int} NOT NULL, unchanged_rows {int} NOT NULL,
				removed_rows {int} NOT NULL, rejected {int} NOT NULL, started_ms {int} NOT NULL, duration_ms {int} NOT NULL,
				urls {text} NOT NULL, problems {text} NOT NULL`,
			indexes: []indexDef{{"sujip_runs_uid", "uid", true}, {"sujip_runs_source", "source, id", false}},
		},
		{name: "sujip_open_runs", columns: "run {int} NOT NULL PRIMARY KEY, announcement {text} NOT NULL, applied {text}"},
		{
			name: "sujip_batches",
			columns: `run {int} NOT NULL, seq {int} NOT NULL, target {int} NOT NULL, payload {blob} NOT NULL,
				PRIMARY KEY (run, seq)`,
			indexes: []indexDef{{"sujip_batches_order", "run, target, seq", false}},
		},
		{
			name:    "sujip_receipts",
			columns: "message_id {key} NOT NULL PRIMARY KEY, uid {name} NOT NULL, at_ms {int} NOT NULL",
			indexes: []indexDef{{"sujip_receipts_age", "at_ms", false}},
		},
		{name: "sujip_urls", columns: `source {name} NOT NULL, url_id {key} NOT NULL, resumable {int} NOT NULL,
			read_ms {int} NOT NULL, history {text} NOT NULL, PRIMARY KEY (source, url_id)`},
		{
			name: "sujip_marks",
			columns: `source {name} NOT NULL, item_id {key} NOT NULL, definition {name} NOT NULL, kind {name} NOT NULL,
				at_ms {int} NOT NULL, PRIMARY KEY (source, item_id)`,
			indexes: []indexDef{{"sujip_marks_age", "source, at_ms", false}},
		},
		{
			name: "sujip_changes",
			columns: `id {id}, table_name {name} NOT NULL, source {name} NOT NULL, row_id {int} NOT NULL, row_key {key} NOT NULL,
				run {int} NOT NULL, at_ms {int} NOT NULL, field {name} NOT NULL, field_type {name} NOT NULL,
				label {text} NOT NULL, old_value {text}, new_value {text}`,
			indexes: []indexDef{{"sujip_changes_row", "table_name, row_id", false}, {"sujip_changes_age", "source, at_ms", false}},
		},
		{
			name: "sujip_removals",
			columns: `id {id}, table_name {name} NOT NULL, source {name} NOT NULL, run {int} NOT NULL, at_ms {int} NOT NULL,
				row_json {text} NOT NULL`,
			indexes: []indexDef{{"sujip_removals_age", "source, at_ms", false}},
		},
		{name: "sujip_tasks", columns: "task {name} NOT NULL PRIMARY KEY, claimed_ms {int} NOT NULL"},
		{name: "sujip_hosts", columns: "host_id {key} NOT NULL PRIMARY KEY, host {text} NOT NULL, paused_until_ms {int} NOT NULL"},
		{
			name:    "sujip_robots",
			columns: "origin_id {key} NOT NULL PRIMARY KEY, fetched_ms {int} NOT NULL, origin {text} NOT NULL, body {blob}",
			indexes: []indexDef{{"sujip_robots_age", "fetched_ms", false}},
		},
		{
			name: "sujip_evidence",
			columns: `run {int} NOT NULL, target {int} NOT NULL, at_ms {int} NOT NULL, url {text} NOT NULL,
				page_text {text} NOT NULL, repair_diff {text} NOT NULL, PRIMARY KEY (run, target)`,
			indexes: []indexDef{{"sujip_evidence_age", "at_ms", false}},
		},
		{name: "sujip_outbox", columns: `id {id}, channel {name} NOT NULL, created_ms {int} NOT NULL, attempts {int} NOT NULL,
			next_try_ms {int} NOT NULL, notice {text} NOT NULL`},
	}
}
