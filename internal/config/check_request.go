package config

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"sujip/internal/html/selector"
)

const pagePlaceholder = "{page}"

// checkOrigin checks where the source's items come from.
func (l *loader) checkOrigin(s *Source, n *node) {
	var given []string
	for _, key := range []string{"url", "url_sql", "command", "external"} {
		if child := n.get(key); child != nil && (key != "external" || s.External || child.broken) {
			given = append(given, key)
		}
	}
	switch {
	case len(given) == 0:
		l.fail(n, "a source needs one of `url`, `url_sql`, `command` and `external: true`")
		return
	case len(given) > 1:
		l.fail(n.get(given[1]), "cannot go with `%s`: a source has one of url, url_sql, command and external", given[0])
		return
	}
	origin := n.get(given[0])
	if len(origin.children) == 0 && strings.TrimSpace(origin.text) == "" {
		l.reject(origin, "cannot be empty")
		return
	}
	switch given[0] {
	case "url":
		l.checkStartURLs(s, origin)
	case "command", "external":
		if origin.kind == scalar && given[0] == "command" && strings.Contains(origin.text, " ") {
			l.fail(origin, "there is no shell: give the program and its arguments as a list, such as [python3, crawler.py]")
		}
		why := "does not apply to a source with `" + given[0] + "`, which gives one JSON object an item"
		l.refuse(n, why, "method", "form", "json", "browser", "pages", "items", "json_in", "html_in")
		s.HTMLIn = ""
		if s.Format != JSON {
			l.refuse(n, why, "format")
		}
		s.Method, s.Form, s.JSON, s.Browser, s.Pages, s.Items, s.JSONIn, s.Format = "", nil, nil, nil, nil, "", "", JSON
		if s.External {
			l.refuse(n, "does not apply to an external source, for which sujip fetches nothing", "detail")
			s.Detail = nil
		}
	}
}

func (l *loader) checkStartURLs(s *Source, n *node) {
	for i, entry := range n.entries() {
		if entry.kind == mapping {
			entry = entry.get("url")
		}
		if entry == nil || entry.broken {
			continue
		}
		l.checkURL(entry, "http", "https")
		s.URLs[i].URL = strings.TrimSpace(s.URLs[i].URL)
	}
}

func (l *loader) checkRequest(s *Source, n *node) {
	if s.Form != nil && s.JSON != nil {
		l.fail(n.get("json"), "cannot go with `form`: a request has one body")
	}
	hasBody := s.Form != nil || s.JSON != nil
	if hasBody && s.Method == http.MethodGet {
		l.refuse(n, "GET has no body: leave `method` out, or put the values in the URL", "method")
		s.Method = ""
	}
	if s.Method == "" {
		s.Method = http.MethodGet
		if hasBody {
			s.Method = http.MethodPost
		}
	}
	if s.Method != http.MethodGet && s.Browser != nil {
		l.refuse(n, "a browser opens a page with GET: send a form with `fill` and `click` steps, or leave `browser` out", "browser")
		s.Browser = nil
	}
	for i, entry := range n.get("headers_to").entries() {
		host, ok := hostName(strings.TrimSpace(entry.text))
		if !ok {
			l.fail(entry, "%s is not a host name such as api.example.org, with no scheme, port or *", entry.shown())
		} else if i < len(s.HeadersTo) {
			s.HeadersTo[i] = host
		}
	}
	if len(s.Headers) == 0 {
		return
	}
	seen := map[string]bool{}
	for _, header := range n.get("headers").children {
		name := strings.ToLower(header.key)
		// A token read from a file often ends in a line break.
		text := strings.TrimSpace(header.text)
		s.Headers[header.key] = Secret(text)
		switch {
		case name == "user-agent":
			l.fail(header, "cannot be set, because sujip always says who it is: see `agent` and `contact`")
		case name == "host" || name == "content-length" || name == "transfer-encoding":
			l.fail(header, "cannot be set: it follows from the URL and the body")
		case !httpguts.ValidHeaderFieldName(name):
			l.fail(header, "is not the name of a header")
		case !httpguts.ValidHeaderFieldValue(text):
			l.fail(header, "must be one line, with no control characters")
		case seen[name]:
			l.fail(header, "is given twice: the names of headers ignore case")
		}
		seen[name] = true
	}
}

// checkHeadersToApplies warns of a `headers_to` that is meant for the two headers which it does not widen.
func (l *loader) checkHeadersToApplies(s *Source, n *node) {
	own := l.config.Credentials(s)
	others := slices.ContainsFunc(own.headers, func(name string) bool { return name != "authorization" && name != "cookie" })
	if len(s.HeadersTo) > 0 && len(own.headers) > 0 && !others && !own.Body && !own.typed {
		l.warn(n.get("headers_to"), "changes nothing: Authorization and Cookie go only to the start URL's origin")
	}
}

func (l *loader) checkPages(s *Source, n *node) {
	written := n.get("pages")
	if written != nil && written.hasBroken() || n.at("url").hasBroken() && len(s.URLs) > 0 || n.unsure("url", "form", "json") {
		return
	}
	with, without := s.pageUse(n)
	p := s.Pages
	if p == nil {
		if with != nil {
			l.fail(with, "holds {page}, but nothing fills it: add `pages: {start: 1}`")
		}
		return
	}
	if total := written.get("total"); total != nil && !l.checkPagingHeader(s, total) {
		l.checkTotal(s, total)
	}
	var ways []string
	for _, key := range []string{"next", "cursor", "click"} {
		if written.get(key) != nil {
			ways = append(ways, key)
		}
	}
	if len(ways) > 1 {
		l.fail(written.get(ways[1]), "cannot go with `%s`: choose one of next, cursor and click", ways[0])
		return
	}
	if len(ways) == 1 {
		l.refuse(written, "is for counted pages, and cannot go with `"+ways[0]+"`", "start", "step")
		l.checkPager(s, n, ways[0])
	}
	if p.Step == StepItems && written.get("start") == nil {
		p.Start = 0 // most offsets count from 0, where 1 would lose the first item without a sign
	}
	fills := p.Next == "" && p.Click == ""
	for _, text := range s.Headers {
		if fills && strings.Contains(text.Reveal(), pagePlaceholder) {
			with, without = n.get("headers"), nil
		}
	}
	switch {
	case !fills && with != nil:
		l.fail(with, "holds {page}, which `pages.%s` does not fill: give the first page's URL", ways[0])
	case fills && with == nil && s.URLSQL == "" && written.inherited:
		s.Pages = nil
	case fills && without != nil:
		l.fail(without, "has no {page} for `pages` to fill: put it in the URL, `form` or `json`, or page by `next`")
	}
	if first := written.get("first"); first != nil {
		l.checkURL(first, "http", "https")
		if len(s.URLs) > 1 {
			l.fail(first, "would replace the first page of every start URL: give each a source of its own")
		}
	}
}

func (l *loader) checkTotal(s *Source, total *node) {
	if name := s.Format.lacksSelectors(); name != "" {
		l.fail(total, "%s has no selectors outside its items: take `total` out", name)
		return
	}
	l.checkSelector(total, s.pagingFormat(nil))
}

// checkPager checks the selector of a way to page that does not count.
func (l *loader) checkPager(s *Source, n *node, way string) {
	written := n.at("pages", way)
	switch {
	case l.checkPagingHeader(s, written):
	case way == "click":
		l.checkSelector(written, HTML)
		if s.Browser == nil && (n.get("browser") != nil || s.Method != http.MethodGet) {
			l.fail(written, "needs `browser: true`, and a request without a body")
		}
		if s.Browser == nil {
			s.Browser = &Browser{}
		}
	case s.Format.lacksSelectors() != "":
		if !written.inherited {
			l.fail(written, "%s has no selectors outside its items: count its pages with {page}", s.Format.lacksSelectors())
		}
		s.Pages.Next, s.Pages.Cursor = "", ""
	case s.JSONIn+s.HTMLIn != "" && selector.CheckJSON(written.text) != nil:
		// A page that holds its list as JSON may still link to the next in HTML.
		l.checkSelector(written, HTML)
	default:
		l.checkSelector(written, s.pagingFormat(n))
	}
}

// pageUse returns a place that holds {page}, and a start URL whose request does not. Either may be nil.
func (s *Source) pageUse(n *node) (with, without *node) {
	if bytes.Contains(s.JSON, []byte(pagePlaceholder)) {
		return n.get("json"), nil
	}
	for _, text := range s.Form {
		if strings.Contains(text, pagePlaceholder) {
			return n.get("form"), nil
		}
	}
	for _, step := range n.get("browser").get("steps").entries() {
		if address := step.get("goto"); address != nil && s.Browser != nil && strings.Contains(address.text, pagePlaceholder) {
			return address, nil
		}
	}
	for i, start := range s.URLs {
		if entry := n.get("url").entries()[i]; strings.Contains(start.URL, pagePlaceholder) {
			with = entry
		} else {
			without = entry
		}
	}
	return with, without
}

func (l *loader) checkBrowser(b *Browser, n *node) {
	if b == nil {
		return
	}
	l.checkSelector(n.get("wait"), HTML)
	l.checkSelector(n.get("frame"), HTML)
	for _, step := range n.get("steps").entries() {
		var actions []string
		for _, key := range []string{"click", "scroll", "fill", "wait", "goto"} {
			if step.get(key) != nil {
				actions = append(actions, key)
			}
		}
		if len(actions) != 1 {
			l.fail(step, "a step has exactly one of click, scroll, fill, wait and goto")
			continue
		}
		action := step.get(actions[0])
		if action.key != "click" {
			l.refuse(step, "goes with `click`", "times")
		}
		if action.key != "fill" {
			l.refuse(step, "goes with `fill`", "text")
		} else if step.get("text") == nil {
			l.fail(step, "`fill` needs `text`")
		}
		switch action.key {
		case "scroll":
		case "goto":
			if strings.Contains(action.text, "://") || action.text == "" {
				l.checkURL(action, "http", "https")
			}
		default:
			l.checkSelector(action, HTML)
		}
	}
}
