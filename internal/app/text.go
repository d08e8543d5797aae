package app

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"sujip/internal/fetch"
	"sujip/internal/fetch/gate"
	"sujip/internal/html/content"
	"sujip/internal/html/dom"
	"sujip/internal/value"
)

// TextInput is a page whose main content is wanted.
type TextInput struct {
	URL                        string
	Saved                      []byte // if not nil, it stands for the URL's body, and no request is made
	Timezone, Locale, Encoding string // any may be empty
	Markdown                   bool
}

// Text returns a page's main content.
func (a *App) Text(ctx context.Context, in TextInput) (content.Article, error) {
	hints, err := a.textHints(in)
	if err != nil {
		return content.Article{}, err
	}
	address, err := url.Parse(strings.TrimSpace(in.URL))
	if err != nil || !isWebAddress(address) {
		return content.Article{}, Invalidf("the URL must be a whole one that starts with http:// or https://; to read a saved page, add --file PAGE")
	}
	response, err := a.fetchText(ctx, address.String(), in.Saved)
	if err != nil {
		return content.Article{}, err
	}
	defer response.Release()
	return content.Read(response.Page, hints)
}

// Text is App.Text for a caller who may be a stranger. What is theirs to act on is a *gate.PublicError. It may also give ErrBusy.
func (d *Daemon) Text(ctx context.Context, url string, markdown bool) (content.Article, error) {
	return forCaller(ctx, d, func(a *App) (content.Article, error) {
		fetching, cancel := context.WithTimeout(ctx, callerPatience)
		defer cancel()
		response, err := a.fetchText(fetching, url, nil)
		if err != nil {
			return content.Article{}, gate.Public(err)
		}
		defer response.Release()
		hints, _ := a.textHints(TextInput{Markdown: markdown}) // only what is given can be wrong
		article, err := content.Read(response.Page, hints)
		if err != nil {
			return article, &gate.PublicError{Kind: gate.Unfetched, Message: err.Error()}
		}
		return article, nil
	})
}

func (a *App) fetchText(ctx context.Context, url string, saved []byte) (*fetch.Response, error) {
	if saved != nil {
		return fetch.File(saved).Fetch(ctx, fetch.Request{URL: url})
	}
	db, _ := a.existingStore(ctx) // none is needed, but one that is there knows of the pauses that sites have asked for
	g, err := a.gate(db)
	if err != nil {
		return nil, err
	}
	return g.Session(gate.SessionOptions{Source: "text", Urgent: true}).Fetch(ctx, fetch.Request{URL: url})
}

func (a *App) textHints(in TextInput) (hints content.Hints, err error) {
	hints = content.Hints{Encoding: in.Encoding, Locale: in.Locale, Markdown: in.Markdown}
	if in.Timezone != "" {
		if hints.Zone, err = time.LoadLocation(in.Timezone); err != nil {
			return hints, &InputError{"timezone", fmt.Errorf("%q is not a known zone: use a name such as Asia/Seoul or UTC", in.Timezone)}
		}
	} else if a.Config.Timezone.String() != "UTC" { // the default is only an assumption, and is reported as one
		hints.Zone = a.Config.Timezone
	}
	if err := value.CheckLocale(in.Locale); in.Locale != "" && err != nil {
		return hints, &InputError{"locale", err}
	}
	return hints, checkEncoding(in.Encoding)
}

func checkEncoding(name string) error {
	if err := dom.CheckEncoding(name); name != "" && err != nil {
		return &InputError{"encoding", err}
	}
	return nil
}

func isWebAddress(address *url.URL) bool {
	return address.Hostname() != "" && (address.Scheme == "http" || address.Scheme == "https")
}
