package browser

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"sujip/internal/config"
	"sujip/internal/fetch/gate"
	"sujip/internal/model"
	"sujip/internal/testkit"
)

func TestSecretsStayWithTheirSite(t *testing.T) {
	needBrowser(t)
	cfg, err := config.Parse("sujip.yaml", []byte(`sources: [{name: s, url: "http://www.a.test/", fields: {t: h1}, headers_to: [named.test],
		browser: {steps: [{fill: "#password", text: "p/w 93d1"}]}}]`))
	if err != nil {
		t.Fatal(err)
	}
	var mu sync.Mutex
	var told []string // the hosts that got a secret
	site := testkit.NewSite(t)
	at := func(host string) string { return named(site.URL, host) }
	site.Handle("*", func(w http.ResponseWriter, r *http.Request) {
		if host, _, _ := strings.Cut(r.Host, ":"); r.Header.Get("X-Api-Key") != "" || r.PostFormValue("password") != "" {
			mu.Lock()
			told = append(told, host)
			mu.Unlock()
		}
		if to := r.FormValue("to"); to != "" {
			http.Redirect(w, r, at(to)+"/", http.StatusTemporaryRedirect)
			return
		}
		testkit.Body(app(`<form method=post action="/?to=other.test"><input id=password name=password><button>go</button></form>`, "add(1)"))(w, r)
	})
	site.Page("/calls", app(`<iframe src="`+at("frame.test")+`"></iframe>`, fmt.Sprintf(
		`Promise.allSettled([%q, %q, %q, '/?to=other.test'].map(u => fetch(u, {mode: 'no-cors'}))).then(() => add(1))`, at("api.a.test"), at("named.test"), at("other.test"))))
	read := func(path string, steps ...config.Step) reading {
		session := shared.gate.Session(gate.SessionOptions{Credentials: cfg.Credentials(cfg.Sources[0])})
		return shared.read(t, session, Request{URL: at("www.a.test") + path, Header: http.Header{"X-Api-Key": {"k"}}, Recipe: config.Browser{Wait: "li", Steps: steps}})
	}
	fill := cfg.Sources[0].Browser.Steps[0]

	read("/calls").gives(t, "1")
	read("/", fill, config.Step{Click: "button"}).fails(t, model.AddressDenied, "other.test, which a page or redirect chose")
	read("/?to=other.test", fill).fails(t, model.AddressDenied, "`headers_to`")
	read("/?to=named.test", fill).gives(t, "1")
	mu.Lock()
	defer mu.Unlock()
	slices.Sort(told)
	same(t, "hosts that got a secret", fmt.Sprint(slices.Compact(told)), "[api.a.test named.test www.a.test]")
}

func TestWhatAPageSendsIsBounded(t *testing.T) {
	needBrowser(t)
	const limit = 200 << 10
	r := ownRig(t, config.Network{MaxBody: limit})
	var received atomic.Int64
	site := testkit.NewSite(t).Handle("/sink", func(_ http.ResponseWriter, r *http.Request) {
		n, _ := io.Copy(io.Discard, r.Body)
		received.Add(n)
	})
	const upload = `(async () => { for (let i = 0; i < 20; i++) await fetch('/sink?' + i, {method: 'POST', body: 'x'.repeat(50000)}).catch(() => {}) })()`
	site.Page("/script", app("", upload+".then(() => add(1))")).
		Handle("/worker.js", script("onconnect = event => "+upload+".then(() => event.ports[0].postMessage(0))")).
		Page("/proxied", app("", "new SharedWorker('/worker.js').port.onmessage = () => add(1)")).
		Page("/huge", app("", "fetch('/sink', {method: 'POST', body: 'x'.repeat(2e6)}).catch(() => add('refused'))")).
		Page("/form", app("<form method=post action=/sink><input name=a></form>", "document.forms[0].a.value = 'x'.repeat(300000); document.forms[0].submit()"))
	session := r.session()
	for _, path := range []string{"/script", "/proxied", "/script"} {
		r.read(t, session, Request{URL: site.URL + path, Recipe: config.Browser{Wait: "li"}}).gives(t, "1")
		if n := received.Swap(0); n < limit/2 || n > limit {
			t.Errorf("%s sent %d bytes", path, n)
		}
	}
	r.read(t, session, Request{URL: site.URL + "/huge", Recipe: config.Browser{Wait: "li"}}).gives(t, "refused")
	r.read(t, session, Request{URL: site.URL + "/form", Recipe: config.Browser{Wait: "li"}}).fails(t, model.TooLarge, "would send")
}

func TestAHugeRequestIsTakenOutOfItsMessage(t *testing.T) {
	const limit = 200 << 10
	paused := func(request string) string {
		return pausedRequest + `,"params":{"requestId":"7","request":` + request + `,"frameId":"F","resourceType":"XHR"},"sessionId":"S"}` + "\x00"
	}
	posting := func(size int) string {
		return paused(`{"url":"u","postData":"` + strings.Repeat(`,\"frameId\":`, size/13) + `"}`)
	}
	reply := `{"id":1,"result":"` + strings.Repeat("x", 2*limit) + "\"}\x00"
	for size := limit; size < 3*limit; size += 30_001 {
		var out strings.Builder
		err := copyMessages(&out, strings.NewReader(reply+posting(limit/2)+posting(size)+posting(0)), limit)
		same(t, "the end", err, io.EOF)
		if want := reply + posting(limit/2) + paused(`{"url":"","method":"POST","headers":{}}`) + posting(0); out.String() != want {
			t.Errorf("%d: got %d bytes, want %d", size, out.Len(), len(want))
		}
	}
}

func TestRootsBrowserHasNoPrivileges(t *testing.T) {
	if runtime.GOOS != "linux" || !isRoot() {
		t.Skip("it needs root, on Linux")
	}
	needBrowser(t)
	r := ownRig(t, config.Network{})
	steps := r.read(t, r.session(), Request{URL: serve(t, "", "add(1)")})
	steps.gives(t, "1")
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.process().cdp.Process().Pid))
	for _, want := range []string{"Uid:\t65534\t65534\t65534", "Gid:\t65534\t65534\t65534", "CapEff:\t0000000000000000"} {
		if !strings.Contains(string(status), want) {
			t.Errorf("no %q in %s (%v)", want, status, err)
		}
	}
}
