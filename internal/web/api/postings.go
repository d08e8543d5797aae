package api

import (
	"cmp"
	"net/http"
	"net/url"
	"reflect"
	"strconv"

	"github.com/google/jsonschema-go/jsonschema"

	"sujip/internal/posting"
	"sujip/internal/web"
)

// maxPostings is the most in one page: each may have a body of posting.MaxText.
const maxPostings = 100

func (s *server) postingRoutes() []route {
	var (
		cursor    = textParameter("cursor", "The `next` of the page before.")
		workspace = textParameter("workspace", "By default the workspace with the empty name.")
		badQuery  = fails(http.StatusBadRequest, "`invalid_arguments`")
		badURL    = fails(http.StatusBadRequest, "`invalid_arguments` or `jd_invalid_url`")
		missing   = fails(http.StatusNotFound, "`jd_not_found`")

		status = textParameter("status", "Only those with this status.")
		search = textParameter("q", "Only those whose text or notes hold all of these words, in any order and case.")
		sort   = textParameter("sort", "`name` is by title. `deadline` gives the soonest first, then those with none, then those that have closed.")
		within = textParameter("closes_within", "Only those whose deadline is today, or at most so many days later.")
	)
	status.Schema, search.Schema.MaxLength = statusSchema(), new(posting.MaxSearch)
	sort.Schema.Enum, sort.Schema.Default = []any{posting.Latest, posting.ByName, posting.ByDeadline}, marshal(string(posting.Latest))
	within.Schema = &jsonschema.Schema{Type: "integer", Minimum: new(0.0)}
	return []route{{
		method: http.MethodPost, path: "/api/postings", handle: s.registerPosting, id: "registerPosting", summary: "Register a job posting",
		body: reflect.TypeFor[postingRequest](),
		replies: []reply{
			gives[onePosting](http.StatusCreated, "The posting was stored, or its row was updated."),
			gives[posting.Result](http.StatusOK, "The candidates to pick from, or the posting of a dry run. Nothing was stored."), badURL,
			fails(http.StatusUnprocessableEntity, "`jd_access_denied`, `jd_fetch_failed` or `jd_not_a_posting`"),
		},
	}, {
		method: http.MethodGet, path: "/api/postings", handle: s.postings, id: "listPostings", summary: "List a workspace's postings",
		query:   []parameter{workspace, status, search, within, sort, limitParameter(maxPostings, maxPostings), cursor},
		replies: []reply{gives[postingPage](http.StatusOK, "A page of postings."), badQuery},
	}, {
		method: http.MethodGet, path: "/api/postings/{id}", handle: s.posting, id: "getPosting", summary: "Get a posting",
		query:   []parameter{workspace},
		replies: []reply{gives[onePosting](http.StatusOK, "The posting."), missing},
	}, {
		method: http.MethodPatch, path: "/api/postings/{id}", handle: s.changePosting, id: "changePosting",
		summary: "Set a posting's status or notes, or correct its fields",
		query:   []parameter{workspace}, body: reflect.TypeFor[posting.Patch](),
		replies: []reply{gives[onePosting](http.StatusOK, "The posting as it now is."), badURL, missing},
	}, {
		method: http.MethodDelete, path: "/api/postings/{id}", handle: s.deletePosting, id: "deletePosting", summary: "Delete a posting",
		query:   []parameter{workspace},
		replies: []reply{{status: http.StatusNoContent, description: "It is gone."}, missing},
	}}
}

func statusSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "string", Enum: []any{posting.InProgress, posting.Completed}}
}

type postingRequest struct {
	URL       string `json:"url,omitempty" jsonschema:"The posting's page. With text it is only recorded, and is not fetched."`
	Text      string `json:"text,omitempty" jsonschema:"The posting's text, or a candidate's body."`
	Pick      int    `json:"pick,omitempty" jsonschema:"Which candidate, from 1."`
	Profile   string `json:"profile,omitempty" jsonschema:"An experience a line or paragraph, for the strategy."`
	Workspace string `json:"workspace,omitempty" jsonschema:"Whose posting it is. By default the workspace with the empty name."`
	DryRun    bool   `json:"dry_run,omitempty" jsonschema:"Store nothing."`
}

func (s *server) registerPosting(w http.ResponseWriter, r *http.Request) error {
	request, err := readJSON[postingRequest](r)
	if err != nil {
		return err
	}
	result, err := s.daemon.RegisterPosting(r.Context(), posting.Request{
		URL: request.URL, Text: request.Text, Pick: request.Pick, Profile: request.Profile, Workspace: request.Workspace, DryRun: request.DryRun,
	})
	if err != nil {
		return err
	}
	if result.Posting == nil || request.DryRun {
		return web.JSON(w, http.StatusOK, result)
	}
	place := url.URL{Path: r.URL.Path + "/" + strconv.FormatInt(*result.Posting.ID, 10)}
	if request.Workspace != "" {
		place.RawQuery = url.Values{"workspace": {request.Workspace}}.Encode()
	}
	w.Header().Set("Location", place.String())
	return web.JSON(w, http.StatusCreated, onePosting{*result.Posting})
}

type onePosting struct {
	Posting posting.Posting `json:"posting"`
}

// postingAt returns the workspace and the id that a request's URL names.
func postingAt(r *http.Request) (workspace string, id int64, err error) {
	query, err := readListing(r, 1)
	if err == nil {
		id, err = postingID(r.PathValue("id"))
	}
	return query.Get("workspace"), id, err
}

func postingID(text string) (int64, error) {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, &posting.Error{Code: posting.NotFound, Message: "this workspace has no such posting: an id is a whole number"}
	}
	return id, nil
}

func (s *server) posting(w http.ResponseWriter, r *http.Request) error {
	workspace, id, err := postingAt(r)
	if err != nil {
		return err
	}
	found, err := s.daemon.App().Posting(r.Context(), workspace, id)
	if err != nil {
		return err
	}
	return web.JSON(w, http.StatusOK, onePosting{*found})
}

func (s *server) changePosting(w http.ResponseWriter, r *http.Request) error {
	workspace, id, err := postingAt(r)
	if err != nil {
		return err
	}
	patch, err := readJSON[posting.Patch](r)
	if err != nil {
		return err
	}
	changed, err := s.daemon.App().ChangePosting(r.Context(), workspace, id, patch)
	if err != nil {
		return err
	}
	return web.JSON(w, http.StatusOK, onePosting{*changed})
}

func (s *server) deletePosting(w http.ResponseWriter, r *http.Request) error {
	workspace, id, err := postingAt(r)
	if err == nil {
		err = s.daemon.App().DeletePosting(r.Context(), workspace, id)
	}
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

type postingPage struct {
	Postings []posting.Posting `json:"postings"`
	Next     *string           `json:"next" jsonschema:"The cursor of the next page, or null on the last."`
}

func (s *server) postings(w http.ResponseWriter, r *http.Request) error {
	query, err := readListing(r, maxPostings)
	if err != nil {
		return err
	}
	q := posting.Query{
		Workspace: query.Get("workspace"), Status: posting.Status(query.Get("status")), Search: query.Get("q"),
		Sort: cmp.Or(posting.Sort(query.Get("sort")), posting.Latest), Limit: min(query.limit, maxPostings),
	}
	if text := query.Get("closes_within"); text != "" {
		days, err := strconv.Atoi(text)
		if q.ClosesWithin = &days; err != nil {
			return invalid("closes_within is a number of days, from 0")
		}
	}
	list := "postings by " + string(q.Sort)
	if q.After, err = query.cursor(list); err != nil {
		return err
	}
	page := postingPage{Postings: []posting.Posting{}}
	next, err := s.daemon.App().EachPosting(r.Context(), q, func(p *posting.Posting) { page.Postings = append(page.Postings, *p) })
	if err != nil {
		return err
	}
	page.Next = cursorAfter(list, next)
	return web.JSON(w, http.StatusOK, page)
}
