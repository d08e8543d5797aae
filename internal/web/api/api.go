// Package api is sujip's routes for programs: REST with its OpenAPI document, GraphQL, Atom and metrics.
package api

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/graph-gophers/graphql-go"

	"sujip/internal/app"
	"sujip/internal/model"
	"sujip/internal/posting"
	"sujip/internal/store"
	"sujip/internal/web"
)

type server struct {
	daemon  *app.Daemon
	version string
	started time.Time
	graph   *graphql.Schema
}

// New returns the API's routes. Every path that is not the API's goes to pages.
func New(d *app.Daemon, version string, pages http.Handler) http.Handler {
	s := &server{daemon: d, version: version, started: time.Now()}
	s.graph = s.newGraph()

	mux, methods := http.NewServeMux(), map[string][]string{}
	for _, route := range s.routes() {
		path := strings.TrimSuffix(route.path, atomSuffix) // a wildcard must be a whole segment
		methods[path] = append(methods[path], route.method)
		mux.HandleFunc(route.method+" "+path, func(w http.ResponseWriter, r *http.Request) {
			if err := route.handle(w, r); err != nil {
				s.explain(r.Context(), err).Send(w)
			}
		})
	}
	for path, allowed := range methods {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Allow", strings.Join(allowed, ", "))
			web.Errorf(http.StatusMethodNotAllowed, "method_not_allowed", "this route takes %s", strings.Join(allowed, " or ")).Send(w)
		})
	}
	for _, prefix := range []string{"/api/", web.FeedsPath} {
		mux.HandleFunc(prefix, func(w http.ResponseWriter, _ *http.Request) { noRoute().Send(w) })
	}
	mux.Handle("/", pages)
	return mux
}

func noRoute() *web.Error { return notFound("there is no such route: /openapi.json lists them") }

func notFound(message string) *web.Error {
	return web.Errorf(http.StatusNotFound, "not_found", "%s", message)
}

func invalid(format string, args ...any) *web.Error {
	return web.Errorf(http.StatusBadRequest, "invalid_arguments", format, args...)
}

// explain returns the reply for an error. One that is not the caller's to act on is also logged.
func (s *server) explain(ctx context.Context, err error) *web.Error {
	message := s.daemon.Config().Hide(err.Error())
	reply := func(status int, code string) *web.Error {
		return &web.Error{Status: status, Code: code, Message: message}
	}
	if known, ok := errors.AsType[*web.Error](err); ok {
		return reply(known.Status, known.Code)
	}
	if known, ok := errors.AsType[*posting.Error](err); ok {
		return reply(known.Status(), string(known.Code))
	}
	if _, ok := errors.AsType[*app.BadQuestion](err); ok {
		return invalid("%s", message)
	}
	switch {
	case errors.Is(err, app.ErrNoSource):
		return notFound("there is no such source: /api/sources lists them")
	case errors.Is(err, store.ErrNoTable):
		return notFound("sujip has no such table: /api/sources gives each source's")
	case errors.Is(err, app.ErrBadSearch):
		return invalid("q: %s", message)
	case errors.Is(err, app.ErrRunning):
		return reply(http.StatusConflict, string(model.AlreadyRunning))
	case errors.Is(err, app.ErrExternal):
		return reply(http.StatusUnprocessableEntity, "external_source")
	case errors.Is(err, app.ErrBusy), errors.Is(err, app.ErrStopping), ctx.Err() != nil:
		return reply(http.StatusServiceUnavailable, "unavailable")
	}
	s.daemon.Log.Error("a request failed", "error", message)
	return reply(http.StatusInternalServerError, "internal")
}
