package app

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"sujip/internal/config"
	"sujip/internal/edit"
)

// addSite appends a source that reads the whole site under a URL, once its first pages have been read.
func (a *App) addSite(ctx context.Context, in AddInput, name, address string) (*AddResult, error) {
	cfg := a.Config
	before, text, err := readOrNewConfig(cfg.Path)
	if err != nil {
		return nil, err
	}
	var source edit.Map
	source.Add("name", edit.Text(name))
	source.Add("url", edit.Text(config.EscapeBraces(address)))
	source.Add("format", edit.Text(config.WholeSite))
	if in.Browser {
		source.Add("browser", edit.Raw("true"))
	}
	source.Add("encoding", edit.Text(in.Encoding))
	entry := edit.Block(source)
	after, err := edit.AppendSource(text, entry)
	if err != nil {
		return nil, Invalidf("%s: %w", cfg.Path, err)
	}
	added := &AddResult{YAML: cfg.Hide(strings.Join(edit.ListEntry(entry), "\n"))}
	if added.Source, err = editedSource(cfg, name, cfg.Path, after); err != nil {
		return nil, fmt.Errorf("nothing was written, because this source does not go with the rest of the config, such as its `defaults`:\n%s\n%v", added.YAML, err) //nolint:errorlint // the config as it stands is not at fault
	}
	collector, err := a.previewer(ctx)
	if err != nil {
		return nil, err
	}
	trial, err := collector.Try(ctx, added.Source, in.Saved)
	switch {
	case err != nil:
	case trial.Read.Interstitial != "":
		err = errors.New(trial.Read.Interstitial.Advice())
	case len(trial.Items) == 0:
		err = errors.New(trial.Read.Hint)
	}
	if err != nil {
		return nil, fmt.Errorf("nothing was written: %w", err)
	}
	added.Items, added.Notes = trial.Items, trial.Notes
	if in.DryRun {
		return added, nil
	}
	return added, edit.Save(cfg.Path, before, after)
}
