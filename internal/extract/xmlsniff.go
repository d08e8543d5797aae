package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
	"sujip/internal/model"
)

// rootName returns the name of a document's first element, or "" if text does not start with markup.
func rootName(text string) string {
	p := &xmlParser{text: strings.TrimSpace(text[:min(len(text), 8192)])}
	for strings.HasPrefix(p.text, "<") && p.at < len(p.text) {
		switch rest := p.text[p.at:]; {
		case strings.HasPrefix(rest, "<!--"):
			if !p.skipPast("-->") {
				return ""
			}
		case len(rest) > 14 && strings.EqualFold(rest[:14], "<!doctype html"):
			return "html"
		case rest[0] == '<' && xmlName(rest[1:]) != "":
			return xmlName(rest[1:])
		default:
			p.at++
		}
	}
	return ""
}

// IsXML reports whether a body is an XML document, and neither XHTML nor a piece of HTML.
func IsXML(text, contentType string) bool {
	name := rootName(text)
	_, local := splitName(name)
	switch atom.Lookup([]byte(strings.ToLower(local))) {
	case atom.Html, atom.Head, atom.Body, atom.Meta, atom.Title, atom.Link, atom.Script, atom.Style, atom.Div, atom.P, atom.A, atom.Span, atom.Ul, atom.Ol,
		atom.Li, atom.Dl, atom.Table, atom.Tbody, atom.Tr, atom.Form, atom.Section, atom.Main, atom.Nav, atom.Header, atom.Center, atom.Br, atom.B, atom.H1:
		return false
	}
	start := text[:min(len(text), 8192)]
	if name == "" || strings.Contains(start, "<html") && !strings.Contains(start, "<![CDATA[") {
		return false
	}
	kind, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	if kind = strings.TrimSpace(kind); strings.HasPrefix(strings.TrimSpace(start), "<?xml") || strings.HasSuffix(kind, "xml") && !strings.Contains(kind, "xhtml") {
		return true
	}
	// With nothing declared, its root must be no element of HTML, standard or custom, and hold none of the usual ones.
	return (atom.Lookup([]byte(strings.ToLower(name))) == 0 || name == "data" || name == "list") && !strings.Contains(name, "-") && strings.HasSuffix(strings.TrimSpace(text), "</"+name+">") &&
		!slices.ContainsFunc([]string{"<div", "<a ", "<li>", "<td", "<span", "<p>"}, func(tag string) bool { return strings.Contains(start, tag) })
}

// refuseXML stops XML before the HTML parser gets it, which would lose its case, its CDATA and what <link> holds.
func refuseXML(page *model.Page, encoding string) error {
	const ends, usualStart = 8192, 256
	if rootName(string(page.Body[:min(len(page.Body), usualStart)])) == "html" {
		return nil
	}
	// The start and the end tell, so the page is not decoded twice.
	sample := *page
	if size := len(page.Body); size > 2*ends {
		sample.Body = slices.Concat(page.Body[:ends], page.Body[size-256-size%2:])
	}
	text, _ := dom.Source(&sample, encoding)
	if page.Rendered || !IsXML(text, page.ContentType) {
		return nil
	}
	format := "xml"
	switch _, root := splitName(strings.ToLower(rootName(text))); root {
	case "rss", "feed", "rdf":
		format = "feed"
	case "urlset", "sitemapindex":
		format = "sitemap"
	}
	return model.Faultf(model.Unreadable, "the body is XML, not HTML: set `format: %s`", format)
}
