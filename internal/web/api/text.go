package api

import (
	"errors"
	"net/http"
	"strings"

	"sujip/internal/fetch/gate"
	"sujip/internal/web"
)

type textRequest struct {
	URL      string `json:"url"`
	Markdown bool   `json:"markdown,omitempty"`
}

func (s *server) text(w http.ResponseWriter, r *http.Request) error {
	request, err := readJSON[textRequest](r)
	if err != nil {
		return err
	}
	if strings.TrimSpace(request.URL) == "" {
		return invalid("give the page's url")
	}
	article, err := s.daemon.Text(r.Context(), request.URL, request.Markdown)
	if refusal, ok := errors.AsType[*gate.PublicError](err); ok {
		return textError(refusal)
	} else if err != nil {
		return err
	}
	return web.JSON(w, http.StatusOK, article)
}

// textError gives a failed fetch the same codes that a posting's has.
func textError(refusal *gate.PublicError) *web.Error {
	switch refusal.Kind {
	case gate.BadURL:
		return web.Errorf(http.StatusBadRequest, "jd_invalid_url", "%s", refusal)
	case gate.Denied:
		return web.Errorf(http.StatusUnprocessableEntity, "jd_access_denied", "%s", refusal)
	}
	return web.Errorf(http.StatusUnprocessableEntity, "jd_fetch_failed", "%s", refusal)
}
