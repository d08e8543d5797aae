package table

import (
	"errors"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func read(rows string) (*Grid, error) {
	root, err := html.Parse(strings.NewReader("<table>" + rows))
	if err != nil {
		return nil, err
	}
	for n := range root.Descendants() {
		if n.DataAtom == atom.Table {
			return Read(n)
		}
	}
	return nil, errors.New("no table")
}

func TestEachSlotHoldsTheCellThatABrowserShowsThere(t *testing.T) {
	for rows, want := range map[string]string{
		`<tr><th>a<td>b<tr><td>c`:                                         "ab c.",
		`<tr><td rowspan=2>a<td colspan=2>b<tr><td>c<td>d`:                "abb acd",
		`<tr><td>a<td rowspan=2>b<td>c<tr><td>d<td>e`:                     "abc dbe",
		`<tr><td rowspan=0>a<td>b<tr><td>c<tbody><tr><td>d`:               "ab ac d.",
		`<thead><tr><td rowspan=9>a<tbody><tr><td>b`:                      "a b",
		`<tfoot><tr><td>z<tbody><tr><td>a`:                                "a z",
		`<tr><td colspan=" 2px">a<td colspan=0>b<td rowspan=x>c<tr><td>d`: "aabc d...",
		`<tr><td>a<td rowspan=2>b<tr><td colspan=3>c`:                     "ab. cbc",
		`<caption>x</caption><tr><td>a<table><tr><td>y<td>z</table><td>b`: "ab",
	} {
		g, err := read(rows)
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for row := range g.Rows {
			for col := range g.Width {
				if cell := g.At(row, col); cell != nil {
					got += cell.Node.FirstChild.Data
				} else {
					got += "."
				}
			}
			got += " "
		}
		if got != want+" " {
			t.Errorf("%s: got %q, want %q", rows, got, want)
		}
	}
}

func TestRowsAndColumnsGiveAMergedCellOnce(t *testing.T) {
	g, err := read(`<tr><td rowspan=2 colspan=2>a<td>b<tr><td>c<tr><td>d`)
	if err != nil {
		t.Fatal(err)
	}
	if row, column := g.Row(1), g.Column(0); len(row) != 2 || len(column) != 2 || row[0] != column[0] || column[1].Row != 2 {
		t.Errorf("got %v and %v", row, column)
	}
}

func TestSpansCannotFillMemory(t *testing.T) {
	if _, err := read(`<tr><td rowspan=0 colspan=1000>a` + strings.Repeat("<tr>", 5000)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`<tr><td rowspan=2>a<td colspan=2>b<tr><td>c<tfoot><tr><th rowspan=0>`)
	f.Fuzz(func(t *testing.T, rows string) {
		g, err := read(rows)
		if err != nil {
			return
		}
		for row := range g.Rows {
			for _, cell := range g.Row(row) {
				if g.At(cell.Row, cell.Col) != cell || row < cell.Row || row >= cell.Row+cell.Rows || cell.Col+cell.Cols > g.Width {
					t.Fatalf("row %d has %+v", row, cell)
				}
			}
		}
	})
}
