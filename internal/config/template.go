package config

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"
)

// template is one text of a request that may hold placeholders.
type template struct {
	place        place
	keys         []string // where the source writes it; none for a start URL
	text         string
	placeholders []placeholder
}

func urlTemplate(address string, keys ...string) template {
	return template{inURL, keys, address, placeholdersInURL(address)}
}

// templates returns the texts that make the requests of a start URL, of which that URL is the first.
func (s *Source) templates(start StartURL) []template {
	all := []template{urlTemplate(start.URL)}
	if s.Pages != nil && s.Pages.First != "" {
		all = append(all, urlTemplate(s.Pages.First, "pages", "first"))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		text := s.Headers[name].Reveal()
		all = append(all, template{inHeader, []string{"headers", name}, text, placeholdersIn(name, text)})
	}
	for _, name := range slices.Sorted(maps.Keys(s.Form)) {
		all = append(all, template{inBody, []string{"form", name}, s.Form[name], placeholdersIn(name, s.Form[name])})
	}
	if s.JSON != nil {
		all = append(all, template{inBody, []string{"json"}, string(s.JSON), placeholdersInJSON(string(s.JSON))})
	}
	if s.Browser != nil {
		for _, step := range s.Browser.Steps {
			if step.Goto != "" {
				all = append(all, urlTemplate(step.Goto, "browser", "steps"))
			}
		}
	}
	for i := range all {
		all[i].placeholders = slices.DeleteFunc(all[i].placeholders, func(p placeholder) bool { return p.selection })
	}
	return all
}

func (t template) has(name string) bool {
	return slices.ContainsFunc(t.placeholders, func(p placeholder) bool { return p.name == name })
}

// Variables says what a start URL's requests are made of, besides the text that the source writes.
type Variables struct {
	// InURL names the values that the start URL itself holds, and Elsewhere those that only a header or the body does.
	InURL, Elsewhere []string
	Dated            bool
}

// VariablesOf returns those of a start URL.
func (s *Source) VariablesOf(start StartURL) (v Variables) {
	for i, t := range s.templates(start) {
		for _, p := range t.placeholders {
			_, isSet := start.Set[p.name]
			switch {
			case p.isDate():
				v.Dated = true
			case !isSet || p.name == pageName || slices.Contains(v.InURL, p.name) || slices.Contains(v.Elsewhere, p.name):
			case i == 0:
				v.InURL = append(v.InURL, p.name)
			default:
				v.Elsewhere = append(v.Elsewhere, p.name)
			}
		}
	}
	slices.Sort(v.Elsewhere)
	return v
}

// Label names a start URL for people. It is the URL with its values and Fragment, and stays the same from day to day.
func (s *Source) Label(start StartURL) string {
	return WithFragment(Values{Set: start.Set}.URL(start.URL), s.Fragment(start))
}

// Fragment spells out the values that a start URL sends but does not show, as in kw=go&region=seoul.
func (s *Source) Fragment(start StartURL) string {
	var pairs []string
	for _, name := range s.VariablesOf(start).Elsewhere {
		var text strings.Builder
		for _, r := range start.Set[name] {
			if strings.ContainsRune("#%&", r) || unicode.IsSpace(r) || !unicode.IsPrint(r) {
				text.WriteString(escapeForURL(string(r)))
			} else {
				text.WriteRune(r)
			}
		}
		if s.sendsAsSecret(start, name) {
			pairs = append(pairs, name+"="+hidden)
		} else {
			pairs = append(pairs, name+"="+text.String())
		}
	}
	return strings.Join(pairs, "&")
}

// WithFragment adds a start URL's Fragment to an address that it led to.
func WithFragment(address, fragment string) string {
	switch {
	case fragment == "":
		return address
	case strings.Contains(address, "#"):
		return address + "&" + fragment
	}
	return address + "#" + fragment
}

// sendsAsSecret reports whether a value goes into a header such as Authorization.
func (s *Source) sendsAsSecret(start StartURL, name string) bool {
	return !arePlainWords(start.Set[name]) && slices.ContainsFunc(s.templates(start), func(t template) bool {
		return t.place == inHeader && t.has(name) && namesSecret(t.keys[1]) && len(start.Set[name]) >= shortestMasked
	})
}

// CheckStart says why the requests of a start URL that `url_sql` gave cannot be made. Those of `url` are checked with the config.
func (s *Source) CheckStart(start StartURL) error {
	for _, t := range s.templates(start) {
		for _, p := range t.placeholders {
			if output := s.findOutput(p.name); output != nil && output.Definition == fromQuery && !p.isBuiltIn() {
				if _, isSet := start.Set[p.name]; !isSet {
					return fmt.Errorf("`url_sql` gives NULL for %s: leave such rows out, or give them a value with COALESCE", p)
				}
			}
			if err := t.check(p, start.Set); err != nil && (t.place == inURL || !errors.Is(err, errUnknownName)) {
				return err
			}
		}
	}
	return nil
}

func (p placeholder) isBuiltIn() bool { return p.name == pageName || p.isDate() }

var errUnknownName = errors.New("is not a variable")

// check says why a placeholder cannot be filled. It never quotes a value, which may be a secret.
func (t template) check(p placeholder, set map[string]string) error {
	text, isSet := set[p.name]
	switch doubled := strings.HasSuffix(t.text[:p.start], "{") && strings.HasPrefix(t.text[p.end:], "}"); {
	case p.name == pageName:
	case doubled && !p.bare && (isSet || p.isDate()):
		return fmt.Errorf("{%s} has two pairs of braces: write %s", p, p)
	case p.isDate():
		if _, err := parseMovingDate(p.name); err != nil {
			return fmt.Errorf("%s is no date: %w", p, err)
		}
	case !isSet && strings.Trim(p.name, "0123456789") != "": // {3} is a part of a pattern
		names := append(slices.Sorted(maps.Keys(set)), pageName, todayName)
		advice := "give its values in `each`"
		if near := nearest(p.name, names); near != "" {
			advice = "write {" + near + "}, or " + advice
		}
		if t.place == inURL {
			advice += "; for braces that are meant as text, write %7B and %7D"
		}
		return fmt.Errorf("%s %w: %s", p, errUnknownName, advice)
	case !isSet:
	case p.part == inHost && !isHostPart(text):
		return fmt.Errorf("%s is a part of the host, so its values can only have letters, digits, - and dots", p)
	case p.part == inPath && text != "" && strings.Trim(text, ".") == "":
		return fmt.Errorf("%s is a part of the path, where a value of only dots would name another folder", p)
	case t.place == inHeader && !httpguts.ValidHeaderFieldValue(Values{Set: set}.Header(t.keys[1], t.text)):
		return fmt.Errorf("a value for the header %s has a line break or a control character", t.keys[1])
	}
	return nil
}

// AsksGraphQL reports whether a start URL's request is a GraphQL query, in its body or in its URL.
func (s *Source) AsksGraphQL(start StartURL) bool {
	holdsQuery := func(get func(name string) string) bool {
		_, marked := newLocator(get("query"))
		return isGraphQL("query", marked) || get("operationName") != "" || get("variables") != ""
	}
	body := gjson.ParseBytes(s.JSON)
	if body.IsArray() {
		body = body.Get("0")
	}
	address, query, _ := strings.Cut(start.URL, "?")
	parameters, _ := url.ParseQuery(query) // what cannot be read is no query
	return s.Format == JSON && (strings.HasSuffix(strings.TrimRight(address, "/"), "/graphql") || holdsQuery(parameters.Get) ||
		holdsQuery(func(name string) string { return s.Form[name] }) || holdsQuery(func(name string) string { return body.Get(name).String() }))
}
