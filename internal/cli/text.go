package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"sujip/internal/config"
	"sujip/internal/fetch/gate"
	"sujip/internal/html/content"
	"sujip/internal/html/dom"
	"sujip/internal/model"
	"sujip/internal/value"
)

type textCmd struct {
	URL      string `arg:"" help:"The page's address."`
	File     string `placeholder:"PAGE" help:"A saved page that stands for the URL, or - for stdin. No request is made."`
	JSON     bool   `help:"Print title, text, published and image as a line of JSON."`
	Timezone string `placeholder:"ZONE" help:"The zone of a time that names none, such as Asia/Seoul (default: the config's, or UTC)."`
	Locale   string `help:"Settles dates such as 03/04/2025: en-US, en-GB, de."`
	Encoding string `placeholder:"CHARSET" help:"The page's charset, if it declares a wrong one or none."`
}

func (*textCmd) Help() string {
	return `Leaves out menus, adverts and other stories. Needs no config. Exits 1 if the page cannot be fetched or has no text.

Examples:

    sujip text https://news.example/articles/7 --timezone Asia/Seoul
    sujip text https://news.example/articles/7 --file saved.html --json`
}

func (c *textCmd) Run(ctx context.Context, a *app) error {
	cfg, err := a.loadOptionalConfig()
	if err != nil {
		return err
	}
	hints, err := c.hints(cfg)
	if err != nil {
		return err
	}
	page, err := c.page(ctx, a, cfg)
	if err != nil {
		return err
	}
	article, err := content.Read(page, hints)
	if err != nil {
		return errors.New(withTextFlags(err.Error()))
	}
	if article.Doubt != "" {
		a.say("sujip: %s", withTextFlags(article.Doubt))
	}
	if c.JSON {
		return printJSON(a.out, article)
	}
	_, err = fmt.Fprintln(a.out, printable(plainArticle(article)))
	return err
}

func (c *textCmd) hints(cfg *config.Config) (content.Hints, error) {
	hints := content.Hints{Encoding: c.Encoding, Locale: c.Locale}
	if c.Timezone != "" {
		var err error
		if hints.Zone, err = time.LoadLocation(c.Timezone); err != nil {
			return hints, usagef("--timezone: %q is not a known zone: use a name such as Asia/Seoul or UTC", c.Timezone)
		}
	} else if cfg.Timezone.String() != "UTC" { // the default is only an assumption, and is reported as one
		hints.Zone = cfg.Timezone
	}
	if err := value.CheckLocale(c.Locale); c.Locale != "" && err != nil {
		return hints, usagef("--locale: %w", err)
	}
	if err := dom.CheckEncoding(c.Encoding); c.Encoding != "" && err != nil {
		return hints, usagef("--encoding: %w", err)
	}
	return hints, nil
}

func (c *textCmd) page(ctx context.Context, a *app, cfg *config.Config) (*model.Page, error) {
	address, err := url.Parse(strings.TrimSpace(c.URL))
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" {
		return nil, usagef("the URL must be a whole one that starts with http:// or https://; to read a saved page, add --file PAGE")
	}
	if c.File != "" {
		body, err := readFile(c.File, cfg.Network.MaxBody)
		return &model.Page{URL: address, Body: body, Fetched: time.Now()}, err
	}
	// A database is not needed, but one that is there knows of the pauses that sites have asked for.
	db, _ := a.openExistingStore(ctx, cfg)
	g, err := a.newGate(a.gateOptions(cfg, db))
	if err != nil {
		return nil, err
	}
	return g.Session(gate.Visit{Urgent: true}).Fetch(ctx, gate.Request{URL: address.String()})
}

// withTextFlags turns advice about a source's keys into advice about this command's flags.
func withTextFlags(message string) string {
	return strings.NewReplacer(
		"`encoding:", "`--encoding", "`locale:", "`--locale", "`timezone:", "`--timezone",
		"read the JSON behind it, or set `browser: true`", "save it from a browser and give it with `--file`",
		"send its credentials in `headers`", "save the page from a browser and give it with `--file`",
	).Replace(message)
}

// plainArticle lays an article out as a mail is: labelled lines, a blank one, then the text.
func plainArticle(article content.Article) string {
	var head strings.Builder
	for _, line := range []struct {
		label string
		text  *string
	}{{"Title", &article.Title}, {"Published", article.Published}, {"Image", article.Image}} {
		if line.text != nil && *line.text != "" {
			fmt.Fprintf(&head, "%-11s%s\n", line.label+":", *line.text)
		}
	}
	if head.Len() > 0 {
		head.WriteByte('\n')
	}
	return head.String() + article.Text
}
