package dom

import (
	"net/url"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/tree"
	"sujip/internal/model"
)

// ParseFragment parses a piece of HTML that a script would put into a page. Rows get the table without which
// the parser would drop their tags.
func ParseFragment(source string, address *url.URL) (*Document, error) {
	start := strings.TrimSpace(source)
	for strings.HasPrefix(start, "<!--") {
		_, start, _ = strings.Cut(start, "-->")
		start = strings.TrimSpace(start)
	}
	start = strings.ToLower(start[:min(len(start), len("<!doctype"))])
	switch name, _, _ := strings.Cut(strings.NewReplacer(">", " ", "\n", " ", "\r", " ", "\t", " ").Replace(start), " "); name {
	case "<tr", "<td", "<th", "<tbody", "<thead":
		source = "<table>" + source
	case "<html", "<!doctype":
	default:
		source = "<body>" + source
	}
	return parse(source, address)
}

// OpenNoscripts turns the text in each noscript element into the elements that it stands for. The text stays as
// the element's first child, a comment, for those who read it as a whole.
func (d *Document) OpenNoscripts() error {
	var found []*html.Node
	for n := d.Root; n != nil; n = tree.Following(n, d.Root) {
		if n.DataAtom == atom.Noscript && n.FirstChild != nil && n.FirstChild.Type == html.TextNode {
			found = append(found, n)
		}
	}
	const nodesPerParse = 20 // what an empty document costs
	nodes := 0
	for _, n := range found {
		inner, err := ParseFragment(n.FirstChild.Data, d.Base)
		if err != nil {
			return err
		}
		var body *html.Node
		for at := range inner.Root.Descendants() {
			if nodes++; body == nil && at.DataAtom == atom.Body {
				body = at
			}
		}
		if nodes += nodesPerParse; nodes > tree.MaxElements {
			return model.Faultf(model.TooLarge, "%v: read it in smaller pages", tree.ErrTooLarge)
		}
		for n.FirstChild.Type = html.CommentNode; body != nil && body.FirstChild != nil; {
			child := body.FirstChild
			body.RemoveChild(child)
			n.AppendChild(child)
		}
	}
	return nil
}
