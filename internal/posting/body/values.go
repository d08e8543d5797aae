package body

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"

	"sujip/internal/html/tree"
	"sujip/internal/posting/outline"
)

// reader turns values of structured data into plain text, until its budget is spent.
type reader struct{ budget int }

const (
	maxNesting = 12
	valueCost  = 32 // reading a value takes about as long as reading this many bytes
)

// lines reads a text, a list of texts, or blocks that each have a heading and content.
func (r *reader) lines(n *node, depth int) []outline.Line {
	n = n.resolved()
	if r.budget -= valueCost + len(n.text); r.budget < 0 || depth > maxNesting {
		return nil
	}
	if n.kind == text {
		return plainLines(n.text)
	}
	var lines []outline.Line
	var heading []outline.Line
	for _, kid := range n.kids {
		kind := keyKind(kid.key)
		switch {
		case n.kind == array:
			part := r.lines(kid, depth+1)
			if len(part) == 1 && depth == 0 && len(part[0].Text) < 400 {
				part[0].Item = true
			}
			lines = append(lines, part...)
		case kind == outline.Title, kid.key == "heading", kid.key == "header", kid.key == "label", kid.key == "text":
			if heading == nil {
				heading = r.lines(kid, depth+1)
			}
		case kind != "" && !kind.Fact(), slices.Contains([]string{"items", "children", "value", "html", "@value", "credentialCategory"}, kid.key):
			lines = append(lines, r.lines(kid, depth+1)...)
		}
	}
	if len(heading) == 1 && len(lines) > 0 {
		heading[0].Rank = 3
	}
	return append(heading, lines...)
}

// line reads a short text.
func (r *reader) line(n *node) string {
	if n = n.resolved(); n == nil {
		return ""
	}
	if n.kind == literal {
		return n.text
	}
	return outline.Clean(outline.Join(r.lines(n, 1)))
}

// name reads a text, or the name of an object.
func (r *reader) name(n *node) string {
	if n = n.resolved(); n != nil && n.kind == array && len(n.kids) > 0 {
		n = n.kids[0].resolved()
	}
	if n == nil || n.kind == literal {
		return ""
	}
	if n.kind == text {
		return r.line(n)
	}
	for _, key := range []string{"name", "company_name", "companyName", "legalName", "displayName", "title", "label", "text", "@value"} {
		if value := n.get(key); value != nil && value.kind == text && value.text != "" {
			return r.line(value)
		}
	}
	return ""
}

func (r *reader) fact(kind outline.Kind, n *node) string {
	each := []*node{n}
	if n.kind == array {
		each = n.kids[:min(len(n.kids), 5)]
	}
	var values []string
	for _, one := range each {
		value := ""
		switch one = one.resolved(); kind {
		case outline.Location:
			value = r.place(one)
		case outline.Salary:
			value = r.salary(one)
		default:
			value = r.name(one)
		}
		values = appendNew(values, value)
	}
	if kind == outline.Location {
		return strings.Join(values, "; ")
	}
	return strings.Join(values, ", ")
}

func (r *reader) place(n *node) string {
	address := cmp.Or(n.get("address"), n)
	if address.kind != object {
		return r.name(address)
	}
	if full := r.name(cmp.Or(address.get("full_location"), address.get("fullAddress"))); full != "" {
		return full
	}
	var parts []string
	for _, key := range []string{"streetAddress", "addressLocality", "district", "city", "location", "addressRegion", "region", "addressCountry", "country"} {
		parts = appendNew(parts, r.name(address.get(key)))
	}
	return cmp.Or(strings.Join(parts, ", "), r.name(n))
}

// salary writes a MonetaryAmount as "USD 90000–120000 / year".
func (r *reader) salary(n *node) string {
	if n.kind != object {
		return r.line(n)
	}
	amount := n
	if inner := n.get("value"); inner != nil && inner.kind == object {
		amount = inner
	}
	var bounds []string
	for _, key := range []string{"minValue", "min", "maxValue", "max", "value"} {
		if bound := r.line(amount.get(key)); bound != "0" && (key != "value" || bounds == nil) {
			bounds = appendNew(bounds, bound)
		}
	}
	if bounds == nil {
		return r.name(n)
	}
	salary := strings.TrimSpace(r.line(n.get("currency")) + " " + strings.Join(bounds, "–"))
	// unitCode is from UN/CEFACT's list.
	byCode := map[string]string{"ANN": "year", "MON": "month", "WEE": "week", "DAY": "day", "HUR": "hour"}[amount.get("unitCode").str()]
	if unit := cmp.Or(r.line(cmp.Or(amount.get("unitText"), n.get("unitText"))), byCode); unit != "" {
		salary += " / " + strings.ToLower(unit)
	}
	return salary
}

func appendNew(values []string, value string) []string {
	if value == "" || slices.Contains(values, value) {
		return values
	}
	return append(values, value)
}

// tag matches real HTML only, so that "List<String>" and "<주요업무>" stay text.
var tag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(<|&lt;|&amp;lt;)(/(p|div|span|ul|ol|li|b|i|u|a|em|strong|font|h[1-6]|t[dr]|table|section)(>|&gt;|&amp;gt;)|(br|p|li)\s*/?(>|&gt;|&amp;gt;)|img\s)`)
})

// plainLines reads text that may be HTML, or HTML whose tags were written as entities, even twice.
func plainLines(source string) []outline.Line {
	for range 2 {
		if found := tag().FindString(source); strings.HasPrefix(found, "&") {
			source = html.UnescapeString(source)
		}
	}
	if tag().MatchString(source) {
		// Without blocks or <br>, the text's own line breaks are the only ones that it has.
		if !hasAny(strings.ToLower(source), "<br", "<p", "<li", "<div") {
			source = strings.ReplaceAll(source, "\n", "<br>")
		}
		if root, err := tree.Parse(source); err == nil {
			lines := flatten(root).lines
			for i := range lines {
				lines[i].Text = unescapeEntities(lines[i].Text)
			}
			return slices.DeleteFunc(lines, func(line outline.Line) bool { return line.Text == "" })
		}
	}
	return outline.Lines(entity().ReplaceAllStringFunc(entity().ReplaceAllStringFunc(source, html.UnescapeString), html.UnescapeString))
}

// entity needs the semicolon, so that "?a=1&copy=2" is left alone.
var entity = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`&#?\w{1,8};`) })

func unescapeEntities(text string) string {
	if !strings.Contains(text, "&") {
		return text
	}
	return outline.Clean(entity().ReplaceAllStringFunc(text, html.UnescapeString))
}
