package extract

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sujip/internal/model"
)

// The collector lets a later page overwrite a detail's body as soon as that has been read.
func TestADetailsValuesShareNoMemoryWithItsBody(t *testing.T) {
	readers := map[string]*Reader{
		"html": reader(t, `items: li, fields: {url: a@href}, detail: {
			fields: {title: h1, link: a@href, raw: {select: p, type: html}, each: {select: p, all: true}, cut: {select: p, regex: '\w+'},
				words: {from: title, regex: '\w+', all: true}, price: {select: p, type: price}, counts: {select: p, all: true, type: int},
				day: {select: p, type: date}, mapped: {select: h1, map: {a: b}}, second: [{select: i, all: true}, {select: h1}],
				label: {label: Name}, stated: {schema: Product.name}, text: {auto: text}, both: {template: "{title}"}},
			children: {parts: {items: p, fields: {part: ".", number: {select: ".", type: int}}}}}`),
		"json": reader(t, `items: li, fields: {url: a@href}, detail: {format: json,
			fields: {title: title, each: {select: list, all: true}, price: {select: title, type: price}, whole: list},
			children: {parts: {items: list, fields: {part: "@this"}}}}`),
	}
	words := rapid.SliceOfN(rapid.SampledFrom([]string{"plain", "가나다", "12", "1,234", "$5.50", "2025-09-03", "03/04/2025", "&amp;", " "}), 1, 3)
	rapid.Check(t, func(t *rapid.T) {
		text := func() string { return strings.Join(words.Draw(t, "words"), "") }
		for format, body := range map[string]string{
			"html": fmt.Sprintf(`<html lang=ko><script type="application/ld+json">{"@type":"Product","name":"%s"}</script><h1>%s</h1>`+
				`<a href="https://site.example/x">x</a><dl><dt>Name<dd>%s</dl><p>%s</p><p>%s</p>`, text(), text(), text(), text(), text()),
			"json": fmt.Sprintf(`{"title":"%s","list":["%s","%s"]}`, text(), text(), text()),
		} {
			read := func(from *model.Page) model.Item {
				detail, err := readers[format].Detail(from, model.Item{"url": model.Of("https://site.example/1")})
				if err != nil {
					t.Fatal(err)
				}
				detail.Page.Release()
				return detail.Item
			}
			borrowed := page(body)
			got := read(borrowed)
			copy(borrowed.Body, bytes.Repeat([]byte("#"), len(body)))
			if want := read(page(body)); !reflect.DeepEqual(got, want) {
				t.Fatalf("%s: got %+v, want %+v", body, got, want)
			}
		}
	})
}
