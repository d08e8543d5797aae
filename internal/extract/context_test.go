package extract

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"sujip/internal/config"
	"sujip/internal/model"
)

// withNoOption compiles a source in a config that has no timezone.
func withNoOption(t *testing.T, keys string) *Reader {
	t.Helper()
	cfg, err := config.Parse("sujip.yaml", []byte("sources: [{name: s, key: [], "+withURL(keys)+"}]"))
	if err != nil {
		t.Fatal(err)
	}
	r, err := New(cfg.Sources[0])
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// gives checks the field v of every item on a page, with no option set.
func gives(t *testing.T, keys, body string, want ...string) {
	t.Helper()
	got, err := withNoOption(t, keys).List(page(body), nil)
	if err != nil {
		t.Fatal(err)
	}
	column(t, got.Items, "v", want...)
}

// cells checks each cell, on a page of its own, against its value.
func cells(t *testing.T, typ model.Type, cases map[string]string) {
	t.Helper()
	for cell, want := range cases {
		t.Run(cell, func(t *testing.T) {
			gives(t, fmt.Sprintf(`fields: {v: {select: main, type: %s}}`, typ), "<main>"+cell+"</main>", want)
		})
	}
}

func TestAValueIsSettledByTheOthersOfItsField(t *testing.T) {
	gives(t, `items: li, fields: {v: {select: ., type: number}}`, `<li>37.566<li>37.5665`, "37.566", "37.5665")
	gives(t, `items: li, fields: {v: {select: b, type: number}, w: {select: i, type: number}}`, `<li><b>37.566</b><i>37.5665</i>`, invalid)
	gives(t, `fields: {v: {select: li, type: date, all: true}}`, `<li>03/04/2025<li>13/04/2025`, `["2025-04-03","2025-04-13"]`)
	gives(t, `items: li, fields: {text: ., v: {from: text, type: price}}`, `<li>($82.50)<li>$310.00`, "-82.5", "310")

	r := withNoOption(t, `items: li, fields: {url: a@href}, detail: {fields: {v: {select: td, type: number, all: true}}}`)
	detail, err := r.Detail(page(`<table><td>1.085<td>1.09`), model.Item{})
	if err != nil {
		t.Fatal(err)
	}
	column(t, []model.Item{detail.Item}, "v", "[1.085,1.09]")
}

func TestKoreanAndJapanesePagesNeedNoOption(t *testing.T) {
	const keys, at = `items: li, fields: {v: {select: i, type: datetime}}`, "2025-09-03T05:05:00Z"
	gives(t, keys, `<html lang=en><li>도서관 운영 안내 <i>25.09.03 14:05</i>`, at)
	gives(t, keys, `<li>図書館のお知らせ <i>2025/09/03 14:05</i>`, at)
	gives(t, keys, `<html lang=en><a>한국어</a><li>The library is open late this month <i>2025-09-03 14:05</i>`, invalid)
	gives(t, `format: json, items: "@this", fields: {v: {select: at, type: datetime}}`, `[{"title":"\uacf5\uc9c0","link":"/notice/view","at":"2025-09-03 14:05"}]`, at)
	for title, want := range map[string]string{"도서관 안내": at, "Library news": invalid} {
		gives(t, `format: feed, fields: {v: {from: published, type: datetime}}`, rss(`<title>`+title+`</title><pubDate>2025-09-03 14:05:00</pubDate>`), want)
	}
}

func TestNumbersForMachines(t *testing.T) {
	gives(t, `fields: {v: {select: meta, type: price}}`, `<html lang=de><meta itemprop=price content=1.299>`, "1.299")
	gives(t, `fields: {v: {select: b, type: price}}`, `<b itemprop=price content=1299.00>1.299 €</b>`, "1299")
	gives(t, `format: json, json_in: script, fields: {v: {select: offers.price, type: price}}`, `<script>{"@type":"Product","offers":{"price":"4.250"}}</script>`, "4.25")
	gives(t, `format: json, items: "@this", fields: {v: {select: n, type: number}}`, `[{"n":1.085},{"n":NaN},{"n":-Infinity},{"n":0,"n":14}]`, "1.085", null, null, "14")
	gives(t, `format: json, items: "@this", fields: {v: id}`, `[{"id":12},{"id":12.0},{"id":1.2e1},{"id":120},{"id":"12.0"}]`, "12", "12", "12", "120", "12.0")
}

func TestThePriceIsWhatAPersonPays(t *testing.T) {
	cells(t, model.Price, map[string]string{
		`<del>$120</del> $60`: "60", `<s>52,000원</s><b>39,000원</b>`: "39000", `<del>$120</del>`: "120", `<del>$120</del> 20% off, 4 colours`: "120",
		`<i style="text-decoration:line-through">120</i><i>60</i>`: "60", `<i class=price-old>$120</i> $60`: "60", `<del>$10</del> Free`: "0",
		`<p class=price-compare><s>$120</s> $60</p>`: "60", `<i class=regular-price>$60</i> + $5 shipping`: "60",
		`$19<sup>99</sup>`: "19.99", `<sup>$</sup>19.<sup>99</sup>`: "19.99", `19<sup>,99 €</sup>`: "19.99", `$19<span class=cents>99</span>`: "19.99",
		`$19<sup>1</sup>`: "19", `$19.99<sup>12</sup>`: "19.99", `$19<sup><a href="#n">12</a></sup>`: "19", `1,200원<sup>*</sup>`: "1200",
		`<i class=a-offscreen>$19.99</i><i aria-hidden=true>$19.99</i>`: "19.99",
	})
	gives(t, `fields: {v: {select: .amount, type: price}}`, `<del><i class=amount>$120</i></del><ins><i class=amount>$60</i></ins>`, "60")
	gives(t, `fields: {v: {select: i, type: price}}`, `<i>Was $120</i><i>$60</i>`, "60")
	gives(t, `fields: {v: {select: del, type: price}}`, `<del>$120</del> $60`, "120")
	gives(t, `fields: {v: {select: p, regex: 'Was (\S+)', type: price}}`, `<p><del>Was $120</del> $60`, "120")
}

func TestMarksAndLabelsAreNoDigits(t *testing.T) {
	cells(t, model.Number, map[string]string{
		`762<sup class=reference><a href="#n">12</a></sup>`: "762", `762<sup>12</sup>`: "762", `762<sup>[12]</sup>`: "762", `762<a href="#n"><sup>12</sup></a>`: "762",
		`84 m<sup>2</sup>`: "84", `10<sup>3</sup>`: invalid, `12<i style="DISPLAY: none !important">12</i>`: "12",
		`<em><i class=blind>하락</i></em>1,200`: "-1200", `<i>7</i><i>0</i><i>,</i><i>500</i>`: "70500", `<i class=sr-only>4.5 out of 5</i>`: "4.5",
	})
	cells(t, model.Date, map[string]string{`<del>2025-09-03</del> 2025-09-10`: "2025-09-10", `May 3<sup>rd</sup>, 2025`: "2025-05-03"})
	cells(t, model.DateTime, map[string]string{
		`<time datetime=2025-09-03>9월 3일 오후 2:05</time>`: "2025-09-03T05:05:00Z", `<time datetime=2025-09-03>Wed 2:05 pm EDT</time>`: "2025-09-03T18:05:00Z",
		`<time datetime=2025-09-03>3 hours ago</time>`: "2025-09-03T00:00:00Z", `<time datetime=2025-09-03T14:05>Sep 3, 2025</time>`: invalid,
	})
}

func TestTextIsWhatAPersonSees(t *testing.T) {
	const prose = "The frame is solid oak, and it comes apart for moving house."
	cells(t, model.Text, map[string]string{
		`Blue mug<span style="display:none">SOLD OUT</span>`: "Blue mug", `<i hidden>품절</i>판매중`: "판매중", `<i class=displaynone>품절</i>`: null,
		`Mug<i class=sr-only>new</i>`: "Mug", `<i class=blind>첨부파일</i>`: "첨부파일", `Blue <i class="hidden md:inline">mug</i>`: "Blue mug",
		`A chair. <p hidden>` + prose: "A chair. " + prose, `A chair<i class=more hidden> made of oak.</i><a class=more hidden>Show less of this</a>`: "A chair made of oak.",
		`Mug<p role=tooltip hidden>` + prose: "Mug", `Mug<p hidden>{{ name }} ` + prose: "Mug", `<ruby>台<rp>(</rp><rt>たい</rt><rp>)</rp>風</ruby>`: "台風",
		`<x-card><template shadowrootmode=open><b>Mug</b></template></x-card>`: "Mug",
	})
	cells(t, model.HTML, map[string]string{`<b>Mug<i hidden>SOLD OUT</i></b><p hidden>` + prose: "<b>Mug</b><p>" + prose + "</p>"})
	gives(t, `items: li, fields: {v: h3}`, `<template><li><h3>{{name}}</h3></li></template><li><p hidden><b></b></p><h3 hidden>{{name}}</h3><h3>Kettle</h3><li hidden><h3 hidden>Mug</h3>`, "Kettle", "Mug")
	gives(t, `items: "ul > *", fields: {v: .}`, `<ul><template>{{name}}</template><li>Kettle`, "Kettle")
}

func TestXHTMLIsReadAsABrowserReadsIt(t *testing.T) {
	p := page(`<html><title/><ul><li>a<i hidden=""/>b</li><script src="/ad.js"/><li><![CDATA[c<d]]><br/>e</li><script>x = "<b/>"</script></ul></html>`)
	p.ContentType = "application/xhtml+xml; charset=utf-8"
	got, err := reader(t, `items: li, fields: {v: .}`).List(p, nil)
	if err != nil {
		t.Fatal(err)
	}
	column(t, got.Items, "v", "ab", "c<d e")
}

func TestDecomposedTextIsComposedButNotInLinks(t *testing.T) {
	body := norm.NFD.String(`<li><a href="/é">연구원 채용 é</a><b>3만 원</b>`)
	gives(t, `items: 'li:contains("채용")', fields: {v: {select: a, regex: 채용}}`, body, "채용")
	gives(t, `items: '//li[contains(., "채용")]', fields: {v: {select: b, type: price}}`, body, "30000")
	gives(t, `items: li, fields: {v: a@href}`, body, "https://site.example/e%CC%81")
	gives(t, `items: li, fields: {id: {select: a, regex: '\S+$'}, v: {template: "/{id}", type: url}}`, body, "https://site.example/e%CC%81")
}

func TestNestedHasIsCheap(t *testing.T) {
	body := strings.Repeat(strings.Repeat("<div>", 400)+"x"+strings.Repeat("</div>", 400), 20) + "<div><div><div><div><span>y"
	gives(t, `items: "div:has(div:has(div:has(span)))", fields: {v: span}`, body, "y", "y")
	gives(t, `items: "div:has(> span)", fields: {v: span}`, body, "y")
}
