package store

import (
	"context"
	"database/sql"
	"fmt"
	"strconv"
	"strings"
	"time"

	"sujip/internal/model"
)

// dialect is all that differs between databases.
type dialect struct {
	open func(ctx context.Context, database string, create bool) (pools, error)
	// classify returns the kind of an error of the driver, or "".
	classify func(err error) errorKind

	// placeholder returns the nth parameter's mark, from 1. Nil means ?.
	placeholder func(n int) string
	quote       func(name string) string
	// limit returns the clause that follows ORDER BY to keep the first n rows.
	limit  func(n int) string
	asking askingRules
	// keyed, where set, returns a better condition than IN for a source's rows with these keys.
	keyed func(index keyIndex, source string, keys []string) (condition string, args []any)
	// beginSQL, where set, is the first statement of each write transaction.
	beginSQL string
	// settingsSQL, where set, starts every transaction, and makes each read one. A connection pooler
	// keeps no setting for longer than that.
	settingsSQL string
	// updateCopies says that an UPDATE writes the whole row and all its index entries again.
	updateCopies bool
	// changesInBlocks is explained in change_blocks.go.
	changesInBlocks bool
	// identityInsert says that an INSERT must ask before it gives an {id} column a value.
	identityInsert bool
	// backupTool is empty for SQLite, which Backup copies.
	backupTool string

	// insertParams is how many parameters one statement should carry at most.
	insertParams    int
	preparesInserts bool
	// countersSQL, where set, selects a row if more than so many tables number their rows. Each INSERT statement searches them all.
	countersSQL string
	// bulk, where set, adds many rows faster than INSERT does.
	bulk func(ctx context.Context, c *sql.Conn, table string, columns []string, rows [][]any) error

	// These are for a user's own SQL.
	syntax       syntax
	oneStatement bool     // a request cannot hold several
	textPrefix   string   // makes a literal Unicode
	writeWords   []string // refused in a query, where the server cannot be told to refuse writes
	ddlCommits   bool
	// resetSQL, where set, undoes what the user's statements left on the connection, before their transaction ends.
	resetSQL string
	// untransactedSQL, where set, selects the engine of a table that cannot roll back, given its schema or null, and its name.
	untransactedSQL string

	// ddl fills in {id}, {int}, {name}, {key}, {text}, {blob} and {options} in a CREATE TABLE.
	// {name} is short indexed text and {key} 64 hex digits; both compare exactly.
	ddl         *strings.Replacer
	columnTypes map[model.Type]string // text where a type is missing
	// inlineIndexes says that the table which a run makes declares its indexes as constraints. A copy adds them after its rows.
	inlineIndexes bool
	// nextColumn joins the columns that one ALTER TABLE adds. Without it, each needs its own.
	nextColumn string
	// columnsSQL lists a table's columns: name, type, and whether it numbers new rows.
	// indexesSQL lists the columns of its indexes: index, column, and whether that index is unique over all rows.
	columnsSQL, indexesSQL string
	idNeedsNoIndex         bool
	untyped                bool // a column holds any value, whatever its declared type
	// reservedColumns are the names, in lower case, that the database keeps for itself.
	reservedColumns []string
	// rowidNames are reserved only for ALTER TABLE: a new table may have such columns.
	rowidNames []string
	// waitBriefly shortens the transaction's waits for locks to alterWait.
	waitBriefly string
	// lockSchema, where set, keeps two processes from changing tables at once, and selects 1 if it got the lock.
	// That ends with the transaction, or else by unlockSchema.
	lockSchema, unlockSchema string

	ddlRules ddlRules

	// bindTime returns the parameter for a date or a time, given with its canonical text.
	bindTime func(t time.Time, text string) any
	// round, where set, returns a canonical decimal as it would read after being stored.
	round  func(text string) string
	scales *scales
	// wholeDigits, where set, is the most digits that a decimal can have before its point.
	wholeDigits int
}

func dialectOf(database string) (*dialect, error) {
	scheme, _, isURL := strings.Cut(database, "://")
	if !isURL {
		return sqlite(), nil
	}
	switch strings.ToLower(strings.TrimSpace(scheme)) {
	case "postgres", "postgresql":
		return postgres(), nil
	case "mysql", "mariadb":
		return mysql(), nil
	case "sqlserver":
		return sqlserver(), nil
	}
	return nil, model.Faultf(model.Database, "`database` must be a SQLite file, or a postgres://, mysql:// or sqlserver:// URL")
}

// zonelessTime binds a time for a column that has no zone, and holds UTC.
func zonelessTime(_ time.Time, text string) any {
	return strings.Replace(strings.TrimSuffix(text, "Z"), "T", " ", 1)
}

func (d *dialect) decimal(text string) string {
	if d.round == nil {
		return text
	}
	return d.round(text)
}

func doubleQuote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func limitClause(n int) string { return " LIMIT " + strconv.Itoa(n) }

func (d *dialect) rebind(query string) string {
	if d.placeholder == nil {
		return query
	}
	var b strings.Builder
	for n := 1; ; n++ {
		before, after, found := strings.Cut(query, "?")
		b.WriteString(before)
		if !found {
			return b.String()
		}
		b.WriteString(d.placeholder(n))
		query = after
	}
}

func (d *dialect) columnType(t model.Type) string {
	if name, ok := d.columnTypes[t]; ok {
		return name
	}
	return d.ddl.Replace("{text}")
}

// bind returns the parameter for a value.
func (d *dialect) bind(t model.Type, v model.Value) (any, error) {
	if !v.IsSet() {
		return nil, nil
	}
	switch t {
	case model.Int:
		return strconv.ParseInt(v.Text, 10, 64)
	case model.Bool:
		return strconv.ParseBool(v.Text)
	case model.Number, model.Price:
		return d.decimal(v.Text), nil
	case model.Date, model.DateTime:
		moment, err := time.Parse(layout(t), v.Text)
		return d.bindTime(moment, v.Text), err
	}
	return v.Text, nil
}

func layout(t model.Type) string {
	if t == model.Date {
		return time.DateOnly
	}
	return time.RFC3339
}

// Same reports whether storing a set value over a stored one would change nothing.
func (c conn) Same(t model.Type, stored, fresh model.Value) bool {
	if t == model.Number || t == model.Price {
		fresh.Text = c.d.decimal(fresh.Text)
	}
	return stored.IsSet() && stored.Text == storable(fresh.Text)
}

// cell scans any driver's form of a column into its canonical text.
type cell struct {
	of    model.Type
	value model.Value
}

func (c *cell) Scan(src any) error {
	var text string
	switch v := src.(type) {
	case nil:
		c.value = model.Value{}
		return nil
	case string:
		text = v
	case []byte:
		text = string(v)
	case int64:
		text = strconv.FormatInt(v, 10)
	case float64:
		if text = strconv.FormatFloat(v, 'f', -1, 64); v == 0 {
			text = "0" // and not -0, which round(-0.04, 1) gives
		}
	case time.Time:
		text = v.UTC().Format(layout(c.of))
	default:
		text = fmt.Sprint(v)
	}
	switch {
	case c.of == model.Bool && (text == "0" || text == "1"):
		text = strconv.FormatBool(text == "1")
	case c.of.Numeric() && strings.Contains(text, "."):
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	c.value = model.Of(text)
	return nil
}
