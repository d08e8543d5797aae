package collect_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"sujip/internal/collect"
	"sujip/internal/testkit"
)

const byCategory = `url: "http://shop.test/", SHOP, pages: {start: 1},
	via: [{items: nav a, fields: {url: {select: "@href", template: "{url}?page={page}"}, category: "."}}]`

func menu(names ...string) string {
	var links strings.Builder
	for _, name := range names {
		fmt.Fprintf(&links, `<a href="/%s">%[1]s</a>`, name)
	}
	return "<!doctype html><title>Shop</title><nav>" + links.String() + "</nav>"
}

// categories serves a large category, a small one that shares a good with it, and an empty one.
func (r *rig) categories() {
	r.Page("/", menu("large", "small", "empty"))
	r.Handle("/large", testkit.PagedShop(10, testkit.Span(1, 45)...))
	r.Handle("/small", testkit.PagedShop(4, append(testkit.Span(101, 111), 1)...))
	r.Handle("/empty", testkit.PagedShop(4))
}

const perCategory = "SELECT category, COUNT(*) FROM shop GROUP BY category ORDER BY category"

func TestACategoryInTroubleRemovesNothing(t *testing.T) {
	small := testkit.PagedShop(4, append(testkit.Span(101, 111), 1)...)
	for name, c := range map[string]struct {
		verdict  string
		incident func(*rig)
	}{
		"fails":            {"partial http_error", func(r *rig) { r.Handle("/small", testkit.Status(http.StatusNotFound)) }},
		"is a challenge":   {"partial access_denied", func(r *rig) { r.Page("/small", challengePage) }},
		"is empty":         {"suspect no_items", func(r *rig) { r.Handle("/small", testkit.PagedShop(4)) }},
		"leaves the menu":  {"suspect fewer_items", func(r *rig) { r.Page("/", menu("large", "empty")) }},
		"loses its end":    {"partial cut_short", func(r *rig) { r.Handle("/small", onPage("2", testkit.Body("<p>Sorry</p>"), small)) }},
		"shrinks":          {"suspect fewer_items", func(r *rig) { r.Handle("/small", testkit.PagedShop(4, 101, 102)) }},
		"has no menu":      {"suspect no_items", func(r *rig) { r.Page("/", menu()) }},
		"has no home page": {"failed http_error", func(r *rig) { r.Handle("/", testkit.Status(http.StatusNotFound)) }},
		"loses its prices": {"suspect field_empty", func(r *rig) {
			r.Handle("/small", func(w http.ResponseWriter, request *http.Request) {
				small(replacing{w, strings.NewReplacer("b>", "i>")}, request)
			})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, byCategory+", mode: snapshot")
			r.categories()
			says(t, r.run("ok"), "this list has no items")
			c.incident(r)
			r.run(c.verdict)
			r.has(perCategory, "large|45 small|11")
			r.has("SELECT COUNT(price) FROM shop", "56")
			r.categories()
			same(t, "the problems once it is back", len(r.run("ok").Problems), 0)
		})
	}
}

type replacing struct {
	http.ResponseWriter
	with *strings.Replacer
}

func (w replacing) Write(text []byte) (int, error) {
	_, err := w.with.WriteString(w.ResponseWriter, string(text))
	return len(text), err
}

func TestANewMenuIsNoTrouble(t *testing.T) {
	r := newRig(t, byCategory+", mode: snapshot")
	r.categories()
	r.run("ok")
	r.Page("/", menu("large", "little")).Handle("/little", testkit.PagedShop(4, testkit.Span(101, 110)...))
	same(t, "removed", r.run("ok").Removed, 1)
	r.has(perCategory, "large|45 little|10")

	r.Page("/", menu("large"))
	says(t, r.run("suspect fewer_items"), "/little")
	same(t, "removed once accepted", r.expect(r.runWith(collect.Request{Accept: true}), "ok").Removed, 10)
	r.run("ok")
	r.has("SELECT COUNT(*) FROM sujip_urls", "4") // the source, its start URL, the menu and one list

	r.define(strings.Replace(byCategory, "items: nav a", "items: nav a, may_vary: true", 1) + ", mode: snapshot")
	r.categories()
	r.run("ok")
	r.Page("/", menu("large"))
	same(t, "removed where lists come and go", r.run("ok").Removed, 11)
}

func TestEachCategoryStopsEarlyByItself(t *testing.T) {
	r := newRig(t, byCategory+", mode: new")
	r.categories()
	r.Handle("/small", testkit.Status(http.StatusNotFound))
	same(t, "new", r.run("partial http_error").New, 45)
	r.Handle("/small", testkit.PagedShop(4, 1, 2, 3, 4, 101))
	same(t, "new", r.run("ok").New, 1)
	r.asked("/ /large?page=1 /small?page=1 /small?page=2 /small?page=3 /empty?page=1")
}

func TestLevelsPassTheirValuesDown(t *testing.T) {
	for mode, rows := range map[string]string{"upsert": "x|p|7|Good 1 x|q|8|Good 2", "append": "x|p|7|Good 1 x|q|8|Good 2 x|q|8|Good 1"} {
		r := newRig(t, `url: "http://shop.test/", form: {q: all}, headers: {Authorization: Bearer abcdefgh1234}, SHOP, detail: {fields: {about: p}}, mode: `+mode+`,
			via: [{items: nav a, fields: {url: "@href", top: "."}},
			      {format: json, items: subs, pages: {next: next}, fields: {url: link, sub: name, floor: {select: floor, type: int}}}]`)
		r.Handle("/", func(w http.ResponseWriter, request *http.Request) {
			same(t, "the start URL's form", request.PostFormValue("q"), "all")
			testkit.Body(menu("x", "x"))(w, request)
		})
		r.Page("/x", `{"subs": [{"link": "/p", "name": "p", "floor": 7}], "next": "/x2"}`)
		r.Page("/x2", `{"subs": [{"link": "http://other.test/q", "name": "q", "floor": 8}]}`)
		r.Page("/p", testkit.Shop(1)).Handle("*", goodPage).Handle("/q", func(w http.ResponseWriter, request *http.Request) {
			same(t, "the request to another host", request.Method+request.Header.Get("Authorization"), "GET")
			testkit.Body(strings.ReplaceAll(testkit.Shop(2, 1), `"/good`, `"http://shop.test/good`))(w, request)
		})
		r.run("ok")
		if r.has("SELECT top, sub, floor, title FROM shop ORDER BY _id", rows); mode == "upsert" {
			r.asked("/ /x /x2 /p /good/1 /q /good/2")
		}
	}
}

func TestTwoStoresPricesCollide(t *testing.T) {
	r := newRig(t, `url: "http://shop.test/", SHOP, via: [{items: nav a, fields: {url: "@href", store: "."}}]`)
	r.Page("/", menu("north", "south")).Page("/north", testkit.Shop(1, 2, 3)).Page("/south", strings.ReplaceAll(testkit.Shop(1, 2, 3), "00원", "50원"))
	says(t, r.run("suspect keys_collide"), "key: [url, store]")
}

func TestLinksThatOnlyCallAScriptAreNotTakenForOneCategory(t *testing.T) {
	r := newRig(t, `url: "http://shop.test/", SHOP, via: [{items: nav a, fields: {url: "@href"}}]`)
	r.Page("/", `<nav><a href="/#">A</a><a href="/#">B</a><a href="/#">C</a></nav>`+testkit.Shop(1))
	says(t, r.run("partial unreadable"), "leads to this same page")
}
