package infer

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"sujip/internal/model"
)

// defaultMaxPages is the config's default for pages.max.
const defaultMaxPages = 100

type lengthPatterns struct{ span, total, pages, pinned, figure *regexp.Regexp }

var lengths = sync.OnceValue(func() *lengthPatterns {
	const figure = `(\d{1,3}(?:[,.]\d{3})+|\d+)`
	return &lengthPatterns{
		span: regexp.MustCompile(`(?i)\b1 ?(?:-|–|~|to|bis|à) ?(\d+)\b\D{0,12}(?:\bof|von|sur|\bde|\bdi|\bz|из|/)\D{0,12}` + figure),
		total: regexp.MustCompile(`(?i)(?:총|전체|total|共|全)[^\d|/]{0,12}?` + figure + ` ?(?:건|개|条|件|$|[^\d ,.页페p/]| [^페p/])|` +
			figure + ` ?(?:results|products|items|jobs|events|articles|posts|produkte|artikel|ergebnisse|produits|résultats|resultados|개의 (?:상품|게시물|글))`),
		pages:  regexp.MustCompile(`(?i)(?:page|페이지|seite) ?:? ?1 ?(?:of|/|von) ?` + figure + `|\b1 ?/ ?` + figure + ` ?(?:page|페이지)|共 ?` + figure + ` ?页`),
		pinned: regexp.MustCompile(`(?i)notice|sticky|pinned|sponsored|promoted|^\[?(공지|필독|광고|AD\b|置顶)`),
		figure: regexp.MustCompile(figure),
	}
})

// number returns the last figure that a pattern captured, or 0.
func number(groups []string) int {
	for _, group := range slices.Backward(groups) {
		if group != "" {
			n, _ := strconv.Atoi(strings.NewReplacer(",", "", ".", "").Replace(group))
			return n
		}
	}
	return 0
}

// statement is what a page says of the length of its list.
type statement struct {
	total, perPage int
	at             *node // nil if the page states no total, or several
	pages          int   // the last page, where it is stated
	highest        int   // the highest page that a link leads to
}

// setLength sets pages.total and pages.max from what the page says of its list, or notes that the rest of it is out of reach.
func (doc *document) setLength(d *Draft, listed []listItem, count int, pagers []*node) {
	said := doc.statement(listed, count, pagers)
	if !d.paged() {
		if said.total > count {
			d.note("the page speaks of %d items and shows %d, but no plain link leads to the rest: see `pages` in docs/sources.md", said.total, count)
		} else if len(pagers) > 0 {
			d.note("the list seems to have more pages, but no plain link leads to them: see `pages` in docs/sources.md")
		}
		return
	}
	pages := max(said.pages, said.highest)
	if said.total > count {
		needed := (said.total + count - 1) / count
		// A total ends the list when it is reached, so pinned rows that it does not count would cost the last page.
		sure := said.perPage == count || said.perPage == 0 && needed >= pages && (said.pages == 0 || needed == pages) && !hasPinned(listed)
		if sure {
			pages = max(pages, needed)
		}
		if sure && listed != nil {
			d.Total = doc.totalSelector(said)
		}
	}
	d.setMaxPages(pages)
}

// setMaxPages leaves room for a long list to grow, since a `max` that is written ends it without a word.
func (d *Draft) setMaxPages(pages int) {
	if pages > defaultMaxPages {
		d.MaxPages = (2*pages + 99) / 100 * 100
		d.note("the list has about %d pages, so `pages.max` is %d: if only its new items matter, set `mode: new` or a lower `max`", pages, d.MaxPages)
	}
}

func hasPinned(listed []listItem) bool {
	marked := slices.DeleteFunc(slices.Clone(listed), func(e listItem) bool {
		return !lengths().pinned.MatchString(e.item.text()) && !slices.ContainsFunc(e.item.leading(), func(n *node) bool {
			return lengths().pinned.MatchString(n.attr("class")) || lengths().pinned.MatchString(n.attr("alt"))
		})
	})
	// Marks that every row has, as on a board of notices, set none apart. Other builds of row may.
	return len(marked) > 0 && len(marked) < len(listed) ||
		len(splitBy(listed, func(e listItem) *node { return e.item.up })) == 2 || len(splitBy(listed, func(e listItem) string { return e.item.label })) > 1
}

func (doc *document) statement(listed []listItem, count int, pagers []*node) statement {
	const widest, near = 90, 1500
	var said statement
	var totals []statement
	inItem := map[*node]bool{}
	for _, e := range listed {
		inItem[e.item] = true
	}
	for i := 1; i < len(doc.nodes); i++ {
		n := doc.nodes[i]
		if inItem[n] {
			i = n.end - 1
			continue
		}
		if n.link == n && slices.ContainsFunc(pagers, func(p *node) bool { return max(n.offset-p.offset, p.offset-n.offset) < widest }) {
			said.highest = max(said.highest, pageOf(n))
		}
		far := listed != nil && (n.offset < listed[0].item.offset-near || n.offset > listed[len(listed)-1].item.offset+near)
		if n.width == 0 || n.width > widest || far || n.link != nil || n.region&(aside|hidden) != 0 || !hasDigit(n.text()) {
			continue
		}
		said.pages = max(said.pages, number(lengths().pages.FindStringSubmatch(n.text())))
		if groups := lengths().span.FindStringSubmatch(n.text()); groups != nil {
			totals = append(totals, statement{total: number(groups), perPage: number(groups[:2]), at: n})
		} else if groups := lengths().total.FindStringSubmatch(n.text()); groups != nil && n.ownWidth > 0 && !hasCurrency(n) {
			totals = append(totals, statement{total: number(groups), at: n})
		}
	}
	// A small figure is the basket's.
	totals = slices.DeleteFunc(totals, func(s statement) bool { return s.total < count })
	if spans := slices.DeleteFunc(slices.Clone(totals), func(s statement) bool { return s.perPage == 0 }); len(spans) > 0 {
		totals = spans
	}
	if len(splitBy(totals, func(s statement) int { return s.total })) == 1 {
		innermost := totals[0]
		for _, s := range totals {
			if innermost.at.holds(s.at) {
				innermost = s
			}
		}
		said.total, said.perPage, said.at = innermost.total, innermost.perPage, innermost.at
	}
	return said
}

// pageOf returns the number of the page that a pager's link leads to, or 0. "Last" has it only in its address.
func pageOf(link *node) int {
	if shown := pageNumber(link); shown > 0 {
		return shown
	}
	if c := callIn(link.href()); link.scripted() && len(c.args) == 1 && inPager(link) {
		return number(c.args)
	}
	if groups := pageParameter().FindStringSubmatch(link.href()); groups != nil && inPager(link) && !strings.Contains(strings.ToLower(groups[0]), "size") {
		return number(groups)
	}
	return 0
}

// totalSelector returns a selector of an element whose largest figure is the total, as pages.total reads it, or "".
func (doc *document) totalSelector(said statement) string {
	only := reader{as: model.Text, read: func(s location) string {
		figures := []int{0}
		for _, text := range lengths().figure.FindAllString(s.input(model.Text), 10) {
			figures = append(figures, number([]string{text}))
		}
		// A year or the like would be taken for the total, once the list is shorter.
		if slices.Sort(figures); len(figures) > 1 && figures[len(figures)-2] > max(said.perPage, said.pages, 1) {
			return ""
		}
		return strconv.Itoa(figures[len(figures)-1])
	}}
	for _, n := range said.at.all() {
		if only.read(location{node: n}) != strconv.Itoa(said.total) {
			continue
		}
		for _, got := range only.try(safest(n.candidates(doc.nodes[0]), 40), doc.nodes[:1]) {
			// A bare tag would find some other figure as soon as the page gains one.
			if got.values[0] == strconv.Itoa(said.total) && strings.ContainsAny(got.text, ".#[") && got.risk < riskVarying+riskPosition {
				return got.text
			}
		}
	}
	return ""
}

// setDataLength is setLength for a JSON reply, whose leaves are given.
func (d *Draft) setDataLength(leaves []*leaf, count int) {
	names := regexp.MustCompile(`^(?:total|listtotal|tot|nb|num|last)(count|cnt|items|elements|results|records|hits|found|rows|pages?|pagecount)?$|^(count|pagecount)$`)
	var totals []*leaf
	pages := 0
	for _, l := range leaves {
		name := strings.Join(words(l.path[strings.LastIndexAny(l.path, "./")+1:]), "")
		switch figure := number(l.texts); {
		case !names.MatchString(name) || strings.Contains(l.path, ".0.") || strings.HasPrefix(l.path, "0."):
		case strings.Contains(name, "page"):
			pages = figure
		case figure > count && !strings.HasPrefix(name, "last") && name != "num":
			totals = append(totals, l)
		}
	}
	switch {
	case !d.paged() && (len(totals) > 0 || pages > 1):
		d.note("the reply speaks of more items than it has, but not of the way to them: see `pages` in docs/sources.md")
		return
	case len(totals) == 1:
		if needed := (number(totals[0].texts) + count - 1) / count; pages == 0 || pages == needed {
			d.Total, pages = totals[0].path, needed
		}
	}
	d.setMaxPages(pages)
}
