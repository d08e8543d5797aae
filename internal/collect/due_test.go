package collect_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sujip/internal/collect"
	"sujip/internal/model"
	"sujip/internal/testkit"
)

const autoShop = `url: [http://shop.example/quiet, http://shop.example/busy], schedule: "@auto 15m..4h", SHOP`

// tick is the scheduled run that comes next.
func (r *rig) tick() model.Run {
	time.Sleep(15 * time.Minute)
	return r.runWith(collect.Request{Scheduled: true})
}

func (r *rig) read(path string) bool { return slices.Contains(r.Requests(), path) }

// settledRig has read two lists that never changed, so that neither is due for hours.
func settledRig(t *testing.T, source string) *rig {
	r := newRig(t, source)
	r.Page("/quiet", testkit.Shop(1, 2)).Page("/busy", testkit.Shop(3, 4))
	r.run("ok")
	time.Sleep(48 * time.Hour)
	r.run("ok")
	return r
}

func TestAutoReadsEachStartURLAsOftenAsItChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, autoShop)
		conditional := 0
		r.Handle("/quiet", func(w http.ResponseWriter, request *http.Request) {
			if w.Header().Set("ETag", `"1"`); request.Header.Get("If-None-Match") != "" {
				conditional++
				w.WriteHeader(http.StatusNotModified)
				return
			}
			testkit.Body(testkit.Shop(1, 2))(w, request)
		})
		const ticks = 40
		quiet := 0
		for i := range ticks {
			r.Page("/busy", testkit.Shop(testkit.Span(10+i, 14+i)...))
			r.expect(r.tick(), "ok")
			same(t, "the busy list was read", r.read("/busy"), true)
			if r.read("/quiet") {
				quiet++
			}
		}
		if quiet < 5 || quiet > ticks/2 {
			t.Errorf("the quiet list was read %d times", quiet)
		}
		same(t, "conditional requests", conditional, quiet-1)
		r.has("SELECT COUNT(*) FROM shop", "46")
		same(t, "start URLs of a run that was asked for", len(r.run("ok").URLs), 2)
	})
}

func TestAStartURLThatIsNotDueKeepsItsVerdict(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := settledRig(t, autoShop)
		same(t, "requests with nothing due", r.expect(r.tick(), "ok").Requests, 0)
		r.Handle("/quiet", testkit.Status(http.StatusNotFound))
		r.run("partial http_error")
		var tries []int
		for i := 1; i <= 15; i++ {
			run := r.expect(r.tick(), "partial http_error")
			says(t, run, "404")
			if same(t, "listed as not due", run.URLs[len(run.URLs)-1].NotDue, !r.read("/quiet")); r.read("/quiet") {
				tries = append(tries, i)
			}
		}
		same(t, "tries double their wait", slices.Equal(tries, []int{1, 2, 4, 8}), true)
		r.has("SELECT COUNT(*) FROM sujip_outbox", "1")
		r.has("SELECT COUNT(*) FROM shop", "4")
		r.Page("/quiet", testkit.Shop(1, 2))
		r.expect(r.tick(), "ok")
	})
}

func TestAutoReadsAtOnceWhatTheTableMayLack(t *testing.T) {
	for name, change := range map[string]func(*rig){
		"another definition": func(r *rig) { r.define(autoShop + ", mode: new") },
		"deleted rows":       func(r *rig) { r.exec("DELETE FROM shop"); r.tick() },
		"a dropped table":    func(r *rig) { r.exec("DROP TABLE shop"); r.tick() },
	} {
		synctest.Test(t, func(t *testing.T) {
			r := settledRig(t, autoShop)
			change(r)
			same(t, name, len(r.expect(r.tick(), "ok").URLs), 2)
			r.has("SELECT COUNT(*) FROM shop", "4")
			same(t, name+", then", r.tick().Requests, 0)
		})
	}
}

func TestAutoFollowsViaFromTheStartURLThatIsDue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const source = `url: [URLS], via: [{items: a, fields: {url: "@href"}}], schedule: "@auto 15m..4h", SHOP`
		r := newRig(t, strings.Replace(source, "URLS", "http://shop.example/a", 1))
		r.Page("/a", `<a href="/a1">A</a>`).Page("/a1", testkit.Shop(1, 2)).Page("/b", `<a href="/b1">B</a>`).Page("/b1", testkit.Shop(3))
		r.run("ok")
		time.Sleep(12 * time.Hour)
		r.run("ok")
		r.define(strings.Replace(source, "URLS", "http://shop.example/a, http://shop.example/b", 1))
		r.expect(r.tick(), "ok")
		r.asked("/b /b1")
		r.has("SELECT COUNT(*) FROM shop", "3")
		r.has("SELECT COUNT(*) FROM sujip_urls WHERE resumable = 0 AND url_id <> 'source'", "0")
	})
}

func TestAListThatStopsIsStaleAsSoonUnderAuto(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, `url: http://shop.example/, schedule: "@auto 15m..4h", SHOP`)
		for i := range 4 {
			r.Page("/", testkit.Shop(testkit.Span(1+i, 5+i)...))
			r.run("ok")
			time.Sleep(2 * time.Hour)
		}
		// The longest quiet spell was 7 runs, so it is stale after 35, and is next read within a few more.
		for i := 8; i < 60; i++ {
			if stale := r.tick().Warning() != nil; stale && i < 34 || !stale && i > 45 {
				t.Fatalf("after %d runs, stale is %t", i, stale)
			}
		}
	})
}
