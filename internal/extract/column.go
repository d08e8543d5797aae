package extract

import (
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/table"
	"sujip/internal/model"
)

// headingSet is the headings that the fields of one kind of item name. Together they tell which row has the headings.
type headingSet struct{ names []string }

func (h *headingSet) add(p *path) {
	if p == nil {
		return
	}
	p.beside = h
	for _, name := range p.headings {
		if !slices.Contains(h.names, name) {
			h.names = append(h.names, name)
		}
	}
}

func (s *openPage) finder(headings *headingSet) *table.Finder {
	if s.finders == nil {
		s.finders = map[*headingSet]*table.Finder{}
	}
	if s.finders[headings] == nil {
		s.finders[headings] = table.NewFinder(headings.names, s.search.Spend)
	}
	return s.finders[headings]
}

// isHeading reports whether a match of `items` is the row of headings by which its fields find their cells.
func (s *openPage) isHeading(n *html.Node, items *path) bool {
	return items.beside != nil && items.beside.names != nil && s.finder(items.beside).IsHeading(n)
}

// cellInputs returns what stands in an item's cell under the first of a form's headings that gives something.
func (s *openPage) cellInputs(item *html.Node, f *form) []input {
	var inputs []input
	for _, heading := range f.path.headings {
		finder := s.finder(f.path.beside)
		cells, err := finder.Cells(item, heading)
		if finder.Err != nil {
			s.failure = model.Faultf(model.TooLarge, "%v: select its cells without `column`", finder.Err)
		}
		if err != nil {
			return []input{{text: heading, fault: ambiguous(heading)}}
		}
		for _, cell := range cells {
			if f.Select == "" && f.Type == model.URL && f.Regex == nil && f.template == nil {
				cell = LinkIn(cell)
			}
			if inputs = append(inputs, s.htmlInputs(cell, f)...); len(inputs) > 0 && !f.All || len(inputs) > maxItems {
				break
			}
		}
		if len(inputs) > 0 {
			break
		}
	}
	return inputs
}

// LinkIn returns what a cell that is read as a URL stands for: its link, else its picture, else itself.
func LinkIn(cell *html.Node) *html.Node {
	for _, tag := range [...]atom.Atom{atom.A, atom.Img} {
		if inner := selfOrInside(cell, tag, tag); inner != nil {
			return inner
		}
	}
	return cell
}
