package value

import (
	"net/url"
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

func readHTML(markup string, base *url.URL) model.Value {
	// Sanitising comes last, so that nothing can be put back after it.
	clean := strings.TrimSpace(policy().Sanitize(absoluteLinks(markup, base)))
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

// absoluteLinks also composes the text, but not the links.
func absoluteLinks(markup string, base *url.URL) string {
	var out strings.Builder
	out.Grow(len(markup))
	decomposed := isDecomposed(markup)
	tokens := html.NewTokenizer(strings.NewReader(markup))
	for {
		switch tokens.Next() {
		case html.ErrorToken:
			return out.String()
		case html.StartTagToken, html.SelfClosingTagToken:
			tag := tokens.Token()
			for i, attr := range tag.Attr {
				if attr.Val != "" && (attr.Key == "href" || attr.Key == "src" || attr.Key == "cite") {
					if link, err := resolve(attr.Val, base); err == nil {
						tag.Attr[i].Val = DropParams(link, nil)
					}
				}
			}
			out.WriteString(tag.String())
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
