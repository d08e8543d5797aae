package collect

import (
	"net/http"
	"time"

	"sujip/internal/model"
)

// validatorLife bounds how long a server that answers 304 by mistake can hide a change.
const validatorLife = 7 * 24 * time.Hour

// conditional reports whether a 304 for the first page could hide nothing.
func (w *walk) conditional() bool {
	s := w.source
	switch {
	case s.Method != http.MethodGet || s.Browser != nil || s.Mode == model.Append || w.copy != nil:
		return false
	case s.Mode == model.New:
		return true
	case s.Mode == model.Snapshot && (len(w.starts) > 1 || s.Since != nil):
		// The snapshot needs every start URL's items, and `since` drops rows while the page stays the same.
		return false
	}
	return s.Pages == nil && s.Detail == nil
}

// resumable reports whether the read before this one can be built upon.
func (w *walk) resumable() bool {
	return w.history.Resumable && w.history.Definition == w.source.Definition && !w.Backfill && !w.Accept
}

// validators returns those for the first page's request.
func (w *walk) validators() model.Validators {
	if w.conditional() && w.resumable() && time.Since(w.history.Validated) < validatorLife {
		return w.history.Validators
	}
	return model.Validators{}
}
