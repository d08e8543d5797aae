package collect

import (
	"net/http"
	"time"

	"sujip/internal/model"
	"sujip/internal/verdict"
)

const (
	// validatorLife bounds how long a server that answers 304 by mistake can hide a change.
	validatorLife = 7 * 24 * time.Hour
	// A list that has not shown where it puts new items is read to its end after so many shortcuts running.
	blindShortcuts = 4
)

// conditional reports whether a 304 for the first page could hide nothing.
func (s *startURL) conditional() bool {
	source := s.source
	switch {
	case source.Method != http.MethodGet || source.Browser != nil || !source.Mode.FindsRows() || s.copy != nil:
		return false
	case s.identity.dated: // the validators are those of another day's request
		return false
	case s.branch != nil:
		return false
	case source.Mode.SkipsKnown():
		return true
	case len(source.Children) > 0 || source.HasFiles(): // nothing would show that someone has deleted some
		return false
	case source.Mode.Removes() && (len(s.starts) > 1 || source.Since != nil):
		// The snapshot needs every start URL's items, and `since` drops rows while the page stays the same.
		return false
	}
	return source.Pages == nil && source.Detail == nil
}

// gapless reports whether the table holds all that the read before this one saw, read as it would be today.
func (s *startURL) gapless() bool {
	return s.history.Resumable && s.history.Definition == s.source.Definition && s.current &&
		!s.histories[model.SourceHistory].RowsLost && !s.Backfill
}

// resumable reports whether the read before this one can be built upon.
func (s *startURL) resumable() bool { return s.gapless() && !s.Accept && !verdict.Recheck(s.history) }

// trustsHead reports whether, going by earlier reads, a list with nothing new at its head has nothing new at all.
func (s *startURL) trustsHead() bool {
	return s.history.Order == model.NewestFirst || s.history.Order == "" && s.history.Shortcuts < blindShortcuts
}

// validators returns those for the first page's request.
func (s *startURL) validators() model.Validators {
	// A refresh must be judged like a whole read, and a 304 leaves no page to keep.
	if s.refresh != nil || s.keeper != nil && s.keeper.Bare() {
		return model.Validators{}
	}
	if s.conditional() && s.resumable() && time.Since(s.history.Validated) < validatorLife &&
		s.history.MissedTo == 0 && (s.source.Pages == nil || s.trustsHead()) {
		return s.history.Validators
	}
	return model.Validators{}
}
