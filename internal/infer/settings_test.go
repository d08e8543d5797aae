package infer

import (
	"strings"
	"testing"
)

// Each page shows that its source needs a setting, or looks as if it might and does not.
func TestSettingsThatThePageCallsFor(t *testing.T) {
	t.Parallel()
	list := func(count int, item string) string {
		return `<ul class="list">` + repeat(1, count, `<li>`+item+`</li>`) + `</ul>`
	}
	linking := func(href string) string {
		return list(6, `<a href="`+href+`">`+headline+`</a> <time>2025-09-§</time>`)
	}
	const next = `<div class="paging"><a rel="next" href="?page=2">Next</a>`
	goods := func(items string) string { return `<ul class="goods">` + repeat(1, 4, items) + `</ul>` }
	for name, c := range map[string]struct{ page, has, lacks, note string }{
		"a page in the links":    {page: linking("/v?no=#&pageIndex=1&cat=1"), has: "drop_params: [pageIndex]"},
		"a session in the links": {page: linking("/v?no=#&sid=9f8a7b6c5d4e3f2a&_pos=#"), has: "drop_params: [_pos, sid]"},
		"a section, not a visit": {page: linking("/v?no=#&sid=101&page=view"), lacks: "drop_params"},
		"an id called page":      {page: linking("/v?page=#"), lacks: "drop_params"},
		"an id called index":     {page: linking("/v?index=#"), lacks: "drop_params"},

		"a total":                  {page: `<p class="count">총 <b>20</b>건</p>` + newsList + next, has: "total: p.count", lacks: "max"},
		"a total after a span":     {page: `<p id="count">1–6 of <b>1,966</b> events</p>` + newsList + next, has: `total: "#count", max: 700`, note: "about 328 pages"},
		"a total beside a year":    {page: `<p id="count">1–6 of 4,000 events in 2025</p>` + newsList + next, lacks: "total"},
		"two totals":               {page: `<p class="a">20 results</p><p class="b">45 results</p>` + newsList + next, lacks: "total"},
		"a total and pinned rows":  {page: `<p class="count">총 20건</p>` + strings.Replace(newsList, "<li>", `<li class="notice">`, 1) + next, lacks: "total"},
		"a total of too few pages": {page: `<p class="count">총 20건</p>` + newsList + next + `<a href="?page=9">Last</a>`, lacks: "total"},
		"a total out of reach":     {page: `<p class="count">33 results</p>` + newsList, lacks: "pages", note: "33 items and shows 6"},
		"a far last page":          {page: newsList + next + `<a href="?page=120">Last</a>`, has: "max: 300"},
		"a near last page":         {page: newsList + next + `<a href="?page=100">Last</a>`, lacks: "max"},
		"a stated last page":       {page: newsList + next + `<span>Page 1 of 150</span>`, has: "max: 300"},

		"variants by title": {
			page: goods(`<li><a href="/g/#">Walnut stool #, small</a> <b>$1#</b><li><a href="/g/#">Walnut stool #, large</a> <b>$2#</b>`), has: "key: [url, title]",
		},
		"two stores' prices": {
			page: goods(`<li><a href="/g/#">Walnut stool #</a> <i>North</i> <b>$1#</b><li><a href="/g/#">Walnut stool #</a> <i>South</i> <b>$2#</b>`), has: "variant: i\n    key: [url, variant]",
		},
		"an event's days": {
			page: goods(`<li><a href="/e/#">Evening concert number #</a> <time>2025-09-§</time><li><a href="/e/#">Evening concert number #</a> <time>2025-10-§</time>`),
			has:  "key: [url, published]",
		},
		"only the prices differ": {
			page: goods(`<li><a href="/g/#">Walnut stool #</a> <b>$1#</b><li><a href="/g/#">Walnut stool #</a> <b>$2#</b>`), lacks: "key", note: "nothing was found that tells them apart",
		},
		"a pinned row": {
			page: strings.Replace(newsList, "<li>", `<li><h3><a href="/n/4">[Notice] `+strings.Replace(headline, "#", "4", 1)+`</a></h3><time>2025.09.05</time><li>`, 1), lacks: "key",
		},

		"days that only their neighbours settle": {page: list(14, `<a href="/e/#">`+headline+`</a> <span class="date">03/§/2025</span>`), has: "locale: en-US"},
		"days that nothing settles":              {page: list(6, `<a href="/e/#">`+headline+`</a> <span class="date">§/12/2025</span>`), lacks: "locale", note: "set `locale`"},
		"Korean times":                           {page: strings.Repeat("<p>학교의 새 소식을 알립니다.</p>", 40) + list(6, `<a href="/e/#">장학생 선발 공고 #차</a> <span>2025.09.§ 14:05</span>`), has: "timezone: Asia/Seoul"},
		"times in no known zone":                 {page: list(6, `<a href="/e/#">`+headline+`</a> <span>2025-09-§ 14:05</span>`), has: "type: date}", note: "only the day is kept"},
		"times with a zone":                      {page: list(6, `<a href="/e/#">`+headline+`</a> <time datetime="2025-09-§T14:05Z">Sep §</time>`), has: "type: datetime}", lacks: "timezone"},

		"events to come":       {page: list(6, `<a href="/e/#">`+headline+`</a> <span class="date">Oct §</span>`), has: "year: future"},
		"news that has been":   {page: list(6, `<a href="/e/#">`+headline+`</a> <span class="date">Sep §</span>`), lacks: "year"},
		"the year in the link": {page: list(6, `<a href="/2016/03/§/e">`+headline+`</a> <span class="date">Mar §</span>`), has: "published: {select: a@href, regex:"},
		"the year in microdata": {
			page: list(6, `<a href="/e/#">`+headline+`</a> <span class="date">Mar §</span><meta itemprop="startDate" content="2016-03-§T15:00:00-04:00">`),
			has:  "@content",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			page := framed(c.page)
			draft, _, err := Propose(t.Context(), Site{URL: site + "/list", Page: pageAt("/list", page)})
			if err != nil {
				t.Fatal(err)
			}
			text := configOf(t, draft)
			read(t, load(t, text), page)
			contains(t, text, c.has)
			contains(t, strings.Join(draft.Notes, "\n"), c.note)
			if c.lacks != "" && strings.Contains(text, c.lacks) {
				t.Errorf("%q is in:\n%s", c.lacks, text)
			}
		})
	}
}

func TestTheCountryOfASite(t *testing.T) {
	for given, want := range map[[2]string]string{
		{"shop.de", "en"}: "DE", {"a.com", "it-IT"}: "IT", {"a.com", "no"}: "NO", {"a.co.uk", "en-US"}: "GB", {"a.at", "de"}: "AT",
		{"a.com", "en-US"}: "", {"a.io", ""}: "", {"a.com", "es"}: "", {"a.kr", "de"}: "", {"127.0.0.1", ""}: "",
	} {
		if got := countryOf(given[0], given[1]); got != want {
			t.Errorf("%v: got %q, want %q", given, got, want)
		}
	}
}

// Every other item is on sale, and costs 1n.50 like the rest.
func TestThePriceIsTheOneToPay(t *testing.T) {
	t.Parallel()
	for _, sale := range []string{
		`<s>$2#.00</s> $1#.50`,
		`<del><span class="amount">$2#.00</span></del><span class="sr-only">Original price was: $2#.00.</span><ins><span class="amount">$1#.50</span></ins>`,
		`<span class="amount">$1#.50</span><div>Comp. Value <span class="comp-value-price">$2#.00</span></div>`,
		`<em>Save <b class="price">$9.50</b></em> <span class="amount">$1#.50</span>`,
		`<span class="grey">$2#.00</span> <span class="red">$1#.50</span>`,
		`<span class="amount">$1#<sup>50</sup></span> <span class="shipping-price">$4.99</span>`,
		`<span class="amount" hidden>$2#.00</span><span class="amount">$1#.50</span>`,
	} {
		const tile = `<li><a href="/g/#">Walnut stool number #</a><div class="cost">`
		page := framed(`<ul class="goods">` + repeat(1, 3, tile+sale+`</div></li>`) + repeat(4, 6, tile+`<span class="amount">$1#.50</span></div></li>`) +
			`<template><li><a href="/g/{{id}}">{{name}}</a></li></template></ul>`)
		text, err := propose(t, "/list", page, nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := brief(read(t, load(t, text), page), "price"); got != strings.TrimSpace(repeat(1, 6, "1#.5\n")) {
			t.Errorf("%s:\n%s\n%s", sale, text, got)
		}
	}
}

func TestTheLengthOfAJSONList(t *testing.T) {
	t.Parallel()
	rows := `"rows":[` + strings.TrimSuffix(repeat(1, 3, `{"no":#,"name":"Teapot #","count":9#},`), ",") + `]}`
	for head, want := range map[string]string{
		`{"meta":{"totalCount":900},`: "pages: {start: 1, total: meta.totalCount, max: 600}",
		`{"total_pages":120,`:         "pages: {start: 1, max: 300}",
		`{"total":7,"totalPages":7,`:  "pages: {start: 1}",
	} {
		text, err := propose(t, "/api?page=1", head+rows, nil)
		if err != nil {
			t.Fatal(err)
		}
		contains(t, text, want)
	}
}
