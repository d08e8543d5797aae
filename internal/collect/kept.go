package collect

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"unsafe"

	"github.com/zeebo/xxh3"

	"sujip/internal/config"
	"sujip/internal/extract"
	"sujip/internal/fetch"
	"sujip/internal/fetch/warc"
	"sujip/internal/model"
)

var errUnkept = model.Faultf(model.Unreadable, "a page that it leads to was not kept")

// revealed puts today's secrets back into a kept page, so that its items get the keys that a run gives them.
func (j *job) revealed(kept *warc.Page) *warc.Page {
	for _, address := range []*string{&kept.URL, &kept.Asked} {
		*address = j.Config.Reveal(j.source, j.Config.Unhide(*address))
	}
	body := unsafe.String(unsafe.SliceData(kept.Body), len(kept.Body)) // as in keep
	if revealed := j.Config.Reveal(j.source, body); revealed != body {
		kept.Body = []byte(revealed)
	}
	return kept
}

func pageOf(kept *warc.Page) (*model.Page, error) {
	address, err := url.Parse(kept.URL)
	if err != nil {
		return nil, model.Faultf(model.Unreadable, "the kept page's URL cannot be read") // the error would quote its secrets
	}
	return &model.Page{URL: address, ContentType: kept.ContentType, Body: kept.Body, Fetched: kept.Fetched, Rendered: kept.Rendered}, nil
}

// eachPart calls fn with the items of a kept list page: once, or for each part of a large file.
// Apart is that of its start URL's identity.
func (j *job) eachPart(kept *warc.Page, apart string, fn func(*listPage, []listItem) (more bool)) error {
	page, err := pageOf(kept)
	if err != nil {
		return err
	}
	set := map[string]string{}
	if len(j.source.URLs) == 1 { // there is no doubt which start URL's new constants are meant
		maps.Copy(set, j.source.URLs[0].Set)
	}
	maps.Copy(set, kept.List.Set)
	updatePassed(j.source, set)
	list, err := j.reader.ListInParts(page, set, kept.List.Before)
	if err != nil {
		return err
	}
	for _, output := range j.source.Outputs {
		// The levels of `via` are not read again, so a field that has since been added to one is not known.
		if _, passed := set[output.Name]; output.InVia && !passed {
			for _, item := range list.Items {
				item[output.Name] = model.Value{State: model.Unread}
			}
		}
	}
	s := &startURL{job: j, from: config.StartURL{Set: set}, identity: startIdentity{Identity: j.source.Identity, apart: apart}}
	read := &listPage{address: cmp.Or(kept.List.Address, kept.Asked), page: page, parsed: list.Page, items: list.Items, Paging: list.Paging}
	listItems := j.rules.identify(list.Items, s.identity, read.address)
	if _, empty := s.emptiness(read, listItems); empty {
		listItems = nil
	}
	if !fn(read, listItems) || list.Rest == nil {
		return nil
	}
	for items, err := range list.Rest {
		if err != nil || !fn(read, j.rules.identify(items, s.identity, read.address)) {
			return err
		}
	}
	return nil
}

// updatePassed brings what the levels of `via` once passed down into line with today's fields. A value moves to its
// field's new name, and goes if it is not of the field's new type.
func updatePassed(source *config.Source, set map[string]string) {
	for _, output := range source.Outputs {
		text, passed := set[output.Name]
		if !passed {
			text, passed = set[output.Was]
		}
		switch {
		case !output.InVia || !passed:
		case text == "" || extract.IsStoredForm(output.Type, text):
			set[output.Name] = text
		default:
			delete(set, output.Name)
		}
	}
}

// keptDetails is a Fetcher of the newest kept page for each URL. It holds where they are, and none of their text.
type keptDetails struct {
	job   *job
	kept  *warc.Reader
	byURL map[xxh3.Uint128]keptDetail
	used  int
}

type keptDetail struct {
	warc.Location
	// earlier is the page before it that had another body, if there is one.
	earlier *warc.Location
	fetched int64
	body    uint32
	used    bool
}

func newKeptDetails(j *job, kept *warc.Reader) *keptDetails {
	return &keptDetails{job: j, kept: kept, byURL: map[xxh3.Uint128]keptDetail{}}
}

func (k *keptDetails) reset() { clear(k.byURL) }

// add takes the pages of the newest run first.
func (k *keptDetails) add(entry warc.Entry) {
	if entry.List != nil {
		return
	}
	id, at, body := xxh3.HashString128(entry.Asked), entry.Fetched.UnixMicro(), model.Hash(entry.Body)
	switch detail := k.byURL[id]; {
	case at > detail.fetched:
		k.byURL[id] = keptDetail{Location: entry.Location, fetched: at, body: body}
	case detail.earlier == nil && body != detail.body:
		detail.earlier = new(entry.Location)
		k.byURL[id] = detail
	}
}

// stepBack puts a detail's earlier page in the place of one that could not be used, and reports whether there was one.
func (k *keptDetails) stepBack(address string) bool {
	id := k.idOf(address)
	detail := k.byURL[id]
	if detail.earlier != nil {
		k.byURL[id] = keptDetail{Location: *detail.earlier, used: true}
	}
	return detail.earlier != nil
}

func (k *keptDetails) idOf(address string) xxh3.Uint128 {
	return xxh3.HashString128(k.job.concealURL(address))
}

// use returns the run that kept a detail, or nil.
func (k *keptDetails) use(address string) *model.KeptRun {
	id := k.idOf(address)
	detail, ok := k.byURL[id]
	if !ok {
		return nil
	}
	if !detail.used {
		detail.used, k.used = true, k.used+1
		k.byURL[id] = detail
	}
	return detail.Run()
}

// unused reports whether there are details that no item has led to.
func (k *keptDetails) unused() bool { return k.used < len(k.byURL) }

// awaits reports whether the address is one of those.
func (k *keptDetails) awaits(address string) bool {
	detail, ok := k.byURL[k.idOf(address)]
	return ok && !detail.used
}

func (k *keptDetails) Fetch(ctx context.Context, request fetch.Request) (*fetch.Response, error) {
	detail, ok := k.byURL[k.idOf(request.URL)]
	if !ok {
		return nil, errUnkept
	}
	kept, giveBack, err := k.kept.Borrow(ctx, detail.Location, int64(k.job.Config.Network.MaxBody))
	if err != nil {
		return nil, model.AsFault(err, model.Archive)
	}
	page, err := pageOf(k.job.revealed(kept))
	if err != nil {
		return nil, err
	}
	response := &fetch.Response{Page: page, Status: http.StatusOK, OnReturn: giveBack}
	if !request.Borrows {
		response.Return(true)
	}
	return response, nil
}
