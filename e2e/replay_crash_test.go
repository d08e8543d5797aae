//go:build unix

package e2e

import (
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

func TestAKilledReplayOrUndoIsWholeOrNothing(t *testing.T) {
	t.Parallel()
	testkit.Slow(t)
	const rows = 1500
	const shop = `sources: [{name: shop, url: SITE/, items: "ul.goods > li", fields: {url: a@href, title: TITLE}}]`
	p, site, random := newProject(t), testkit.NewSite(t).Page("/", testkit.Shop(testkit.Span(1, rows)...)), rand.New(rand.NewPCG(2, 7))
	p.keeping(site, shop, "TITLE", "b")
	p.run(model.OK)
	p.keeping(site, shop, "TITLE", "a")
	mended := func() string { return p.sql("SELECT count(*) FROM shop WHERE title LIKE 'Good%'") }
	steps := []struct {
		command, before, after string
		span                   time.Duration
	}{{"replay", "0", fmt.Sprint(rows), 0}, {"undo", fmt.Sprint(rows), "0", 0}}
	for round, killed := 0, 0; killed < *kills/2 && !t.Failed(); round++ {
		step := &steps[round%2]
		if step.span > 0 {
			victim := p.start(step.command, "shop", "--write")
			time.Sleep(time.Duration(random.Int64N(int64(step.span))))
			if _ = victim.Process.Kill(); victim.wait().code == -1 {
				killed++
			}
		}
		if mended() == step.before {
			began := time.Now()
			p.sujip(0, step.command, "shop", "--write")
			step.span = time.Since(began)
		}
		same(t, "mended rows after "+step.command, mended(), step.after)
		same(t, "changes", p.sql("SELECT count(*) FROM sujip_changes"), fmt.Sprint(rows*(round+1)))
		same(t, "integrity", p.sql("PRAGMA integrity_check"), "ok")
	}
	same(t, "runs left open, and sources taken for broken", p.sql("SELECT (SELECT count(*) FROM sujip_open_runs), sum(broken) FROM sujip_sources"), "0|0")
	t.Logf("%s replays were interrupted", p.sql("SELECT count(*) FROM sujip_runs WHERE status = 'interrupted'"))
}

func TestAKilledRunLeavesPagesThatCanBeRead(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t)
	p.keeping(site, `sources: [{name: shop, url: "SITE/?page={page}", pages: {start: 1}, FIELDS}]`)
	asked := stalling(site)
	running := p.start("run")
	<-asked
	_ = running.Process.Kill()
	running.wait()
	site.Handle("/", testkit.PagedShop(2, 9))
	p.run(model.OK)
	contains(t, p.keptText(), "Good 4", "Good 9")
}

func TestARefreshGoesOnWhereItStopped(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), storySite(t, testkit.Span(1, 6)...)
	configure := func(detail string) {
		p.config(newsSource, "SITE", site.URL, "FIELDS", testkit.ShopFields, "DETAIL", detail)
	}
	configure("writer: .desk")
	p.run(model.OK)
	configure("writer: .by")
	asked := make(chan struct{})
	tell := sync.OnceFunc(func() { close(asked) })
	site.Page("/", testkit.Shop(1)).Handle("/good/6", testkit.Status(http.StatusNotFound)).Handle("/good/4", func(_ http.ResponseWriter, r *http.Request) {
		tell()
		<-r.Context().Done()
	})
	running := p.start("run", "--refresh")
	<-asked
	if err := running.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	running.wait()
	site.Handle("/good/4", story).Forget()
	p.run(model.OK, "--refresh")
	same(t, "requests", strings.Join(site.Requests(), " "), "/ /good/4 /good/5 /good/6")
	same(t, "writers", p.column("news", "writer"), "Writer 1,Writer 2,Writer 3,Writer 4,Writer 5,Desk 6")
	site.Forget()
	same(t, "rows of the next refresh", p.run(model.OK, "--refresh").Unchanged, 5)
	same(t, "its requests", len(site.Requests()), 6)
}
