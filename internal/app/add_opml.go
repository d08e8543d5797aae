package app

import (
	"cmp"
	"fmt"
	"strings"

	"sujip/internal/edit"
	"sujip/internal/infer"
)

// AddOPML appends one source for all the feeds of an OPML file, which is in.Saved. It makes no request.
func (a *App) AddOPML(in AddInput) (*AddResult, error) {
	cfg, name := a.Config, cmp.Or(in.Name, "blogs")
	if err := checkEncoding(in.Encoding); err != nil {
		return nil, err
	}
	if err := cfg.CheckNewName(name); err != nil {
		return nil, &InputError{"name", err}
	}
	before, text, err := readOrNewConfig(cfg.Path)
	if err != nil {
		return nil, err
	}
	draft, err := infer.FromOPML(in.Saved, in.Encoding)
	if err != nil {
		return nil, fmt.Errorf("nothing was written: %w", err)
	}
	entry := draft.Entry(name, cfg.DefaultFormat)
	after, err := edit.AppendSource(text, entry)
	if err != nil {
		return nil, Invalidf("%s: %w", cfg.Path, err)
	}
	added := &AddResult{YAML: cfg.Hide(strings.Join(edit.ListEntry(entry), "\n")), Notes: draft.Notes}
	if added.Source, err = editedSource(cfg, name, cfg.Path, after); err != nil {
		return nil, fmt.Errorf("nothing was written, because the source does not go with the rest of the config: %v", err) //nolint:errorlint // the config as it stands is not at fault
	}
	return added, edit.Save(cfg.Path, before, after)
}
