package api

import (
	"net/http"
	"time"

	"sujip/internal/model"
	"sujip/internal/web"
)

type health struct {
	Status string `json:"status"`
}

func (*server) health(w http.ResponseWriter, _ *http.Request) error {
	return web.JSON(w, http.StatusOK, health{"ok"})
}

func (s *server) ready(w http.ResponseWriter, r *http.Request) error {
	if err := s.daemon.Ready(r.Context()); err != nil {
		return web.Errorf(http.StatusServiceUnavailable, "unavailable", "the database cannot be written: %v", err)
	}
	return web.JSON(w, http.StatusOK, health{"ok"})
}

type source struct {
	Name    string     `json:"name"`
	Table   string     `json:"table"`
	Running bool       `json:"running" jsonschema:"A run is under way in any process, or waits in the queue."`
	Overdue bool       `json:"overdue" jsonschema:"A scheduled time has long gone by, and no run is making up for it."`
	LastRun *model.Run `json:"last_run" jsonschema:"The newest run that has ended."`
	LastOK  *time.Time `json:"last_ok" jsonschema:"When a run last ended ok."`
	NextRun *time.Time `json:"next_run" jsonschema:"Null without a schedule."`
}

type sourceList struct {
	Sources []source `json:"sources"`
}

func (s *server) sources(w http.ResponseWriter, r *http.Request) error {
	states, err := s.daemon.Sources(r.Context())
	if err != nil {
		return err
	}
	list := sourceList{make([]source, len(states))}
	for i, state := range states {
		list.Sources[i] = source{state.Name, state.Table, state.Running, state.Overdue, state.LastRun, moment(state.LastOK), moment(state.NextRun)}
	}
	return web.JSON(w, http.StatusOK, list)
}

// moment returns a time in the form of all of sujip's JSON, or nil for zero.
func moment(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Truncate(time.Second))
}

type startedRun struct {
	Source string       `json:"source"`
	Run    *int64       `json:"run" jsonschema:"Its number, or null if it waits in a queue and has none yet."`
	Status model.Status `json:"status"`
}

func (s *server) startRun(w http.ResponseWriter, r *http.Request) error {
	name := r.PathValue("name")
	id, err := s.daemon.StartRun(r.Context(), name, false)
	if err != nil {
		return err
	}
	started := startedRun{Source: name, Status: model.Running}
	if id != 0 {
		started.Run = &id
	}
	return web.JSON(w, http.StatusAccepted, started)
}

type runPage struct {
	Runs []model.Run `json:"runs"`
	Next *string     `json:"next" jsonschema:"The cursor of the next page, or null on the last."`
}

func (s *server) runs(w http.ResponseWriter, r *http.Request) error {
	const list = "runs"
	query, err := readListing(r, defaultLimit)
	if err != nil {
		return err
	}
	cursor, err := query.cursor(list)
	if err != nil {
		return err
	}
	runs, next, err := s.daemon.App().Runs(r.Context(), query.Get("source"), cursor, query.limit)
	if err != nil {
		return err
	}
	return web.JSON(w, http.StatusOK, runPage{runs, cursorAfter(list, next)})
}
