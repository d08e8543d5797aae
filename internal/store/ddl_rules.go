package store

// ddlRules is how a dialect renames and retypes, and what becomes of the user's own objects when it does.
type ddlRules struct {
	// objectsSQL are queries that together list each object's kind, name, table and definition. Primary keys are left out.
	objectsSQL []string

	// These are formats for quoted names. The first has the table and its new name, and the second
	// the table, a column and its new name.
	renameTable, renameColumn string
	// bareNewName says that the new name is given as text, and so without quotes.
	bareNewName bool
	// replaceColumn holds formats that put a spare column in the place of another. They are given the
	// table, the column, the spare, the spare's type and the column's bare name. Where DDL commits, there must be only one.
	replaceColumn []string
	// placesColumns says that a new column can be put AFTER another.
	placesColumns bool

	// These are the kinds of object that still work after a rename, and after a column was replaced.
	surviveRename, surviveReplace []objectKind
	// remakesObjects says that objects survive a replacement by being dropped, and made again from their definitions.
	remakesObjects bool

	// raiseID, where set, is given a table, its column of ids and an id that new rows must stay above.
	// Elsewhere a table goes on from the highest id that was ever inserted.
	raiseID string
}

const (
	standardRenameTable  = "ALTER TABLE %s RENAME TO %s"
	standardRenameColumn = "ALTER TABLE %s RENAME COLUMN %s TO %s"
)

func sqliteDDL() ddlRules {
	all := []objectKind{indexObject, viewObject, triggerObject, foreignKeyObject}
	return ddlRules{
		objectsSQL: []string{
			"SELECT type, name, tbl_name, sql FROM sqlite_schema WHERE substr(name, 1, 7) <> 'sqlite_' ORDER BY rowid",
			`SELECT 'foreign key', t.name || '.' || k."from", k."table", k."to"
				FROM sqlite_schema t, pragma_foreign_key_list(t.name) k WHERE t.type = 'table'`,
		},
		renameTable:    standardRenameTable,
		renameColumn:   standardRenameColumn,
		replaceColumn:  []string{"ALTER TABLE %[1]s DROP COLUMN %[2]s", "ALTER TABLE %[1]s RENAME COLUMN %[3]s TO %[2]s"},
		surviveRename:  all,
		surviveReplace: all[:3],
		remakesObjects: true,
	}
}

func postgresDDL() ddlRules {
	const visible = " AND pg_table_is_visible(t.oid)"
	return ddlRules{
		objectsSQL: []string{
			"SELECT 'table', tablename, tablename, '' FROM pg_tables WHERE schemaname = current_schema()",
			`SELECT 'view', v.oid::regclass::text, '', pg_get_viewdef(v.oid) FROM pg_class v JOIN pg_namespace n ON n.oid = v.relnamespace
				WHERE v.relkind IN ('v', 'm') AND n.nspname NOT IN ('pg_catalog', 'information_schema')`,
			`SELECT 'index', c.relname, t.relname, substring(pg_get_indexdef(c.oid) FROM ' USING .*') FROM pg_index i
				JOIN pg_class c ON c.oid = i.indexrelid JOIN pg_class t ON t.oid = i.indrelid
				WHERE NOT i.indisprimary AND t.relnamespace <> 'pg_catalog'::regnamespace` + visible,
			// A trigger follows its table by itself, so only what its function says counts.
			`SELECT 'trigger', g.tgname, t.relname, p.prosrc FROM pg_trigger g
				JOIN pg_proc p ON p.oid = g.tgfoid JOIN pg_class t ON t.oid = g.tgrelid WHERE NOT g.tgisinternal` + visible,
			`SELECT 'foreign key', k.conname, t.relname, substring(pg_get_constraintdef(k.oid) FROM ' REFERENCES .*') FROM pg_constraint k
				JOIN pg_class t ON t.oid = k.confrelid WHERE k.contype = 'f'` + visible,
		},
		renameTable:    standardRenameTable,
		renameColumn:   standardRenameColumn,
		replaceColumn:  []string{"ALTER TABLE %[1]s ALTER COLUMN %[2]s TYPE %[4]s USING %[3]s", "ALTER TABLE %[1]s DROP COLUMN %[3]s"},
		surviveRename:  []objectKind{indexObject, viewObject, foreignKeyObject},
		surviveReplace: []objectKind{indexObject, triggerObject},
		raiseID: `SELECT setval(s, GREATEST(nextval(s), wanted.id))
			FROM (SELECT pg_get_serial_sequence(?, ?)::regclass AS s, ?::bigint AS id) AS wanted`,
	}
}

func mysqlDDL() ddlRules {
	return ddlRules{
		objectsSQL: []string{
			"SELECT 'table', table_name, table_name, '' FROM information_schema.tables WHERE table_schema = DATABASE() AND table_type = 'BASE TABLE'",
			`SELECT 'view', table_name, '', view_definition FROM information_schema.views
				WHERE table_schema = DATABASE() OR INSTR(view_definition, CONCAT(CHAR(96 USING ascii), DATABASE(), CHAR(96 USING ascii), '.')) > 0`,
			`SELECT 'index', index_name, table_name, GROUP_CONCAT(column_name) FROM information_schema.statistics
				WHERE table_schema = DATABASE() AND index_name <> 'PRIMARY' GROUP BY table_name, index_name`,
			"SELECT 'trigger', trigger_name, event_object_table, action_statement FROM information_schema.triggers WHERE trigger_schema = DATABASE()",
			`SELECT 'foreign key', constraint_name, referenced_table_name, referenced_column_name FROM information_schema.key_column_usage
				WHERE referenced_table_schema = DATABASE()`,
		},
		renameTable:    standardRenameTable,
		renameColumn:   standardRenameColumn,
		replaceColumn:  []string{"ALTER TABLE %[1]s DROP COLUMN %[2]s, CHANGE COLUMN %[3]s %[2]s %[4]s"},
		placesColumns:  true,
		surviveRename:  []objectKind{indexObject, foreignKeyObject},
		surviveReplace: []objectKind{viewObject, triggerObject},
	}
}

func sqlserverDDL() ddlRules {
	return ddlRules{
		objectsSQL: []string{
			"SELECT 'table', name, name, '' FROM sys.tables WHERE is_ms_shipped = 0 AND schema_id = SCHEMA_ID()",
			"SELECT 'view', name, '', OBJECT_DEFINITION(object_id) FROM sys.views WHERE is_ms_shipped = 0",
			`SELECT 'index', i.name, t.name, COL_NAME(c.object_id, c.column_id) FROM sys.indexes i JOIN sys.tables t ON t.object_id = i.object_id
				JOIN sys.index_columns c ON c.object_id = i.object_id AND c.index_id = i.index_id WHERE i.is_primary_key = 0 AND t.is_ms_shipped = 0`,
			"SELECT 'trigger', name, OBJECT_NAME(parent_id), OBJECT_DEFINITION(object_id) FROM sys.triggers WHERE parent_class = 1",
			`SELECT 'foreign key', OBJECT_NAME(constraint_object_id), OBJECT_NAME(referenced_object_id),
				COL_NAME(referenced_object_id, referenced_column_id) FROM sys.foreign_key_columns`,
		},
		// No name of a table or a field holds a quote.
		renameTable:    "EXEC sp_rename N'%s', N'%s'",
		renameColumn:   "EXEC sp_rename N'%s.%s', N'%s', 'COLUMN'",
		bareNewName:    true,
		replaceColumn:  []string{"ALTER TABLE %[1]s DROP COLUMN %[2]s", "EXEC sp_rename N'%[1]s.%[3]s', N'%[5]s', 'COLUMN'"},
		surviveRename:  []objectKind{indexObject, foreignKeyObject},
		surviveReplace: []objectKind{triggerObject},
	}
}
