package gate

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"sujip/internal/config"
	"sujip/internal/fetch"
	"sujip/internal/model"
)

func credentialsOf(t *testing.T, keys string) config.Credentials {
	t.Helper()
	c, err := config.Parse("sujip.yaml", []byte("sources: [{name: s, url: 'http://www.a.co.kr/', fields: {t: h1}, headers_to: [api.example], "+keys+"}]"))
	if err != nil {
		t.Fatal(err)
	}
	return c.Credentials(c.Sources[0])
}

func TestWhereASecretHeaderGoes(t *testing.T) {
	s := &Session{options: SessionOptions{Credentials: credentialsOf(t, "headers: {X-App: 93d1f07c}")}}
	header := http.Header{"X-App": {"93d1f07c"}, "Accept-Language": {"ko"}}
	for _, c := range []struct {
		route string // the start URL, and the redirects that follow
		sent  bool
	}{
		{"https://www.a.co.kr https://img.a.co.kr:8443", true},
		{"https://www.a.co.kr https://API.example.", true},
		{"https://www.a.co.kr https://b.example https://www.a.co.kr/back", true},
		{"http://www.a.co.kr https://a.co.kr", true},
		{"https://www.a.co.kr https://b.co.kr", false},
		{"https://www.a.co.kr https://www.a.co.kr.b.example", false},
		{"https://www.a.co.kr https://sub.api.example", false},
		{"https://me.github.io https://you.github.io", false},
		{"http://192.0.2.1 http://198.51.2.1", false},
		{"https://www.a.co.kr http://www.a.co.kr", false},
		{"https://www.a.co.kr http://api.example", false},
		{"http://www.a.co.kr https://www.a.co.kr http://www.a.co.kr", false},
	} {
		urls := strings.Fields(c.route)
		call, err := s.newCall(fetch.Request{URL: urls[0], Header: header})
		for _, next := range urls[1:] {
			err = errors.Join(err, call.redirect(&Reply{Status: http.StatusFound, Header: http.Header{"Location": {next}}}))
		}
		if err != nil {
			t.Fatal(err)
		}
		sent := call.request(t.Context(), "sujip").Header
		same(t, c.route, sent.Get("X-App") != "", c.sent)
		same(t, "a public header", sent.Get("Accept-Language"), "ko")
	}
}

func TestASecretBodyFollowsNoRedirectAbroad(t *testing.T) {
	for _, status := range []int{http.StatusTemporaryRedirect, http.StatusPermanentRedirect} {
		onWeb(t, func(t *testing.T, w *web) {
			w.on("/to/{host}", func(rw http.ResponseWriter, r *http.Request) {
				http.Redirect(rw, r, "http://"+r.PathValue("host")+"/end", status)
			})
			w.on("/end", ok(""))
			post := func(keys, host string) error {
				s := w.gate().Session(SessionOptions{Credentials: credentialsOf(t, keys)})
				_, err := fetch.Page(t.Context(), s, fetch.Request{Method: http.MethodPost, URL: "http://www.a.co.kr/to/" + host, Body: []byte("x=abc")})
				return err
			}
			if err := post("form: {password: abc}", "b.example"); !errors.Is(err, ErrSecretWithheld) || !strings.Contains(err.Error(), "`headers_to`") {
				t.Errorf("got %v", err)
			}
			w.wantTimes("b.example/")
			same(t, "error", errors.Join(post("form: {password: abc}", "api.example"), post("form: {q: abc}", "b.example")), nil)
			same(t, "at a named host", w.seen("api.example/end")[0].body, "x=abc")
			same(t, "with no secret", w.seen("b.example/end")[0].body, "x=abc")
		})
	}
}

func TestARefusalSaysThatAHeaderWasLeftOut(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.on("/p", reply(http.StatusUnauthorized, ""))
		_, err := fetch.Page(t.Context(), w.session(), fetch.Request{URL: "http://b.example/p", Origin: "http://a.example/", Header: http.Header{"X-Api-Key": {"k"}}})
		same(t, "advice", strings.Contains(model.AsFault(err, "").Message, "b.example, add it to `headers_to`"), true)
	})
}

func TestABrowsersHeaderTakesNoSecretAbroad(t *testing.T) {
	s := &Session{options: SessionOptions{Credentials: credentialsOf(t, "headers: {X-Api-Key: key-93d1f07c}")}}
	for url, sent := range map[string]bool{"http://api.example/": true, "http://b.example/": false} {
		call, err := s.relayedCall(Relayed{fetch.Request{URL: url, Origin: "http://www.a.co.kr/"}, http.Header{"Referer": {"http://www.a.co.kr/?k=key-93d1f07c"}}})
		if err != nil {
			t.Fatal(err)
		}
		same(t, url, call.request(t.Context(), "sujip").Referer() != "", sent)
	}
}
