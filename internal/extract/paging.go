package extract

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/config"
	"sujip/internal/html/dom"
	"sujip/internal/model"
)

// Paging is what a page says of the pages after it.
type Paging struct {
	Next   string // the absolute URL that pages.next gives, or ""
	Cursor string // the text that pages.cursor gives, or ""
	Total  int    // the number that pages.total gives on a first page, or 0
	// Where pages.next gives nothing, Script is what its link calls instead, and Link is another link to a following page.
	Script, Link string
	// Submission is what pages.next sends by a form, where it gives no URL. The browser cannot open a page with one.
	Submission *Submission
	Charset    Charset // of an HTML page's links and forms
}

// pagePaths are the selectors under `pages`.
type pagePaths struct{ next, cursor, total *path }

func (c *compiler) pagePaths(source *config.Source) pagePaths {
	if source.Pages == nil {
		return pagePaths{}
	}
	format := source.Format
	if source.HTMLIn != "" {
		format = config.JSON
	}
	return pagePaths{next: c.path(inBody(source.Pages.Next), format), cursor: c.path(inBody(source.Pages.Cursor), format),
		total: c.path(inBody(source.Pages.Total), format)}
}

func (s *openPage) paging(r *Reader, before int) Paging {
	paging := Paging{Next: s.nextURL(r.pages.next), Cursor: s.cursorText(r.pages.cursor)}
	if paging.Charset = s.context.Charset; before == 0 {
		paging.Total = largestNumber(s.cursorText(r.pages.total))
	}
	if next := r.pages.next; next != nil && paging.Next == "" && next.html != nil && s.doc != nil && !s.json.Exists() {
		paging.Link = s.followingLink()
		for n := range s.search.Matches(next.html, s.doc.Root) {
			if submission := s.press(n); submission != nil && (r.source.Browser == nil || submission.Body == nil) {
				paging.Submission, paging.Link = submission, ""
				break
			}
			if paging.Script = pagingCall(n); paging.Script != "" {
				break
			}
		}
	}
	return paging
}

type pagingPatterns struct{ number, digits, call *regexp.Regexp }

var paging = sync.OnceValue(func() pagingPatterns {
	return pagingPatterns{
		number: regexp.MustCompile(`\d{1,3}(?:[,.'\x{a0}\x{202f}]\d{3})+\b|\d+`),
		digits: regexp.MustCompile(`\d{1,9}`),
		call:   regexp.MustCompile(`([\w$.]+)\s*\([^)]*\)`),
	}
})

// largestNumber finds the total in a text such as "1-20 of 1,234".
func largestNumber(text string) (largest int) {
	if text == "" {
		return 0
	}
	for _, written := range paging().number.FindAllString(text, -1) {
		number, _ := strconv.Atoi(strings.Join(paging().digits.FindAllString(written, -1), ""))
		largest = max(largest, number)
	}
	return largest
}

// pagingCall returns the script that a next link calls. A last page's link is disabled, does nothing, or only says so.
func pagingCall(n *html.Node) string {
	if n.Type != html.ElementNode && n.Parent != nil {
		n = n.Parent
	}
	script := dom.Attr(n, "onclick")
	if link := selfOrInside(n, atom.A, atom.Button); link != nil && link != n {
		script += " " + dom.Attr(link, "onclick")
	}
	if link := strings.TrimSpace(href(n)); strings.HasPrefix(strings.ToLower(link), "javascript:") {
		script = link + " " + script
	}
	if isDisabled(n) {
		return ""
	}
	for _, call := range paging().call.FindAllStringSubmatch(script, -1) {
		if name := call[1][strings.LastIndexByte(call[1], '.')+1:]; !slices.Contains([]string{"void", "alert", "preventDefault"}, name) {
			return model.Excerpt(strings.Clone(call[0]))
		}
	}
	return ""
}

func isDisabled(n *html.Node) bool {
	for at, levels := n, 0; at != nil && levels < 2; at, levels = at.Parent, levels+1 {
		if strings.Contains(dom.Attr(at, "class"), "disabled") || dom.Attr(at, "aria-disabled") == "true" ||
			slices.ContainsFunc(at.Attr, func(a html.Attribute) bool { return a.Key == "disabled" }) {
			return true
		}
	}
	return false
}

// followingLink returns a link that is marked as the next, or that is the page's own URL with one number raised by one.
func (s *openPage) followingLink() string {
	own := s.page.URL.RequestURI()
	var following []string
	for _, at := range paging().digits.FindAllStringIndex(own, 8) {
		number, _ := strconv.Atoi(own[at[0]:at[1]])
		following = append(following, own[:at[0]]+strconv.Itoa(number+1)+own[at[1]:])
	}
	for n := range s.doc.Root.Descendants() {
		if n.DataAtom != atom.A && n.DataAtom != atom.Link {
			continue
		}
		link := dom.Attr(n, "href")
		marked := strings.EqualFold(dom.Attr(n, "rel"), "next")
		if !marked && (len(following) == 0 || !strings.ContainsAny(link, "0123456789")) {
			continue
		}
		if ref, err := url.Parse(strings.TrimSpace(link)); err == nil {
			if to := s.doc.Base.ResolveReference(ref); to.Host == s.page.URL.Host && to.RequestURI() != own && (marked || slices.Contains(following, to.RequestURI())) {
				return to.String()
			}
		}
	}
	return ""
}

// SaysMore returns the key by which a JSON reply says, outside its items, that there is more, or "".
func (p *Parsed) SaysMore() (key string) {
	envelope(p.json, "", func(path, name string, v gjson.Result) {
		name = strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(name))
		more := slices.Contains([]string{"hasmore", "hasnext", "hasnextpage", "hasmorepages", "hasmoreresults", "hasmoreitems", "moreavailable", "more"}, name)
		last := slices.Contains([]string{"last", "islast", "lastpage", "islastpage", "isend"}, name)
		if key == "" && (more && v.Type == gjson.True || last && v.Type == gjson.False) {
			key = path + ": " + v.Raw
		}
	})
	return key
}
