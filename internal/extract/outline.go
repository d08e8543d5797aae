package extract

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/config"
	"sujip/internal/html/dom"
	"sujip/internal/model"
	"sujip/internal/value"
)

// A page's outline is the set of its kinds of element, or of a JSON reply's keys. Pages made from one template
// share most of it whatever they say, which is how an error page is told from a list's end or from a detail.

const (
	// outlineSize bounds an outline, and envelopeDepth how far into a JSON reply it reaches.
	outlineSize, envelopeDepth = 1024, 5
	// noticeWords is how many texts of a notice stand for it.
	noticeWords = 4
)

// Outline returns the page's outline.
func (p *Parsed) Outline() model.Sketch { return p.outline(nil) }

func (p *Parsed) outline(skip map[*html.Node]bool) model.Sketch {
	var hashes []uint32
	if p.json.Exists() {
		envelope(p.json, "", func(path, name string, v gjson.Result) {
			if hashes = append(hashes, model.Hash(path)); statusKey(name) != "" && v.Type != gjson.JSON {
				hashes = append(hashes, model.Hash(path, v.Raw))
			}
		})
	} else if body := p.body(); body != nil {
		var visit func(parent *html.Node, above uint32)
		visit = func(parent *html.Node, above uint32) {
			for n := parent.FirstChild; n != nil; n = n.NextSibling {
				if n.Type == html.ElementNode && !skip[n] && !isCode(n) {
					own := outlineName(n)
					hashes = append(hashes, kind(above, own))
					visit(n, own)
				}
			}
		}
		visit(body, 0)
	}
	slices.Sort(hashes)
	hashes = slices.Compact(hashes)
	return slices.Clone(hashes[:min(len(hashes), outlineSize)])
}

func (p *Parsed) body() *html.Node {
	if p.doc == nil {
		return nil
	}
	for n := range p.doc.Root.ChildNodes() {
		for child := range n.ChildNodes() {
			if child.DataAtom == atom.Body {
				return child
			}
		}
	}
	return nil
}

func isCode(n *html.Node) bool {
	return n.DataAtom == atom.Script || n.DataAtom == atom.Style || n.DataAtom == atom.Template || n.DataAtom == atom.Svg || n.DataAtom == atom.Noscript
}

// outlineName hashes an element's tag with the start of its first class, or else its id. Numbers in those vary from page to page.
func outlineName(n *html.Node) uint32 {
	if n == nil || n.DataAtom == atom.Body {
		return 0
	}
	name := dom.Attr(n, "class")
	if name == "" {
		name = dom.Attr(n, "id")
	}
	for i := range len(name) {
		if name[i] <= '9' && (name[i] >= '0' || name[i] == ' ' && i > 0) {
			name = name[:i]
			break
		}
	}
	return model.Hash(n.Data, name)
}

// kind hashes an element's label with that of its parent.
func kind(parent, own uint32) uint32 { return parent*0x9e3779b1 ^ own }

func kindOf(n *html.Node) uint32 { return kind(outlineName(n.Parent), outlineName(n)) }

// envelope visits the members of a JSON reply that are outside its arrays.
func envelope(object gjson.Result, prefix string, visit func(path, name string, v gjson.Result)) {
	if !object.IsObject() || strings.Count(prefix, ".") >= envelopeDepth {
		return
	}
	left := outlineSize
	object.ForEach(func(key, v gjson.Result) bool {
		visit(prefix+key.Str, key.Str, v)
		envelope(v, prefix+key.Str+".", visit)
		left--
		return left > 0
	})
}

// statusKey says whether a JSON key holds the reply's "status", or a "message" about it, or neither.
func statusKey(name string) string {
	name = strings.ToLower(name)
	switch {
	case strings.HasPrefix(name, "err"), strings.HasSuffix(name, "code"), slices.Contains([]string{"status", "success", "ok", "result"}, name):
		return "status"
	case strings.HasSuffix(name, "message"), strings.HasSuffix(name, "msg"), name == "detail", name == "reason":
		return "message"
	}
	return ""
}

// Shows reports whether the page says one of the texts in its own voice: in its title or body, and not in a link to elsewhere.
func (p *Parsed) Shows(texts []string) bool {
	has := func(text string) bool {
		return slices.ContainsFunc(texts, func(wanted string) bool { return strings.Contains(text, wanted) })
	}
	if p.json.Exists() {
		found := false
		envelope(p.json, "", func(_, _ string, v gjson.Result) { found = found || v.Type == gjson.String && has(v.Str) })
		return found
	}
	return p.doc != nil && !eachText(p.doc.Root, func(n *html.Node) bool { return len(n.Data) < len(texts[0]) || !has(n.Data) })
}

// eachText visits the text outside links and scripts, until visit returns false.
func eachText(parent *html.Node, visit func(*html.Node) bool) bool {
	for n := parent.FirstChild; n != nil; n = n.NextSibling {
		if n.Type == html.TextNode && !visit(n) || n.Type == html.ElementNode && n.DataAtom != atom.A && !isCode(n) && !eachText(n, visit) {
			return false
		}
	}
	return true
}

// Frame is a page of a list, less its items.
type Frame struct {
	Outline model.Sketch
	// The rest is only known while the page itself is.
	title     string
	texts     map[uint32]bool
	ancestors []uint32 // the kinds of the elements round the items, from the inside
	fragment  bool     // the page has nothing but its items
}

// ListFrame returns the frame of a list's page, or nil if it cannot be read.
func (r *Reader) ListFrame(page *model.Page) *Frame {
	s, err := r.open(page, &r.list, r.items)
	if err != nil {
		return nil
	}
	frame, parsed := &Frame{texts: map[uint32]bool{}}, s.parsed()
	items := map[*html.Node]bool{}
	if r.items != nil && s.doc != nil && !s.json.Exists() {
		for n := range s.search.Matches(r.items.html, s.doc.Root) {
			if items[n] = true; len(items) > 1 {
				continue
			}
			for outer := range n.Ancestors() {
				// A bare div is everywhere, and so marks no place.
				if outer.Type == html.ElementNode && outer.DataAtom != atom.Body && outer.DataAtom != atom.Html && (outer.DataAtom != atom.Div || len(outer.Attr) > 0) {
					frame.ancestors = append(frame.ancestors, kindOf(outer))
				}
			}
		}
	}
	frame.Outline = parsed.outline(items)
	if s.doc != nil {
		frame.title, frame.fragment = parsed.title(), !HasClosingTag(page) && len(frame.Outline) <= 1
		eachText(s.doc.Root, func(n *html.Node) bool {
			frame.texts[model.Hash(words(n.Data))] = true
			return true
		})
	}
	return frame
}

func (p *Parsed) title() string {
	for n := range p.doc.Root.Descendants() {
		if n.DataAtom == atom.Title && n.FirstChild != nil {
			return words(n.FirstChild.Data)
		} else if n.DataAtom == atom.Body {
			break
		}
	}
	return ""
}

// words returns a text's letters, so that page numbers and times make no difference.
func words(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return r
		}
		return -1
	}, text[:min(len(text), 200)])
}

// Answer says what a page with no new items is, beside the frame of its list, and quotes it.
func (r *Reader) Answer(frame *Frame, p *Parsed) (answer model.Answer, seen string) {
	switch {
	case r.list.format == config.Feed || r.list.format == config.Sitemap || r.list.format.IsSheet():
		return model.Answer{Kind: model.EmptyList}, ""
	case p.json.Exists():
		answer, seen = r.jsonAnswer(frame, p.json)
		// What stands in the place of the items may be a notice or an error.
		if r.list.htmlIn != "" && p.body() != nil && seen == "" {
			if seen = model.Excerpt(value.Redact(dom.Text(p.body()))); words(seen) != "" {
				answer.Words = answer.Words.With(model.Hash(words(seen)), noticeWords)
			}
		}
		return answer, seen
	case p.body() == nil:
		return model.Answer{Kind: model.OtherPage}, ""
	}
	outline, scope := p.Outline(), p.body()
	shared := outline.Shared(frame.Outline)
	answer.Kind = model.OtherPage
	if len(frame.ancestors) > 0 && outline.Has(frame.ancestors[0]) ||
		shared > 0 && 3*shared >= len(frame.Outline) || shared >= 5 && 5*shared >= 3*len(outline) ||
		len(frame.Outline) < 4 && frame.title != "" && frame.title == p.title() ||
		frame.fragment && strings.TrimSpace(dom.Text(scope)) == "" {
		answer.Kind, scope = model.EmptyList, frame.around(scope, outline)
	}
	if frame.texts == nil && answer.Kind == model.EmptyList {
		return answer, ""
	}
	eachText(scope, func(n *html.Node) bool {
		if text := words(n.Data); text != "" && !frame.texts[model.Hash(text)] && !dom.HiddenWithin(n.Parent, scope) {
			answer.Words = answer.Words.With(model.Hash(text), noticeWords)
			seen += n.Data + " "
		}
		return len(answer.Words) < noticeWords && len(seen) < 1000
	})
	return answer, model.Excerpt(value.Redact(value.Collapse(seen)))
}

// around returns the part of a page where its list would be, with what stands beside the list.
func (f *Frame) around(body *html.Node, outline model.Sketch) *html.Node {
	for _, ancestor := range f.ancestors[min(1, len(f.ancestors)):] {
		if !outline.Has(ancestor) {
			continue
		}
		for n := range body.Descendants() {
			if n.Type == html.ElementNode && kindOf(n) == ancestor {
				return n
			}
		}
	}
	return body
}

// jsonAnswer takes a reply for the list's own envelope if its list is empty, or is missing from keys that the list's pages
// had too. A status that differs makes it another reply, and a message alone is a notice.
func (r *Reader) jsonAnswer(frame *Frame, reply gjson.Result) (answer model.Answer, seen string) {
	hasList := r.items != nil && r.items.json != "" && reply.Get(r.items.json).IsArray()
	answer.Kind = model.EmptyList
	if !hasList && !reply.IsObject() && reply.Type != gjson.Null {
		return model.Answer{Kind: model.OtherPage}, model.Excerpt(value.Redact(reply.Raw))
	}
	envelope(reply, "", func(path, name string, v gjson.Result) {
		status := statusKey(name)
		isNew, blank := !frame.Outline.Has(model.Hash(path)), v.Type == gjson.Null || v.Raw == `""` || v.Type == gjson.JSON && isEmpty(v)
		changed := status != "" && v.Type != gjson.JSON && !frame.Outline.Has(model.Hash(path, v.Raw))
		if blank || !changed && (!isNew || hasList && status == "") {
			return
		}
		if status == "status" || !hasList {
			answer.Kind = model.OtherPage
		}
		text := words(v.Raw)
		if v.Type == gjson.Number && status != "" {
			text = v.Raw
		}
		if v.Type != gjson.JSON && (status != "" || len(answer.Words) == 0) {
			answer.Words = answer.Words.With(model.Hash(path, text), noticeWords)
		}
		if len(seen) < 200 {
			seen += name + ": " + model.Excerpt(v.Raw) + " "
		}
	})
	return answer, model.Excerpt(value.Redact(strings.TrimSpace(seen)))
}

// HasClosingTag reports whether an HTML page gets as far as closing its body. The search runs from the end, where that tag is.
func HasClosingTag(page *model.Page) bool {
	body := page.Body
	for at := len(body) - len("</body"); at >= 0; at-- {
		if body[at] == '<' && body[at+1] == '/' {
			if name := string(body[at+2 : at+6]); strings.EqualFold(name, "body") || strings.EqualFold(name, "html") {
				return true
			}
		}
	}
	return false
}
