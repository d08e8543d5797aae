package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

// scriptedShop returns an empty shop whose script can show(from, to) goods, in place of those that are there.
func scriptedShop(html, script string) string {
	return testkit.ShopPage("") + html + `<script>
		const goods = document.querySelector('ul.goods');
		const show = (from, to) => {
			goods.innerHTML = '';
			for (let n = from; n <= to; n++) goods.innerHTML += '<li style="height:400px"><a href="/good/' + n + '">Good ' + n + '</a> <b>' + 100 * n + '원</b></li>';
		};` + script + `</script>`
}

func browserProject(t *testing.T) *project {
	testkit.Program(t, "chromium")
	t.Parallel()
	p := newProject(t)
	// Under root, the browser runs as nobody, and takes /tmp if it cannot reach TMPDIR.
	if err := errors.Join(os.Chmod(p.dir, 0o711), os.Chmod(filepath.Dir(p.dir), 0o711)); err != nil {
		t.Fatal(err)
	}
	p.env = append(p.env, "TMPDIR="+p.dir)
	return p
}

func TestAScrollThatIsCutShortRemovesNothing(t *testing.T) {
	p := browserProject(t)
	site := testkit.NewSite(t).Page("/more", "").Page("/", scriptedShop("", `
		let last = 3, busy = false; show(1, 3);
		onscroll = async () => {
			if (busy || last == 9 || innerHeight + scrollY < document.body.scrollHeight - 50) return;
			busy = true;
			if ((await fetch('/more?after=' + last)).ok) { goods.style.paddingTop = last * 400 + 'px'; show(last + 1, last += 3); busy = false }
		}`))
	configure := func(scrolls string) {
		p.config(`sources: [{name: shop, url: SITE/, mode: snapshot, browser: {steps: [{scroll: TIMES}]}, items: li, fields: {url: a@href, title: a, rank: {auto: position}}}]`,
			"SITE", site.URL, "TIMES", scrolls)
	}
	configure("9")
	p.run(model.OK)
	const whole = "SELECT count(*) FROM shop WHERE title = 'Good ' || rank"
	same(t, "rows in their places", p.sql(whole), "9")

	configure("1")
	same(t, "reason", p.run(model.Partial).Reason, model.PageLimit)
	configure("9")
	site.Handle("/more", testkit.Status(http.StatusBadGateway))
	contains(t, fmt.Sprint(p.run(model.Partial).Problems), "/more failed", "502")
	same(t, "rows that are kept", p.sql(whole), "9")
}

func TestPagesByButtonWithRenderedDetails(t *testing.T) {
	p := browserProject(t)
	site := testkit.NewSite(t).
		Page("/", scriptedShop("<button id=next>Next</button>", `let last = 2; show(1, 2); next.onclick = () => { show(last + 1, last += 2); next.disabled = last == 4 }`)).
		Page("/good/1", `<iframe src="/good/framed"></iframe>`).
		Page("*", `<body><script>document.body.innerHTML = '<h1>' + location.pathname + '</h1>'</script>`)
	p.config(`sources: [{name: shop, url: SITE/, FIELDS, pages: {click: "#next", max: 2}, detail: {browser: true, frame: iframe, fields: {path: h1}}}]`,
		"SITE", site.URL, "FIELDS", testkit.ShopFields)
	p.run(model.OK)
	same(t, "rows", p.sql("SELECT price, path FROM shop ORDER BY price"), "100|/good/framed\n200|/good/2\n300|/good/3\n400|/good/4")
	left, _ := filepath.Glob(filepath.Join(p.dir, "*[bB]rowser*"))
	same(t, "folders left", len(left), 0)
}

func TestTrySavesAScreenshotOfAPageWithNoItems(t *testing.T) {
	p := browserProject(t)
	site := testkit.NewSite(t).Page("/", scriptedShop("", ""))
	p.config(`sources: [{name: shop, url: SITE/, FIELDS, browser: true}, {name: plain, url: SITE/, FIELDS}]`, "SITE", site.URL, "FIELDS", testkit.ShopFields)
	contains(t, p.sujip(2, "try", "plain", "--screenshot", "shot.png").err, "has no `browser`")
	contains(t, p.sujip(1, "try", "shop", "--screenshot", "shot.png").err, "No items", "shot.png")
	shot, _ := os.ReadFile(filepath.Join(p.dir, "shot.png"))
	same(t, "type", http.DetectContentType(shot), "image/png")
}

func TestTheBrowserDiesWithSujip(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it finds processes through /proc")
	}
	p := browserProject(t)
	site := testkit.NewSite(t).Page("/", scriptedShop("", `const x = new XMLHttpRequest(); x.open('GET', '/spinning', false); x.send(); for (;;) {}`))
	p.config(`sources: [{name: shop, url: SITE/, FIELDS, browser: true}]`, "SITE", site.URL, "FIELDS", testkit.ShopFields)
	browsing := func() bool {
		commands, _ := filepath.Glob("/proc/*/cmdline")
		return slices.ContainsFunc(commands, func(path string) bool {
			command, _ := os.ReadFile(path)
			return strings.Contains(string(command), filepath.Join(p.dir, "sujip-browser-"))
		})
	}
	for _, signal := range []os.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		site.Forget()
		run := p.start("run")
		testkit.Until(t, "the page's script", func() bool { return slices.Contains(site.Requests(), "/spinning") })
		same(t, "the browser is found", browsing(), true)
		if err := run.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		run.wait()
		testkit.Until(t, "the browser to die", func() bool { return !browsing() })
	}
	left, _ := filepath.Glob(filepath.Join(p.dir, "sujip-browser-*"))
	same(t, "folders left, the killed run's included", len(left), 0)
}
