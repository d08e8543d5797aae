package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"sujip/internal/condition"
	"sujip/internal/model"
)

const (
	// A table of fewer rows than leastIndexed is read whole in no time. Past mostIndexed, making
	// an index on a column could keep runs from writing for longer than they wait.
	leastIndexed, mostIndexed = 20_000, 3_000_000

	wordTriggerPrefix, columnIndexPrefix = "sujip_words_", "sujip_sort_"
)

// indexRules is how a dialect keeps the indexes that questions need.
type indexRules struct {
	// hasWord tests whether the column words contains a parameter.
	hasWord string
	// triggersSQL lists the triggers that are in force: the table, and the name.
	triggersSQL string
	// addTrigger and dropTrigger are formats of a trigger's name and its table, and then its event, OLD or NEW, the index's id and blockBits.
	addTrigger, dropTrigger string
	// triggerSetup, where set, makes what the triggers call.
	triggerSetup string
	// afterIndex, where set, is the format of a statement for a table that has a new index.
	afterIndex string
}

func sqliteIndexes() *indexRules {
	return &indexRules{
		hasWord:     "sujip_contains(words, ?)",
		triggersSQL: "SELECT tbl_name, name FROM sqlite_schema WHERE type = 'trigger'",
		addTrigger: `CREATE TRIGGER %[1]s AFTER %[3]s ON %[2]s BEGIN
			INSERT INTO sujip_stale_blocks (index_id, block) SELECT '%[5]s', %[4]s._id >> %[6]d
			WHERE NOT EXISTS (SELECT 1 FROM sujip_stale_blocks WHERE index_id = '%[5]s' AND block = %[4]s._id >> %[6]d); END`,
		dropTrigger: "DROP TRIGGER %[1]s",
	}
}

func postgresIndexes() *indexRules {
	return &indexRules{
		hasWord: "strpos(words, ?) > 0",
		triggersSQL: `SELECT t.relname, g.tgname FROM pg_trigger g JOIN pg_class t ON t.oid = g.tgrelid
			WHERE g.tgenabled <> 'D' AND NOT g.tgisinternal AND pg_table_is_visible(t.oid)`,
		addTrigger: `CREATE TRIGGER %[1]s AFTER %[3]s ON %[2]s REFERENCING %[4]s TABLE AS changed
			FOR EACH STATEMENT EXECUTE FUNCTION sujip_mark_stale('%[5]s', '%[6]d')`,
		dropTrigger: "DROP TRIGGER %[1]s ON %[2]s",
		// The function has sujip's rights, so that whoever may change the rows needs none on sujip's own tables.
		// It adds a mark even where there is one, since that one may be taken away before this change commits.
		triggerSetup: `DO $do$ BEGIN EXECUTE format($make$
			CREATE OR REPLACE FUNCTION sujip_mark_stale() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $body$
			BEGIN
				INSERT INTO %s.sujip_stale_blocks (index_id, block) SELECT DISTINCT TG_ARGV[0], _id::bigint >> TG_ARGV[1]::int FROM changed;
				RETURN NULL;
			END $body$ $make$, (SELECT relnamespace::regnamespace FROM pg_class WHERE oid = 'sujip_stale_blocks'::regclass));
			REVOKE ALL ON FUNCTION sujip_mark_stale() FROM PUBLIC; END $do$`,
		afterIndex: "ANALYZE %s",
	}
}

// addQuestionTables adds the tables of word indexes and of sightings, and the index behind LatestChanges.
func addQuestionTables(ctx context.Context, tx *Tx) error {
	return createAll([]tableDef{
		{name: "sujip_changes", indexes: []indexDef{{"sujip_changes_latest", "table_name, id", false}}},
		{name: "sujip_words", columns: `index_id {key} NOT NULL, kind {int} NOT NULL, block {int} NOT NULL, words {text} NOT NULL,
			PRIMARY KEY (index_id, kind, block)`},
		{
			name: "sujip_stale_blocks", columns: "id {id}, index_id {key} NOT NULL, block {int} NOT NULL",
			indexes: []indexDef{{"sujip_stale_blocks_block", "index_id, block", false}},
		},
		{name: "sujip_sightings", columns: `source {name} NOT NULL, table_name {name} NOT NULL, first_id {int} NOT NULL,
			last_id {int} NOT NULL, at_ms {int} NOT NULL, PRIMARY KEY (source, table_name, first_id, last_id)`},
	})(ctx, tx)
}

// Index names what would make some questions about a table quick: an index on a column, or with no column the word index.
type Index struct {
	Table  string
	Column model.Column
}

// Indexes returns what would make the query quick.
func (q RowQuery) Indexes(table Table) (wanted []Index) {
	if len(q.phrases(table)) > 0 {
		wanted = append(wanted, Index{Table: table.Name})
	}
	add := func(column model.Column) {
		if column.Name != "" && column.Name != "_id" {
			wanted = append(wanted, Index{table.Name, column})
		}
	}
	add(q.Sort)
	for parts := conjuncts(q.Where); len(parts) > 0; parts = parts[1:] {
		switch c := parts[0].(type) {
		case condition.And:
			parts = append(parts, c.Left, c.Right)
		case condition.Or:
			parts = append(parts, c.Left, c.Right)
		case condition.Comparison:
			if !isText(c.Column.Type) || !c.Value.IsSet() {
				add(c.Column)
			}
		}
	}
	return wanted
}

// Build makes an index if the table's size calls for it and it is missing, and brings a word index up to date.
// Answers are the same with and without it. It reports whether the index is new.
func (s *Store) Build(ctx context.Context, index Index) (made bool, err error) {
	if s.d.asking.indexes == nil {
		return false, nil
	}
	has, add := conn.hasColumnIndex, (*Tx).addColumnIndex
	if index.Column.Name == "" {
		has, add = conn.hasWordIndex, (*Tx).addWordIndex
	}
	hasMore := func(n int) (bool, error) {
		return found(s.row(ctx, "SELECT 1 FROM "+s.d.quote(index.Table)+" LIMIT 1 OFFSET ?", n-1).Scan(new(int)))
	}
	there, err := has(s.conn, ctx, index)
	if !there && err == nil {
		if large, err := hasMore(leastIndexed); !large {
			return false, err
		}
		if index.Column.Name != "" {
			if huge, err := hasMore(mostIndexed); huge || err != nil {
				return false, err
			}
		}
		err = s.alter(ctx, func(tx *Tx) error {
			// A table that is being migrated gives an error here, and one that was has other columns.
			table, err := tx.Table(ctx, index.Table)
			if err != nil || index.Column.Name != "" && !slices.Contains(table.AllColumns(), index.Column) {
				return err
			}
			if there, err := has(tx.conn, ctx, index); there || err != nil {
				return err
			}
			made = true
			return add(tx, ctx, index)
		})
	}
	if err == nil && index.Column.Name == "" {
		err = s.refreshWords(ctx, index.Table)
	}
	return made && err == nil, err
}

func newIndexID() string { return strings.ToLower(rand.Text()[:12]) }

func columnIndexName(column model.Column) string {
	return columnIndexPrefix + model.Key(column.Name)[:12] + "_"
}

func (c conn) hasColumnIndex(ctx context.Context, index Index) (bool, error) {
	shapes, err := c.indexShapes(ctx, index.Table)
	for name := range shapes {
		if strings.HasPrefix(name, columnIndexName(index.Column)) {
			return true, err
		}
	}
	return false, err
}

func (t *Tx) addColumnIndex(ctx context.Context, index Index) error {
	table, keys := t.d.quote(index.Table), "("+t.d.sortKey(index.Column)+")"
	if !t.d.idNeedsNoIndex {
		keys += ", _id"
	}
	err := t.do(ctx, "CREATE INDEX "+columnIndexName(index.Column)+newIndexID()+" ON "+table+" ("+keys+")")
	if after := t.d.asking.indexes.afterIndex; err == nil && after != "" {
		err = t.do(ctx, fmt.Sprintf(after, table))
	}
	return err
}

// wordTriggers returns the names of the word indexes' triggers, by their tables.
func (c conn) wordTriggers(ctx context.Context) (map[string][]string, error) {
	triggers := map[string][]string{}
	if c.d.asking.indexes == nil {
		return triggers, nil
	}
	return triggers, c.each(ctx, func(rows *sql.Rows) error {
		var table, name string
		err := rows.Scan(&table, &name)
		if strings.HasPrefix(name, wordTriggerPrefix) {
			triggers[table] = append(triggers[table], name)
		}
		return err
	}, c.d.asking.indexes.triggersSQL)
}

func indexOfTrigger(name string) string {
	id, _, _ := strings.Cut(strings.TrimPrefix(name, wordTriggerPrefix), "_")
	return id
}

// wordIndex returns the id of a table's word index, or "" unless all its triggers are in force.
func (c conn) wordIndex(ctx context.Context, table string) (string, error) {
	triggers, err := c.wordTriggers(ctx)
	names := triggers[table]
	if len(names) != 3 || slices.ContainsFunc(names, func(name string) bool { return indexOfTrigger(name) != indexOfTrigger(names[0]) }) {
		return "", err
	}
	return indexOfTrigger(names[0]), err
}

func (c conn) hasWordIndex(ctx context.Context, index Index) (bool, error) {
	id, err := c.wordIndex(ctx, index.Table)
	return id != "", err
}

// addWordIndex starts an index in which every block is stale.
func (t *Tx) addWordIndex(ctx context.Context, index Index) error {
	if err := t.dropWordIndex(ctx, index.Table); err != nil {
		return err
	}
	rules, table, id := t.d.asking.indexes, t.d.quote(index.Table), newIndexID()
	var statements []string
	if rules.triggerSetup != "" {
		statements = append(statements, rules.triggerSetup)
	}
	for _, event := range [][2]string{{"insert", "NEW"}, {"update", "NEW"}, {"delete", "OLD"}} {
		statements = append(statements, fmt.Sprintf(rules.addTrigger, wordTriggerPrefix+id+"_"+event[0], table, event[0], event[1], id, blockBits))
	}
	statements = append(statements,
		fmt.Sprintf("INSERT INTO sujip_stale_blocks (index_id, block) SELECT '%s', block FROM (SELECT DISTINCT _id >> %d AS block FROM %s) b", id, blockBits, table))
	for _, statement := range statements {
		if err := t.do(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// dropWordIndex also removes the words of tables that were dropped, or have lost their triggers.
func (t *Tx) dropWordIndex(ctx context.Context, table string) error {
	triggers, err := t.wordTriggers(ctx)
	if err != nil {
		return err
	}
	kept := []any{""}
	for owner, names := range triggers {
		for _, name := range names {
			if owner != table {
				kept = append(kept, indexOfTrigger(name))
			} else if err := t.do(ctx, fmt.Sprintf(t.d.asking.indexes.dropTrigger, t.d.quote(name), t.d.quote(table))); err != nil {
				return err
			}
		}
	}
	if err := t.do(ctx, "DELETE FROM sujip_words WHERE index_id NOT IN "+marks(len(kept)), kept...); err != nil {
		return err
	}
	return t.do(ctx, "DELETE FROM sujip_stale_blocks WHERE index_id NOT IN "+marks(len(kept)), kept...)
}

// dropIndexes removes all that Build has made for a table, which the next question makes again.
func (t *Tx) dropIndexes(ctx context.Context, table string) error {
	if t.d.asking.indexes == nil {
		return nil
	}
	shapes, err := t.indexShapes(ctx, table)
	for name := range shapes {
		if err == nil && strings.HasPrefix(name, columnIndexPrefix) {
			err = t.do(ctx, "DROP INDEX "+t.d.quote(name))
		}
	}
	if err != nil {
		return err
	}
	return t.dropWordIndex(ctx, table)
}
