package extract

import (
	"strings"
	"testing"
)

func TestTheValueBesideALabel(t *testing.T) {
	for want, bodies := range map[string][]string{
		"7 kg": {
			"<table><tr><th>Shipping Weight<td>9 kg<tr><th>Size<td>L<th> w e i g h t ：<td>7 kg</table>",
			"<table><tr><td>Sort by<td>Weight<td>Size<td>L<tr><td><b>■ Weight</b><td>:<td>7 kg</table>",
			"<table><tr><td rowspan=2>Body<td>Weight<td>7 kg<tr><td>Size<td>L</table>",
			"<table><tr><td><table><tr><td>Weight<td>7 kg</table><td>Advert</table>",
			"<dl><div><dt>Weight</dt><dd>7 kg</dd></div><div><dt>Size</dt><dd>L</dd></div></dl>",
			"<p>Shipping Weight: 9 kg<br>Weight:7 kg<br>Size: L",
			"<p><b>Shipping</b> Weight: 9 kg<p><b>Weight</b> : <i>7</i> kg",
			"<p><b>Colour:</b> red <b>Weight:</b> 7 kg <b>Size:</b> L",
			"<p>Colour: red | Weight: 7 kg / Size: L",
			"<p>Colour: red, Weight: 7 kg; Size: L",
			"<p><span>New</span><span>Weight: 7 kg</span><span>Size: L</span>",
			"<p><b>Weight:</b><br>7 kg",
			"<div><div>Weight:</div><div>7 kg</div></div>",
			"<li><strong>Weight</strong> 7 kg",
			`<div><span class="name">Weight</span><span class="figure">7 kg</span></div>`,
			"<footer>Weight: 1 kg</footer><p hidden>Weight: 2 kg<p>Weight: 7 kg",
			"<template><p>Weight: 2 kg</template><div hidden>Weight: 7 kg</div>",
		},
		"heavy: see 16:9 at https://a.example/": {"<p>Weight: heavy: see 16:9 at https://a.example/", "<p><b>Weight:</b> <a>heavy: see 16:9 at https://a.example/</a>"},
		null: {
			"<table><tr><th>Weight<td><th>Size<td>L</table>",
			"<table><tr><th>Weight<th>Size<td>L</table>",
			"<table><tr><td>Weight<td>&nbsp;<td>Size<td>L</table>",
			"<table><tr><td>Weight:<td>Size:<td>L</table>",
			"<table><tr><th>Weight<tr><td>L</table>",
			"<table><tr><th>Weight<th>Size<tr><td>7 kg<td>L</table>",
			"<table><thead><tr><td>Weight<td>Size</thead><tr><td>7 kg<td>L</table>",
			"<table><tr><th>Weight limit<td>9 kg</table>",
			"<dl><dt>Weight<dt>Size<dd>L</dl>",
			"<dl><dt>Weight<dd></dd><dt>Size<dd>L</dl><footer>Weight: 1 kg</footer>",
			"<ul><li>Weight:<li>Size: L</ul>",
			"<ul><li>Weight<li>Size</ul>",
			"<div><p>Weight:<p>Size: L</div>",
			"<p><b>Weight:</b> <b>Size:</b> L",
			"<p>Weight:<br>Size: L",
			"<p>Weight: | Size: L",
			"<p>Shipping <b>Weight:</b> 9 kg",
			"<p><b>Weight</b> matters to us",
			`<div><span class="tab on">Weight</span><span class="tab">Size</span></div>`,
		},
	} {
		for _, body := range bodies {
			if got := valueOf(t, "v: {label: Weight}", body); got != want {
				t.Errorf("%s: got %q, want %q", body, got, want)
			}
		}
	}
}

func TestALabelsValueIsReadAsItsType(t *testing.T) {
	for _, c := range []struct{ field, body, want string }{
		{"label: Price, type: price", "<li><b>Price:</b> <del>$25</del> $19<sup>99</sup>", "19.99"},
		{"label: Site, type: url", `<p>Site: <a href="/home">ours</a>`, "https://site.example/home"},
		{"label: Due, type: date", `<dl><dt>Due<dd><time datetime="2025-09-30">soon</time></dl>`, "2025-09-30"},
		{"label: Tags, all: true", "<dl><dt>Tags<dd>go<dd>sql<dt>Size<dd>L</dl>", `["go","sql"]`},
		{"label: [Location, 근무지]", "<dl><dt>Location<dd><dt>근 무 지<dd>판교</dl>", "판교"},
	} {
		if got := valueOf(t, "v: {"+c.field+"}", c.body); got != c.want {
			t.Errorf("%s: got %q, want %q", c.field, got, c.want)
		}
	}
	items := list(t, "items: dl, fields: {v: {label: Size}}", "<dl><dt>Size<dd>S</dl><dl><dt>Size</dl><dl><dt>Size<dd>L</dl>").Items
	column(t, items, "v", "S", null, "L")
}

func FuzzLabelsAndSchema(f *testing.F) {
	f.Add("<p><b>a:</b> 1 | a : <i>2</i>, b：3<table><tr><td>a<td>4</table><dl><dt>a<dd>5</dl>")
	f.Add(`<script type="application/ld+json">{"@id":"#p","@type":"Product","offers":{"@id":"#p"},"mainEntity":{"@id":"#p"}}</script>`)
	f.Add(`<div itemscope itemtype="Product"><p itemprop="offers" itemscope><b itemprop="price">1</b></div>`)
	r := reader(f, "fields: {a: {label: a, all: true}, b: {schema: Product.offers.price, all: true}}")
	f.Fuzz(func(t *testing.T, body string) {
		got, err := r.List(page(body), nil)
		if err == nil && got.Items[0]["a"].IsSet() && !strings.HasPrefix(got.Items[0]["a"].Text, `["`) {
			t.Errorf("%q gives %q", body, got.Items[0]["a"].Text)
		}
	})
}
