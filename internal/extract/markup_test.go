package extract

import (
	"strings"
	"testing"
)

func TestHTMLInsideJSON(t *testing.T) {
	const keys = `html_in: data.rows, items: tr, pages: {cursor: more}, fields: {url: a@href}`
	got := list(t, keys, `{"data":{"rows":["<tr><td><a href=/1>a</a></td></tr>","<tr><td><a href=/2>b</a>"]},"more":7}`)
	if column(t, got.Items, "url", "https://site.example/1", "https://site.example/2"); got.Cursor != "7" {
		t.Errorf("the cursor is %q", got.Cursor)
	}
	if why := list(t, keys, `{"error":"expired"}`).Page.NoItems; !strings.Contains(why, "html_in") || !strings.Contains(why, "expired") {
		t.Errorf("a reply without the HTML is explained as %q", why)
	}
}

func TestStripTags(t *testing.T) {
	items := list(t, `format: json, fields: {name: {select: a, strip_tags: true}, price: {select: b, strip_tags: true, type: price}}`,
		`{"a":"<b>무선</b>청소기<br>&amp; <script>x</script>거치대","b":"<del>$30</del> <i class=\"c9\">$20</i>"}`).Items
	column(t, items, "name", "무선청소기 & 거치대")
	column(t, items, "price", "20")
}

func TestJSONLines(t *testing.T) {
	const lines = "\ufeff{\"id\":12.0,\"n\":NaN}\r\n\r\n{\"id\":12,\"n\":1}\r\n"
	for _, keys := range []string{"", `items: "@this", `} {
		items := list(t, keys+"format: json, fields: {id: id, n: {select: n, type: number}}", lines).Items
		column(t, items, "id", "12", "12")
		column(t, items, "n", null, "1")
	}
	column(t, list(t, "format: json, items: a, fields: {id: id}", `{"a":[{"id":1},{"id":2}]}`+"\n"+`{"a":[{"id":3}]}`).Items, "id", "1", "2", "3")
	refused(t, "format: json, fields: {id: id}", lines+`{"id":`, "line 4")
}

func TestSeveralScriptsAreReadTogether(t *testing.T) {
	const keys = `format: json, json_in: script, items: "@this", fields: {name: name}`
	const scripts = `<script>{"@type":"WebSite","url":"/"}</script><script>{"@type":"Event","name":"a"}</script><script>[{"name":"b"},{"x":1}]</script><script>{"@type":"Place",,:</script>`
	column(t, list(t, keys, scripts).Items, "name", "a", "b")
	refused(t, keys, scripts+`<script>{"@type":"Event","name":</script>`, "items would be missing")
}

func TestADotInAKeyIsExplained(t *testing.T) {
	const body = `{"odata.value":[{"id":1,"geo":{"pos.lat":2}}]}`
	if why := list(t, "format: json, items: odata.value, fields: {id: id}", body).Page.NoItems; !strings.Contains(why, `'odata\.value'`) {
		t.Errorf("items: %q", why)
	}
	why := list(t, `format: json, items: 'odata\.value', fields: {id: id, lat: geo.pos.lat}`, body).Page.EmptyFields
	if len(why) != 1 || !strings.Contains(why[0], `'geo.pos\.lat'`) {
		t.Errorf("a field: %q", why)
	}
}

func TestNoscriptIsEnteredOnlyByName(t *testing.T) {
	const body = `<ul><li><img src=/a.png><noscript><img src=/b.png><li>copy</noscript></ul>`
	items := list(t, `items: li, fields: {inside: noscript img@src, all: {select: img@src, all: true}}`, body).Items
	column(t, items, "inside", "https://site.example/b.png")
	column(t, items, "all", `["https://site.example/a.png"]`)
	column(t, list(t, `items: li, fields: {raw: {select: noscript, regex: 'src=(\S+)>\<'}}`, body).Items, "raw", "/b.png")
}

func TestLazyPictures(t *testing.T) {
	const keys = `items: p, fields: {url: {select: img, type: url}, src: img@src, body: {select: ., type: html}, text: {select: ., type: markdown}}`
	for _, picture := range []string{
		`<img src="data:image/gif;base64,AA" data-src="/real.jpg">`,
		`<img src="/blank.gif" data-original="/real.jpg">`,
		`<img src="/real.jpg" data-lazy="true" data-src="{{url}}">`,
		`<img data-srcset="/small.jpg 1x, /real.jpg 2x">`,
		`<img src="data:,"> <noscript><img src="/real.jpg"></noscript>`,
	} {
		item := list(t, keys, "<p>Text"+picture+"after</p>").Items[0]
		for name, v := range item {
			if strings.Count(v.Text, "https://site.example/real.jpg") != 1 || name == "body" && !strings.HasSuffix(v.Text, "after") {
				t.Errorf("%s gives %s as %q", picture, name, v.Text)
			}
		}
	}
}
