package collect

import (
	"context"
	"maps"

	"sujip/internal/config"
	"sujip/internal/extract"
	"sujip/internal/fetch"
	"sujip/internal/model"
)

// DetailReader reads further fields from a detail, before the declared ones, which may be made from them.
// It may fetch pages that the detail leads to.
type DetailReader func(ctx context.Context, page *model.Page, get func(context.Context, string) (*model.Page, error)) (model.Item, model.Interstitial, error)

// readDetail fetches and reads one item's own page. An interstitial comes with its fault. Siblings may be nil.
func (s *startURL) readDetail(ctx context.Context, e *listItem, alike *siblings) (got fetched, interstitial model.Interstitial) {
	read := func() (*extract.Detail, error) {
		detail, err := s.reader.Detail(got.page, e.Item)
		if err != nil {
			return nil, err
		}
		if detail.Interstitial == "" && alike != nil {
			got.looks = alike.look(s, e, got.page, detail)
		}
		detail.Page.Release()
		return detail, nil
	}
	var detail *extract.Detail
	rendered := s.source.Detail.Browser != nil
	if rendered {
		s.awaitSink(ctx)
	}
	// The slot is taken only for a page that leads to no other request, which would keep it for as long as a site likes.
	if (rendered || s.source.Detail.Frame == "") && s.detailReader == nil {
		request, slot := s.follow(e.detail), s.newSlot()
		defer slot.Leave()
		request.Slot, request.Borrows = slot, true
		response, err := s.detailFetcher().Fetch(ctx, request)
		if err != nil {
			return fetched{err: err}, ""
		}
		defer response.Release()
		got.page = response.Page
		if detail, got.err = read(); got.err == nil {
			response.Return(detail.Interstitial != "" || s.lacksField(detail.Item)) // such a page may become evidence
		}
	} else {
		s.awaitSink(ctx)
		if got.page, got.err = s.fetchDetail(ctx, e.detail); got.err != nil {
			return fetched{err: got.err}, ""
		}
		if s.detailReader != nil {
			detail, got.err = s.readFurther(ctx, got.page, e.Item)
		} else {
			detail, got.err = parsing(s.Collector, read)
		}
	}
	if got.err != nil {
		return got, ""
	}
	if got.item = detail.Item; detail.Interstitial != "" {
		got.err = interstitialFault(asRendered(detail.Interstitial, got.page))
	}
	return got, detail.Interstitial
}

func (s *startURL) detailFetcher() fetch.Fetcher {
	if s.keptDetails != nil {
		return s.keptDetails
	}
	if s.source.Detail.Browser != nil {
		return s.keeping(s.detailRenderer())
	}
	return s.keeping(s.session)
}

// fetchDetail returns the page that holds the detail's fields: that of its frame, if it has one.
func (s *startURL) fetchDetail(ctx context.Context, address string) (*model.Page, error) {
	page, err := fetch.Page(ctx, s.detailFetcher(), s.follow(address))
	if err != nil || s.source.Detail.Browser != nil || s.source.Detail.Frame == "" {
		return page, err
	}
	frame, err := parsing(s.Collector, func() (string, error) { return s.reader.Frame(page) })
	if err != nil || frame == "" {
		return page, err
	}
	return s.loadDetail(ctx, frame)
}

func (s *startURL) loadDetail(ctx context.Context, address string) (*model.Page, error) {
	if s.keptDetails != nil {
		return fetch.Page(ctx, s.keptDetails, s.follow(address))
	}
	if s.source.Detail.Browser != nil { // a page that the detail led to, for which the steps are not meant
		return fetch.Page(ctx, s.keeping(s.session.Through(s.renderer(config.Browser{}))), s.follow(address))
	}
	return fetch.Page(ctx, s.keeping(s.session), s.follow(address))
}

func (s *startURL) readFields(page *model.Page, item model.Item) (*extract.Detail, error) {
	return parsing(s.Collector, func() (*extract.Detail, error) { return s.reader.Detail(page, item) })
}

func (s *startURL) readFurther(ctx context.Context, page *model.Page, item model.Item) (*extract.Detail, error) {
	further, interstitial, err := s.detailReader(ctx, page, s.loadDetail)
	if err != nil || interstitial != "" {
		return &extract.Detail{Interstitial: interstitial}, err
	}
	item = maps.Clone(item)
	for name, v := range further {
		if v.IsSet() || !item[name].IsSet() {
			item[name] = v
		}
	}
	detail, err := s.readFields(page, item)
	if err != nil {
		return nil, err
	}
	for name, v := range further {
		if v.State == model.Unread && !detail.Item[name].IsSet() {
			detail.Item[name] = v
		}
	}
	// The further fields may have come from the data of what looks like a shell, so that counts for nothing here.
	return &extract.Detail{Item: detail.Item}, nil
}
