package extract

import (
	"cmp"
	"iter"
	"net/url"
	"strings"

	"sujip/internal/html/dom"
)

// The methods of element take nil for an element that is not there.

// child returns the first child with content that has the first of the names, else the second, and so on.
func (e *element) child(names ...string) *element {
	for _, name := range names {
		for child := range e.each(name) {
			if strings.TrimSpace(child.inner) != "" {
				return child
			}
		}
	}
	return nil
}

func (e *element) each(name string) iter.Seq[*element] {
	return func(yield func(*element) bool) {
		if e == nil {
			return
		}
		for _, child := range e.children {
			if child.name == name && !yield(child) {
				return
			}
		}
	}
}

func (e *element) attributes() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		if e == nil {
			return
		}
		for rest := e.attrs; ; {
			name, after, found := strings.Cut(rest, "=")
			if after = strings.TrimSpace(after); !found || after == "" {
				return
			}
			closer := " "
			if after[0] == '"' || after[0] == '\'' {
				closer, after = after[:1], after[1:]
			}
			var text string
			text, rest, _ = strings.Cut(after, closer)
			name = strings.TrimSpace(name)
			if !yield(name[strings.LastIndexAny(name, " \t\r\n")+1:], text) {
				return
			}
		}
	}
}

func (e *element) attr(name string) string {
	for key, text := range e.attributes() {
		if strings.EqualFold(key, name) {
			return clean(unescape(text))
		}
	}
	return ""
}

// rebase applies the element's xml:base.
func (e *element) rebase(base *url.URL) *url.URL {
	if href := e.attr("xml:base"); href != "" {
		return dom.Rebase(base, href)
	}
	return base
}

// text returns the content with entities decoded and CDATA opened. Tags in it stay as they are.
func (e *element) text() string { return e.content(unescape) }

func (e *element) content(decode func(string) string) string {
	if e == nil {
		return ""
	}
	var out strings.Builder
	for rest := e.inner; rest != ""; {
		before, after, found := strings.Cut(rest, "<!")
		if !found && out.Len() == 0 {
			return clean(decode(before))
		}
		out.WriteString(decode(before))
		switch {
		case strings.HasPrefix(after, "[CDATA["):
			before, after, _ = strings.Cut(after[len("[CDATA["):], "]]>")
			out.WriteString(before)
		case strings.HasPrefix(after, "--"):
			_, after, _ = strings.Cut(after[2:], "-->")
		case found:
			out.WriteString("<!")
		}
		rest = after
	}
	return clean(out.String())
}

// usualPrefix returns the prefix by which this package knows a namespace.
func usualPrefix(namespace string) (string, bool) {
	_, name, _ := strings.Cut(strings.ToLower(strings.TrimRight(namespace, "/#")), "://")
	switch name {
	case "www.w3.org/2005/atom", "purl.org/atom/ns":
		return "atom", true
	case "purl.org/dc/elements/1.1", "purl.org/dc/terms":
		return "dc", true
	case "purl.org/rss/1.0/modules/content":
		return "content", true
	case "search.yahoo.com/mrss":
		return "media", true
	case "www.itunes.com/dtds/podcast-1.0.dtd":
		return "itunes", true
	case "purl.org/rss/1.0", "www.sitemaps.org/schemas/sitemap/0.9":
		return "", true
	default:
		return "", false
	}
}

// normaliser renames elements to their usual prefixes, whichever the document chose. The root's own has none.
type normaliser struct {
	prefixes map[string]string
	own      string
}

// newNormaliser learns what the root declares. It takes a copy, since an element that is still open must keep its name.
func newNormaliser(root element) *normaliser {
	n := &normaliser{prefixes: map[string]string{}}
	if _, local, _ := strings.Cut(root.name, ":"); local == "feed" || root.name == "feed" {
		n.own = "atom"
	}
	n.rename(&root)
	return n
}

// walk renames an element and all inside it. Elements must come in the document's order.
func (n *normaliser) walk(e *element) {
	n.rename(e)
	for _, child := range e.children {
		n.walk(child)
	}
}

func (n *normaliser) rename(e *element) {
	if strings.Contains(e.attrs, "xmlns:") {
		for key, namespace := range e.attributes() {
			if prefix, declares := strings.CutPrefix(key, "xmlns:"); declares {
				if usual, known := usualPrefix(namespace); known {
					n.prefixes[strings.ToLower(prefix)] = usual
				}
			}
		}
	}
	prefix, local, prefixed := strings.Cut(e.name, ":")
	if usual, known := n.prefixes[prefix]; prefixed && (cmp.Or(usual, prefix) == n.own || known && usual == "") {
		e.name = local
	} else if prefixed && known && usual != prefix {
		e.name = usual + ":" + local
	}
}
