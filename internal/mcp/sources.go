package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sujip/internal/app"
	"sujip/internal/model"
)

// shownProblems is the most problems, and the most start URLs, of a run in an answer.
const shownProblems = 10

type source struct {
	Name     string     `json:"name"`
	Table    string     `json:"table"`
	Schedule string     `json:"schedule,omitempty"`
	Running  bool       `json:"running"`
	LastRun  *model.Run `json:"last_run"`
}

func listSources(backend Backend) tool[struct{}] {
	return func(ctx context.Context, _ *app.App, _ struct{}) (string, error) {
		states, err := backend.Sources(ctx)
		if err != nil {
			return "", err
		}
		sources := make([]source, len(states))
		for i, state := range states {
			sources[i] = source{state.Name, state.Table, state.Schedule, state.Running, shortened(state.LastRun)}
		}
		return asJSON(sources)
	}
}

func shortened(run *model.Run) *model.Run {
	if run == nil {
		return nil
	}
	short := *run
	short.URLs, short.Problems = run.URLs[:min(len(run.URLs), shownProblems)], run.Problems[:min(len(run.Problems), shownProblems)]
	return &short
}

type runInput struct {
	Name string `json:"name" jsonschema:"The source, as list_sources names it."`
}

func runSource(backend Backend) tool[runInput] {
	return func(ctx context.Context, _ *app.App, in runInput) (string, error) {
		asked := time.Now()
		if err := backend.RunNow(ctx, in.Name); errors.Is(err, app.ErrNoSource) {
			return "", fmt.Errorf("%w: list_sources names them", err)
		} else if err != nil {
			return "", err
		}
		for wait := 50 * time.Millisecond; time.Since(asked) < patience; wait = min(2*wait, time.Second) {
			select {
			case <-time.After(wait):
			case <-ctx.Done():
				return "", ctx.Err()
			}
			states, err := backend.Sources(ctx)
			if err != nil {
				return "", err
			}
			at := slices.IndexFunc(states, func(state app.SourceState) bool { return state.Name == in.Name })
			// A run's start is recorded to the second.
			if at >= 0 && !states[at].Running && states[at].LastRun != nil && !states[at].LastRun.Started.Before(asked.Truncate(time.Second)) {
				return verdict(states[at].LastRun)
			}
		}
		return "The run has not ended yet. It goes on, and list_sources will give its verdict.", nil
	}
}

// verdict makes a run that fell short an error, so that no agent takes its rows for today's.
func verdict(run *model.Run) (string, error) {
	text, err := asJSON(shortened(run))
	if err == nil && !run.Status.Good() {
		return "", errors.New(text)
	}
	return text, err
}
