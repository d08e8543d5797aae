package collect_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"sujip/internal/collect"
	"sujip/internal/testkit"
)

const apology = "<html><body><h2>Back soon</h2></body></html>"

func (r *rig) accept(verdict string) {
	r.t.Helper()
	r.expect(r.runWith(collect.Request{Accept: true}), verdict)
}

// api lists so many ids by ?page=N, ten at a time, inside the given envelope, where ROWS stands for them.
func api(count int, envelope string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.URL.Query().Get("page"))
		var rows []string
		for id := max(page-1, 0) * 10; id < min(count, max(page, 1)*10); id++ {
			rows = append(rows, fmt.Sprintf(`{"id":%d}`, id))
		}
		fmt.Fprint(w, strings.Replace(envelope, "ROWS", "["+strings.Join(rows, ",")+"]", 1))
	}
}

const ids = `url: "http://shop.test/?page={page}", format: json, items: rows, key: [id], fields: {id: id}, mode: snapshot, `

func TestWhatMayFollowTheLastPageOfAFirstRead(t *testing.T) {
	for name, test := range map[string]struct {
		answer    http.HandlerFunc
		afterFull string
	}{
		"a notice in the frame": {testkit.Body(testkit.Shop() + "<p>Nothing here</p>"), "ok"},
		"a row that says so":    {testkit.Body(testkit.ShopPage("<li>No goods</li>")), "ok"},
		"a 400":                 {testkit.Status(400), "ok"},
		"an apology":            {testkit.Body(apology), "partial cut_short"},
		"an empty body":         {testkit.Body(""), "partial cut_short"},
		"the first page":        {testkit.Body(testkit.Shop(testkit.Span(1, 10)...)), "partial cut_short"},
		"the home page":         {func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/home", http.StatusFound) }, "partial cut_short"},
		"a 500":                 {testkit.Status(500), "partial http_error"},
	} {
		for goods, verdict := range map[int]string{30: test.afterFull, 24: "ok"} {
			t.Run(fmt.Sprint(name, " after ", goods), func(t *testing.T) {
				r := newRig(t, counted)
				r.Handle("/", onPage("4", test.answer, testkit.PagedShop(10, testkit.Span(1, goods)...))).Page("/home", testkit.Shop(77))
				same(t, "new", r.run(verdict).New, goods)
			})
		}
	}
}

func TestAnOddAnswerIsAskedForOnceMore(t *testing.T) {
	r, goods := newRig(t, counted+", mode: snapshot"), testkit.PagedShop(10, testkit.Span(1, 25)...)
	var asked atomic.Int32
	r.Handle("/", onPage("2", func(w http.ResponseWriter, request *http.Request) {
		if asked.Add(1) == 1 {
			testkit.Body(apology)(w, request)
		} else {
			goods(w, request)
		}
	}, goods))
	same(t, "new", r.run("ok").New, 25)
	r.asked("/?page=1 /?page=2 /?page=2 /?page=3 /?page=4")

	r.Handle("/", onPage("3", testkit.Body(apology), goods))
	run := r.run("partial cut_short")
	says(t, run, `a page that says "Back soon"`)
	r.asked("/?page=1 /?page=2 /?page=3 /?page=3")
	if evidence, _ := r.db.Evidence(t.Context(), run.ID); len(evidence) != 1 || evidence[0].Text != "Back soon" {
		t.Errorf("evidence: %+v", evidence)
	}
	r.accept("ok")
	r.has("SELECT count(*) FROM shop", "20")
	r.run("ok")
	r.asked("/?page=1 /?page=2 /?page=3")
}

func TestAStatedTotal(t *testing.T) {
	r := newRig(t, ids+"pages: {total: shown}")
	r.Handle("/", api(1020, `{"shown":"1-10 of 30","rows":ROWS}`))
	r.run("ok")
	r.asked("/?page=1 /?page=2 /?page=3")
	r.Handle("/", api(29, `{"shown":"1-10 of 30","rows":ROWS}`))
	r.run("ok")
	r.Handle("/", api(25, `{"shown":"1-10 of 1,030","rows":ROWS}`))
	says(t, r.run("partial cut_short"), "states 1030 items")
	r.accept("ok")
	r.run("ok")
	r.Handle("/", api(25, `{"rows":ROWS}`))
	says(t, r.run("ok"), "`pages.total` gives no number")
}

func TestPinnedRowsAreNoPartOfATotal(t *testing.T) {
	r := newRig(t, `url: "http://shop.test/{page}", SHOP, pages: {total: em}`)
	for page, goods := range [][]int{{1, 2, 3}, {4, 5, 6}, {7, 8}} {
		r.Page(fmt.Sprint("/", page+1), testkit.Shop(append([]int{90, 91}, goods...)...)+"<em>8 goods</em>")
	}
	same(t, "new", r.run("ok").New, 10)
}

func TestAReplyThatSaysThereIsMore(t *testing.T) {
	linked := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Link", `</?after=9>; rel="next"`)
		api(10, `{"rows":ROWS}`)(w, r)
	}
	for advice, handler := range map[string]http.HandlerFunc{"Link: rel=next": linked, "page.has_more: true": api(10, `{"rows":ROWS,"page":{"has_more":true}}`)} {
		r := newRig(t, ids+"pages: {cursor: after}")
		r.Handle("/", handler)
		says(t, r.run("partial cut_short"), advice)
		r.define(ids[:strings.Index(ids, "?")] + ids[strings.Index(ids, `", format`):] + "locale: ko")
		r.run("ok")
	}
}

func TestOffsetsThatStepPastItems(t *testing.T) {
	r := newRig(t, ids+"pages: {start: 10, step: 20}")
	r.Handle("/", func(w http.ResponseWriter, request *http.Request) {
		offset, _ := strconv.Atoi(request.URL.Query().Get("page"))
		request.URL.RawQuery = fmt.Sprint("page=", offset/10)
		api(47, `{"rows":ROWS}`)(w, request)
	})
	says(t, r.run("partial cut_short"), "set `step: 10`")
}

func TestANextLinkThatCallsAScript(t *testing.T) {
	for link, verdict := range map[string]string{
		`<a class="next" href="javascript:go(2)">`:              "partial cut_short",
		`<a class="next" href="#" onclick="board.turn(2)">`:     "partial cut_short",
		`<a class="next" href="javascript:void(0)">`:            "ok",
		`<a class="next" href="javascript:alert('last page')">`: "ok",
		`<a class="next disabled" href="#" onclick="turn(2)">`:  "ok",
		`<a class="next" href="#" onclick="return false;">`:     "ok",
	} {
		r := newRig(t, single+`, pages: {next: "a.next@href"}`)
		r.Page("/", testkit.Shop(1, 2)+link)
		r.run(verdict)
	}
}

func TestTheDefaultLimitIsNoEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, counted)
		r.Handle("/", testkit.PagedShop(1, testkit.Span(1, 100)...))
		r.run("ok")
		r.Handle("/", testkit.PagedShop(1, testkit.Span(1, 101)...))
		says(t, r.run("partial page_limit"), "write `pages.max`")
		r.accept("partial page_limit")
		r.define(`url: "http://shop.test/?page={page}", SHOP, pages: {max: 100}`)
		r.run("ok")
	})
}

func TestAnErrorDoesNotEmptyAListThatMayBeEmpty(t *testing.T) {
	r := newRig(t, single+", mode: snapshot, expect: {min_items: 0}")
	r.Page("/", testkit.Shop(1, 2))
	r.run("ok")
	r.Page("/", apology)
	r.run("partial cut_short")
	r.Page("/", testkit.Shop())
	same(t, "removed", r.run("ok").Removed, 2)
}

func TestAListThatGrowsAtItsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, counted+", mode: new")
		r.Handle("/", testkit.PagedShop(2, testkit.Span(1, 5)...))
		r.run("ok")
		r.Handle("/", testkit.PagedShop(2, testkit.Span(1, 7)...))
		var added []string
		for range 5 {
			added = append(added, strconv.Itoa(r.run("ok").New))
		}
		same(t, "new rows", strings.Join(added, " "), "0 0 0 0 2")
		r.Handle("/", testkit.PagedShop(2, testkit.Span(1, 8)...))
		same(t, "new rows once its order is known", r.run("ok").New, 1)

		r = newRig(t, counted+", mode: new")
		for _, newest := range []int{5, 6, 6, 6, 6, 6, 6, 6} {
			r.Handle("/", testkit.PagedShop(2, testkit.Span(newest, 1)...))
			r.run("ok")
		}
		r.asked("/?page=1")
	})
}

func TestAListWhoseDatesRiseIsReadToItsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, `url: "http://shop.test/{page}", items: li, pages: {start: 1}, mode: new, since: {field: day, within: 7d},
			fields: {url: a@href, day: {select: time, type: date}}`)
		r.Page("/1", datedGoods(40, 30, 20)).Page("/2", datedGoods(10, 5))
		same(t, "new", r.run("ok").New, 1)
		r.Page("/2", datedGoods(10, 5, 0))
		time.Sleep(time.Hour)
		same(t, "new", r.run("ok").New, 1)
	})
}
