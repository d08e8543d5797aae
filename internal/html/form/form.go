// Package form reads a page's forms, and submits them as a browser would. It runs no script.
package form

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
)

// Form is a form element and the controls that it owns.
type Form struct {
	Node     *html.Node
	Controls []*html.Node // in the page's order
	// Members is every element that the form owns, for a caller who looks for more than controls.
	Members []*html.Node

	doc  *dom.Document
	page *url.URL
}

// All returns the forms of the document that was found at a URL.
func All(doc *dom.Document, page *url.URL) []*Form {
	var forms []*Form
	byNode, byID := map[*html.Node]*Form{}, map[string]*Form{}
	for n := range doc.Root.Descendants() {
		if n.DataAtom == atom.Form {
			f := &Form{Node: n, doc: doc, page: page}
			forms, byNode[n] = append(forms, f), f
			byID[dom.Attr(n, "id")] = cmp.Or(byID[dom.Attr(n, "id")], f)
		}
	}
	if len(forms) == 0 {
		return nil
	}
	// A form that is written between a table's rows is left empty by the parser, and owns what follows it.
	var open *Form
	var visit func(n *html.Node, around *Form)
	visit = func(n *html.Node, around *Form) {
		owner := cmp.Or(around, open)
		if id := dom.Attr(n, "form"); id != "" {
			owner = byID[id]
		}
		if f := byNode[n]; f != nil {
			if around, open = f, nil; slices.Contains([]atom.Atom{atom.Table, atom.Thead, atom.Tbody, atom.Tfoot, atom.Tr}, n.Parent.DataAtom) {
				open = f
			}
		} else if owner != nil {
			if owner.Members = append(owner.Members, n); Type(n) != "" {
				owner.Controls = append(owner.Controls, n)
			}
		}
		for child := range n.ChildNodes() {
			if child.Type == html.ElementNode {
				visit(child, around)
			}
		}
	}
	visit(doc.Root, nil)
	return forms
}

// Type returns what kind of control an element is, such as "text", "password", "submit" or "select", or "" for no control.
func Type(n *html.Node) string {
	switch n.DataAtom {
	case atom.Input:
		return cmp.Or(strings.ToLower(dom.Attr(n, "type")), "text")
	case atom.Button:
		if kind := strings.ToLower(dom.Attr(n, "type")); kind == "button" || kind == "reset" {
			return kind
		}
		return "submit"
	case atom.Select, atom.Textarea:
		return n.Data
	default:
		return ""
	}
}

// IsSubmitButton reports whether pressing an element sends its form.
func IsSubmitButton(n *html.Node) bool {
	kind := Type(n)
	return (kind == "submit" || kind == "image") && !disabled(n)
}

// Control returns the form's first control of that name, or nil.
func (f *Form) Control(name string) *html.Node {
	for _, control := range f.Controls {
		if dom.Attr(control, "name") == name {
			return control
		}
	}
	return nil
}

// entry is a name and a value that a form sends.
type entry struct{ name, value string }

// entries returns what the form sends when a button, which may be nil, is pressed.
func (f *Form) entries(button *html.Node) (entries []entry) {
	for _, control := range f.Controls {
		name, kind := dom.Attr(control, "name"), Type(control)
		switch {
		case kind == "image" && control == button:
			prefix := strings.TrimPrefix(name+".", ".")
			entries = append(entries, entry{prefix + "x", "0"}, entry{prefix + "y", "0"})
		case name == "" || disabled(control) || kind == "button" || kind == "reset" || kind == "image" || kind == "submit" && control != button:
		case kind == "checkbox" || kind == "radio":
			if text := dom.Attr(control, "value"); has(control, "checked") {
				if !has(control, "value") {
					text = "on"
				}
				entries = append(entries, entry{name, text})
			}
		case kind == "select":
			for _, option := range selected(control) {
				entries = append(entries, entry{name, optionValue(option)})
			}
		case kind == "textarea" && control.FirstChild != nil:
			entries = append(entries, entry{name, control.FirstChild.Data})
		default:
			entries = append(entries, entry{name, dom.Attr(control, "value")})
		}
	}
	return entries
}

// selected returns the options of a select that are sent. A drop-down in which none is marked shows its first.
func selected(list *html.Node) (chosen []*html.Node) {
	var first *html.Node
	for n := range list.Descendants() {
		if n.DataAtom != atom.Option {
			continue
		}
		if has(n, "selected") {
			chosen = append(chosen, n)
		}
		if first == nil && !has(n, "disabled") {
			first = n
		}
	}
	if !has(list, "multiple") {
		if len(chosen) == 0 && first != nil {
			chosen = append(chosen, first)
		}
		chosen = chosen[max(0, len(chosen)-1):]
	}
	return slices.DeleteFunc(chosen, func(option *html.Node) bool { return has(option, "disabled") })
}

func optionValue(option *html.Node) string {
	if has(option, "value") || option.FirstChild == nil {
		return dom.Attr(option, "value")
	}
	return strings.Join(strings.Fields(option.FirstChild.Data), " ")
}

func disabled(control *html.Node) bool {
	for outer := range control.Ancestors() {
		if outer.DataAtom == atom.Fieldset && has(outer, "disabled") {
			return true
		}
	}
	return has(control, "disabled")
}

func has(n *html.Node, name string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
}
