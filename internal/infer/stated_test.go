package infer

import (
	"strings"
	"testing"
)

func jsonLD(data string) string { return `<script type="application/ld+json">` + data + `</script>` }

func TestAddUsesWhatAPageStates(t *testing.T) {
	const (
		related = `<li><h3><a href="/p/#">A fine bench of oak, number #</a></h3><span class="price">$#.50</span></li>`
		specs   = `<table><tr><th>Shipping Weight<td>9 kg<tr><th>근 무 지<td>판교<tr><th>Fee<td>$5<tr><th>Opens<td>2025-09-03<tr><th>Run<td>2025-09-03 ~ 2025-09-09</table>`
	)
	for name, c := range map[string]struct{ body, written, fields, first string }{
		"a product beside others": {
			`<h1>Stool</h1>` + jsonLD(`{"@type":"Product","name":"Stool","offers":{"price":"19.99","priceCurrency":"USD"}}`) + specs + "<ul>" + repeat(1, 8, related) + "</ul>",
			"price: {schema: Product.offers.price, type: price}", "title price currency shipping_weight", "Stool|19.99|USD|9 kg",
		},
		"a category described as a product": {
			`<h1>Seats</h1>` + jsonLD(`{"@type":"Product","name":"Seats","offers":{"lowPrice":1.5,"highPrice":8.5}}`) + "<ul>" + repeat(1, 8, related) + "</ul>",
			"items:", "url price", "/p/1|1.5",
		},
		"a table of labels": {
			"<h1>Autumn fair</h1>" + specs, "fee: {label: Fee, type: price}", "title 근무지 fee opens run", "Autumn fair|판교|5|2025-09-03|2025-09-03 ~ 2025-09-09",
		},
		"labels in each item": {
			"<ul>" + repeat(1, 8, `<li><h3><a href="/job/#">Engineer for the team number #</a></h3><dl><dt>Location<dd>City #<dt>Level<dd>Senior</dl></li>`) + "</ul>",
			"location: {label: Location}", "url location level", "/job/1|City 1|Senior",
		},
		"data in cents": {
			jsonLD(`{"@type":"Product","name":"Beans","offers":{"price":"11.99"}}`) +
				`<script id="data">{"products":[` + repeat(1, 6, `{"id":#,"title":"Dark roast beans, bag #","price":1#99},`) + `]}</script>`,
			"expr: price / 100", "price", "11.99",
		},
		"a price that microdata corrects": {
			"<ul>" + repeat(1, 8, `<li itemscope itemtype="https://schema.org/Product"><h3><a href="/p/#">A fine bench of oak, number #</a></h3>
				<p itemprop="offers" itemscope><meta itemprop="price" content="1#.99"><span class="price">$1#99</span></p></li>`) + "</ul>",
			"schema: Product.offers.price", "price", "11.99",
		},
		"an order of day and month that the data settles": {
			jsonLD(`[`+repeat(1, 6, `{"@type":"NewsArticle","headline":"The council meets again, part #","datePublished":"2025-08-0#"},`)+`]`) +
				"<ul>" + repeat(1, 6, `<li><h3><a href="/n/#">The council meets again, part #</a></h3><span class="date">0#/08/2025</span></li>`) + "</ul>",
			"locale: en-GB", "published", "2025-08-01",
		},
	} {
		t.Run(name, func(t *testing.T) {
			text, err := propose(t, "/list", framed(c.body), nil)
			if err != nil {
				t.Fatal(err)
			}
			contains(t, text, c.written)
			if got := brief(read(t, load(t, text), framed(c.body))[:1], strings.Fields(c.fields)...); got != c.first {
				t.Errorf("got %s, want %s, of:\n%s", got, c.first, text)
			}
		})
	}
}

func TestRepairSeesThroughStepsAndKeepsThem(t *testing.T) {
	const before = `defaults:
  fields:
    kind: {select: .kind, replace: {'!': ''}, case: lower, map: {full: FT, part: PT}}
    price: {select: .cents, expr: price / 100}
sources:
- name: x
  url: https://example.org/list
  items: li.old
  fields:
    url: a@href
    title: {select: a, case: upper}
`
	items := func(row string) string {
		return framed("<ul>" + repeat(1, 4, strings.ReplaceAll(row, "KIND", "Full!")) + repeat(5, 8, strings.ReplaceAll(row, "KIND", "Part!")) + "</ul>")
	}
	rows := read(t, load(t, before), items(`<li class="old"><a href="/p/#">Oak bench #</a><i class="kind">KIND</i><b class="cents">1#99</b></li>`))
	today := items(`<li class="new"><a href="/p/#">Oak bench #</a><em class="hours">KIND</em><u class="amount">1#99</u></li>`)
	after, err := repairedConfig(t, before, RepairInput{Page: pageAt("/list", today), Rows: rows})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := brief(read(t, load(t, after), today), "title", "kind", "price"), brief(rows, "title", "kind", "price"); got != want {
		t.Errorf("got %s, want %s, of:\n%s", got, want, after)
	}
}
