package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"sujip/internal/model"
)

const (
	gutter = "  "
	// narrowest is the width below which a column is not squeezed.
	narrowest = 12
	// widest is the width of a cell where there is no terminal to fit.
	widest = 100
)

// table lines up rows by their width on screen, in which a Korean letter takes two places.
type table struct {
	header []string
	right  []bool
	rows   [][]string
}

// newTable starts a table. A heading that starts with > is that of numbers, which are set to the right.
func newTable(header ...string) *table {
	t := &table{}
	for _, heading := range header {
		heading, right := strings.CutPrefix(heading, ">")
		t.header, t.right = append(t.header, heading), append(t.right, right)
	}
	return t
}

// itemTable returns a table of items.
func itemTable(columns []model.Column, items []model.Item) *table {
	t := &table{}
	for _, column := range columns {
		t.header, t.right = append(t.header, column.Name), append(t.right, column.Type.Numeric())
	}
	for _, item := range items {
		cells := make([]string, len(columns))
		for i, column := range columns {
			cells[i] = shown(item[column.Name])
		}
		t.add(cells...)
	}
	return t
}

func shown(v model.Value) string {
	if v.IsSet() {
		return v.Text
	}
	return "-"
}

func (t *table) add(cells ...string) {
	for i, cell := range cells {
		// No column is wider than this, and a page's whole text would be slow to measure.
		cell = strings.ToValidUTF8(cell[:min(len(cell), 16*widest)], "")
		cells[i] = strings.Join(strings.Fields(printable(cell)), " ")
	}
	t.rows = append(t.rows, cells)
}

func (t *table) print(out io.Writer) {
	rows := append([][]string{t.header}, t.rows...)
	widths := make([]int, len(t.header))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = min(max(widths[i], runewidth.StringWidth(cell)), widest)
		}
	}
	if screen, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil {
		squeeze(widths, screen)
	}
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if cell = runewidth.Truncate(cell, widths[i], "…"); t.right[i] {
				cells[i] = runewidth.FillLeft(cell, widths[i])
			} else {
				cells[i] = runewidth.FillRight(cell, widths[i])
			}
		}
		fmt.Fprintln(out, strings.TrimRight(strings.Join(cells, gutter), " "))
	}
}

// squeeze narrows the widest columns until the table fits the screen.
func squeeze(widths []int, screen int) {
	total := len(gutter) * (len(widths) - 1)
	for _, width := range widths {
		total += width
	}
	for ; total > screen && slices.Max(widths) > narrowest; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
}

// printable drops what a terminal would take as a command, so that collected text stays text.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, text)
}

// counted returns a number with its noun.
func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}
