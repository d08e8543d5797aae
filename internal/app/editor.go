package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"sujip/internal/config"
	"sujip/internal/edit"
	"sujip/internal/infer"
	"sujip/internal/model"
)

// Each editor holds a page or two, so only a few are kept, and not for long.
const (
	maxEditors = 8
	editorLife = 2 * time.Hour
)

// Why an editor does not open, or does not do what it is asked.
var (
	ErrNoEditor    = errors.New("this editor has been closed")
	ErrNotEditable = errors.New("this source has no list page to point at")
	ErrNotListed   = infer.ErrNotListed
	ErrOutsideItem = infer.ErrOutsideItem
	ErrNoValue     = infer.ErrNoValue
	ErrFieldName   = errors.New("a field's name is letters, digits and _, and no other field has it")
	ErrNoRows      = errors.New("the source gives no rows")
)

// Editor adds or mends one source on a page that was fetched once. Nothing is written until it is saved.
type Editor struct {
	ID string

	daemon   *Daemon
	site     infer.Site     // the page that is shown
	original *config.Source // nil for a new source

	mu    sync.Mutex
	state editorState
	view  EditorView
	saved bool
}

// editorState is what a person has chosen so far.
type editorState struct {
	name, schedule string
	// draft is the whole of a new source. For one that exists, it has only the items and the fields that change.
	draft   *infer.Draft
	page    *model.Page    // what the source reads, which may be a feed that the shown page names
	pointed map[string]int // the element from which each field was picked
}

// editors is the open ones, the newest last.
type editors struct {
	mu   sync.Mutex
	open []*Editor
}

// NewSourceEditor fetches a page, and proposes a source for it. On a page where no list is found, a person can still point at one.
func (d *Daemon) NewSourceEditor(ctx context.Context, url string, browser bool) (*Editor, error) {
	return forEditor(ctx, d, func(ctx context.Context, a *App) (*Editor, error) {
		address, err := webAddress(url)
		if err != nil {
			return nil, &InputError{"url", err}
		}
		site, err := a.site(ctx, AddInput{Browser: browser}, address)
		if err != nil {
			return nil, err
		}
		draft, page, err := infer.Propose(ctx, site)
		if errors.Is(err, infer.ErrNoList) {
			draft, page = &infer.Draft{URL: site.URL, Format: config.HTML}, site.Page
		} else if err != nil {
			return nil, err
		}
		site.Fetch, draft.Browser = nil, browser
		return d.open(&Editor{site: site}, editorState{name: nameFor(address, a.Config), draft: draft, page: page})
	})
}

// Editable reports whether a source's fields are read from a first page that an Editor can show.
func Editable(source *config.Source) bool {
	return !source.External && len(source.Command) == 0 && source.Format != config.WholeSite && source.Format != config.Sitemap
}

// SourceEditor fetches the first page of a source that exists.
func (d *Daemon) SourceEditor(ctx context.Context, name string) (*Editor, error) {
	return forEditor(ctx, d, func(ctx context.Context, a *App) (*Editor, error) {
		source := a.Config.Source(name)
		if source == nil {
			return nil, ErrNoSource
		} else if !Editable(source) {
			return nil, ErrNotEditable
		}
		collector, err := a.previewer(ctx)
		if err != nil {
			return nil, err
		}
		pages, err := collector.LookForRepair(ctx, source, nil)
		if err != nil {
			return nil, err
		}
		site := infer.Site{URL: pages.Page.URL.Redacted(), Page: pages.Page, Encoding: source.Encoding, Zone: source.Timezone}
		return d.open(&Editor{site: site, original: source}, editorState{name: name, draft: &infer.Draft{Items: source.Items}, page: pages.Page})
	})
}

func (d *Daemon) open(e *Editor, state editorState) (*Editor, error) {
	e.ID, e.daemon, state.pointed = rand.Text(), d, map[string]int{}
	if err := e.take(state); err != nil {
		return nil, err
	}
	id := e.ID
	d.editors.mu.Lock()
	defer d.editors.mu.Unlock()
	d.editors.open = append(slices.Delete(d.editors.open, 0, max(0, len(d.editors.open)+1-maxEditors)), e)
	time.AfterFunc(editorLife, func() {
		d.editors.mu.Lock()
		defer d.editors.mu.Unlock()
		d.editors.open = slices.DeleteFunc(d.editors.open, func(e *Editor) bool { return e.ID == id })
	})
	return e, nil
}

// Editor returns one that is open.
func (d *Daemon) Editor(id string) (*Editor, error) {
	if !d.Config().Server.Edit {
		return nil, ErrEditOff
	}
	d.editors.mu.Lock()
	defer d.editors.mu.Unlock()
	if at := slices.IndexFunc(d.editors.open, func(e *Editor) bool { return e.ID == id }); at >= 0 {
		return d.editors.open[at], nil
	}
	return nil, ErrNoEditor
}

// picker returns nil if the page is not one to point at.
func (e *Editor) picker() (*infer.Picker, error) {
	if s := e.original; s != nil && (s.Format != config.HTML || s.HTMLIn != "") {
		return nil, nil
	}
	return infer.NewPicker(e.site)
}

// Page returns the page as inert markup, in which each element has the number by which it is pointed at, and whether that is all of it.
func (e *Editor) Page() (markup string, whole bool, err error) {
	picker, err := e.picker()
	if picker == nil {
		return "", true, err
	}
	markup, whole = picker.Inert(e.daemon.Config().Mask)
	return markup, whole, nil
}

// written returns the file as a state would leave it, the source that it then holds, and the change for people to read.
func (e *Editor) written(cfg *config.Config, state editorState) (change fileChange, source *config.Source, diff string, err error) {
	if e.original == nil {
		var scheduled edit.Map
		scheduled.Add("schedule", edit.Text(state.schedule))
		entry := edit.With(state.draft.Entry(state.name, cfg.DefaultFormat), scheduled)
		change, source, err = withNewSource(cfg, state.name, entry)
		return change, source, "+ " + strings.Join(edit.ListEntry(entry), "\n+ "), err
	}
	// The rest of the file may have changed, and is then kept as it now is.
	now := cfg.Source(state.name)
	if now == nil || now.Definition != e.original.Definition {
		return change, nil, "", ErrConfigChanged
	}
	var changes []edit.Change
	if state.draft.Items != now.Items {
		changes = append(changes, infer.ItemsChange(state.draft.Items))
	}
	for _, field := range state.draft.Fields {
		changes = append(changes, infer.FieldChange(now, field))
	}
	change.path = now.File
	if change.before, err = os.ReadFile(now.File); err != nil {
		return change, nil, "", err
	}
	if change.after, err = edit.Apply(change.before, now.Line, now.Name, changes); err != nil {
		return change, nil, "", err
	}
	if source, err = editedSource(cfg, now.Name, now.File, change.after); err != nil {
		return change, nil, "", withoutPlaces(err)
	}
	file, _ := filepath.Rel(cfg.Dir, now.File) // empty if there is no such path
	// A comment nearby may hold anything, so the diff has only the lines that change.
	return change, source, edit.Diff(filepath.ToSlash(cmp.Or(file, now.File)), change.before, change.after, 0), nil
}

// Save writes the source into the config, and puts it in force. It reports whether this call did so: a second one does nothing.
func (e *Editor) Save(ctx context.Context) (first bool, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.saved || e.original != nil && e.view.Diff == "" {
		return false, nil
	} else if e.view.Storable == 0 {
		return false, ErrNoRows
	}
	err = e.daemon.save(ctx, func(a *App) (fileChange, error) {
		change, _, _, err := e.written(a.Config, e.state)
		return change, err
	})
	e.saved = err == nil
	return e.saved, err
}
