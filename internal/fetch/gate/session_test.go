package gate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"sujip/internal/fetch"
	"sujip/internal/model"
)

func TestRequestAsSent(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.on("/", ok("", "Content-Type", "text/html; charset=euc-kr", "Content-Type", "text/html"))
		page := mustFetch(t, w.session(), fetch.Request{URL: " http://한글.example?q=새 소식 ", Header: http.Header{"user-agent": {"Mozilla/5.0"}, "Accept": {"text/html"}}})
		same(t, "content type", page.ContentType, "text/html; charset=euc-kr")
		hits := w.seen("xn--bj0bj06e.example")
		same(t, "target", hits[1].RequestURI, "/?q=%EC%83%88%20%EC%86%8C%EC%8B%9D")
		same(t, "Accept", hits[1].Header.Get("Accept"), "text/html")
		for _, h := range hits {
			same(t, "User-Agent", h.UserAgent(), "sujip/1.0 (+ops@example.org)")
		}
	})
}

func TestFiveRedirects(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		for i := range 6 {
			w.on(fmt.Sprint("/", i), moved(fmt.Sprint(i+1)))
		}
		w.on("/6", ok(""))
		w.on("/in", moved("http://10.0.0.1/"))
		w.on("/out", moved("file:///etc/hosts"))
		s := w.session()
		refused(t, s, "http://a.example/0", model.TooManyRedirects, "more than 5")
		w.wantTimes("/6")
		same(t, "URL", get(t, s, "http://a.example/1").URL.String(), "http://a.example/6")
		refused(t, s, "http://a.example/in", model.AddressDenied, "after a redirect")
		refused(t, s, "http://a.example/out", model.AddressDenied, "after a redirect")
		same(t, "dials", len(w.dialed), 1)
	})
}

func TestRedirectedPost(t *testing.T) {
	for status, want := range map[int]string{301: "GET  ", 302: "GET  ", 303: "GET  ", 307: "POST text/plain q", 308: "POST text/plain q"} {
		onWeb(t, func(t *testing.T, w *web) {
			w.on("/old", reply(status, "", "Location", "/new"))
			w.on("/new", ok(""))
			header := http.Header{"Content-Type": {"text/plain"}}
			mustFetch(t, w.session(), fetch.Request{Method: http.MethodPost, URL: "http://a.example/old", Body: []byte("q"), Header: header})
			h := w.seen("/new")[0]
			same(t, statusText(status), h.Method+" "+h.Header.Get("Content-Type")+" "+h.body, want)
			same(t, "the caller's headers", len(header), 1)
		})
	}
}

func TestCredentialsStayWithTheirOrigin(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.on("/start", moved("http://a.example:81/port"))
		w.on("/port", moved("http://sub.a.example/sub"))
		w.on("/sub", moved("http://a.example/back"))
		w.on("/", ok(""))
		s := w.session()
		header := http.Header{"authorization": {"Bearer hush"}, "Cookie": {"id=hush"}, "Accept-Language": {"ko"}}
		mustFetch(t, s, fetch.Request{URL: "http://a.example/start?key=hush", Header: header})
		mustFetch(t, s, fetch.Request{URL: "http://b.example/detail", Origin: "http://a.example/start", Header: header})
		page := get(t, s, "http://me:hush@a.example/start")
		for _, h := range w.seen("") {
			atStart := h.Host == "a.example" && h.URL.Path != "/robots.txt"
			same(t, "Authorization at "+h.Host+h.URL.Path, h.Header.Get("Authorization") != "", atStart)
			same(t, "a secret abroad", !atStart && strings.Contains(fmt.Sprint(h.Header), "hush"), false)
			same(t, "Referer", h.Referer(), "")
		}
		same(t, "other headers", w.seen("/detail")[0].Header.Get("Accept-Language"), "ko")
		same(t, "URL", page.URL.String(), "http://a.example/back")
	})
}

func TestCookiesLiveForTheSession(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.on("/login", reply(302, "", "Location", "/p", "Set-Cookie", "id=new"))
		w.on("/p", ok(""))
		g := w.gate()
		mustFetch(t, g.Session(SessionOptions{}), fetch.Request{URL: "http://a.example/login", Header: http.Header{"Cookie": {"id=old; lang=ko"}}})
		get(t, g.Session(SessionOptions{}), "http://a.example/p")
		same(t, "this run", w.seen("/p")[0].Header.Get("Cookie"), "lang=ko; id=new")
		same(t, "the next run", w.seen("/p")[1].Header.Get("Cookie"), "")
	})
}

func TestConditionalRequest(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		want := model.Validators{ETag: `"7"`, LastModified: "Mon, 07 Jan 2030 12:00:00 GMT"}
		w.on("/feed", ok("items", "ETag", want.ETag, "Last-Modified", want.LastModified), reply(304, ""))
		s := w.session()
		page := mustFetch(t, s, fetch.Request{URL: "http://a.example/feed", Validators: get(t, s, "http://a.example/feed").Validators})
		same(t, "not modified", page.NotModified, true)
		same(t, "kept", page.Validators, want)
		sent := w.seen("/feed")[1].Header
		same(t, "sent", model.Validators{ETag: sent.Get("If-None-Match"), LastModified: sent.Get("If-Modified-Since")}, want)
	})
}

func TestOneLogLinePerRequest(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		var out bytes.Buffer
		w.options.Log = slog.New(slog.NewJSONHandler(&out, &slog.HandlerOptions{Level: slog.LevelDebug}))
		w.on("/p", reply(500, ""), ok(pack("gzip", "page"), "Content-Encoding", "gzip"))
		get(t, w.session(), "http://me:hush@a.example/p")
		var got []string
		for line := range bytes.Lines(out.Bytes()) {
			var l map[string]any
			if err := json.Unmarshal(line, &l); err != nil {
				t.Fatal(err)
			}
			got = append(got, fmt.Sprintln(l["level"], l["msg"], l["url"], l["success"], l["status"], l["latency_ms"], l["body_length"], l["error_kind"]))
		}
		same(t, "log", strings.Join(got, ""), "DEBUG fetch http://a.example/robots.txt false 404 0 0 http_error\n"+
			"INFO fetch http://a.example/p false 500 0 0 http_error\nDEBUG fetch http://a.example/p true 200 0 4 \n")
	})
}
