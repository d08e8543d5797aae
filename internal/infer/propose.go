// Package infer works out a source from a page, and repairs one after a redesign from the rows that it gave before.
// It uses no model and no rule for any one site. It makes no request but through the Fetch that it is given.
package infer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html/atom"

	"sujip/internal/config"
	"sujip/internal/extract"
	"sujip/internal/html/dom"
	"sujip/internal/loosejson"
	"sujip/internal/model"
	"sujip/internal/value"
)

// Fetch gets another page.
type Fetch func(ctx context.Context, url string) (*model.Page, error)

// ErrNoList is the answer for a page that lists nothing.
var ErrNoList = errors.New("found no list on the page: give the URL of a page that lists things, add --browser if JavaScript draws the list, or write the source by hand (docs/sources.md)")

var errLoginForm = errors.New("found no list on the page, which has a login form: if the list is for members, write the source by hand with a `login` (docs/logins.md)")

// ErrNoArray is the same for a JSON reply.
var ErrNoArray = errors.New("found no array of objects with a title or a name in the JSON: write the source by hand (docs/formats.md)")

var errGarbled = errors.New("the text is garbled, so the page is not in the charset that it declares: set `encoding:` to its real one, such as utf-8 or euc-kr")

// Site is a page to write a source for.
type Site struct {
	URL      string // as the user gave it, before any redirect
	Page     *model.Page
	Header   extract.Header // of its reply; nil for a page that was saved or rendered
	Encoding string         // overrides what the page declares
	Zone     *time.Location // the config's `timezone`; nil if it writes none
	Fetch    Fetch          // gets a feed that the page names; without it, only the page is used
}

// Propose works out a source. It also returns the page that the source starts at, which is another where a feed is best.
func Propose(ctx context.Context, site Site) (*Draft, *model.Page, error) {
	if format := site.sheetFormat(); format != "" {
		draft, err := site.sheetDraft(format)
		return draft, site.Page, err
	}
	body, err := dom.Body(site.Page, site.Encoding)
	if err != nil {
		return nil, nil, err
	}
	if format := builtInFormat(body); format != "" {
		items, err := Items(&config.Source{Format: format, Encoding: site.Encoding, Timezone: site.Zone}, site.Page)
		if err == nil && len(items) == 0 && format == config.Feed {
			err = errors.New("the feed has no items: add it once it has some")
		}
		return &Draft{URL: site.URL, Format: format, Encoding: site.Encoding}, site.Page, cmp.Or(err, checkCharset(items))
	}
	if data, ok := wholeJSON(body); ok {
		draft, err := site.jsonDraft(data)
		return draft, site.Page, err
	}
	if !site.Page.Rendered && extract.IsXML(string(body), site.Page.ContentType) {
		draft, err := site.xmlDraft("")
		return draft, site.Page, err
	}
	return site.htmlDraft(ctx)
}

func (s Site) context() value.Context {
	return value.Context{Base: s.Page.URL, Zone: s.Zone, Now: s.Page.Fetched}
}

func (s Site) jsonDraft(data gjson.Result) (*Draft, error) {
	best := bestArray(arraysIn(data, ""), nil, s.context())
	if best == nil {
		return nil, ErrNoArray
	}
	d, leaves := best.draft, leavesOf([]gjson.Result{data})
	d.URL, d.Encoding = s.URL, s.Encoding
	if s.linkPaging(d); !d.paged() {
		dataPaging(d, leaves, s.Page.URL)
	}
	items := s.complete(d, nil, nil)
	if len(items) == 0 {
		return nil, ErrNoArray
	}
	d.setDataLength(leaves, len(items))
	s.setHeaderLength(d, len(items))
	return d, checkCharset(items)
}

func (s Site) htmlDraft(ctx context.Context) (*Draft, *model.Page, error) {
	parsed, err := dom.Parse(s.Page, s.Encoding)
	if err != nil {
		return nil, nil, err
	}
	interstitial := parsed.Interstitial()
	if interstitial == model.Login || interstitial == model.Challenge {
		return nil, nil, errors.New(interstitial.Advice())
	}

	doc := newDocument(parsed, s.context())
	pagers := doc.pagers()
	d, listed := doc.mainList(pagers)
	// A feed has no prices, so it never covers a shop's list.
	if s.Fetch != nil && (d != nil && !d.has("price") || interstitial == model.Shell) {
		if feed, feedPage := doc.coveringFeed(ctx, listed, s.Fetch); feedPage != nil {
			return &Draft{URL: feed, Format: config.Feed}, feedPage, nil
		}
	}
	if d != nil && openedByScript(listed) {
		doc.addScriptFields(ctx, d, listed, s)
	}
	if data := bestArray(doc.arrays(), doc, doc.context); data != nil && data.beats(d, s) {
		d, listed = data.draft, nil
	}
	if d != nil {
		d.URL, d.Encoding = s.URL, s.Encoding
		if doc.paging(d); !d.paged() {
			doc.scriptPaging(ctx, d, s)
		}
		s.linkPaging(d)
	}
	if single := s.singleDraft(doc, d); single != nil {
		return single, s.Page, checkCharset(single.read(s))
	}
	// A table whose rows lead nowhere is the data itself.
	if d == nil && interstitial == "" {
		if d = doc.tableDraft(nil); d != nil {
			d.URL, d.Encoding = s.URL, s.Encoding
			doc.paging(d)
		}
	} else if d != nil && listed != nil && listed[0].item.DataAtom == atom.Tr && !d.has("url") && !d.has("id") {
		if records := doc.tableDraft(listed[0].item); records != nil {
			d.Items, d.Fields, d.columns = records.Items, nil, records.columns
		}
	}
	switch {
	case d == nil && interstitial != "":
		return nil, nil, errors.New(interstitial.Advice())
	case d == nil && isGarbled(dom.Text(doc.Root)):
		return nil, nil, errGarbled
	case d == nil && parsed.HasPasswordInput():
		return nil, nil, errLoginForm
	case d == nil:
		return nil, nil, ErrNoList
	}
	var items []model.Item
	if d.columns == nil {
		doc.useHeadings(d, listed, s)
		items = s.complete(d, doc, listed)
	} else if items, err = s.completeRecords(d, d.columns); err != nil {
		return nil, nil, err
	}
	if len(items) == 0 {
		return nil, nil, ErrNoList
	}
	doc.setLength(d, listed, len(items), pagers)
	return d, s.Page, checkCharset(items)
}

// checkCharset refuses items whose titles are mostly garbled. A stray bad byte is no fault.
func checkCharset(items []model.Item) error {
	if garbled, _ := commonest(items, func(item model.Item) bool { return isGarbled(item["title"].Text) }); garbled {
		return errGarbled
	}
	return nil
}

func isGarbled(text string) bool {
	const stray = 2
	damaged, sound := model.Damage(text)
	return damaged > stray && damaged > sound/8
}

// complete adds what a draft's values show that it needs, and returns its items. The document is nil if the page is JSON.
func (s Site) complete(d *Draft, doc *document, listed []listItem) []model.Item {
	items := d.read(s)
	lang := languageOf(items, doc)
	country := countryOf(s.Page.URL.Hostname(), lang)
	items = s.setLocale(d, items, country)
	items = s.setTimezone(d, items, country, lang)
	if s.resolveYear(d, items) {
		items = d.read(s)
	}
	if doc != nil {
		items = s.checkStated(d, doc, items)
	}
	if link := d.field("url"); link != nil && link.Template == "" {
		if link.DropParams = passingParameters(items, doc); link.DropParams != nil {
			items = d.read(s)
		}
	}
	d.setKey(items, listed)
	s.addLabels(d, sharedLabels(listed))
	return items
}

// builtInFormat tells a feed or a sitemap by its opening.
func builtInFormat(body []byte) config.Format {
	start := strings.ToLower(string(body[:min(len(body), 4096)]))
	start, _, _ = strings.Cut(start, "<html")
	has := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(start, sign) })
	}
	switch start = strings.TrimSpace(start); {
	case strings.HasPrefix(start, "{") && has("jsonfeed.org"), strings.HasPrefix(start, "<") && has("<rss", "<feed ", "<feed>", "<feed\n", "<feed\r", "<feed\t", ":feed ", "<rdf:rdf"):
		return config.Feed
	case strings.HasPrefix(start, "<") && has("<urlset", "<sitemapindex"):
		return config.Sitemap
	default:
		return ""
	}
}

func wholeJSON(body []byte) (gjson.Result, bool) {
	text := string(bytes.TrimSpace(body))
	if text == "" || text[0] == '<' {
		return gjson.Result{}, false
	}
	if loosejson.IsLines(text) {
		var lines []string
		for line, err := range loosejson.Lines(text) {
			if err != nil || len(lines) == sampledRecords {
				break
			}
			lines = append(lines, line.Raw)
		}
		return gjson.Parse("[" + strings.Join(lines, ",") + "]"), true
	}
	data, err := loosejson.Reply(text)
	if err != nil && (text[0] == '{' || text[0] == '[') {
		data, err = loosejson.First(text)
	}
	return data, err == nil && data.Type == gjson.JSON
}

// Items reads a page as a run of the source would.
func Items(source *config.Source, page *model.Page) ([]model.Item, error) {
	reader, err := extract.New(source)
	if err != nil {
		return nil, err
	}
	list, err := reader.ListInParts(page, nil, 0)
	if err == nil {
		err = list.Gather()
	}
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}

// mainList returns a draft for the best list that selectors can describe, and its items.
func (doc *document) mainList(pagers []*node) (*Draft, []listItem) {
	const mostTried = 4
	lists := slices.DeleteFunc(doc.lists(pagers), func(l *list) bool { return !l.plausible })
	for _, l := range lists[:min(len(lists), mostTried)] {
		listed := l.listItems()
		d := &Draft{Format: config.HTML, Fields: fieldsOf(listed)}
		if d.Items, _ = doc.itemsSelector(elementsOf(listed)); d.Items != "" && d.has("title") {
			return d, listed
		}
	}
	return nil, nil
}

// beats reports whether the data is a better source than the list that the page shows. Data outlives a
// redesign, so it wins if it has the same items and says all that the page does. A shop's data may count in cents, say.
func (l *dataList) beats(shown *Draft, site Site) bool {
	items := l.draft.read(site)
	if shown == nil || len(items) == 0 {
		return len(items) > 0
	}
	byTitle := map[string]model.Item{}
	for _, item := range items {
		byTitle[value.Collapse(item["title"].Text)] = item
	}
	listed := shown.read(site)
	found, agreed := 0, 0
	for _, item := range listed {
		if twin := byTitle[item["title"].Text]; twin != nil {
			found++
			if (!shown.has("url") || twin["url"] == item["url"]) && (!shown.has("price") || twin["price"] == item["price"]) {
				agreed++
			}
		}
	}
	if found == 0 {
		return l.recorded && l.draft.has("url") && len(shown.Fields) <= 2 && len(items) >= len(listed)
	}
	return 10*agreed >= 9*len(listed) && 2*len(listed) >= len(items) &&
		!slices.ContainsFunc(shown.Fields, func(f Field) bool { return !l.draft.has(f.Name) })
}
