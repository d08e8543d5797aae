package collect

import (
	"context"
	"errors"
	"slices"

	"sujip/internal/config"
	"sujip/internal/model"
)

// RepairPages is what a repair works from: a start URL's first page, and ways to see more of the source.
type RepairPages struct {
	Source *config.Source
	Set    map[string]string // the start URL's constants
	Page   *model.Page
	Usual  int // the items on that page at its last ok read, or 0
	// Detail fetches an item's own page. It is nil where details are not to be looked at.
	Detail func(ctx context.Context, url string) (*model.Page, error)
	// Other fetches the first page of another start URL, which a repair must not break. It may be nil.
	Other func(ctx context.Context) (*model.Page, error)
}

// LookForRepair fetches the first page of the first start URL that is not ok, or else of the first.
// If saved is not nil it stands for that page, and nothing is fetched.
func (c *Collector) LookForRepair(ctx context.Context, source *config.Source, saved []byte) (*RepairPages, error) {
	if len(source.Command) > 0 || source.External {
		return nil, errors.New("its records come from a program, not from a page: change its `fields` by hand")
	}
	j, err := c.prepareLook(ctx, source, saved == nil)
	if err != nil {
		return nil, err
	}
	j.recallHistories(ctx)
	s := j.startURL(max(0, slices.IndexFunc(j.start.Targets, func(t model.Target) bool { return j.histories.Of(t).Broken })), nil)
	if saved == nil {
		if s, err = s.firstList(ctx); err != nil {
			return nil, err
		}
	}
	first, err := s.pageAsItIs(ctx, saved)
	if err != nil {
		return nil, err
	}
	pages := s.repairPages(first, saved == nil)
	if saved != nil {
		pages.Other = nil
	}
	return pages, nil
}

// pageAsItIs fetches the first page in full, and returns it even if the source can no longer read it.
func (s *startURL) pageAsItIs(ctx context.Context, saved []byte) (*model.Page, error) {
	s.history.Validators = model.Validators{}
	page, err := s.firstPage(ctx, &report{startURL: s}, saved)
	switch {
	case page != nil && page.page != nil:
		return page.page, nil
	case err == nil:
		return nil, errors.New("the start URL gave no page")
	default:
		return nil, err
	}
}

func (s *startURL) repairPages(first *model.Page, withDetails bool) *RepairPages {
	pages := &RepairPages{Source: s.source, Set: s.from.Set, Page: first}
	if reads := s.history.Baseline.Reads; len(reads) > 0 {
		pages.Usual = reads[len(reads)-1].FirstPage
	}
	if withDetails {
		pages.Detail = s.fetchDetail
	}
	other := -1
	for i, target := range s.start.Targets {
		if i != s.index && (other < 0 || s.histories[s.start.Targets[other].ID].Broken && !s.histories[target.ID].Broken) {
			other = i
		}
	}
	if other >= 0 && s.branch == nil {
		pages.Other = func(ctx context.Context) (*model.Page, error) { return s.job.startURL(other, nil).pageAsItIs(ctx, nil) }
	}
	return pages
}
