package dom

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/net/html/atom"

	"sujip/internal/model"
)

const (
	// A refresh is a redirect if it comes within promptRefresh seconds, or within noticeRefresh on a page
	// that has only a notice of noticeText bytes. A page with more to read is itself the content.
	promptRefresh, noticeRefresh, noticeText = 1, 10, 500
	// refreshWindow is how far into a page the tag is looked for.
	refreshWindow = 32 << 10
)

var refreshSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)^\s*(\d+)[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.*))`)
})

// Refresh returns the link that a page sends its reader to at once, by its Refresh header or by a meta tag, or "".
// The refresh of a bot challenge is not followed, since that would be working round a block.
func Refresh(page *model.Page, header, encoding string) string {
	if header == "" && !mayRefresh(page.Body) {
		return ""
	}
	doc, err := Parse(page, encoding)
	if err != nil {
		return ""
	}
	defer doc.Release()
	// To the parser, as to a browser that runs scripts, a tag inside <noscript> is text.
	for n := range doc.Root.Descendants() {
		if header == "" && n.DataAtom == atom.Meta && strings.EqualFold(Attr(n, "http-equiv"), "refresh") && n.Parent.DataAtom != atom.Noscript {
			header = Attr(n, "content")
		}
	}
	parts := refreshSyntax().FindStringSubmatch(header)
	if parts == nil {
		return ""
	}
	seconds, err := strconv.Atoi(parts[1])
	if err != nil || seconds > noticeRefresh || seconds > promptRefresh && len(Text(doc.Root)) > noticeText || doc.IsChallenge() {
		return ""
	}
	link := doc.Charset.Link(strings.TrimSpace(parts[2] + parts[3] + parts[4]))
	// Rebase resolves a link, and leaves its base as it is for one that is no web address.
	to := Rebase(doc.Base, link)
	if link == "" || to == doc.Base || to.Scheme == page.URL.Scheme && to.Host == page.URL.Host && to.RequestURI() == page.URL.RequestURI() {
		return ""
	}
	return to.String()
}

// mayRefresh spares nearly all pages a parse. A feed or JSON that quotes such a tag has none.
func mayRefresh(body []byte) bool {
	start := body[:min(len(body), refreshWindow)]
	// The pattern is slow, so it sees only what stands round each "equiv", which is found by its rare letter.
	const longestTag = 64
	for _, letter := range []byte("qQ") {
		for at := 0; ; at++ {
			skip := bytes.IndexByte(start[at:], letter)
			if skip < 0 {
				break
			}
			at += skip
			if tag := start[max(0, at-1):min(len(start), at+longestTag)]; len(tag) > 5 && bytes.EqualFold(tag[:5], []byte("equiv")) && refreshTag().Match(tag) {
				return !notHTML().Match(start)
			}
		}
	}
	return false
}

var (
	refreshTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^equiv\s*=\s*["']?refresh`) })
	notHTML    = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\x{feff}?\s*(?:[^<\s\x{feff}]|(?:<\?[^>]*>\s*)*<(?:rss|feed|rdf:RDF)\b)|<!\[CDATA\[\s*<`)
	})
)
