//go:build unix

package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

var kills = flag.Int("kills", 20, "how often TestAKillAtAnyMomentLosesAndDoublesNothing kills sujip")

const killedSources = `
defaults: {url: "SITE/?page={page}", pages: {start: 1}, FIELDS}
sources:
  - {name: upserted, after_sql: ["INSERT INTO seen SELECT _source, _id FROM upserted WHERE _source = :source AND _first_run > :last_run"]}
  - {name: added, mode: new, after_sql: ["INSERT INTO seen SELECT _source, _id FROM added WHERE _source = :source AND _first_run > :last_run"]}
  - {name: appended, mode: append, after_sql: ["INSERT INTO seen SELECT _source, _id FROM appended WHERE _source = :source AND _first_run > :last_run"]}
  - {name: replaced, mode: snapshot}
`

func TestAKillAtAnyMomentLosesAndDoublesNothing(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	const listed, fresh, pageSize = 120, 45, 20
	p, site, random := newProject(t), testkit.NewSite(t), rand.New(rand.NewPCG(3, 14))
	p.config(killedSources, "SITE", site.URL, "FIELDS", testkit.ShopFields)
	p.sql("CREATE TABLE seen (source TEXT, id INTEGER)")
	show := func(newest int) {
		goods := testkit.PagedShop(pageSize, testkit.Span(newest, newest-listed+1)...)
		site.Handle("/", func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(8 * time.Millisecond) // so that a run lasts long enough to store something on its way
			goods(w, r)
		})
	}
	wholeRun := func() time.Duration {
		began := time.Now()
		p.sujip(0, "run")
		return time.Since(began)
	}

	newest := listed
	show(newest)
	span := wholeRun()
	for killed := 0; killed < *kills && !t.Failed(); {
		newest += fresh
		show(newest)
		victim := p.start("run")
		time.Sleep(time.Duration(random.Int64N(int64(span))))
		_ = victim.Process.Kill()
		if victim.wait().code == -1 {
			killed++
		}
		same(t, "integrity", p.sql("PRAGMA integrity_check"), "ok")
		same(t, "the snapshot, old or new", p.sql("SELECT count(*), max(price) - min(price) FROM replaced"), fmt.Sprint(listed, "|", 100*(listed-1)))

		span = wholeRun()
		whole := fmt.Sprint(newest, "|", newest, "|", newest, "|", 100*newest*(newest+1)/2)
		for _, table := range []string{"upserted", "added"} {
			same(t, table, p.sql("SELECT count(*), count(DISTINCT url), count(_first_run), sum(price) FROM "+table), whole)
		}
		same(t, "the snapshot", p.sql("SELECT count(*), max(price) FROM replaced"), fmt.Sprint(listed, "|", 100*newest))
		same(t, "runs appended in part", p.sql(fmt.Sprint("SELECT _run FROM appended GROUP BY _run HAVING count(*) <> ", listed)), "")
		rows := p.sql("SELECT (SELECT count(*) FROM upserted) + (SELECT count(*) FROM added) + (SELECT count(*) FROM appended)")
		same(t, "rows seen by after_sql", p.sql("SELECT count(*), count(DISTINCT source || id) FROM seen"), rows+"|"+rows)
		same(t, "runs left open", p.sql("SELECT count(*) FROM sujip_runs WHERE status NOT IN ('ok', 'interrupted')"), "0")
	}
	t.Logf("%d kills left %s runs interrupted", *kills, p.sql("SELECT count(*) FROM sujip_runs WHERE status = 'interrupted'"))
}

// stalling serves a list whose third page never comes, and tells when it was asked for.
func stalling(site *testkit.Site) <-chan struct{} {
	asked, goods := make(chan struct{}), testkit.PagedShop(2, testkit.Span(1, 6)...)
	tell := sync.OnceFunc(func() { close(asked) })
	site.Handle("/", func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.RawQuery, "=3") {
			goods(w, r)
			return
		}
		tell()
		<-r.Context().Done()
	})
	return asked
}

func TestASignalStoresWhatIsInHand(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		p, site := newProject(t), testkit.NewSite(t)
		p.config(`sources: [{name: shop, url: "SITE/?page={page}", pages: {start: 1}, FIELDS}]`, "SITE", site.URL, "FIELDS", testkit.ShopFields)
		asked := stalling(site)
		running := p.start("run", "--json")
		<-asked
		same(t, "a second run", p.run(model.Skipped).Reason, model.AlreadyRunning)
		if err := running.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		same(t, "exit status", running.wait().code, 1)
		contains(t, running.wait().out, `"status":"interrupted"`, `"new":4`)
		same(t, "rows", p.sql("SELECT count(*) FROM shop"), "4")
	}
}

func TestADeadRunIsListedAsInterrupted(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t)
	p.config(`sources: [{name: shop, url: "SITE/?page={page}", pages: {start: 1}, FIELDS}]`, "SITE", site.URL, "FIELDS", testkit.ShopFields)
	asked := stalling(site)
	running := p.start("run")
	<-asked
	contains(t, p.sujip(0, "runs").out, "running")
	_ = running.Process.Kill()
	running.wait()
	contains(t, p.sujip(0, "runs").out, "interrupted", "the process died")
}
