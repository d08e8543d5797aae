package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"sujip/internal/config"
	"sujip/internal/edit"
	"sujip/internal/fetch"
	"sujip/internal/fetch/gate"
	"sujip/internal/infer"
	"sujip/internal/model"
)

const newConfig = "# Sites see this in the User-Agent, and can write to you instead of blocking you.\n# contact: you@example.org\n"

// AddInput is a page to write a source for.
type AddInput struct {
	URL      string
	Name     string // empty makes one from the URL
	Saved    []byte // if not nil, it stands for the URL's body, and no request is made
	Encoding string
	Browser  bool
	DryRun   bool // nothing is written
	Site     bool // read the whole site under the URL, and not a list on it
}

// AddResult is a source that has been written into the config.
type AddResult struct {
	Source *config.Source
	YAML   string       // what was written, with secrets hidden
	Items  []model.Item // those of the first page
	Notes  []string
}

// LoadOrNewConfig loads a config. Where there is no file yet, it gives the config that Add will start one with.
func LoadOrNewConfig(path string) (*config.Config, error) {
	_, text, err := readOrNewConfig(path)
	if err != nil {
		return nil, err
	}
	return config.Parse(path, text)
}

func readOrNewConfig(path string) (onDisk, text []byte, err error) {
	onDisk, err = os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, []byte(newConfig), nil
	} else if err != nil {
		return nil, nil, Invalidf("read the config: %w", err)
	}
	return onDisk, onDisk, nil
}

// Add finds a page's list, and appends a source for it to the config's file. With no list it writes nothing.
func (a *App) Add(ctx context.Context, in AddInput) (*AddResult, error) {
	cfg := a.Config
	address, err := webAddress(in.URL)
	if err = cmp.Or(err, checkEncoding(in.Encoding)); err != nil {
		return nil, err
	}
	name := cmp.Or(in.Name, nameFor(address, cfg))
	if err := cfg.CheckNewName(name); err != nil {
		return nil, &InputError{"name", err}
	}
	if in.Site {
		return a.addSite(ctx, in, name, address.String())
	}
	before, text, err := readOrNewConfig(cfg.Path)
	if err != nil {
		return nil, err
	}
	draft, page, err := a.propose(ctx, in, address)
	if err != nil {
		return nil, fmt.Errorf("nothing was written: %w", err)
	}
	draft.Browser = in.Browser
	if strings.Contains(in.URL, "{today") && !strings.Contains(draft.URL, "{today") {
		draft.Notes = append(draft.Notes, "`url` does not hold the date that was given, so it will not move: write {today} into it")
	}

	entry := draft.Entry(name, cfg.DefaultFormat)
	after, err := edit.AppendSource(text, entry)
	if err != nil {
		return nil, Invalidf("%s: %w", cfg.Path, err)
	}
	added := &AddResult{YAML: cfg.Hide(strings.Join(edit.ListEntry(entry), "\n")), Notes: draft.Notes}
	if added.Source, err = editedSource(cfg, name, cfg.Path, after); err == nil {
		added.Items, err = infer.Items(added.Source, page)
	}
	if err == nil && len(added.Items) == 0 && draft.Format != config.Sitemap {
		err = errors.New("it gives no items")
	}
	if err != nil {
		return nil, fmt.Errorf("nothing was written, because this source does not go with the rest of the config, such as its `defaults`:\n%s\n%v", added.YAML, err) //nolint:errorlint // the config as it stands is not at fault
	}
	if in.DryRun {
		return added, nil
	}
	return added, edit.Save(cfg.Path, before, after)
}

// webAddress reads a URL as people type it.
func webAddress(text string) (*url.URL, error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "https://" + text
	}
	address, err := url.Parse(text)
	if err != nil || !isWebAddress(address) {
		return nil, Invalidf("the URL must be a web address, such as https://example.org/news; a saved page goes in --file")
	}
	return address, nil
}

func (a *App) propose(ctx context.Context, in AddInput, address *url.URL) (*infer.Draft, *model.Page, error) {
	site, err := a.site(ctx, in, address)
	if err != nil {
		return nil, nil, err
	}
	return infer.Propose(ctx, site)
}

// site gets the page to work a source out from.
func (a *App) site(ctx context.Context, in AddInput, address *url.URL) (site infer.Site, err error) {
	site = infer.Site{URL: address.String(), Encoding: in.Encoding}
	if a.Config.TimezoneGiven {
		site.Zone = a.Config.Timezone
	}
	// A date such as {today} is filled in for this request, and stays in the source.
	asked := config.Values{Now: time.Now().In(a.Config.Timezone)}.URL(site.URL)
	switch {
	case in.Saved != nil:
		site.Page = &model.Page{URL: address, Body: in.Saved, Fetched: time.Now()}
	case in.Browser:
		site.Page, err = a.rendered(ctx, asked)
	default:
		db, _ := a.optionalStore(ctx)
		var g *gate.Gate
		if g, err = a.gate(db); err != nil {
			break
		}
		session := g.Session(gate.SessionOptions{})
		site.Fetch = func(ctx context.Context, url string) (*model.Page, error) {
			return fetch.Page(ctx, session, fetch.Request{Method: http.MethodGet, URL: url, Origin: address.String()})
		}
		var response *fetch.Response
		if response, err = session.Fetch(ctx, fetch.Request{Method: http.MethodGet, URL: asked}); err == nil {
			response.Release()
			site.Page, site.Header = response.Page, response.Header.Values
		}
	}
	return site, err
}

// rendered returns a page as a source with `browser: true` would see it.
func (a *App) rendered(ctx context.Context, address string) (*model.Page, error) {
	collector, err := a.previewer(ctx)
	if err != nil {
		return nil, err
	}
	pages, err := collector.LookForRepair(ctx, &config.Source{
		URLs: []config.StartURL{{URL: address}}, Method: http.MethodGet, Format: config.HTML, Browser: &config.Browser{}, Timezone: a.Config.Timezone,
	}, nil)
	if err != nil {
		return nil, err
	}
	return pages.Page, nil
}

// nameFor makes a free name from the site's and the page's: example-news for www.example.co.kr/news/list.do.
func nameFor(address *url.URL, cfg *config.Config) string {
	const longestWord = 20
	filler := []string{"www", "m", "co", "com", "or", "org", "ac", "go", "net", "index", "list", "html", "php", "do", "jsp", "aspx", "xml", "sujip"}
	words := func(text string) []string {
		return slices.DeleteFunc(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }),
			func(word string) bool {
				return word[0] <= '9' || len(word) > longestWord || slices.Contains(filler, word)
			})
	}
	host := address.Hostname()
	if dot := strings.LastIndexByte(host, '.'); dot > 0 {
		host = host[:dot]
	}
	site, page := words(host), words(address.Path)
	base := strings.Join(slices.Compact(slices.Concat(site[max(0, len(site)-1):], page[max(0, len(page)-1):])), "-")
	if base == "" || new(config.Config).CheckNewName(base) != nil {
		base = "site"
	}
	name := base
	// A table that another source fills is shared only on purpose.
	taken := func(s *config.Source) bool { return strings.EqualFold(s.Table, strings.ReplaceAll(name, "-", "_")) }
	for n := 2; cfg.CheckNewName(name) != nil || slices.ContainsFunc(cfg.Sources, taken); n++ {
		name = base + "-" + strconv.Itoa(n)
	}
	return name
}
