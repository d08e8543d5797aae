package infer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
)

// role is what an element's tag and names say that it is for.
type role uint32

const (
	// The roles of a region, which pass to all that it holds.
	menu role = 1 << iota
	aside
	hidden
	struck
	content

	titleRole
	dateRole
	priceRole
	summaryRole
	bylineRole
	codeRole
	chargeRole // an amount beside the price
	itemRole
	nextRole
	pagerRole
	widgetRole
)

var roleWords = sync.OnceValue(func() map[string]role {
	words := map[string]role{}
	for r, list := range map[role]string{
		// These are no part of what package dom calls a sidebar, but they are never a page's main list.
		aside:       "side foot sitemap ranking bestsellers carousel slider swiper slick ticker banner comments",
		chargeRole:  "shipping delivery point points mileage reward unit monthly installment installments coupon",
		widgetRole:  "widget",
		content:     "main",
		titleRole:   "title tit subject subj headline heading name ttl",
		dateRole:    "date time published pubdate posted created regdate timestamp",
		priceRole:   "price prices cost amount prc preis prix precio",
		summaryRole: "summary excerpt description desc teaser intro lead snippet abstract dek",
		bylineRole:  "author writer byline user username nick nickname category categories cat tag tags meta company brand location badge avatar",
		codeRole:    "sku mpn upc ean isbn artnr",
		itemRole:    "item items post posts card cards product products article articles entry result results list listing board news job jobs story feed link",
		nextRole:    "next nextpostslink older",
		pagerRole:   "pager paging pagination paginate paginator pagenavi pagenav",
	} {
		for word := range strings.FieldsSeq(list) {
			words[word] |= r
		}
	}
	return words
})

// classInfo is an element's classes, and what they and its id say.
type classInfo struct {
	classes []string
	label   string // the first class that says what kind of element it is, or else those that style it
	roles   role
}

func (doc *document) classInfo(element *html.Node) *classInfo {
	class, others := dom.Attr(element, "class"), dom.Attr(element, "itemprop")
	if id := dom.Attr(element, "id"); id != "" {
		others += " " + strings.TrimRight(id, "0123456789")
	}
	key := class
	if others != "" {
		key += "\x00" + others
	}
	if known := doc.classInfos[key]; known != nil {
		return known
	}
	const mostClasses = 24
	names := &classInfo{classes: strings.Fields(class)}
	names.classes = names.classes[:min(len(names.classes), mostClasses)]
	styles := ""
	for _, name := range names.classes {
		switch risk := doc.risk(name); {
		case risk == riskVarying || risk == riskGenerated && varies(name):
		case risk == riskLooks:
			styles += name + " "
		case names.label == "":
			names.label = name
		}
		names.roles |= rolesOf(name)
	}
	for name := range strings.FieldsSeq(others) {
		names.roles |= rolesOf(name)
	}
	names.label = cmp.Or(names.label, styles)
	doc.classInfos[key] = names
	return names
}

func rolesOf(name string) role {
	parts := words(name)
	// has-sidebar and tag-menu tell of something other than the element.
	if len(parts) > 1 && slices.Contains([]string{"has", "no", "with", "without", "tag", "category"}, parts[0]) && parts[1] != "name" {
		return roleWords()[parts[len(parts)-1]] & itemRole
	}
	roles := regionRoles(dom.NameRegion(name))
	for _, word := range parts {
		roles |= roleWords()[word]
	}
	// filter-results is the list, and not its filter.
	if len(parts) > 0 && parts[len(parts)-1] == "results" {
		roles &^= menu | aside
	}
	return roles
}

func regionRoles(region dom.Region) role {
	var roles role
	if region&(dom.Navigation|dom.Footer) != 0 {
		roles |= menu
	}
	if region&dom.Sidebar != 0 {
		roles |= aside
	}
	if region&dom.Main != 0 {
		roles |= content
	}
	return roles
}

// words splits a name such as postTitle or post_title, in lower case.
func words(name string) []string {
	var parts []string
	start, lower := -1, false
	for i, r := range name + " " {
		if start >= 0 && (!unicode.IsLetter(r) || lower && unicode.IsUpper(r)) {
			parts, start = append(parts, strings.ToLower(name[start:i])), -1
		}
		if start < 0 && unicode.IsLetter(r) {
			start = i
		}
		lower = unicode.IsLower(r)
	}
	return parts
}

type namePatterns struct{ varying, utility, generated, module, asideHeading *regexp.Regexp }

var patterns = sync.OnceValue(func() *namePatterns {
	return &namePatterns{
		varying: regexp.MustCompile(`(?i)(^|[-_])(odd|even|first|last|alt|active|current|selected|on|off|new|visited|read|unread|sticky)($|[-_])|` +
			`^(is|has|tag|category|status|format|author|product_cat|product_tag)-|[-_]\d{2,}$|^\D+[-_]\d+[-_]\d+$|^(row|bg|list|item)_?\d+$`),
		utility: regexp.MustCompile(`^(-?[mp][trblxyse]?|[wh]|min|max|gap|col|cols|text|font|bg|border|rounded|shadow|flex|grid|items|justify|` +
			`self|space|leading|tracking|line|overflow|object|align|float|pull|d|z|top|left|right|bottom|hidden|visible|inline|transition|` +
			`duration|opacity|cursor|aspect|ng|fa|large|medium|small)-|^(flex|grid|block|inline|relative|absolute|clearfix|clear|cf|group|row|col|left|right|` +
			`center|truncate|border|rounded|shadow|bold|small|hidden|container|lazy|lazyload|lazyloaded|span\d+)$`),
		generated: regexp.MustCompile(`^(css|sc|jsx|svelte|astro|emotion|jss|tw)-|^jss\d|\d[a-zA-Z]+\d|[a-zA-Z]\d+[a-zA-Z]|(^|[-_])\d+[a-zA-Z]{2}|` +
			`\d{3}|[a-z][A-Z]{2,}[a-z]|[A-Z][a-z]?[A-Z][a-z]?([A-Z]|$)|^[a-z]{1,2}[A-Z][a-z]{0,2}[A-Z]`),
		module: regexp.MustCompile(`^([A-Za-z][\w-]*[A-Za-z]__)[\w-]{5,8}$|^(_[A-Za-z]{3,}_)[a-z\d]{5}_\d+$`),
		asideHeading: regexp.MustCompile(`(?i)popular|most (read|viewed|commented|shared)|trending|related|recommended|you (may|might)|` +
			`best ?sellers|top (posts|stories)|recently viewed|recent comments|인기|많이 ?(본|읽)|추천|관련 ?(글|기사|상품)|베스트|最近のコメント|人気|热门|排行`),
	}
})

// varies reports whether a class tells one item from the next, and not what all of them are.
func varies(class string) bool { return patterns().varying.MatchString(class) }

// ownRegion returns the roles of region that n opens.
func (n *node) ownRegion() role {
	region := n.roles & (menu | aside | content)
	// Site builders call everything a widget, the main list included.
	if n.roles&widgetRole != 0 && n.up.region&content == 0 {
		region |= aside
	}
	// A wrapper of the content is often named after the menu or sidebar that it makes room for.
	if n.central && n.linkWidth < n.width*9/10 || n.width > n.doc.width*6/10 && n.DataAtom != atom.Ul && n.DataAtom != atom.Ol && (n.linkWidth < n.width*9/10 || n.DataAtom == atom.Body) {
		region &= content
	}
	if region&aside != 0 && n.isProduct() {
		region &^= aside
	}
	// A tag or an ARIA role is the author's word, whatever the element's size.
	region |= regionRoles(dom.RegionOf(&html.Node{DataAtom: n.DataAtom, Attr: []html.Attribute{{Key: "role", Val: n.attr("role")}}}))
	if n.DataAtom == atom.Header {
		region |= menu
	}
	if n.width > 0 && n.width < shortText && dom.Superseded(n.Node) {
		region |= struck
	}
	if dom.Hidden(n.Node) {
		region |= hidden
	}
	if n.underAsideHeading() {
		region |= aside
	}
	return region
}

// isProduct reports whether n is one of a shop's tiles, which may be marked "promo" or "popular" and still be in the list.
func (n *node) isProduct() bool {
	label := rolesOf(n.label)
	return label&itemRole != 0 && label&aside == 0 && (n.twin > 0 || n.nth < len(n.up.children) && n.up.children[n.nth].label == n.label) &&
		slices.ContainsFunc(n.leading(), looksLikePrice)
}

// underAsideHeading reports whether n holds several links, right after a caption such as "Popular posts".
func (n *node) underAsideHeading() bool {
	if n.links < 2 || n.nth == 1 {
		return false
	}
	caption := n.up.children[n.nth-2]
	return caption.width > 0 && caption.width <= 30 && caption.links <= 1 && caption.DataAtom != atom.H1 &&
		caption.DataAtom != atom.Select && (caption.Data != n.Data || caption.links == 0) &&
		patterns().asideHeading.MatchString(caption.text())
}
