package e2e

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

func TestEditingInChromium(t *testing.T) {
	t.Parallel()
	browser := startChromium(t)
	for name, test := range map[string]func(*tab){
		"adding": addByPointing, "mending": mendByPointing, "accepting and undoing": acceptAndUndo,
		"a hostile page": pointAtAHostilePage, "a login that has lapsed": pressAfterLogout,
	} {
		t.Run(name, func(t *testing.T) { test(newTab(t, browser, "en")) })
	}
}

func (p *project) configText() string {
	p.t.Helper()
	text, err := os.ReadFile(filepath.Join(p.dir, "sujip.yaml"))
	if err != nil {
		p.t.Fatal(err)
	}
	return string(text)
}

// twelve repeats markup with each # as a number from 1 to 12.
func twelve(markup string) (all string) {
	for n := 1; n <= 12; n++ {
		all += strings.ReplaceAll(markup, "#", strconv.Itoa(n))
	}
	return all
}

const pickedPage = `document.querySelector("#stage iframe").contentDocument`

// point clicks, with the mouse, on the innermost element of the picker's page that has just this text.
func (b *tab) point(text string) {
	b.t.Helper()
	b.do(chromedp.WaitVisible(chromedp.CSS("#stage.pointing")))
	place := b.value(fmt.Sprintf(`(() => {
		const stage = document.getElementById("stage");
		const box = [...%s.querySelectorAll("[data-n]")].findLast(e => e.textContent.trim() === %q).getBoundingClientRect();
		stage.scrollIntoView();
		stage.scrollTop = box.top - 50;
		const frame = stage.firstElementChild.getBoundingClientRect();
		return [frame.left + box.left + 5, frame.top + box.top + box.height / 2].join(" ");
	})()`, pickedPage, text))
	var x, y float64
	b.check(fmt.Sscan(place, &x, &y))
	b.do(chromedp.MouseClickXY(x, y))
}

func (b *tab) press(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

func (b *tab) openEditor(s *served, url string) {
	b.t.Helper()
	b.do(chromedp.Navigate(s.url))
	b.follow("#add")
	b.do(chromedp.SendKeys(chromedp.CSS("#url"), url))
	b.follow("button.primary")
	b.do(chromedp.WaitVisible(chromedp.CSS("#stage.pointing")))
}

func addByPointing(b *tab) {
	site := testkit.NewSite(b.t).Page("/goods", testkit.ShopPage(twelve(
		`<li><a href="/good/#">Good thing #</a> <b>#00원</b> <span class="maker">Maker #</span> <i class="stock">7#</i></li>`)))
	p := newProject(b.t)
	p.config("server: {edit: true}\nsources: [] # none yet\n")
	s := p.serve()
	b.openEditor(s, site.URL+"/goods")
	b.shows("#rows", "Good thing 3")

	b.point("Shop")
	b.shows("#refusal", "outside the items")
	b.point("Maker 2")
	b.shows("#rows tbody", "Maker 7")

	// The keyboard goes on from the element that the pointer is on.
	b.value(`highlight([...` + pickedPage + `.querySelectorAll("[data-n]")].findLast(e => e.textContent === "Maker 2"))`)
	b.do(chromedp.Focus(chromedp.CSS("#stage")), chromedp.KeyEvent(kb.ArrowDown), chromedp.KeyEvent("\r"))
	b.shows("#saving .diff", "type: int")

	// What is saved by hand while the editor is open stays.
	p.write("sujip.yaml", p.configText()+"# written meanwhile\n")
	b.do(chromedp.SetValue(chromedp.CSS("[name=name]"), "things"))
	b.press("#save")
	b.shows("h1", "OK")
	same(b.t, "rows", p.sql("SELECT count(*), sum(price), max(maker), max(stock) FROM things"), "12|7800|Maker 9|712")
	contains(b.t, p.configText(), "# none yet", "# written meanwhile", "maker: .maker")
	same(b.t, "requests", len(site.Requests()), 2)
}

func mendByPointing(b *tab) {
	site := testkit.NewSite(b.t).Page("/", testkit.Shop(testkit.Span(1, 12)...))
	p := newProject(b.t)
	p.config(`server: {edit: true}
sources:
  - name: shop # the one by the station
    url: SITE/
    items: ul.goods > li
    fields:
      title: {select: "li > a", redact: true}
      url: li > a@href # the key
      price: {select: b, type: int}
`, "SITE", site.URL)
	p.run(model.OK)
	site.Page("/", "<!doctype html><title>Shop</title><main>"+twelve(
		`<article class="card"><h3><a href="/good/#">Good #</a></h3><p class="fee">#00원</p></article>`)+"</main>")
	p.run(model.Suspect)
	s := p.serve()
	b.do(chromedp.EmulateViewport(360, 740), chromedp.Navigate(s.url+"/runs/2"))
	b.follow(".edit button")
	b.point("Good 1")
	for _, step := range [][2]string{{"title", "Good 2"}, {"url", "Good 2"}, {"price", "300원"}} {
		b.shows("#hint", step[0])
		b.point(step[1])
	}
	b.shows("#rows tbody", "1,200")
	same(b.t, "overflows", b.value("document.documentElement.scrollWidth > innerWidth"), "false")
	b.press("#save")
	b.shows("h1", "OK")
	same(b.t, "unchanged rows", s.finished("shop").Unchanged, 12)
	contains(b.t, p.configText(), "# the one by the station", "@href # the key", "redact: true", "fee")
}

func acceptAndUndo(b *tab) {
	site := testkit.NewSite(b.t).Page("/", testkit.Shop(testkit.Span(1, 13)...))
	p := newProject(b.t)
	p.config("sources:\n" + shopAt("shop", site.URL+"/", "mode: snapshot"))
	p.run(model.OK)
	site.Page("/", testkit.ShopPage(twelve(`<li><a href="/good/#">Good #</a> <b>0원</b></li>`)))
	p.run(model.Suspect)
	s := p.serve()
	b.do(chromedp.Navigate(s.url + "/runs/2"))
	same(b.t, "rows to add, change and remove", b.value(`[...document.querySelectorAll("#accept dd")].map(e => e.innerText)`), "0,12,1")
	b.shows("#accept tbody", "300")
	b.follow("#accept button")
	b.shows("h1", "OK")
	same(b.t, "accepted", p.sql("SELECT count(*), sum(price) FROM shop"), "12|0")
	same(b.t, "a second accept leads to", s.post("/runs/2/accept").header.Get("Location"), "/runs/2")

	b.follow("#undo")
	same(b.t, "runs, and rows to remove, change and bring back", b.value(`[...document.querySelectorAll("#undo dd")].map(e => e.innerText)`), "1,0,12,1")
	contains(b.t, s.post("/runs/3/undo", "latest", "2").body, "Check the preview again")
	same(b.t, "after the previews", p.sql("SELECT count(*), sum(price) FROM shop"), "12|0")
	b.follow("#undo button")
	b.shows(".notice.good", "Back to before run 3")
	same(b.t, "undone", p.sql("SELECT count(*), sum(price) FROM shop"), "13|9100")
	showsNone(b.t, s.page("/runs/3"), "/runs/3/undo")
}

func pointAtAHostilePage(b *tab) {
	var connections atomic.Int32
	trap := httptest.NewUnstartedServer(http.NotFoundHandler())
	trap.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	trap.Start()
	defer trap.Close()
	site := testkit.NewSite(b.t).Page("/", strings.ReplaceAll(`<!doctype html><title>Shop</title>
<link rel="stylesheet" href="TRAP/css"><link rel="preconnect" href="TRAP"><link rel="prefetch" href="TRAP/prefetch">
<meta http-equiv="refresh" content="600;url=TRAP/refresh"><style>@import "TRAP/import"; body { background: url(TRAP/body) }</style>
<script>top.ran = true; fetch("TRAP/script")</script><script src="TRAP/js"></script>
<body onload="top.ran = true" background="TRAP/background">
<iframe src="TRAP/frame"></iframe><iframe srcdoc="<script>top.ran = true</script>"></iframe><object data="TRAP/object"></object><embed src="TRAP/embed">
<video poster="TRAP/poster" src="TRAP/video" autoplay></video><svg onload="top.ran = true"><image href="TRAP/svg"/></svg>
<noscript><p title="</noscript><img src=TRAP/noscript>"></noscript><xmp><img src="TRAP/xmp"></xmp><input type="image" src="TRAP/input" autofocus onfocus="top.ran = true">
<ul class="goods">`+twelve(`<li style="background: url(TRAP/style)" onclick="top.ran = true"><a href="/good/#" ping="TRAP/ping" target="_top">Good thing #</a> <b>#00원</b>
<img src="/picture/#" onerror="top.ran = true" alt="&quot;><img src=TRAP/alt>"><u class="${HOME} x:{command:[a]}">&lt;img src=TRAP/text&gt; #</u></li>`)+"</ul>", "TRAP", trap.URL))
	p := newProject(b.t)
	p.config("server: {edit: true}\nsources: []\n")
	s := p.serve()
	b.openEditor(s, site.URL+"/")
	b.point("Good thing 1")
	b.shows("#rows thead", "text")
	b.point("<img src=" + trap.URL + "/text> 1")
	b.shows("#rows tbody", "/text> 5")

	same(b.t, "a script ran", b.value("window.ran"), "undefined")
	same(b.t, "attributes", b.value(`[...new Set([...`+pickedPage+`.body.querySelectorAll("*")].flatMap(e => e.getAttributeNames()))].sort()`), "class,data-fields,data-n")
	same(b.t, "requests to the site", strings.Join(site.Requests(), " "), "/")
	same(b.t, "connections to the trap", connections.Load(), 0)
	contains(b.t, s.call("GET "+b.value("location.pathname")+"/page", "").header.Get("Content-Security-Policy"), "sandbox allow-same-origin;", "default-src 'none'")
	showsNone(b.t, b.value(`document.querySelector("#saving .diff").innerText`), "HOME", "command")
}

func pressAfterLogout(b *tab) {
	const token = "hush-1234-hush-1234"
	site := testkit.NewSite(b.t).Page("/", testkit.Shop(1))
	p := newProject(b.t)
	p.config("server: {token: " + token + "}\nsources:\n" + shopAt("shop", site.URL+"/"))
	s := p.serve()
	logIn := func() {
		b.do(chromedp.Focus(chromedp.CSS("#token")))
		b.check(chromedp.RunResponse(b.ctx, chromedp.KeyEvent(token+"\r")))
	}
	b.do(chromedp.Navigate(s.url + "/sources/shop"))
	logIn()
	b.value(`void fetch("/logout", {method: "POST"}).then(() => document.querySelector("[data-stay] button").click())`)
	b.shows("h1", "Log in")
	logIn()
	same(b.t, "back at", b.value("location.pathname"), "/sources/shop")
}
