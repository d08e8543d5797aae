package extract

import (
	"net/url"
	"strings"
	"unicode"

	"sujip/internal/model"
)

// template is literal text and fields, in order.
type template []part

type part struct {
	text      string
	field     string
	fieldType model.Type
}

// parseTemplate takes {name} for a field. Any other brace is text.
func parseTemplate(text string, types map[string]model.Type) template {
	var t template
	for text != "" {
		end := strings.IndexByte(text, '}')
		if end < 0 {
			return append(t, part{text: text})
		}
		start := strings.LastIndexByte(text[:end], '{')
		if name := text[start+1 : end]; start >= 0 && (types[name] != "" || isName(name)) {
			t = append(t, part{text: text[:start]}, part{field: name, fieldType: types[name]})
		} else {
			t = append(t, part{text: text[:end+1]})
		}
		text = text[end+1:]
	}
	return t
}

func isName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
	})
}

// lacks returns a field that the template needs and the item does not have.
func (t template) lacks(item model.Item, own string) (string, bool) {
	for _, p := range t {
		if p.field != "" && p.field != own && !item[p.field].IsSet() {
			return p.field, true
		}
	}
	return "", false
}

// render fills the template. The field's own name stands for its input.
func (t template) render(at *scope, item model.Item, own string, in input, link bool) input {
	var out strings.Builder
	result := input{}
	for _, p := range t {
		piece := input{text: p.text}
		if p.field == own {
			if piece = in; in.text == "" {
				return input{}
			}
		} else if p.field != "" {
			v := item[p.field]
			piece = valueInput(v, p.fieldType)
			if origin, ok := at.origins[p.field]; ok && link && p.fieldType == model.Text {
				piece.text = origin
			}
		}
		if link && p.field != "" {
			piece.text = escapeInURL(out.String(), piece.text, at.opened.charsetFor(out.String()))
		}
		out.WriteString(piece.text)
		result.notation, result.relative = max(result.notation, piece.notation), result.relative || piece.relative
	}
	result.text = clean(out.String())
	return result
}

// charsetFor returns the charset of a query that follows the start of a link. Another host's is not known.
func (s *openPage) charsetFor(start string) Charset {
	if s.context.Charset == "" {
		return ""
	}
	if link, err := url.Parse(start); err != nil || link.Host != "" && !strings.EqualFold(link.Host, s.context.Base.Host) {
		return ""
	}
	return s.context.Charset
}

// escapeInURL escapes a value for its place after the start of a URL, so that "R&D" stays one
// parameter. A value that is itself a piece of a URL, or is escaped already, is left as it is.
func escapeInURL(start, text string, charset Charset) string {
	switch {
	case start == "", strings.Contains(start, "#"):
		return text
	case strings.Contains(start, "?"):
		wholeQuery := strings.ContainsAny(start[len(start)-1:], "?&") && strings.Contains(text, "=")
		if wholeQuery || isEscaped(text) {
			return text
		}
		return strings.ReplaceAll(charset.Escape(text), "+", "%20")
	}
	_, query, _ := strings.Cut(text, "?")
	if strings.HasPrefix(text, "/") || strings.Contains(query, "=") {
		return text
	}
	// Spaces and a stray % are mended when the URL is read.
	return strings.ReplaceAll(strings.ReplaceAll(text, "?", "%3F"), "#", "%23")
}

func isEscaped(text string) bool {
	_, err := url.QueryUnescape(text)
	return err == nil && strings.Contains(text, "%") && !strings.ContainsAny(text, " &#")
}
