package extract

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/selector"
	"sujip/internal/model"
)

// ownText selects the element that it is given. It cannot fail to parse.
var ownText, _ = selector.Parse(".")

// cellInputs returns what stands in an item's cell under the first of a form's headings that gives something.
func (s *openPage) cellInputs(item *html.Node, f *form) []input {
	var inputs []input
	for _, heading := range f.path.headings {
		cells, err := s.tables.Cells(item, heading)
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
