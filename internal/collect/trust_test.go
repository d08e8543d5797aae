package collect_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"sujip/internal/collect"
	"sujip/internal/model"
	"sujip/internal/testkit"
)

func (r *rig) notices() (notices []model.Notice) {
	r.t.Helper()
	for _, text := range r.rows("SELECT notice FROM sujip_outbox ORDER BY id") {
		notices = append(notices, model.Notice{})
		if err := json.Unmarshal([]byte(text), &notices[len(notices)-1]); err != nil {
			r.t.Fatal(err)
		}
	}
	return notices
}

func TestPagesOfOneItemAreJudgedTogether(t *testing.T) {
	var urls []string
	for n := range 12 {
		urls = append(urls, fmt.Sprintf(`"http://shop.test/%d"`, n+1))
	}
	r := newRig(t, `url: [`+strings.Join(urls, ", ")+`], fields: {price: {select: b, type: price}}`)
	r.Handle("*", func(w http.ResponseWriter, request *http.Request) {
		fmt.Fprintf(w, "<b>%s,500원</b>", request.URL.Path[1:])
	})
	r.run("ok")
	r.Page("*", "<b>0원</b>").Page("/1", "<b>1,500원</b>")
	run := r.run("suspect values_changed")
	same(t, "problems", len(run.Problems), 1)
	same(t, "the page that did not change", run.URLs[0].Status, model.OK)
	r.has("SELECT min(price) FROM shop", "1500")
}

func TestGarbledTextIsNeverStored(t *testing.T) {
	for _, mode := range []string{"upsert", "append"} {
		r := newRig(t, single+", mode: "+mode)
		r.Page("/", strings.ReplaceAll(testkit.Shop(1, 2), "Good ", "\xbb\xf3\xc7\xb0 "))
		says(t, r.run("suspect invalid_values"), "set `encoding:`")
		r.has("SELECT count(*) FROM shop", "0")
		r.Page("/", strings.Replace(strings.ReplaceAll(testkit.Shop(1, 2, 3), "Good ", "상품 "), "상품", "상\xff품", 1))
		r.run("ok")
	}
}

func TestDoubtfulObservationsWaitForAccept(t *testing.T) {
	r := newRig(t, single+`, mode: append, after_sql: ["INSERT INTO mine SELECT title FROM shop WHERE _first_run > :last_run"]`)
	r.exec("CREATE TABLE mine (title TEXT)")
	r.Page("/", twenty())
	r.run("ok")
	r.Page("/", testkit.Shop(1, 2))
	r.run("suspect fewer_items")
	r.has("SELECT (SELECT count(*) FROM shop), count(*) FROM mine", "22|20")
	r.accept("ok")
	r.has("SELECT (SELECT count(*) FROM shop), count(*) FROM mine", "24|24")
}

func TestAKeepThatStopsMatchingEmptiesNothing(t *testing.T) {
	r := newRig(t, single+`, mode: snapshot, keep: {title: "^Good"}`)
	r.Page("/", twenty())
	r.run("ok")
	r.Page("/", strings.ReplaceAll(twenty(), ">Good ", ">New! Good "))
	says(t, r.run("suspect no_items"), "`keep` matches none")
}

func TestTheRecoverySaysThatASmallerListHasBecomeNormal(t *testing.T) {
	r := newRig(t, single)
	r.Page("/", twenty())
	r.run("ok")
	r.Page("/", testkit.Shop(1, 2, 3))
	for _, verdict := range []string{"suspect fewer_items", "suspect fewer_items", "ok", "ok"} {
		r.run(verdict)
	}
	if notices := r.notices(); len(notices) != 2 || len(notices[1].Lifted) != 1 {
		t.Errorf("got %+v", notices)
	}
}

func TestAStaleSourceWarnsOnceAndLooksPastItsValidators(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, answered := newRig(t, single), 0
		for day := range 5 {
			r.Handle("/", tagged(testkit.Shop(1, 2+day), &answered))
			r.run("ok")
		}
		// The site goes on changing behind a cache that answers 304 for ever.
		r.Handle("/", func(w http.ResponseWriter, request *http.Request) {
			if request.Header.Get("If-None-Match") != "" {
				w.WriteHeader(http.StatusNotModified)
			} else {
				testkit.Body(testkit.Shop(1, 50))(w, request)
			}
		})
		for range 9 {
			same(t, "problems", len(r.run("ok").Problems), 0)
		}
		same(t, "the tenth quiet read", r.run("ok").Problems[0].Reason, model.Stale)
		same(t, "new", r.run("ok").New, 1)
		same(t, "alerts", len(r.notices()), 1)
	})
}

func TestACapThatMeetsNothingKnownWarnsOfAGap(t *testing.T) {
	r := newRig(t, `url: "http://shop.test/?page={page}", SHOP, mode: new, pages: {max: 2}`)
	var warnings []int
	for _, newest := range []int{10, 13, 30, 50} {
		r.Handle("/", testkit.PagedShop(2, testkit.Span(newest, 1)...))
		warnings = append(warnings, len(r.run("ok").Problems))
	}
	same(t, "warnings and alerts", fmt.Sprint(warnings, len(r.notices())), "[0 0 1 1] 1")
}

func TestNewFillsWhatItCouldNotRead(t *testing.T) {
	const source = counted + `, mode: new, detail: {required: false, fields: {about: p, day: {select: time, type: date, may_be_empty: true}}}`
	r := newRig(t, source)
	r.Handle("/", testkit.PagedShop(2, testkit.Span(8, 1)...)).Handle("*", goodPage).Handle("/good/4", testkit.Status(500))
	r.Page("/good/7", "<h1>A good</h1><p>About it</p><time>03/04/2025</time>")
	r.run("ok")
	r.Handle("/good/4", goodPage)
	same(t, "counts", r.run("ok").Counts, model.Counts{Updated: 1, Unchanged: 5})
	r.asked("/?page=1 /?page=2 /?page=3 /good/4")
	r.run("ok")
	r.asked("/?page=1")

	r.define(source + ", locale: en-US")
	same(t, "updated", r.run("ok").Updated, 1)
	r.has("SELECT count(about), max(day) FROM shop", "8|2025-03-04")
	same(t, "requests", len(r.Requests()), 6)
}

func TestAnErrorPageIsNoDetailEvenWithNoSiblingInTheRead(t *testing.T) {
	article := func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<main><h1>Good %[1]s</h1><div class="story"><p>All about number %[1]s, at some length.</p></div></main>`, r.URL.Path[len("/good/"):])
	}
	r := newRig(t, single+", mode: new, detail: {fields: {body: main}}")
	r.Page("/", testkit.Shop(1, 2, 3)).Handle("*", article)
	r.run("ok")
	r.Page("/", testkit.Shop(1, 2, 3, 4)).Page("/good/4", `<main><p class="sorry">Try again later.</p></main>`)
	says(t, r.run("partial unreadable"), "does not look like the other details")
	r.has("SELECT count(*) FROM shop", "3")
	same(t, "rejected once accepted", r.expect(r.runWith(collect.Request{Accept: true}), "ok").Rejected, 1)
	r.run("ok")
}

func TestADetailThatMerelyLacksAFieldIsRead(t *testing.T) {
	r := newRig(t, single+", detail: {fields: {about: p}}")
	r.Page("/", twenty()).Handle("*", goodPage).Page("/good/1", "<h1>A good</h1>").Page("/good/9", "<h1>Good 9</h1><video></video>")
	r.run("ok")
	r.has("SELECT count(*), count(about), (SELECT price FROM shop WHERE _id = 1) FROM shop", "20|18|100")
}

func TestDeletedRowsComeBackPastEveryShortcut(t *testing.T) {
	for _, source := range []string{single, counted + ", mode: new"} {
		r := newRig(t, source)
		r.Handle("/", onPage("3", testkit.Status(404), onPage("2", testkit.Body(testkit.Shop(3)), tagged(testkit.Shop(1, 2), new(int)))))
		r.run("ok")
		r.run("ok")
		r.exec("DELETE FROM shop WHERE _id = (SELECT max(_id) FROM shop)")
		same(t, "new", r.run("ok").New, 1)
		r.run("ok")
		same(t, "requests", len(r.Requests()), 1)
	}
}

func TestADecimalThatTheDatabaseWouldChangeIsInvalid(t *testing.T) {
	r := newRig(t, `url: "http://shop.test/", items: li, fields: {url: a@href, v: {select: b, type: number}}`)
	r.Page("/", `<li><a href="/1"></a><b>99999999999999.99</b><li><a href="/2"></a><b>0.12345678901234567891</b><li><a href="/3"></a><b>5</b>`)
	says(t, r.run("ok"), `"99999999999999.99" cannot be stored`)
	r.has("SELECT v FROM shop", " 0.123456789012346 5")
}
