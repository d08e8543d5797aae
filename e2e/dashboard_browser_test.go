package e2e

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"sujip/internal/testkit"
)

// startDemo runs `sujip demo` in a folder of its own, while its usual port is taken.
func startDemo(t *testing.T) (*project, *served) {
	if taken, err := net.Listen("tcp", "127.0.0.1:8080"); err == nil { // or else by somebody else
		defer taken.Close()
	}
	p := newProject(t)
	p.env = append(p.env, "TMPDIR="+p.dir)
	s := &served{process: p.start("demo"), t: t}
	s.logs("msg=serving")
	testkit.Until(t, "the dashboard's address", func() bool { return strings.Contains(s.out.String(), "Ctrl+C") })
	s.url = regexp.MustCompile(`The dashboard is at (\S+)`).FindStringSubmatch(s.out.String())[1]
	return p, s
}

func TestDashboardInChromium(t *testing.T) {
	t.Parallel()
	browser := startChromium(t)
	p, demo := startDemo(t)

	t.Run("every page fits a phone", func(t *testing.T) { everyPageFits(newTab(t, browser, "ko-KR"), demo) })
	t.Run("from a search to a chart, without script", func(t *testing.T) { searchWithoutScript(newTab(t, browser, "en"), demo) })
	t.Run("the posting form", func(t *testing.T) { registerPostings(newTab(t, browser, "en"), demo) })
	t.Run("a proposed repair", func(t *testing.T) { repairTheDemo(newTab(t, browser, "en"), demo) })
	t.Run("login and live progress", func(t *testing.T) { watchARun(newTab(t, browser, "en")) })

	same(t, "the demo's exit status", demo.stop().code, 0)
	left, _ := os.ReadDir(p.dir)
	same(t, "files left", len(left), 0)
}

func everyPageFits(b *tab, demo *served) {
	b.do(chromedp.EmulateViewport(360, 740))
	for _, path := range []string{
		"/", "/sources/concerts", fmt.Sprint("/runs/", demo.source("concerts").LastRun.ID), "/tables", "/tables/newsroom",
		"/tables/prices/rows/1", "/reports", "/reports/morning", "/postings", "/add", "/nothing",
	} {
		b.do(chromedp.Navigate(demo.url + path))
		b.shows(".top nav", "현황")
		same(b.t, path+" overflows", b.value("document.documentElement.scrollWidth > innerWidth"), "false")
		same(b.t, path+" has broken pictures", b.value("[...document.images].some(i => !i.naturalWidth)"), "false")
	}
	for scheme, dark := range map[string]string{"light": "false", "dark": "true"} {
		b.check(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		}))
		same(b.t, "dark in "+scheme, b.value(`getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128`), dark)
	}
}

func searchWithoutScript(b *tab, demo *served) {
	b.check(chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}))
	b.do(chromedp.Navigate(demo.url))
	same(b.t, "marks", b.value(`["a", ".suspect"].map(s => document.querySelectorAll("#source-prices .strip " + s).length)`), "30,1")
	b.follow("#source-prices .last small a")
	b.do(chromedp.SendKeys(chromedp.CSS("[name=q]"), "나래"))
	b.follow(".search button")
	same(b.t, "rows", b.value(`document.querySelectorAll("tbody tr").length`), "1")
	b.follow("tbody th a")
	b.shows("h1", "나래")
	same(b.t, "days on the axis", b.value(`new Set([...document.querySelectorAll(".plot .time")].map(e => e.textContent)).size`), "4")
	same(b.t, "the line spans the chart", b.value(`(box => box.width > 99 && box.height > 30)(document.querySelector(".plot .line").getBBox())`), "true")

	b.follow(".below a")
	b.follow("[data-stay] button")
	same(b.t, "after run now", b.value("location.pathname"), "/sources/prices")
	testkit.Until(b.t, "a 31st run", func() bool { return strings.Contains(demo.page("/sources/prices"), "Next page") })
}

func registerPostings(b *tab, demo *served) {
	submit := func(sample string) {
		b.do(chromedp.Navigate(demo.url + "/postings"))
		b.follow(".samples a[href$=" + sample + "]")
		b.follow("button.primary")
	}
	submit("backend")
	b.shows(".prose", "PostgreSQL 스키마 설계")

	submit("all-openings")
	b.shows("legend", "2 postings")
	b.do(chromedp.Click(chromedp.CSS(".choice:last-child")))
	b.follow("button.primary")
	b.shows("h1", "데이터 엔지니어")
	text := b.value(`document.querySelector(".text").textContent`)

	submit("members-only")
	b.shows(".form [role=alert]", "paste its text below")
	b.do(chromedp.WaitVisible(chromedp.CSS("#paste textarea")), chromedp.SetValue(chromedp.CSS("#paste textarea"), text),
		chromedp.SetValue(chromedp.CSS("[name=profile]"), "Airflow로 배치 작업을 운영했습니다"))
	b.follow("button.primary")
	b.shows(".facts", "/members-only")
	b.shows("#strategy", "Airflow로 배치 작업을 운영했습니다")
	b.follow(".above a")
	same(b.t, "stored postings", b.value(`document.querySelectorAll(".entries li").length`), "3")
}

// repairTheDemo does as the pages say.
func repairTheDemo(b *tab, demo *served) {
	b.do(chromedp.Navigate(demo.url))
	b.shows("h1", "1 source needs attention")
	b.shows(".trouble a", "proposed repair")
	b.follow(".trouble a")
	b.shows(".diff .removed", "ul.shows > li")
	b.shows("#evidence", "겨울밤의 첼로")
	doubted := b.value("location.pathname")
	b.follow("#repair .primary")
	b.shows("h1", "OK")
	b.follow(".brand")
	b.shows("h1", "Every source is healthy")
	showsNone(b.t, demo.page(doubted), "Proposed repair", "/accept")
}

func watchARun(b *tab) {
	const token = "hush-1234-hush-1234"
	held, release := heldShop(b.t)
	p := newProject(b.t)
	p.config("server: {token: "+token+"}\nsources: [{name: shop, url: SITE/, FIELDS}]", "SITE", held.URL, "FIELDS", testkit.ShopFields)
	s := p.serve()

	b.do(chromedp.Navigate(s.url+"/?q=shop"), chromedp.Focus(chromedp.CSS("#token")))
	b.check(chromedp.RunResponse(b.ctx, chromedp.KeyEvent(token+"\r")))
	b.shows("h1", "Ready for the first run")
	b.value("window.unmoved = true")
	for presses := 0; b.value("document.activeElement.ariaLabel") != "Run now: shop"; presses++ {
		if b.do(chromedp.KeyEvent("\t")); presses > 20 {
			b.t.Fatal("the keyboard does not reach the button")
		}
	}
	b.do(chromedp.KeyEvent("\r"))
	b.shows("#source-shop .pill", "Running")
	b.shows("#source-shop .last", "0 of 1 pages")
	s.want(http.StatusConflict, "POST /api/sources/shop/runs", "", "Authorization", "Bearer "+token)
	release()
	b.shows("#source-shop .pill", "OK")
	same(b.t, "without a reload", b.value("[window.unmoved, location.search, document.activeElement.ariaLabel]"), "true,?q=shop,Run now: shop")

	s.stop()
	b.value(`document.dispatchEvent(new Event("visibilitychange"))`) // as on coming back to the tab
	b.shows("#offline", "does not answer")
}
