package content

import (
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
	whole := anchoredSelection(doc.Root, d)
	date, _ := readDate(published(d, whole.clone), c)
	text, err := markdownOf(doc, d, whole)
	page := Page{Title: d.ownTitle(doc.Base), Markdown: text}
	if date != nil {
		page.Published = *date
	}
	return page, err
}
