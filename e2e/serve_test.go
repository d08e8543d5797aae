package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

// yearly is a schedule whose time does not come during a test, but for one second in four years.
const yearly = `schedule: "7 4 29 2 *"`

// shopAt returns a line of `sources` that reads testkit.Shop.
func shopAt(name, url string, keys ...string) string {
	return fmt.Sprintf("- {name: %s, url: %q, %s}\n", name, url, strings.Join(append(keys, testkit.ShopFields), ", "))
}

// heldShop serves a shop whose answers wait until release is called.
func heldShop(t testing.TB) (site *testkit.Site, release func()) {
	released := make(chan struct{})
	site = testkit.NewSite(t).Handle("*", func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-released:
			testkit.Body(testkit.Shop(1, 2))(w, r)
		case <-r.Context().Done():
		}
	})
	return site, sync.OnceFunc(func() { close(released) })
}

func awaitRequests(t testing.TB, site *testkit.Site, n int) {
	t.Helper()
	testkit.Until(t, fmt.Sprint(n, " requests to the site"), func() bool { return len(site.Requests()) >= n })
}

func (s *served) stop() result {
	s.t.Helper()
	if err := s.Process.Signal(syscall.SIGTERM); err != nil {
		s.t.Fatal(err)
	}
	return s.wait()
}

func TestServeCatchesUpOnceAndNoCallWaitsForTheRun(t *testing.T) {
	t.Parallel()
	site, release := heldShop(t)
	p := newProject(t)
	p.config("timezone: Asia/Seoul\nsources:\n" + shopAt("shop", site.URL+"/", yearly) +
		shopAt("patient", site.URL+"/patient", yearly, "catch_up: false") + shopAt("manual", site.URL+"/manual"))
	s := p.serve()
	if source := s.source("shop"); !source.Running || source.LastRun != nil {
		t.Errorf("at start: %+v", source)
	}
	contains(t, s.want(http.StatusConflict, "POST /api/sources/shop/runs", ""), `"code":"already_running"`)
	release()
	same(t, "new rows", s.finished("shop").New, 2)
	same(t, "next run", s.source("shop").NextRun.Format("01-02T15:04Z07:00"), "02-28T19:07Z")
	same(t, "next run without a schedule", s.source("manual").NextRun, nil)
	same(t, "exit status", s.stop().code, 0)

	s = p.serve()
	same(t, "running after a restart", s.source("shop").Running, false)
	s.want(http.StatusAccepted, "POST /api/sources/manual/runs", "")
	s.finished("manual")
	s.stop()
	same(t, "requests", fmt.Sprint(site.Requests()), "[/ /manual]")

	p.sql("UPDATE sujip_runs SET started_ms = started_ms - 9 * 365 * 86400000")
	same(t, "the run for two missed times", p.serve().finished("shop").Unchanged, 2)
	same(t, "requests", fmt.Sprint(site.Requests()), "[/ /manual /]")
}

func TestServeStopsCleanlyAndTakesTheRunUpAgain(t *testing.T) {
	t.Parallel()
	site, release := heldShop(t)
	p := newProject(t)
	p.config("sources:\n" + shopAt("shop", site.URL+"/", yearly) + shopAt("queued", site.URL+"/queued", yearly))
	s := p.serve("--concurrency", "1")
	awaitRequests(t, site, 1)
	same(t, "both count as running", s.source("shop").Running && s.source("queued").Running, true)
	// Past its time limit the process would exit with 1.
	same(t, "exit status", s.stop().code, 0)
	same(t, "runs", p.sql("SELECT source, status FROM sujip_runs"), "shop|interrupted")

	release()
	s = p.serve()
	same(t, "shop", s.finished("shop").Status, model.OK)
	same(t, "queued", s.finished("queued").Status, model.OK)
}

func TestServeKnowsOfAnotherProcessesRun(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	site, release := heldShop(t)
	p := newProject(t)
	p.config("sources:\n" + shopAt("shop", site.URL+"/"))
	s, other := p.serve(), p.start("run")
	awaitRequests(t, site, 1)
	same(t, "running", s.source("shop").Running, true)
	s.want(http.StatusConflict, "POST /api/sources/shop/runs", "")

	if err := other.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	other.wait()
	same(t, "running once its process is dead", s.source("shop").Running, false)
	same(t, "the dead run", s.finished("shop").Status, model.Interrupted)
	release()
	p.run(model.OK)
	same(t, "the other process's next run", s.finished("shop").Status, model.OK)
}

func TestServeReloadsIncludedFilesAndOutlivesABrokenConfig(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	site := testkit.NewSite(t).Page("*", testkit.Shop(1))
	p := newProject(t)
	const head = "include: [sources/*.yaml]\n"
	p.config(head)
	p.write("sources/a.yaml", shopAt("a", site.URL+"/a", `schedule: "@every 1s"`))
	s := p.serve()

	p.write("sources/b.yaml", "- {name: b, urll: x}")
	s.logs("b.yaml:1")
	contains(t, s.want(http.StatusOK, "GET /metrics", ""), "\nsujip_config_ok 0\n")
	site.Forget()
	awaitRequests(t, site, 2)

	p.write("sources/b.yaml", shopAt("b", site.URL+"/b", yearly))
	same(t, "the new source", s.finished("b").Status, model.OK)
	s.logs("the config was reloaded")
	contains(t, s.want(http.StatusOK, "GET /metrics", ""), "\nsujip_config_ok 1\n")

	if err := os.Remove(filepath.Join(p.dir, "sources", "a.yaml")); err != nil {
		t.Fatal(err)
	}
	testkit.Until(t, "the source to go", func() bool { return s.source("a").Name == "" })
	s.want(http.StatusNotFound, "POST /api/sources/a/runs", "")
	contains(t, s.want(http.StatusOK, "GET /api/runs?source=a", ""), `"source":"a"`)

	p.config(head + "database: other.db\n")
	s.logs("takes a restart")
}

func TestAReloadKeepsAHostsBudgetAndTakesANewToken(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	site, release := heldShop(t)
	site.Page("/b", testkit.Shop(1))
	p := newProject(t)
	first := "sources:\n" + shopAt("a", site.URL+"/a", yearly)
	p.config(first)
	s := p.serve()
	awaitRequests(t, site, 1)
	// The host's one slot is held under the old config, so b waits for it until its time is up.
	p.config("agent: renamed\n" + first + shopAt("b", site.URL+"/b", yearly, "timeout: 1s"))
	same(t, "b, while a holds the host", s.finished("b").Reason, model.Timeout)
	same(t, "requests", fmt.Sprint(site.Requests()), "[/a]")
	release()
	same(t, "a", s.finished("a").Status, model.OK)

	const token = "k3y-0f-the-h0use-7777"
	p.config("server: {token: " + token + "}\n" + first)
	testkit.Until(t, "the token to count", func() bool { return s.call("GET /api/sources", "").status == http.StatusUnauthorized })
	s.want(http.StatusOK, "GET /api/sources", "", "Authorization", "Bearer "+token)
	s.want(http.StatusOK, "GET /healthz", "")
	if log := s.stop().err; strings.Contains(log, token) {
		t.Errorf("the token is in the log:\n%s", log)
	}
}

func TestServeRefusesToStart(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	contains(t, p.sujip(2, "serve").err, "there is no config")
	p.config("")
	contains(t, p.sujip(2, "serve", "--listen", ":0").err, "needs a token")
	contains(t, p.sujip(2, "serve", "--listen", "8080").err, "give a host and a port")
	contains(t, p.sujip(1, "serve", "--listen", strings.TrimPrefix(testkit.NewSite(t).URL, "http://")).err, "choose another address")
	if _, err := os.Stat(filepath.Join(p.dir, "sujip.db")); err == nil {
		t.Error("a refused start made a database")
	}
}
