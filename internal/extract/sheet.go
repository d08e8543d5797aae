package extract

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/sheet"
	"sujip/internal/value"
)

// languageSample is how many texts of a file show its language.
const languageSample = 200

// OpenSheet finds the headings of a CSV file or a workbook. With none wanted, they are the first row that looks like them.
func OpenSheet(page *model.Page, source *config.Source, wanted []string) (*sheet.Sheet, error) {
	if source.Format == config.XLSX && bytes.HasPrefix(page.Body, []byte("PK")) {
		return sheet.XLSX(page.Body, source.Sheet, wanted)
	}
	text, err := dataText(page, source.Encoding)
	switch start := strings.TrimSpace(text[:min(len(text), 4096)]); {
	case err != nil:
		return nil, err
	case start == "":
		return nil, model.Faultf(model.Unreadable, "the body is empty where a file was expected: check the URL, `method` and `headers`")
	case rootName(start) != "" && (strings.Contains(start, "</") || strings.Contains(start, "><") || strings.Contains(start, ">\n<")):
		return nil, model.Faultf(model.Unreadable, "the body is HTML or XML, not %s: check the URL; if the site sends a table under a spreadsheet's name, read it with `format: html` and `column`", source.Format)
	case source.Format == config.XLSX:
		return nil, model.Faultf(model.Unreadable, "the body is text, not a workbook: check the URL, or set `format: csv`")
	}
	return sheet.CSV(text, wanted)
}

func (s *openPage) openSheet(source *config.Source, wanted []string) (err error) {
	if s.sheet, err = OpenSheet(s.page, source, wanted); err != nil {
		return err
	}
	s.bytesLeft, s.titles, s.columnsOf = baseText+textPerByte*s.sheet.Size, slices.Concat([]string{}, slices.Concat(s.sheet.Headings...)), map[string][]int{}
	for row, err := range s.sheet.Rows() {
		if err != nil || len(s.titles) > languageSample {
			break
		}
		for _, cell := range row.Cells {
			s.titles = append(s.titles, cell.Text)
		}
	}
	for _, name := range wanted {
		s.columnsOf[name] = s.sheet.Headings.Find(name)
	}
	if s.sheet.Found > 0 || wanted == nil {
		return nil
	}
	if damaged, _ := model.Damage(strings.Join(s.titles, " ")); damaged > 0 || strings.Contains(s.sheet.Headings.String(), `\x00`) {
		return model.Faultf(model.Unreadable, "the file's headings are garbled, so it is not in UTF-8: set `encoding:` to its charset, such as euc-kr or windows-1252")
	}
	return model.Faultf(model.Unreadable, "%s has none of the headings that the fields name, such as %q, but %s: correct the fields, or check the URL",
		s.sheetName(), wanted[0], cmp.Or(value.Redact(s.sheet.Headings.String()), "no rows"))
}

func (s *openPage) sheetName() string {
	if s.sheet.Name == "" {
		return "the file"
	}
	return fmt.Sprintf("the sheet %.40q", s.sheet.Name)
}

func (s *openPage) rowScopes(yield func(scope) bool) {
	for row, err := range s.sheet.Rows() {
		if err != nil {
			s.failure = err
		}
		if s.err() != nil || !yield(scope{row: row}) {
			return
		}
	}
}

// rowInputs returns the cell under the first of a form's headings that has something in it.
func (s *openPage) rowInputs(row *sheet.Row, f *form) []input {
	var inputs []input
	for _, heading := range f.path.headings {
		cols := s.columnsOf[heading]
		for i, col := range cols {
			cell := row.At(col)
			in := input{text: strings.ReplaceAll(strings.TrimPrefix(clean(cell.Text), "\ufeff"), "\u00a0", " "), fault: cell.Fault}
			if cell.Number {
				in.notation = value.JSON
			}
			switch {
			case !f.All && i > 0 && cell != row.At(cols[0]):
				return []input{{text: cmp.Or(in.text, heading), fault: ambiguous(heading)}}
			case (in.text != "" || in.fault != "") && (f.All || i == 0):
				inputs = append(inputs, in)
			}
		}
		if inputs != nil {
			break
		}
	}
	return inputs
}

func ambiguous(heading string) string {
	return fmt.Sprintf("several columns have the heading %q: add the heading above or below it, or write %q for the first", heading, heading+"#1")
}
