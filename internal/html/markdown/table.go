package markdown

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
	"sujip/internal/html/table"
	"sujip/internal/html/tree"
)

// longestCell is the most text, in bytes, that is written on a table's line. More is a page's column, not a value.
const longestCell = 4000

// table writes the rows that Markdown can hold as a table, and the cells of the others as blocks, in order.
func (c *converter) table(n *html.Node) {
	grid, err := table.Read(n)
	if c.oneLine || err != nil || dom.Attr(n, "role") == "presentation" || len(grid.Rows) == 1 && grid.Width == 1 {
		c.block(func() { c.children(n) })
		return
	}
	c.endParagraph()
	for child := range n.ChildNodes() {
		if child.DataAtom == atom.Caption {
			c.node(child)
		}
	}
	t := tableWriter{converter: c, grid: grid, heading: strings.Repeat("| ", grid.Width) + "|"}
	for i, tr := range grid.Rows {
		switch {
		case c.tooLarge():
			return
		case c.shown(tr) == nil || c.shown(tr.Parent) == nil:
		case holdsBlocks(tr):
			t.flush()
			t.rowAsBlocks(tr)
		case i == 0 && isHeadingRow(tr):
			t.heading, t.headed = t.row(i), true
		default:
			if row := t.row(i); strings.Trim(row, "| ") != "" {
				t.rows = append(t.rows, row)
			}
		}
	}
	t.flush()
}

type tableWriter struct {
	*converter
	grid    *table.Grid
	heading string // Markdown needs one, so it may be of empty cells
	headed  bool   // the table's own heading has yet to be written
	rows    []string
}

// row gives a merged cell's text in its first slot, so that every other cell stays under its heading.
func (t *tableWriter) row(i int) string {
	var line strings.Builder
	for col := range t.grid.Width {
		line.WriteString("| ")
		if cell := t.grid.At(i, col); cell != nil && cell.Row == i && cell.Col == col && t.shown(cell.Node) != nil {
			line.WriteString(t.line(cell.Node, inCell) + " ")
		}
	}
	t.added += line.Len()
	return line.String() + "|"
}

func (t *tableWriter) flush() {
	if len(t.rows) > 0 || t.headed {
		t.out.write(strings.Join(slices.Concat([]string{t.heading, strings.Repeat("| --- ", t.grid.Width) + "|"}, t.rows), "\n"))
	}
	t.rows, t.headed = nil, false
}

func (t *tableWriter) rowAsBlocks(tr *html.Node) {
	cells := elements(tr)
	// Highlighters put line numbers in a cell before the code.
	if len(cells) == 2 && (isLineNumber(cells[0]) || startsWithCode(cells[0]) && startsWithCode(cells[1]) && countsUp(cells[0])) {
		cells = cells[1:]
	}
	for _, cell := range cells {
		if shown := t.shown(cell); shown != nil {
			t.node(shown)
		}
	}
}

func isHeadingRow(tr *html.Node) bool {
	return tr.Parent.DataAtom == atom.Thead || !slices.ContainsFunc(elements(tr), func(cell *html.Node) bool {
		return cell.DataAtom == atom.Td && cell.FirstChild != nil
	})
}

// holdsBlocks reports whether a row has what one line cannot hold: code, a heading, another table or a long text.
func holdsBlocks(tr *html.Node) bool {
	for cell := range tr.ChildNodes() {
		size := 0
		for n := cell.FirstChild; n != nil; n = tree.Following(n, cell) {
			if n.Type == html.TextNode {
				size += len(strings.TrimSpace(n.Data))
			}
			if size > longestCell || n.DataAtom == atom.Pre || n.DataAtom == atom.Table || dom.IsHeading(n) || isCodeByLines(n) {
				return true
			}
		}
	}
	return false
}
