package api

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"

	"sujip/internal/app"
	"sujip/internal/web"
)

type rowPage struct {
	Rows []json.RawMessage `json:"rows"`
	Next *string           `json:"next" jsonschema:"The cursor of the next page, or null on the last."`
}

func (l listing) question() (q app.Question, err error) {
	q = app.Question{
		Source: l.Get("source"), Search: l.Get("q"), Where: l.Values["where"], Sort: l.Get("sort"),
		Newest: l.Get("order") == "newest", Cursor: l.Get("cursor"), Limit: l.limit,
	}
	switch order := l.Get("order"); {
	case order != "" && order != "oldest" && order != "newest":
		return q, invalid("order must be oldest or newest: to go by a field, use sort=FIELD or sort=-FIELD")
	case order != "" && q.Sort != "":
		return q, invalid("give either sort or order")
	case len(l.Values["sort"]) > 1:
		return q, invalid("sort takes one field")
	case len(q.Where) > maxConditions:
		return q, invalid("where can be given at most %d times: join conditions with `and`", maxConditions)
	}
	if q.Parent, err = strconv.ParseInt(cmp.Or(l.Get("parent"), "0"), 10, 64); err != nil || q.Parent < 1 && l.Get("parent") != "" {
		return q, invalid("parent must be the _id of a row")
	}
	if q.AfterRun, err = strconv.ParseInt(cmp.Or(l.Get("after_run"), "0"), 10, 64); err != nil || q.AfterRun < 0 {
		return q, invalid("after_run must be the number of a run")
	}
	return q, nil
}

// maxConditions keeps a statement within what every database takes.
const maxConditions = 4

func (s *server) rows(w http.ResponseWriter, r *http.Request) error {
	query, err := readListing(r, defaultLimit)
	if err != nil {
		return err
	}
	question, err := query.question()
	if err != nil {
		return err
	}
	answer, err := s.daemon.Ask(r.Context(), r.PathValue("table"), question)
	if err != nil {
		return err
	}
	reply, columns := rowPage{Rows: make([]json.RawMessage, len(answer.Rows))}, answer.Table.AllColumns()
	for i, row := range answer.Rows {
		reply.Rows[i] = row.AppendJSON(nil, columns)
	}
	if answer.Next != "" {
		reply.Next = &answer.Next
	}
	return web.JSON(w, http.StatusOK, reply)
}

type changePage struct {
	Changes []app.Change `json:"changes"`
	Next    *string      `json:"next" jsonschema:"The cursor of the next page, or null on the last."`
}

func (s *server) changes(w http.ResponseWriter, r *http.Request) error {
	query, err := readListing(r, defaultLimit)
	if err != nil {
		return err
	}
	table := r.PathValue("table")
	list := table + ":changes"
	cursor, err := query.cursor(list)
	if err != nil {
		return err
	}
	changes, next, err := s.daemon.App().LatestChanges(r.Context(), table, cursor, query.limit)
	if err != nil {
		return err
	}
	return web.JSON(w, http.StatusOK, changePage{changes, cursorAfter(list, next)})
}
