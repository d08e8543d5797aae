package extract

import (
	"net/url"
	"slices"
	"strings"

	"sujip/internal/config"
)

// Header returns the values of one of a reply's headers.
type Header func(name string) []string

// AddHeaders fills in what `pages` takes from the headers of the reply at that address.
func (p *Paging) AddHeaders(pages *config.Pages, header Header, address *url.URL) {
	first := func(name string) string {
		if values := header(name); len(values) > 0 {
			return strings.TrimSpace(values[0])
		}
		return ""
	}
	if name := config.HeaderName(pages.Next); strings.EqualFold(name, "Link") {
		p.Next = absoluteWebURL(address, NextLink(header))
	} else if name != "" {
		p.Next = absoluteWebURL(address, unlessNone(first(name)))
	}
	if name := config.HeaderName(pages.Cursor); name != "" {
		p.Cursor = unlessNone(first(name))
	}
	if name := config.HeaderName(pages.Total); name != "" {
		p.Total = largestNumber(first(name))
	}
}

// unlessNone drops what a server writes when it turns its language's null into a header.
func unlessNone(text string) string {
	if slices.Contains([]string{"null", "None", "undefined", "false"}, text) {
		return ""
	}
	return text
}

func absoluteWebURL(base *url.URL, link string) string {
	if link == "" {
		return ""
	}
	if to, err := base.Parse(link); err == nil && isWebURL(to.String()) {
		return to.String()
	}
	return ""
}

// NextLink returns the target of the Link header's rel=next, as it is written, or "". See RFC 8288, section 3.
func NextLink(header Header) string {
	for _, rest := range header("Link") {
		for {
			_, after, opened := strings.Cut(rest, "<")
			target, after, closed := strings.Cut(after, ">")
			if !opened || !closed {
				break
			}
			var parameters map[string]string
			parameters, rest = linkParameters(after)
			// A link with an anchor is about another resource.
			if slices.Contains(strings.Fields(strings.ToLower(parameters["rel"])), "next") && parameters["anchor"] == "" {
				return strings.TrimSpace(target)
			}
		}
	}
	return ""
}

// linkParameters reads up to the next link. Of a parameter that comes twice, the first counts.
func linkParameters(text string) (parameters map[string]string, rest string) {
	parameters = map[string]string{}
	var pair strings.Builder
	keep := func() {
		name, value, _ := strings.Cut(pair.String(), "=")
		name = strings.ToLower(strings.TrimSpace(name))
		if _, twice := parameters[name]; !twice {
			parameters[name] = strings.Trim(value, " \t'")
		}
		pair.Reset()
	}
	quoted, at := false, 0
	for ; at < len(text) && (quoted || text[at] != ',' && text[at] != '<'); at++ {
		switch c := text[at]; {
		case c == '"':
			quoted = !quoted
		case c == '\\' && quoted && at+1 < len(text):
			at++
			pair.WriteByte(text[at])
		case c == ';' && !quoted:
			keep()
		default:
			pair.WriteByte(c)
		}
	}
	keep()
	return parameters, text[at:]
}

// inBody returns a selector under `pages`, or "" if it names a header.
func inBody(text string) string {
	if config.HeaderName(text) != "" {
		return ""
	}
	return text
}
