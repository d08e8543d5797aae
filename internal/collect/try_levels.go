package collect

import (
	"context"
	"errors"
	"strings"

	"sujip/internal/config"
)

// triedLinks is how many of a level's links a trial follows at most, to find a list that is not empty.
const triedLinks = 3

// tryLevels reads the first page of each level, and then that of a list. A saved page leads nowhere, so it ends at the first.
func (s *startURL) tryLevels(ctx context.Context, saved []byte) (*Trial, error) {
	if len(s.levels) == 0 {
		return s.tryFirstPage(ctx, saved)
	}
	return newViaReader(s).tryFrom(ctx, 0, levelLink{url: s.from.URL}, saved)
}

func (v *viaReader) tryFrom(ctx context.Context, level int, link levelLink, saved []byte) (*Trial, error) {
	s := v.open(level, link)
	own, err := s.tryFirstPage(ctx, saved)
	if err != nil {
		return nil, err
	}
	if own.URL, own.list = v.Config.Hide(link.url), s; level == len(v.levels) {
		return own, nil
	}
	own.Level, own.Read.Hint = level+1, levelHint(s.source, level)
	for _, item := range own.Items {
		url := item["url"]
		url.Text = strings.ReplaceAll(url.Text, config.PageMark, placeholder)
		item["url"] = url
	}
	best := own
	for i := 0; i < min(len(s.branch.links), triedLinks) && saved == nil; i++ {
		below, err := v.tryFrom(ctx, level+1, s.branch.links[i], nil)
		if err != nil {
			return nil, err
		}
		below.Above = append([]*Trial{own}, below.Above...)
		if below.Level == 0 && below.Read.Tally.Items > 0 {
			return below, nil
		} else if i == 0 {
			best = below
		}
	}
	return best, nil
}

// firstList returns the list that a repair looks at: the start URL's own, or one that its levels lead to.
func (s *startURL) firstList(ctx context.Context) (*startURL, error) {
	if len(s.levels) == 0 {
		return s, nil
	}
	trial, err := s.tryLevels(ctx, nil)
	if err != nil {
		return nil, err
	}
	if trial.Level > 0 {
		return nil, errors.New(trial.Read.Hint)
	}
	return trial.list, nil
}
