package content

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
)

// longestTitle bounds, in bytes, what is compared with each heading.
const longestTitle = 600

// Title returns the page's own title, without the name of its site.
func Title(doc *dom.Document) string { return declarations(doc.Root).ownTitle(doc.Base) }

func (d *declared) ownTitle(base *url.URL) string { return d.titleUnderBanner(d.likeliestTitle(base)) }

func (d *declared) likeliestTitle(base *url.URL) string {
	heading, confirmed := d.headline()
	if confirmed {
		return dom.Text(heading)
	}
	if titles := d.sharedTitles(); len(titles) > 0 {
		return d.withoutSite(titles[0], base)
	}
	if heading != nil {
		return dom.Text(heading)
	}
	return d.withoutSite(d.title, base)
}

// titleUnderBanner corrects the title of a manual whose pages all open with its name as their h1. The title element is
// then "Page | Manual", and the next heading, of a lower rank, is "Page".
func (d *declared) titleUnderBanner(title string) string {
	whole := strings.TrimSpace(d.title)
	name := lastPart(whole)
	if name == whole {
		return title
	}
	at := slices.IndexFunc(d.headings, func(n *html.Node) bool { return strings.EqualFold(dom.Text(n), name) })
	if at < 0 || at+1 == len(d.headings) || d.headings[at+1].Data <= d.headings[at].Data {
		return title
	}
	own := strings.TrimRight(dom.Text(d.headings[at+1]), " #¶")
	if own != "" && strings.EqualFold(own, strings.TrimRight(strings.TrimSuffix(whole, name), " "+separators)) {
		return own
	}
	return title
}

// lastPart returns what follows a title's last separator that stands between spaces, or the whole title.
func lastPart(title string) string {
	start := 0
	for _, separator := range separators {
		mark := " " + string(separator) + " "
		if at := strings.LastIndex(title, mark); at >= 0 {
			start = max(start, at+len(mark))
		}
	}
	return title[start:]
}

// sharedTitles returns the titles meant for search engines and link previews.
// Some sites put their own name there on every page.
func (d *declared) sharedTitles() []string {
	titles := append(d.metas("og:title", "twitter:title"), d.linkedTexts("headline")...)
	titles = slices.DeleteFunc(titles, d.isSiteName)
	return titles[:min(len(titles), 3)]
}

func (d *declared) isSiteName(text string) bool {
	return strings.EqualFold(text, cmp.Or(d.meta["og:site_name"], d.meta["application-name"]))
}

// headline returns the heading that titles the page, or nil. It is confirmed
// if a declared title repeats it; otherwise it is the first h1 that is no logo.
func (d *declared) headline() (heading *html.Node, confirmed bool) {
	titles := slices.DeleteFunc(append(d.sharedTitles(), d.title), func(title string) bool { return len(title) > longestTitle })
	for i, title := range titles {
		titles[i] = strings.ToLower(title)
	}
	best, element := 0, strings.ToLower(d.title)
	for _, n := range d.headings {
		text := strings.ToLower(dom.Text(n))
		if text == "" || len(text) > longestTitle || d.isSiteName(text) || isLogo(n) {
			continue
		}
		score := 0
		for _, title := range titles {
			score = max(score, agreement(title, text))
		}
		// An h1 that is only the tail of the title is the site's name.
		if n.DataAtom == atom.H1 && (score > 0 || !strings.HasSuffix(element, text)) {
			score++
		}
		if score > best {
			heading, best = n, score
		}
	}
	return heading, best > 1
}

// agreement is above 1, and grows with the heading, if a title is the heading with or without a site's name.
func agreement(title, heading string) int {
	before, after, found := strings.Cut(title, heading)
	if strings.IndexAny(after, ":-/") == 0 {
		return 0 // with no space before it, the mark is part of the title
	}
	before, after = strings.TrimSpace(before), strings.TrimSpace(after)
	setOff := (before == "" || strings.TrimRight(before, separators) != before) && (after == "" || strings.TrimLeft(after, separators) != after)
	if found && setOff && (before == "" && 5*len(heading) > len(title) || 2*len(heading) > len(title)) {
		return 2 * len(heading)
	}
	return 0
}

// separators are what titles put between their parts.
const separators = "|-–—:·•»<>/｜"

func isLogo(heading *html.Node) bool {
	for _, n := range [...]*html.Node{heading, heading.Parent, firstElement(heading)} {
		if n == nil {
			continue
		}
		if names := strings.ToLower(attr(n, "class") + attr(n, "id")); n.DataAtom != atom.Body && containsAny(names, "logo", "site-title", "site-name") {
			return true
		}
		if link, err := url.Parse(attr(n, "href")); err == nil && link.RawQuery == "" && (link.Path == "/" || link.Path == "" && link.Host != "") {
			return true
		}
	}
	return false
}

func firstElement(parent *html.Node) *html.Node {
	for n := range parent.ChildNodes() {
		if n.Type == html.ElementNode {
			return n
		}
	}
	return nil
}

// withoutSite cuts the site's name off either end of a title. A dash or a colon
// may belong to the title, so it is cut only beside a name that is known to be the site's.
func (d *declared) withoutSite(title string, base *url.URL) string {
	isSite := func(part string) bool {
		name := strings.ToLower(strings.Map(lettersOnly, part))
		return d.isSiteName(part) || base != nil && slices.Contains(strings.Split(base.Hostname(), "."), name)
	}
	for _, separator := range [...]string{" | ", " :: ", " - ", " – ", " — ", " : ", " · ", " » ", "｜"} {
		first, last := strings.Index(title, separator), strings.LastIndex(title, separator)
		if first < 0 {
			continue
		}
		head, tail := title[:last], title[last+len(separator):]
		switch {
		case isSite(tail):
			return head
		case isSite(title[:first]):
			return title[first+len(separator):]
		case (separator == " | " || separator == " :: ") && len(head) > len(tail):
			return head
		}
	}
	return title
}

func lettersOnly(r rune) rune {
	if unicode.IsLetter(r) || unicode.IsDigit(r) {
		return r
	}
	return -1
}
