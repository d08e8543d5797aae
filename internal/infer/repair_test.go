package infer

import (
	"context"
	"maps"
	"strings"
	"testing"

	"sujip/internal/extract"
	"sujip/internal/model"
)

const newsFields = "items: ul.news > li, fields: {title: h3, url: a@href, published: {select: time, type: date}}"

func sourceWith(keys string) string {
	return "sources: [{name: x, url: " + site + "/list, " + keys + "}]\n"
}

func cards(first, last int, inside string) string {
	return `<div id="feed">` + repeat(first, last, `<div class="card">`+inside+`</div>`) + `</div>`
}

const (
	cardTitle = `<a href="/n/#"><b class="name">` + headline + `</b></a>`
	cardDate  = `<i class="day">2025-09-§</i>`
)

func TestRepairs(t *testing.T) {
	t.Parallel()
	shop := `<ul class="news">` + repeat(1, 6, `<li><a href="/n/#">`+headline+`</a><b>#0,000원</b><u>1#</u></li>`) + `</ul>`
	for name, c := range map[string]struct {
		keys, before, after string
		want                []string // in the config
		refusal             string
	}{
		"nothing is broken": {keys: newsFields, before: newsList, after: newsList, want: []string{newsFields}},
		"one field moved": {
			keys: newsFields, before: newsList, after: strings.ReplaceAll(newsList, "time>", "em>"),
			want: []string{strings.Replace(newsFields, "select: time", "select: em", 1)},
		},
		"a box took over the old names": {
			keys: newsFields, before: newsList,
			after: cards(4, 12, cardTitle+cardDate) + `<aside><ul class="news">` + repeat(1, 3, `<li><h3><a href="/n/#">`+headline+`</a></h3><time>2025.09.§</time></li>`) + `</ul></aside>`,
			want:  []string{`items: "#feed > .card"`},
		},
		"the next link moved too": {
			keys: newsFields + ", pages: {next: a.more@href}", before: newsList, after: cards(3, 9, cardTitle+cardDate) + `<a rel="next" href="?page=2">→</a>`,
			want: []string{`next: "a[rel=next]@href"`},
		},
		"the stated total moved too": {
			keys: newsFields + ", pages: {next: 'a[rel=next]@href', total: .old}", before: newsList,
			after: `<p class="hits">30 results</p>` + cards(3, 9, cardTitle+cardDate) + `<a rel="next" href="?page=2">→</a>`, want: []string{"total: p.hits"},
		},
		"links with parameters that are dropped": {
			keys:   "items: ul.news > li, fields: {title: h3, url: {select: h3 a@href, drop_params: [page]}}",
			before: newsList, after: cards(3, 9, strings.Replace(cardTitle, "/n/#", "/n/#?page=1", 1)), want: []string{"select: a@href, drop_params: [page]"},
		},
		"dates that their neighbours settle": {
			keys:   newsFields,
			before: `<ul class="news">` + repeat(8, 14, `<li><h3><a href="/n/#">`+headline+`</a></h3><time>§/03/2025</time></li>`) + `</ul>`,
			after:  cards(7, 13, cardTitle+`<i class="day">§/03/2025</i>`), want: []string{"select: i"},
		},
		"a hidden label in the title": {
			keys: newsFields, before: newsList, after: cards(3, 9, strings.Replace(cardTitle, "</b>", `<span class="blind">New</span></b>`, 1)+cardDate),
			want: []string{"title: b.name"},
		},
		"a link in another attribute keeps its type": {
			keys: newsFields, before: newsList, after: cards(3, 9, `<b data-href="/n/#">`+headline+`</b>`+cardDate),
			want: []string{"url: {select: b@data-href, type: url}"},
		},
		"a helper field is found through its template": {
			keys:   `items: ul.news > li, fields: {title: h3, id: {select: a@href, regex: '(\d+)', store: false}, url: {template: "/view?id={id}", type: url}}`,
			before: newsList, after: cards(3, 9, `<button onclick="view(#)">Open</button><p>`+headline+`</p>`),
			want: []string{`id: {select: button@onclick, regex: '(\d+)', store: false}`},
		},
		"every match": {
			keys:   "items: ul.news > li, fields: {url: a@href, tags: {select: em, all: true}}",
			before: strings.ReplaceAll(newsList, "</h3>", "</h3><em>a</em><em>b</em>"), after: cards(3, 9, cardTitle+`<p><span class="chip">a</span><span class="chip">b</span></p>`),
			want: []string{"tags: {select: .chip, all: true}"},
		},
		"every price changed": {
			keys: "items: ul.news > li, fields: {url: a@href, price: {select: b, type: price}}", before: shop, after: cards(2, 8, cardTitle+`<i>#2</i><em>#2,000원</em>`),
			want: []string{"price: {select: em,"},
		},
		"two prices could be it": {
			keys: "items: ul.news > li, fields: {url: a@href, price: {select: b, type: price}}", before: shop, after: cards(2, 8, cardTitle+`<i>#1,000원</i><em>#2,000원</em>`),
			refusal: "`price`",
		},
		"a count is not replaced by another number": {
			keys: "items: ul.news > li, fields: {url: a@href, views: {select: u, type: int}}", before: shop, after: cards(2, 8, cardTitle+`<i>2#</i>`),
			refusal: "`views`",
		},
		"a field is gone":     {keys: newsFields, before: newsList, after: cards(3, 9, cardTitle), refusal: "`published`"},
		"one that may be is":  {keys: strings.Replace(newsFields, "date}", "date, may_be_empty: true}", 1), before: newsList, after: cards(3, 9, cardTitle), want: []string{"title: b.name", "select: time"}},
		"the links changed":   {keys: newsFields, before: newsList, after: strings.ReplaceAll(cards(1, 9, cardTitle+cardDate), "/n/", "/story/"), refusal: "would become a new row"},
		"one row is too few":  {keys: newsFields, before: newsList, after: cards(6, 12, cardTitle+cardDate), refusal: "too few"},
		"a login page stands": {keys: newsFields, before: newsList, after: `<h1>Sign in</h1><form><input type="password"></form>`, refusal: "login"},
		"the page is the item": {
			keys:   "fields: {title: h1, price: {select: .p, type: price}}",
			before: `<h1>A fine teapot</h1><p class="p">$20.00</p>`, after: `<h2 class="name">A fine teapot</h2><p class="price"><del>$20.00</del> <ins>$18.00</ins></p>`,
			want: []string{"title: h2", "select: [ins, p.price]"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text := sourceWith(c.keys)
			rows := read(t, load(t, text), framed(c.before))
			for _, row := range rows {
				delete(row, "id")
			}
			repaired, err := repairedConfig(t, text, RepairInput{Page: pageAt("/list", framed(c.after)), Rows: rows, Usual: len(rows)})
			if (err != nil) != (c.refusal != "") {
				t.Fatalf("%v\n%s", err, repaired)
			} else if err != nil {
				contains(t, err.Error(), c.refusal)
			}
			contains(t, repaired, c.want...)
		})
	}
}

func TestJSONIsRepaired(t *testing.T) {
	t.Parallel()
	text := sourceWith("format: json, items: rows, fields: {title: t, url: {select: id, template: '/n/{url}', type: url}, price: {select: p, type: price}, tags: {select: g, all: true}}")
	array := func(first, last int, object string) string {
		return "[" + strings.TrimSuffix(repeat(first, last, object+","), ",") + "]"
	}
	rows := read(t, load(t, text), `{"rows":`+array(1, 6, `{"id":#,"t":"Good #","p":#00,"g":["a","b#"]}`)+`}`)
	object := `{"rank":1,"goods":{"no":#,"name":"Good #"},"price":{"now":#10},"tags":[{"name":"a"},{"name":"b#"}]}`
	repaired, err := repairedConfig(t, text, RepairInput{Page: pageAt("/list", `{"popular":`+array(1, 3, object)+`,"data":{"list":`+array(4, 9, object)+`}}`), Rows: rows})
	if err != nil {
		t.Fatal(err)
	}
	contains(t, repaired, "items: data.list", "title: goods.name", "select: goods.no", "select: price.now", "tags.#.name")
}

func TestDetailsAreRepaired(t *testing.T) {
	t.Parallel()
	text := sourceWith(newsFields + ", detail: {fields: {body: {select: .body, type: html}, author: .by}}")
	reader, err := extract.New(load(t, text))
	if err != nil {
		t.Fatal(err)
	}
	const story = `<p>The first paragraph of story #.</p><p>And its second.</p>`
	rows, pages := read(t, load(t, text), newsList), map[string]string{}
	for i, row := range rows {
		detail, err := reader.Detail(pageAt("/n", repeat(i+1, i+1, `<div class="body">`+story+`</div><p class="by">Writer #</p>`)), row)
		if err != nil {
			t.Fatal(err)
		}
		rows[i] = detail.Item
		pages[repeat(i+1, i+1, "/n/#")] = framed(repeat(i+1, i+1, `<main><span class="writer">Writer #</span><section id="story">`+story+`</section></main>`))
	}
	gone := maps.Clone(pages)
	delete(gone, "/n/1")
	// In the last, the list is sound, and has moved past every stored row.
	for list, site := range map[string]map[string]string{newsList: gone, cards(3, 9, cardTitle+cardDate): pages, strings.ReplaceAll(strings.ReplaceAll(newsList, "/n/", "/n/9"), "part", "day"): pages} {
		repaired, err := repairedConfig(t, text, RepairInput{Page: pageAt("/list", list), Rows: rows, Fetch: fetchFrom(site)})
		if err != nil {
			t.Fatal(err)
		}
		contains(t, repaired, `body: {select: "#story", type: html}, author: .writer`)
	}
}

func TestARepairSparesOtherStartURLs(t *testing.T) {
	t.Parallel()
	text, page := sourceWith(newsFields), cards(3, 9, cardTitle+cardDate)
	for other, spared := range map[string]bool{newsList: false, page: true} {
		_, err := repairedConfig(t, text, RepairInput{Page: pageAt("/list", page), Rows: read(t, load(t, text), newsList),
			Other: func(context.Context) (*model.Page, error) { return pageAt("/other", other), nil }})
		if (err == nil) != spared {
			t.Errorf("%s: %v", other, err)
		}
	}
}

func FuzzFindRepair(f *testing.F) {
	f.Add(cards(3, 9, cardTitle+cardDate))
	f.Add(newsList)
	text := sourceWith(newsFields + ", pages: {next: .more}")
	rows := read(f, load(f, text), newsList)
	f.Fuzz(func(t *testing.T, body string) {
		if repaired, err := repairedConfig(t, text, RepairInput{Page: pageAt("/list", body), Rows: rows}); err == nil && len(read(t, load(t, repaired), body)) < 2 {
			t.Errorf("a repair that gives no list:\n%s", repaired)
		}
	})
}
