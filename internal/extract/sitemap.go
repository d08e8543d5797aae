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

// openSitemap makes the URLs of a sitemap the page's items, or returns the sitemaps of an index.
func (s *openPage) openSitemap() (children []string, err error) {
	if isWebURL(strings.TrimSpace(s.text[:min(len(s.text), 64)])) {
		return nil, s.openTextSitemap()
	}
	root, err := s.xmlRoot("a sitemap")
	if err != nil {
		return nil, err
	}
	if root.name != "urlset" && root.name != "sitemapindex" {
		return nil, model.Faultf(model.Unreadable, "the XML is a <%.40s>, not a sitemap: check the URL and `format`", root.name)
	}
	if len(root.children) > maxItems {
		return nil, tooManyItems()
	}
	s.urls = func(yield func(scope) bool) {
		for entry := range root.each("url") {
			modified := entry.child("lastmod")
			if modified == nil {
				modified = entry.child("news:news").child("news:publication_date")
			}
			if !yield(scope{builtIn: model.Item{
				"url":      link{entry.child("loc").text(), s.context.Base}.read(),
				"modified": s.firstDate("modified", modified.text()),
			}}) {
				return
			}
		}
	}
	for entry := range root.each("sitemap") {
		if link := s.webURL(entry.child("loc").text()); link != "" {
			children = append(children, link)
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
			if !yield(scope{builtIn: model.Item{"url": link{line, s.context.Base}.read(), "modified": {}}}) {
				return
			}
		}
	}
	return nil
}
