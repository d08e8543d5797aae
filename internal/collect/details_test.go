package collect_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sujip/internal/collect"
	"sujip/internal/model"
	"sujip/internal/testkit"
)

const detailed = `url: "http://shop.test/", SHOP, detail: {fields: {about: p}}`

func TestUnknownDetailsGoFirstThenTheStalest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, detailed)
		r.Page("/", testkit.Shop(1, 2)).Handle("*", goodPage)
		r.run("ok")
		time.Sleep(time.Hour)
		r.Page("/", testkit.Shop(1))
		r.run("ok")
		r.Page("/", testkit.Shop(1, 2, 3))
		r.run("ok")
		r.asked("/ /good/3 /good/2 /good/1")
	})
}

func TestAGoneDetailRejectsItsItemAndIsTriedWeekly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, detailed+", mode: new")
		r.Page("/", testkit.Shop(testkit.Span(1, 5)...)).Handle("*", goodPage).Handle("/good/2", testkit.Status(410))
		r.Page("/robots.txt", "User-agent: *\nDisallow: /good/3")
		run := r.run("ok")
		same(t, "rejected", run.Rejected, 2)
		same(t, "reasons", [2]model.Reason{run.Problems[0].Reason, run.Problems[1].Reason}, [2]model.Reason{model.HTTPError, model.RobotsDenied})

		r.Handle("/good/2", goodPage)
		time.Sleep(6 * 24 * time.Hour)
		r.run("ok")
		r.asked("/")
		time.Sleep(24 * time.Hour)
		same(t, "new", r.run("ok").New, 1)
	})
}

func TestADetailThatFailsWaitsForTheNextRun(t *testing.T) {
	for verdict, odd := range map[string]http.HandlerFunc{
		"partial http_error": testkit.Status(500), "partial access_denied": testkit.Body(loginPage), "partial unreadable": testkit.Body(shellPage),
	} {
		r := newRig(t, detailed+", mode: new")
		r.Page("/", testkit.Shop(1, 2)).Handle("*", goodPage).Handle("/good/1", odd)
		same(t, "new", r.run(verdict).New, 1)
		r.Handle("/good/1", goodPage)
		same(t, "new", r.run("ok").New, 1)
		r.asked("/ /good/1")
	}
}

func TestChallengesRunningEndTheDetails(t *testing.T) {
	r := newRig(t, detailed)
	r.Page("/", testkit.Shop(testkit.Span(1, 9)...)).Page("*", challengePage)
	says(t, r.run("partial access_denied"), "bot challenge")
	r.asked("/ /good/1 /good/2 /good/3")
}

func TestAnOptionalDetailThatFailsErasesNothing(t *testing.T) {
	r := newRig(t, `url: "http://shop.test/", SHOP, detail: {required: false, fields: {about: p, title: h1}}`)
	r.Page("/", testkit.Shop(1)).Handle("*", goodPage)
	r.run("ok")
	r.Page("/", strings.Replace(testkit.Shop(1, 2), "100원", "90원", 1)).Handle("*", testkit.Status(500))
	same(t, "problems", len(r.run("ok").Problems), 2)
	r.has("SELECT title, price, about FROM shop", "A good|90|About /good/1 Good 2|200|")
}

func TestADetailInAFrameWithTheSourcesHeaders(t *testing.T) {
	r := newRig(t, `url: "http://shop.test/", headers: {Authorization: Bearer hush-hush, X-Team: blue}, SHOP, detail: {frame: iframe, fields: {about: p}}`)
	echo := func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<p>%d %s</p>", len(r.Header.Get("Authorization")), r.Header.Get("X-Team"))
	}
	r.Page("/", testkit.Shop(1, 2)).Page("/good/1", `<iframe src="/inner"></iframe>`).Page("/good/2", `<iframe src="http://other.test/inner"></iframe>`)
	r.Handle("/inner", echo)
	r.run("ok")
	r.has("SELECT about FROM shop", "16 blue 0 blue")
}

func TestAKeyThatOnlyTheDetailHas(t *testing.T) {
	r := newRig(t, detailed+", key: [about], mode: new")
	r.Page("/", testkit.Shop(1, 2)+testkit.ShopPage(`<li><a href="/good/3">Good 1</a><b>100원</b></li>`))
	r.Handle("*", goodPage).Page("/good/3", "<p>About /good/1</p>")
	same(t, "new", r.run("ok").New, 2)
	r.has("SELECT title FROM shop", "Good 1 Good 2")
	r.run("ok")
	r.asked("/")
}

func TestKeepByADetailsFieldCostsOneRequest(t *testing.T) {
	r := newRig(t, detailed+", mode: new, keep: {about: 2$}")
	r.Page("/", testkit.Shop(1, 2)).Handle("*", goodPage)
	r.run("ok")
	r.has("SELECT title FROM shop", "Good 2")
	r.run("ok")
	r.asked("/")
}

func TestDetailsKeepTheListsOrderWhenReadSideBySide(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, detailed)
		r.cfg.Network.PerHost = 3
		r.Page("/", testkit.Shop(1, 2, 3, 4)).Handle("*", goodPage).Handle("/good/1", func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(time.Second)
			goodPage(w, r)
		})
		r.run("ok")
		r.has("SELECT price FROM shop", "100 200 300 400")
	})
}

func TestASlowHostsDetailsHoldUpNoOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, detailed)
		r.Page("/", strings.Replace(testkit.Shop(1, 2, 3), `"/good/1"`, `"http://slow.test/slow"`, 1)).Handle("*", goodPage)
		r.Handle("/slow", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		says(t, r.expect(r.runWith(collect.Request{Timeout: 3 * time.Second}), "partial timeout"), "raise `timeout`")
		r.has("SELECT price FROM shop", "200 300")
	})
}
