package infer

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"sujip/internal/config"
	"sujip/internal/extract"
	"sujip/internal/model"
	"sujip/internal/sheet"
)

var errNoRows = errors.New("found no rows under a row of headings in the file: write the source by hand (docs/files.md)")

// sheetFormat tells a workbook by its first bytes, and CSV by rows that fit their headings.
func (s Site) sheetFormat() config.Format {
	if bytes.HasPrefix(s.Page.Body, []byte("PK\x03\x04")) {
		return config.XLSX
	}
	file, err := extract.OpenSheet(s.Page, &config.Source{Format: config.CSV, Encoding: s.Encoding}, nil)
	if start := bytes.TrimLeft(s.Page.Body, "\ufeff \t\r\n"); err != nil || len(file.Headings) < 2 || len(start) == 0 || strings.IndexByte("<{[", start[0]) >= 0 {
		return ""
	}
	rows, even := 0, 0
	for row, err := range file.Rows() {
		if err != nil || rows == sampledRecords {
			break
		}
		if rows++; 2*len(row.Cells) > len(file.Headings) && row.Fault == "" {
			even++
		}
	}
	if even == 0 || 2*even < rows {
		return ""
	}
	return config.CSV
}

func (s Site) sheetDraft(format config.Format) (*Draft, error) {
	file, err := extract.OpenSheet(s.Page, &config.Source{Format: format, Encoding: s.Encoding}, nil)
	if err != nil {
		return nil, err
	}
	var rows []*sheet.Row
	for row, err := range file.Rows() {
		if err != nil {
			return nil, err
		}
		if rows = append(rows, row); len(rows) == sampledRecords {
			break
		}
	}
	if rows == nil {
		return nil, errNoRows
	}
	d := &Draft{URL: s.URL, Format: format, Encoding: s.Encoding}
	var columns []recordColumn
	for col := range min(len(file.Headings), 2*mostFields) {
		c := recordColumn{leaf: leaf{path: file.Headings.Name(col)}, input: Field{Select: []string{file.Headings.Unique(col)}}}
		for _, row := range rows {
			c.texts = append(c.texts, strings.TrimSpace(row.At(col).Text))
		}
		if c.path != "" {
			columns = append(columns, c)
		} else if c.distinct() > 0 {
			d.note("column %d has no heading, so it is left out", col+1)
		}
	}
	if first := file.Headings.Name(0); valueKindOf(first) != wordsValue || startsWithRecord(columns) {
		return nil, fmt.Errorf("the file starts with the value %q, and fields need a row of headings: if that is one, write the source by hand (docs/files.md)", model.Excerpt(first))
	}
	if file.Name != "" {
		d.note("the rows are those of the sheet %q: `sheet` picks another", file.Name)
	}
	dataPaging(d, nil, s.Page.URL)
	_, err = s.completeRecords(d, columns)
	return d, err
}
