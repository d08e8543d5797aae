package browser

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/testkit"
)

func TestAPageIsStoppedAtItsLimit(t *testing.T) {
	needBrowser(t)
	r := ownRig(t, config.Network{MaxBody: 200 << 10})
	read := func(limit time.Duration, script, wait string) reading {
		tab, err := r.Open(t.Context(), r.session(), Request{URL: serve(t, "", script), Recipe: config.Browser{Wait: wait}})
		if err != nil {
			t.Fatal(err)
		}
		defer tab.Close()
		tab.clock.limit, tab.limits.PageTimeout = limit, limit
		_, err = tab.Read(t.Context(), nil)
		return reading{err: err}
	}
	read(time.Second, "for (;;) {}", "").fails(t, model.Timeout, "still running")
	read(time.Second, "for (;;) alert(1)", "").fails(t, model.Timeout, "")
	read(time.Second, "", "#never").fails(t, model.Timeout, "`network.page_timeout`")
	read(time.Second, "setInterval(() => add(1), 10)", "").fails(t, model.Timeout, "`network.page_timeout`")
	read(time.Minute, "setInterval(() => add('long '.repeat(9000)), 10)", "").fails(t, model.TooLarge, "`network.max_body`")
	read(time.Minute, "for (let i = 0; i < 1100; i++) fetch('/?' + i)", "").fails(t, model.TooLarge, "requests")
	if runtime.GOOS == "linux" {
		// The page stops by itself at 1.5 GB, so that a broken limit costs only this test.
		read(time.Minute, "const kept = []; while (kept.length < 30) kept.push(new Uint8Array(5e7).fill(1)); window.kept = kept", "#never").fails(t, model.Browser, "memory")
	}
	r.read(t, r.session(), Request{URL: serve(t, "", "add(1)")}).gives(t, "1")
}

func (r *rig) process() *process {
	r.Browser.mu.Lock()
	defer r.Browser.mu.Unlock()
	return r.current
}

// It sets TMPDIR, and so runs alone.
func TestTheLifeOfTheProcess(t *testing.T) {
	testkit.Program(t, "chromium")
	temp := t.TempDir()
	if err := errors.Join(os.Chmod(temp, 0o711), os.Chmod(filepath.Dir(temp), 0o711)); err != nil { // for the user that root runs it as
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", temp)
	left := func() int {
		entries, _ := os.ReadDir(temp)
		return len(entries)
	}
	killed := filepath.Join(temp, "sujip-browser-killed")
	if err := errors.Join(os.MkdirAll(filepath.Join(killed, profileName), 0o700), os.WriteFile(filepath.Join(killed, lockName), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	r := ownRig(t, config.Network{})
	r.maxPages = 2
	site := testkit.NewSite(t).Page("/", app("", "add(document.cookie || 'new'); document.cookie = 'been=here'")).Page("/hang", app("", "fetch('/hung')"))
	run := r.session()
	r.read(t, run, Request{URL: site.URL}).gives(t, "new")
	same(t, "folders, once the killed process's is swept", left(), 1)

	crashed := r.process()
	go func() {
		for len(site.Requests()) < 3 && t.Context().Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
		_ = crashed.cdp.Process().Kill()
	}()
	r.read(t, run, Request{URL: site.URL + "/hang", Recipe: config.Browser{Wait: "#never"}}).fails(t, model.Browser, "the browser stopped")
	r.read(t, run, Request{URL: site.URL}).gives(t, "been=here")

	worn := r.process()
	r.read(t, run, Request{URL: site.URL}).gives(t, "been=here")
	same(t, "a process that has opened its pages is stopped", worn.ctx.Err(), context.Canceled)

	r.idleLife = time.Millisecond
	r.read(t, run, Request{URL: site.URL}).gives(t, "been=here")
	testkit.Until(t, "the idle browser to go", func() bool { return left() == 0 })
}

func TestABrowserThatCannotStartIsExplained(t *testing.T) {
	r, url := ownRig(t, config.Network{}), serve(t, "", "")
	t.Setenv("SUJIP_BROWSER", filepath.Join(t.TempDir(), "nothing"))
	r.read(t, r.session(), Request{URL: url}).fails(t, model.Browser, "install one")
	t.Setenv("SUJIP_BROWSER", testkit.Program(t, "false"))
	r.read(t, r.session(), Request{URL: url}).fails(t, model.Browser, "did not start")
}

func TestNoHostTakesEveryTab(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s tabLimit
		free := func(group string) bool {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			return s.acquire(ctx, group) == nil
		}
		for _, host := range []string{"a", "b"} {
			for i := range maxPerGroup + 1 {
				same(t, "a tab for "+host, free(host), i < maxPerGroup)
			}
		}
		same(t, "a ninth tab", free("c"), false)
		time.AfterFunc(time.Millisecond, func() { s.release("a") })
		same(t, "a tab that is given back", free("c"), true)
	})
}
