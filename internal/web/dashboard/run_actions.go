package dashboard

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"time"

	"sujip/internal/app"
	"sujip/internal/ingest"
	"sujip/internal/model"
	"sujip/internal/store"
)

// doubleClick is the time within which a second press of "Run now" is taken for part of the first. A short run may be over by then.
const doubleClick = 2 * time.Second

// presses remembers when each source's button last started a run.
type presses struct {
	mu   sync.Mutex
	last map[string]time.Time
}

// once calls start, unless it has just been called with success for that source.
func (p *presses) once(source string, start func() error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.last[source]) < doubleClick {
		return nil
	}
	err := start()
	if err == nil {
		p.last[source] = time.Now()
	}
	return err
}

func sourcePath(name string) string { return "/sources/" + url.PathEscape(name) }

func runPath(id int64) string { return "/runs/" + strconv.FormatInt(id, 10) }

func (v *visit) runNow() error {
	name := v.r.PathValue("name")
	// A run that is under way is what was asked for.
	if err := v.presses.once(name, func() error { return v.Daemon.RunNow(v.ctx, name) }); err != nil && !errors.Is(err, app.ErrRunning) {
		return err
	}
	return v.redirect(localPath(v.r.FormValue("next"), sourcePath(name)))
}

// runAndShow starts a run and leads to it, or to its source if it has to wait.
func (v *visit) runAndShow(source string, accept bool) error {
	id, err := v.Daemon.StartRun(v.ctx, source, accept)
	if err != nil && !errors.Is(err, app.ErrRunning) {
		return err
	} else if id == 0 {
		return v.redirect(sourcePath(source))
	}
	return v.redirect(runPath(id))
}

func (v *visit) applyRepair() error {
	name := v.r.PathValue("name")
	if _, err := v.Daemon.Repair(v.ctx, name); err != nil {
		return v.showRefusal(err, "The repair was not applied", name)
	}
	return v.runAndShow(name, false)
}

// changedSince reports whether the source has been edited since a run that raised doubt. That run then says nothing of it.
func changedSince(state app.SourceState, run *model.Run) bool {
	held := run.Held()
	return held != nil && held.Definition != state.Definition
}

// runAndSource returns the run in the path, and its source as it stands.
func (v *visit) runAndSource() (run model.Run, state app.SourceState, err error) {
	id, err := v.id()
	if err == nil {
		run, err = v.app.PastRun(v.ctx, id)
	}
	if err == nil {
		state, err = v.Daemon.Source(v.ctx, run.Source)
	}
	return run, state, err
}

// isCurrent reports whether a run is the last word on its source.
func isCurrent(state app.SourceState, run *model.Run) bool {
	return state.LastRun != nil && state.LastRun.ID == run.ID && !state.Running && !changedSince(state, run)
}

func (v *visit) accept() error {
	run, state, err := v.runAndSource()
	if err != nil {
		return err
	}
	if !run.Acceptable() || !isCurrent(state, &run) {
		return v.redirect(runPath(run.ID)) // which says what has happened since
	}
	return v.runAndShow(run.Source, true)
}

// undoable reports whether a run changed rows, and has not been taken back as far as the recent runs tell.
func undoable(state app.SourceState, run *model.Run) bool {
	return run.Undoes == 0 && run.New+run.Updated+run.Removed > 0 && !undone(state, run)
}

func undone(state app.SourceState, run *model.Run) bool {
	return run.Undoes == 0 && slices.ContainsFunc(state.Recent, func(later store.RunMark) bool {
		return later.ID > run.ID && later.Undoes != 0 && later.Undoes <= run.ID
	})
}

type undoPage struct {
	ingest.Undone
	ID       int64
	Source   string
	Changes  []model.HeldChange
	AfterSQL bool
	Outdated bool // another run has changed rows since the preview that was confirmed
}

func (v *visit) previewUndo() error { return v.takeBack(false) }

func (v *visit) undo() error { return v.takeBack(true) }

// takeBack shows what undoing a run would do. With confirmed, it does it, unless that is more than the visitor was shown.
func (v *visit) takeBack(confirmed bool) error {
	run, state, err := v.runAndSource()
	if err != nil {
		return err
	} else if undone(state, &run) {
		return v.redirect(runPath(run.ID))
	}
	in := app.UndoInput{Source: state.Source, Run: run.ID}
	result, err := v.app.Undo(v.ctx, in)
	if err == nil && confirmed && v.r.PostFormValue("latest") == strconv.FormatInt(result.Taken[0], 10) {
		in.Write = true
		if result, err = v.app.Undo(v.ctx, in); err == nil {
			return v.redirect(runPath(result.Run.ID))
		}
	}
	if err != nil {
		return v.showRefusal(err, "This run cannot be taken back", run.Source)
	}
	p := undoPage{Undone: result, ID: run.ID, Source: run.Source, AfterSQL: len(state.AfterSQL) > 0, Outdated: confirmed}
	for _, change := range result.Examples {
		p.Changes = append(p.Changes, model.HeldChange{Field: change.Column.Name, Example: model.Example{
			Row: clip(change.Label, inTable), Before: v.cell(change.Column, change.Old, inTable).Text, After: v.cell(change.Column, change.New, inTable).Text,
		}})
	}
	return show(v, http.StatusOK, "undo", v.say("Undo run {0}", strconv.FormatInt(run.ID, 10)), p)
}
