package api

import (
	"context"
	"net/http"
	"net/url"
	"reflect"
	"strconv"

	"sujip/internal/model"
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
	)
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
		query:   []parameter{workspace, limitParameter(maxPostings, maxPostings), cursor},
		replies: []reply{gives[postingPage](http.StatusOK, "A page of postings, newest first."), badQuery},
	}, {
		method: http.MethodGet, path: "/api/postings/{id}", handle: s.posting, id: "getPosting", summary: "Get a posting",
		query:   []parameter{workspace},
		replies: []reply{gives[onePosting](http.StatusOK, "The posting."), fails(http.StatusNotFound, "`jd_not_found`")},
	}}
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
	Posting model.Posting `json:"posting"`
}

func (s *server) posting(w http.ResponseWriter, r *http.Request) error {
	query, err := readListing(r, 1)
	if err != nil {
		return err
	}
	found, err := s.findPosting(r.Context(), query.Get("workspace"), r.PathValue("id"))
	if err != nil {
		return err
	}
	return web.JSON(w, http.StatusOK, onePosting{*found})
}

func (s *server) findPosting(ctx context.Context, workspace, id string) (*model.Posting, error) {
	number, err := strconv.ParseInt(id, 10, 64)
	if err != nil {
		return nil, &posting.Error{Code: posting.NotFound, Message: "this workspace has no such posting: an id is a whole number"}
	}
	return s.daemon.Posting(ctx, workspace, number)
}

type postingPage struct {
	Postings []model.Posting `json:"postings"`
	Next     *string         `json:"next" jsonschema:"The cursor of the next page, or null on the last."`
}

func (s *server) postings(w http.ResponseWriter, r *http.Request) error {
	const list = "postings"
	query, err := readListing(r, maxPostings)
	if err != nil {
		return err
	}
	cursor, err := query.cursor(list)
	if err != nil {
		return err
	}
	limit := min(query.limit, maxPostings)
	found, err := s.daemon.Postings(r.Context(), query.Get("workspace"), cursor, limit+1)
	if err != nil {
		return err
	}
	page := postingPage{Postings: []model.Posting{}}
	if len(found) > limit {
		found, page.Next = found[:limit], cursorAfter(list, *found[limit-1].ID)
	}
	for _, one := range found {
		page.Postings = append(page.Postings, *one)
	}
	return web.JSON(w, http.StatusOK, page)
}
