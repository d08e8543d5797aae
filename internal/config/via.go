package config

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"sujip/internal/model"
)

// maxLevels bounds `via`.
const maxLevels = 8

// PageMark stands for {page} in the link that a level's item gives, until the list below fills it in.
// Unlike braces, it comes through being made a URL unchanged.
const PageMark = "sujip0page0mark"

// Level is a list above the source's own, each of whose items leads to a list of the next level.
type Level struct {
	Items   string `yaml:"items" doc:"The selector of each link to the next level. Without it, the page is the one item."`
	Fields  Fields `yaml:"fields" need:"true" doc:"The field url starts the next level, and the others pass down to the rows."`
	Pages   *Pages `yaml:"pages" doc:"How to reach the later pages of this level."`
	Format  Format `yaml:"format" enum:"html json xml" doc:"What the body is. By default that of the source if it is json or xml, and else html."`
	JSONIn  string `yaml:"json_in" doc:"With format json: the selector of a script that holds the JSON."`
	Browser *bool  `yaml:"browser" doc:"Render the page in Chromium. By default, if the source does."`
	MayVary bool   `yaml:"may_vary" doc:"Its links come and go without raising doubt, and a snapshot removes the rows of those that go."`

	// Source is the level as a source of its own, whose Outputs include what is passed down to it.
	Source *Source `yaml:"-"`
	// Counted says that the level below counts its pages into this one's link.
	Counted bool `yaml:"-"`
}

// Passes returns the fields that the level gives to those below it.
func (v *Level) Passes() []Output {
	return slices.DeleteFunc(slices.Clone(v.Source.Outputs), func(o Output) bool {
		return o.Name == "url" || !o.InVia && !v.Source.declares(o.Name) || o.Name == "page" && v.Counted
	})
}

// checkVia makes a source of each level, and checks the `pages` of every list. It reports whether there are levels.
func (l *loader) checkVia(s *Source, n *node) bool {
	written := n.get("via").entries()
	switch {
	case len(s.Via) == 0:
	case len(s.Command) > 0 || s.External || s.Format == WholeSite:
		l.refuse(n, "leads from a start URL to lists, which this source does not read: leave it out", "via")
		s.Via = nil
	case len(s.Via) > maxLevels:
		l.reject(n.get("via"), "has over %d levels", maxLevels)
		s.Via = nil
	case slices.ContainsFunc(written, func(level *node) bool { return level.broken || level.get("fields") == nil || level.unsure("fields") }):
		n.get("via").broken, s.Via = true, nil
		return true
	}
	if len(s.Via) == 0 {
		return false
	}
	// The request belongs to the start URL, unless only the last list could fill in its {page}.
	s.BodyBelow = s.bodyHoldsPage() && s.Pages.fills() && !s.Via[0].Pages.fills()
	var above *Level
	var link *node
	for i := range s.Via {
		level, own := &s.Via[i], written[i]
		level.Source = level.asSource(s, above == nil && !s.BodyBelow)
		if above != nil {
			level.Source.passed = above.Passes()
		}
		l.checkLevel(level, own, n, link)
		above, link = level, own.at("fields", "url")
	}
	s.passed = above.Passes()
	list := *s
	if !s.BodyBelow {
		list.Method, list.Form, list.JSON = http.MethodGet, nil, nil
	}
	l.checkPagesBelow(&list, n, link)
	s.Pages, s.Browser = list.Pages, list.Browser
	return true
}

// fills reports whether the way to page puts a value into {page}.
func (p *Pages) fills() bool { return p != nil && p.Next == "" && p.Click == "" }

func (s *Source) bodyHoldsPage() bool {
	for _, text := range s.Form {
		if strings.Contains(text, pagePlaceholder) {
			return true
		}
	}
	return bytes.Contains(s.JSON, []byte(pagePlaceholder))
}

// asSource returns a source that reads the level's pages in the session of s.
func (v *Level) asSource(s *Source, withBody bool) *Source {
	level := *s
	level.Via, level.Children, level.Detail, level.Keep, level.Since, level.Outputs = nil, nil, nil, nil, nil, nil
	level.Items, level.Fields, level.Pages, level.HTMLIn, level.Sheet, level.Browser = v.Items, v.Fields, v.Pages, "", "", nil
	level.Key, level.Mode, level.Expect = []string{"url"}, model.Upsert, Expect{MinItems: s.Expect.MinItems, MayVary: v.MayVary}
	switch {
	case v.Format != "":
		level.Format, level.JSONIn = v.Format, ""
	case s.Format != JSON && s.Format != XML:
		level.Format = HTML
	}
	if v.JSONIn != "" {
		level.JSONIn = v.JSONIn
	}
	if !withBody {
		level.Method, level.Form, level.JSON = http.MethodGet, nil, nil
	}
	if v.Browser == nil && s.Browser != nil || v.Browser != nil && *v.Browser {
		level.Browser = &Browser{}
	}
	return &level
}

// checkLevel checks one level. Link is the url field of the level above, and nil for the first.
func (l *loader) checkLevel(v *Level, n, source, link *node) {
	s := v.Source
	if s.Pages != nil {
		s.Pages.MaxGiven = n.get("pages").get("max") != nil
	}
	if s.Browser != nil && s.Method != http.MethodGet {
		l.fail(n.at("browser"), "a browser opens a page with GET, and the start URL has a body: leave `browser` out")
	}
	l.checkFormat(s, n)
	// Start URLs and their constants are the source's, and so are the lines that a problem with them names.
	whole := n.with(source, "url", "each", "headers", "form", "json")
	if link == nil {
		l.checkPages(s, whole)
	} else {
		l.checkPagesBelow(s, whole, link)
	}
	if v.Counted = countsPages(n.get("fields").get("url")) && !s.declares("page"); v.Counted {
		s.passed = append(s.passed, Output{Column: model.Column{Name: "page", Type: model.Text}})
	}
	l.compileFields(s, whole)
	switch output := s.findOutput("url"); {
	case !s.declares("url"):
		l.fail(n.at("fields"), "needs a field `url`, which starts the next level")
	case output.Type != model.URL && output.Type != model.Text:
		l.fail(n.at("fields", "url"), "must be one link, and has type %s", output.Type)
	}
	for _, output := range s.Outputs {
		if output.File {
			l.fail(n.field(output.Name), "a level downloads no files: use `type: url`")
		}
	}
}

// countsPages reports whether a field's template holds {page}.
func countsPages(field *node) (holds bool) {
	field.walk(func(n *node) { holds = holds || n.key == "template" && strings.Contains(n.text, pagePlaceholder) })
	return holds
}

// checkPagesBelow checks the `pages` of a list whose address is the link of the level above.
func (l *loader) checkPagesBelow(s *Source, n, link *node) {
	pages, counted := n.get("pages"), countsPages(link)
	if pages.get("first") != nil {
		l.reject(pages.get("first"), "would replace the first page of every list that `via` leads to: leave it out")
	}
	if s.Pages.fills() && !counted && !s.bodyHoldsPage() && !pages.inherited && !pages.hasBroken() {
		l.fail(link, "has no {page} for the `pages` below it to fill: add `template: \"{url}?page={page}\"`, or page by `next`")
		return
	}
	address := *link
	address.kind, address.key, address.text, address.children = scalar, "url", "", nil
	if counted {
		address.text = pagePlaceholder
	}
	starts := s.URLs
	s.URLs = []StartURL{{URL: address.text}}
	l.checkPages(s, n.with(&node{kind: mapping, children: []*node{&address}}, "url"))
	s.URLs = starts
}

// with returns a mapping that has some keys of another in place of its own.
func (n *node) with(other *node, keys ...string) *node {
	joined := *n
	joined.children = slices.Clone(n.children)
	joined.drop(keys...)
	for _, key := range keys {
		if child := other.get(key); child != nil {
			joined.children = append(joined.children, child)
		}
	}
	return &joined
}

// addPassed gives the source the fields of the levels above it.
func (l *loader) addPassed(all *slots, s *Source, n *node) {
	for _, output := range s.passed {
		l.addBuiltIn(all, []model.Column{output.Column}, n.at("via"), "`via`", false)
	}
}

// inherit gives an output the flags that it has in the level above, if it comes from there.
func (s *Source) inherit(output *Output) {
	for _, passed := range s.passed {
		if passed.Name == output.Name {
			output.InVia, output.MayVary = true, output.MayVary || passed.MayVary || passed.Position
			output.MayBeEmpty = output.MayBeEmpty && (passed.MayBeEmpty || s.declares(output.Name))
			output.Stored = output.Stored && (passed.Stored || s.declares(output.Name))
		}
	}
}
