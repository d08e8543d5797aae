package extract

import (
	"strings"
	"testing"

	"sujip/internal/config"
)

const product = `<html lang="ko"><h2>outside</h2><ul><li class="row" data-id=" 42 ">
	<h2> 무선 <em>키보드</em><script>track()</script></h2><p class="empty"> </p>
	<a name="top"></a><a href=" view?id=7&amp;copy=1 ">more</a><a class="js" href="javascript:open(7)">open</a>
	<img src="/s.jpg" srcset="s.jpg 320w, l.jpg 1280w, m.jpg 640w"><i style="background: url('/bg.png') no-repeat"></i>
	<b class="price">정가 1,417,500원</b><time datetime="2025-09-03T14:05:00+09:00">지난주</time><span class="due">~ 11/14(금)</span>
	<div class="body" onclick="x()"><p>one<br>two&nbsp;&nbsp;three</p><p>four <a href="/5">five</a></p><script>x()</script></div>
	<span class="tag">a</span><span class="tag">b "c"</span><span class="size">1</span><span class="size">large</span>
	<dl><dt>담당</dt><dd>kim@corp.example 010-1234-5678</dd></dl><meta itemprop="sku" content="K-1">
</li></ul>`

func TestEveryFormOfAField(t *testing.T) {
	for field, want := range map[string]string{
		`h2`:             "무선 키보드",
		`"li.row@class"`: "row",
		`"@data-id"`:     "42",
		`"> h2 > em"`:    "키보드",
		`a@href`:         "https://site.example/news/view?id=7&copy=1",
		`img@src`:        "https://site.example/s.jpg",
		`.missing`:       null,
		`.empty`:         null,
		`h2@title`:       null,
		`.body`:          "one two three four five",
		`meta`:           "K-1",

		`"//h2"`:         "무선 키보드",
		`"./a[2]/@href"`: "https://site.example/news/view?id=7&copy=1",
		`"./h2/text()"`:  "무선",
		`"//dt[.='담당']/following-sibling::dd[1]"`: "kim@corp.example 010-1234-5678",

		`[.missing, .empty, h2 em]`:                             "키보드",
		`{select: [.missing, .tag]}`:                            "a",
		`[{select: h2, type: int}, {select: .size, type: int}]`: "1",
		`[{select: h2, type: int}, {select: .none, type: int}]`: invalid,
		`[.missing, {value: none}]`:                             "none",

		`{value: Acme}`:                "Acme",
		`{value: "1,200", type: int}`:  "1200",
		`{from: id}`:                   "42",
		`{from: gone}`:                 null,
		`{from: cost, type: currency}`: "KRW",
		`{auto: position}`:             "1",

		`{select: a.js@href, regex: 'open\((\d+)\)'}`:                                      "7",
		`{select: .price, regex: '[\d,]+'}`:                                                "1,417,500",
		`{select: .price, regex: 'USD (\d+)'}`:                                             null,
		`{select: a.js@href, regex: '\d+', template: "/view/{it}?of={id}", type: url}`:     "https://site.example/view/7?of=42",
		`{select: .missing, template: "/view/{it}"}`:                                       null,
		`{template: "{id}-{gone}"}`:                                                        null,
		`{select: ".tag + .tag", template: "https://find.example/?q={it}&n=1", type: url}`: "https://find.example/?q=b%20%22c%22&n=1",

		`{select: .price, type: price}`:            "1417500",
		`{select: h2, type: int}`:                  invalid,
		`{select: time, type: datetime}`:           "2025-09-03T05:05:00Z",
		`{select: .due, type: date}`:               "2025-11-14",
		`{select: .due, type: date, year: future}`: "2025-11-14",
		`{select: .body, type: html}`:              "<p>one<br/>two\u00a0\u00a0three</p><p>four <a href=\"https://site.example/5\">five</a></p>",
		`{select: .body a, type: url}`:             "https://site.example/5",
		`{select: img@srcset, type: url}`:          "https://site.example/news/l.jpg",
		`{select: i@style, type: url}`:             "https://site.example/bg.png",
		`a.js@href`:                                null,

		`{select: .tag, all: true}`:                          `["a","b \"c\""]`,
		`{select: .none, all: true}`:                         null,
		`{select: .size, all: true, type: int}`:              invalid,
		`{select: .size, all: true, regex: '\d', type: int}`: "[1]",
		`{from: id, regex: '\d', all: true, type: int}`:      "[4,2]",
	} {
		t.Run(field, func(t *testing.T) {
			got := list(t, `items: li, fields: {it: `+field+`, id: "@data-id", gone: .missing, cost: {select: .price, type: price}}`, product)
			column(t, got.Items, "it", want)
		})
	}
}

func TestRedactMasksSetAndInvalidValues(t *testing.T) {
	item := list(t, `items: li, fields: {who: {select: dd, redact: true}, day: {select: dd, type: date, redact: true}, copy: {from: who}}`, product).Items[0]
	for name, v := range item {
		if v.Text == "" || strings.Contains(v.Text+v.Why, "kim@") || strings.Contains(v.Text+v.Why, "1234") {
			t.Errorf("%s: %+v", name, v)
		}
	}
}

func TestARowThatLacksAFieldBorrowsFromNoOther(t *testing.T) {
	const body = `<table><tr><td class=n>a<td class=p>1<tr><td class=n>b<tr><td class=n>c<td class=p>3</table>`
	got := list(t, `items: tr, fields: {css: .p, xpath: "//td[@class='p']", own: ".", rank: {auto: position}}`, body)
	column(t, got.Items, "css", "1", null, "3")
	column(t, got.Items, "xpath", "1", null, "3")
	column(t, got.Items, "own", "a 1", "b", "c 3")
	column(t, got.Items, "rank", "1", "2", "3")
}

func TestWithoutItemsThePageIsTheItem(t *testing.T) {
	column(t, list(t, `fields: {title: title}`, `<title>A &amp; B</title><p>x`).Items, "title", "A & B")
}

func TestPositionAndConstantsOfAStartURL(t *testing.T) {
	r := reader(t, `url: [{url: "https://site.example/", set: {kind: play}}], items: li, fields: {rank: {auto: position}, path: {template: "{kind}/{rank}"}}`)
	got, err := r.ListAfter(page(`<li>a<li>b`), map[string]string{"kind": "play"}, 20)
	if err != nil {
		t.Fatal(err)
	}
	column(t, got.Items, "path", "play/21", "play/22")
}

func TestLinksFollowTheBase(t *testing.T) {
	for base, want := range map[string]string{
		`<base href=" https://cdn.example/a/ ">`:            "https://cdn.example/a/1",
		`<base target=_top><base href=/b/><base href=/c/>`:  "https://site.example/b/1",
		`<base href="/` + strings.Repeat("a/", 2000) + `">`: "https://site.example/news/1",
		`<base href="javascript:x">`:                        "https://site.example/news/1",
	} {
		column(t, list(t, `fields: {url: a@href}`, base+"<a href='\n 1\t'>x</a>").Items, "url", want)
	}
}

func TestThePagesLanguageSettlesADate(t *testing.T) {
	const keys, body = `fields: {day: {select: p, type: date}}`, `<p>03/04/2025`
	column(t, list(t, keys, `<html lang=en-US>`+body).Items, "day", "2025-03-04")
	column(t, list(t, keys, `<html lang=de>`+body).Items, "day", "2025-04-03")
	column(t, list(t, keys+", locale: en-GB", `<html lang=en-US>`+body).Items, "day", "2025-04-03")
	column(t, list(t, keys, body).Items, "day", invalid)
}

func TestNextAndCursor(t *testing.T) {
	for _, c := range []struct{ keys, body, next, cursor string }{
		{`pages: {next: a.next@href}`, `<a class=next href="?p=2">`, "https://site.example/news/list?p=2", ""},
		{`pages: {next: li.next}`, `<li class=next><a href="/2">next</a>`, "https://site.example/2", ""},
		{`pages: {next: span.arrow}`, `<a href="/2"><span class=arrow></span></a>`, "https://site.example/2", ""},
		{`pages: {next: a.next}`, `<a class=next href="#">`, "", ""},
		{`pages: {next: a.next}`, `<a class=next href="javascript:void(0)">`, "", ""},
		{`pages: {cursor: "ul@data-after"}`, `<ul data-after=abc>`, "", "abc"},
		{`format: json, pages: {next: links.next}`, `{"links":{"next":"/api?p=2"}}`, "https://site.example/api?p=2", ""},
		{`format: json, pages: {next: next}`, `{"next":null}`, "", ""},
		{`format: json, pages: {cursor: after}`, `{"after":9007199254740993}`, "", "9007199254740993"},
		{`format: json, pages: {cursor: after}`, `{"after":false}`, "", ""},
	} {
		if got := list(t, c.keys+`, items: x, fields: {a: b}`, c.body); got.Next != c.next || got.Cursor != c.cursor {
			t.Errorf("%s on %s: got %q and %q", c.keys, c.body, got.Next, got.Cursor)
		}
	}
}

func TestHTMLThatCannotBeRead(t *testing.T) {
	const keys = `items: li, fields: {title: "."}`
	refused(t, keys, strings.Repeat("<div>", 500_000), "nested more than 512 deep")
}

func TestSessionsAndDroppedParametersStayOutOfLinks(t *testing.T) {
	got := list(t, `items: li, fields: {url: [{select: b@href, drop_params: [page]}, a@href], raw: a@href}`,
		`<li><a href="/v;jsessionid=A1?no=1&page=2">a</a>`)
	column(t, got.Items, "url", "https://site.example/v?no=1")
	column(t, got.Items, "raw", "https://site.example/v?no=1&page=2")

	feed := rss(`<link>/1?PHPSESSID=9f&amp;utm_source=rss</link>`)
	column(t, list(t, `format: feed`, feed).Items, "url", "https://site.example/1?utm_source=rss")
	column(t, list(t, `format: feed, fields: {url: {drop_params: ["utm_*"]}}`, feed).Items, "url", "https://site.example/1")
	column(t, list(t, `format: sitemap`, `https://site.example/1;jsessionid=A1`).Items, "url", "https://site.example/1")

	_, err := config.Parse("sujip.yaml", []byte(`sources: [{name: s, url: "https://site.example/", fields: {url: a@href, title: {select: a, drop_params: [x]}}}]`))
	if err == nil || !strings.Contains(err.Error(), "add `type: url`") {
		t.Errorf("drop_params on a text: got %v", err)
	}
}
