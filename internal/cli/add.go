package cli

import (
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

	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/edit"
	"sujip/internal/fetch/gate"
	"sujip/internal/html/dom"
	"sujip/internal/infer"
	"sujip/internal/model"
	"sujip/internal/store"
)

const (
	// previewRows is how many of a new source's items are shown.
	previewRows = 5
	newConfig   = "# Sites see this in the User-Agent, and can write to you instead of blocking you.\n# contact: you@example.org\n"
)

type addCmd struct {
	URL      string `arg:"" help:"A page that lists things, a feed or a JSON endpoint."`
	Name     string `placeholder:"NAME" help:"The source's name (default: made from the URL)."`
	File     string `placeholder:"PAGE" help:"A saved page that stands for the URL. No request is made."`
	Encoding string `placeholder:"CHARSET" help:"The page's charset, where it declares none or a wrong one."`
	Browser  bool   `help:"Render the page in Chromium first, for a list that JavaScript draws."`
}

func (*addCmd) Help() string {
	return `Finds the page's feed, its embedded data or its main list, and appends a source for it to the config, which is created if need be. With no list it writes nothing and exits 1.

Examples:

    sujip add https://example.org/news
    sujip add https://example.org/news --name news --file saved.html`
}

func (c *addCmd) Run(ctx context.Context, a *app) error {
	address, err := webAddress(c.URL)
	if err != nil {
		return err
	}
	if c.Encoding != "" {
		if err := dom.CheckEncoding(c.Encoding); err != nil {
			return usagef("--encoding: %w", err)
		}
	}
	path := a.configPath()
	before, err := os.ReadFile(path)
	text := before
	if errors.Is(err, fs.ErrNotExist) {
		text = []byte(newConfig)
	} else if err != nil {
		return usagef("read the config: %w", err)
	}
	cfg, err := a.adopt(config.Parse(path, text))
	if err != nil {
		return err
	}
	if c.Name != "" {
		if err := cfg.CheckNewName(c.Name); err != nil {
			return usagef("--name: %w", err)
		}
	}
	draft, page, err := c.propose(ctx, a, cfg, address)
	if err != nil {
		return fmt.Errorf("nothing was written: %w%s", err, flagFor(err))
	}
	draft.Browser = c.Browser

	name := c.Name
	if name == "" {
		name = nameFor(address, cfg)
	}
	entry := draft.Entry(name, cfg.DefaultFormat)
	after, err := edit.AppendSource(text, entry)
	if err != nil {
		return usagef("%s: %w", path, err)
	}
	added, err := editedSource(cfg, name, cfg.Path, after)
	var items []model.Item
	if err == nil {
		items, err = infer.Items(added, page)
	}
	if err == nil && len(items) == 0 && draft.Format != config.Sitemap {
		err = errors.New("it gives no items")
	}
	written := strings.Join(edit.ListEntry(entry), "\n")
	if err != nil {
		return fmt.Errorf("nothing was written, because this source does not go with the rest of the config, such as its `defaults`:\n%s\n%v", written, err) //nolint:errorlint // the config as it stands is not at fault
	}
	if err := edit.Save(path, before, after); err != nil {
		return err
	}

	fmt.Fprintf(a.out, "Added to %s:\n\n%s\n\n", path, printable(cfg.Hide(written)))
	preview(a, added, items)
	fmt.Fprint(a.out, notes(draft.Notes))
	fmt.Fprintf(a.out, "%s on the first page. Next: %s\n", counted(len(items), "item"), a.command("run", name))
	return nil
}

// flagFor names the flag for a key that an error suggests, since there is no source yet to put it in.
func flagFor(err error) string {
	for _, key := range []string{"encoding", "browser"} {
		if strings.Contains(err.Error(), "`"+key) {
			return " (for `sujip add`, that is --" + key + ")"
		}
	}
	return ""
}

// webAddress reads a URL as people type it.
func webAddress(text string) (*url.URL, error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "https://" + text
	}
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, usagef("the URL must be a web address, such as https://example.org/news; a saved page goes in --file")
	}
	return address, nil
}

func (c *addCmd) propose(ctx context.Context, a *app, cfg *config.Config, address *url.URL) (*infer.Draft, *model.Page, error) {
	site := infer.Site{URL: address.String(), Encoding: c.Encoding, Zone: cfg.Timezone}
	if c.File != "" {
		saved, err := readFile(c.File, cfg.Network.MaxBody)
		if err != nil {
			return nil, nil, err
		}
		site.Page = &model.Page{URL: address, Body: saved, Fetched: time.Now()}
		return infer.Propose(ctx, site)
	}
	if c.Browser {
		var err error
		if site.Page, err = rendered(ctx, a, cfg, site.URL); err != nil {
			return nil, nil, err
		}
		return infer.Propose(ctx, site)
	}
	// The database knows of any pause that the site asked of an earlier run.
	db, err := a.openExistingStore(ctx, cfg)
	if err != nil && !errors.Is(err, store.ErrNoDatabase) {
		a.log.Warn("going on without the database", "error", err)
	}
	g, err := a.newGate(a.gateOptions(cfg, db))
	if err != nil {
		return nil, nil, err
	}
	session := g.Session(gate.Visit{})
	site.Fetch = func(ctx context.Context, url string) (*model.Page, error) {
		return session.Fetch(ctx, gate.Request{Method: http.MethodGet, URL: url, Origin: address.String()})
	}
	if site.Page, err = site.Fetch(ctx, site.URL); err != nil {
		return nil, nil, err
	}
	return infer.Propose(ctx, site)
}

// rendered returns a page as a source with `browser: true` would see it.
func rendered(ctx context.Context, a *app, cfg *config.Config, address string) (*model.Page, error) {
	looker, err := a.newLooker(ctx, cfg)
	if err != nil {
		return nil, err
	}
	scene, err := looker.Scene(ctx, &config.Source{
		URLs: []config.StartURL{{URL: address}}, Method: http.MethodGet, Format: config.HTML, Browser: &config.Browser{}, Timezone: cfg.Timezone,
	}, nil)
	if err != nil {
		return nil, err
	}
	return scene.Page, nil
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

func preview(a *app, source *config.Source, items []model.Item) {
	if len(items) == 0 {
		return
	}
	columns := collect.PlanOf(source).Columns
	if source.Format == config.Feed {
		columns = slices.DeleteFunc(columns, func(c model.Column) bool { return !slices.Contains([]string{"title", "url", "published"}, c.Name) })
	}
	itemTable(columns, items[:min(len(items), previewRows)]).print(a.out)
	fmt.Fprintln(a.out)
}

// command returns a command line that works on the same config as this one.
func (a *app) command(args ...string) string {
	if path := a.Config; path != "" && path != os.Getenv("SUJIP_CONFIG") {
		if strings.ContainsAny(path, " '\"$&;()") {
			path = strconv.Quote(path)
		}
		args = append(args, "-c", path)
	}
	return "sujip " + strings.Join(args, " ")
}
