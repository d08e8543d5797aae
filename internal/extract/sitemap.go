package extract

import (
	"cmp"
	"strings"

	"sujip/internal/model"
)

// sitemapItem is the built-in fields of a URL in a sitemap.
type sitemapItem struct{ url, modified model.Value }

// xmlRoot parses a feed or a sitemap. It gives each child of the root to take, and keeps none.
func (s *openPage) xmlRoot(expected string, take func(child *element)) (root *element, err error) {
	if isHTML(s.text) {
		return nil, model.Faultf(model.Unreadable, "the body is an HTML page, not %s: check the URL and `format`", expected)
	}
	// A server's script may print a warning, in HTML, before the document.
	isWarning := func(root *element) bool { return root.name == "br" || root.name == "b" }
	var names *normaliser
	each := func(root, child *element) {
		if isWarning(root) {
			return
		}
		if names == nil {
			names = newNormaliser(*root)
		}
		names.walk(child)
		take(child)
	}
	root, err = parseXML(s.text, expected, each)
	if start := rootStart(s.text[:min(len(s.text), 4096)]); err == nil && start > 0 && isWarning(root) {
		root, err = parseXML(s.text[start:], expected, each)
	}
	if err != nil {
		return nil, err
	}
	newNormaliser(*root).rename(root)
	return root, nil
}

// openSitemap makes the URLs of a sitemap the page's items, or returns the sitemaps of an index.
func (s *openPage) openSitemap() (children []string, err error) {
	if isWebURL(strings.TrimSpace(s.text[:min(len(s.text), 64)])) {
		return nil, s.openTextSitemap()
	}
	// Only these texts are kept, since the tree would be several times their size.
	type written struct{ link, modified string }
	var entries []written
	root, err := s.xmlRoot("a sitemap", func(entry *element) {
		switch link := entry.child("loc").text(); entry.name {
		case "url":
			modified := cmp.Or(entry.child("lastmod"), entry.child("news:news").child("news:publication_date"))
			entries = append(entries, written{link, modified.text()})
		case "sitemap":
			if link = s.webURL(link); link != "" {
				children = append(children, link)
			}
		}
	})
	switch {
	case err != nil:
		return nil, err
	case root.name != "urlset" && root.name != "sitemapindex":
		return nil, model.Faultf(model.Unreadable, "the XML is a <%.40s>, not a sitemap: check the URL and `format`", root.name)
	case len(entries)+len(children) > maxItems:
		return nil, tooManyItems()
	}
	s.urls = func(yield func(scope) bool) {
		for _, entry := range entries {
			if !yield(scope{builtIn: &sitemapItem{link{entry.link, s.context.Base}.read(), s.firstDate("modified", entry.modified)}}) {
				return
			}
		}
	}
	return children, nil
}

// openTextSitemap reads the protocol's other form, a URL a line.
func (s *openPage) openTextSitemap() error {
	var lines []string
	for line := range strings.Lines(s.text) {
		if line = clean(line); isWebURL(line) {
			if len(lines) == maxItems {
				return tooManyItems()
			}
			lines = append(lines, line)
		} else if line != "" {
			return model.Faultf(model.Unreadable, "the body is neither an XML sitemap nor a URL a line: check the URL and `format`")
		}
	}
	s.urls = func(yield func(scope) bool) {
		for _, line := range lines {
			if !yield(scope{builtIn: &sitemapItem{url: link{line, s.context.Base}.read()}}) {
				return
			}
		}
	}
	return nil
}
