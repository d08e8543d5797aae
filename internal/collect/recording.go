package collect

import (
	"bytes"
	"context"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"sujip/internal/config"
	"sujip/internal/extract"
	"sujip/internal/fetch"
	"sujip/internal/fetch/warc"
	"sujip/internal/model"
)

// recordedStarts is of how many start URLs a recording has the first page.
const recordedStarts = 3

// recording is a few of a source's pages, in memory.
type recording struct {
	mu    sync.Mutex
	pages []*warc.Page
}

func (r *recording) Bare() bool { return true }

func (r *recording) Add(page *warc.Page) {
	r.mu.Lock()
	defer r.mu.Unlock()
	page.Body, page.Gzip = bytes.Clone(page.Body), nil
	r.pages = append(r.pages, page)
}

// Note passes over a response that has no page to test with.
func (*recording) Note(string, int, time.Time) {}

// Record fetches the first page of a source's first few start URLs, and a few details of each. They hold no secret or cookie.
func (c *Collector) Record(ctx context.Context, source *config.Source) ([]*warc.Page, error) {
	j, err := c.prepareLook(ctx, source, true)
	if err != nil {
		return nil, err
	}
	pages := new(recording)
	j.keeper = pages
	for i := range min(len(j.starts), recordedStarts) {
		if j.source.Format == config.WholeSite {
			if _, err := j.startURL(i, nil).trySite(ctx, nil); err != nil {
				return nil, err
			}
			continue
		}
		j.keeper = nil // the way down through `via` is not recorded
		list, err := j.startURL(i, nil).firstList(ctx)
		if j.keeper = pages; err != nil {
			return nil, err
		}
		l := newListReader(list)
		page, err := l.firstPage(ctx, l.report, nil)
		if err != nil {
			problem := c.problem(page.address, err, model.Unreadable)
			return nil, model.Faultf(problem.Reason, "%s: %s", problem.URL, problem.Message)
		}
		l.keepList(page, 0)
		l.try(ctx, page, true)
	}
	return pages.pages, ctx.Err()
}

// recordedDetails is a Fetcher of a recording's details, by the URLs that were asked for.
type recordedDetails map[string]*warc.Page

func (r recordedDetails) Fetch(_ context.Context, request fetch.Request) (*fetch.Response, error) {
	if r[request.URL] == nil {
		return nil, errUnkept
	}
	page, err := pageOf(r[request.URL])
	return &fetch.Response{Page: page, Status: http.StatusOK}, err
}

// RecordedList is what today's config makes of one recorded list page.
type RecordedList struct {
	Page *warc.Page
	Err  error
	Next string // what leads to the next page
	// Items is what a run would store. Those whose details were not recorded have only the list's values.
	Items []model.Item
}

// ReadRecording reads recorded pages, with no request and no database. It also returns the columns of their items.
func ReadRecording(ctx context.Context, options Options, source *config.Source, pages []*warc.Page) ([]RecordedList, []model.Column, error) {
	details, set := recordedDetails{}, map[string]string{}
	for _, page := range pages {
		if page.List == nil {
			details[page.Asked] = page
		} else {
			maps.Copy(set, page.List.Set)
		}
	}
	var err error
	if source.URLSQL != "" {
		maps.DeleteFunc(set, func(name, _ string) bool {
			return slices.ContainsFunc(source.Outputs, func(o config.Output) bool { return o.Name == name })
		})
		if source, err = source.WithColumns(slices.Sorted(maps.Keys(set))); err != nil {
			return nil, nil, err
		}
	}
	j := &job{Collector: New(options), source: source, start: &model.Start{Plan: PlanOf(source)}, keptDetails: details}
	if j.reader, err = extract.New(source.OfPages()); err != nil {
		return nil, nil, err
	}
	if options.DetailReader != nil && source.Detail != nil {
		j.detailReader = options.DetailReader(source)
	}
	var lists []RecordedList
	for _, page := range pages {
		if j.rules = newRules(source, page.Fetched, false); source.Format == config.WholeSite {
			list := RecordedList{Page: page}
			if _, item, err := j.siteItem(page); item != nil {
				list.Items = []model.Item{j.masked(item)}
			} else {
				list.Err = err
			}
			lists = append(lists, list)
		} else if page.List != nil {
			lists = append(lists, (&startURL{job: j}).readRecorded(ctx, page, details))
		}
	}
	return lists, j.start.Plan.Columns, ctx.Err()
}

func (s *startURL) readRecorded(ctx context.Context, recorded *warc.Page, details recordedDetails) RecordedList {
	list, seen := RecordedList{Page: recorded}, model.KeySet{}
	var page *listPage
	var listItems []listItem
	// The first part of a large file is test enough.
	list.Err = s.eachPart(recorded, "", func(read *listPage, first []listItem) bool {
		page, listItems, list.Next = read, first, read.Next+read.Cursor
		return false
	})
	for _, e := range listItems {
		at := listed
		if s.source.Detail != nil && e.rejected == nil {
			if e.detail = detailURL(page.page, e.Item[s.source.Detail.From]); details[e.detail] != nil {
				if got, _ := s.readDetail(ctx, &e, nil); got.err == nil {
					e.Item, at = got.item, detailed
				}
			}
		}
		isNew := seen.Add(e.id) || s.source.Mode.KeepsIdentical(s.source.Key)
		if isNew && s.rules.lacks(e.Item, at) == nil && !s.rules.older(e.Item) && !s.rules.unwanted(e.Item, at) {
			list.Items = append(list.Items, s.shownChildren(s.masked(e.Item)))
		}
	}
	return list
}
