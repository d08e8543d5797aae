// Package sheet reads CSV files and workbooks as rows under headings, a row at a time. It finds the separator,
// the sheet and the row of headings by the names that its caller wants.
package sheet

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"sujip/internal/html/table"
)

const (
	// searchedRows is how many rows that are not blank may stand above the headings.
	searchedRows = 50
	// maxColumns is the width of a sheet in Excel.
	maxColumns = 16384
	// maxNotes is how many lines of notes may follow a table.
	maxNotes = 30
)

const spreadsheetError = "the cell holds a spreadsheet's error"

// Cell is one value of a row.
type Cell struct {
	Text   string
	Number bool   // a workbook holds it as a number, so no locale applies to it
	Fault  string // why it has no value that can be used
}

// Row is one record, or one row of a sheet.
type Row struct {
	Line  int // from 1
	Cells []Cell
	// Fault says why none of its cells can be trusted.
	Fault string

	afterBlank bool // a blank row stands between it and the one before
	unended    bool // the file ends in it, with no line break
	// spans holds the last row of the merged cells that start in this row, or 0 if there are none.
	spans int
}

// At returns the cell of a column, which is empty past the row's end.
func (r *Row) At(col int) Cell {
	switch {
	case r.Fault != "":
		return Cell{Text: r.Cells[min(col, len(r.Cells)-1)].Text, Fault: r.Fault}
	case col < len(r.Cells):
		return r.Cells[col]
	default:
		return Cell{}
	}
}

func (c Cell) blank() bool {
	return c.Fault == "" && !strings.ContainsFunc(c.Text, func(r rune) bool { return !unicode.IsSpace(r) && !unicode.IsControl(r) && r != '\ufeff' })
}

// filled counts the cells that have something in them. A merged cell, or any run of equal ones, counts once.
func (r *Row) filled() (count int) {
	for i, cell := range r.Cells {
		if !cell.blank() && (i == 0 || cell != r.Cells[i-1]) {
			count++
		}
	}
	return count
}

// rows yields a file's rows from its start, each time that it is called. An error ends them.
type rows = iter.Seq2[*Row, error]

// Sheet is the rows under a row of headings.
type Sheet struct {
	Name     string // of a workbook's sheet
	Headings table.Headings
	// Found is how many of the wanted names are among the headings. With none, Headings is only a guess.
	Found int
	// Size is how many bytes the rows are read from.
	Size int

	all     rows
	heading *Row // the last row of the headings
	// check sees each row before it is yielded, and may mark or refuse it.
	check func(row *Row, uniform bool) error
}

// withoutBlanks leaves out the rows that have nothing in them.
func withoutBlanks(all rows) rows {
	return func(yield func(*Row, error) bool) {
		skipped := false
		for row, err := range all {
			if err == nil && row.filled() == 0 {
				skipped = true
				continue
			}
			if err == nil {
				row.afterBlank, skipped = row.afterBlank || skipped, false
			}
			if !yield(row, err) {
				return
			}
		}
	}
}

// find looks for the headings among the first rows. It returns an error only if that kept it from finding any.
func find(all rows, wanted []string) (*Sheet, error) {
	s := &Sheet{all: withoutBlanks(all)}
	var first []*Row
	var failure error
	for row, err := range s.all {
		if failure = err; err != nil || len(first) == searchedRows {
			break
		}
		first = append(first, row)
	}
	for i := range first {
		headings, last := headingsAt(first[i:])
		// A title may be the same word as a heading, but stands alone in its row.
		if found := headings.Count(wanted); found > s.Found || found > 0 && found == s.Found && s.heading.filled() == 1 && last.filled() > 1 {
			s.Headings, s.heading, s.Found = headings, last, found
		}
	}
	if s.Found > 0 {
		return s, nil
	}
	if at := likelyHeadings(first); at >= 0 {
		s.Headings, s.heading = headingsAt(first[at:])
	}
	return s, failure
}

// headingsAt reads the first row as headings, with the rows below it that its merged cells make tiers of.
func headingsAt(from []*Row) (table.Headings, *Row) {
	const mostTiers = 4
	var headings table.Headings
	last := from[0]
	for _, row := range from[:min(len(from), mostTiers)] {
		if row != from[0] && (row.Line > from[0].spans || from[0].filled() < 2) {
			break
		}
		last, headings = row, append(headings, make(table.Headings, max(0, len(row.Cells)-len(headings)))...)
		for col, cell := range row.Cells {
			if text := strings.Join(strings.Fields(cell.Text), " "); !cell.blank() && !slices.Contains(headings[col], text) {
				headings[col] = append(headings[col], text)
			}
		}
	}
	return headings, last
}

// likelyHeadings returns the first row that is about as wide as the table, or -1.
func likelyHeadings(first []*Row) int {
	if len(first) == 0 {
		return -1
	}
	widths := make([]int, len(first))
	for i, row := range first {
		widths[i] = row.filled()
	}
	usual := slices.Sorted(slices.Values(widths))[len(widths)*2/3]
	return slices.IndexFunc(first, func(row *Row) bool { return 3*row.filled() >= 2*usual && row.filled() >= min(usual, 2) })
}

// Rows yields the rows under the headings, from the start each time. It leaves out blank rows, the headings where
// they come again, and notes under the table, which stand alone in their rows after a blank one.
func (s *Sheet) Rows() iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		if s.heading == nil {
			return
		}
		var notes []*Row
		uniform, wide, seen := true, s.heading.filled() > 1, false
		for row, err := range s.all {
			switch {
			case err != nil:
				yield(nil, err)
				return
			case row.Line <= s.heading.Line || wide && s.repeatsHeadings(row):
				continue
			case wide && row.filled() == 1 && len(notes) < maxNotes && (seen && row.afterBlank || notes != nil || startsAsNote(row)):
				notes = append(notes, row)
				continue
			}
			for _, r := range append(notes, row) {
				if s.check != nil {
					err = s.check(r, uniform)
				}
				if uniform = uniform && len(r.Cells) >= len(s.Headings); !yield(r, err) || err != nil {
					return
				}
			}
			notes, seen = nil, true
		}
	}
}

func startsAsNote(row *Row) bool {
	return slices.ContainsFunc([]string{"※", "* ", "# "}, func(mark string) bool { return strings.HasPrefix(row.Cells[0].Text, mark) })
}

func (s *Sheet) repeatsHeadings(row *Row) bool {
	for col, cell := range s.heading.Cells {
		if strings.Trim(row.At(col).Text, " \ufeff") != strings.Trim(cell.Text, " \ufeff") {
			return false
		}
	}
	return true
}
