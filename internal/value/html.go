package value

import (
	"bytes"
	"strings"
	"sync"

	"github.com/microcosm-cc/bluemonday"
	"golang.org/x/net/html"
	"golang.org/x/text/unicode/norm"

	"sujip/internal/model"
)

var policy = sync.OnceValue(func() *bluemonday.Policy {
	p := bluemonday.UGCPolicy()
	p.RequireNoFollowOnLinks(false)
	p.AllowURLSchemes("tel")
	return p
})

func readHTML(markup string, c Context) model.Value {
	// Sanitising comes last, so that nothing can be put back after it.
	clean := strings.TrimSpace(policy().Sanitize(absoluteLinks(markup, c)))
	clean = strings.Map(func(r rune) rune {
		if r < ' ' && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, clean)
	if clean == "" {
		return model.Value{}
	}
	return model.Of(clean)
}

func writeTag(out *strings.Builder, tag html.Token, c Context) {
	for i, attr := range tag.Attr {
		if attr.Val != "" && (attr.Key == "href" || attr.Key == "src" || attr.Key == "cite") {
			if link, err := resolve(c.Charset.Link(attr.Val), c.Base); err == nil {
				tag.Attr[i].Val = DropParams(link, nil)
			}
		}
	}
	out.WriteString(tag.String())
}

// absoluteLinks also gives lazy pictures their real addresses, and composes the text, but not the links.
func absoluteLinks(markup string, c Context) string {
	var out strings.Builder
	out.Grow(len(markup))
	decomposed := isDecomposed(markup)
	tokens := html.NewTokenizer(strings.NewReader(markup))
	// A picture that has only a stand-in waits for the noscript element that may follow with its copy.
	var standIn *html.Token
	for inNoscript := false; ; {
		kind := tokens.Next()
		if standIn != nil && inNoscript && kind == html.TextToken {
			standIn.Attr = withPicture(standIn.Attr, PictureIn(string(tokens.Raw())))
		}
		isNoscript := kind == html.StartTagToken && bytes.HasPrefix(tokens.Raw(), []byte("<noscript"))
		if standIn != nil && !isNoscript && (kind != html.TextToken || len(bytes.TrimSpace(tokens.Raw())) > 0) {
			if writeTag(&out, *standIn, c); inNoscript {
				out.WriteString("<noscript>")
			}
			standIn = nil
		}
		if inNoscript = isNoscript; standIn != nil && isNoscript {
			continue
		}
		switch kind {
		case html.ErrorToken:
			return out.String()
		case html.StartTagToken, html.SelfClosingTagToken:
			tag := tokens.Token()
			if tag.Data != "img" {
				writeTag(&out, tag, c)
			} else if address := Picture(tag.Attr); address != "" {
				tag.Attr = withPicture(tag.Attr, address)
				writeTag(&out, tag, c)
			} else {
				standIn = &html.Token{Type: tag.Type, Data: tag.Data, Attr: tag.Attr}
			}
		case html.TextToken:
			if decomposed {
				out.Write(norm.NFC.Bytes(tokens.Raw()))
			} else {
				out.Write(tokens.Raw())
			}
		default:
			out.Write(tokens.Raw())
		}
	}
}
