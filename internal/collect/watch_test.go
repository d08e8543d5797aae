package collect_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

// told empties the outbox of watches, and requires what it held, as "when: count first-row" for each message.
func (r *rig) told(want ...string) {
	r.t.Helper()
	alerts, err := r.db.Alerts(r.t.Context(), model.ByWatch, 0)
	if err != nil {
		r.t.Fatal(err)
	}
	var got []string
	for _, alert := range alerts {
		news := alert.Watched[0]
		same(r.t, "rows listed", len(news.Rows), min(news.Count, model.MaxWatchedRows))
		got = append(got, fmt.Sprintf("%s: %d %s", news.When, news.Count, strings.Join(news.Rows[0].Label, " ")))
		if err := r.db.ReleaseAlert(r.t.Context(), alert, true); err != nil {
			r.t.Fatal(err)
		}
	}
	same(r.t, "told", strings.Join(got, "; "), strings.Join(want, "; "))
}

// pricedShop lists goods up to a number, with another price for the third.
func pricedShop(last, third int) string {
	return strings.Replace(testkit.Shop(testkit.Span(1, last)...), "<b>300원", fmt.Sprintf("<b>%d원", third), 1)
}

func TestAWatchSpeaksOnceEachTimeThatARowComesToMeetIt(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, fresh func(*testing.T) string) {
		r := newRigOn(t, fresh(t), "url: http://shop.test/, SHOP, mode: snapshot, watch: [{when: price < 250}, {when: new}, {when: removed}, "+
			"{when: price dropped 10% or price < 250}]")
		read := func(last, third int, want ...string) {
			t.Helper()
			r.Page("/", pricedShop(last, third))
			r.run("ok")
			r.told(want...)
		}
		read(12, 300)
		read(12, 240, "price < 250: 1 Good 3", "price dropped 10% or price < 250: 1 Good 3")
		read(12, 239)
		read(12, 200, "price dropped 10% or price < 250: 1 Good 3")
		read(11, 300, "removed: 1 Good 12 1200")
		read(12, 280, "new: 1 Good 12 1200")
		read(40, 249, "price < 250: 1 Good 3", "new: 28 Good 13 1300", "price dropped 10% or price < 250: 1 Good 3")
	})
}

func TestWhatAPartialReadStoredIsToldAfterTheNextOKRead(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, fresh func(*testing.T) string) {
		r := newRigOn(t, fresh(t), `url: "http://shop.test/?page={page}", SHOP, pages: {max: 2}, watch: [{when: price < 250}, {when: new}]`)
		read := func(verdict string, last, third int, want ...string) {
			t.Helper()
			second := testkit.Body(testkit.Shop(100, 101))
			if verdict != "ok" {
				second = testkit.Status(http.StatusInternalServerError)
			}
			r.Handle("/", onPage("2", second, testkit.Body(pricedShop(last, third))))
			r.run(verdict)
			r.told(want...)
		}
		const partial = "partial http_error"
		read(partial, 12, 300)
		read("ok", 12, 300)
		read(partial, 13, 240)
		read(partial, 13, 230)
		read("ok", 13, 230, "price < 250: 1 Good 3", "new: 1 Good 13 1300")
		read("ok", 13, 300)
		read(partial, 13, 240)
		read("ok", 13, 290) // the news is no longer true
		r.has("SELECT COUNT(*) FROM sujip_unwatched", "0")
	})
}

func TestADeadStartURLSilencesNoOthersWatch(t *testing.T) {
	r := newRig(t, "url: [http://shop.test/, http://shop.test/dead], SHOP, watch: [{when: price < 250}]")
	r.Page("/", pricedShop(12, 300)).Handle("/dead", testkit.Status(http.StatusInternalServerError))
	r.run("partial http_error")
	r.told()
	r.Page("/", pricedShop(12, 240))
	r.run("partial http_error")
	r.told("price < 250: 1 Good 3")
}

func TestARowFromASuspectReadIsToldOnceItIsBelieved(t *testing.T) {
	r := newRig(t, "url: http://shop.test/, SHOP, watch: [{when: new}]")
	r.Page("/", pricedShop(12, 300))
	r.run("ok")
	r.Page("/", testkit.Shop(1, 13))
	r.run("suspect fewer_items")
	r.told()
	r.Page("/", pricedShop(13, 300))
	r.run("ok")
	r.told("new: 1 Good 13 1300")
}

func TestEveryObservationThatIsAppendedIsANewRow(t *testing.T) {
	r := newRig(t, "url: http://shop.test/, SHOP, mode: append, watch: [{when: price < 150}]")
	r.Page("/", pricedShop(12, 300))
	r.run("ok")
	r.told()
	r.run("ok")
	r.told("price < 150: 1 Good 1")
}
