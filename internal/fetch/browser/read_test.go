package browser

import (
	"bytes"
	"image/png"
	"net/http"
	"strconv"
	"testing"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/testkit"
)

func slow(wait time.Duration, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(wait)
		testkit.Body(body)(w, r)
	}
}

func TestAPageIsReadOnceItIsQuiet(t *testing.T) {
	needBrowser(t)
	site := testkit.NewSite(t).Handle("/api", slow(300*time.Millisecond, "1")).Handle("/late.js", script("add(1)")).Page("/end", app("", "add(0); add(1)"))
	run := shared.session()
	for name, source := range map[string]string{
		"requests one after another": `fetch('/api?a').then(() => fetch('/api?b')).then(() => fetch('/api?c')).then(r => r.text()).then(add)`,
		"a timer":                    `setTimeout(() => add(1), 700)`,
		"a script that is added":     `document.body.append(Object.assign(document.createElement('script'), {src: '/late.js'}))`,
		"a clock and polling":        `add(1); setInterval(() => { document.title = Math.random(); fetch('/api?t=' + Date.now()) }, 90)`,
		"dialogs":                    `alert(1); add(confirm('?') || prompt('?') ? 'accepted' : 1); onbeforeunload = event => event.preventDefault()`,
		"a script's redirect":        `list.textContent = ''; setTimeout(() => location.replace('/end'), 50)`,
	} {
		t.Run(name, func(t *testing.T) {
			shared.read(t, run, Request{URL: site.Page("/", app("", "add(0);"+source)).URL}).gives(t, "0 1")
		})
	}
}

func TestWhatAURLAnswers(t *testing.T) {
	needBrowser(t)
	typed := func(contentType, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			_, _ = w.Write([]byte(body))
		}
	}
	site := testkit.NewSite(t).
		Handle("/undeclared", typed("text/html", app("", "add('수집')"))).
		Handle("/legacy", typed("text/html; charset=euc-kr", app("", "add('\x8c\x63')"))).
		Handle("/misdeclared", typed("text/html; charset=utf-8", app("", "add('\x8c\x63')"))).
		Handle("/mistyped", typed("text/plain", app("", "add(1)"))).
		Handle("/json", typed("application/json", `{"a": 1}`)).
		Handle("/moved", http.RedirectHandler("/mistyped", http.StatusMovedPermanently).ServeHTTP).
		Page("/loop", "<script>location.reload()</script>").
		Page("/challenge", "<title>Just a moment...</title><script>fetch('/solved')</script>").
		Page("/saves", app("", "add(1); onload = () => location = '/file'")).
		Handle("/file", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Disposition", "attachment; filename=a.zip")
		})
	run := shared.session()
	read := func(path string) reading { return shared.read(t, run, Request{URL: site.URL + path}) }

	read("/undeclared").gives(t, "수집")
	read("/legacy").gives(t, "똠")
	shared.read(t, run, Request{URL: site.URL + "/misdeclared", Encoding: "euc-kr"}).gives(t, "똠")
	read("/saves").gives(t, "1")
	if got := read("/moved").gives(t, "1"); got.err == nil {
		same(t, "URL", got.page.URL.Path, "/mistyped")
	}
	if got := read("/json").gives(t, ""); got.err == nil {
		same(t, "body", string(got.page.Body), `{"a": 1}`)
	}
	read("/missing").fails(t, model.HTTPError, "404")
	read("/loop").fails(t, model.TooManyRedirects, "")
	read("/file").fails(t, model.Unreadable, "download")
	site.Forget()
	read("/challenge").fails(t, model.AccessDenied, "challenge")
	same(t, "requests for a challenge", len(site.Requests()), 1)
}

func TestClicks(t *testing.T) {
	needBrowser(t)
	page := func(atEnd string) string {
		return serve(t, `<p hidden><button>더보기</button></p><div id=more><button>더보기</button></div><div style="position:fixed; inset:0"></div>`, `
			let n = 0; add(n++);
			const button = more.firstChild;
			button.onclick = () => { button.disabled = true; setTimeout(() => { button.disabled = false; if (n < 3) add(n++); if (n == 3) {`+atEnd+`} }, 150) }`)
	}
	same(t, "until it is gone", steps(t, page("more.remove()"), config.Step{Click: `button:contains("더보기")`, Times: 2}).gives(t, count(3)).capped, false)
	same(t, "until it adds nothing", steps(t, page(""), config.Step{Click: "//div[@id='more']", Times: 9}).gives(t, count(3)).capped, false)
	// The timer is too long to be waited for by itself.
	late := serve(t, "", `setTimeout(() => { add(0); list.after(Object.assign(document.createElement('button'), {onclick: () => add(1)})) }, 3100)`)
	shared.read(t, shared.session(), Request{URL: late, Recipe: config.Browser{Wait: "li", Steps: []config.Step{{Click: "button"}}}}).gives(t, "0 1")
	same(t, "once", steps(t, page(""), config.Step{Click: "#more button", Times: 1}).gives(t, count(2)).capped, true)
}

func TestAFormATabAndAFrame(t *testing.T) {
	needBrowser(t)
	site := testkit.NewSite(t).
		Page("/form", app(`<form action=/found><input name=q><select name=in><option>all<option value=m>Musical</select><button>go</button></form>`, "add('popular')")).
		Page("/found", app(`<a id=tab onclick="list.textContent = ''; add('tab')">tab</a>`, "new URLSearchParams(location.search).forEach(add)"))
	site.Page("/", app(`<iframe id=board loading=lazy style="margin-top:9000px" src="`+named(site.URL, "other.test")+`/found?a=framed"></iframe>`, "add('outer')"))
	search := []config.Step{{Goto: "/form"}, {Fill: "input", Text: "뮤지컬 \"'"}, {Fill: "select", Text: "Musical"}, {Click: "button"}}
	same(t, "capped", steps(t, site.URL, search...).gives(t, "뮤지컬 \"' m").capped, false)
	steps(t, site.URL+"/form", config.Step{Fill: "form"}).fails(t, model.Browser, "is not an input")

	framed := config.Browser{Frame: "#board", Wait: "#tab"}
	if got := shared.read(t, shared.session(), Request{URL: site.URL, Recipe: framed}).gives(t, "framed"); got.err == nil {
		same(t, "host", got.page.URL.Hostname(), "other.test")
	}
	framed.Steps = []config.Step{{Click: "#tab"}, {Wait: "li"}}
	same(t, "capped", shared.read(t, shared.session(), Request{URL: site.URL, Recipe: framed}).gives(t, "tab").capped, false)
	serialized := serve(t, "<iframe></iframe>", `frames[0].document.body.innerHTML = '<li>' + 'written</li>'`)
	shared.read(t, shared.session(), Request{URL: serialized, Recipe: config.Browser{Frame: "iframe"}}).gives(t, "written")
	shared.read(t, shared.session(), Request{URL: site.URL, Recipe: config.Browser{Frame: "#none"}, MayLackFrame: true}).gives(t, "outer")
}

func TestScrolls(t *testing.T) {
	needBrowser(t)
	endless := serve(t, `<p id=end></p><footer style="height:2000px"></footer>`, `
		let n = 0; const more = () => { for (let i = 0; i < 5 && n < 15; i++) add(n++) };
		more(); new IntersectionObserver(([e]) => e.isIntersecting && setTimeout(more, 50)).observe(end)`)
	same(t, "above a tall footer", steps(t, endless, config.Step{Scroll: 9}).gives(t, count(15)).capped, false)
	same(t, "cut short", steps(t, endless, config.Step{Scroll: 1}).capped, true)

	// Only the rows on screen exist, in a box that scrolls, and each is used again where the last has left.
	windowed := serve(t, "", `
		const box = document.body.appendChild(Object.assign(document.createElement('div'), {style: 'height:500px; overflow:auto'}));
		box.append(list); list.style = 'margin:0; position:relative; height:3000px';
		for (let i = 0; i < 6; i++) add('');
		const draw = () => { for (let n = Math.min(24, Math.floor(box.scrollTop / 100)), last = n + 6; n < last; n++)
			Object.assign(list.children[n % 6], {textContent: n, style: 'position:absolute; height:100px; transform:translateY(' + n * 100 + 'px)'}) };
		draw(); box.onscroll = () => setTimeout(draw, 120)`)
	same(t, "a window on a list", steps(t, windowed, config.Step{Scroll: 5}, config.Step{Wait: "li"}).gives(t, count(30)).capped, false)
}

func TestAListWhoseCallFailsHasNotEnded(t *testing.T) {
	needBrowser(t)
	site := testkit.NewSite(t).Handle("/stats", testkit.Status(http.StatusInternalServerError)).
		Handle("/api", func(w http.ResponseWriter, r *http.Request) {
			status, _ := strconv.Atoi(r.FormValue("status"))
			w.WriteHeader(status)
		}).
		Page("/", app("<button onclick=more()>more</button>", `
			const statuses = location.search.slice(1).split(',');
			const more = () => { fetch('/stats'); fetch('/api?status=' + statuses.shift()).then(r => r.ok && add(list.children.length)) };
			more()`))
	read := func(statuses string) reading {
		return steps(t, site.URL+"/?"+statuses, config.Step{Click: "button", Times: 9})
	}
	read("200,200,404").gives(t, "0 1")
	same(t, "items until then", read("200,200,429").fails(t, model.RateLimited, "/api failed").items, "0 1")
	steps(t, site.URL+"/?503").fails(t, model.HTTPError, "503")
	for _, lacking := range []bool{false, true} {
		_, err := shared.render(t.Context(), shared.session(), Request{URL: site.URL + "/?503", Lacking: func(*model.Page) bool { return lacking }})
		same(t, "a single page fails if it lacks something", err != nil, lacking)
	}
}

func TestAScreenshotShowsThePage(t *testing.T) {
	needBrowser(t)
	var shot []byte
	request := Request{URL: serve(t, "", "add(1); document.body.style.background = 'red'"), Screenshot: func(png []byte, _ error) { shot = png }}
	shared.read(t, shared.session(), request).gives(t, "1")
	picture, err := png.Decode(bytes.NewReader(shot))
	if err != nil {
		t.Fatal(err)
	}
	red, green, _, _ := picture.At(600, 600).RGBA()
	same(t, "colour", [2]uint32{red, green}, [2]uint32{0xffff, 0})
}
