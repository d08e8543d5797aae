package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/edit"
	"sujip/internal/infer"
	"sujip/internal/store"
)

// evidenceRows is how many of a source's newest rows, and of its oldest, a repair looks for.
const evidenceRows = 1000

// RepairInput is a source whose selectors no longer fit.
type RepairInput struct {
	Source *config.Source
	Saved  []byte // if not nil, it stands for the start URL's body, and no request is made
}

// Repair is a change to the file that defines a source. Nothing is written until it is applied.
type Repair struct {
	File  string // relative to the config where it can be
	Proof infer.Proof
	Notes []string

	cfg           *config.Config
	path          string
	before, after []byte
}

// FindRepair looks on today's page for the rows that a source has stored, and derives selectors that give them again.
func (a *App) FindRepair(ctx context.Context, in RepairInput) (*Repair, error) {
	if in.Source.Format == config.WholeSite {
		return nil, Invalidf("a site has no list by which to repair its selectors: look at its pages with `sujip try %s`", in.Source.Name)
	}
	db, err := a.existingStore(ctx)
	if errors.Is(err, store.ErrNoDatabase) {
		return nil, infer.ErrNoRows
	} else if err != nil {
		return nil, err
	}
	collector, err := a.previewer(ctx)
	if err != nil {
		return nil, err
	}
	pages, err := collector.LookForRepair(ctx, in.Source, in.Saved)
	if err != nil {
		return nil, err
	}
	return repairFor(ctx, a.Config, db, pages)
}

// Needed reports whether the source needs any change.
func (r *Repair) Needed() bool { return r.after != nil }

// Apply writes the change, unless the file has changed meanwhile.
func (r *Repair) Apply() error { return edit.Save(r.path, r.before, r.after) }

// Describe returns the diff, with so many lines of context, and what it was checked against.
func (r *Repair) Describe(context int) string {
	return r.cfg.Hide(fmt.Sprintf("%s\nThis %s.\n%s", edit.Diff(r.File, r.before, r.after, context), r.Proof, Notes(r.Notes)))
}

// Notes words the notes of a new or repaired source, one to a line.
func Notes(all []string) (lines string) {
	for _, note := range all {
		lines += "Note: " + note + ".\n"
	}
	return lines
}

// repairFor proves the edited file itself, so that what is shown is what a run would do.
func repairFor(ctx context.Context, cfg *config.Config, db *store.Store, pages *collect.RepairPages) (*Repair, error) {
	source := pages.Source
	table, err := db.Table(ctx, source.Table)
	if errors.Is(err, store.ErrNoTable) {
		return nil, infer.ErrNoRows
	} else if err != nil {
		return nil, err
	}
	rows, err := db.TrustedRows(ctx, table, source.Name, pages.Set, evidenceRows)
	if err != nil {
		return nil, err
	}
	repair, err := infer.FindRepair(ctx, infer.RepairInput{Source: source, Page: pages.Page, Rows: rows, Usual: pages.Usual, Fetch: pages.Detail, Other: pages.Other})
	if err != nil {
		return nil, err
	}
	f := &Repair{File: source.File, Proof: repair.Proof, Notes: repair.Notes, cfg: cfg, path: source.File}
	if len(repair.Changes) == 0 {
		return f, nil
	}
	if relative, err := filepath.Rel(cfg.Dir, source.File); err == nil {
		f.File = filepath.ToSlash(relative)
	}
	if f.before, err = os.ReadFile(source.File); err != nil {
		return nil, err
	}
	if f.after, err = edit.Apply(f.before, source.Line, source.Name, repair.Changes); err != nil {
		return nil, err
	}
	edited, err := editedSource(cfg, source.Name, source.File, f.after)
	if err == nil {
		f.Proof, err = repair.Check(edited)
	}
	if err != nil {
		return nil, fmt.Errorf("this change would need your hand, because %v\n%s", err, edit.Diff(f.File, f.before, f.after, 0)) //nolint:errorlint // the user's own config is not at fault
	}
	return f, nil
}

// editedSource returns a source as it would be if a file held other text, which must leave the other sources as they are.
func editedSource(cfg *config.Config, name, file string, data []byte) (*config.Source, error) {
	edited, err := cfg.With(file, data)
	if err != nil {
		return nil, err
	}
	for _, other := range cfg.Sources {
		if now := edited.Source(other.Name); other.Name != name && (now == nil || now.Definition != other.Definition) {
			return nil, fmt.Errorf("it would also change source %s", other.Name)
		}
	}
	return sourceNamed(edited, name)
}

// repairHook returns what gives a doubtful read its proposed repair. Nothing is applied.
func (a *App) repairHook(db *store.Store) func(context.Context, *collect.RepairPages) string {
	return func(ctx context.Context, pages *collect.RepairPages) string {
		// The page is a stranger's, and the run that it is part of matters more than its repair.
		defer func() {
			if fault := recover(); fault != nil {
				a.Log.Error("looking for a repair crashed: please report this", "source", pages.Source.Name, "error", fault)
			}
		}()
		f, err := repairFor(ctx, a.Config, db, pages)
		if err != nil {
			a.Log.Debug("no repair", "source", pages.Source.Name, "error", err)
			return ""
		}
		if !f.Needed() {
			return ""
		}
		a.Log.Info("a repair is ready: see it with `"+a.Command("repair", pages.Source.Name)+"`", "source", pages.Source.Name)
		// This leaves the machine, so it has no lines but those that change: a comment nearby may hold anything.
		return f.Describe(0)
	}
}
