package collect

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"sujip/internal/config"
	"sujip/internal/extract"
	"sujip/internal/model"
	"sujip/internal/verdict"
)

const (
	// placeholderRows is how many rows without a key a page may have and still have no items: "no results" is often such a row.
	placeholderRows = 2
	// sentFrame is how much of its outline is remembered for a list that may be empty.
	sentFrame = 64
)

// listEnd tells the pages of a list from what a site gives in their place, and describes how the pages ran out.
// Whether that shows the list's end is for the verdict.
type listEnd struct {
	*startURL
	report *report
	seen   model.KeySet

	// last is the latest page that had items, and lastIDs names them.
	last    *model.Page
	lastIDs []string
	// first is the size of the first page; smallest and largest are those of the pages before the last.
	first, smallest, largest int
	total, repeats           int
	closed                   bool // the last page had a closing tag
	// asked is the address that has been asked for once more, and askedAfter how many items had come by then.
	asked      string
	askedAfter int
}

// examine returns a page's items, or else what stood in its place, or the fault that it was not read for.
func (l *listEnd) examine(page *listPage, err error) ([]listItem, *model.End, error) {
	read := &l.report.read
	later := read.Pages > 0 && !page.part
	if err != nil {
		end, err := l.failed(page, err, later)
		return nil, end, err
	}
	if page.gone {
		return nil, l.describe(page, model.NoNext), nil
	}
	listItems := l.rules.identify(page.items, l.identity, page.address)
	interstitial, empty := l.emptiness(page, listItems)
	if interstitial != "" && read.Pages > 0 {
		end, err := l.refused(page, interstitialFault(interstitial), "a "+string(interstitial)+" page", later)
		return nil, end, err
	} else if empty {
		read.Interstitial, listItems = interstitial, nil
	}
	var end *model.End
	switch {
	case page.part:
		return listItems, nil, nil
	case later:
		end = l.laterPage(page, listItems)
	case len(listItems) == 0 && read.Interstitial == "":
		end = l.emptyFirstPage(page)
	}
	if end == nil && l.brokenOff(page, len(listItems)) {
		end = l.describe(page, model.BrokenOff)
	}
	if end != nil {
		return nil, end, nil
	}
	if page.flaw != nil {
		l.report.fail(page.address, page.flaw)
	}
	l.record(page, listItems)
	return listItems, nil, nil
}

// failed is examine for a page that could not be fetched or parsed.
func (l *listEnd) failed(page *listPage, err error, later bool) (*model.End, error) {
	fault, isFault := errors.AsType[*model.Fault](err)
	if page.page != nil {
		// HTML in the place of a feed or of JSON is often an interstitial, which says more than the parser can.
		if interstitial := l.interstitialOf(page.page); interstitial == model.Challenge || interstitial == model.Login {
			return l.refused(page, interstitialFault(interstitial), "a "+string(interstitial)+" page", later)
		}
		if later && isFault && fault.Reason == model.Unreadable && !isPage(l.source) {
			end := l.describe(page, model.OtherPage)
			end.Seen = l.Config.Hide(model.Excerpt(strings.TrimSpace(l.reader.Evidence(page.page))))
			if said, ok := errors.AsType[replyErrors](fault.Cause); ok {
				if end.Seen = string(said); page.promised {
					end.Kind = model.ErrorReply
				}
			}
			return end, nil
		}
		l.report.odd = page.page
	}
	if !later || !isFault || fault.HTTPStatus == 0 || fault.HTTPStatus == http.StatusTooManyRequests {
		return nil, err
	}
	status := fmt.Sprintf("HTTP %d", fault.HTTPStatus)
	end, err := l.refused(page, err, status, later)
	usual := missing(fault) || fault.HTTPStatus == http.StatusBadRequest
	known := slices.ContainsFunc(l.history.Baseline.End.Answers, func(a model.Answer) bool { return a.Kind == model.NotFound })
	// A page that the one before it linked to was promised, so its absence is an error until it is known to be none.
	if usual && (end != nil || known || !page.promised) {
		end, err = l.describe(page, model.NotFound), nil
		end.Seen = status
	}
	return end, err
}

// refused lets an error or an interstitial end a list only where no more items were due. Otherwise it keeps its own reason.
func (l *listEnd) refused(page *listPage, err error, seen string, later bool) (*model.End, error) {
	end := l.describe(page, model.Refused)
	if end.Seen = seen; later && l.shown(end) {
		return end, nil
	}
	l.report.odd = cmp.Or(page.page, l.report.odd)
	return nil, err
}

// laterPage returns nil for a page that carries the list on.
func (l *listEnd) laterPage(page *listPage, listItems []listItem) *model.End {
	if to := l.redirected(page); to != nil {
		end := l.describe(page, model.Redirected)
		end.Seen = l.Config.Hide(to.Redacted())
		return end
	}
	var fresh, keyless, again, onLast int
	last := make(model.KeySet, len(l.lastIDs))
	for _, id := range l.lastIDs {
		last.Add(id)
	}
	for i := range listItems {
		switch e := &listItems[i]; {
		case l.seen.Has(e.id):
			if again++; last.Has(e.id) {
				onLast++
			}
		case e.rejected != nil && e.listed.Key == "" || l.found(e.Item) == 0:
			keyless++
		default:
			fresh++
		}
	}
	switch {
	case (fresh > 0 || keyless > placeholderRows) && page.overLimit:
		return l.describe(page, model.OverLimit)
	case fresh > 0 || keyless > placeholderRows || page.repeated:
		return nil
	case again == 0 || again < min(len(l.lastIDs), cmp.Or(l.smallest, len(l.lastIDs))): // pinned rows at most
		end := l.describe(page, model.OtherPage)
		frame, _ := parsing(l.Collector, func() (*extract.Frame, error) { return l.reader.ListFrame(l.last), nil })
		if frame != nil && page.parsed != nil {
			end.Answer, end.Seen = l.reader.Answer(frame, page.parsed)
			end.Seen = l.Config.Hide(end.Seen)
		}
		// Some APIs name a next page for ever, so it only counts after a full page, and where the list has not ended so before.
		known := slices.ContainsFunc(l.history.Baseline.End.Answers, func(a model.Answer) bool { return a.Kind == end.Kind })
		if page.promised && page.more && !known && l.smallest > 0 && len(l.lastIDs) >= l.smallest {
			end.More = l.saysMore(page, true)
		}
		return end
	case onLast < again:
		return l.describe(page, model.EarlierAgain)
	}
	end := l.describe(page, model.LastAgain)
	end.More = l.saysMore(page, true)
	return end
}

// emptyFirstPage describes the first page of a list that may be empty, where the list's frame is known.
func (l *listEnd) emptyFirstPage(page *listPage) *model.End {
	outline := l.history.Baseline.End.Frame
	if l.source.Expect.MinItems > 0 || len(outline) == 0 || page.parsed == nil {
		return nil
	}
	end := l.describe(page, model.OtherPage)
	if end.Answer, end.Seen = l.reader.Answer(&extract.Frame{Outline: outline}, page.parsed); end.Kind == model.EmptyList {
		return nil
	}
	end.Seen = l.Config.Hide(end.Seen)
	return end
}

// redirected returns where a later page led, if that is no page of the list. A list may move its pages
// to another form of URL, or show them all at one.
func (l *listEnd) redirected(page *listPage) *url.URL {
	asked, err := url.Parse(page.address)
	if err != nil || page.page == nil || l.last == nil || page.clicked {
		return nil
	}
	to := page.page.URL
	samePath := func(other *url.URL) bool { return strings.Trim(to.Path, "/") == strings.Trim(other.Path, "/") }
	if page.token != "" && strings.Contains(to.RequestURI(), page.token) || page.token == "" && strings.ContainsAny(to.RequestURI(), "0123456789?") ||
		samePath(asked) || samePath(l.last.URL) {
		return nil
	}
	return to
}

// brokenOff reports whether a page stops before its closing tag, where the list's pages have one.
func (l *listEnd) brokenOff(page *listPage, items int) bool {
	if page.page == nil || page.page.Rendered || !isPage(l.source) || items == 0 {
		return false
	}
	wasClosed, closed := l.closed, extract.HasClosingTag(page.page)
	if l.last == nil {
		// A site may also stop writing the tag, so a first page must show its loss as well.
		reads := l.history.Baseline.Reads
		wasClosed = l.history.Baseline.End.Closed && len(reads) > 0 &&
			(items < reads[len(reads)-1].FirstPage || !bytes.HasSuffix(bytes.TrimSpace(page.page.Body), []byte(">")))
		l.report.read.Closed = closed
	}
	if wasClosed && !closed && (!l.Accept || l.asked != page.address) {
		return true
	}
	l.closed = closed
	return false
}

// record notes a page that belongs to the list.
func (l *listEnd) record(page *listPage, listItems []listItem) {
	if l.last == nil && len(listItems) > 0 {
		l.first = len(listItems)
		if l.total = page.Total; l.source.Pages != nil && l.source.Pages.Total != "" && l.total < len(listItems)/2+1 {
			l.total = 0
			l.report.note(page.address, model.Faultf(model.FieldEmpty, "`pages.total` gives no number of items on the first page, so it is not used: correct its selector"))
		}
		if l.source.Expect.MinItems == 0 && l.queue != nil && page.page != nil {
			if frame, _ := parsing(l.Collector, func() (*extract.Frame, error) { return l.reader.ListFrame(page.page), nil }); frame != nil {
				l.report.read.Frame = frame.Outline[:min(len(frame.Outline), sentFrame)]
			}
		}
	}
	if size := len(l.lastIDs); size > 0 && !page.repeated {
		l.smallest, l.largest = min(cmp.Or(l.smallest, size), size), max(l.largest, size)
	}
	l.last, l.lastIDs = page.page, l.lastIDs[:0]
	if l.source.Pages != nil {
		for i := range listItems {
			l.lastIDs = append(l.lastIDs, listItems[i].id)
		}
	}
}

// saysMore returns how the reply itself says that there is more, if it is the last that `pages` leads to.
func (l *listEnd) saysMore(page *listPage, isLast bool) string {
	if !isLast || l.source.Pages == nil || page.part {
		return ""
	}
	if extract.NextLink(page.header.Values) != "" {
		return "Link: rel=next"
	}
	if page.parsed == nil {
		return ""
	}
	return page.parsed.SaysMore()
}

// after returns what ends the list at a page whose items have been taken, if anything does.
func (l *listEnd) after(page *listPage, repeats int, more string) *model.End {
	if page.part && page.capped {
		return l.describe(page, model.OverLimit)
	}
	if l.source.Pages == nil || page.part || page.brokeOff {
		return nil
	}
	if page.repeated {
		repeats = 0
	}
	l.repeats += repeats
	// Pinned rows are no part of a total. They come again on every page, or make the first one longer.
	if pinned := max(repeats, l.first-cmp.Or(l.smallest, l.first)); l.total > 0 && l.report.read.Tally.Items-pinned >= l.total {
		return l.describe(page, model.TotalReached)
	}
	if page.more {
		return nil
	}
	end := l.describe(page, model.NoNext)
	if end.More, end.Link = more, l.Config.Hide(page.Link); page.Script != "" {
		end.Kind, end.Seen = model.ScriptOnly, l.Config.Hide(page.Script)
	}
	return end
}

func (l *listEnd) describe(page *listPage, kind model.AnswerKind) *model.End {
	end := &model.End{Answer: model.Answer{Kind: kind}, URL: l.Config.Hide(config.WithFragment(page.address, l.identity.fragment)),
		LastPage: len(l.lastIDs), Smallest: l.smallest, Largest: l.largest, Total: l.total, Repeats: l.repeats}
	if countsPages(l.source) {
		end.Step, end.ByItems = int(l.source.Pages.Step), l.source.Pages.Step == config.StepItems
	}
	return end
}

func (l *listEnd) shown(end *model.End) bool {
	read := l.report.read
	read.End = end
	return verdict.EndShown(&verdict.Case{Plan: &l.start.Plan, Read: &read, History: l.history})
}

// askAgain has the frontier repeat its last request, once, where the answer does not show the list's end.
func (l *listEnd) askAgain(end *model.End, page *listPage, pages frontier) bool {
	if l.shown(end) {
		return false
	}
	items := l.report.read.Tally.Items
	// A link that calls a script will do so again.
	if end.Kind != model.ScriptOnly && (l.asked == "" || l.askedAfter != items) && pages.again(end.Kind == model.NoNext) {
		l.asked, l.askedAfter = page.address, items
		return true
	}
	l.report.odd = cmp.Or(page.page, l.last)
	return false
}
