package content

import (
	"cmp"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"golang.org/x/net/html"

	"sujip/internal/html/dom"
	"sujip/internal/model"
)

func linkedData(source string) string {
	return `<script type="application/ld+json">` + source + `</script>`
}

func meta(name, content string) string {
	return `<meta property="` + name + `" content="` + content + `">`
}

func check(t *testing.T, read func(*dom.Document) string, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		if got := read(parse(t, c[0])); got != c[1] {
			t.Errorf("%s\ngot %q, want %q", c[0], got, c[1])
		}
	}
}

func TestTitle(t *testing.T) {
	check(t, Title, [][2]string{
		{`<title>Ferry times - The Tide Table</title>` + siteTop + `<h2>Ferry times</h2>`, "Ferry times"},
		{`<title>Ferry times change | Gazette</title><h1>Gazette</h1>`, "Ferry times change"},
		{`<title>Gazette</title><h1>Ferry times</h1>`, "Ferry times"},
		{`<title>Ferry times - Tides</title>`, "Ferry times"},
		{`<title>Ferry times - what changes</title>`, "Ferry times - what changes"},
		{`<title>Ferry times change in March</title><h2>Ferry times</h2>`, "Ferry times change in March"},
		{meta("og:title", "Ferry: new times") + `<h1>Ferry</h1>`, "Ferry: new times"},
		{meta("og:title", "Ferry &amp; bus") + `<title>News</title>`, "Ferry & bus"},
		{meta("og:site_name", "바다일보") + meta("og:title", "바다일보 : 도서관 운영 연장"), "도서관 운영 연장"},
		{meta("og:site_name", "바다시청") + meta("og:title", "바다시청") + `<h1 class="logo">시청</h1><h1>점검 안내</h1>`, "점검 안내"},
		{`<title>도서관 운영 연장 &lt; 사회 &lt; 기사본문 - 바다일보</title><h3>도서관 운영 연장</h3>`, "도서관 운영 연장"},
		{linkedData(`{"@graph":[{"@type":"Person","headline":"Editor"},{"@type":["NewsArticle"],"headline":"Ferry times"}]}`), "Ferry times"},
		{meta("og:site_name", "Tides") + meta("application-name", "Ferry times") + meta("og:title", "Ferry times") + `<h1>Mornings</h1>`, "Ferry times"},
		{`<svg><title>Search</title></svg>`, ""},
	})
}

func TestImage(t *testing.T) {
	const want = "https://tides.example/boat.jpg"
	check(t, Image, [][2]string{
		{meta("og:image", " /boat.jpg ") + `<img src="/other.jpg">`, want},
		{meta("og:image", "javascript:void(0)") + meta("twitter:image", "//tides.example/boat.jpg"), want},
		{linkedData(`{"@type":"Article","publisher":{"image":"/logo.png"},"image":[{"url":"/boat.jpg"}]}`), want},
		{`<nav><img src="/top.jpg"></nav><div><img src="/t.gif" width="1" height="1"><img src="/ico_new.gif"><img src="/boat.jpg">` + ferry3 + `</div>`, want},
		{`<div><div class="ad"><img src="/buy.jpg"></div><img src="data:image/gif;base64,AA" data-src="/boat.jpg">` + ferry3 + `</div>`, want},
		{`<h1>Ferry times</h1><img src="/s.jpg" srcset="/s.jpg 300w, /boat.jpg 900w"><div>` + ferry3 + `</div>`, want},
		{`<div>` + ferry3 + `</div><aside><img src="/other.jpg"></aside>`, ""},
	})
}

func TestPublished(t *testing.T) {
	const headline = `<h1>Ferry times</h1>`
	check(t, Published, [][2]string{
		{meta("article:modified_time", "2025-10-01") + meta("article:published_time", "2025-09-03T14:05:00+09:00"), "2025-09-03T14:05:00+09:00"},
		{meta("article:published_time", "0001-01-01T00:00:00Z") + linkedData(`[{"@type":"BlogPosting","datePublished":"2025-09-03",}]`), "2025-09-03"},
		{meta("article:published_time", "soon"), "soon"},
		{`<span itemprop="datePublished" content="2025-09-03">Wednesday</span>` + ferry3, "2025-09-03"},
		{headline + `<time datetime="2025-09-03T05:05:00Z">yesterday</time>` + ferry3, "2025-09-03T05:05:00Z"},
		{`<article>` + headline + ferry3 + `<footer><time datetime="2025-09-03">Wednesday</time></footer></article>`, "2025-09-03"},
		{headline + `<p class="byline">By the news desk, Sept 3rd, 2025</p>` + ferry3, "Sept 3rd, 2025"},
		{headline + `<p>Updated 2025-10-01</p><p>Published 2025-09-03</p>` + ferry3, "2025-09-03"},
		{`<div>2025.12.25</div>` + headline + `<div>수정 2025.09.04 09:00 | 입력 2025.09.03 오후 2:05</div><p>` + library, "2025.09.03 오후 2:05"},
		{`<dl><dt>마감일<dd>2025-10-01<dt>등록일<dd>2025-09-03</dl><p>` + library, "2025-09-03"},
		{`<div>2025.12.25</div>` + headline + `<div>2025.09.03</div>` + ferry3, "2025.09.03"},
		{`<div>2025.12.25</div><b>Ferry times</b><div>2025.09.03</div>` + ferry3, "2025.09.03"},
		{`<div id="header">2025.12.25<nav>Home</nav></div>` + headline + ferry3, ""},
		{headline + `<p>The pier opened on 3 May 1998.</p>` + ferry3, ""},
		{headline + ferry3 + `<div class="comments"><time datetime="2025-10-01">later</time></div>`, ""},
		{`<table><tr><th>제목<th>작성일<tr><td>점검 안내<td class="date">2025.09.03</table>`, ""},
	})
}

func TestRead(t *testing.T) {
	seoul := time.FixedZone("KST", 9*60*60)
	for source, want := range map[string]string{
		`<title>Notice</title><p>Closed.`:                                                  `{"title":"Notice","text":"Closed.","published":null,"image":null}`,
		meta("date", "2025-09-03") + `<p>Closed.`:                                          `{"title":"","text":"Closed.","published":"2025-09-03","image":null}`,
		meta("date", "2025-09-03 14:05:00") + meta("og:image", "a.png") + `<p>Closed.</p>`: `{"title":"","text":"Closed.","published":"2025-09-03T05:05:00Z","image":"https://tides.example/news/a.png"}`,
	} {
		article, err := Read(page(source), Hints{Zone: seoul})
		if got, _ := json.Marshal(article); err != nil || string(got) != want {
			t.Errorf("%s\ngot %s (%v), want %s", source, got, err, want)
		}
	}
}

func TestReadSaysWhatItDoubts(t *testing.T) {
	for _, c := range []struct {
		date        string
		hints       Hints
		want, doubt string
	}{
		{"2025-09-03T14:05:00+09:00", Hints{}, "2025-09-03T05:05:00Z", ""},
		{"2025-09-03 14:05", Hints{}, "2025-09-03", "set `timezone:`"},
		{"2025-09-03 14:05", Hints{Zone: time.UTC}, "2025-09-03T14:05:00Z", ""},
		{"03/04/2025", Hints{}, "", "03/04/2025"},
		{"03/04/2025", Hints{Locale: "en-GB"}, "2025-04-03", ""},
		{"1970-01-01T00:00:00Z", Hints{}, "", ""},
	} {
		article, err := Read(page(meta("date", c.date)+ferry3), c.hints)
		got := *cmp.Or(article.Published, new(string))
		if err != nil || got != c.want || !strings.Contains(article.Doubt, c.doubt) || (c.doubt == "") != (article.Doubt == "") {
			t.Errorf("%s: got %q with the doubt %q (%v), want %q and %q", c.date, got, article.Doubt, err, c.want, c.doubt)
		}
	}
}

func TestReadTakesAPageThatIsAllStreamed(t *testing.T) {
	source := `<body><div id="root"><template id="B:0"></template>Loading…</div><script src="/app.js"></script><div hidden id="S:0">`
	article, err := Read(page(source+strings.Repeat(ferry3, 5)), Hints{})
	if err != nil || !strings.Contains(article.Text, ferry) {
		t.Errorf("got %q, %v", article.Text, err)
	}
}

func TestReadSaysWhyThereIsNoText(t *testing.T) {
	for source, want := range map[string]string{
		`<div id="root"></div><script src="/app.js"></script>`:       "JavaScript shell",
		`<title>Just a moment...</title><p>Checking your browser`:    "bot challenge",
		`<title>Sign in</title><form><input type="password"></form>`: "login page",
		"\ufeff \r\n":                          "empty",
		"%PDF-1.7 <</Type/Page>>":              "a PDF",
		"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR<": "binary",
		`{"html": "<p>Closed.</p>"}`:           "JSON",
		"Closed\ntoday":                        "without markup",
		`<?xml version="1.0"?><rss><channel><description>Closed.`: "a feed",
		plainTop:                      "no text",
		strings.Repeat("<div>", 2000): "nested",
	} {
		_, err := Read(page(source), Hints{})
		if fault, ok := errors.AsType[*model.Fault](err); !ok || !strings.Contains(fault.Message, want) {
			t.Errorf("%.60s: got %v, want a fault about %q", source, err, want)
		}
	}
}

func TestReadTakesWhatAShellOffersWithoutScripts(t *testing.T) {
	article, err := Read(page(`<body><div id="root"></div><script src="/app.js"></script><noscript>`+strings.Repeat(ferry3, 3)+`</noscript>`), Hints{})
	if err != nil || !strings.HasPrefix(article.Text, ferry) {
		t.Errorf("got %q, %v", article.Text, err)
	}
}

// checkAnyPage asserts what holds for every page.
func checkAnyPage(t *testing.T, source string) {
	t.Helper()
	doc, err := dom.Parse(page(source), "")
	if err != nil {
		return
	}
	var before, after strings.Builder
	_ = html.Render(&before, doc.Root)
	got, picture := Text(doc), Image(doc)
	Title(doc)
	Published(doc)
	_ = html.Render(&after, doc.Root)
	switch {
	case before.String() != after.String():
		t.Errorf("the tree of %q was changed", source)
	case !utf8.ValidString(got) || strings.ContainsAny(got, "\x00\x1b\r") || strings.Contains(got, "\n\n\n"):
		t.Errorf("%q gives the untidy text %q", source, got)
	case picture != "" && !strings.HasPrefix(picture, "http"):
		t.Errorf("%q gives the picture %q", source, picture)
	}
}

func TestRandomPages(t *testing.T) {
	parts := []string{
		"<div>", "</div>", "<p>", "<br>", "<pre>", "</pre>", "\n", " ", "\x1b", "<main>", "<nav>", "</nav>", "<h1>", "</h1>", "<ul><li>", "<table><tr><th>", "<td>",
		`<a href="/x">`, "</a>", `<span class="date">`, "</span>", `<div class="comments">`, `<div class="post-body">`, `<div hidden id="S:1">`, `<template id="B:1"></template>`,
		`<img src="a.jpg">`, "<button>", "<time>", "2025-09-03", ferry, library, declaredArticle, teaserCards(3), plainTop, "<noscript>",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var source strings.Builder
		for range random.IntN(30) {
			source.WriteString(parts[random.IntN(len(parts))])
		}
		checkAnyPage(t, source.String())
	}
}

func FuzzPage(f *testing.F) {
	f.Add(declaredArticle + siteTop + `<main><h1>Ferry</h1><time>2025-09-03</time>` + ferry3 + teaserCards(3) + `</main>`)
	f.Add(linkedData(`{"@graph":[{"@type":"Article","articleBody":"<p>a</p>","image":{"url":"a"},"headline":"a | b"}]}`))
	f.Add(`<template id="B:0"></template><div hidden id="S:0"><pre>a<br></pre><table><tr><th>입력<td>2025.09.03</table></div>`)
	f.Fuzz(checkAnyPage)
}

func TestGarbledTextIsRefusedAndAStrayByteIsNot(t *testing.T) {
	if _, err := Read(page("<p>\xbf\xc0\xb4\xc3\xc0\xc7 \xbd\xc3\xbc\xbc \xbf\xc0\xb4\xc3"), Hints{}); err == nil || !strings.Contains(err.Error(), "`encoding:`") {
		t.Errorf("EUC-KR read as UTF-8: got %v", err)
	}
	if _, err := Read(page("<p>\xa9 "+ferry3), Hints{}); err != nil {
		t.Error(err)
	}
}
