package infer

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"sujip/internal/config"
	"sujip/internal/html/dom"
	"sujip/internal/html/selector"
	"sujip/internal/model"
)

// Why an element that was pointed at gives nothing.
var (
	ErrNotListed   = errors.New("the element is not part of a list")
	ErrOutsideItem = errors.New("the element is in no item")
	ErrNoValue     = errors.New("the element has no such value")
)

// Picker turns the elements that a person points at into selectors. An element is known by its place in the page, from 1.
// A Picker has one page's budget for selecting, so make a new one for each question.
type Picker struct {
	site Site
	doc  *document
}

// NewPicker returns a Picker, or nil if the page is not HTML.
func NewPicker(site Site) (*Picker, error) {
	if d, err := Complete(site, Selection{Fields: []Field{{}}}); err != nil || d.Format != config.HTML {
		return nil, err
	}
	parsed, err := dom.Parse(site.Page, site.Encoding)
	if err != nil {
		return nil, err
	}
	return &Picker{site, newDocument(parsed, site.context())}, nil
}

func (p *Picker) element(number int) *node {
	if number < 1 || number >= len(p.doc.nodes) {
		return nil
	}
	return p.doc.nodes[number]
}

// items returns what a selector matches. Without one, the page is the one item.
func (p *Picker) items(text string) (items []*node) {
	if text == "" {
		return p.doc.nodes[:1]
	}
	if sel, err := selector.Parse(text); err == nil {
		for match := range p.doc.search.Matches(sel, p.doc.Root) {
			if n := p.doc.byHTML[match]; n != nil {
				items = append(items, n)
			}
		}
	}
	return items
}

// List returns a draft for the likeliest list of which one item holds the element.
func (p *Picker) List(element int) (*Draft, error) {
	n := p.element(element)
	holdsIt := func(item *node) bool { return n != nil && item.holds(n) }
	for _, l := range p.doc.lists(p.doc.pagers()) {
		if len(l.members) < 2 || !slices.ContainsFunc(l.members, holdsIt) {
			continue
		}
		members := elementsOf(l.listItems())
		if len(members) < 2 || !slices.ContainsFunc(members, holdsIt) {
			members = l.members
		}
		items, _ := p.doc.itemsSelector(members)
		if items == "" {
			continue
		}
		d, err := Complete(p.site, Selection{Items: items})
		if err == nil {
			p.doc.paging(d)
			p.site.linkPaging(d)
		}
		return d, err
	}
	return nil, ErrNotListed
}

// Field returns a field that reads the element, and what stands in its place in each of the other items.
// With no type, it takes the one that the element's content suggests. Its name is a suggestion, and may be taken.
func (p *Picker) Field(itemsSelector string, element int, as model.Type) (Field, error) {
	n, items := p.element(element), p.items(itemsSelector)
	var own *node
	for _, item := range items {
		if n != nil && item.holds(n) {
			own = item // the innermost comes last
		}
	}
	if own == nil {
		return Field{}, ErrOutsideItem
	}
	items = append([]*node{own}, slices.DeleteFunc(slices.Clone(sample(items, sampleSize)), func(item *node) bool { return item == own })...)
	peers := peersOf(n, items)
	if as == "" {
		as = likelyType(peers)
	}
	locations := make([]location, len(items))
	for i, peer := range peers {
		locations[i] = locate(peer, items[i], as)
	}
	if locations[0].node == nil {
		return Field{}, ErrNoValue
	}
	field := Field{Name: likelyName(locations[0], own, as), Select: selectorsAt(items, locations, as), Type: as}
	if len(field.Select) == 0 {
		return Field{}, ErrNoValue
	}
	if as == model.Price {
		field.Select = withUsualPrice(field.Select, items, locations)
	}
	return field, nil
}

// peersOf returns the element that each item has where the first has n, or nil.
func peersOf(n *node, items []*node) []*node {
	aligned, peers := align(items), make([]*node, len(items))
	peers[0] = n
	for i, item := range items[1:] {
		if at := aligned.of[n]; at != nil {
			peers[i+1] = aligned.find(item, at)
		}
		if peers[i+1] == nil {
			peers[i+1] = atSamePosition(n, items[0], item)
		}
	}
	return peers
}

// atSamePosition finds an element's peer in an item that is built alike, whatever its classes.
func atSamePosition(n, own, other *node) *node {
	if n == own {
		return other
	}
	up := atSamePosition(n.up, own, other)
	if up == nil || len(up.children) != len(n.up.children) || up.children[n.nth-1].Data != n.Data {
		return nil
	}
	return up.children[n.nth-1]
}

// locate returns where an element has a value of that type. A link's address may be on an element round it, or inside it.
func locate(n, item *node, as model.Type) location {
	switch {
	case n == nil:
		return location{}
	case as != model.URL && n.DataAtom == atom.Img:
		return location{n, "alt"}
	case as != model.URL:
		return location{node: n}
	case n.DataAtom == atom.Img:
		return pictureOf(n)
	case n.link != nil && item.holds(n.link):
		return location{n.link, "href"}
	}
	for _, inner := range n.leading() {
		if inner.link == inner {
			return location{inner, "href"}
		}
	}
	return pictureOf(n)
}

// selectorsAt is selectorsFor where the first location is certain, since a person chose it, and the others are guesses.
func selectorsAt(items []*node, locations []location, as model.Type) []string {
	r := typed(as)
	if as != model.URL && (as != model.Price || r.read(locations[0]) == "") {
		r = typed(model.Text) // the field may have steps that make its text readable
	}
	var examples []example
	for i, s := range locations {
		if s.node != nil {
			examples = append(examples, example{items[i], s})
		}
	}
	candidates := slices.Concat(candidatesFor(examples[:1]), candidatesFor(examples))
	selectors, _ := choose(r.try(safest(candidates, len(candidates)), items), func(got reading) float64 {
		const certain = 1000
		merit := -0.03 * float64(got.risk)
		for i, v := range got.values {
			switch s := locations[i]; {
			case v == "":
			case s.node == nil || v != r.read(s):
				merit -= 0.4
			case i == 0 && (overlap(s.node, got.locations[0].node) || len(items) > 1):
				merit += certain
			default:
				merit++
			}
		}
		if merit < certain/2 {
			return 0
		}
		return merit
	})
	return selectors
}

// likelyType is the type as which the element that was pointed at reads, and nearly all of its peers.
func likelyType(peers []*node) model.Type {
	fits := func(test func(*node) bool) bool {
		shown, fitting := 0, 0
		for _, n := range peers {
			if n != nil && n.width > 0 {
				if shown++; test(n) {
					fitting++
				}
			}
		}
		return test(peers[0]) && 5*fitting >= 4*shown
	}
	switch n := peers[0]; {
	case n.width == 0 && (n.link != nil || pictureOf(n).node != nil):
		return model.URL
	case fits(looksLikePrice):
		return model.Price
	case fits(func(n *node) bool { return looksLikeDate(n) && typed(model.Date).read(location{node: n}) != "" }):
		return model.Date
	case fits(func(n *node) bool {
		return n.width > 0 && n.width < 16 && strings.Trim(n.text(), "0123456789,") == "" && (n.text()[0] != '0' || n.width == 1)
	}):
		return model.Int
	}
	return model.Text
}

// likelyName goes by a class that someone chose, and else by the kind of value.
func likelyName(s location, item *node, as model.Type) string {
	switch {
	case s.attribute == "href":
		return "url"
	case as == model.URL:
		return "image"
	case as == model.Price:
		return "price"
	}
	for _, n := range s.wrappers(item) {
		for _, class := range n.classes {
			if name := strings.ToLower(strings.ReplaceAll(class, "-", "_")); n != item && nameRisk(class) <= riskNamed && len(name) <= 24 && config.IsColumnName(name) {
				return name
			}
		}
	}
	switch {
	case as == model.Date:
		return "published"
	case s.isHeading():
		return "title"
	case as == model.Int:
		return "number"
	}
	return "text"
}

// FreeName returns a name, with a number after it if one of the outputs has it.
func FreeName(name string, outputs []config.Output) string {
	free := name
	for n := 2; slices.ContainsFunc(outputs, func(o config.Output) bool { return strings.EqualFold(o.Name, free) }); n++ {
		free = name + strconv.Itoa(n)
	}
	return free
}

// Marks is the elements that a source reads on a page.
type Marks struct {
	Items  []int            `json:"items"`
	Fields map[int][]string `json:"fields"` // the names of the fields that read each
}

// Marks returns the elements of the source's first few hundred items.
func (p *Picker) Marks(source *config.Source) Marks {
	const most = 300
	marks, items := Marks{Fields: map[int][]string{}}, p.items(source.Items)
	items = items[:min(len(items), most)]
	for _, item := range items {
		if item.up != nil {
			marks.Items = append(marks.Items, item.start)
		}
	}
	for _, field := range source.Fields {
		var selectors []*selector.Selector
		for _, form := range field.Forms {
			if sel, err := selector.Parse(form.Select); err == nil && form.Select != "" && form.Column == nil {
				selectors = append(selectors, sel)
			}
		}
		for _, item := range items {
			for _, sel := range selectors {
				if found := typed(field.Forms[0].Type).matches(sel, item); len(found) > 0 {
					marks.Fields[found[0].start] = append(marks.Fields[found[0].start], field.Name)
					break
				}
			}
		}
	}
	return marks
}
