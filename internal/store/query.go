package store

import (
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	mssql "github.com/microsoft/go-mssqldb"

	"sujip/internal/model"
)

// Query runs a user's query in a transaction that cannot write, and is rolled back.
// It calls fn with each row's values, and returns the names of the columns.
func (s *Store) Query(ctx context.Context, query string, fn func(names []string, values []model.Value) error) ([]string, error) {
	query, err := s.d.checkQuery(query)
	if err != nil {
		return nil, err
	}
	tx, err := s.d.beginRead(ctx, s.reader)
	if err != nil {
		return nil, s.explain(err)
	}
	defer tx.Rollback() //nolint:errcheck // nothing was written
	rows, err := tx.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	names, cells, targets := make([]string, len(columns)), make([]queryCell, len(columns)), make([]any, len(columns))
	for i, column := range columns {
		names[i], targets[i] = column.Name(), &cells[i]
		switch cells[i].sqlType = column.DatabaseTypeName(); cells[i].sqlType {
		case "DATE":
			cells[i].of = model.Date
		case "NUMERIC", "DECIMAL":
			cells[i].of = model.Number
		}
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return names, err
		}
		values := make([]model.Value, len(cells))
		for i, cell := range cells {
			values[i] = cell.value
		}
		if err := fn(names, values); err != nil {
			return names, err
		}
	}
	return names, rows.Err()
}

// checkQuery returns a text's one statement, if that is a query. The transaction is the second guard: alone,
// it would let a query commit it and go on, write a file, or change the settings of its connection.
func (d *dialect) checkQuery(text string) (string, error) {
	statements := d.syntax.split(text)
	if len(statements) != 1 {
		return "", fmt.Errorf("a query is read-only, and must be one statement: this has %d", len(statements))
	}
	words := statements[0].words
	if !slices.Contains([]string{"SELECT", "WITH", "VALUES", "TABLE", "SHOW", "("}, words[0]) {
		return "", fmt.Errorf("a query is read-only, and must start with SELECT or WITH: this starts with %s", words[0])
	}
	for _, word := range words {
		if word == "INTO" || slices.Contains(d.writeWords, word) {
			return "", fmt.Errorf("a query is read-only, and cannot have %s: if that is a column, quote its name", word)
		}
	}
	return strings.Join(statements[0].tokens, ""), nil
}

// binaryText gives bytes as a person would write them in a URL: a BIT as its number, an id in hex, and text as it is.
func binaryText(sqlType string, raw []byte) string {
	switch {
	case sqlType == "BIT":
		return new(big.Int).SetBytes(raw).String()
	case sqlType == "UNIQUEIDENTIFIER":
		var id mssql.UniqueIdentifier // its bytes are not in the order written
		if id.Scan(raw) == nil {
			return id.String()
		}
	case sqlType == "BINARY", !utf8.Valid(raw),
		bytes.ContainsFunc(raw, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }) && isBinary(sqlType):
		return hex.EncodeToString(raw)
	}
	return string(raw)
}

func isBinary(sqlType string) bool {
	return sqlType == "VARBINARY" || sqlType == "BYTEA" || strings.HasSuffix(sqlType, "BLOB")
}

// queryCell is a cell of a user's query, whose column may have any type.
type queryCell struct {
	cell
	sqlType string
}

func (c *queryCell) Scan(src any) error {
	if raw, ok := src.([]byte); ok {
		src = binaryText(c.sqlType, raw)
	}
	return c.cell.Scan(src)
}
