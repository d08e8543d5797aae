// Package dom turns a page's bytes into text and an HTML tree, and reads the tree as a screen would show it.
package dom

import (
	"cmp"
	"errors"
	"net/url"
	"strings"
	"unsafe"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/query"
	"sujip/internal/html/tree"
	"sujip/internal/model"
)

// Document is a parsed page. Its strings share the page's memory: clone those that outlive it.
type Document struct {
	Root *html.Node
	Base *url.URL // what links are relative to: the page's URL, or its <base href>
	Lang string
	// Charset is what its links and forms are sent in.
	Charset query.Charset

	blocks tree.Blocks
}

// Release gives the tree's memory to later pages. No node may be touched again, but strings that were taken from them stay valid.
func (d *Document) Release() {
	if d != nil {
		d.Root = nil
		d.blocks.Release()
	}
}

// Parse decodes and parses a page. A non-empty encoding overrides the charset that the page declares.
func Parse(page *model.Page, encoding string) (*Document, error) {
	text, charset, err := decodePage(page, encoding)
	if err != nil {
		return nil, err
	}
	source := unsafe.String(unsafe.SliceData(text), len(text)) // as in Source
	if isXHTML(page, source) {
		source = tree.FromXHTML(source)
	}
	doc, err := parse(source, page.URL)
	if err == nil {
		doc.Charset = charset
	}
	return doc, err
}

// isXHTML reports whether a browser would give the page to its XML parser. A saved file has only its first line to say so.
func isXHTML(page *model.Page, source string) bool {
	kind, _, _ := strings.Cut(strings.ToLower(page.ContentType), ";")
	return !page.Rendered && (strings.HasSuffix(strings.TrimSpace(kind), "xml") || kind == "" && strings.HasPrefix(source, "<?xml"))
}

// Source is Body as a string. Nothing writes to a page's body, so the string can share it and save a copy of every page.
func Source(page *model.Page, encoding string) (string, error) {
	text, err := Body(page, encoding)
	return unsafe.String(unsafe.SliceData(text), len(text)), err
}

// Body returns a page's body as UTF-8. It refuses a file that is no text, such as a PDF.
func Body(page *model.Page, encoding string) ([]byte, error) {
	text, _, err := decodePage(page, encoding)
	return text, err
}

func parse(source string, address *url.URL) (*Document, error) {
	doc := &Document{Base: address}
	root, err := doc.blocks.Parse(source)
	if errors.Is(err, tree.ErrTooLarge) {
		return nil, model.Faultf(model.TooLarge, "%v: read it in smaller pages", err)
	} else if err != nil {
		return nil, model.Faultf(model.Unreadable, "%v: check that the URL gives the page that you expect", err)
	}
	doc.Root = root
	based := false
	for n := root; n != nil; n = tree.Following(n, root) {
		switch {
		case n.Namespace != "":
		case IsInert(n):
			// As in a browser, its elements are not in the tree. Bare text stays, since `json_in` may name it.
			if n.FirstChild != n.LastChild || n.FirstChild != nil && n.FirstChild.Type != html.TextNode {
				n.FirstChild, n.LastChild = nil, nil
			}
		case n.DataAtom == atom.Html:
			doc.Lang = strings.TrimSpace(cmp.Or(Attr(n, "lang"), Attr(n, "xml:lang")))
		case n.DataAtom == atom.Meta && doc.Lang == "" && strings.EqualFold(Attr(n, "http-equiv"), "content-language"):
			doc.Lang = strings.TrimSpace(Attr(n, "content"))
		case n.DataAtom == atom.Base && !based && Attr(n, "href") != "":
			doc.Base, based = Rebase(address, Attr(n, "href")), true
		}
	}
	return doc, nil
}

// maxBase bounds a base URL, which every link of the page would repeat.
const maxBase = 2048

// Rebase returns the base URL that href sets. One that is no web address, or is absurdly long, leaves base as it is.
func Rebase(base *url.URL, href string) *url.URL {
	next, err := url.Parse(strings.TrimSpace(href))
	if err != nil {
		return base
	}
	if base != nil {
		next = base.ResolveReference(next)
	}
	if next.Scheme != "http" && next.Scheme != "https" || len(next.String()) > maxBase {
		return base
	}
	return next
}

// Attr returns an attribute's value, or "".
func Attr(n *html.Node, name string) string {
	for i := range n.Attr {
		a := &n.Attr[i]
		// SVG keeps the case of names such as viewBox, and splits xlink:href in two.
		if a.Key == name || n.Namespace != "" && (strings.EqualFold(a.Key, name) || a.Namespace+":"+a.Key == name) {
			return a.Val
		}
	}
	return ""
}
