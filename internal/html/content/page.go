package content

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"sujip/internal/html/dom"
	"sujip/internal/value"
)

// Page is what a crawl keeps of a page.
type Page struct {
	Title, Markdown string
	Published       string // as in Article, or empty
}

// ReadPage reads a page's main content as Markdown. A date that cannot be read in that context is left out.
func ReadPage(doc *dom.Document, c value.Context) (Page, error) {
	d := declarations(doc.Root)
	text, err := markdownOf(doc, d)
	page := Page{Title: d.ownTitle(doc.Base), Markdown: text}
	if date, _ := readDate(published(doc, d), c); date != nil {
		page.Published = *date
	}
	return page, err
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
