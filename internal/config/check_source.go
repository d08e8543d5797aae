package config

import (
	"strings"
	"time"

	"sujip/internal/html/dom"
	"sujip/internal/html/selector"
	"sujip/internal/model"
	"sujip/internal/value"
)

// checkSource checks a decoded source, and fills in what follows from its keys.
func (l *loader) checkSource(s *Source, n *node) {
	l.secrets.ofSource(n)
	l.checkName(n.get("name"))
	l.checkTable(s, n)
	s.TimezoneGiven, s.EvidenceGiven = s.Timezone != nil || l.config.TimezoneGiven, n.get("evidence") != nil
	if s.Pages != nil {
		s.Pages.MaxGiven = n.get("pages").get("max") != nil
	}
	if s.Timezone == nil {
		s.Timezone = l.config.Timezone
	}
	if s.Locale != "" {
		if err := value.CheckLocale(s.Locale); err != nil {
			l.fail(n.get("locale"), "%v", err)
		}
	}
	if s.Encoding != "" {
		if err := dom.CheckEncoding(s.Encoding); err != nil {
			l.fail(n.get("encoding"), "%v", err)
		}
	}
	l.checkOrigin(s, n)
	l.checkSite(s, n)
	l.checkRequest(s, n)
	l.checkFormat(s, n)
	l.checkEach(s, n)
	if !l.checkVia(s, n) {
		l.checkPages(s, n)
	}
	l.checkBrowser(s.Browser, n.get("browser"))
	l.checkAccess(s, n)
	l.checkDetail(s, n.get("detail"))
	l.compileFields(s, n)
	l.checkChildren(s, n)
	l.checkFileSource(s, n)
	l.checkKey(s, n)
	l.checkFilters(s, n)
	l.checkWatches(s, n)
	l.checkSchedule(n.get("schedule"))
	l.checkAuto(s, n.at("schedule"))
	l.checkConduct(s, n)
	l.checkVariables(s, n)
}

func (l *loader) checkTable(s *Source, n *node) {
	if s.Table != "" {
		if fault := tableFault(s.Table); fault != "" {
			l.fail(n.at("table"), "%s %s", n.at("table").shown(), fault)
		}
		return
	}
	s.Table = strings.ReplaceAll(s.Name, "-", "_")
	if fault := tableFault(s.Table); fault != "" && s.Name != "" && n.get("table") == nil {
		l.fail(n.at("name"), "as the name of a table, %s %s: set `table`", s.Table, fault)
	}
}

// selectorFormat is the format to check selectors against: none, if the one given was wrong.
func (s *Source) selectorFormat(n *node) Format {
	if format := n.get("format"); format != nil && format.broken {
		return ""
	}
	return s.OfPages().Format
}

// checkSelector returns the attribute that the selector reads, if any.
func (l *loader) checkSelector(n *node, format Format) string {
	if n == nil || n.broken || format == "" {
		return ""
	}
	if n.plain && n.comment != "" {
		l.warn(n, "YAML reads %q as a comment: if it belongs to the selector, put the whole in quotes", n.comment)
	}
	if format.IsSheet() { // any text may be a heading
		return ""
	}
	if format == JSON {
		if err := selector.CheckJSON(n.text); err != nil {
			l.fail(n, "%v", err)
		}
		return ""
	}
	parsed, err := ParseSelector(n.text, format)
	if err != nil && format == Feed && strings.Contains(n.text, ".") && !strings.ContainsAny(n.text, " /:[(>@") {
		return "" // a path in a JSON Feed, such as attachments.0.url
	}
	if err != nil {
		l.fail(n, "%v", err)
		return ""
	}
	return parsed.Attr()
}

func (l *loader) checkDetail(s *Source, n *node) {
	d := s.Detail
	if d == nil || n.broken {
		return
	}
	l.checkHTMLIn(&d.HTMLIn, &d.Format, n)
	if d.Format != JSON {
		l.refuse(n, "needs `format: json` in `detail`", "json_in")
		d.JSONIn = ""
	}
	l.checkSelector(n.get("json_in"), HTML)
	l.checkSelector(n.get("frame"), HTML)
	l.checkBrowser(d.Browser, n.get("browser"))
	if len(d.Fields) > 0 || len(d.Children) > 0 || d.Posting || n.at("fields").broken || n.at("posting").broken {
		return
	}
	if !n.inherited {
		l.fail(n, "reads nothing: give it `fields`, `children`, or `posting: true`")
	}
	s.Detail = nil
}

func (l *loader) checkKey(s *Source, n *node) {
	written := n.get("key")
	switch {
	case s.Mode == model.Append:
		if len(s.Key) > 0 {
			l.refuse(n, "`mode: append` keeps every item, so it has no key: leave this out, or choose another mode", "key")
		}
		s.Key = nil
	case written != nil:
		seen := map[string]bool{}
		for _, entry := range written.entries() {
			if entry.text == "url" && s.keyedByPage(n) {
				continue
			}
			l.output(s, n, entry, entry.text)
			if seen[entry.text] {
				l.fail(entry, "%s is named twice", entry.shown())
			}
			seen[entry.text] = true
		}
	default:
		s.Key = []string{"url"}
		if s.findOutput("url") == nil && !s.keyedByPage(n) && len(s.Outputs) > 0 && !n.unsure("fields", "mode", "format") {
			l.fail(n, "rows are told apart by `url`, which is not a field here: declare it, name other fields in `key`, or use `mode: append`")
		}
	}
}

// keyedByPage reports whether each page is one item, whose URL can stand for a url field.
func (s *Source) keyedByPage(n *node) bool {
	return s.Items == "" && !s.Format.IsSheet() && len(s.Command) == 0 && !s.External || n.unsure("items")
}

// unsure reports whether any of the keys has a problem, so that what it would have given is unknown.
func (n *node) unsure(keys ...string) bool {
	for _, key := range keys {
		if child := n.get(key); child != nil && child.broken {
			return true
		}
	}
	return false
}

func (l *loader) checkFilters(s *Source, n *node) {
	if len(s.Keep) > 0 {
		for _, entry := range n.get("keep").children {
			if entry.kind == null {
				l.fail(entry, "needs a regular expression; put one that starts with # in quotes")
			}
			l.output(s, n, entry, entry.key)
			l.warnOfComparison(entry)
		}
	}
	if field := n.get("since").get("field"); field != nil {
		output := l.output(s, n, field, field.text)
		if output != nil && output.Type != model.Date && output.Type != model.DateTime && !n.field(field.text).hasBroken() {
			l.fail(field, "%s has type %s: give it `type: date` or `type: datetime`", output.Name, output.Type)
		}
	}
	if s.Detail != nil && !n.unsure("detail") {
		from := n.at("detail", "from")
		if output := l.output(s, n, from, s.Detail.From); output != nil && !output.InList {
			l.fail(from, "%s is needed to fetch the detail, so the list must give it", output.Name)
		}
	}
}

func (n *node) hasBroken() bool {
	broken := false
	n.walk(func(child *node) { broken = broken || child.broken })
	return broken
}

// checkConduct checks what the source says about its site's wishes, and who hears of it.
func (l *loader) checkConduct(s *Source, n *node) {
	if on, err := parseBool(s.IgnoreRobots); err == nil {
		if on {
			l.fail(n.get("ignore_robots"), `takes a written reason, such as "our own site"`)
		}
		s.IgnoreRobots = ""
	}
	s.IgnoreRobots = strings.TrimSpace(s.IgnoreRobots)
	if reviewed := n.get("terms").get("reviewed"); reviewed != nil {
		if _, err := time.Parse(time.DateOnly, reviewed.text); err != nil {
			l.fail(reviewed, "%s is not a date such as 2025-09-03", reviewed.shown())
		}
	}
	if s.Notify && len(l.config.Alerts.Channels()) == 0 {
		l.warn(n.get("notify"), "there is no `alerts.to` or `alerts.webhook` to send rows to")
	}
}
