// Package export writes rows as JSON Lines, CSV, TSV, Parquet or an Excel workbook, a row at a time.
package export

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode"

	"sujip/internal/model"
)

const bufferSize = 64 << 10

// Writer streams rows. The output is whole only after Close, which leaves the io.Writer open.
type Writer interface {
	Write(row model.Item) error
	Close() error
}

// NewWriter starts a file in the format jsonl, csv, tsv or xlsx. Values that are not set are empty.
func NewWriter(w io.Writer, format string, columns []model.Column) (Writer, error) {
	switch format {
	case "jsonl":
		return &jsonLines{out: bufio.NewWriterSize(w, bufferSize), columns: columns}, nil
	case "csv":
		return newDelimited(w, ',', columns)
	case "tsv":
		return newDelimited(w, '\t', columns)
	case "xlsx":
		return newWorkbook(w, columns, excelRows)
	}
	return nil, fmt.Errorf("unknown format %q: use jsonl, csv, tsv or xlsx", format)
}

type jsonLines struct {
	out     *bufio.Writer
	columns []model.Column
	line    []byte
}

func (j *jsonLines) Write(row model.Item) error {
	j.line = append(row.AppendJSON(j.line[:0], j.columns), '\n')
	_, err := j.out.Write(j.line)
	return err
}

func (j *jsonLines) Close() error { return j.out.Flush() }

// header returns the columns' names as a row, and the columns to write it with.
func header(columns []model.Column) (model.Item, []model.Column) {
	row, asText := make(model.Item, len(columns)), make([]model.Column, len(columns))
	for i, column := range columns {
		row[column.Name] = model.Of(column.Name)
		asText[i] = model.Column{Name: column.Name, Type: model.Text}
	}
	return row, asText
}

// formulaSigns start a formula. Spreadsheets for East Asia take the full-width ones too.
const formulaSigns = "=+-@＝＋－＠"

// looksLikeFormula reports whether a spreadsheet would run text. Some trim a cell first.
func looksLikeFormula(text string) bool {
	for i, r := range text {
		if i == 0 && (r == '\t' || r == '\r') {
			return true
		}
		if !unicode.IsSpace(r) && !unicode.IsControl(r) {
			return strings.ContainsRune(formulaSigns, r)
		}
	}
	return false
}

// isDecimal reports whether text is a plain number. A column's type is not proof, because
// SQLite lets a user put any text into a typed column.
func isDecimal(text string) bool {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	return whole != "" && allDigits(whole) && allDigits(fraction)
}

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return true
}
