package tree

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

// difference returns the first place at which two trees differ, or "".
func difference(got, want *html.Node) string {
	describe := func(n *html.Node) string {
		if n == nil {
			return "nothing"
		}
		return fmt.Sprintf("%v %s %.80q %q", n.Type, n.Namespace, n.Data, n.Attr)
	}
	if got == nil || want == nil || got.Type != want.Type || got.DataAtom != want.DataAtom || got.Data != want.Data ||
		got.Namespace != want.Namespace || !slices.Equal(got.Attr, want.Attr) {
		return fmt.Sprintf("got %s, want %s", describe(got), describe(want))
	}
	for g, w := got.FirstChild, want.FirstChild; g != nil || w != nil; g, w = g.NextSibling, w.NextSibling {
		if where := difference(g, w); where != "" {
			return got.Data + " > " + where
		}
	}
	return ""
}

// agrees fails the test if the builder makes a tree that the full parser does not. It reports whether it made one.
func agrees(t *testing.T, text string) bool {
	t.Helper()
	var blocks Blocks
	defer blocks.Release() // so that later pages are built in used blocks
	got := build(text, &blocks)
	if got == nil {
		return false
	}
	want, err := html.Parse(strings.NewReader(text))
	if err != nil {
		t.Fatalf("%.300q: built, but the full parser says %v", text, err)
	}
	if where := difference(got, want); where != "" {
		t.Fatalf("%.600q: %s", text, where)
	}
	return true
}

var ordinaryPages = []string{
	``,
	`just words`,
	"<!DOCTYPE html>\r\n<html lang=ko>\r\n<head>\r<title>R&amp;D <b></title></head>\n<body class='a'>x</body>\n</html>\n<!-- cached -->",
	`<?xml version="1.0"?><!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Strict//EN" "x.dtd"><p>a<table><td>b</table>`,
	`<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN"><p>a<table><td>b</table>`,
	`<head><meta charset=utf-8><div>in the head</div><link rel=x></head><body id=late><body id=other class=more>`,
	`<head></head> <script>a</script><noscript><img src=x></noscript>`,
	`<script><!-- a --> document.write("<script>a<\/script>")</script><p>after`,
	`<ul><li>one<li><p>two<ul><li>inner</ul></ul></p><dl><dt>a<dd>b<dt>c</dl><h1>a<h2>b</h1>`,
	`<p><b>bold <i>both<p>still</b> italic</i> plain <a href=1>one<a href=2>two`,
	`<p><font size=2><font size=2><font size=2><font size=2>a<p>b`,
	`<table><caption>c</caption><col><tr><th>h<td><b>d<tr><td><table><td>in</table></td></tr></tbody></table>`,
	`<table><form action=x><input type=hidden name=a><tr><td>x</td></tr></form></table>`,
	`<form><div><select><optgroup><option>a<option>b</select></form><textarea>` + "\n" + `a&lt;</textarea></div><pre>` + "\n\n" + `x</pre>`,
	`<A HREF="?a=1&copy=2&amp;b&notin;&not&#x41;" href=again data-x = 'y' checked/>&copy=2 &notit; a < b & c</A></br></span>`,
	`<svg viewbox="0 0 1 1"><title>t</title><style><![CDATA[a>b{}]]></style><clippath><use xlink:href="#a"/></clipPath></svg><svg/>x`,
	`<head><template><p>a</template></head><body><template><form><b>x</form></template><!--><!--a--!><!x></ y></>`,
}

func TestOrdinaryPagesTakeTheFastPath(t *testing.T) {
	for _, page := range ordinaryPages {
		if !agrees(t, page) {
			t.Errorf("%q was left to the full parser", page)
		}
	}
}

// The pieces of random pages: each tag that has a rule of its own, and what trips a tokenizer.
var (
	soupTags = strings.Fields(`html head body title meta link script style noscript noframes template div p span a b i font nobr
		ul ol li dl dd dt h1 h2 pre listing form button input select option optgroup hr br img textarea iframe noembed object marquee
		table caption colgroup col tbody thead tr td th svg g path desc foreignObject clipPath dialog address source x-y x-z
		frame frameset math ruby rt xmp image DIV`)
	soupAttrs = []string{"", "", "", "", "", "/", " id=a", ` id="b" class='c'`, " type=hidden", " b=1 a=2 b=3/", " viewbox xlink:href=x /", ` x="&amp;&copy=&lt"`, " =a b= c=/"}
	soupText  = []string{" ", "\n", "\r\n", "x", " y ", "&amp;", "&#10;", "&#13;", "&notit;", "<", "<!--c-->", "<!--", "-->", "<!doctype html>", "<![CDATA[", "]]>", "<?p>", "</>"}
)

// soup makes a page from random numbers. A page draws on a few tags only, so that their rules meet.
func soup(pick func(n int) int, pieces int) string {
	tags := make([]string, 3+pick(10))
	for i := range tags {
		tags[i] = soupTags[pick(len(soupTags))]
	}
	var page strings.Builder
	page.WriteString([]string{"", "", "<!doctype html>", "<!doctype html><body>", "<table>", "<table><tr><td>", "<svg>", "<template>"}[pick(8)])
	for range pieces {
		switch tag := tags[pick(len(tags))]; pick(5) {
		case 0, 1:
			page.WriteString("<" + tag + soupAttrs[pick(len(soupAttrs))] + ">")
		case 2, 3:
			page.WriteString("</" + tag + ">")
		default:
			page.WriteString(soupText[pick(len(soupText))])
		}
	}
	return page.String()
}

func TestRandomPagesGiveTheFullParsersTree(t *testing.T) {
	const pages = 20_000
	random, built := rand.New(rand.NewPCG(1, 2)), 0
	for range pages {
		if agrees(t, soup(random.IntN, random.IntN(30))) {
			built++
		}
	}
	if built < pages/3 {
		t.Errorf("only %d of %d pages took the fast path, so the comparison says little", built, pages)
	}
}

func TestScriptsEndWhereTheFullParserEndsThem(t *testing.T) {
	pieces := []string{"<!--", "-->", "<script>", "</script>", "<SCRIPT ", "</script/", "<scripts>", "</b>", "<b", "<", "-", ">", "!", " a "}
	random := rand.New(rand.NewPCG(3, 4))
	for range 20_000 {
		page := []string{"<script>", "<script>", "<style>"}[random.IntN(3)]
		for range random.IntN(10) {
			page += pieces[random.IntN(len(pieces))]
		}
		agrees(t, page+"</script><p>a</script></style><p>b")
	}
	if !agrees(t, `<script><!-- document.write("<script>a</script>") --></script><p>after`) {
		t.Error("a script that writes a script went to the full parser")
	}
}

func TestAReleasedTreeLeavesNothingInTheNext(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 50 {
		var page strings.Builder
		for page.Len() < 200*blockSize {
			page.WriteString(ordinaryPages[8+random.IntN(3)] + numbered("<i id=%d lang=ko>x</i>", random.IntN(5)) + "</a></b></i></font></font></font></font>")
		}
		if !agrees(t, page.String()) {
			t.Fatal("the page went to the full parser")
		}
	}
}

func FuzzBuild(f *testing.F) {
	for _, page := range ordinaryPages {
		f.Add(page)
	}
	f.Fuzz(func(t *testing.T, text string) {
		agrees(t, text)
		_ = checkCost(text) // it must not panic
	})
}
