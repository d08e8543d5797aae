package collect_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"sujip/internal/collect"
	"sujip/internal/model"
	"sujip/internal/testkit"
)

func twenty() string { return testkit.Shop(testkit.Span(1, 20)...) }

// asFormat1 makes the source's histories what the first release left.
func (r *rig) asFormat1() {
	r.t.Helper()
	r.exec(`DELETE FROM sujip_urls WHERE url_id = 'source'`, `UPDATE sujip_urls SET history = json_remove(history, '$.reading', '$.baseline.end', '$.baseline.changes')`)
}

func TestRowsMoveToNewKeysOnlyWhenAccepted(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, fresh func(*testing.T) string) {
		for _, mode := range []string{"upsert", "new", "snapshot"} {
			r := newRigOn(t, fresh(t), single+", mode: "+mode)
			r.Page("/", twenty())
			r.run("ok")
			before := strings.Join(r.rows("SELECT _id, title FROM shop ORDER BY _id"), " ")
			r.Page("/", strings.ReplaceAll(testkit.Shop(testkit.Span(1, 21)...), "/good/", "/ware/"))
			says(t, r.run("suspect keys_changed"), `"http://shop.test/good/1" → "http://shop.test/ware/1"`)
			r.has("SELECT count(*) FROM shop", "20")
			same(t, mode, r.expect(r.runWith(collect.Request{Accept: true}), "ok").Counts, model.Counts{New: 1, Updated: 20})
			r.has("SELECT _id, title FROM shop WHERE price <= 2000 AND url LIKE '%/ware/%' ORDER BY _id", before)
			same(t, mode, r.run("ok").Counts, model.Counts{Unchanged: 21})

			r.undo(0)
			r.Page("/", twenty())
			same(t, mode+" after an undo", r.run("ok").Counts, model.Counts{Unchanged: 20})
		}
	})
}

func TestDroppingAParameterMovesRowsWithNoDoubt(t *testing.T) {
	visit := func(id string) string { return strings.ReplaceAll(twenty(), `">Good`, `?sid=`+id+`">Good`) }
	r := newRig(t, single)
	r.Page("/", visit("a"))
	r.run("ok")
	r.Page("/", visit("b"))
	says(t, r.run("suspect keys_changed"), "set `drop_params: [sid]` on field `url`")
	r.define(`url: "http://shop.test/", items: li, fields: {url: {select: a@href, drop_params: [sid]}}`)
	same(t, "counts", r.run("ok").Counts, model.Counts{Updated: 20})
	r.has("SELECT count(*), max(_id) FROM shop WHERE url NOT LIKE '%sid%'", "20|20")
}

func TestASeriesIsNotTakenForNewKeys(t *testing.T) {
	r := newRig(t, `url: "http://shop.test/", items: li, key: [title, day], fields: {title: a, price: b, day: {select: i, type: date}}`)
	for day := 1; day <= 4; day++ {
		if day == 4 {
			r.asFormat1()
		}
		r.Page("/", strings.ReplaceAll(twenty(), "</b>", fmt.Sprintf("</b><i>2025-09-0%d</i>", day)))
		same(t, "new", r.run("ok").New, 20)
	}
}

func TestABetterReadingCorrectsRowsInPlace(t *testing.T) {
	for _, keys := range []string{"mode: upsert", "mode: new", "key: []"} {
		r := newRig(t, single+", "+keys)
		r.Page("/", strings.ReplaceAll(twenty(), "00원", "00,000원"))
		r.run("ok")
		r.asFormat1()
		r.Page("/", twenty())
		same(t, keys, r.run("ok").Counts, model.Counts{Updated: 20})
		r.has("SELECT count(*), max(_id), max(price), (SELECT count(*) FROM sujip_changes) FROM shop", "20|20|2000|20")
	}
}

func TestANewFieldDoublesNoKeylessTable(t *testing.T) {
	for _, mode := range []string{"upsert", "new", "snapshot"} {
		r := newRig(t, `url: "http://shop.test/", items: li, key: [], fields: {price: b}, mode: `+mode)
		r.Page("/", testkit.Shop(1, 2))
		r.run("ok")
		r.define(`url: "http://shop.test/", items: li, key: [], fields: {price: b, title: a}, mode: ` + mode)
		r.Page("/", testkit.Shop(1, 2, 3))
		same(t, mode, r.run("ok").Counts, model.Counts{New: 1, Updated: 2})
		r.has("SELECT title FROM shop WHERE _id <= 2", "Good 1 Good 2")
	}
}

func TestStartURLsThatDifferInWhatLooksSecret(t *testing.T) {
	source := func(tokens ...string) string {
		return `fields: {name: h1}, url: ["http://shop.test/?token=` + strings.Join(tokens, `", "http://shop.test/?token=`) + `"]`
	}
	r := newRig(t, source("k-5be0c41a"))
	r.Handle("/", func(w http.ResponseWriter, request *http.Request) {
		fmt.Fprintf(w, "<h1>%d letters</h1>", len(request.URL.Query().Get("token")))
	})
	r.run("ok")
	r.define(source("k-93d1f07c55"))
	same(t, "a new token", r.run("ok").Counts, model.Counts{Updated: 1})
	// Format 1 gave every one of these the key that the token has.
	r.define(source("bitcoin", "ethereum", "usd-coin-2", "shiba-inu"))
	same(t, "coins", r.run("ok").Counts, model.Counts{New: 3, Updated: 1})
	r.has("SELECT name FROM shop WHERE _id = 1", "7 letters")
	same(t, "again", r.run("ok").Counts, model.Counts{Unchanged: 4})
}

func TestDifferentThingsUnderOneKey(t *testing.T) {
	row := func(link, title string, price int) string {
		return fmt.Sprintf(`<li><a href="%s">%s</a><b>%d</b></li>`, link, title, price)
	}
	variants := row("/1", "Mug", 5) + row("/1", "Mug", 7) + row("/2", "Cup", 3) + row("/2", "Cup", 4)
	for name, test := range map[string]struct{ first, second, verdict string }{
		"links that lead nowhere":  {row("#", "Notice 1", 1) + row("#", "Notice 2", 1), "", "suspect keys_collide"},
		"colours on another page":  {row("/1", "Red mug", 1) + row("/2", "Cup", 1), row("/1", "Blue mug", 1) + row("/3", "Pot", 1), "suspect keys_collide"},
		"sizes of three things":    {variants + row("/3", "Pot", 8) + row("/3", "Pot", 9), "", "suspect keys_collide"},
		"sizes of two things":      {variants, "", "ok"},
		"a pinned row with a mark": {row("/1", "[Pinned] Rules", 10) + row("/2", "Cup", 1), row("/1", "Rules", 11) + row("/3", "Pot", 1), "ok"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, `url: "http://shop.test/list{page}", SHOP, pages: {start: 1}`)
			r.Page("/list1", testkit.ShopPage(test.first)).Page("/list2", testkit.ShopPage(test.second))
			r.run(test.verdict)
			r.accept("ok")
			r.run("ok")
		})
	}
}

func TestTheKeyThatACollisionNamesMendsIt(t *testing.T) {
	const stores = `url: [{url: "http://shop.test/a", set: {store: a}}, {url: "http://shop.test/b", set: {store: b}}], SHOP`
	r := newRig(t, stores)
	r.Page("/a", twenty()).Page("/b", strings.ReplaceAll(twenty(), "00원", "50원"))
	says(t, r.run("suspect keys_collide"), "set `key: [url, store]`")
	r.define(stores + ", key: [url, store]")
	same(t, "new", r.run("ok").New, 40)
}

func TestAListedItemKeepsItsRow(t *testing.T) {
	r := newRig(t, single+", mode: snapshot, detail: {fields: {about: p}}")
	r.Page("/", twenty()).Handle("*", goodPage)
	r.run("ok")
	r.Page("/", strings.Replace(testkit.Shop(testkit.Span(1, 19)...), ` href="/good/1"`, "", 1)).Handle("/good/2", testkit.Status(404))
	run := r.run("ok")
	same(t, "rejected and removed", [2]int{run.Rejected, run.Removed}, [2]int{2, 1})
	r.has("SELECT count(about), min(price) FROM shop", "19|100")
}
