package extract

import (
	"strings"

	"sujip/internal/model"
)

// xmlRoot parses a feed or a sitemap.
func (s *openPage) xmlRoot(expected string) (*element, error) {
	if isHTML(s.text) {
		return nil, model.Faultf(model.Unreadable, "the body is an HTML page, not %s: check the URL and `format`", expected)
	}
	root, err := parseXML(s.text, expected)
	// A server's script may print a warning, in HTML, before the document.
	if start := rootStart(s.text[:min(len(s.text), 4096)]); err == nil && start > 0 && (root.name == "br" || root.name == "b") {
		root, err = parseXML(s.text[start:], expected)
	}
	if err != nil {
		return nil, err
	}
	root.normalise()
	return root, nil
}

// sitemap returns the URLs of a sitemap, or the sitemaps of an index.
func (s *openPage) sitemap() (items []model.Item, children []string, err error) {
	if isWebURL(strings.TrimSpace(s.text[:min(len(s.text), 64)])) {
		items, err = s.textSitemap()
		return items, nil, err
	}
	root, err := s.xmlRoot("a sitemap")
	if err != nil {
		return nil, nil, err
	}
	if root.name != "urlset" && root.name != "sitemapindex" {
		return nil, nil, model.Faultf(model.Unreadable, "the XML is a <%.40s>, not a sitemap: check the URL and `format`", root.name)
	}
	if len(root.children) > maxItems {
		return nil, nil, tooManyItems()
	}
	for entry := range root.each("url") {
		modified := entry.child("lastmod")
		if modified == nil {
			modified = entry.child("news:news").child("news:publication_date")
		}
		items = append(items, model.Item{
			"url":      link{entry.child("loc").text(), s.context.Base}.read(),
			"modified": s.firstDate("modified", modified.text()),
		})
	}
	for entry := range root.each("sitemap") {
		if link := s.webURL(entry.child("loc").text()); link != "" {
			children = append(children, link)
		}
	}
	return items, children, nil
}

// textSitemap reads the protocol's other form, a URL a line.
func (s *openPage) textSitemap() ([]model.Item, error) {
	var items []model.Item
	for line := range strings.Lines(s.text) {
		if line = clean(line); isWebURL(line) {
			if len(items) == maxItems {
				return nil, tooManyItems()
			}
			items = append(items, model.Item{"url": link{line, s.context.Base}.read(), "modified": {}})
		} else if line != "" {
			return nil, model.Faultf(model.Unreadable, "the body is neither an XML sitemap nor a URL a line: check the URL and `format`")
		}
	}
	return items, nil
}
