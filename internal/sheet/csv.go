package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"sujip/internal/model"
)

// encoding/csv either refuses the inch mark in `5" disk`, or lets a quote that never closes swallow the rest of the
// file without a word. It also takes no lone carriage return for the end of a line.

// noSeparator reads each line as one cell, so that the commas in a file of one column stay in its values.
const noSeparator = 0

// CSV opens delimited text. The separator is the one under which a row has the most of the wanted headings.
func CSV(text string, wanted []string) (*Sheet, error) {
	separators := []byte{noSeparator, '\t', ';', ',', '|'}
	// Excel reads and writes a first line that names the separator.
	if rest, ok := strings.CutPrefix(text, "sep="); ok && len(rest) > 1 && (rest[1] == '\r' || rest[1] == '\n') {
		separators, text = []byte{rest[0]}, rest[1:]
	}
	var best *Sheet
	var failure error
	for _, separator := range separators {
		s, err := find(records(text, separator), wanted)
		if err != nil {
			failure = cmp.Or(failure, err)
		} else if best == nil || s.Found > best.Found || s.Found == best.Found && s.weight() > best.weight() {
			best = s
		}
	}
	if best == nil || best.Found == 0 && best.width() < 2 && failure != nil {
		return nil, failure
	}
	best.Size, best.check = len(text), best.checkRecord
	return best, nil
}

func (s *Sheet) width() int {
	if s.heading == nil {
		return 0
	}
	return s.heading.filled()
}

// weight says how much a row looks like headings, which are many, are words more often than numbers, and fit the rows below.
func (s *Sheet) weight() int {
	weight := s.width()
	for _, tiers := range s.Headings {
		if len(tiers) > 0 && strings.ContainsFunc(tiers[0], unicode.IsLetter) {
			weight += 2
		}
	}
	seen, fitting := 1, 1
	for row, err := range s.Rows() {
		if err != nil || seen == searchedRows {
			break
		}
		if seen++; len(row.Cells) >= min(2, len(s.Headings)) && len(row.Cells) <= len(s.Headings)+1 {
			fitting++
		}
	}
	return 100 * weight * fitting / seen
}

// checkRecord marks a record that has slipped to the right, and refuses a file that ends in the middle of one.
func (s *Sheet) checkRecord(row *Row, uniform bool) error {
	width := len(s.Headings)
	if row.unended && uniform && len(row.Cells) < width && !s.heading.Cells[width-1].blank() {
		return model.Faultf(model.Unreadable, "the CSV stops in line %d, after %d of its %d cells: the file was cut, so try again", row.Line, len(row.Cells), width)
	}
	for width > 0 && len(s.Headings[width-1]) == 0 && len(row.Cells) > len(s.Headings) {
		width-- // every line ends with a separator
	}
	for _, cell := range row.Cells[min(width, len(row.Cells)):] {
		if !cell.blank() {
			row.Fault = fmt.Sprintf("line %d has more cells than there are headings: a value that holds the separator needs quotes", row.Line)
		}
	}
	return nil
}

func records(text string, separator byte) rows {
	return func(yield func(*Row, error) bool) {
		p := &splitter{text: text, separator: separator, line: 1}
		for width := 0; p.text != ""; {
			row, err := p.record(width)
			if !yield(row, err) || err != nil {
				return
			}
			width = len(row.Cells)
		}
	}
}

// splitter cuts records off the start of its text.
type splitter struct {
	text      string
	separator byte
	line      int
}

func (p *splitter) record(usualWidth int) (*Row, error) {
	row := &Row{Line: p.line, Cells: make([]Cell, 0, usualWidth)}
	for {
		text, err := p.cell()
		if err != nil {
			return nil, err
		}
		cell := Cell{Text: text}
		// Read as a number, #DIV/0! would be 0.
		if strings.HasPrefix(text, "#") && slices.Contains([]string{"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!"}, text) {
			cell.Fault = spreadsheetError
		}
		if row.Cells = append(row.Cells, cell); len(row.Cells) > maxColumns {
			return nil, model.Faultf(model.TooLarge, "line %d of the CSV has more than %d cells: check the URL and `format`", row.Line, maxColumns)
		}
		if row.unended = p.text == ""; row.unended {
			return row, nil
		}
		end := p.text[0]
		if p.text = p.text[1:]; end == '\r' {
			p.text = strings.TrimPrefix(strings.TrimPrefix(p.text, "\r\n"), "\n") // a Windows program may write \r twice
		}
		if end != p.separator {
			p.line++
			return row, nil
		}
	}
}

func (p *splitter) endsCell(c byte) bool {
	return c == '\n' || c == '\r' || c == p.separator && c != noSeparator
}

// cell reads up to the next separator or line break.
func (p *splitter) cell() (string, error) {
	// ="007" is how an export keeps Excel from dropping the zeros.
	if inside, ok := strings.CutPrefix(strings.TrimPrefix(strings.TrimLeft(p.text, " "), "="), `"`); ok {
		end := closingQuote(inside)
		if end < 0 {
			return "", p.unclosed()
		}
		text, rest := inside[:end], strings.TrimLeft(inside[end+1:], " ")
		if rest == "" || p.endsCell(rest[0]) {
			p.text, p.line = rest, p.line+strings.Count(text, "\n")
			return strings.ReplaceAll(strings.ReplaceAll(text, `""`, `"`), "\r\n", "\n"), nil
		}
		// On one line the quotes are part of the text, as in `"Big" sale`.
		if strings.ContainsAny(text, "\r\n") {
			return "", p.unclosed()
		}
	}
	end := 0
	for end < len(p.text) && !p.endsCell(p.text[end]) {
		end++
	}
	text := p.text[:end]
	p.text = p.text[end:]
	return text, nil
}

func (p *splitter) unclosed() error {
	return model.Faultf(model.Unreadable, "a quote in line %d of the CSV is never closed: the file was cut or is malformed, so try again or tell the site", p.line)
}

// closingQuote returns the index of the first quote that is not doubled, or -1.
func closingQuote(text string) int {
	for at := 0; ; at += 2 {
		skip := strings.IndexByte(text[at:], '"')
		if skip < 0 {
			return -1
		}
		if at += skip; !strings.HasPrefix(text[at+1:], `"`) {
			return at
		}
	}
}
