package extract

import (
	"strings"
	"testing"

	"sujip/internal/model"
)

func TestJSONFields(t *testing.T) {
	const body = "\ufeff" + `{"data":{"rows":[{"id":9007199254740993,"big":1e21,"ratio":1.200,"name":" A\u0000b ","on":true,"none":null,"blank":"",
		"tags":["x","",null,"y"],"sizes":[{"n":1},{"n":2}],"shop":{"id": 5},"link":"/p/1","at":1756875900,"a.b":"dotted"}]}}`
	for field, want := range map[string]string{
		`{select: id, type: int}`:        "9007199254740993",
		`id`:                             "9007199254740993",
		`{select: big, type: int}`:       invalid,
		`{select: big, type: number}`:    "1000000000000000000000",
		`{select: ratio, type: number}`:  "1.2",
		`name`:                           "Ab",
		`{select: "on", type: bool}`:     "true",
		`[none, blank, absent, shop.id]`: "5",
		`shop`:                           `{"id":5}`,
		`{select: shop, type: int}`:      invalid,
		`{select: tags, all: true}`:      `["x","y"]`,
		`{select: "sizes.#.n", all: true, type: int}`: "[1,2]",
		`{select: link, type: url}`:                   "https://site.example/p/1",
		`{select: at, type: datetime}`:                "2025-09-03T05:05:00Z",
		`'a\.b'`:                                      "dotted",
	} {
		t.Run(field, func(t *testing.T) {
			column(t, list(t, `format: json, locale: de, items: data.rows, fields: {it: `+field+`}`, body).Items, "it", want)
		})
	}
}

func TestJSONItems(t *testing.T) {
	column(t, list(t, `format: json, items: "@this", fields: {n: "n"}`, `[{"n":1},null,{}]`).Items, "n", "1", null)
	column(t, list(t, `format: json, items: "@this", fields: {n: "."}`, `)]}',`+"\n"+`[7,8]`).Items, "n", "7", "8")
	column(t, list(t, `format: json, items: row, fields: {n: "n"}`, `{"row":{"n":1}}`).Items, "n", "1")
	column(t, list(t, `format: json, items: rows, fields: {n: "n"}`, `{"rows":[]}`).Items, "n")
	column(t, list(t, `format: json, fields: {n: "n"}`, `{"n":1}`).Items, "n", "1")
}

func TestJSONThatCannotBeRead(t *testing.T) {
	const keys = `format: json, items: rows, fields: {id: id}`
	refused(t, keys, `<h1>Maintenance</h1>`, "HTML or XML where JSON was expected")
	refused(t, keys, `{"rows":[{"id":1},{"id":2}`, "stops before its end")
	refused(t, keys, ` `, "empty")
	refused(t, keys, `{"rows":[{"id":1}]} trailing`, "not JSON")
	refused(t, keys, strings.Repeat("[", 1_000_000), "nested more than 512 deep")
}

func TestJSONInAScript(t *testing.T) {
	const keys = `format: json, json_in: script, items: rows, fields: {name: name}`
	for script, want := range map[string]string{
		`{"rows":[{"name":"a &amp; <b>"}]}`:                                                                   "a &amp; <b>",
		"{\"rows\":[{\"name\":\"two\nlines\",},],}":                                                           "two\nlines",
		`<!-- window.__STATE__ = {rows: [{name: 'it\'s', x: undefined}]}; //-->`:                              "it's",
		`var a = {other: 1}, s = "= {"; start({rows: [/* one */ {name: "\ud83d\ude00\x41", on: !0, n: .5}]})`: "😀A",
		`self.data = JSON.parse("{\"rows\":[{\"name\":\"\\uac00\"}]}")`:                                       "가",
		`{"broken": </script><script>{"rows":[{"name":"sibling"}]}`:                                           "sibling",
	} {
		column(t, list(t, keys, `<script>`+script+`</script>`).Items, "name", want)
	}
	column(t, list(t, `format: json, json_in: "#app@data-page", items: rows, fields: {name: name}`,
		`<div id=app data-page="{&quot;rows&quot;:[{&quot;name&quot;:&quot;a&quot;}]}">`).Items, "name", "a")

	refused(t, keys, `<p>redesigned`, "`json_in` matches nothing")
	refused(t, keys, `<script>x = {rows: [{name: "a"}, {name: load()}]}</script>`, "code, not data")
	refused(t, keys, `<script>x = {rows: [{name: "a"},</script>`, "stops before its end")
	refused(t, keys, `<script>x = `+strings.Repeat("[", 100_000)+`</script>`, "nested more than 512 deep")
	refused(t, keys, `<script>start()</script>`, "holds no JSON")
}

func TestARecordOfACommand(t *testing.T) {
	r := reader(t, `command: [cat], fields: {id: {select: a.id, type: int}, link: {select: link, type: url}}`)
	item, err := r.Object([]byte(`{"a":{"id":"1,200"},"link":"https://site.example/1"}`+"\r"), nil, fetched)
	if err != nil {
		t.Fatal(err)
	}
	column(t, []model.Item{item}, "id", "1200")
	column(t, []model.Item{item}, "link", "https://site.example/1")
	for _, record := range []string{`[1]`, `{"a":`, `done`} {
		if _, err := r.Object([]byte(record), nil, fetched); err == nil {
			t.Errorf("%s was read", record)
		}
	}
}
