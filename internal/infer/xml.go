package infer

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"sujip/internal/config"
	"sujip/internal/extract"
	"sujip/internal/html/selector"
	"sujip/internal/value"
)

// elementGroup is the elements of an XML document that have one path.
type elementGroup struct {
	name, path string
	elements   []*html.Node
	inner      []*elementGroup
}

func qualifiedName(n *html.Node) string { return strings.TrimPrefix(n.Namespace+":"+n.Data, ":") }

// groupsIn sorts the children of a group's elements by name, and theirs in turn. It counts the groups of each name.
func (g *elementGroup) groupsIn(depth int, names map[string]int) {
	const deepest = 12
	byName := map[string]*elementGroup{}
	for _, parent := range g.elements {
		for n := range parent.ChildNodes() {
			name := qualifiedName(n)
			if n.Type == html.ElementNode && byName[name] == nil && len(byName) < mostFields && depth < deepest {
				byName[name] = &elementGroup{name: name, path: g.path + "/" + name}
				g.inner = append(g.inner, byName[name])
				names[n.Data]++
			}
			if own := byName[name]; n.Type == html.ElementNode && own != nil {
				own.elements = append(own.elements, n)
			}
		}
	}
	for _, inner := range g.inner {
		inner.groupsIn(depth+1, names)
	}
}

// records returns the group that is most like a list of records, or nil. A list inside a record is a part of it.
func (g *elementGroup) records() (best *elementGroup, score int) {
	for _, inner := range g.inner {
		if found, own := inner.records(); own > score {
			best, score = found, own
		}
	}
	width := len(g.inner) + len(g.elements[0].Attr)
	listed := len(g.elements) > 1 || slices.Contains([]string{"item", "row", "record", "entry"}, strings.ToLower(g.name))
	if own := len(g.elements) * width; listed && width > 1 && (width > 2 || 4*own > score) {
		return g, max(own, score+1)
	}
	return best, score
}

// xmlColumns returns the values in some elements, by their paths. Of an element that comes twice it takes the first.
func xmlColumns(elements []*html.Node, skip *html.Node) []recordColumn {
	const deepest = 6
	var columns []recordColumn
	places := map[string]int{}
	add := func(row int, path, text string) {
		if _, known := places[path]; !known && len(columns) < 2*mostFields {
			heading := strings.NewReplacer("./", "", "@", "", "/", " ").Replace(path)
			places[path] = len(columns)
			columns = append(columns, recordColumn{leaf{path: heading, texts: make([]string, len(elements))}, Field{Select: []string{path}}})
		}
		if at, known := places[path]; known && columns[at].texts[row] == "" {
			columns[at].texts[row] = value.Collapse(text)
		}
	}
	var visit func(row int, n *html.Node, path string, depth int)
	visit = func(row int, n *html.Node, path string, depth int) {
		for _, attr := range n.Attr {
			if !strings.HasPrefix(attr.Key, "xmlns") && !strings.HasPrefix(attr.Key, "xsi:") && isXMLName(attr.Key) {
				add(row, path+"/@"+attr.Key, attr.Val)
			}
		}
		text, isLeaf := "", true
		for child := range n.ChildNodes() {
			if child.Type == html.TextNode {
				text += child.Data
			} else if isLeaf = false; depth < deepest && (skip == nil || child.Data != skip.Data || n != skip.Parent) {
				visit(row, child, path+"/"+qualifiedName(child), depth+1)
			}
		}
		if isLeaf {
			add(row, path, text)
		}
	}
	for row, n := range elements {
		visit(row, n, ".", 0)
	}
	return columns
}

func isXMLName(name string) bool { return name != "" && !strings.ContainsAny(name, "/\"'<>&") }

// xmlDraft finds the records, unless a selector for them is given.
func (s Site) xmlDraft(given string) (*Draft, error) {
	root, err := extract.ParseXML(s.Page, s.Encoding)
	if err != nil {
		return nil, err
	}
	top, names := &elementGroup{elements: []*html.Node{root}}, map[string]int{}
	top.groupsIn(0, names)
	list, _ := top.records()
	if sel, err := selector.ParseXML(given); err == nil {
		if list = (&elementGroup{elements: sel.All(root)}); len(list.elements) == 0 {
			list = nil
		}
	}
	if list == nil {
		return nil, errors.New("found no list of records in the XML, which says " + xmlExcerpt(root) + ": check the URL, or write the source by hand (docs/files.md)")
	}
	d := &Draft{URL: s.URL, Format: config.XML, Encoding: s.Encoding, Items: "//" + list.name}
	if names[list.elements[0].Data] > 1 {
		d.Items = list.path
	}
	d.Items = cmp.Or(given, d.Items)
	var envelope []*leaf
	for _, c := range xmlColumns([]*html.Node{root.FirstChild}, list.elements[0]) {
		path := c.input.Select[0]
		if name := path[strings.LastIndexByte(path, '/')+1:]; names[name] == 1 {
			envelope = append(envelope, &leaf{path: "//" + name, texts: c.texts})
		} else {
			envelope = append(envelope, &leaf{path: "/*" + path[1:], texts: c.texts})
		}
	}
	if s.linkPaging(d); !d.paged() {
		dataPaging(d, envelope, s.Page.URL)
	}
	columns := xmlColumns(list.elements[:min(len(list.elements), sampledRecords)], nil)
	for i := range columns {
		// A bare name is enough where no other element has it.
		if name := strings.TrimPrefix(columns[i].input.Select[0], "./"); names[name] == 1 && !strings.Contains(name, ".") {
			columns[i].input.Select[0] = name
		}
	}
	items, err := s.completeRecords(d, columns)
	if err == nil {
		d.setDataLength(envelope, len(items))
	}
	return d, err
}

// xmlExcerpt quotes the start of a document's text, which for a refused key is the API's own reason.
func xmlExcerpt(root *html.Node) string {
	const longest = 200
	var text strings.Builder
	for n := range root.Descendants() {
		if n.Type == html.TextNode && text.Len() < longest {
			text.WriteString(value.Collapse(n.Data) + " ")
		}
	}
	said := value.Redact(value.Collapse(text.String()))
	return `"` + strings.ToValidUTF8(said[:min(len(said), longest)], "") + `"`
}
