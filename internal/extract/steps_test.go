package extract

import (
	"fmt"
	"strings"
	"testing"

	"sujip/internal/model"
)

// valueOf returns the field v of a page that is one item. The fields are the inside of a YAML flow mapping.
func valueOf(t *testing.T, fields, body string) string {
	t.Helper()
	return show(list(t, "fields: {"+fields+"}", body).Items[0]["v"])
}

func TestStepsComeInOrder(t *testing.T) {
	for _, c := range []struct{ field, text, want string }{
		{`replace: {'^\[NEW\] ': '', Oat: Rye, Rye: Spelt}, case: upper`, "[NEW] Oat flour", "SPELT FLOUR"},
		{`replace: {'(\d+)x(\d+)': '$2st of $1, $$1 US$ $US'}`, "3x1", "1st of 3, $1 US$ $US"},
		{`replace: {'.': }`, "abc", null},
		{`expr: v * 2, type: int, template: '{v}0', map: {fulltime: 4}, case: lower, replace: {'-': ''}, regex: '\((.*)\)'`, "Job (Full-Time)", "80"},
		{`map: {Full  Time: FT}`, "Full\u00a0Time", "FT"},
		{`map: {Full Time: FT}`, "full time", invalid},
		{`map: {Full Time: FT, '*': other}`, "Intern", "other"},
		{`map: {'-': , '*': other}`, "-", null},
		{`map: {'*': other}`, "", null},
		{`map: {정규직: true, 1: false}, type: bool`, "정규직", "true"},
		{`map: {eighth: 1.125}, type: number`, "eighth", "1.125"},
		{`replace: {'-': ' and '}, redact: true`, "010-1234-5678", "[phone]"},
		{`expr: v / 100`, "1,999", "19.99"},
		{`expr: 0 - v / 8, type: price`, "$9", "-1.125"},
		{`expr: v / 3`, "1", "0.333333333333333333"},
		{`expr: v / 100, type: int`, "1999", invalid},
		{`expr: v * v, type: int`, "9007199254740993", invalid},
		{`expr: 1 / v`, "0", invalid},
		{`expr: v + 1`, "", null},
	} {
		if got := valueOf(t, "v: {select: b, "+c.field+"}", "<b>"+c.text+"</b>"); got != c.want {
			t.Errorf("%s of %q: got %q, want %q", c.field, c.text, got, c.want)
		}
	}
}

func TestStepsApplyToEachElementOfAList(t *testing.T) {
	for field, want := range map[string]string{"expr: v / 10": "[1.5,2]", "replace: {'15': ''}": `["20"]`, "map: {15: a}": invalid} {
		if got := valueOf(t, "v: {select: b, all: true, "+field+"}", "<b>15</b><b>20</b>"); got != want {
			t.Errorf("%s: got %s, want %s", field, got, want)
		}
	}
	feed := list(t, "format: feed, fields: {title: {case: lower}, tags: {case: upper}}",
		`<rss><channel><item><title>Big News</title><link>/1</link><category>go</category><category>sql</category></item></channel></rss>`)
	column(t, feed.Items, "title", "big news")
	column(t, feed.Items, "tags", `["GO","SQL"]`)
}

func TestExprOverOtherFields(t *testing.T) {
	items := list(t, `items: li, fields: {per_kg: {expr: "round(price / kg, 2)"}, price: {select: b, expr: price / 100}, kg: {select: u, type: number}}`,
		"<li><b>1999</b><u>3 kg</u><li><b>500</b><li><b>500</b><u>0</u><li><b>500</b><u>heavy</u><li><u>heavy</u>").Items
	column(t, items, "per_kg", "6.66", null, invalid, invalid, null)
}

func TestExprWaitsForTheDetail(t *testing.T) {
	r := reader(t, `items: li, fields: {url: a@href, price: {select: b, expr: price / 100}, per_kg: {expr: price / kg}},
 detail: {fields: {kg: {label: Weight, type: number}}}`)
	listed, err := r.List(page(`<li><a href="/1">Oats</a><b>1000</b>`), nil)
	if err != nil {
		t.Fatal(err)
	}
	column(t, listed.Items, "per_kg", "<unread>")
	detail, err := r.Detail(page("<p>Weight: 4 kg"), listed.Items[0])
	if err != nil || !detail.Matched {
		t.Fatal(detail, err)
	}
	column(t, []model.Item{detail.Item}, "price", "10")
	column(t, []model.Item{detail.Item}, "per_kg", "2.5")
}

func TestATraceHasTheValueAfterEachStep(t *testing.T) {
	r, trace := reader(t, `items: li, fields: {plain: ".", v: {select: ".", regex: '\w+$', case: lower, map: {two: 2}, expr: v * 3}}`).Traced()
	if _, err := r.List(page("<li>Size Nine<li>Size Two<li>Size TWO"), nil); err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	for _, steps := range append(trace.Examples("v"), trace.Examples("plain")...) {
		for _, step := range steps {
			fmt.Fprintf(&got, "%s=%s;", step.Name, show(step.Value))
		}
	}
	if want := "input=Size Two;regex=Two;case=two;map=2;type=2;expr=6;input=Size Nine;regex=Nine;case=nine;map=<invalid>;"; got.String() != want {
		t.Errorf("got %s", &got)
	}
}
