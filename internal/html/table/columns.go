package table

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
)

const (
	// maxTiers bounds the rows of one block of headings, and maxColumns the columns that can have a heading.
	maxTiers, maxColumns = 6, 1000
	// searchedRows is how far down a table without th cells its headings are looked for.
	searchedRows = 10
)

// Header is a block of rows that name the columns below them.
type Header struct {
	Headings
	lowest []*Cell // for each column, the cell of its last tier
	found  map[string][]int
}

// Columns returns the columns under a heading. They are ambiguous unless one cell heads them all.
func (h *Header) Columns(name string) (cols []int, ambiguous bool) {
	cols, known := h.found[name]
	if !known {
		cols = h.Find(name)
		h.found[name] = cols
	}
	return cols, slices.ContainsFunc(cols, func(col int) bool { return h.lowest[col] != h.lowest[cols[0]] })
}

// Headed is a grid whose rows know their headings.
type Headed struct {
	*Grid
	// Headers has the header of each row. It is nil for a row of headings, and for one that has none above it.
	Headers   []*Header
	IsHeading []bool
	Last      *Header
}

// WithHeadings finds the rows that name the grid's columns: those of a thead or of th cells, or else the early
// row that has the most of the wanted names. Above is the header of a table that only heads this one, or nil.
func (g *Grid) WithHeadings(wanted []string, above *Header) *Headed {
	t := &Headed{Grid: g, Headers: make([]*Header, len(g.Rows)), IsHeading: make([]bool, len(g.Rows))}
	for row := 0; row < len(g.Rows); {
		end := row
		for end < len(g.Rows) && g.isMarkedHeading(end) {
			end++
		}
		if end == row {
			t.Headers[row] = t.Last
			row++
			continue
		}
		// A later row of th cells is a total or a group's title, unless it has the headings again.
		if header := g.header(row, end); header.Count(wanted) > 0 || t.Last == nil && wanted == nil && header.String() != "" {
			t.Last = header
		} else if len(g.Row(row)) > 1 && t.Last != nil && g.Rows[row].Parent.DataAtom != atom.Thead {
			for ; row < end; row++ {
				t.Headers[row] = t.Last
			}
		}
		for ; row < end; row++ {
			t.IsHeading[row] = true
		}
	}
	if t.Last == nil {
		t.headByNames(wanted, above)
	}
	return t
}

func (t *Headed) headByNames(wanted []string, above *Header) {
	start, most := 0, 0
	if above != nil && len(above.Headings) >= t.Width {
		t.Last, most = above, above.Count(wanted)
	}
	for row := range min(len(t.Rows), searchedRows) {
		end := row + 1
		for _, cell := range t.Row(row) {
			end = max(end, min(cell.Row+cell.Rows, row+maxTiers))
		}
		if header := t.header(row, end); header.Count(wanted) > most {
			t.Last, start, most = header, end, header.Count(wanted)
		}
	}
	for row := range t.Rows {
		if t.IsHeading[row] = row < start; row >= start {
			t.Headers[row] = t.Last
		}
	}
}

// isMarkedHeading allows empty td cells beside th cells, as in the corner of a table.
func (g *Grid) isMarkedHeading(row int) bool {
	if g.Rows[row].Parent.DataAtom == atom.Thead {
		// Some boards put their pinned notices into the thead.
		return row == 0 || !slices.ContainsFunc(g.Row(row), func(c *Cell) bool { return c.Node.DataAtom == atom.Td && dom.Text(c.Node) != "" }) ||
			!slices.ContainsFunc(g.Row(0), func(c *Cell) bool { return c.Node.DataAtom == atom.Th })
	}
	headings, corners := 0, 0
	for n := range g.Rows[row].ChildNodes() {
		switch {
		case n.DataAtom == atom.Th && !strings.EqualFold(dom.Attr(n, "scope"), "row"):
			headings++
		case n.DataAtom == atom.Td && headings == 0 && dom.Text(n) == "":
			corners++
		case isCell(n):
			return false
		}
	}
	return headings > 0 && headings >= corners
}

func (g *Grid) header(from, to int) *Header {
	width := min(g.Width, maxColumns)
	h := &Header{Headings: make(Headings, width), lowest: make([]*Cell, width), found: map[string][]int{}}
	texts := map[*Cell]string{}
	for col := range width {
		for row := max(from, to-maxTiers); row < to; row++ {
			cell := g.At(row, col)
			// A cell across the whole table is its title.
			if cell == nil || cell == h.lowest[col] || cell.Cols == g.Width && g.Width > 1 {
				continue
			}
			if _, known := texts[cell]; !known {
				texts[cell] = headingText(cell.Node)
			}
			if texts[cell] != "" {
				h.Headings[col], h.lowest[col] = append(h.Headings[col], texts[cell]), cell
			}
		}
	}
	return h
}

// headingText leaves out a footnote's mark. Old boards draw their headings as pictures.
func headingText(cell *html.Node) string {
	const longest = 300
	text := dom.Text(cell)
	if at := strings.LastIndexByte(text, '['); at > 0 && strings.Trim(text[at+1:], "0123456789") == "]" {
		text = strings.TrimSpace(text[:at])
	}
	for n := range cell.Descendants() {
		if text == "" && n.DataAtom == atom.Img {
			text = strings.TrimSpace(dom.Attr(n, "alt"))
		}
	}
	if len(text) > longest {
		return ""
	}
	return text
}
