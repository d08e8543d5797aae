package infer

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/net/html/atom"

	"sujip/internal/model"
)

var nextWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[\s<«‹←]*(next( page)?|older( posts| entries)?|다음( ?페이지)?|次へ|次のページ|下一页|下一頁|weiter|nächste( seite)?|` +
		`(page )?suivante?|siguiente|próxim[ao]|successiva|volgende|następna|neste|nästa|далее|следующая|вперед)[\s>»›→]*$|^[>›»→]$`)
})

var pageParameter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:page[a-z_]{0,6}[=/-]?|[?&](?:p|pg|seite)=)(\d+)\b`)
})

func inPager(n *node) bool {
	for range 4 {
		if n = n.up; n == nil {
			return false
		} else if n.roles&pagerRole != 0 {
			return true
		}
	}
	return false
}

var figures = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+`) })

// pageNumber returns the number that a link shows, or 0.
func pageNumber(n *node) int {
	if n.DataAtom != atom.A || n.width > len("Page1000") {
		return 0
	}
	number, _ := strconv.Atoi(strings.Trim(strings.TrimPrefix(n.text(), "Page"), "[] "))
	return max(0, number)
}

// nextness says how plainly an element is the link to the next page: 0 for not at all.
func nextness(n *node) int {
	if n.DataAtom != atom.A && n.DataAtom != atom.Link || n.width > 40 {
		return 0
	}
	if slices.Contains(strings.Fields(n.attr("rel")), "next") {
		return 3
	}
	if n.DataAtom == atom.Link || n.region&aside != 0 && !inPager(n) {
		return 0
	}
	labels := []string{n.text(), n.attr("aria-label"), n.attr("title")}
	if len(n.children) > 0 {
		labels = append(labels, n.children[0].attr("alt"))
	}
	worded := slices.ContainsFunc(labels, func(label string) bool { return label != "" && len(label) < 60 && nextWords().MatchString(label) })
	named := n.roles&nextRole != 0 || n.up.roles&nextRole != 0 && n.up.links == 1 || len(n.children) == 1 && n.children[0].roles&nextRole != 0
	// A link that is only named so may as well lead to the next article or slide.
	switch {
	case named && (worded || inPager(n) || pageParameter().MatchString(n.attr("href"))), worded && n.width != 1:
		return 2
	case worded:
		return 1
	default:
		return 0
	}
}

// pagers returns the elements that lead to the list's other pages: next links, and runs of page numbers.
func (doc *document) pagers() []*node {
	const most = 50
	var found []*node
	var last *node
	for _, n := range doc.nodes {
		number := pageNumber(n)
		switch {
		case len(found) == most:
			return found
		case n.link == n && nextness(n) > 1:
			found = append(found, n)
		case number == 0:
		case last != nil && number == pageNumber(last)+1 && n.offset-last.offset < 12,
			number == 2 && inPager(n):
			if len(found) == 0 || n.offset-found[len(found)-1].offset > 30 {
				found = append(found, n)
			}
		}
		if number > 0 {
			last = n
		}
	}
	return found
}

// paging finds the way to the list's later pages, and sets it in the draft.
func (doc *document) paging(d *Draft) {
	template, start, step := doc.counter()
	second := strings.Replace(template, "{page}", strconv.Itoa(start+step), 1)
	// On many boards "next" leads to the next ten pages, and only the numbers lead to each.
	if link := doc.nextLink(); link != nil && (template == "" || !skips(link.url(), template, start+step)) {
		if d.Next = doc.nextSelector(link); d.Next != "" {
			return
		}
	}
	if template == "" || second == d.URL {
		return
	}
	d.Counted = &Counter{Start: start, Step: step}
	if strings.Replace(template, "{page}", strconv.Itoa(start), 1) != d.URL {
		d.Counted.First = d.URL
	}
	d.URL = template
}

// skips reports whether a link leads to a counted page beyond the wanted one.
func skips(link, template string, wanted int) bool {
	number, ok := numberIn(link, template)
	return ok && number > wanted
}

func numberIn(link, template string) (int, bool) {
	before, after, _ := strings.Cut(template, "{page}")
	rest, starts := strings.CutPrefix(link, before)
	rest, ends := strings.CutSuffix(rest, after)
	number, err := strconv.Atoi(rest)
	return number, starts && ends && err == nil
}

func (doc *document) nextLink() *node {
	var best *node
	highest := 0
	for _, n := range doc.nodes {
		if score := nextness(n); score > highest && leadsAway(n.attr("href")) && doc.staysOnSite(n.url()) {
			best, highest = n, score
		}
	}
	return best
}

func (doc *document) staysOnSite(link string) bool {
	u, err := url.Parse(link)
	return err == nil && doc.Base != nil && link != doc.Base.String() &&
		strings.TrimPrefix(u.Hostname(), "www.") == strings.TrimPrefix(doc.Base.Hostname(), "www.")
}

// nextSelector returns a selector that will find the next link on later pages too, where positions differ.
func (doc *document) nextSelector(link *node) string {
	var candidates []css
	if link.attr("rel") == "next" {
		candidates = append(candidates, css{link.Data + "[rel=next]", 0})
	} else if slices.Contains(strings.Fields(link.attr("rel")), "next") {
		candidates = append(candidates, css{link.Data + "[rel~=next]", 0})
	}
	for _, c := range link.candidates(doc.nodes[0]) {
		if rolesOf(c.text)&nextRole != 0 && !strings.Contains(c.text, ":") && !strings.Contains(c.text, "+") {
			candidates = append(candidates, c)
		}
	}
	quotable := func(text string) bool { return text != "" && nextWords().MatchString(text) }
	for _, name := range []string{"aria-label", "title"} {
		if label := link.attr(name); quotable(label) {
			candidates = append(candidates, css{"a[" + name + `="` + label + `"]`, riskLooks})
		}
	}
	if len(link.children) > 0 && quotable(link.children[0].attr("alt")) {
		candidates = append(candidates, css{`a:has(img[alt="` + link.children[0].attr("alt") + `"])`, riskLooks})
	}
	if label := link.text(); quotable(label) {
		candidates = append(candidates, css{`//a[normalize-space()="` + label + `"]`, riskVarying}, css{`a:contains("` + label + `")`, riskVarying + 1})
	}
	candidates = safest(candidates, 12)
	for i := range candidates {
		if !strings.HasPrefix(candidates[i].text, "/") {
			candidates[i].text += "@href"
		}
	}
	for _, got := range typed(model.URL).try(candidates, doc.nodes[:1]) {
		if got.values[0] == link.url() {
			return got.text
		}
	}
	return ""
}

// counter works out from the numbered links how the site counts its pages. It returns a URL with {page},
// the value for this page, and the step.
func (doc *document) counter() (template string, start, step int) {
	const most = 200
	var links []*node
	for _, n := range doc.nodes {
		if n.link == n && pageNumber(n) > 1 && n.region&aside == 0 && len(links) < most && doc.staysOnSite(n.url()) {
			links = append(links, n)
		}
	}
	for i, link := range links {
		address, _, _ := strings.Cut(link.url(), "#")
		number := pageNumber(link)
		for _, at := range slices.Backward(figures().FindAllStringIndex(address, 40)) {
			template = address[:at[0]] + "{page}" + address[at[1]:]
			count, _ := strconv.Atoi(address[at[0]:at[1]])
			if i+1 < len(links) && pageNumber(links[i+1]) == number+1 && links[i+1].offset-link.offset < 12 {
				following, _, _ := strings.Cut(links[i+1].url(), "#")
				next, fits := numberIn(following, template)
				if step = next - count; !fits {
					continue
				}
			} else if step = 1; count != number || !inPager(link) && !pageParameter().MatchString(address) {
				continue
			}
			// Pages count from 0 or 1. Other numbers in a row are the days of a calendar, or the items themselves.
			if start = count - (number-1)*step; step > 0 && (start == 0 || start == 1) {
				if here, ok := numberIn(doc.Base.String(), template); ok {
					start = here
				}
				return template, start, step
			}
		}
	}
	// Whatever its words, a link to this very address with page=2 added is the second page.
	here, _, _ := strings.Cut(doc.Base.String(), "?")
	for _, n := range doc.nodes {
		if n.link != n || !strings.Contains(n.attr("href"), "2") {
			continue
		}
		address, _, _ := strings.Cut(n.url(), "#")
		if at := pageParameter().FindStringSubmatchIndex(address); at != nil && address[at[2]:at[3]] == "2" && at[0] >= len(here) &&
			strings.HasPrefix(address, here) && address != doc.Base.String() && !strings.Contains(address[at[0]:at[2]], "p=") && !strings.Contains(address[at[0]:at[2]], "id=") {
			return address[:at[2]] + "{page}" + address[at[3]:], 1, 1
		}
	}
	return "", 0, 0
}
