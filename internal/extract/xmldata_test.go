package extract

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"sujip/internal/model"
)

const flats = `<?xml version="1.0"?><!DOCTYPE r [<!ENTITY co "R&amp;D">]><r xmlns="urn:x" xmlns:m="urn:m"><head><resultCode>00</resultCode></head>
<items day="2025-09-03"><item Id="1"><m:Name>other</m:Name><Name><![CDATA[<b>A</b> & B]]></Name><거래금액> 82,500</거래금액><link>/a?x=1&copy=2</link></item>
<!-- <item/> --><item Id="2"><name>lower</name><Name>&co; 1 < 2</Name><거래금액/><link href="/b"/></item></items><totalCount>5</totalCount><next>?p=2</next></r>`

func TestXML(t *testing.T) {
	got := list(t, `format: xml, items: //item, pages: {next: next, total: //totalCount}, fields: {id: "@Id", name: Name, other: "m:Name",
		plain: {select: ./Name, strip_tags: true}, won: {select: 거래금액, type: int}, url: {select: link, type: url}, day: ../@day}`, flats)
	column(t, got.Items, "id", "1", "2")
	column(t, got.Items, "name", "<b>A</b> & B", "R&D 1 < 2")
	column(t, got.Items, "other", "other", null)
	column(t, got.Items, "plain", "A & B", "R&D 1 < 2")
	column(t, got.Items, "won", "82500", null)
	column(t, got.Items, "url", "https://site.example/a?x=1&copy=2", "https://site.example/b")
	column(t, got.Items, "day", "2025-09-03", "2025-09-03")
	if got.Total != 5 || got.Next != "https://site.example/news/list?p=2" {
		t.Errorf("paging: %+v", got.Paging)
	}
}

func TestXMLThatCannotBeTrustedIsRefused(t *testing.T) {
	const keys = "format: xml, items: item, fields: {name: Name}"
	for cut := strings.Index(flats, "<head>"); cut < len(flats); cut++ {
		if _, err := reader(t, "format: xml, items: item, fields: {name: Name}").List(page(flats[:cut]), nil); err == nil {
			t.Fatalf("%q is read", flats[:cut])
		}
		cut += 6
	}
	refused(t, keys, "<r>\n<item><Name>a</item></r>", "line 2")
	refused(t, keys, "<r><item/></r><r><item/></r>", "follows the end")
	refused(t, keys, `<!DOCTYPE r [<!ENTITY e SYSTEM "secret.txt">]><r><item><Name>&e;</Name></item></r>`, "never expanded")
	refused(t, keys, `<!DOCTYPE r [<!ENTITY a "x"><!ENTITY e "&a;&a;">]><r><item><Name>&e;</Name></item></r>`, "never expanded")
	refused(t, keys, "<!DOCTYPE html><html><body>Sorry</body></html>", "an HTML page")
	refused(t, keys, `{"error": 1}`, "not XML")

	const asHTML = "items: item, fields: {name: name}"
	refused(t, asHTML, flats, "`format: xml`")
	refused(t, asHTML, "<response><item><name>a</name></item></response>", "`format: xml`")
	refused(t, asHTML, `<rss version="2.0"><channel/></rss>`, "`format: feed`")
	refused(t, asHTML, "%PDF-1.7\n\xe2\xe3", "a PDF")
	column(t, list(t, "items: li, fields: {name: .}", `<?xml version="1.0"?><ul><li>a</li></ul>`).Items, "name", "a")
}

func TestAnXMLErrorIsNoEmptyList(t *testing.T) {
	r := reader(t, "format: xml, items: item, fields: {name: Name}")
	for body, want := range map[string]model.AnswerKind{
		"<r><head><resultCode>00</resultCode></head><items/><totalCount>5</totalCount></r>": model.EmptyList,
		"<r><head><resultCode>22</resultCode></head></r>":                                   model.OtherPage,
		"<fault><errMsg>LIMIT</errMsg></fault>":                                             model.OtherPage,
	} {
		got, err := r.List(page(body), nil)
		if err != nil {
			t.Fatal(err)
		}
		if answer, _ := r.Answer(r.ListFrame(page(flats)), got.Page); answer.Kind != want {
			t.Errorf("%s: got %s, want %s", body, answer.Kind, want)
		}
	}
}

// Only the last row shows that the day comes first.
func TestALargeFileComesInParts(t *testing.T) {
	const rows = 6*partItems + 1
	for keys, format := range map[string][3]string{
		"format: csv":               {"id,day\n", "%d,%s\n", ""},
		"format: json":              {"", `{"id":%d,"day":"%s"}` + "\n", ""},
		"format: xml, items: //row": {"<r>", "<row><id>%d</id><day>%s</day></row>\n", "</r>"},
	} {
		var body strings.Builder
		for id := range rows - 1 {
			fmt.Fprintf(&body, format[1], id, "03/04/2025")
		}
		fmt.Fprintf(&body, format[1], rows-1, "13/04/2025")
		got, err := reader(t, keys+", fields: {id: id, day: {select: day, type: date}, at: {auto: position}}").ListInParts(page(format[0]+body.String()+format[2]), nil, 0)
		if err != nil || len(got.Items) != partItems {
			t.Fatalf("%s: the first part: %v", keys, err)
		}
		if err := got.Gather(); err != nil || len(got.Items) != rows {
			t.Fatalf("%s: %d items, %v", keys, len(got.Items), err)
		}
		ends := []model.Item{got.Items[0], got.Items[partItems], got.Items[rows-1]}
		column(t, ends, "id", "0", "5000", "30000")
		column(t, ends, "at", "1", "5001", "30001")
		column(t, ends, "day", "2025-04-03", "2025-04-03", "2025-04-13")
	}
}

func TestChildrenInXMLAndInATable(t *testing.T) {
	for keys, body := range map[string]string{
		"format: xml, items: Shop, fields: {id: '@id'}, children: {lines: {items: Line, fields: {n: N}}}": `<r><Shop id="1"><Line><N>a</N></Line><Line><N>b</N></Line></Shop></r>`,
		"items: div, fields: {id: '@id'}, children: {lines: {items: tr, fields: {n: {column: N}}}}":       `<div id="1"><table><tr><th>M<th>N<tr><td>1<td>a<tr><td>2<td>b</table></div>`,
	} {
		lines, _ := list(t, keys, body).Items[0].Children("lines")
		column(t, lines, "n", "a", "b")
	}
}

func TestAnyElementOfAFeedItem(t *testing.T) {
	const keys = `format: feed, fields: {length: [./itunes:duration, attachments.0.duration], audio: {select: enclosure@url, type: url}, team: 부서명}`
	got := list(t, keys, `<rss><channel><item><title><공지> a</title><description>x<br>y</description><itunes:duration>31:05</itunes:duration>
		<enclosure url="/1.mp3"/><부서명>총무과</부서명></item><item><title>b</title></item></channel></rss>`)
	column(t, got.Items, "length", "31:05", null)
	column(t, got.Items, "audio", "https://site.example/1.mp3", null)
	column(t, got.Items, "team", "총무과", null)
	column(t, list(t, keys, `{"version":"1","items":[{"id":"1","attachments":[{"duration":9}]}]}`).Items, "length", "9")
}

func FuzzXMLData(f *testing.F) {
	f.Add(flats)
	f.Add(`<rss><item><a><b></a><?x?><![CDATA[`)
	readers := []*Reader{reader(f, "format: xml, items: item, fields: {a: ., b: {select: Name, type: html}}"), reader(f, "format: feed, fields: {a: ./a}")}
	f.Fuzz(func(t *testing.T, body string) {
		for _, r := range readers {
			if got, err := r.List(page(body), nil); err == nil && len(got.Items) > len(body) {
				t.Errorf("%d items in %d bytes", len(got.Items), len(body))
			}
		}
	})
}

func TestALargeSitemapComesInParts(t *testing.T) {
	const urls, before = 2*partItems + 1, 7
	for _, format := range [][3]string{{"<urlset>", "<url><loc>https://shop.example/good/%d</loc></url>", "</urlset>"}, {"", "https://shop.example/good/%d\n", ""}} {
		var entries strings.Builder
		for n := range urls {
			fmt.Fprintf(&entries, format[1], n+1)
		}
		body := format[0] + entries.String() + format[2]
		r := reader(t, `format: sitemap, fields: {label: {template: "at {url}"}, at: {auto: position}}`)
		got, err := r.ListInParts(page(body), nil, before)
		if err != nil || len(got.Items) != partItems {
			t.Fatalf("the first part: %v", err)
		}
		whole, wholeErr := r.ListAfter(page(body), nil, before)
		if err := errors.Join(got.Gather(), wholeErr); err != nil || !reflect.DeepEqual(got.Items, whole.Items) {
			t.Fatalf("%d items in parts differ from those of the whole: %v", len(got.Items), err)
		}
		column(t, got.Items[urls-1:], "label", "at https://shop.example/good/10001")
		column(t, got.Items[urls-1:], "at", "10008")
	}
}
