package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

func TestCrawlAndLoadEqualRun(t *testing.T) {
	t.Parallel()
	rows := func(numbers ...int) string {
		var text strings.Builder
		for _, n := range numbers {
			fmt.Fprintf(&text, `<li><a href="/good/%[1]d">Good "%[1]d" 똠 😀</a><b>%[1]d00원</b><i>x</i><i>y\z</i><time>2025-09-03</time></li>`, n)
		}
		return text.String()
	}
	usual := rows(testkit.Span(3, 230)...)
	days := []struct {
		first, second http.HandlerFunc
		upsert        model.Status
	}{
		{testkit.Body(testkit.ShopPage(rows(1, 2) + usual)), testkit.Body(testkit.ShopPage(rows(300, 2))), model.OK},
		// A change, a value that is gone, an invalid one, a relative date, a rejected item, a twin and a removal.
		{testkit.Body(testkit.ShopPage(`<li><a href="/good/1">Renamed</a><b>many</b><time>2 days ago</time></li><li><b>5</b></li>` +
			usual + rows(3, 231))), testkit.Body(testkit.ShopPage(rows(300))), model.OK},
		{testkit.Body(testkit.ShopPage(rows(3, 400))), testkit.Body(testkit.ShopPage(rows(300))), model.Suspect},
		{testkit.Body(testkit.ShopPage(usual + rows(500))), testkit.Status(http.StatusForbidden), model.Partial},
		{testkit.Status(http.StatusNotFound), testkit.Status(http.StatusNotFound), model.Failed},
		{testkit.Body(testkit.ShopPage(usual + rows(400))), testkit.Body(testkit.ShopPage(rows(301))), model.OK},
	}
	modes, site := []string{"append", "new", "snapshot", "upsert"}, testkit.NewSite(t)
	text := `defaults: {url: [SITE/a, SITE/b], items: "ul.goods > li", fields: {title: a, url: a@href, price: {select: b, type: int},
  tags: {select: i, all: true}, day: {select: time, type: date}, sale: {value: "true", type: bool}}}` + "\nsources:\n"
	for _, mode := range modes {
		text += fmt.Sprintf("  - {name: as_%[1]s, mode: %[1]s}\n", mode)
	}
	direct, split := newProject(t), newCluster(t)
	direct.config(text, "SITE", site.URL)
	split.config(text, "SITE", site.URL)
	for day, pages := range days {
		site.Handle("/a", pages.first).Handle("/b", pages.second)
		ran := direct.start("run", "--json").wait()
		crawled := split.start("crawl").wait()
		loaded := split.start("load", "--json", "--idle", "0s").wait()
		want, got := comparableRuns(t, ran.out), comparableRuns(t, loaded.out)
		if len(want) != len(modes) || want[3].Status != pages.upsert || !reflect.DeepEqual(got, want) {
			t.Fatalf("day %d: run gave\n%+v\nand load gave\n%+v\n%s%s", day, want, got, crawled.err, loaded.err)
		}
		same(t, "load's exit status", loaded.code, ran.code)
		same(t, "crawl fell short", crawled.code == 1, pages.upsert == model.Partial || pages.upsert == model.Failed)
		for _, mode := range modes {
			query := "SELECT title, url, price, typeof(price), tags, day, sale, _first_run IS NULL FROM as_" + mode + " ORDER BY 1, 2, 3, 8"
			same(t, fmt.Sprintf("day %d, %s", day, mode), split.sql(query), direct.sql(query))
		}
	}
	history := "SELECT source, field, old_value, new_value FROM sujip_changes ORDER BY 1, 2, 3"
	contains(t, split.sql(history), "Renamed")
	same(t, "history", split.sql(history), direct.sql(history))
	split.drained(0)
}

// comparableRuns returns the runs in some output, without what differs between two processes.
func comparableRuns(t *testing.T, output string) []model.Run {
	runs := jsonLines[model.Run](t, output)
	for i := range runs {
		runs[i].ID, runs[i].Started, runs[i].DurationMS, runs[i].Requests = 0, time.Time{}, 0, 0
	}
	slices.SortFunc(runs, func(a, b model.Run) int { return strings.Compare(a.Source, b.Source) })
	return runs
}

// shopCluster has the source shop, over a list of so many goods.
func shopCluster(t *testing.T, mode string, goods int) (*cluster, *testkit.Site) {
	t.Parallel()
	c, site := newCluster(t), testkit.NewSite(t).Page("/", testkit.Shop(testkit.Span(1, goods)...))
	c.config("sources: [{name: shop, url: SITE/, mode: MODE, FIELDS}]", "SITE", site.URL, "MODE", mode)
	return c, site
}

func TestRunsThatWaitedAreAppliedInOrder(t *testing.T) {
	c, site := shopCluster(t, "snapshot", 1)
	for n := range 4 {
		site.Page("/", testkit.Shop(n, n+1))
		c.sujip(0, "crawl")
	}
	loaders := []*process{c.start("load", "--idle", "0s"), c.start("load", "--idle", "0s")}
	for _, loader := range loaders {
		same(t, "exit status", loader.wait().code, 0)
	}
	same(t, "runs", c.sql("SELECT status, new_rows, removed_rows FROM sujip_runs ORDER BY id"), "ok|2|0\nok|1|1\nok|1|1\nok|1|1")
	same(t, "rows", c.sql("SELECT title FROM shop"), "Good 3\nGood 4")
}

func TestACrawlThatWaitedDoesNotUndoALaterRun(t *testing.T) {
	t.Parallel()
	c, site := newCluster(t), testkit.NewSite(t).Page("/other", testkit.Shop(9))
	c.config("sources: [{name: shop, url: [SITE/, SITE/other], FIELDS}]", "SITE", site.URL)
	for _, status := range []model.Status{model.OK, model.Partial} {
		site.Page("/", testkit.Shop(1)).Page("/other", testkit.Shop(9))
		c.sujip(0, "crawl")
		if site.Page("/", strings.Replace(testkit.Shop(1), "100원", "90원", 1)); status == model.Partial {
			site.Handle("/other", testkit.Status(http.StatusNotFound))
		}
		c.run(status)
		c.loadOne(model.Skipped)
		same(t, "prices", c.sql("SELECT price FROM shop ORDER BY 1"), "90\n900")
	}
	c.drained(0)
}

func TestALoaderJudgesChangesAndEndsAsRunDoes(t *testing.T) {
	t.Parallel()
	goods := testkit.Span(1, 25)
	edited := func(pattern, with string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			page := httptest.NewRecorder()
			testkit.PagedShop(10, goods...)(page, r)
			testkit.Body(regexp.MustCompile(pattern).ReplaceAllString(page.Body.String()+"</body></html>", with))(w, r)
		}
	}
	days := map[string]struct {
		site   http.HandlerFunc
		reason model.Reason
	}{
		"collapsed": {edited(`\d+원`, "0원"), model.ValuesChanged},
		"moved":     {edited(`(/good/\d+)`, "$1?ref=new"), model.KeysChanged},
		"short":     {edited(`.*Good 11<.*`, "Sorry, try again later."), model.CutShort},
		"broken":    {edited(`Good 15<.*`, "Goo"), model.CutShort},
		"rejected":  {edited(`<b>700원</b>`, ""), ""},
	}
	site, direct, split := testkit.NewSite(t), newProject(t), newCluster(t)
	text := `defaults: {mode: snapshot, pages: {start: 1}, items: "ul.goods > li", fields: {title: a, url: a@href, price: {select: b, type: int, required: true}}}`
	text += "\nsources:\n"
	for name := range days {
		site.Handle("/"+name, edited("^$", ""))
		text += fmt.Sprintf("  - {name: %[1]s, url: \"SITE/%[1]s?page={page}\"}\n", name)
	}
	direct.config(text, "SITE", site.URL)
	split.config(text, "SITE", site.URL)
	direct.sujip(0, "run")
	split.sujip(0, "crawl")
	split.load(0)

	for name, day := range days {
		site.Handle("/"+name, day.site)
	}
	want := comparableRuns(t, direct.sujip(1, "run", "--json").out)
	for _, run := range jsonLines[model.Run](t, split.sujip(1, "crawl", "--json").out) {
		same(t, run.Source+" is published", run.Status == "published", run.Source != "broken")
	}
	if got := comparableRuns(t, split.sujip(1, "load", "--json", "--idle", "0s").out); len(got) != len(days) || !reflect.DeepEqual(got, want) {
		t.Fatalf("run gave\n%+v\nand load gave\n%+v", want, got)
	}
	for _, run := range want {
		same(t, run.Source, run.Reason, days[run.Source].reason)
		same(t, "rows of "+run.Source, split.sql("SELECT count(*), sum(price) FROM "+run.Source), "25|32500")
	}
}

func TestMessagesMayComeTwiceAndInAnyOrder(t *testing.T) {
	c, _ := shopCluster(t, "append", 500)
	c.sujip(0, "crawl")
	records, completed := c.entries(recordsStream), c.entries(completedStream)
	same(t, "row_count", completed[0].Values["row_count"], any("500"))
	contains(t, records[2].Values["records"].(string), `[{"title":"Good 1","url":"http`, `"price":100}`)

	c.do("DEL", recordsStream)
	c.load(1, "--max-run", "1s")
	slices.Reverse(records)
	c.republish(recordsStream, slices.Concat(records[:2], records))
	same(t, "new", c.loadOne(model.OK).New, 500)

	c.republish(recordsStream, records)
	c.republish(completedStream, completed)
	same(t, "runs", len(c.load(0)), 0)
	same(t, "rows", c.count("shop"), 500)
	c.drained(0)
}

func TestALostMessageCannotEmptyASnapshot(t *testing.T) {
	c, _ := shopCluster(t, "snapshot", 500)
	c.sujip(0, "crawl")
	c.loadOne(model.OK)
	c.sujip(0, "crawl")
	c.do("XREADGROUP", "GROUP", "db-loaders", "gone", "STREAMS", recordsStream, ">")
	c.do("XDEL", recordsStream, c.entries(recordsStream)[3].ID)
	contains(t, c.loadOne(model.Partial, "--claim-after", "100ms").Problems[0].Message, "1 of the run's 3 messages")
	same(t, "rows", c.count("shop"), 500)
	c.drained(0)
}

func TestAnotherConsumersEntriesAreLeftUntilClaimAfter(t *testing.T) {
	c, _ := shopCluster(t, "upsert", 3)
	c.sujip(0, "crawl")
	c.do("XGROUP", "CREATE", recordsStream, "db-loaders", "0")
	c.do("XREADGROUP", "GROUP", "db-loaders", "slow", "COUNT", 1, "STREAMS", recordsStream, ">")
	c.load(1, "--max-run", "1s", "--claim-after", "1h")
	same(t, "rows", c.count("shop"), 0)
	c.loadOne(model.OK, "--claim-after", "500ms")
}

func TestTrimmingWaitsForEveryGroup(t *testing.T) {
	c, _ := shopCluster(t, "upsert", 3)
	c.do("XGROUP", "CREATE", recordsStream, "audit", "0", "MKSTREAM")
	c.sujip(0, "crawl")
	all := c.entries(recordsStream)
	c.loadOne(model.OK)
	same(t, "undelivered", len(c.entries(recordsStream)), len(all))
	c.do("XREADGROUP", "GROUP", "audit", "one", "STREAMS", recordsStream, ">")
	c.do("XACK", recordsStream, "audit", all[0].ID, all[2].ID)
	c.load(0)
	same(t, "oldest", c.entries(recordsStream)[0].ID, all[1].ID)
}

// stalled serves one page of goods, and never the second.
func stalled(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Get("page") == "1" {
		testkit.Body(testkit.Shop(1, 2))(w, r)
		return
	}
	<-r.Context().Done()
}

func TestADeadCrawlersRunsCloseAsInterrupted(t *testing.T) {
	t.Parallel()
	c, site := newCluster(t), testkit.NewSite(t).Handle("/", stalled)
	c.config(`defaults: {url: "SITE/?page={page}", pages: {start: 1}, FIELDS}`+"\nsources: [{name: a}, {name: b}]", "SITE", site.URL)
	crawler, loader := c.start("crawl", "--concurrency", "1"), c.start("load", "--json", "--idle", "1h")
	testkit.Until(t, "the first page's rows", func() bool { return c.count("a") == 2 })
	for _, command := range []string{"crawl", "run"} {
		contains(t, c.sujip(0, command, "b", "--json").out, `"reason":"already_running"`)
	}
	_ = crawler.Process.Kill()
	testkit.Until(t, "both runs to close", func() bool {
		return strings.Count(loader.out.String(), `"status":"interrupted","reason":"","attempts"`) == 2
	})
	_ = loader.Process.Signal(syscall.SIGTERM)
	same(t, "exit status", loader.wait().code, 1)
	same(t, "finished work", c.sql("SELECT count(_first_run) FROM a"), "2")
	c.drained(0)
}

func TestARunThatWaitsInRedisIsNotTakenForDead(t *testing.T) {
	c, _ := shopCluster(t, "append", 3)
	c.sujip(0, "crawl")
	last := c.entries(recordsStream)[2:]
	c.do("XDEL", recordsStream, last[0].ID)
	loader := c.start("load")
	testkit.Until(t, "the run to open", func() bool { return c.count("sujip_open_runs") == 1 })
	_ = loader.Process.Signal(syscall.SIGTERM)
	contains(t, loader.wait().err, "not yet complete for shop")
	c.sql("UPDATE sujip_sources SET lease_until_ms = 1")
	contains(t, c.sujip(0, "runs", "--json").out, `"status":"running"`)
	c.republish(recordsStream, last)
	same(t, "new", c.loadOne(model.OK).New, 3)
}

func TestRunsThatNeverStartAreRecorded(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.config(`sources: [{name: barred, url: "http://127.0.0.1:1/", terms: {allowed: false}, FIELDS}, {name: lost, url_sql: SELECT nothing, FIELDS}]`)
	c.sujip(1, "crawl")
	c.load(1)
	same(t, "runs", c.sql("SELECT source, status, reason FROM sujip_runs ORDER BY 1"), "barred|skipped|terms\nlost|failed|database")
	c.drained(0)
}

func TestADatabaseOutageIsNotTheEntrysFault(t *testing.T) {
	t.Parallel()
	c, site := newCluster(t), testkit.NewSite(t).Page("/", testkit.Shop(1, 2))
	const shop = "sources: [{name: shop, url: SITE/, mode: new, FIELDS}]"
	c.write("broken.db", strings.Repeat("not a database ", 100))
	c.config("database: broken.db\n"+shop, "SITE", site.URL)
	c.sujip(1, "load", "--idle", "0s")
	c.sujip(0, "crawl")
	contains(t, c.sujip(1, "load", "--idle", "0s", "--max-run", "1s").err, "waiting for the database")
	c.config(shop, "SITE", site.URL)
	c.loadOne(model.OK)
	c.drained(0)
}

func TestAFullRedisCanBeDrained(t *testing.T) {
	c, _ := shopCluster(t, "upsert", 3)
	c.sujip(0, "crawl")
	c.add(recordsStream, "source", "nobody")
	c.do("CONFIG", "SET", "maxmemory", 1)
	c.load(1)
	same(t, "rows", c.count("shop"), 3)
	c.drained(1)
}

func TestNothingExitsZeroWithoutRedis(t *testing.T) {
	c, site := shopCluster(t, "upsert", 3)
	commands := [][]string{{"crawl"}, {"crawl", "--enqueue"}, {"load"}, {"worker"}, {"run"}}
	check := func(advice string) {
		for _, command := range commands {
			got := c.sujip(1, command...)
			if contains(t, got.out+got.err, advice); strings.Contains(got.out+got.err, redisPassword) {
				t.Errorf("%s showed the password: %v", command, got)
			}
		}
	}
	c.do("CONFIG", "SET", "requirepass", "another")
	check("check the user and password")
	c.redis.Kill()
	check("that the server is running")
	same(t, "requests", len(site.Requests()), 0)

	c.project.config("sources: [{name: shop, url: SITE/, FIELDS}]", "SITE", site.URL, "FIELDS", testkit.ShopFields)
	for _, command := range commands[:4] {
		contains(t, c.sujip(2, command...).err, "add `redis:")
	}
}

func TestACooldownHoldsForEveryProcess(t *testing.T) {
	c, site := shopCluster(t, "upsert", 3)
	site.Handle("/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	for _, command := range []string{"crawl", "crawl", "run"} {
		contains(t, c.sujip(1, command, "--json").out, `"reason":"rate_limited"`)
	}
	same(t, "requests", len(site.Requests()), 1)
}

func TestLoadSendsAlerts(t *testing.T) {
	t.Parallel()
	c, hook := newCluster(t), &webhook{}
	c.config("alerts: {webhook: SITE/hook}\n"+news, "MODE", "", "SITE", testkit.NewSite(t).Handle("/hook", hook.serve).URL)
	c.complete("empty", 0)
	c.loadOne(model.Suspect)
	contains(t, fmt.Sprint(hook.take(0)), "press-room", "no_items")
	c.load(0)
	same(t, "alerts from the next loader", len(hook.take(0)), 0)
}

func TestARunThatTheDatabaseRefusesFailsAndFreesItsSource(t *testing.T) {
	c, site := shopCluster(t, "append", 1)
	c.sujip(0, "crawl")
	c.loadOne(model.OK)
	c.sql("CREATE TRIGGER picky BEFORE INSERT ON shop WHEN new.price = 200 BEGIN SELECT RAISE(ABORT, 'not that one'); END")
	for _, good := range []int{2, 3} {
		site.Page("/", testkit.Shop(good))
		c.sujip(0, "crawl")
	}
	runs := c.load(1)
	contains(t, fmt.Sprint(runs[0]), "failed database", "not that one")
	same(t, "rows", c.sql("SELECT title FROM shop"), "Good 1\nGood 3")
	c.drained(1)
}
