package extract

import (
	"strings"
	"testing"

	"sujip/internal/model"
)

func detail(t *testing.T, r *Reader, listBody, detailBody string) *Detail {
	t.Helper()
	got, err := r.List(page(listBody), nil)
	if err != nil {
		t.Fatal(err)
	}
	read, err := r.Detail(page(detailBody), got.Items[0])
	if err != nil {
		t.Fatal(err)
	}
	return read
}

func TestADetailAddsToItsItem(t *testing.T) {
	r := reader(t, `items: li, fields: {url: a@href, title: a, note: i, label: {template: "{title} by {author}"}, pay: {from: body, regex: '\d+', type: int}},
		detail: {fields: {title: h1, note: .none, author: address, body: p, path: {from: url, regex: '\d+'}}}`)
	const row = `<li><a href=/7>Cut tit…</a><i>pinned</i>`
	listed, err := r.List(page(row), nil)
	if err != nil {
		t.Fatal(err)
	}
	column(t, listed.Items, "author", "<unread>")
	column(t, listed.Items, "label", "<unread>")

	items := []model.Item{detail(t, r, row, `<h1>Whole title</h1><address>Kim</address><p>Pays 300`).Item}
	for name, want := range map[string]string{"title": "Whole title", "note": "pinned", "label": "Whole title by Kim", "pay": "300", "path": "7"} {
		column(t, items, name, want)
	}
	column(t, []model.Item{detail(t, r, row, `<h1>Whole title</h1>`).Item}, "label", null)
}

func TestADetailInJSON(t *testing.T) {
	r := reader(t, `items: li, fields: {url: a@href}, detail: {format: json, json_in: "script[type*=json]", fields: {price: {select: offers.price, type: price}}}`)
	got := detail(t, r, `<li><a href=/7>`, `<script type="application/ld+json">{"@type":"WebSite"}</script><script type="application/ld+json">{"offers":{"price":19.90}}</script>`)
	column(t, []model.Item{got.Item}, "price", "19.9")
}

const (
	challengePage = `<title>Just a moment...</title><h1>site.example</h1><p>Checking your browser</p>`
	shellPage     = `<div id=root></div><script src=/app.js></script>`
)

func TestAWallIsNotADetail(t *testing.T) {
	r := reader(t, `items: li, fields: {url: a@href, title: a}, detail: {fields: {title: h1}}`)
	for body, want := range map[string]model.Interstitial{challengePage: model.Challenge, shellPage: model.Shell, `<p>No heading today`: ""} {
		got := detail(t, r, `<li><a href=/7>Listed</a>`, body)
		if got.Interstitial != want {
			t.Errorf("%s: got %q, want %q", body, got.Interstitial, want)
		}
		column(t, []model.Item{got.Item}, "title", "Listed")
	}
}

func TestAWallInPlaceOfAnyFormat(t *testing.T) {
	r := reader(t, `format: feed`)
	for body, want := range map[string]model.Interstitial{challengePage: model.Challenge, `<rss><channel><title>Just a moment...</title></channel></rss>`: "", `{"items":[]}`: ""} {
		if got := r.Interstitial(page(body)); got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}

func TestFrame(t *testing.T) {
	r := reader(t, `items: li, fields: {url: a@href}, detail: {frame: "#main", fields: {body: p}}`)
	for body, want := range map[string]string{
		`<iframe src=/ad></iframe><iframe id=main src="post?id=1"></iframe>`: "https://site.example/news/post?id=1",
		`<div id=main><iframe src="about:blank" data-src=/late></iframe>`:    "https://site.example/late",
		`<frameset><frame id=main src=/old></frameset>`:                      "https://site.example/old",
		`<p>none`: "",
	} {
		if got, err := r.Frame(page(body)); got != want || err != nil {
			t.Errorf("%s: got %q, %v", body, got, err)
		}
	}
}

func TestEvidenceIsShortMaskedText(t *testing.T) {
	got := reader(t, `fields: {a: b}`).Evidence(page(`<script>secret()</script><h1>Closed</h1><p>Ask kim@corp.example ` + strings.Repeat("가나다 ", 9000)))
	if !strings.HasPrefix(got, "Closed\nAsk ") || strings.Contains(got, "kim@") || len(got) > maxEvidence || got != strings.ToValidUTF8(got, "?") {
		t.Errorf("got %d bytes: %.80q", len(got), got)
	}
}
