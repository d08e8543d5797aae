package extract

import (
	"strings"

	"sujip/internal/html/dom"
	"sujip/internal/model"
	"sujip/internal/value"
)

const maxEvidence = 16 << 10

// Interstitial says what stands in place of a page that gave nothing, whatever format was expected.
func (r *Reader) Interstitial(page *model.Page) model.Interstitial {
	if _, doc := r.look(page); doc != nil {
		return doc.Interstitial()
	}
	return ""
}

// Evidence returns the start of the page's visible text, with e-mail addresses and phone numbers masked.
func (r *Reader) Evidence(page *model.Page) string {
	text, doc := r.look(page)
	if doc != nil {
		text = dom.Lines(doc.Root)
	}
	// Masking comes before the last cut, which could leave half an address that is no longer known for one.
	text = value.Redact(clean(text[:min(len(text), 4*maxEvidence)]))
	return strings.ToValidUTF8(text[:min(len(text), maxEvidence)], "")
}

// look returns a page's text, or its tree if it is HTML. A page that cannot be decoded gives neither.
func (r *Reader) look(page *model.Page) (string, *dom.Document) {
	page, err := unzipped(page)
	if err != nil {
		return "", nil
	}
	body, err := dom.Body(page, r.source.Encoding)
	if err != nil {
		return "", nil
	}
	if start := string(body[:min(len(body), 4*maxEvidence)]); !isHTML(start) {
		return start, nil
	}
	doc, _ := dom.Parse(page, r.source.Encoding)
	return "", doc
}

// isHTML reports whether text opens with markup other than a feed's or a sitemap's.
func isHTML(text string) bool {
	if !strings.HasPrefix(strings.TrimSpace(text), "<") {
		return false
	}
	start := strings.ToLower(text[:min(len(text), 4096)])
	if before, _, found := strings.Cut(start, "<html"); found {
		return rootStart(before) < 0
	}
	return rootStart(start) < 0 && !strings.Contains(start, "<?xml")
}

// rootStart returns where the root of a feed or a sitemap starts, or -1.
func rootStart(text string) int {
	for at := 0; ; at++ {
		skip := strings.IndexByte(text[at:], '<')
		if skip < 0 {
			return -1
		}
		at += skip
		name := text[at+1 : at+1+nameLength(text[at+1:])]
		switch strings.ToLower(name[strings.IndexByte(name, ':')+1:]) {
		case "rss", "feed", "rdf", "urlset", "sitemapindex":
			return at
		}
	}
}
