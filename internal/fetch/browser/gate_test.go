package browser

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"sujip/internal/config"
	"sujip/internal/fetch"
	"sujip/internal/model"
	"sujip/internal/testkit"
)

// trap listens for TCP and UDP on a loopback address that the rig does not allow.
func trap(t *testing.T) (hostPort string, touches *atomic.Int32) {
	tcp, err := net.Listen("tcp", "127.0.0.2:0")
	if err != nil {
		t.Skipf("this system has no second loopback address: %v", err)
	}
	udp, err := net.ListenPacket("udp", tcp.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = tcp.Close(), udp.Close() })
	touches = new(atomic.Int32)
	go func() {
		for conn, err := tcp.Accept(); err == nil; conn, err = tcp.Accept() {
			touches.Add(1)
			_ = conn.Close()
		}
	}()
	go func() {
		for _, _, err := udp.ReadFrom(make([]byte, 1)); err == nil; _, _, err = udp.ReadFrom(make([]byte, 1)) {
			touches.Add(1)
		}
	}()
	return tcp.Addr().String(), touches
}

func script(source string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = io.WriteString(w, source)
	}
}

// Each kind of connection is also made to an allowed site, which shows that the page does make it.
func TestEveryConnectionMeetsTheAddressRule(t *testing.T) {
	needBrowser(t)
	trapped, touches := trap(t)
	open := testkit.NewSite(t).Page("*", "")
	site := testkit.NewSite(t).
		Handle("/hop", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.FormValue("to"), http.StatusFound) }).
		Handle("/worker.js", script(`const to = location.search.slice(1), from = self.SharedWorkerGlobalScope ? '/shared-' : '/worker-';
			Promise.allSettled([fetch('http://' + to + from + 'fetch'), new Promise(done => new WebSocket('ws://' + to + from + 'socket').onclose = done)])
				.then(() => self.postMessage ? postMessage(0) : port.then(p => p.postMessage(0)));
			const port = new Promise(done => onconnect = event => done(event.ports[0]))`))
	site.Page("/", app("", fmt.Sprintf(`
		const element = (name, props) => new Promise(done => document.body.append(Object.assign(document.createElement(name), props, {onload: done, onerror: done})));
		const connect = to => [
			fetch('http://' + to + '/fetch'),
			fetch('/hop?to=http://' + to + '/redirect'),
			new Promise(done => { const x = new XMLHttpRequest(); x.open('POST', 'http://' + to + '/xhr'); x.onloadend = done; x.send('a') }),
			navigator.sendBeacon('http://' + to + '/beacon'),
			element('script', {src: 'http://' + to + '/script'}),
			element('link', {rel: 'stylesheet', href: 'http://' + to + '/style'}),
			void element('iframe', {src: 'http://' + to + '/iframe'}),
			void element('link', {rel: 'preconnect', href: 'http://' + to}),
			new Promise(done => new WebSocket('ws://' + to + '/socket').onclose = done),
			new Promise(done => new WebSocket('wss://' + to).onclose = done),
			new Promise(done => new EventSource('http://' + to + '/events').onerror = done),
			new Promise(done => new Worker('/worker.js?' + to).onmessage = done),
			new Promise(done => new SharedWorker('/worker.js?' + to).port.onmessage = done),
		];
		const datagrams = to => [
			new WebTransport('https://' + to).ready,
			new Promise(async done => {
				const peer = new RTCPeerConnection({iceServers: [{urls: ['stun:' + to, 'turn:' + to + '?transport=tcp'], username: 'a', credential: 'b'}]});
				peer.createDataChannel('a');
				await peer.setLocalDescription();
				setTimeout(done, 1000);
			}),
		];
		Promise.allSettled([%q, %q, %q].flatMap(connect).concat(datagrams(%[1]q))).then(() => add('done'))`,
		trapped, strings.Replace(trapped, "127.0.0.2", "trap.test", 1), strings.TrimPrefix(named(open.URL, "open.test"), "http://"))))

	shared.read(t, shared.session(), Request{URL: site.URL, Recipe: config.Browser{Wait: "li"}}).gives(t, "done")
	for kind := range strings.FieldsSeq("fetch redirect xhr beacon script style iframe socket events worker-fetch worker-socket shared-fetch shared-socket") {
		if !slices.Contains(open.Requests(), "/"+kind) {
			t.Errorf("the allowed site got no %s: %v", kind, open.Requests())
		}
	}

	steps(t, "http://"+trapped).fails(t, model.AddressDenied, "`network.allow`")
	steps(t, site.URL+"/hop?to=http://"+trapped).fails(t, model.AddressDenied, "`network.allow`")
	steps(t, serve(t, "", "location = 'http://"+trapped+"'")).fails(t, model.AddressDenied, "`network.allow`")
	same(t, "connections and datagrams at the trap", touches.Load(), 0)
	shared.mu.Lock()
	defer shared.mu.Unlock()
	same(t, "hosts that no page named", strings.Join(shared.unknown, " "), "")
}

func TestOnlyTheWebIsOpened(t *testing.T) {
	needBrowser(t)
	file := filepath.Join(t.TempDir(), "page.html")
	if err := os.WriteFile(file, []byte("<li>private</li>"), 0o600); err != nil {
		t.Fatal(err)
	}
	site := testkit.NewSite(t).Page("/", app("", "add(1)")).Handle("/hop", http.RedirectHandler("file://"+file, http.StatusFound).ServeHTTP)
	steps(t, "file://"+file).fails(t, model.AddressDenied, "http://")
	steps(t, site.URL+"/hop").fails(t, model.AddressDenied, "http://")
	steps(t, site.URL, config.Step{Goto: "file:" + file}).fails(t, model.AddressDenied, "http://")
}

func TestNoDocumentIsFetchedAgainstRobots(t *testing.T) {
	needBrowser(t)
	site := testkit.NewSite(t).Page("/robots.txt", "User-agent: *\nDisallow: /closed").Page("*", app("", "add('closed')")).
		Handle("/closed.js", script("")).
		Page("/", app(`<iframe src=/closed-frame></iframe><link rel=prefetch href=/closed-prefetch>
			<script type=speculationrules>{"prefetch":[{"urls":["/closed-guess"]}],"prerender":[{"urls":["/closed-prerender"]}]}</script>
			<a id=save download href=/closed-download>save</a><a id=link href=/closed-link>link</a>
			<button id=pop onclick="window.open('/closed-popup'); save.click(); add(2)">pop</button>`,
			`open('/closed-popup'); navigator.serviceWorker.register('/closed.js').catch(() => 0).then(() => add(1))`))
	steps(t, site.URL, config.Step{Click: "#pop"}).gives(t, "1 2")
	steps(t, site.URL, config.Step{Click: "#link"}).fails(t, model.RobotsDenied, "robots.txt")
	steps(t, site.URL, config.Step{Goto: "/closed"}).fails(t, model.RobotsDenied, "robots.txt")
	shared.read(t, shared.session(), Request{URL: site.URL, Recipe: config.Browser{Frame: "iframe"}}).fails(t, model.RobotsDenied, "robots.txt")
	same(t, "requests", strings.Join(site.Requests(), " "), "/ / / /")
}

func TestWhatIsSentAndWhatIsNot(t *testing.T) {
	needBrowser(t)
	var mu sync.Mutex
	got := map[string]string{}
	note := func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		got[r.URL.Path] = strings.Join([]string{r.UserAgent(), r.Header.Get("Authorization"), r.Header.Get("Cookie"), r.Header.Get("X-Team"), string(body)}, "|")
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Headers", "authorization")
	}
	other := named(testkit.NewSite(t).Handle("*", note).URL, "other.test")
	site := testkit.NewSite(t).Handle("*", note).Page("/", app(
		`<img src=/image onerror="add('broken')"><video src=/video autoplay></video><style>@font-face {font-family: f; src: url(/font)} body {font-family: f}</style>text`,
		`document.cookie = 'own=1'; Promise.all([fetch('/home', {method: 'POST', body: '값'}), fetch('`+other+`/away'), fetch('`+other+`/token', {headers: {Authorization: 'page'}})])
			.then(() => { add(navigator.userAgent); add(navigator.webdriver); add(new Date(0).getHours()) })`))
	seoul, _ := time.LoadLocation("Asia/Seoul")
	header := http.Header{"Authorization": {"secret"}, "Cookie": {"given=1"}, "X-Team": {"data"}}
	shared.read(t, shared.session(), Request{URL: site.URL, Header: header, Zone: seoul}).gives(t, "sujip/1 true 9")
	mu.Lock()
	defer mu.Unlock()
	same(t, "requests", fmt.Sprint(got), "map[/away:sujip/1|||data| /home:sujip/1|secret|given=1; own=1|data|값 /token:sujip/1|page||data|]")
}

func TestCookiesBelongToTheRun(t *testing.T) {
	needBrowser(t)
	site := testkit.NewSite(t).
		Handle("/set", func(w http.ResponseWriter, r *http.Request) { w.Header().Set("Set-Cookie", r.FormValue("c")) }).
		Handle("/show", func(w http.ResponseWriter, r *http.Request) {
			pairs := strings.Split(r.Header.Get("Cookie"), "; ")
			slices.Sort(pairs)
			testkit.Body("<li>("+strings.Join(pairs, ",")+")</li>")(w, r)
		}).
		Page("/login", app("", `document.cookie = 'script=값'; fetch('/set?c=reply=1').then(() => fetch('/set?c=old=%3Bmax-age=0')).then(() => add('in'))`))
	url, run := named(site.URL, "www.shop.test"), shared.session()
	fetch := func(path string) string {
		page, err := fetch.Page(t.Context(), run, fetch.Request{URL: url + path})
		if err != nil {
			t.Fatal(err)
		}
		return string(page.Body)
	}
	fetch("/set?c=plain=1%3Bdomain=shop.test")
	fetch("/set?c=old=1")
	shared.read(t, run, Request{URL: url + "/show"}).gives(t, "(old=1,plain=1)")
	shared.read(t, run, Request{URL: url + "/login"}).gives(t, "in")
	same(t, "a plain fetch", fetch("/show"), "<li>(plain=1,reply=1,script=값)</li>")
	fetch("/set?c=reply=%3Bmax-age=0")
	shared.read(t, run, Request{URL: named(site.URL, "api.shop.test") + "/show"}).gives(t, "(plain=1)")
	shared.read(t, run, Request{URL: url + "/show"}).gives(t, "(plain=1,script=값)")
	steps(t, url+"/show").gives(t, "()")
}

func TestScriptsAreFetchedOnceARun(t *testing.T) {
	needBrowser(t)
	site := testkit.NewSite(t).Page("/", app("", "")+"<script src=/kept.js></script><script src=/fresh.js></script>").
		Handle("/fresh.js", script("add(2)")).
		Handle("/kept.js", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Cache-Control", "public, max-age=3600")
			script("add(1)")(w, r)
		})
	run := shared.session()
	shared.read(t, run, Request{URL: site.URL}).gives(t, "1 2")
	site.Forget()
	shared.read(t, run, Request{URL: site.URL}).gives(t, "1 2")
	same(t, "requests", strings.Join(site.Requests(), " "), "/ /fresh.js")
}

func TestPagesAndStepsKeepThePaceOverTLS(t *testing.T) {
	needBrowser(t)
	const delay = 300 * time.Millisecond
	var mu sync.Mutex
	var times []time.Time
	site := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" || r.URL.Path == "/more" {
			mu.Lock()
			defer mu.Unlock()
			times = append(times, time.Now())
			testkit.Body(app(`<iframe src=/frame></iframe><button onclick="fetch('/more').then(() => add(list.children.length))">more</button>`, "add(0)"))(w, r)
		}
	}))
	site.Config.ErrorLog = log.New(io.Discard, "", 0)
	site.StartTLS()
	defer site.Close()
	ca := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: site.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	steps(t, site.URL).fails(t, model.TLS, "`network.ca_file`")

	r := ownRig(t, config.Network{PerHost: 1, Delay: config.Delay{Min: delay, Max: delay}, CAFile: ca})
	var both sync.WaitGroup
	run := r.session()
	for range 2 {
		both.Go(func() {
			r.read(t, run, Request{URL: site.URL, Recipe: config.Browser{Steps: []config.Step{{Click: "button", Times: 2}}}}).gives(t, "0 1 2")
		})
	}
	both.Wait()
	mu.Lock()
	defer mu.Unlock()
	same(t, "pages and clicks", len(times), 6)
	for i := 1; i < len(times); i++ {
		if gap := times[i].Sub(times[i-1]); gap < delay {
			t.Errorf("request %d came %s after the one before", i, gap)
		}
	}
}
