package extract

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"sujip/internal/model"
)

const prose = `<p>The council met on Tuesday &mdash; 시의회는 화요일에 모였다 &mdash; and <a href="/topic?id=1&amp;from=story">agreed</a> to meet again before the budget is due.</p>` + "\n"

// newsPage has the make-up of a real one: mostly script and menus, round a short story.
func newsPage() *model.Page {
	var body strings.Builder
	body.WriteString(`<!DOCTYPE html><html lang="en"><head><title>Story</title><meta property="og:image" content="/cover.jpg">`)
	body.WriteString(strings.Repeat(`<script type="text/javascript">`+strings.Repeat(`if (a.length < 2) { window.queue.push({"slot": "top"}); }`, 60)+"</script>\n", 25))
	body.WriteString(`</head><body><nav><ul>`)
	for i := range 300 {
		fmt.Fprintf(&body, "\n  "+`<li class="menu-item menu-item-%d"><a href="https://site.example/section/%[1]d" data-track="nav"><span>Section %[1]d</span></a></li>`, i)
	}
	body.WriteString(`</ul></nav><article><h1>Story</h1>` + strings.Repeat(prose, 40) + `</article></body></html>`)
	p := page(body.String())
	p.ContentType = "text/html; charset=utf-8"
	return p
}

func BenchmarkNewsDetail(b *testing.B) {
	r := reader(b, `items: li, fields: {url: a@href}, detail: {fields: {title: h1, body: {select: p, all: true}, image: 'meta[property="og:image"]@content'}}`)
	p := newsPage()
	b.SetBytes(int64(len(p.Body)))
	for b.Loop() {
		if _, err := r.Detail(p, model.Item{}); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkNewsDetailByLibraries is the yardstick: the same elements, found by the usual parser and selector engine.
func BenchmarkNewsDetailByLibraries(b *testing.B) {
	selectors := []cascadia.Selector{cascadia.MustCompile("h1"), cascadia.MustCompile("p"), cascadia.MustCompile(`meta[property="og:image"]`)}
	p := newsPage()
	b.SetBytes(int64(len(p.Body)))
	for b.Loop() {
		root, err := html.Parse(bytes.NewReader(p.Body))
		if err != nil {
			b.Fatal(err)
		}
		for _, selector := range selectors {
			selector.MatchAll(root)
		}
	}
}

func benchmarkList(b *testing.B, keys string, p *model.Page) {
	r := reader(b, keys)
	b.SetBytes(int64(len(p.Body)))
	for b.Loop() {
		if _, err := r.List(p, nil); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkHTMLList(b *testing.B) {
	benchmarkList(b, `items: "li:nth-child(n+2)", fields: {url: a@href, title: span}`, newsPage())
}

func BenchmarkShopList(b *testing.B) {
	var body strings.Builder
	body.WriteString(`<html lang="ko"><ul class="products">`)
	for i := range 60 {
		fmt.Fprintf(&body, `<li class="product in-stock"><a href="/item?no=%d"><img src="/%[1]d.jpg"><h3 class="name">무선 키보드 <em>%[1]d</em></h3></a>
			<p class="info"><span class="price"><b class="num">%[1]d9,900</b>원</span> <span class="views">조회 1,2%02[1]d</span> <span class="day">2025.09.03</span></p></li>`, i+1)
	}
	benchmarkList(b, `items: li.product, fields: {url: a@href, title: h3, price: {select: .price, type: price},
		views: {select: .views, type: int}, day: {select: .day, type: date}}`, page(body.String()))
}

func BenchmarkFeed(b *testing.B) {
	items := make([]string, 20)
	for i := range items {
		items[i] = fmt.Sprintf(`<title>Post %d</title><link>https://site.example/%[1]d</link><pubDate>Wed, 03 Sep 2025 14:05:00 +0900</pubDate>
			<description><![CDATA[%s]]></description>`, i, strings.Repeat(prose, 10))
	}
	benchmarkList(b, feedKeys, page(rss(items...)))
}

func BenchmarkJSONList(b *testing.B) {
	body := `{"rows":[` + strings.Repeat(`{"id":12345,"name":"A product","link":"/p/12345","price":19.9},`, 1000) + `{}]}`
	benchmarkList(b, `format: json, items: rows, fields: {name: name, url: {select: link, type: url}, price: {select: price, type: price}}`, page(body))
}
