package infer

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sujip/internal/html/dom"
	"sujip/internal/model"
)

func openedByScript(listItems []listItem) bool {
	scripted, _ := commonest(listItems, func(e listItem) bool { return e.link != nil && e.link.scripted() })
	return scripted
}

// handlerField returns a field that is read from the handlers of items that a script opens.
func handlerField(listItems []listItem, name, pattern string, as model.Type) (Field, bool) {
	regex := regexp.MustCompile(cmp.Or(pattern, ".+"))
	locations := make([]location, len(listItems))
	for i, e := range listItems {
		locations[i] = location{e.link, cmp.Or(e.link.handler.attribute, "href")}
	}
	r := reader{as: model.Text, read: func(s location) string { return regex.FindString(s.input(model.Text)) }}
	field := Field{Name: name, Select: r.selectorsFor(elementsOf(listItems), locations), Regex: pattern, Type: as}
	return field, len(field.Select) > 0
}

// addScriptFields gives a draft the id of items that a script opens, and their address where the page shows it.
func (doc *document) addScriptFields(ctx context.Context, d *Draft, listItems []listItem, site Site) {
	listItems = sampleKinds(listItems)
	scripted := slices.DeleteFunc(slices.Clone(listItems), func(e listItem) bool { return !e.link.scripted() })
	usual, _ := commonest(scripted, func(e listItem) handler { return e.link.handler })
	first := listItems[slices.IndexFunc(listItems, func(e listItem) bool { return e.link.handler == usual })]
	var added []Field
	add := func(name, pattern string, as model.Type) {
		if field, ok := handlerField(listItems, name, pattern, as); ok {
			added = append(added, field)
		}
	}
	defer func() { d.Fields = slices.Insert(d.Fields, min(1, len(d.Fields)), added...) }()
	switch usual.kind {
	case "location":
		add("url", locationPattern, model.URL)
		return
	case "data-href":
		add("url", "", model.URL)
		return
	case usual.attribute:
		add("id", "", model.Text)
		return
	}

	var calls []call
	for _, e := range scripted {
		calls = append(calls, callIn(e.link.href()))
	}
	like := callIn(first.link.href())
	varying := varyingArguments(calls, len(like.args))
	if len(varying) == 0 {
		return
	}
	// A button beside the title may as well buy or delete the item.
	var target request
	if first.link.holds(first.title) || regexp.MustCompile(`(?i)view|detail|read`).MatchString(like.name) {
		target = doc.scripts(ctx, like.name, site.Fetch).itemRequest(like, varying)
	}
	address := target.asLink()
	if at := varying[0]; address == "" && isLink(like.args[at]) || target.url == placeholder(at) {
		add("url", argumentPattern(calls, at), model.URL)
		return
	}
	used := slices.DeleteFunc(slices.Clone(varying), func(at int) bool { return !strings.Contains(address, placeholder(at)) })
	keys := identifying(calls, varying)
	if len(used) > 0 && distinctCalls(calls, used) >= distinctCalls(calls, keys) {
		keys = identifying(calls, used)
	} else {
		address, used = "", nil
	}
	example, template := address, address
	for _, at := range slices.Concat(keys, slices.DeleteFunc(used, func(at int) bool { return slices.Contains(keys, at) })) {
		name := "id"
		if len(added) > 0 {
			name += strconv.Itoa(len(added) + 1)
		}
		if add(name, argumentPattern(calls, at), model.Text); slices.Contains(keys, at) {
			d.Key = append(d.Key, name)
		}
		example, template = strings.ReplaceAll(example, placeholder(at), like.args[at]), strings.ReplaceAll(template, placeholder(at), "{"+name+"}")
	}
	switch {
	case len(added) == 0:
		d.Key = nil
	case address == "":
	case target.certain():
		added = append(added, Field{Name: "url", Template: template, Type: model.URL})
	case site.Fetch == nil:
		added = append(added, Field{Name: "url", Template: template, Type: model.URL})
		d.note("the page opens an item by sending a form, and `url` puts that form into a link: open one to see that the site takes it")
	case site.showsTitle(ctx, example, first.title.text()):
		added = append(added, Field{Name: "url", Template: template, Type: model.URL})
	}
}

// varyingArguments returns the places of the arguments that differ from item to item, the likeliest id first.
func varyingArguments(calls []call, count int) []int {
	var places []int
	rank := map[int]int{}
	for at := range count {
		distinct := distinctCalls(calls, []int{at})
		if distinct < 2 {
			continue
		}
		places, rank[at] = append(places, at), 100*distinct
		// A title or a row's number differs in each item too, but does not stay the same over time.
		if !slices.ContainsFunc(calls, func(c call) bool { return strings.Contains(c.arg(at), " ") }) {
			rank[at] += min(50, 1+len(calls[0].arg(at)))
		}
	}
	slices.SortStableFunc(places, func(a, b int) int { return rank[b] - rank[a] })
	return places
}

// identifying returns as few of some arguments as tell the calls apart. Ids of two parts are common: a board's and a post's.
func identifying(calls []call, places []int) []int {
	count := 1
	for distinctCalls(calls, places[:count]) < distinctCalls(calls, places) {
		count++
	}
	return slices.Clone(places[:count])
}

func distinctCalls(calls []call, places []int) int {
	return len(splitBy(calls, func(c call) string {
		var key strings.Builder
		for _, at := range places {
			key.WriteString(c.arg(at) + listSeparator)
		}
		return key.String()
	}))
}

func (c call) arg(at int) string {
	if at < len(c.args) {
		return c.args[at]
	}
	return ""
}

// argumentPattern returns a regex that keeps one argument of such calls.
func argumentPattern(calls []call, at int) string {
	var names []string
	skipped, kept := `[^,]*,`, `([^'",)\s]+)`
	for _, c := range calls {
		if name := regexp.QuoteMeta(c.name); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
		// Prose may have a comma tomorrow.
		if strings.ContainsAny(strings.Join(c.args[:min(at, len(c.args))], ""), ", ") {
			skipped = `\s*(?:` + quotedPattern + `|[^,'"]*)\s*,`
		}
		if strings.ContainsAny(c.arg(at), ",) ") {
			kept = `([^'"]+)`
		}
	}
	pattern := names[0]
	if len(names) > 1 {
		pattern = "(?:" + strings.Join(names, "|") + ")"
	}
	if pattern += `\s*\(`; at > 0 {
		pattern += fmt.Sprintf("(?:%s){%d}", skipped, at)
	}
	return pattern + `\s*['"]?` + kept
}

// showsTitle reports whether an address gives an item's own page. A list may cut a long title short.
func (s Site) showsTitle(ctx context.Context, address, title string) bool {
	page, err := s.Fetch(ctx, address)
	if err != nil {
		return false
	}
	doc, err := dom.Parse(page, s.Encoding)
	if err != nil {
		return false
	}
	text, parts := dom.Text(doc.Root), strings.Fields(title)
	shown := slices.DeleteFunc(slices.Clone(parts), func(word string) bool { return !strings.Contains(text, word) })
	return 3*len(shown) >= 2*len(parts)
}

// scriptPaging sets the paging of a list whose page numbers call a script, as in fn_page(2).
func (doc *document) scriptPaging(ctx context.Context, d *Draft, site Site) {
	for _, n := range doc.nodes {
		if !n.scripted() || pageNumber(n) != 2 || n.region&aside != 0 {
			continue
		}
		like := callIn(n.href())
		at := slices.Index(like.args, "2")
		if at < 0 {
			continue
		}
		target := doc.scripts(ctx, like.name, site.Fetch).pageRequest(like, at, n)
		fill := strings.NewReplacer(placeholder(at), "{page}").Replace
		switch address := target.asLink(); {
		case !strings.Contains(address, placeholder(at)) || !doc.staysOnSite(address):
		case !target.post:
			d.URL, d.Counted = fill(address), &Counter{Start: 1, Step: 1, First: d.URL}
		case !site.Page.Rendered && !slices.ContainsFunc(target.form, parameter.isToken):
			d.URL, d.Counted = fill(target.url), &Counter{Start: 1, Step: 1}
			for _, p := range target.form {
				d.Form = append(d.Form, parameter{p.name, fill(p.value)})
			}
		}
		return
	}
}
