package infer

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// request is what a page's script has the browser ask for. The zero request is unknown.
type request struct {
	url     string
	form    []parameter
	post    bool
	guessed bool // it comes from a form's looks, since the script was not found
}

// certain reports whether the page itself shows that asLink leads where the script does.
func (r request) certain() bool { return !r.post && !r.guessed }

// asLink returns the request as one address, with its form in the query.
func (r request) asLink() string {
	if strings.ContainsAny(r.url, "{}") {
		return "" // the config would take them for its own
	}
	address := r.url
	for _, p := range r.form {
		switch {
		case p.isToken() || p.value == "" || address == "":
			continue
		case strings.Contains(address, "?"):
			address += "&"
		default:
			address += "?"
		}
		address += url.QueryEscape(p.name) + "=" + url.QueryEscape(p.value)
	}
	return address
}

// submit returns the request that a form makes, as the script has left it.
func (tr *tracer) submit(form *node) request {
	action := tr.get(form, "action")
	if !action.known {
		return request{}
	}
	address, _, _ := strings.Cut(tr.doc.resolve(cmp.Or(action.text, tr.doc.Base.String())), "#")
	r := request{url: address, post: strings.EqualFold(tr.get(form, "method").text, "post")}
	if !r.post {
		r.url, _, _ = strings.Cut(r.url, "?")
	}
	for _, input := range inputsOf(form) {
		_, assigned := tr.assigned[property{input, "value"}]
		switch v := tr.get(input, "value"); {
		case !v.known:
			return request{}
		case assigned || input.DataAtom == atom.Input && slices.Contains([]string{"hidden", "text", "search", ""}, strings.ToLower(input.attr("type"))):
			r.form = append(r.form, parameter{input.attr("name"), v.text})
		}
	}
	// A name that comes again is in the rows of the list, and belongs to none of them in particular.
	var once []parameter
	for _, same := range splitBy(r.form, func(p parameter) string { return p.name }) {
		if len(same) == 1 {
			once = append(once, same[0])
		}
	}
	r.form = once
	return r
}

func inputsOf(form *node) []*node {
	return slices.DeleteFunc(slices.Clone(form.all()), func(n *node) bool {
		return n.DataAtom != atom.Input && n.DataAtom != atom.Select || n.attr("name") == ""
	})
}

// guess fills in the only form that has just one hidden input for a call's argument.
func (tr *tracer) guess(at int, fits func(form, input *node) bool) request {
	var forms, inputs []*node
	for _, form := range tr.doc.nodes {
		if form.DataAtom != atom.Form {
			continue
		}
		for _, input := range inputsOf(form) {
			if strings.EqualFold(input.attr("type"), "hidden") && fits(form, input) {
				forms, inputs = append(forms, form), append(inputs, input)
			}
		}
	}
	if len(inputs) != 1 {
		return request{}
	}
	tr.set(inputs[0], "value", jsText(placeholder(at)))
	r := tr.submit(forms[0])
	r.guessed = true
	return r
}

// itemRequest returns the request that opens an item, less what only says where in the list it stood.
func (tr *tracer) itemRequest(c call, varying []int) request {
	r := tr.trace(c, varying)
	if tr.functions[c.name] == nil && len(varying) == 1 {
		opensItem := regexp.MustCompile(`(?i)view|detail|read`)
		r = tr.guess(varying[0], func(form, input *node) bool {
			return opensItem.MatchString(form.attr("action")) && isIDName(input.attr("name")) && !isPageName(input.attr("name")) &&
				strings.Trim(input.attr("value"), "0") == ""
		})
	}
	r.form = slices.DeleteFunc(r.form, func(p parameter) bool { return isPageName(p.name) && p.value == "1" })
	return r
}

// pageRequest returns the request that a pager's link makes.
func (tr *tracer) pageRequest(c call, at int, link *node) request {
	if tr.functions[c.name] != nil {
		return tr.trace(c, []int{at})
	}
	return tr.guess(at, func(form, input *node) bool {
		return form.holds(link) && form.attr("action") != "" && isPageName(input.attr("name")) && input.attr("value") == "1"
	})
}
