package collect_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sujip/internal/collect"
	"sujip/internal/model"
	"sujip/internal/testkit"
)

func TestADoubtfulReadDestroysNothing(t *testing.T) {
	changed := strings.ReplaceAll(testkit.Shop(testkit.Span(1, 20)...), "Good", "Thing")
	for name, test := range map[string]struct{ page, verdict, advice string }{
		"a shell":        {shellPage, "suspect no_items", "browser: true"},
		"a login":        {loginPage, "suspect no_items", "a login page"},
		"a challenge":    {challengePage, "suspect no_items", "a bot challenge"},
		"a redesign":     {strings.ReplaceAll(changed, "goods", "wares"), "suspect no_items", "selector `ul.goods > li` matches nothing: try `sujip repair shop`"},
		"few items":      {testkit.Shop(1, 2, 3), "suspect fewer_items", "3 items, where 20 is usual"},
		"a blank field":  {strings.ReplaceAll(changed, "<b>", "<i>"), "suspect field_empty", "field `price` is empty in all 20"},
		"half blank":     {strings.Replace(changed, "<b>", "<i>", 11), "suspect field_empty", "is usually filled"},
		"invalid values": {strings.ReplaceAll(changed, "<b>", "<b>see below</b><b>"), "suspect invalid_values", "see below"},
		"no links":       {strings.ReplaceAll(changed, "href", "data-href"), "suspect field_empty", "field `url`"},
	} {
		for _, mode := range []string{"upsert", "snapshot"} {
			t.Run(name+" in "+mode, func(t *testing.T) {
				r := newRig(t, single+", mode: "+mode)
				r.Page("/", testkit.Shop(testkit.Span(1, 20)...))
				r.run("ok")
				before := strings.Join(r.rows("SELECT * FROM shop"), " ")
				r.Page("/", test.page)
				says(t, r.run(test.verdict), test.advice)
				r.has("SELECT * FROM shop", before)
			})
		}
	}
}

func TestAcceptTakesADropButNoInterstitial(t *testing.T) {
	r := newRig(t, single+", mode: snapshot")
	r.Page("/", testkit.Shop(testkit.Span(1, 20)...))
	r.run("ok")
	r.Page("/", challengePage)
	r.expect(r.runWith(collect.Request{Accept: true}), "suspect no_items")
	r.Page("/", testkit.Shop(1, 2))
	same(t, "removed", r.expect(r.runWith(collect.Request{Accept: true}), "ok").Removed, 18)
	r.run("ok")
}

func TestThreeItemsRunningRaiseDoubtAcrossSmallReads(t *testing.T) {
	r := newRig(t, detailed+", mode: new")
	r.Page("/", testkit.Shop(1, 2)).Handle("*", goodPage)
	r.run("ok")
	r.Page("*", "<article>The text has moved here.</article>")
	for n, verdict := range []string{"ok", "ok", "suspect field_empty"} {
		r.Page("/", testkit.Shop(testkit.Span(1, 3+n)...))
		r.run(verdict)
	}
}

func TestACappedSnapshotRemovesNothing(t *testing.T) {
	r := newRig(t, `url: "http://shop.test/?page={page}", SHOP, pages: {max: 2}, mode: snapshot`)
	r.Handle("/", testkit.PagedShop(2, testkit.Span(1, 6)...))
	r.run("ok")
	r.Handle("/", testkit.PagedShop(2, testkit.Span(0, 6)...))
	says(t, r.run("partial page_limit"), "raise `pages.max`")
	r.has("SELECT price FROM shop", "100 200 300 400")
}

func TestEvidenceIsRedactedAndCanBeTurnedOff(t *testing.T) {
	for keys, want := range map[string]int{"": 1, ", evidence: false": 0} {
		r := newRig(t, single+keys)
		r.Page("/", "<main>We have moved. Write to help@shop.example for the new address.</main>")
		evidence, err := r.db.Evidence(t.Context(), r.run("suspect no_items").ID)
		if err != nil || len(evidence) != want {
			t.Fatalf("%q: got %+v, %v", keys, evidence, err)
		}
		if want > 0 && (!strings.Contains(evidence[0].Text, "We have moved") || strings.Contains(evidence[0].Text, "help@")) {
			t.Errorf("evidence: %q", evidence[0].Text)
		}
	}
}

func TestARepairIsSoughtOnlyInDoubt(t *testing.T) {
	r, calls := newRig(t, single), 0
	r.options.FindRepair = func(context.Context, *collect.RepairPages) string { calls++; return "a diff" }
	r.Page("/", testkit.Shop(1))
	r.run("ok")
	r.Page("/", testkit.Shop())
	evidence, _ := r.db.Evidence(t.Context(), r.run("suspect no_items").ID)
	if calls != 1 || len(evidence) != 1 || evidence[0].Repair != "a diff" {
		t.Errorf("%d calls gave %+v", calls, evidence)
	}
}

func TestEachStartURLAlertsOnceOnBreakingAndOnceOnRecovery(t *testing.T) {
	r := newRig(t, `url: ["http://shop.test/a", "http://shop.test/b"], SHOP`)
	good, dead := testkit.Body(testkit.Shop(1)), testkit.Status(500)
	for _, step := range [][2]http.HandlerFunc{{good, good}, {dead, good}, {dead, good}, {dead, dead}, {good, good}, {good, good}} {
		r.Handle("/a", step[0]).Handle("/b", step[1])
		r.runWith(collect.Request{})
	}
	var told []string
	for _, text := range r.rows("SELECT notice FROM sujip_outbox ORDER BY id") {
		var notice model.Notice
		if err := json.Unmarshal([]byte(text), &notice); err != nil {
			t.Fatal(err)
		}
		told = append(told, "-"+strings.Join(notice.Broke, ",")+"+"+strings.Join(notice.Recovered, ","))
	}
	same(t, "notices", strings.ReplaceAll(strings.Join(told, " "), "http://shop.test/", ""), "-a+ -b+ -+a,b")
}

func TestOnlyAFailedRunIsRetried(t *testing.T) {
	for verdict, test := range map[string]struct {
		handler  http.HandlerFunc
		attempts int
	}{
		"failed http_error":     {testkit.Status(500), 3},
		"blocked access_denied": {testkit.Status(403), 1},
		"suspect no_items":      {testkit.Body(testkit.Shop()), 1},
		"partial http_error":    {onPage("2", testkit.Status(500), testkit.PagedShop(1, 1, 2)), 1},
	} {
		r := newRig(t, counted+", run_retries: 2")
		r.Handle("/", test.handler)
		same(t, verdict, r.run(verdict).Attempts, test.attempts)
		r.has("SELECT count(*) FROM sujip_runs", "1")
	}
}

// faultySink fails so many calls of Put.
type faultySink struct {
	collect.Sink
	failures *int
}

func (s faultySink) Put(ctx context.Context, start *model.Start, batches []model.Batch) error {
	if *s.failures--; *s.failures >= 0 {
		return errors.New("the disk is full")
	}
	return s.Sink.Put(ctx, start, batches)
}

func TestADatabaseFaultIsRetriedWithoutTheSite(t *testing.T) {
	r, failures := newRig(t, single+", mode: append, run_retries: 1"), 1
	r.wrap = func(sink collect.Sink) collect.Sink { return faultySink{sink, &failures} }
	r.Page("/", testkit.Shop(1, 2))
	same(t, "attempts", r.run("ok").Attempts, 2)
	r.asked("/")
	failures = 2
	says(t, r.run("failed database"), "the disk is full")
	r.has("SELECT count(*) FROM shop", "2")
}

func TestAStoppedRunStoresWhatIsInHand(t *testing.T) {
	for mode, want := range map[string]string{"upsert": "2", "new": "2", "append": "0", "snapshot": "0"} {
		r := newRig(t, counted+", mode: "+mode)
		ctx, stop := context.WithCancel(t.Context())
		r.Handle("/", onPage("2", func(_ http.ResponseWriter, r *http.Request) { stop(); <-r.Context().Done() }, testkit.PagedShop(2, 1, 2, 3)))
		r.expect(r.collector().Run(ctx, r.cfg.Sources[0], collect.Request{}), "interrupted")
		r.has("SELECT count(*) FROM shop", want)
	}
}

// remoteSink is a run on another machine, which has no file lock here and stops renewing its lease.
type remoteSink struct {
	collect.Sink
	begin func(context.Context, *model.Start) error
}

func (s remoteSink) Begin(ctx context.Context, start *model.Start) error { return s.begin(ctx, start) }

func TestADisplacedOwnerCanWriteNoMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, counted)
		asleep, awake := make(chan struct{}), make(chan model.Run)
		r.Handle("/", testkit.PagedShop(1, 1))
		remote := r.collector()
		remote.Sink = remoteSink{remote.Sink, func(ctx context.Context, start *model.Start) error {
			err := r.ingester().Begin(ctx, start)
			<-asleep
			return err
		}}
		go func() { awake <- remote.Run(t.Context(), r.cfg.Sources[0], collect.Request{}) }()

		time.Sleep(30 * time.Second)
		r.run("skipped already_running")
		time.Sleep(30 * time.Second)
		r.run("ok")
		r.Handle("/", testkit.PagedShop(1, 7))
		close(asleep)
		r.expect(<-awake, "interrupted")
		r.has("SELECT price FROM shop", "100")
	})
}

func TestBookkeepingHasARetention(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, single+", mode: snapshot")
		r.Page("/", testkit.Shop(1, 2))
		r.run("ok")
		r.Page("/", strings.Replace(testkit.Shop(1), "100", "90", 1))
		r.run("ok")
		r.Page("/", testkit.Shop())
		r.run("suspect no_items")
		const counts = `SELECT (SELECT count(*) FROM sujip_runs), (SELECT count(*) FROM sujip_removals), (SELECT count(*) FROM sujip_evidence),
			(SELECT count(*) FROM sujip_changes), (SELECT count(*) FROM sujip_batches)`
		r.has(counts, "3|1|1|1|0")
		time.Sleep(91 * 24 * time.Hour)
		r.Page("/", strings.Replace(testkit.Shop(1), "100", "90", 1))
		r.run("ok")
		r.has(counts, "1|1|0|1|0")
	})
}
