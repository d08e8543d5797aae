package infer

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html/atom"

	"sujip/internal/model"
	"sujip/internal/value"
)

type valuePatterns struct{ date, clock, price *regexp.Regexp }

// valuePattern only sifts: whether a text is a date or a price is for the value package to say.
var valuePattern = sync.OnceValue(func() *valuePatterns {
	const currency = `[$€£¥₩₹₽₺฿円元]|원|руб|грн|zł|Kč|\b(USD|EUR|GBP|KRW|JPY|CHF|PLN|SEK|NOK|DKK|kr|Ft|lei|Rs|Rp)\b`
	return &valuePatterns{
		date: regexp.MustCompile(`\d ?[-./] ?\d\d? ?[-./] ?\d|\d ?[년年월月] ?\d|\d\.?(st|nd|rd|th)? (de )?\pL{3,10}\.?,? (de )?(19|20)\d\d|` +
			`(?i:\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d\d?\b|\b\d\d? (jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))|` +
			`\pL{3,10} \d\d?, (19|20)\d\d|\d ?\pL+ ago|\d ?(초|분|시간|일|주|개월|달|년) ?전|^\d\d[-./:]\d\d\.?$|^(어제|오늘|(?i:yesterday|today))`),
		clock: regexp.MustCompile(`\d:\d\d`),
		price: regexp.MustCompile(`(` + currency + `)\.? ?\d|\d[ 만천억]*(,- ?)?(` + currency + `)`),
	}
})

func looksLikeDate(n *node) bool {
	return n.width > 0 && n.width <= shortText && n.dated.of(func() bool {
		return n.DataAtom == atom.Time || (hasDigit(n.text()) || n.width < 20) && valuePattern().date.MatchString(n.text())
	})
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// fieldsOf names and types what the items hold.
func fieldsOf(listItems []listItem) []Field {
	listItems = sampleKinds(listItems)
	items := elementsOf(listItems)
	aligned := align(items)
	var fields []Field
	add := func(name string, as model.Type, find func(listItem) location) {
		locations, found := make([]location, len(listItems)), 0
		for i, e := range listItems {
			if locations[i] = find(e); locations[i].node != nil {
				found++
			}
		}
		if 2*found < len(listItems) {
			return
		}
		if as == model.Date && !slices.ContainsFunc(locations, func(s location) bool { return s.node != nil && !s.hasClock() }) {
			as = model.DateTime
		}
		if selectors := typed(as).selectorsFor(items, locations); len(selectors) > 0 {
			if as == model.Price {
				selectors = withUsualPrice(selectors, items, locations)
			}
			field := Field{Name: name, Select: selectors, Type: as}
			for _, s := range locations {
				if s.node == nil || as == model.Text || as == model.URL {
					continue
				}
				later := s.doc.context
				later.Now = later.Now.AddDate(2, 0, 0)
				v := s.value(as, s.doc.context)
				field.ambiguous = field.ambiguous || value.Needs(v) == "locale"
				field.yearless = field.yearless || !v.Relative && s.value(model.Date, later).Text != s.value(model.Date, s.doc.context).Text
			}
			fields = append(fields, field)
		}
	}
	titles := map[*node]*node{}
	for _, e := range listItems {
		titles[e.item] = e.title
	}
	inColumn := func(score func(cell, *node) (string, float64), distinct bool) func(listItem) location {
		best := aligned.best(func(c *column) float64 {
			if distinct {
				return c.sum(func(at cell) (string, float64) { return score(at, titles[at.item]) })
			}
			total := 0.0
			for _, at := range c.cells {
				_, s := score(at, titles[at.item])
				total += s
			}
			return total
		})
		return func(e listItem) location {
			if n := aligned.find(e.item, best); n != nil {
				return location{node: n}
			}
			return location{}
		}
	}

	add("title", model.Text, func(e listItem) location {
		_, attr := titleOf(e.title)
		return location{e.title, attr}
	})
	if len(fields) > 0 {
		fields[0].Regex = badgePattern(listItems)
	}
	if !openedByScript(listItems) {
		add("url", model.URL, func(e listItem) location { return location{e.link, "href"} })
	}
	dates := inColumn(dateScore, false)
	add("published", model.Date, func(e listItem) location {
		if s := statedDate(e); s.node != nil {
			return s
		}
		if s := dates(e); s.node != nil && typed(model.Date).read(s) != "" {
			return s
		}
		return bestIn(e, dateScore)
	})
	add("price", model.Price, func(e listItem) location { return bestIn(e, priceScore) })
	pictures := inColumn(pictureScore, true)
	add("image", model.URL, func(e listItem) location {
		s := pictures(e)
		if s.node == nil || 2*aligned.of[s.node].sum(func(at cell) (string, float64) { return pictureScore(at, nil) }) < float64(len(listItems)) {
			return location{}
		}
		return pictureOf(s.node)
	})
	add("summary", model.Text, inColumn(summaryScore, true))
	return fields
}

// sampleKinds returns a sample of the items in which rare builds, such as that of a pinned notice, are not lost.
func sampleKinds(listItems []listItem) []listItem {
	const mostKinds = 8
	kinds := splitBy(listItems, func(e listItem) string { return e.item.label + " " + example{e.item, location{node: e.title}}.path() })
	picked := slices.Clone(sample(listItems, sampleSize))
	for _, kind := range kinds[:min(len(kinds), mostKinds)] {
		if !slices.Contains(picked, kind[0]) {
			picked = append(picked, kind[0])
		}
	}
	return picked
}

// bestIn returns the element of an item with the highest score above zero. Of equals, it is the first.
func bestIn(e listItem, score func(cell, *node) (string, float64)) location {
	var best location
	highest := 0.0
	for _, n := range e.item.leading() {
		if _, s := score(cell{e.item, n}, e.title); s > highest {
			best, highest = location{node: n}, s
		}
	}
	return best
}

func overlap(a, b *node) bool { return b != nil && (a.holds(b) || b.holds(a)) }

// rolesAround returns the roles of a cell's element, and of the wrappers that add nothing to it.
func rolesAround(at cell) role {
	var roles role
	for _, n := range at.node.wrappers(at.item) {
		roles |= n.roles
	}
	return roles
}

func dateScore(at cell, title *node) (string, float64) {
	n := at.node
	if overlap(n, title) || !looksLikeDate(n) || looksLikePrice(n) || typed(model.Date).read(location{node: n}) == "" {
		return "", 0
	}
	score := 1.0
	if n.DataAtom == atom.Time || rolesAround(at)&dateRole != 0 {
		score = 2
	} else if n.width <= len("12.50") {
		score = 0.5
	}
	if n.width > shortText/2 || slices.ContainsFunc(n.children, looksLikeDate) {
		score *= 0.4
	}
	return n.text(), score
}

// hasClock reports whether a date has a time of day, in its text or in its <time>.
func (s location) hasClock() bool {
	return valuePattern().clock.MatchString(s.input(model.Date)) ||
		slices.ContainsFunc(s.innermost().wrappers(s.node), func(n *node) bool { return valuePattern().clock.MatchString(n.attr("datetime")) })
}

// statedDate returns the location where an item gives its date to machines, by schema.org. It has the year, which the text may lack.
func statedDate(e listItem) location {
	for _, n := range e.item.leading() {
		s := location{n, "content"}
		if property := n.attr("itemprop"); (property == "startDate" || property == "datePublished") && typed(model.Date).read(s) != "" {
			return s
		}
	}
	return location{}
}

// pictureOf returns the location that has an element's picture. A page that loads pictures late has only a stand-in in src.
func pictureOf(n *node) location {
	if n.DataAtom == atom.Img {
		for _, name := range []string{"data-src", "data-original", "data-lazy-src", "data-srcset", "src", "srcset"} {
			if n.doc.resolve(n.attr(name)) != "" {
				return location{n, name}
			}
		}
	}
	if strings.Contains(n.attr("style"), "url(") {
		return location{n, "style"}
	}
	return location{}
}

func pictureScore(at cell, _ *node) (string, float64) {
	s := pictureOf(at.node)
	if s.node == nil || (s.roles|s.up.roles)&^at.item.roles&bylineRole != 0 {
		return "", 0
	}
	return s.input(model.URL), 1
}

func summaryScore(at cell, title *node) (string, float64) {
	n, named := at.node, rolesAround(at)&^at.item.roles&summaryRole != 0
	prose := n.ownWidth
	for _, child := range n.children {
		if named && child.DataAtom == atom.P {
			prose += child.ownWidth
		}
	}
	switch {
	case overlap(n, title) || n.width > 5000 || n.width == title.width && n.text() == title.text() || n.region&^at.item.region&hidden != 0 || 2*prose < n.width:
		return "", 0
	case named && prose > 0:
		return n.text(), 2
	case prose >= 40 || prose >= 20 && n.DataAtom == atom.P && !looksLikeDate(n):
		return n.text(), min(1.5, float64(prose)/80)
	default:
		return "", 0
	}
}
