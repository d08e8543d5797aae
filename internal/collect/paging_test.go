package collect_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sujip/internal/collect"
	"sujip/internal/model"
	"sujip/internal/testkit"
)

const counted = `url: "http://shop.test/?page={page}", SHOP, pages: {start: 1}`

func TestWhereACountedListEnds(t *testing.T) {
	goods := testkit.PagedShop(2, 1, 2, 3, 4)
	for name, test := range map[string]struct {
		third   http.HandlerFunc
		verdict string
	}{
		"no items":       {testkit.Body(testkit.Shop()), "ok"},
		"a 404":          {testkit.Status(404), "ok"},
		"the last again": {testkit.Body(testkit.Shop(3, 4)), "ok"},
		"only pinned":    {testkit.Body(testkit.Shop(1)), "ok"},
		"a 500":          {testkit.Status(500), "partial http_error"},
		"a 403":          {testkit.Status(403), "partial access_denied"},
		"a challenge":    {testkit.Body(challengePage), "partial access_denied"},
		"a login":        {testkit.Body(loginPage), "partial access_denied"},
		"a shell":        {testkit.Body(shellPage), "partial unreadable"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, counted)
			r.Handle("/", onPage("3", test.third, goods))
			same(t, "new rows", r.run(test.verdict).New, 4)
			r.asked("/?page=1 /?page=2 /?page=3")
		})
	}
}

func TestAMissingFirstPageIsNoEnd(t *testing.T) {
	newRig(t, counted).run("failed http_error")
}

func TestStepFirstAndMax(t *testing.T) {
	r := newRig(t, `url: "http://shop.test/from/{page}", SHOP, pages: {start: 0, step: 20, max: 3, first: "http://shop.test/"}`)
	r.Page("/", testkit.Shop(1)).Page("/from/20", testkit.Shop(2)).Page("/from/40", testkit.Shop(3)).Page("/from/60", testkit.Shop(4))
	r.run("ok")
	r.asked("/ /from/20 /from/40")
}

func TestPinnedRowsAreCountedOnceAndLeaveNoGapInPositions(t *testing.T) {
	r := newRig(t, `url: "http://shop.test/{page}", items: li, fields: {url: a@href, title: a, place: {auto: position}}, pages: {start: 1}`)
	r.Page("/1", testkit.Shop(9, 1, 2)).Page("/2", testkit.Shop(9, 3, 4)).Page("/3", testkit.Shop(9))
	same(t, "items", r.run("ok").Items, 5)
	r.has("SELECT title, place FROM shop", "Good 9|1 Good 1|2 Good 2|3 Good 3|4 Good 4|5")
}

func TestNextLinks(t *testing.T) {
	link := func(to string, goods ...int) string {
		return testkit.Shop(goods...) + `<a rel="next" href="` + to + `">more</a>`
	}
	r := newRig(t, `url: "http://shop.test/a", SHOP, pages: {next: "a[rel=next]@href"}`)
	r.Page("/a", link("b", 1)).Page("/b", link("a", 2))
	r.run("ok")
	r.asked("/a /b")

	r.Page("/b", link("c", 2))
	same(t, "the page that was promised", r.run("partial http_error").Problems[0].URL, "http://shop.test/c")
}

func TestCursorsAndCountsInBodies(t *testing.T) {
	var bodies []string
	api := func(replies ...string) http.HandlerFunc {
		bodies = nil
		return func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			bodies = append(bodies, r.Method+" "+r.URL.RawQuery+" "+string(body))
			fmt.Fprint(w, replies[len(bodies)-1])
		}
	}
	const rest = `format: json, items: rows, key: [id], fields: {id: id}`
	r := newRig(t, `url: "http://shop.test/?after={page}", json: {after: "{page}"}, pages: {cursor: next}, `+rest)
	r.Handle("/", api(`{"rows":[{"id":1}],"next":"a \"b\"&"}`, `{"rows":[{"id":2}],"next":null}`))
	r.run("ok")
	same(t, "requests", strings.Join(bodies, "\n"), `POST after= {"after":""}`+"\n"+`POST after=a%20%22b%22%26 {"after":"a \"b\"&"}`)

	r.define(`url: "http://shop.test/", json: {page: "{page}", tag: "p{page}"}, pages: {start: 1}, ` + rest)
	r.Handle("/", api(`{"rows":[{"id":1}]}`, `{"rows":[]}`))
	r.run("ok")
	same(t, "second request", bodies[1], `POST  {"page":2,"tag":"p2"}`)
}

func TestSitemapIndexes(t *testing.T) {
	list := func(root, listItem string, paths ...string) string {
		text := "<" + root + ">"
		for _, path := range paths {
			text += "<" + listItem + "><loc>http://shop.test/" + path + "</loc></" + listItem + ">"
		}
		return text + "</" + root + ">"
	}
	r := newRig(t, `url: "http://shop.test/index", format: sitemap, mode: snapshot`)
	r.Page("/index", list("sitemapindex", "sitemap", "a", "empty", "inner", "index")).Page("/inner", list("sitemapindex", "sitemap", "b", "a"))
	r.Page("/a", list("urlset", "url", "1", "2")).Page("/empty", list("urlset", "url")).Page("/b", list("urlset", "url", "2", "3"))
	same(t, "items", r.run("ok").Items, 3)
	r.asked("/index /a /empty /inner /b")

	r.Handle("/a", testkit.Status(500))
	same(t, "items of the other sitemaps", r.run("partial http_error").Items, 2)
	r.has("SELECT count(*) FROM shop", "3")
}

func TestNewStopsAtKnownItemsOnlyAfterAGoodRead(t *testing.T) {
	r := newRig(t, counted+", mode: new")
	r.Handle("/", testkit.PagedShop(2, testkit.Span(6, 1)...))
	r.run("ok")
	r.run("ok")
	r.asked("/?page=1")

	// The break on page two hides good 7, behind a first page that is known from then on.
	goods := testkit.PagedShop(2, testkit.Span(9, 1)...)
	r.Handle("/", onPage("2", testkit.Status(500), goods))
	r.run("partial http_error")
	r.Handle("/", goods)
	same(t, "rows from the gap", r.run("ok").New, 1)

	r.define(counted + ", mode: new, locale: ko")
	r.run("ok")
	same(t, "pages under a new definition", len(r.Requests()), 6)
	r.expect(r.runWith(collect.Request{Backfill: true}), "ok")
	same(t, "pages of a backfill", len(r.Requests()), 6)
}

func TestAPageOfUnwantedItemsIsNotTakenForKnownOnes(t *testing.T) {
	r := newRig(t, counted+`, mode: new, keep: {title: "[159]$"}`)
	r.Handle("/", testkit.PagedShop(2, 2, 1))
	r.run("ok")
	r.Handle("/", testkit.PagedShop(2, testkit.Span(8, 1)...))
	same(t, "rejected", r.run("ok").Rejected, 0)
	r.has("SELECT title FROM shop", "Good 1 Good 5")
	r.run("ok")
	r.asked("/?page=1")
}

func datedGoods(daysAgo ...int) string {
	var rows string
	for _, days := range daysAgo {
		date := time.Now().AddDate(0, 0, -days).Format(time.DateOnly)
		if days < 0 {
			date = ""
		}
		rows += fmt.Sprintf(`<li><a href="/good/%d">Good</a><time>%s</time></li>`, days, date)
	}
	return testkit.ShopPage(rows)
}

func TestSince(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, `url: "http://shop.test/{page}", items: li, pages: {start: 1}, since: {field: day, within: 7d},
			fields: {url: a@href, day: {select: time, type: date}}`)
		r.Page("/1", datedGoods(400, 0, 7)).Page("/2", datedGoods(8, -1)).Page("/3", datedGoods(9, 10)).Page("/4", datedGoods(11))
		run := r.run("ok")
		same(t, "items and rows", [2]int{run.Items, run.New}, [2]int{7, 3})
		r.asked("/1 /2 /3")
		same(t, "older rows", r.expect(r.runWith(collect.Request{Backfill: true}), "ok").New, 5)
	})
}

func TestSinceByTheDetailsDate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, counted+`, mode: new, since: {field: day, within: 2d}, detail: {fields: {day: {select: time, type: date}}}`)
		r.Handle("/", testkit.PagedShop(2, testkit.Span(1, 9)...))
		for _, n := range testkit.Span(1, 9) {
			r.Page(fmt.Sprint("/good/", n), datedGoods(n))
		}
		same(t, "rows", r.run("ok").New, 2)
		r.asked("/?page=1 /good/1 /good/2 /?page=2 /good/3 /good/4")
		r.run("ok")
		r.asked("/?page=1")
	})
}

// tagged serves a body with an ETag, and a 304 to whoever has it.
func tagged(body string, answered304 *int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		tag := `"` + model.Key(body) + `"`
		if w.Header().Set("ETag", tag); r.Header.Get("If-None-Match") == tag {
			*answered304++
			w.WriteHeader(http.StatusNotModified)
			return
		}
		testkit.Body(body)(w, r)
	}
}

func TestConditionalRequestsOnlyWhereA304HidesNothing(t *testing.T) {
	const one = `url: "http://shop.test/", SHOP`
	for source, want := range map[string]int{
		one:                                     1,
		one + ", mode: snapshot":                1,
		counted + ", mode: new":                 1,
		one + ", mode: append":                  0,
		one + ", form: {q: all}":                0,
		one + ", detail: {fields: {about: h1}}": 0,
		counted:                                 0,
		`url: ["http://shop.test/", "http://other.test/"], SHOP, mode: snapshot`: 0,
	} {
		t.Run(source, func(t *testing.T) {
			r, answered := newRig(t, source), 0
			r.Handle("/", tagged(testkit.Shop(1, 2), &answered)).Handle("*", goodPage)
			r.run("ok")
			same(t, "removed", r.run("ok").Removed, 0)
			same(t, "304s", answered, want)
		})
	}
}

func TestValidatorsLapse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, answered := newRig(t, `url: "http://shop.test/", SHOP`), 0
		r.Handle("/", tagged(testkit.Shop(1), &answered))
		for range 9 {
			r.run("ok")
			time.Sleep(24 * time.Hour)
		}
		same(t, "304s in nine days", answered, 7)
		r.expect(r.runWith(collect.Request{Accept: true}), "ok")
		r.define(`url: "http://shop.test/", SHOP, locale: ko`)
		r.run("ok")
		r.exec("DROP TABLE shop")
		same(t, "rows after the table was dropped", r.run("ok").New, 1)
		same(t, "304s since", answered, 7)
	})
}
