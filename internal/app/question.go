package app

import (
	"encoding/base64"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"sujip/internal/condition"
	"sujip/internal/model"
	"sujip/internal/store"
)

// Question asks for rows of a table, in a caller's words. The zero Question is all of them, in the order first stored.
type Question struct {
	Source, Search string
	Where          []string // conditions that must all hold, of which any may be empty
	AfterRun       int64    // only rows that a later run added or changed
	Parent         int64    // in a table of children, the _id of their parent
	Sort           string   // a column, after a minus for the greatest first
	Newest         bool     // with no Sort, the last stored come first
	Cursor         string   // the Next or Previous of an Answer
	Back           bool     // asks for the page before the cursor
	Limit          int
}

// BadQuestion is the error for a part of a Question that cannot be read.
type BadQuestion struct {
	Part  string // where, sort or cursor
	Cause error
}

func (e *BadQuestion) Error() string { return e.Part + ": " + e.Cause.Error() }

// query checks a question against its table.
func (a *App) query(table store.Table, q Question) (store.RowQuery, error) {
	query := store.RowQuery{Source: q.Source, Search: q.Search, Parent: q.Parent, Newest: q.Newest, Limit: q.Limit}
	columns, conditions := table.AllColumns(), slices.Clone(q.Where)
	if q.AfterRun > 0 {
		conditions = append(conditions, fmt.Sprint("_run > ", q.AfterRun))
	}
	for _, text := range conditions {
		if strings.TrimSpace(text) == "" {
			continue
		}
		c, err := condition.Parse(text, condition.Scope{Columns: columns, Zone: a.Config.Timezone})
		if err != nil {
			return query, &BadQuestion{"where", err}
		}
		if query.Where != nil {
			c = condition.And{Left: query.Where, Right: c}
		}
		query.Where = c
	}
	// A plus that was not percent-encoded arrives as a space.
	if sort := strings.TrimSpace(q.Sort); sort != "" {
		name, descending := strings.CutPrefix(strings.TrimPrefix(sort, "+"), "-")
		at := slices.IndexFunc(columns, func(c model.Column) bool { return strings.EqualFold(c.Name, name) })
		if at < 0 {
			names := make([]string, len(columns))
			for i, column := range columns {
				names[i] = column.Name
			}
			return query, &BadQuestion{"sort", fmt.Errorf("there is no field %.60q; choose one of %s, with a minus before it for the greatest first",
				name, strings.Join(names, ", "))}
		}
		if query.Newest = descending; columns[at].Name != "_id" {
			query.Sort = columns[at]
		}
	}
	if q.Cursor == "" {
		return query, nil
	}
	query.Back = q.Back
	return query, readCursor(table.Name, q.Cursor, &query)
}

// cursorAt returns the cursor of a row. It names its table and order, so that one from another list is refused, and
// does not silently skip rows. It holds the row's place itself, and so outlasts the row.
func cursorAt(table string, q store.RowQuery, id int64, key store.SortKey) string {
	order := "oldest"
	if q.Newest {
		order = "newest"
	}
	text := table + ":" + order + ":" + strconv.FormatInt(id, 10)
	if q.Sort.Name != "" {
		text += fmt.Sprintf(":%08x:%s", crc32.ChecksumIEEE(fmt.Append(nil, q.Sort, key)), key)
	}
	return base64.RawURLEncoding.EncodeToString([]byte(text))
}

func readCursor(table, cursor string, q *store.RowQuery) error {
	plain, _ := base64.RawURLEncoding.DecodeString(cursor)
	parts := append(strings.SplitN(strings.TrimPrefix(string(plain), table+":"), ":", 4), "", "", "")
	q.Cursor, _ = strconv.ParseInt(parts[1], 10, 64)
	if q.Key = store.SortKey(parts[3]); q.Cursor == 0 || cursorAt(table, *q, q.Cursor, q.Key) != cursor {
		return &BadQuestion{"cursor", errors.New("it is not the `next` of a page of this list: pass that on as it is, or leave it out to start again")}
	}
	return nil
}
