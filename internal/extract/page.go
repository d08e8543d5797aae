package extract

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"iter"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"

	"sujip/internal/config"
	"sujip/internal/html/dom"
	"sujip/internal/html/selector"
	"sujip/internal/html/table"
	"sujip/internal/model"
	"sujip/internal/sheet"
	"sujip/internal/value"
)

// A page's selectors may take so many steps, and its values hold so many bytes. Both grow in line with the page.
// Ordinary sources use a small part of them; items nested in items, each with all the text, do not fit.
const (
	baseSteps, stepsPerByte = 50_000_000, 20
	baseText, textPerByte   = 256 << 10, 16
)

// maxItems bounds a page's items and a field's list. An item takes far more memory than the few bytes that can make one.
const maxItems = 200_000

func tooManyItems() error {
	return model.Faultf(model.TooLarge, "the page has more than %d items: read it in smaller pages", maxItems)
}

// maxUnzipped is the size limit of the sitemap protocol.
const maxUnzipped = 50 << 20

// openPage is one page, opened for reading.
type openPage struct {
	page     *model.Page
	encoding string
	context  value.Context
	doc      *dom.Document // for HTML, and for JSON inside it
	json     gjson.Result
	text     string // of a feed or a sitemap
	data
	search    *selector.Search
	bytesLeft int // bytes of values that may still be made
	autos     map[config.Auto]string
	scratch   *scratch
	columns   []namedColumn
	titles    []string // of a feed's items, which show its language
	schema    bool     // the JSON is schema.org data
	trace     *Trace
	matched   bool   // some field's selector found something
	child     string // the name of the children that are being read
	children  int    // how many the page has given
}

// data is what an opened page has in the formats other than plain HTML and JSON.
type data struct {
	xml       *xmlDocument
	sheet     *sheet.Sheet
	columnsOf map[string][]int // the sheet's columns, by the headings that fields name
	entries   []feedItem
	urls      iter.Seq[scope] // of a sitemap
	// values yields the lines of JSON Lines, or the data of several scripts. Of their items, passOver leaves some out.
	values      iter.Seq2[gjson.Result, error]
	passOver    func(item gjson.Result) bool
	innerHTML   bool // the items are in doc, which came inside the JSON
	finders     map[*headingSet]*table.Finder
	lookedAhead bool
	before      int   // the items of earlier pages, for one that is read in parts
	failure     error // what ended the items early
}

// scope is one item's place on its page: an element of HTML or XML, a JSON value or a row.
type scope struct {
	opened    *openPage
	node      *html.Node
	json      gjson.Result
	row       *sheet.Row
	builtIn   *sitemapItem // all that there is of a sitemap's item
	position  int
	described described
	steps     []model.Step      // of the form that is being traced
	origins   map[string]string // the texts that fields were read from, where another field needs more than the value
}

// newItem returns what the fields are read into. A field may rework a built-in one, which a second reading needs as it was.
func (at *scope) newItem(fields int) model.Item {
	item := make(model.Item, fields)
	if at.builtIn != nil {
		item["url"], item["modified"] = at.builtIn.url, at.builtIn.modified
	}
	return item
}

func (at *scope) keepOrigin(name, text string) {
	if at.origins == nil {
		at.origins = map[string]string{}
	}
	at.origins[name] = text
}

// open decodes and parses a page. Where a page holds several pieces of JSON, items tells which is meant.
func (r *Reader) open(page *model.Page, l *layout, items *path) (*openPage, error) {
	page, err := unzipped(page)
	if err != nil {
		return nil, err
	}
	s := &openPage{
		page:      page,
		trace:     r.trace,
		scratch:   scratches.Get().(*scratch),
		encoding:  r.source.Encoding,
		context:   pageContext(r.source, page),
		search:    selector.NewTimedSearch(baseSteps + stepsPerByte*len(page.Body)),
		bytesLeft: baseText + textPerByte*len(page.Body),
	}
	s.context.DetectLang = s.detectLang
	switch {
	case l.format == config.XML:
		return s, s.openXML(items, l.deferring)
	case l.format.IsSheet():
		return s, s.openSheet(r.source, l.headings.names)
	case l.htmlIn != "":
		if s.text, err = dom.Source(page, s.encoding); err == nil {
			s.json, err = readJSON(s.text)
		}
		if err == nil {
			err = s.openInnerHTML(l.htmlIn)
		}
		if err != nil {
			return nil, err
		}
		return s, r.openNoscripts(s)
	case l.format == config.HTML || l.jsonIn != nil:
		if err := refuseXML(page, s.encoding); err != nil && l.jsonIn == nil {
			return nil, err
		}
		if s.doc, err = dom.Parse(page, s.encoding); err != nil {
			return nil, err
		}
		s.context.Base, s.context.Lang, s.context.Charset = s.doc.Base, s.doc.Lang, s.doc.Charset
		if l.jsonIn != nil {
			s.json, err = s.embeddedJSON(l, items)
			s.schema = isSchema(s.json)
			return s, err
		}
		return s, r.openNoscripts(s)
	}
	if s.text, err = dom.Source(page, s.encoding); err != nil {
		return nil, err
	}
	if l.format == config.JSON {
		err = s.openJSON()
		s.schema = isSchema(s.json)
	}
	return s, err
}

// unzipped opens a body that is a .gz file.
func unzipped(page *model.Page) (*model.Page, error) {
	if !bytes.HasPrefix(page.Body, []byte("\x1f\x8b")) {
		return page, nil
	}
	plain := *page
	file, err := gzip.NewReader(bytes.NewReader(page.Body))
	if err == nil {
		plain.Body, err = io.ReadAll(io.LimitReader(file, maxUnzipped+1))
	}
	switch {
	case err != nil:
		return nil, model.Faultf(model.Unreadable, "the .gz file is cut or damaged (%v): fetch it again", err)
	case len(plain.Body) > maxUnzipped:
		return nil, model.Faultf(model.TooLarge, "the .gz file holds over %d MB: read it in smaller parts", maxUnzipped>>20)
	}
	return &plain, nil
}

func (s *openPage) spend(size int) {
	if s.bytesLeft -= size; s.bytesLeft < 0 {
		s.search.Spend(baseSteps + stepsPerByte*len(s.page.Body)) // nothing more will match
	}
}

// err reports a limit that cut the reading short. What was read is then not to be used.
func (s *openPage) err() error {
	switch err := s.search.Err(); {
	case s.failure != nil:
		return s.failure
	case s.children > maxItems:
		return tooManyItems()
	case s.bytesLeft < 0:
		return model.Faultf(model.TooLarge, "the values come to over %d times the page's size: narrow `items` and the fields' selectors, so that matches do not lie inside each other", textPerByte)
	case errors.Is(err, selector.ErrTooCostly):
		return model.Faultf(model.Unreadable, "%v: write one that does not search the page, or a long list of siblings, again for every element", err)
	case err != nil:
		return model.Faultf(model.Unreadable, "%v: correct the selector", err)
	default:
		return nil
	}
}

// whole returns the page as one item.
func (s *openPage) whole() scope {
	if s.xml != nil {
		return scope{opened: s, node: s.xml.root}
	}
	if s.json.Exists() && !s.innerHTML || s.doc == nil {
		return scope{opened: s, json: s.json}
	}
	return scope{opened: s, node: s.doc.Root}
}

// scopes yields the page's items.
func (s *openPage) scopes(items *path) iter.Seq[scope] {
	switch {
	case s.urls != nil:
		return s.urls
	case s.sheet != nil:
		return s.rowScopes
	case s.xml != nil && items != nil:
		return s.xmlScopes
	case s.values != nil:
		return s.valueScopes(items)
	}
	return s.scopesIn(s.whole(), items)
}

// scopesIn yields the items inside a part of the page.
func (s *openPage) scopesIn(whole scope, items *path) iter.Seq[scope] {
	return func(yield func(scope) bool) {
		switch {
		case items == nil:
			yield(whole)
		case whole.node != nil:
			for n := range s.search.Matches(items.html, whole.node) {
				if !dom.IsInert(n) && !s.isHeading(n, items) && !yield(scope{node: n}) {
					return
				}
			}
		default:
			for _, element := range jsonItems(whole.json.Get(items.json)) {
				if s.search.Err() != nil || !yield(scope{json: element}) {
					return
				}
			}
		}
	}
}

// selected returns a form's inputs: every match that is not blank, or the first.
func (at *scope) selected(f *form) []input {
	switch {
	case at.row != nil:
		return at.opened.rowInputs(at.row, f)
	case at.node != nil && f.path.xml:
		return at.opened.xmlInputs(at.node, f)
	case at.node != nil && f.path.headings != nil:
		return at.opened.cellInputs(at.node, f)
	case at.node != nil:
		return at.opened.htmlInputs(at.node, f)
	case at.json.Exists():
		at.opened.search.Spend(1 + len(at.json.Raw)/64)
		return jsonInputs(at.json.Get(f.path.json), f, at.opened.schema)
	default:
		return nil
	}
}
