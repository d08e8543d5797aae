// Package table lays out an HTML table as a browser does: a grid in which a merged cell fills every slot that it spans.
package table

import (
	"errors"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// ErrTooLarge is the answer for a table whose spans would fill far more slots than it has cells.
var ErrTooLarge = errors.New("the table's cells span too many rows and columns")

// The greatest spans that the HTML standard allows.
const (
	maxColSpan = 1000
	maxRowSpan = 65534
)

// Cell is a td or th element, and the rectangle that it fills.
type Cell struct {
	Node       *html.Node
	Row, Col   int // of its top left slot, from 0
	Rows, Cols int
}

// Grid is one table. The tables inside its cells are not part of it.
type Grid struct {
	// Rows holds the tr elements in the order shown, which puts those of a tfoot last.
	Rows  []*html.Node
	Width int
	slots [][]*Cell
}

// Read lays out a table element.
func Read(table *html.Node) (*Grid, error) {
	groups, cells := rowGroups(table)
	g := &Grid{Rows: slices.Concat(groups...)}
	g.slots = make([][]*Cell, len(g.Rows))
	// A few bytes can ask for millions of slots, so the memory is tied to the number of cells.
	budget := min(2*maxColSpan+100*cells, 1_000_000+4*cells)
	row := 0
	for _, group := range groups {
		end := row + len(group)
		for _, tr := range group {
			col := 0
			for n := range tr.ChildNodes() {
				if !isCell(n) {
					continue
				}
				for g.At(row, col) != nil {
					col++
				}
				cell := &Cell{Node: n, Row: row, Col: col, Rows: end - row, Cols: max(span(n, "colspan", maxColSpan), 1)}
				// A rowspan of 0 reaches the end of its row group, and none reaches further.
				if rows := span(n, "rowspan", maxRowSpan); rows > 0 {
					cell.Rows = min(rows, cell.Rows)
				}
				if !g.place(cell, &budget) {
					return nil, ErrTooLarge
				}
				col += cell.Cols
			}
			row++
		}
	}
	return g, nil
}

func (g *Grid) place(cell *Cell, budget *int) bool {
	right := cell.Col + cell.Cols
	for row := cell.Row; row < cell.Row+cell.Rows; row++ {
		grow := max(right-len(g.slots[row]), 0)
		if *budget -= max(grow, cell.Cols); *budget < 0 {
			return false
		}
		g.slots[row] = append(g.slots[row], make([]*Cell, grow)...)
		for col := cell.Col; col < right; col++ {
			if g.slots[row][col] == nil {
				g.slots[row][col] = cell
			}
		}
	}
	g.Width = max(g.Width, right)
	return true
}

// At returns the cell that fills a slot, or nil if none does.
func (g *Grid) At(row, col int) *Cell {
	if row < 0 || row >= len(g.slots) || col < 0 || col >= len(g.slots[row]) {
		return nil
	}
	return g.slots[row][col]
}

// Row returns the cells that cross a row, from the left and each once. Those that reach down into it are among them.
func (g *Grid) Row(row int) []*Cell { return distinct(slices.Clone(g.slots[row])) }

// Column returns the cells that cross a column, from the top and each once.
func (g *Grid) Column(col int) []*Cell {
	cells := make([]*Cell, len(g.slots))
	for row := range cells {
		cells[row] = g.At(row, col)
	}
	return distinct(cells)
}

func distinct(cells []*Cell) []*Cell {
	return slices.Compact(slices.DeleteFunc(cells, func(cell *Cell) bool { return cell == nil }))
}

// rowGroups returns the rows of each thead, tbody and tfoot, and counts their cells.
func rowGroups(table *html.Node) (groups [][]*html.Node, cells int) {
	var feet [][]*html.Node
	for group := range table.ChildNodes() {
		var rows []*html.Node
		for tr := range group.ChildNodes() {
			if tr.DataAtom != atom.Tr {
				continue
			}
			rows = append(rows, tr)
			for n := range tr.ChildNodes() {
				if isCell(n) {
					cells++
				}
			}
		}
		if group.DataAtom == atom.Tfoot {
			feet = append(feet, rows)
		} else {
			groups = append(groups, rows)
		}
	}
	return append(groups, feet...), cells
}

func isCell(n *html.Node) bool { return n.DataAtom == atom.Td || n.DataAtom == atom.Th }

// span reads the digits at the start of an attribute, as browsers do. Without any, it is 1.
func span(n *html.Node, name string, most int) int {
	for _, attr := range n.Attr {
		if attr.Key != name {
			continue
		}
		count, digits := 0, 0
		for _, r := range strings.TrimPrefix(strings.TrimSpace(attr.Val), "+") {
			if r < '0' || r > '9' {
				break
			}
			count, digits = min(count*10+int(r-'0'), most), digits+1
		}
		if digits > 0 {
			return count
		}
	}
	return 1
}
