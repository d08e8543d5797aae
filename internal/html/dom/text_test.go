package dom

import (
	"strings"
	"testing"

	"sujip/internal/model"
)

func parsed(t *testing.T, body string) *Document {
	t.Helper()
	doc, err := Parse(&model.Page{Body: []byte(body)}, "")
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestWordsStayApartAsOnScreen(t *testing.T) {
	for body, want := range map[string]string{
		"one<br>two<hr>three": "one\ntwo\nthree",
		"<div>a</div><div><p>b</p></div>c<ul><li>d<li>e</ul>": "a\nb\nc\nd\ne",
		"<b>1</b>,<i>200</i><span>원</span>":                   "1,200원",
		"<table><tr><td>1<td>2<tr><td>3</table>":              "1 2\n3",
		" a&nbsp;&nbsp;b\u3000c\n\td ":                        "a b c d",
		"ze\u200bro\x08 \ufeffwidth\u0085end":                 "zero width end",
		"a<script>x</script><style>y</style><!-- z -->b":      "ab",
		"<p>a<noscript>x</noscript><template>y</template> b":  "a b",
		"<pre>if a {\n  b\n\n}</pre>":                         "if a {\nb\n}",
		"<p>a<svg><title>icon</title></svg> 👨\u200d👩\u200d👧":  "a 👨\u200d👩\u200d👧",
	} {
		root := parsed(t, body).Root
		if got := Lines(root); got != want {
			t.Errorf("Lines(%q) = %q, want %q", body, got, want)
		}
		if got, want := Text(root), strings.ReplaceAll(want, "\n", " "); got != want {
			t.Errorf("Text(%q) = %q, want %q", body, got, want)
		}
	}
}
