package infer

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"sujip/internal/model"
)

// parameter is one of a query's or a form's.
type parameter struct{ name, value string }

type parameterPatterns struct{ page, position, session, token, random *regexp.Regexp }

var parameterNames = sync.OnceValue(func() *parameterPatterns {
	return &parameterPatterns{
		page: regexp.MustCompile(`(?i)^((c|cur|curr|current|now|goto|go|start|list|n|s|v|t_now)_?)?page_?(no|num|number|index|idx)?$|` +
			`^(pg|paged|seite|offset|start|limitstart|article\.offset|pager\.offset)$`),
		position: regexp.MustCompile(`(?i)^_?(pos|position|rank|index|rn|rnum|rownum)$`),
		session:  regexp.MustCompile(`(?i)sess|^_?sid$|^(osc|xtc|mod|force_)sid$|^zenid$|^cf(id|token)$`),
		token:    regexp.MustCompile(`(?i)csrf|xsrf|token|nonce|viewstate|eventvalidation`),
		random:   regexp.MustCompile(`^[\w-]*(\d[a-zA-Z]+\d|[a-zA-Z]\d+[a-zA-Z])[\w-]*$`),
	}
})

func isPageName(name string) bool { return parameterNames().page.MatchString(name) }

// isSession reports whether a parameter is named as a session's id is, and looks like one. `sid=101` is a section.
func (p parameter) isSession() bool {
	const shortest = 9
	return parameterNames().session.MatchString(p.name) && len(p.value) >= shortest && parameterNames().random.MatchString(p.value)
}

// isToken reports whether a parameter holds only for one visit.
func (p parameter) isToken() bool {
	return p.value != "" && parameterNames().token.MatchString(p.name) || p.isSession()
}

// passingParameters returns the parameters of the items' links that only say which page or place an item is at, or
// whose visit this is. Left in, they would make an item a new row each time that it moved.
func passingParameters(items []model.Item, doc *document) []string {
	values, links := map[string][]string{}, 0
	for _, item := range items {
		if link, err := url.Parse(item["url"].Text); err == nil && item["url"].IsSet() {
			links++
			for name, all := range link.Query() {
				values[name] = append(values[name], all[0])
			}
		}
	}
	var names []string
	for name, all := range values {
		p := parameter{name, all[0]}
		// Pinned rows may lack it. With one item, nothing shows that it is the same for all.
		if 2*len(all) < links || len(all) < 2 || strings.ContainsAny(name, `*?[\`) {
			continue
		}
		constant := len(slices.Compact(slices.Clone(all))) == 1
		_, notNumber := strconv.Atoi(p.value)
		thisPage := p.value == "" || p.value == "0" || p.value == "1"
		if constant && (isPageName(name) && thisPage || notNumber == nil && doc.pagesBy(name) || p.isSession() || doc.onEveryLink(p)) ||
			parameterNames().position.MatchString(name) && countsUp(all) && distinctWithout(items, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func countsUp(numbers []string) bool {
	for i, text := range numbers {
		if text != strconv.Itoa(i+1) && text != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

// distinctWithout reports whether the items' links still differ with a parameter taken out.
func distinctWithout(items []model.Item, name string) bool {
	return len(items) == len(splitBy(items, func(item model.Item) string {
		link, err := url.Parse(item["url"].Text)
		if err != nil {
			return ""
		}
		query := link.Query()
		query.Del(name)
		return link.Path + query.Encode()
	}))
}

// pagesBy reports whether the page's numbered links count in a parameter.
func (doc *document) pagesBy(name string) bool {
	if doc == nil {
		return false
	}
	template, _, _ := doc.counter()
	return strings.Contains(template, "?"+name+"={page}") || strings.Contains(template, "&"+name+"={page}")
}

// onEveryLink reports whether a long random value is on nearly all links to the site, as a session's id is whatever its name.
func (doc *document) onEveryLink(p parameter) bool {
	const shortest, fewestOthers = 24, 5
	if doc == nil || len(p.value) < shortest || !parameterNames().random.MatchString(p.value) || strings.Contains(p.value, "_") {
		return false
	}
	with, without, inMenus := 0, 0, 0
	for _, n := range doc.nodes {
		switch {
		case n.link != n || !doc.staysOnSite(n.url()):
		case !strings.Contains(n.attr("href"), p.name+"="+p.value):
			without++
		case n.region&menu != 0:
			inMenus++
		default:
			with++
		}
	}
	return inMenus >= fewestOthers && with+inMenus >= 9*without
}
