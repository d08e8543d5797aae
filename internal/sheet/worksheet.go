package sheet

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"sujip/internal/model"
)

// maxSlots bounds the cells that gaps and merges stand for, which a few bytes can ask for by the million.
const maxSlots = 200_000_000

// merge is a rectangle of cells that shows the value of its first. Rows count from 1 and columns from 0.
type merge struct {
	top, left, bottom, right int
	cell                     Cell
}

// place reads a reference such as B7. The column is -1 if it is none.
func place(reference string) (row, col int) {
	letters := strings.TrimRight(reference, "0123456789")
	row, _ = strconv.Atoi(reference[len(letters):])
	for _, letter := range strings.ToUpper(letters) {
		if col = col*26 + int(letter-'A') + 1; letter < 'A' || letter > 'Z' || col > maxColumns {
			return row, -1
		}
	}
	return row, col - 1
}

// merges returns a sheet's merged cells from the top. They are listed after its rows, so this unpacks the whole sheet
// once without parsing it, which also proves by its checksum that it is whole before any row is used.
func (w *workbook) merges(s worksheet) (merges []merge, err error) {
	err = w.read(s.part, func(r *partReader) error {
		tags := bufio.NewReaderSize(r.file, 64<<10)
		for r.err == nil || errors.Is(r.err, bufio.ErrBufferFull) {
			var tag []byte
			if tag, r.err = tags.ReadSlice('>'); !bytes.Contains(tag, []byte("mergeCell ")) || !bytes.Contains(tag, []byte("<")) {
				continue
			}
			token, _ := xml.NewDecoder(bytes.NewReader(tag[bytes.LastIndexByte(tag, '<'):])).RawToken()
			e, _ := token.(xml.StartElement)
			first, last, _ := strings.Cut(attr(e, "ref"), ":")
			var m merge
			m.top, m.left = place(first)
			if m.bottom, m.right = place(last); e.Name.Local == "mergeCell" && m.left >= 0 && m.right >= m.left {
				merges = append(merges, m)
			}
			if len(merges) > maxEntries {
				return model.Faultf(model.TooLarge, "the sheet has over %d merged cells: get it as CSV", maxEntries)
			}
		}
		return nil
	})
	slices.SortStableFunc(merges, func(a, b merge) int { return a.top - b.top })
	return merges, err
}

func (w *workbook) rows(s worksheet, merges []merge) rows {
	return func(yield func(*Row, error) bool) {
		stopped := false
		err := w.read(s.part, func(r *partReader) error {
			m := merger{waiting: merges}
			line, slots := 0, 0
			for e := range r.elementsUntil("sheetData") {
				if e.Name.Local != "row" {
					continue
				}
				row, err := w.row(r, e, line)
				if err != nil || r.err != nil {
					return err
				}
				if line, slots = row.Line, slots+len(row.Cells)+m.fill(row); slots > maxSlots {
					return model.Faultf(model.TooLarge, "the sheet spans over %d cells: get it in smaller parts", maxSlots)
				}
				if stopped = !yield(row, nil); stopped {
					break
				}
			}
			return nil
		})
		if err != nil && !stopped {
			yield(nil, err)
		}
	}
}

func (w *workbook) row(r *partReader, start xml.StartElement, before int) (*Row, error) {
	number, _ := strconv.Atoi(attr(start, "r"))
	row := &Row{Line: max(number, before+1)}
	row.afterBlank = row.Line > before+1
	col := -1
	for e := range r.elementsUntil("row") {
		if e.Name.Local != "c" {
			continue
		}
		if col++; attr(e, "r") != "" {
			_, col = place(attr(e, "r"))
		}
		if col < 0 || col >= maxColumns {
			return nil, damaged(fmt.Errorf("row %d has a cell outside the sheet", row.Line))
		}
		cell, err := w.cell(r, e)
		if err != nil {
			return nil, err
		}
		if cell != (Cell{}) {
			row.set(col, cell)
		}
	}
	if errors.Is(r.err, io.EOF) {
		r.err = io.ErrUnexpectedEOF
	}
	return row, nil
}

func (r *Row) set(col int, cell Cell) {
	r.Cells = append(r.Cells, make([]Cell, max(0, col+1-len(r.Cells)))...)
	r.Cells[col] = cell
}

func (w *workbook) cell(r *partReader, start xml.StartElement) (Cell, error) {
	var text string
	var formula bool
	for e := range r.elementsUntil("c") {
		switch e.Name.Local {
		case "v":
			text = r.text()
		case "is":
			text = r.richText("is")
		case "f":
			formula = true
		}
	}
	switch kind := attr(start, "t"); {
	case text == "" && formula && kind != "str":
		return Cell{Text: "=", Fault: "the cell has a formula whose result was not saved: the workbook must be saved by a spreadsheet program"}, nil
	case text == "":
		return Cell{}, nil
	case kind == "s":
		text, err := w.texts.at(text)
		return Cell{Text: text}, err
	case kind == "b":
		return Cell{Text: strings.ToUpper(strconv.FormatBool(text == "1" || text == "true"))}, nil
	case kind == "e":
		return Cell{Text: text, Fault: spreadsheetError}, nil
	case kind == "d":
		return Cell{Text: strings.TrimSuffix(strings.TrimSuffix(text, "Z"), "T00:00:00")}, nil
	case kind != "" && kind != "n":
		return Cell{Text: text}, nil
	}
	var format numberFormat
	if style, _ := strconv.Atoi(attr(start, "s")); style >= 0 && style < len(w.formats) {
		format = w.formats[style]
	}
	return format.cell(text, w.from1904), nil
}

// merger gives the value of a merged cell to every slot that it covers.
type merger struct {
	waiting, open []merge
}

// fill returns how many slots it looked at. A row that has nothing of its own stays blank.
func (m *merger) fill(row *Row) (slots int) {
	for ; len(m.waiting) > 0 && m.waiting[0].top <= row.Line; m.waiting = m.waiting[1:] {
		if next := m.waiting[0]; next.top == row.Line && !row.At(next.left).blank() {
			next.cell = row.At(next.left)
			m.open, row.spans = append(m.open, next), max(row.spans, next.bottom)
		}
	}
	if m.open = slices.DeleteFunc(m.open, func(o merge) bool { return o.bottom < row.Line }); len(row.Cells) == 0 {
		return len(m.open)
	}
	for _, o := range m.open {
		for col := o.right; col >= o.left && slots <= maxSlots; col-- {
			row.set(col, o.cell)
			slots++
		}
	}
	return slots
}
