package schemaorg

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"sujip/internal/value"
)

// narrowerTypes has the common kinds of a type whose names do not end in its own, as NewsArticle does.
var narrowerTypes = map[string]string{
	"product":       "productgroup productmodel someproducts vehicle car motorcycle",
	"article":       "blogposting liveblogposting socialmediaposting discussionforumposting report",
	"event":         "festival hackathon eventseries courseinstance",
	"organization":  "corporation localbusiness onlinebusiness store onlinestore restaurant",
	"localbusiness": "store restaurant hotel",
	"webpage":       "itempage collectionpage aboutpage contactpage faqpage qapage profilepage",
}

// is reports whether the thing is of a type, which is given in lower case, or of a kind of it.
func (t *Thing) is(wanted string) bool {
	return slices.ContainsFunc(t.types, func(own string) bool {
		own = strings.ToLower(own)
		return strings.HasSuffix(own, wanted) || slices.Contains(strings.Fields(narrowerTypes[wanted]), own)
	})
}

// leadsToOthers reports whether a property holds things that the page lists or mentions, and is not about.
func leadsToOthers(property string) bool {
	switch property {
	case "itemlistelement", "isrelatedto", "issimilarto", "isaccessoryorsparepartfor", "isconsumablefor", "predecessorof", "successorof",
		"hasvariant", "hasoffercatalog", "makesoffer", "mentions", "citation", "blogpost", "subevent":
		return true
	default:
		return false
	}
}

// The signs that a thing is what its page is about. Each outweighs all that are before it.
const (
	inJSONLD = 1 << iota // the cards of other products are as a rule microdata
	inTitle
	isTitle
	isDeclared // by its address, or as the page's mainEntity
)

type candidate struct {
	*Thing
	name  string // of the outermost thing that it is part of
	signs int
	depth int
}

// main returns the page's main thing of a type, and then the other descriptions of it. Of several things
// with nothing to choose between them, as on a page of search results, none is the main one.
func (p *Page) main(wanted string) []*Thing {
	things, known := p.mains[wanted]
	if known {
		return things
	}
	found := p.candidates(wanted)
	for _, c := range found {
		switch best := found[0]; {
		case c.name == best.name && c.depth == best.depth, c.name == "" && c.depth == 0 && c.signs >= isDeclared:
			things = append(things, c.Thing)
		case c.signs == best.signs && c.depth == best.depth && c.name != "" && (c.signs < inTitle || !areVariants(c.name, best.name)):
			p.mains[wanted] = nil
			return nil
		}
	}
	const mostDescriptions = 8
	p.mains[wanted] = things[:min(len(things), mostDescriptions)]
	return p.mains[wanted]
}

// areVariants reports whether two names, as wordsOf gives them, may be of one thing.
func areVariants(a, b string) bool {
	first, _, _ := strings.Cut(a[1:], " ")
	return strings.HasPrefix(b, " "+first+" ") || strings.Contains(b, a)
}

// IsAbout reports whether the page's address or title shows that it is about a thing of that type.
func (p *Page) IsAbout(typeName string) bool {
	found := p.candidates(strings.ToLower(typeName))
	if len(found) == 0 {
		return p.hasTwin(strings.ToLower(typeName))
	}
	// The name may say more than the heading, such as a brand or a size.
	return found[0].signs >= inTitle || len(found) == 1 && slices.ContainsFunc(p.titles, func(title string) bool {
		return len(strings.Fields(title)) > 1 && wordsOf(title) != "" && strings.Contains(found[0].name, wordsOf(title))
	})
}

// candidates returns the things of a type that the page may be about, the likeliest first.
func (p *Page) candidates(wanted string) []candidate {
	var titles []string
	for _, title := range slices.Concat(p.titles, []string{p.tag("og:title")}) {
		titles = append(titles, wordsOf(title))
	}
	var found []candidate
	judged := map[*Thing]candidate{}
	for _, t := range p.things {
		if !t.is(wanted) {
			continue
		}
		outer, depth := t.outermost()
		if outer == nil {
			continue
		}
		c, known := judged[outer]
		if !known {
			c = p.judge(outer, titles)
			judged[outer] = c
		}
		if c.Thing != nil {
			found = append(found, candidate{t, c.name, c.signs, depth})
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int {
		order := cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(b.signs, a.signs))
		if order == 0 && a.signs&inTitle != 0 { // "Oak stool" accounts for more of the title than "Stool"
			return cmp.Compare(len(b.name), len(a.name))
		}
		return order
	})
	return found
}

// outermost returns the thing that t is a part of, and how deep t lies in it. It is nil for what is only listed or mentioned.
func (t *Thing) outermost() (outer *Thing, depth int) {
	outer = t
	for at, level := t, 0; at.parent != nil; at, level = at.parent, level+1 {
		// An offer that belongs to something else, such as a category, is one of a list. References may form a circle.
		if leadsToOthers(at.via) || at.via == "itemoffered" && at.parent.parent != nil || level > deepest {
			return nil, 0
		}
		if outer == at && at.via != "mainentity" {
			outer, depth = at.parent, depth+1
		}
	}
	return outer, depth
}

// judge returns no thing for a card that stands beside the content, or that leads to another page.
func (p *Page) judge(t *Thing, titles []string) candidate {
	c := candidate{Thing: t, name: wordsOf(t.Name())}
	link := t.Text("url", "mainentityofpage")
	if t.via == "mainentity" || p.isHere(link) {
		c.signs |= isDeclared
	}
	if t.headed || c.name != "" && slices.Contains(titles, c.name) {
		c.signs |= isTitle
	}
	if c.name != "" && slices.ContainsFunc(titles, func(title string) bool { return strings.Contains(title, c.name) }) {
		c.signs |= inTitle
	}
	switch {
	case t.element == nil:
		c.signs |= inJSONLD
	case c.signs < isTitle && len(p.titles) > 0 && !t.is("organization") && (t.aside || link != "" && c.signs < inTitle):
		return candidate{}
	}
	return c
}

// isHere reports whether a link leads to this page. Hosts are not compared, since a site has several.
func (p *Page) isHere(link string) bool {
	target, err := p.address.Parse(link)
	if err != nil || link == "" || link[0] == '#' {
		return false
	}
	for _, own := range []string{"", p.canonical} {
		here, err := p.address.Parse(own)
		if err != nil || strings.TrimSuffix(here.Path, "/") != strings.TrimSuffix(target.Path, "/") {
			continue
		}
		// The query may be all that tells one product from another.
		query, same := here.Query(), true
		for name, values := range target.Query() {
			same = same && slices.Equal(values, query[name])
		}
		if same {
			return true
		}
	}
	return false
}

// wordsOf returns a name's words with a space on each side, so that "Pen" is not found in "Pencil".
func wordsOf(text string) string {
	const longest = 500
	words := strings.FieldsFunc(strings.ToLower(value.Compose(text[:min(len(text), longest)])), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) == 0 {
		return ""
	}
	return " " + strings.Join(words, " ") + " "
}
