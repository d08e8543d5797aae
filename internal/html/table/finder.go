package table

import (
	"errors"
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/tree"
)

// ErrAmbiguous means that several columns have the heading.
var ErrAmbiguous = errors.New("several columns have that heading")

// Finder finds cells by their headings in the tables of one page. It lays each table out once.
type Finder struct {
	wanted []string
	spend  func(steps int) bool
	tables map[*html.Node]*Headed
	rows   map[*html.Node]int
	// Err is set once a table was too large to lay out.
	Err error
}

// NewFinder returns a Finder for all the headings that will be asked for. With none, only rows that are marked as
// headings count. Spend is told of the work that is done, and stops it by returning false.
func NewFinder(wanted []string, spend func(steps int) bool) *Finder {
	return &Finder{wanted: wanted, spend: spend, tables: map[*html.Node]*Headed{}, rows: map[*html.Node]int{}}
}

// Row returns the table of a tr element, and the row's place in it. The table is nil for any other node.
func (f *Finder) Row(tr *html.Node) (*Headed, int) {
	if tr.DataAtom != atom.Tr || tr.Parent == nil || tr.Parent.Parent == nil {
		return nil, 0
	}
	t := f.table(tr.Parent.Parent)
	if row, ok := f.rows[tr]; ok {
		return t, row
	}
	return nil, 0
}

func (f *Finder) table(element *html.Node) *Headed {
	t, known := f.tables[element]
	if known || element.DataAtom != atom.Table {
		return t
	}
	grid, err := Read(element)
	if err != nil {
		f.Err = err
	} else if f.spend((len(grid.Rows) + searchedRows*maxTiers*(1+len(f.wanted))) * (1 + grid.Width)) {
		if t = grid.WithHeadings(f.wanted, nil); t.Last == nil {
			t = grid.WithHeadings(f.wanted, f.headerBefore(element))
		}
		for row, tr := range grid.Rows {
			f.rows[tr] = row
		}
	}
	f.tables[element] = t
	return t
}

// headerBefore returns the headings of the table just before this one, if it has nothing else. Sites split
// a table in that way to keep its headings in view while its rows scroll.
func (f *Finder) headerBefore(element *html.Node) *Header {
	const levels = 3
	for n, level := element, 0; n != nil && level < levels; n, level = n.Parent, level+1 {
		before := n.PrevSibling
		for before != nil && before.Type != html.ElementNode {
			before = before.PrevSibling
		}
		for at := before; at != nil && f.spend(1); at = tree.Following(at, before) {
			if at.DataAtom != atom.Table {
				continue
			}
			if grid, err := Read(at); err == nil && len(grid.Rows) <= maxTiers && f.spend(maxTiers*grid.Width) {
				if t := grid.WithHeadings(f.wanted, nil); !slices.Contains(t.IsHeading, false) {
					return t.Last
				}
			}
			return nil
		}
	}
	return nil
}

// IsHeading reports whether n is a row of headings, or a title above them.
func (f *Finder) IsHeading(n *html.Node) bool {
	t, row := f.Row(n)
	return t != nil && t.Last != nil && t.IsHeading[row]
}

// Cells returns the cells under a heading for an item: those of the row that it is, or else those of the rows inside
// it, or else those of the row that it lies in.
func (f *Finder) Cells(item *html.Node, heading string) ([]*html.Node, error) {
	cells, found, err := f.inRow(item, heading)
	for n := item.FirstChild; n != nil && !found && err == nil && f.spend(1); n = tree.Following(n, item) {
		var more []*html.Node
		more, _, err = f.inRow(n, heading)
		cells = append(cells, more...)
	}
	for n := item.Parent; n != nil && !found && cells == nil && err == nil; n = n.Parent {
		cells, found, err = f.inRow(n, heading)
	}
	return cells, err
}

func (f *Finder) inRow(tr *html.Node, heading string) (cells []*html.Node, found bool, err error) {
	t, row := f.Row(tr)
	if t == nil || t.Headers[row] == nil {
		return nil, false, nil
	}
	cols, ambiguous := t.Headers[row].Columns(heading)
	if ambiguous {
		return nil, true, ErrAmbiguous
	}
	for _, col := range cols {
		if cell := t.At(row, col); cell != nil {
			cells = append(cells, cell.Node)
		}
	}
	return slices.Compact(cells), cols != nil, nil
}
