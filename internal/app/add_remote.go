package app

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sujip/internal/config"
	"sujip/internal/edit"
	"sujip/internal/infer"
	"sujip/internal/model"
)

// ErrCredentials keeps a caller from choosing the host to which the secrets in `defaults` are sent.
var ErrCredentials = errors.New("this source would send a secret, its own or one from `defaults`: write it in the config's file, or with `sujip add`")

// AddSource writes a source that a caller has described in JSON, and puts it in force. What the description leaves out is
// worked out from the page, as Add does. A source that gives no items is not written.
func (d *Daemon) AddSource(ctx context.Context, description []byte) (*AddResult, error) {
	var entry edit.Value
	added, err := forEditor(ctx, d, func(ctx context.Context, a *App) (added *AddResult, err error) {
		entry, added, err = a.describedSource(ctx, gjson.ParseBytes(description))
		return added, err
	})
	if err != nil {
		return nil, err
	}
	return added, d.save(ctx, func(a *App) (fileChange, error) {
		change, _, err := withNewSource(a.Config, added.Source.Name, entry)
		return change, err
	})
}

func (a *App) describedSource(ctx context.Context, given gjson.Result) (edit.Value, *AddResult, error) {
	stated, err := safeMap(given, safeKeys(), nil)
	if err != nil {
		return nil, nil, err
	}
	first := given.Get("url")
	if first.IsArray() {
		first = first.Get("0")
	}
	if first.IsObject() {
		first = first.Get("url")
	}
	address, err := webAddress(strings.ReplaceAll(first.Str, "{page}", cmp.Or(given.Get("pages.start").Raw, "1")))
	if err != nil || !strings.Contains(first.Str, "://") {
		return nil, nil, Invalidf("url must be a web address, such as https://example.org/news")
	}
	name := cmp.Or(given.Get("name").String(), nameFor(address, a.Config))
	if err := a.Config.CheckNewName(name); err != nil {
		return nil, nil, &InputError{"name", err}
	}
	var named edit.Map
	named.Add("name", edit.Text(name))
	entry, added := edit.With(edit.Block(named), stated), &AddResult{}
	var page *model.Page
	format := config.Format(given.Get("format").Str)
	if !given.Get("fields").Exists() && !slices.Contains([]config.Format{config.Feed, config.Sitemap, config.WholeSite}, format) {
		var draft *infer.Draft
		if draft, page, err = a.draftFor(ctx, given, address.String()); err != nil {
			return nil, nil, err
		}
		if entry, added.Notes = edit.With(draft.Entry(name, a.Config.DefaultFormat), stated), draft.Notes; !keepsURL(given) {
			named.Add("url", edit.Text(draft.URL))
			entry = edit.With(entry, named)
		}
	}
	if _, added.Source, err = withNewSource(a.Config, name, entry); err != nil {
		return nil, nil, err
	}
	added.YAML = a.Config.Hide(strings.Join(edit.ListEntry(entry), "\n"))
	if added.Items, err = a.firstItems(ctx, added.Source, page); err == nil && len(added.Items) == 0 && added.Source.Format != config.Sitemap && added.Source.Expect.MinItems > 0 {
		err = errors.New("the source gives no items: check its `items` and `fields`")
	}
	return entry, added, err
}

// keepsURL reports whether the caller's URL must stand. Otherwise a feed, or a URL that counts pages, may take its place.
func keepsURL(given gjson.Result) bool {
	url := given.Get("url")
	return url.Type != gjson.String || strings.Contains(url.Str, "{") || slices.ContainsFunc([]string{"pages", "items", "format", "detail"},
		func(key string) bool { return given.Get(key).Exists() })
}

func (a *App) draftFor(ctx context.Context, given gjson.Result, url string) (*infer.Draft, *model.Page, error) {
	for _, key := range []string{"method", "form", "json", "each", "via", "json_in", "html_in", "sheet"} {
		if given.Get(key).Exists() {
			return nil, nil, Invalidf("fields cannot be worked out for a source with `%s`: give `fields` too", key)
		}
	}
	in := AddInput{Encoding: given.Get("encoding").Str, Browser: given.Get("browser").IsObject() || given.Get("browser").Bool()}
	address, err := webAddress(url)
	if err = cmp.Or(err, checkEncoding(in.Encoding)); err != nil {
		return nil, nil, err
	}
	site, err := a.site(ctx, in, address)
	if err != nil {
		return nil, nil, err
	}
	if items := given.Get("items").Str; items != "" {
		draft, err := infer.Complete(site, infer.Selection{Items: items})
		return draft, site.Page, err
	}
	if !keepsURL(given) {
		return infer.Propose(ctx, site)
	}
	site.Fetch = nil
	draft, page, err := infer.Propose(ctx, site)
	if err == nil {
		draft.Counted = nil // it counts into a URL of its own
	}
	return draft, page, err
}

// firstItems reads a source's first page, which it fetches if that is nil.
func (a *App) firstItems(ctx context.Context, source *config.Source, page *model.Page) ([]model.Item, error) {
	if page != nil {
		return infer.Items(source, page)
	}
	collector, err := a.previewer(ctx)
	if err != nil {
		return nil, err
	}
	trial, err := collector.Try(ctx, source, nil)
	if err != nil {
		return nil, err
	}
	return trial.Items, nil
}

// withNewSource returns the config's file with one more source, for a caller who may not see the config's secrets.
func withNewSource(cfg *config.Config, name string, entry edit.Value) (change fileChange, source *config.Source, err error) {
	if err := cfg.CheckNewName(name); err != nil {
		return change, nil, &InputError{"name", err}
	}
	change.path = cfg.Path
	if change.before, err = os.ReadFile(cfg.Path); err != nil {
		return change, nil, err
	}
	if change.after, err = edit.AppendSource(change.before, entry); err != nil {
		return change, nil, err
	}
	edited, err := cfg.With(cfg.Path, change.after)
	if err == nil {
		source, err = sourceNamed(edited, name)
	}
	if err != nil {
		return change, nil, withoutPlaces(err)
	}
	if edited.HasCredentials(source, "") {
		return change, nil, Invalid(ErrCredentials)
	}
	return change, source, nil
}

// withoutPlaces words the problems of a text that has not been saved, whose lines nobody can look at.
func withoutPlaces(err error) error {
	problems, ok := errors.AsType[config.Problems](err)
	if !ok {
		return err
	}
	lines := make([]string, len(problems))
	for i, problem := range problems {
		lines[i] = problem.Message
	}
	return Invalidf("%s", strings.Join(lines, "\n"))
}
