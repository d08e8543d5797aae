package api

import (
	"net/http"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"sujip/internal/app"
	"sujip/internal/html/content"
	"sujip/internal/web"
)

// route is served and documented from this one entry.
type route struct {
	method, path string
	handle       func(http.ResponseWriter, *http.Request) error
	id, summary  string
	query        []parameter
	body         reflect.Type
	replies      []reply
}

// reply is an answer of a route, beside the errors that any route may give.
type reply struct {
	status      int
	description string
	json        reflect.Type
	media       string // for one that is not JSON
}

func gives[T any](status int, description string) reply {
	return reply{status: status, description: description, json: reflect.TypeFor[T]()}
}

func fails(status int, description string) reply { return gives[web.ErrorReply](status, description) }

func textParameter(name, description string) parameter {
	return parameter{Name: name, In: "query", Description: description, Schema: &jsonschema.Schema{Type: "string"}}
}

func limitParameter(usual, most int) parameter {
	return parameter{Name: "limit", In: "query", Description: "The most to give. A greater number counts as the maximum.",
		Schema: &jsonschema.Schema{Type: "integer", Minimum: new(1.0), Maximum: new(float64(most)), Default: marshal(usual)}}
}

func (s *server) routes() []route {
	var (
		cursor   = textParameter("cursor", "The `next` of the page before.")
		ofSource = textParameter("source", "Only this source's.")
		ofParent = textParameter("parent", "In a table of children, only those of the row with this _id.")
		search   = textParameter("q", "Only rows whose text fields have all these words, in any order and case, whole or as parts of words.")
		where    = textParameter("where", "Only rows that meet a condition, such as `price < 50000 and title ~ oat`.")
		sort     = textParameter("sort", "A field to sort by, after a minus for the greatest first. Rows with no value come last.")
		afterRun = textParameter("after_run", "Only rows that a run after this one added or changed.")
		order    = textParameter("order", "In place of sort: by when a row was first stored. With neither, the oldest come first.")

		badQuery = fails(http.StatusBadRequest, "`invalid_arguments`")
		unknown  = fails(http.StatusNotFound, "`not_found`")
		badURL   = fails(http.StatusBadRequest, "`invalid_arguments` or `jd_invalid_url`")
	)
	afterRun.Schema = &jsonschema.Schema{Type: "integer", Minimum: new(0.0)}
	search.Schema.MaxLength = new(app.MaxSearch)
	order.Schema.Enum = []any{"oldest", "newest"}

	return append(s.postingRoutes(), []route{{
		method: http.MethodGet, path: "/api/sources", handle: s.sources, id: "listSources", summary: "List the sources and how they stand",
		replies: []reply{gives[sourceList](http.StatusOK, "Every source, in the config's order.")},
	}, {
		method: http.MethodPost, path: "/api/sources", handle: s.addSource, id: "addSource", summary: "Write a source into the config",
		body: reflect.TypeFor[map[string]any](),
		replies: []reply{
			gives[addedSource](http.StatusCreated, "The source is in force. The body had its `url`, and any other keys of a source that are safe."),
			badQuery, fails(http.StatusForbidden, "`edit_off`"), fails(http.StatusConflict, "`config_changed`"),
			fails(http.StatusUnprocessableEntity, "`not_added`: the page gave no items, or the file cannot be written"),
		},
	}, {
		method: http.MethodPost, path: "/api/sources/{name}/runs", handle: s.startRun, id: "startRun", summary: "Start a run",
		replies: []reply{
			gives[startedRun](http.StatusAccepted, "The run goes on in the background."), unknown,
			fails(http.StatusConflict, "`already_running`"), fails(http.StatusUnprocessableEntity, "`external_source`"),
		},
	}, {
		method: http.MethodGet, path: "/api/runs", handle: s.runs, id: "listRuns", summary: "List runs",
		query:   []parameter{ofSource, limitParameter(defaultLimit, maxLimit), cursor},
		replies: []reply{gives[runPage](http.StatusOK, "A page of runs, newest first."), badQuery, unknown},
	}, {
		method: http.MethodGet, path: "/api/tables/{table}/rows", handle: s.rows, id: "listRows", summary: "List, search, filter or sort a table's rows",
		query:   []parameter{limitParameter(defaultLimit, maxLimit), cursor, search, where, afterRun, ofSource, ofParent, sort, order},
		replies: []reply{gives[rowPage](http.StatusOK, "A page of rows."), badQuery, unknown},
	}, {
		method: http.MethodGet, path: "/api/tables/{table}/changes", handle: s.changes, id: "listChanges", summary: "List the changes to a table's rows",
		query:   []parameter{limitParameter(defaultLimit, maxLimit), cursor},
		replies: []reply{gives[changePage](http.StatusOK, "A page of fields that took a new value, newest first."), badQuery, unknown},
	}, {
		method: http.MethodPost, path: "/api/text", handle: s.text, id: "readText", summary: "Read a page's main content",
		body: reflect.TypeFor[textRequest](),
		replies: []reply{
			gives[content.Article](http.StatusOK, "The content."), badURL,
			fails(http.StatusUnprocessableEntity, "`jd_access_denied` or `jd_fetch_failed`"),
		},
	}, {
		method: http.MethodPost, path: "/graphql", handle: s.graphQL, id: "graphql", summary: "Register and read postings by GraphQL",
		body:    reflect.TypeFor[graphRequest](),
		replies: []reply{gives[graphReply](http.StatusOK, "The result. Each of its errors has `extensions.code`."), badQuery},
	}, {
		method: http.MethodGet, path: web.FeedsPath + "{table}" + atomSuffix, handle: s.feed, id: "getFeed", summary: "Read a table as an Atom feed",
		query: []parameter{limitParameter(feedEntries, maxLimit), search, ofSource},
		replies: []reply{
			{status: http.StatusOK, description: "The newest rows.", media: atomType},
			{status: http.StatusNotModified, description: "The feed still has the ETag given in `If-None-Match`."}, badQuery, unknown,
		},
	}, {
		method: http.MethodGet, path: "/metrics", handle: s.metrics, id: "getMetrics", summary: "Read the Prometheus metrics",
		replies: []reply{{status: http.StatusOK, description: "The text format, version 0.0.4.", media: "text/plain"}},
	}, {
		method: http.MethodGet, path: "/openapi.json", handle: s.openAPI, id: "getOpenAPI", summary: "Read this document",
		replies: []reply{gives[map[string]any](http.StatusOK, "OpenAPI 3.1.")},
	}, {
		method: http.MethodGet, path: web.HealthPath, handle: s.health, id: "getHealth", summary: "Check that the process answers",
		replies: []reply{gives[health](http.StatusOK, "It does. This says nothing of the database or the sources.")},
	}, {
		method: http.MethodGet, path: "/readyz", handle: s.ready, id: "getReady", summary: "Check that the database can be written",
		replies: []reply{gives[health](http.StatusOK, "It could, a few seconds ago."), fails(http.StatusServiceUnavailable, "`unavailable`, with the cause")},
	}}...)
}
