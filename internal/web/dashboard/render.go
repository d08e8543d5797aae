package dashboard

import (
	"bytes"
	"embed"
	"html/template"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"sujip/internal/app"
	"sujip/internal/web"
)

//go:embed templates
var templateFiles embed.FS

// templates parses each page once for each locale, whose functions are bound to it.
type templates struct {
	mu     sync.Mutex
	parsed map[[3]string]*template.Template
}

func (t *templates) get(name string, l locale) (*template.Template, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := [3]string{name, l.Language, l.zone.String()}
	if known := t.parsed[key]; known != nil {
		return known, nil
	}
	parsed, err := template.New("layout.html").Funcs(template.FuncMap{
		"t": l.say, "count": l.count, "status": l.status, "reason": l.reason,
		"clock": l.clock, "when": l.when, "relative": l.relative, "took": l.took, "strip": l.strip,
		"iso":    func(at time.Time) string { return at.In(l.zone).Format(time.RFC3339) },
		"number": number, "link": link, "message": l.message, "asset": assetURL,
	}).ParseFS(templateFiles, "templates/layout.html", "templates/parts.html", "templates/"+name+".html")
	if err != nil {
		return nil, err
	}
	if t.parsed == nil {
		t.parsed = map[[3]string]*template.Template{}
	}
	t.parsed[key] = parsed
	return parsed, nil
}

// page is what the layout shows round a page's own data.
type page[T any] struct {
	Language, Title, Version string
	Section                  string // the first part of the path
	Zone                     string
	// Public is for a page that a stranger can reach, and which must tell nothing of this server.
	Public      bool
	LoggedIn    bool
	ReloadError string
	Health      app.Health
	// InOtherLanguage is the link to this page in the language that it is not in.
	InOtherLanguage string
	Data            T
}

// show renders a page whole before it sends any, so that an error can still take its place.
func show[T any](v *visit, status int, name, title string, data T) error {
	path := v.r.URL.Path
	p := page[T]{
		Language: v.Language, Title: title, Version: v.Version, Zone: v.zone.String(), Data: data, Health: v.Daemon.Health(),
		Public:          path == web.LoginPath || strings.HasPrefix(path, web.AssetsPath),
		LoggedIn:        v.config.Server.Token != "",
		InOtherLanguage: v.with(languageParameter, v.other()),
	}
	p.Section, _, _ = strings.Cut(strings.TrimPrefix(path, "/"), "/")
	if err := v.Daemon.ReloadError(); err != nil {
		p.ReloadError = err.Error()
	}
	parsed, err := v.templates.get(name, v.locale)
	if err != nil {
		return err
	}
	var body bytes.Buffer
	if err := parsed.Execute(&body, p); err != nil {
		return err
	}
	header := v.w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Language", v.Language)
	header.Set("Content-Length", strconv.Itoa(body.Len()))
	v.w.WriteHeader(status)
	_, _ = v.w.Write(body.Bytes()) // a visitor who has gone cannot be told
	return nil
}

// with returns the link to this page with some parameters changed, given as names and values. An empty value removes one.
func (v *visit) with(pairs ...string) string {
	query := v.r.URL.Query()
	query.Del(languageParameter)
	for i := 0; i < len(pairs); i += 2 {
		if query.Del(pairs[i]); pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	return (&url.URL{Path: v.r.URL.Path, RawQuery: query.Encode()}).String()
}

// pager is the links at the end of a list. Either may be empty.
type pager struct{ First, Next string }

// paged returns one page of a list that is whole in memory, whose cursor is how many entries to skip.
func paged[T any](v *visit, list []T, skip int64, size int) ([]T, pager) {
	list = list[min(skip, int64(len(list))):]
	if len(list) <= size {
		return list, v.pager(skip, 0)
	}
	return list[:size], v.pager(skip, skip+int64(size))
}

func (v *visit) pager(cursor, next int64) (p pager) {
	if cursor != 0 {
		p.First = v.with("cursor", "")
	}
	if next != 0 {
		p.Next = v.with("cursor", strconv.FormatInt(next, 10))
	}
	return p
}
