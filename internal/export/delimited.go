package export

import (
	"bufio"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"sujip/internal/model"
)

// delimited writes CSV and TSV by RFC 4180. encoding/csv is not used because, when it ends
// lines with CRLF, it also rewrites the line breaks inside cells.
type delimited struct {
	out       *bufio.Writer
	separator byte
	columns   []model.Column
	line      []byte
}

func newDelimited(w io.Writer, separator byte, columns []model.Column) (Writer, error) {
	d := &delimited{out: bufio.NewWriterSize(w, bufferSize), separator: separator, columns: columns}
	// Without the BOM, Excel reads the file in the system's legacy charset.
	if _, err := d.out.WriteString("\ufeff"); err != nil {
		return nil, err
	}
	return d, d.write(header(columns))
}

func (d *delimited) Write(row model.Item) error { return d.write(row, d.columns) }

func (d *delimited) Close() error { return d.out.Flush() }

func (d *delimited) write(row model.Item, columns []model.Column) error {
	line := d.line[:0]
	for i, column := range columns {
		if i > 0 {
			line = append(line, d.separator)
		}
		if v := row[column.Name]; v.IsSet() {
			line = d.appendCell(line, v.Text, column.Type)
		}
	}
	if len(line) == 0 {
		line = append(line, `""`...) // readers skip a blank line
	}
	d.line = append(line, '\r', '\n')
	_, err := d.out.Write(d.line)
	return err
}

func (d *delimited) appendCell(line []byte, text string, t model.Type) []byte {
	if looksLikeFormula(text) && (!t.Numeric() || !isDecimal(text)) {
		text = "'" + text
	}
	text = d.guardPieces(text)
	if !strings.ContainsAny(text, "\"\r\n") && strings.IndexByte(text, d.separator) < 0 {
		return append(line, text...)
	}
	line = append(line, '"')
	line = append(line, strings.ReplaceAll(text, `"`, `""`)...)
	return append(line, '"')
}

// cellBreaks is what may end a cell in some spreadsheet.
const cellBreaks = ",;\t\r\n"

// guardPieces puts a ' before each formula that a spreadsheet with another list separator would find inside
// a text. To that one, the cell's quotes stand in the middle of a line, where they mean nothing.
func (d *delimited) guardPieces(text string) string {
	if !strings.ContainsAny(text, cellBreaks) {
		return text
	}
	var out strings.Builder
	var copied int
	var after rune // the break that began the piece, until the piece shows its first sign
	for i, r := range text {
		switch {
		case strings.ContainsRune(cellBreaks, r) && r != rune(d.separator):
			after = r
		case after == 0 || r == '"' || unicode.IsSpace(r) || unicode.IsControl(r):
		default:
			if strings.ContainsRune(formulaSigns, r) && !isHarmless(text[i:], after) {
				out.WriteString(text[copied:i])
				out.WriteByte('\'')
				copied = i
			}
			after = 0
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// isHarmless reports whether a piece that starts with a sign is a bullet before words, or a number after a comma.
func isHarmless(rest string, after rune) bool {
	piece := rest
	if end := strings.IndexAny(rest, string(after)+"\r\n"); end >= 0 {
		piece = rest[:end]
	}
	if words, bullet := strings.CutPrefix(piece, "- "); bullet {
		first, _ := utf8.DecodeRuneInString(words)
		return unicode.IsLetter(first) && !strings.ContainsAny(words, "(|!") // a call, or a link to a program or a file
	}
	return after == ',' && isDecimal(strings.TrimRight(piece, `"] `))
}
