package collect_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"sujip/internal/collect"
	"sujip/internal/ingest"
	"sujip/internal/model"
	"sujip/internal/testkit"
)

const single = `url: "http://shop.test/", SHOP`

func TestWhatEachModeMakesOfAChangedList(t *testing.T) {
	for mode, want := range map[string]struct {
		counts model.Counts
		prices string
	}{
		"upsert":            {model.Counts{New: 1, Updated: 1}, "100 250 300"},
		"new":               {model.Counts{New: 1, Unchanged: 1}, "100 200 300"},
		"append":            {model.Counts{New: 3}, "100 200 250 300 300"},
		"snapshot":          {model.Counts{New: 1, Updated: 1, Removed: 1}, "250 300"},
		"snapshot, key: []": {model.Counts{New: 3, Removed: 2}, "250 300 300"},
		"upsert, key: []":   {model.Counts{New: 2}, "100 200 250 300"},
	} {
		t.Run(mode, func(t *testing.T) {
			r := newRig(t, single+", mode: "+mode)
			r.Page("/", testkit.Shop(1, 2))
			r.run("ok")
			r.Page("/", strings.Replace(testkit.Shop(2, 3, 3), "200원", "250원", 1))
			same(t, "counts", r.run("ok").Counts, want.counts)
			r.has("SELECT price FROM shop ORDER BY _id", want.prices)
		})
	}
}

func TestKeysNeverChange(t *testing.T) {
	r := newRig(t, single)
	r.Page("/", testkit.Shop(1))
	r.run("ok")
	// printf '23:http://shop.test/good/1' | sha256sum
	r.has("SELECT _key FROM shop", "9ee90e146d54b099477e22bacf763da3625c4166e7ff1df697d7b04a1ff3baeb")
}

func TestTheFirstStartURLWinsAKeyEvenIfItIsSlower(t *testing.T) {
	r := newRig(t, `url: [{url: "http://slow.test/{page}", set: {shelf: slow}}, {url: "http://shop.test/fast{page}", set: {shelf: fast}}], SHOP,
		key: [title], pages: {start: 1}`)
	for _, n := range testkit.Span(1, 20) {
		r.Page(fmt.Sprint("/", n), testkit.Shop(n))
	}
	r.Page("/fast1", testkit.Shop(20))
	same(t, "new", r.run("ok").New, 20)
	r.has("SELECT shelf FROM shop WHERE price = 2000", "slow")
	same(t, "second run", r.run("ok").Counts, model.Counts{Unchanged: 20})
}

func TestAPageIsOneItemKeyedByItsURL(t *testing.T) {
	r := newRig(t, `url: ["http://shop.test/a", "http://shop.test/b"], fields: {name: h1, about: p}`)
	r.Handle("*", goodPage)
	same(t, "new", r.run("ok").New, 2)
	for page, advice := range map[string]string{challengePage: "bot challenge", "<div>Something else is here now</div>": "no field matches"} {
		r.Page("/b", page)
		says(t, r.run("suspect no_items"), advice)
		r.has("SELECT name FROM shop", "A good A good")
	}
}

func TestFeedItemsKeepTheirKeys(t *testing.T) {
	r := newRig(t, `url: "http://shop.test/", format: feed`)
	publish := func(items ...string) {
		text := `<rss version="2.0"><channel>`
		for _, item := range items {
			parts := strings.Split(item, ",")
			text += fmt.Sprintf(`<item><title>%s</title><link>%s</link><guid isPermaLink="false">%s</guid></item>`, parts[0], parts[1], parts[2])
		}
		r.Page("/", text+"</channel></rss>")
	}
	publish("one,/show,1", "bare,,7", "nameless,,")
	same(t, "new", r.run("ok").New, 3)
	publish("two,/show,2", "one,/show,1", "bare again,,7", "nameless,,")
	same(t, "once the link is shared", r.run("ok").Counts, model.Counts{New: 1, Updated: 1, Unchanged: 2})
	publish("two,/show,2")
	same(t, "once it is no longer shared", r.run("ok").Counts, model.Counts{Unchanged: 1})
	r.has("SELECT title FROM shop", "one bare again nameless two")
}

func TestRejectedItemsAreListedWithTheirReason(t *testing.T) {
	r := newRig(t, `url: "http://shop.test/", items: li, fields: {title: a, url: a@href, price: {select: b, type: int, required: true}}`)
	r.Page("/", testkit.Shop(1, 2, 3)+`<li><a>Advert</a></li><li><a href="/x">Odd</a><b>soon</b></li>`)
	run := r.run("ok")
	same(t, "rejected", run.Rejected, 2)
	says(t, run, "\"Advert\" is rejected: it needs `url`")
	says(t, run, `"soon" cannot be read`)
}

func TestStartURLsFromTheUsersTable(t *testing.T) {
	r := newRig(t, `url_sql: "SELECT link AS url, team FROM feeds", SHOP, key: [team, url]`)
	says(t, r.run("failed database"), "`url_sql` failed")
	r.exec("CREATE TABLE feeds (link TEXT, team TEXT)")
	says(t, r.run("suspect no_items"), "no start URLs")
	r.exec(`INSERT INTO feeds VALUES ('http://shop.test/', 'a'), ('http://shop.test/', 'a'), (' http://shop.test/', 'b'), (NULL, 'c'), ('ftp://shop.test/', 'd')`)
	r.Page("/", testkit.Shop(1))
	same(t, "start URLs", len(r.run("partial address_denied").URLs), 3)
	r.has("SELECT team FROM shop ORDER BY team", "a b")

	r.define(`url_sql: "SELECT link AS url, team AS _run FROM feeds", SHOP`)
	says(t, r.run("failed database"), "rename it with AS")
}

func TestAfterSQLSeesEachNewRowOnceThoughItFailed(t *testing.T) {
	r := newRig(t, single+`, after_sql: ["INSERT INTO mine SELECT price FROM shop WHERE _source = :source AND _first_run > :last_run"]`)
	r.Page("/", testkit.Shop(1))
	says(t, r.run("failed after_sql"), "no such table: mine")
	r.exec("CREATE TABLE mine (price INTEGER)")
	r.Page("/", testkit.Shop(1, 2))
	r.run("ok")
	r.run("ok")
	r.has("SELECT price FROM mine", "100 200")
}

func TestAChangedTypeOrKeyIsRefusedBeforeAnyRequest(t *testing.T) {
	r := newRig(t, single)
	r.Page("/", testkit.Shop(1))
	r.run("ok")
	for source, way := range map[string]string{
		single + ", key: [title]": "put the key back",
		single + ", mode: append": "put the key back",
		`url: "http://shop.test/", items: li, fields: {url: a@href, price: b}`: "put the type back",
	} {
		r.define(source)
		says(t, r.run("failed database"), way)
		r.asked("")
	}
	r.has("SELECT price FROM shop", "100")
}

// countingLookup counts the look-ups of known items.
type countingLookup struct {
	ingest.Lookup
	lookups *int
}

func (m countingLookup) Known(ctx context.Context, plan *model.Plan, records []model.Record) ([]model.Known, error) {
	*m.lookups++
	return m.Lookup.Known(ctx, plan, records)
}

func TestKnownItemsCostOneLookUpAPage(t *testing.T) {
	r, lookups := newRig(t, counted+", mode: new"), 0
	r.Handle("/", testkit.PagedShop(500, testkit.Span(1, 1500)...))
	c := r.collector()
	c.Lookup = countingLookup{ingest.Lookup{Store: r.db}, &lookups}
	same(t, "new", r.expect(c.Run(t.Context(), r.cfg.Sources[0], collect.Request{}), "ok").New, 1500)
	same(t, "look-ups", lookups, 3)
}
