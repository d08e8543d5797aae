package markdown

import (
	"bytes"
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
)

var (
	renderer = goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough))
	anyTag   = regexp.MustCompile(`<[^>]*>`)
)

// rendered gives Markdown to another program, which writes a comment in the place of any raw HTML.
func rendered(t *testing.T, text string) string {
	t.Helper()
	var out bytes.Buffer
	if err := renderer.Convert([]byte(text), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func lettersOf(markup string) string {
	return strings.Join(strings.Fields(html.UnescapeString(anyTag.ReplaceAllString(markup, ""))), "")
}

func generated(r *rand.Rand, depth int) string {
	words := strings.Fields("a 한글 1 12. ) * ** _ ` `` # - + = > | [ ] ( ! ~ ~~ \\ &amp; &amp;amp; &lt; &lt;b&gt; : --- . \" ★")
	tags := strings.Fields("p b i del code a span blockquote h2 pre ul ol li div")
	var out strings.Builder
	for range 1 + r.IntN(4) {
		switch tag := tags[r.IntN(len(tags))]; {
		case depth > 0 && r.IntN(2) == 0:
			out.WriteString("<" + tag + ` href="/x">` + generated(r, depth-1) + "</" + tag + ">")
		case r.IntN(8) == 0:
			out.WriteString("<br>")
		default:
			out.WriteString(words[r.IntN(len(words))] + strings.Repeat(" ", r.IntN(2)))
		}
	}
	return out.String()
}

func TestRenderedMarkdownShowsTheTextOfItsPage(t *testing.T) {
	for seed := range uint64(3000) {
		markup := generated(rand.New(rand.NewPCG(seed, 1)), 3)
		text, err := FromString(markup, base)
		if got := lettersOf(rendered(t, text)); err != nil || got != lettersOf(markup) {
			t.Errorf("seed %d: %v\n%s\nis written as\n%s\nwhich shows %q", seed, err, markup, text, got)
		}
	}
}

func FuzzNoHTMLGetsThrough(f *testing.F) {
	f.Add(`<p>&lt;script&gt;<code>a</code><code>` + "`" + `&lt;b&gt;</code><table><tr><td>|<td><img src=x alt="&lt;i&gt;"></table>`)
	f.Fuzz(func(t *testing.T, markup string) {
		text, _ := FromString(markup, base) // one that is refused is empty
		if shown := rendered(t, strings.ReplaceAll(text, "<br>", "br")); strings.Contains(shown, "<!--") {
			t.Errorf("%q is written as %q", markup, text)
		}
	})
}
