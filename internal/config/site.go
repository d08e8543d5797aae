package config

import (
	"net/http"
	"slices"
	"strings"

	"sujip/internal/model"
)

// WholeSite is the format of a source that reads every page of a site.
const WholeSite Format = "site"

// defaultMaxPages is the `default` of Site.MaxPages, for a source that does not write `site`.
const defaultMaxPages = 10_000

// Site says which of a site's pages are read.
type Site struct {
	Include  []string `yaml:"include" doc:"The pages to read, in place of those under the folder of the start URL: the start of a path or of a URL, in which * is any text and a last $ the end."`
	Exclude  []string `yaml:"exclude" doc:"The pages to leave out, written as in include."`
	MaxDepth *int     `yaml:"max_depth" min:"0" doc:"The most links between the start page and another. With it, no sitemap is read."`
	MaxPages int      `yaml:"max_pages" default:"10000" min:"1" doc:"The most pages for one start URL."`
	// MaxGiven says that `max_pages` is written, and so is the user's choice.
	MaxGiven bool `yaml:"-"`
}

// siteGiver is what messages call the origin of those columns.
const siteGiver = "the site"

// SiteColumns returns what `format: site` gives.
func SiteColumns() []model.Column {
	return []model.Column{
		{Name: "url", Type: model.URL},
		{Name: "title", Type: model.Text},
		{Name: "markdown", Type: model.Text},
		{Name: "published", Type: model.DateTime},
		{Name: "depth", Type: model.Int},
	}
}

// OfPages returns the source by which each page is read. A site's pages are HTML, and each is one item.
func (s *Source) OfPages() *Source {
	if s.Format != WholeSite {
		return s
	}
	pages := *s
	pages.Format = HTML
	return &pages
}

// checkSite leaves Site set for a source of that format, and for no other.
func (l *loader) checkSite(s *Source, n *node) {
	if s.Format != WholeSite {
		if !n.unsure("format") {
			l.refuse(n, "needs `format: site`", "site")
		}
		s.Site = nil
		return
	}
	if s.Site == nil {
		s.Site = &Site{MaxPages: defaultMaxPages}
	}
	written := n.get("site")
	s.Site.MaxGiven = written.get("max_pages") != nil
	for _, entry := range slices.Concat(written.get("include").entries(), written.get("exclude").entries()) {
		l.checkSitePattern(entry)
	}

	leaveOut := func(why string, keys ...string) {
		l.refuse(n, "cannot go with `format: site`, "+why, keys...)
		n.drop(keys...)
	}
	leaveOut("where each page is one item: leave this out, and select in the page with `fields`", "items", "detail", "html_in")
	leaveOut("which follows every link in its scope: narrow that with `site`", "pages")
	leaveOut("which follows links with GET: leave this out", "form", "json")
	if s.Method != "" && s.Method != http.MethodGet {
		leaveOut("which follows links with GET: leave this out", "method")
	}
	if n.get("key") != nil && !slices.Equal(s.Key, []string{"url"}) {
		leaveOut("whose rows are told apart by their pages: leave this out", "key")
		s.Key = nil
	}
	s.Items, s.Detail, s.HTMLIn, s.Pages, s.Form, s.JSON, s.Method = "", nil, "", nil, nil, nil, ""
	if b := s.Browser; b != nil && (b.Frame != "" || slices.ContainsFunc(b.Steps, func(step Step) bool { return step.Goto != "" })) {
		l.fail(n.get("browser"), "with `format: site`, each page is read at its own address: leave `frame` and `goto` out")
	}
}

func (l *loader) checkSitePattern(n *node) {
	scheme, rest, isURL := strings.Cut(n.text, "://")
	host, _, _ := strings.Cut(rest, "/")
	switch {
	case n.broken:
	case strings.TrimSpace(n.text) == "":
		l.fail(n, "cannot be empty")
	case strings.HasPrefix(n.text, "^") || strings.HasPrefix(n.text, ".*") || strings.Contains(n.text, "/.*") || strings.ContainsAny(n.text, `\|`):
		l.fail(n, "%s looks like a regular expression: write the start of a path, such as /blog/, with * for any text and $ for the end", n.shown())
	case isURL && (scheme != "http" && scheme != "https" || host == "" || strings.ContainsAny(host, "*@")):
		l.fail(n, "%s must start with http:// or https:// and the whole name of one host", n.shown())
	}
}

// site leaves the limits out: raising one makes no page read differently.
func (d digest) site(s *Site) {
	if s != nil {
		add(d, "site.include", s.Include...)
		add(d, "site.exclude", s.Exclude...)
	}
}
