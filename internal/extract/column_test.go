package extract

import (
	"strings"
	"testing"
)

func TestColumns(t *testing.T) {
	const keys = `items: tr, fields: {server: {column: 서버}, url: {column: Item, type: url}, low: {column: [lowest, price min], type: int}, high: {column: MAX, select: b}}`
	const rows = `<tr><td rowspan=2>east<td><a href=/a>A</a><td>1<td><b>2</b> won<tr><td><a href=/b>B</a><td colspan=2><b>3</b>`
	const tiers = `<tr><th rowspan=2>서 버<th rowspan=2>Item ▲<th colspan=2>Price<tr><th>Min<th>Max<sup>[1]</sup>`
	for name, body := range map[string]string{
		"two tiers":      "<table><thead>" + tiers + "<tbody>" + rows + "</table>",
		"a title":        "<table><tr><th colspan=4>Item</tr>" + tiers + rows + "</table>",
		"plain cells":    "<table>" + strings.ReplaceAll(tiers, "<th", "<td") + rows + "</table>",
		"a split table":  "<div><table>" + tiers + "</table></div><div><table>" + rows + "</table></div>",
		"headings again": "<table>" + tiers + rows + tiers + "</table>",
	} {
		t.Run(name, func(t *testing.T) {
			items := list(t, keys, body).Items
			column(t, items, "server", "east", "east")
			column(t, items, "url", "https://site.example/a", "https://site.example/b")
			column(t, items, "low", "1", "3")
			column(t, items, "high", "2", "3")
		})
	}
	got := list(t, `items: tbody tr, fields: {either: {column: Price}, second: {column: "Price#2"}, gone: {column: Stock}}`, "<table><thead>"+tiers+"<tbody>"+rows)
	column(t, got.Items, "either", invalid, invalid)
	column(t, got.Items, "second", "2 won", "3")
	if why := strings.Join(got.Page.EmptyFields, ""); !strings.Contains(why, `no heading "Stock"`) || !strings.Contains(why, `"Price Min"`) {
		t.Errorf("the missing heading is explained as %q", why)
	}
	column(t, list(t, `fields: {low: {column: Min, all: true, type: int}}`, "<table>"+tiers+rows).Items, "low", "[1,3]")
}

func TestSheetsThatAreSomethingElse(t *testing.T) {
	const keys = "format: csv, fields: {name: 품목}"
	refused(t, keys, "\xc7\xb0\xb8\xf1,a\n1,2\n", "`encoding:`")
	refused(t, keys, "item,price\n1,2\n", `but "item", "price"`)
	refused(t, keys, "<html><body>품목</body></html>", "HTML or XML")
	refused(t, keys, "PK\x03\x04", "`format: xlsx`")
	refused(t, "format: xlsx, fields: {name: 품목}", "품목\n1\n", "`format: csv`")
	column(t, list(t, keys, "품목,품목,note\na,a,<meta charset=euc-kr>\na,b,\n").Items, "name", "a", invalid)
}

func FuzzColumns(f *testing.F) {
	f.Add("<table><tr><th colspan=2>a<th rowspan=0>b</table><table><tr><td>1<td rowspan=3>2<tr><tr><th>a")
	r := reader(f, "items: tr, fields: {a: {column: a}, b: {column: b, all: true}}")
	f.Fuzz(func(t *testing.T, body string) {
		if got, err := r.List(page(body), nil); err == nil && len(got.Items) > len(body) {
			t.Errorf("%d items in %d bytes", len(got.Items), len(body))
		}
	})
}
