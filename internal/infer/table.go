package infer

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/config"
	"sujip/internal/extract"
	"sujip/internal/html/dom"
	"sujip/internal/html/selector"
	"sujip/internal/html/table"
	"sujip/internal/model"
	"sujip/internal/value"
)

func (doc *document) tables() *table.Finder { return table.NewFinder(nil, doc.search.Spend) }

// headingOf returns the heading of the column in which an element of a row stands, or "".
func headingOf(tables *table.Finder, item, n *node) string {
	t, row := tables.Row(item.Node)
	for n != nil && n.up != item {
		n = n.up
	}
	if t == nil || t.Headers[row] == nil || n == nil {
		return ""
	}
	for _, cell := range t.Row(row) {
		if header := t.Headers[row]; cell.Node == n.Node && cell.Col < len(header.Headings) {
			if _, ambiguous := header.Columns(header.Name(cell.Col)); !ambiguous {
				return header.Name(cell.Col)
			}
			return header.Unique(cell.Col)
		}
	}
	return ""
}

// useHeadings has the fields that count a row's cells name their columns instead. A heading still holds
// where a merged cell shifts a row, and when the site adds a column.
func (doc *document) useHeadings(d *Draft, listed []listItem, site Site) {
	tables := doc.tables()
	if len(listed) == 0 || listed[0].item.DataAtom != atom.Tr {
		return
	}
	rows, err := selector.Parse(d.Items)
	if err != nil {
		return
	}
	var items []*node
	for tr := range doc.search.Matches(rows, doc.Root) {
		items = append(items, doc.byHTML[tr])
	}
	merged := slices.ContainsFunc(listed, func(e listItem) bool {
		return slices.ContainsFunc(e.item.children, func(cell *node) bool { return cell.attr("rowspan") > "1" })
	})
	before := d.read(site)
	if len(before) != len(items) || slices.Contains(items, nil) {
		return
	}
	for i, f := range d.Fields {
		if len(f.Select) == 0 || !merged && !slices.ContainsFunc(f.Select, countsCells) {
			continue
		}
		headings := make([]string, len(items))
		for row, item := range items {
			for _, text := range f.Select {
				if sel, err := selector.Parse(text); err == nil && headings[row] == "" {
					if found := typed(f.Type).matches(sel, item); len(found) > 0 {
						headings[row] = headingOf(tables, item, found[0].node)
					}
				}
			}
		}
		if heading, _ := commonest(slices.DeleteFunc(slices.Clone(headings), func(h string) bool { return h == "" }), strings.Clone); heading != "" {
			d.tryColumn(i, heading, site, func(after []model.Item) bool {
				for row := range items {
					// The rows of headings are no items any more, and they come first.
					at := row - len(items) + len(after)
					if at >= 0 && (headings[row] == heading && after[at][f.Name] != before[row][f.Name] ||
						after[at][f.Name].State == model.Invalid && before[row][f.Name].State != model.Invalid) {
						return false
					}
				}
				return len(after) >= len(listed)
			})
		}
	}
}

// countsCells reports whether a selector finds a cell by its place.
func countsCells(text string) bool {
	first, _, _ := strings.Cut(strings.TrimLeft(text, "> "), " ")
	return first == "td" || strings.Contains(first, "-child") || strings.Contains(first, "-of-type")
}

// tryColumn gives a field the simplest form with that heading whose items pass, or leaves it as it is.
func (d *Draft) tryColumn(at int, heading string, site Site, passes func([]model.Item) bool) {
	old := d.Fields[at]
	steps := strings.Fields(old.Select[0])
	inside := []string{""}
	for from := len(steps) - 1; from > 0; from-- {
		if steps[from] != ">" {
			inside = append(inside, strings.Join(steps[from:], " "))
		}
	}
	for _, text := range inside {
		if _, err := selector.Parse(text); text != "" && err != nil {
			continue
		}
		if d.Fields[at].Column, d.Fields[at].Select = heading, nil; text != "" {
			d.Fields[at].Select = []string{text}
		}
		if passes(d.read(site)) {
			return
		}
	}
	d.Fields[at] = old
}

// inColumn is try for a form that names a column.
func (r reader) inColumn(form config.Form, items []*node) reading {
	got := reading{locations: make([]location, len(items)), values: make([]string, len(items))}
	if len(items) == 0 {
		return got
	}
	doc := items[0].doc
	tables := table.NewFinder(form.Column, doc.search.Spend)
	for i, item := range items {
		for _, heading := range form.Column {
			cells, _ := tables.Cells(item.Node, heading)
			if len(cells) == 0 || got.values[i] != "" {
				continue
			}
			if form.Select == "" && form.Type == model.URL && form.Regex == nil && form.Template == "" {
				cells[0] = extract.LinkIn(cells[0])
			}
			for _, own := range r.try([]css{{text: cmp.Or(form.Select, ".")}}, []*node{doc.byHTML[cells[0]]}) {
				got.locations[i], got.values[i] = own.locations[0], own.values[0]
			}
		}
	}
	return got
}

// tableDraft returns the largest table with headings as records, or nil. With a row given, it takes only that row's table.
func (doc *document) tableDraft(sample *node) *Draft {
	tables := doc.tables()
	var best []*node
	var header *table.Header
	byHeader := map[*table.Header][]*node{}
	for _, n := range doc.nodes {
		t, row := tables.Row(n.Node)
		if t == nil || t.Headers[row] == nil || len(t.Row(row)) < 2 || n.region&(menu|aside|hidden) != 0 || n.up.DataAtom == atom.Tfoot || sample != nil && sample.up.up != n.up.up {
			continue
		}
		own := t.Headers[row]
		if byHeader[own] = append(byHeader[own], n); header == nil || len(byHeader[own])*len(own.Headings) > len(best)*len(header.Headings) {
			best, header = byHeader[own], own
		}
	}
	if len(best) < 2 || isCalendar(header) {
		return nil
	}
	var columns []recordColumn
	for col := range header.Headings {
		if header.Name(col) != "" {
			columns = append(columns, cellColumns(tables, best[:min(len(best), sampledRecords)], header, col)...)
		}
	}
	d := &Draft{Format: config.HTML, columns: columns}
	if d.Items, _ = doc.itemsSelector(best); d.Items == "" || len(columns) < 2 {
		return nil
	}
	return d
}

func isCalendar(header *table.Header) bool {
	return len(header.Headings) == 7 && !slices.ContainsFunc(header.Headings, func(tiers []string) bool { return len(tiers) > 0 && len(tiers[len(tiers)-1]) > 3 })
}

// cellColumns returns a column's texts, and its links too where every cell has one of its own.
func cellColumns(tables *table.Finder, rows []*node, header *table.Header, col int) []recordColumn {
	heading := header.Unique(col)
	texts := recordColumn{leaf{path: header.Name(col)}, Field{Column: heading}}
	links := recordColumn{leaf{path: "url"}, Field{Column: heading, Type: model.URL}}
	for _, n := range rows {
		cell := &html.Node{}
		if t, row := tables.Row(n.Node); t.At(row, col) != nil {
			cell = t.At(row, col).Node
		}
		texts.texts = append(texts.texts, value.Compose(dom.Text(cell)))
		links.texts = append(links.texts, n.doc.resolve(dom.Attr(extract.LinkIn(cell), "href")))
	}
	if links.distinct() == 1 {
		return []recordColumn{texts, links}
	}
	return []recordColumn{texts}
}
