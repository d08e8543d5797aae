package store

// ownTable describes one of sujip's own tables to `copy`, `forget` and `migrate`. Its columns and their types are read from the database.
type ownTable struct {
	name string
	// source is the column that names the source whose rows these are. They go with it, and follow it to a new name.
	source string
	// run takes the place of source where the rows belong to one of its runs.
	run string
	// tables are the columns that name a table of rows. They follow it to a new name.
	tables []string
	// uncopied marks what is about this one database, and not about what it holds.
	uncopied bool
}

// ownTables lists every table that the migrations make. Those that belong to runs come before sujip_runs.
func ownTables() []ownTable {
	ofTable := []string{"table_name"}
	return []ownTable{
		{name: "sujip_schema", uncopied: true},
		{name: "sujip_probe", uncopied: true},
		{name: "sujip_alterations", tables: ofTable, uncopied: true},
		{name: "sujip_counters"},
		{name: "sujip_tables", tables: ofTable},
		{name: "sujip_columns", tables: ofTable},
		{name: "sujip_children", tables: []string{"table_name", "parent_name"}},
		{name: "sujip_keys", source: "source", tables: ofTable},
		{name: "sujip_restored", source: "source", tables: ofTable},
		{name: "sujip_sources", source: "source"},
		{name: "sujip_open_runs", run: "run"},
		{name: "sujip_batches", run: "run"},
		{name: "sujip_evidence", run: "run"},
		{name: "sujip_runs", source: "source"},
		{name: "sujip_urls", source: "source"},
		{name: "sujip_marks", source: "source"},
		{name: "sujip_unwatched", source: "source"},
		{name: "sujip_site_entries", source: "source"},
		{name: "sujip_changes", source: "source", tables: ofTable},
		{name: "sujip_removals", source: "source", tables: ofTable},
		{name: "sujip_moves", source: "source", tables: ofTable},
		{name: "sujip_sightings", source: "source", tables: ofTable},
		{name: "sujip_words", uncopied: true},
		{name: "sujip_stale_blocks", uncopied: true},
		{name: "sujip_receipts"},
		{name: "sujip_outbox"}, // its notices name their source in JSON: see rewriteNotices
		{name: "sujip_tasks"},
		{name: "sujip_hosts"},
		{name: "sujip_robots"},
		{name: "sujip_logins"},
		{name: "sujip_login_tries"},
	}
}
