package web

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sujip/internal/config"
)

const token = "k3y-0f-the-h0use"

func guardWith(token config.Secret) *Guard {
	return NewGuard(func() config.Secret { return token }, &loginStore{})
}

// ask passes a request through a guard, with no socket. Headers are names and values in turn; From is the client's address.
func ask(g *Guard, route string, headers ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(route, " ")
	r, w := httptest.NewRequest(method, "http://127.0.0.1:8080"+path, nil), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	if host, given := r.Header["Host"]; given {
		r.Host = host[0]
	}
	if from := r.Header.Get("From"); from != "" {
		r.RemoteAddr = from
	}
	g.Protect(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})).ServeHTTP(w, r)
	return w
}

func TestWithoutATokenOnlyLoopbackNamesAreAnswered(t *testing.T) {
	for host, want := range map[string]int{
		"localhost": 200, "LOCALHOST:8080": 200, "localhost.:1": 200, "sujip.localhost": 200, "127.0.0.9:80": 200, "[::1]:8080": 200, "[::1]": 200,
		"": 403, "rebound.example": 403, "localhost.example": 403, "127.0.0.1.example:8080": 403, "notlocalhost": 403, "192.0.2.1": 403,
	} {
		if got := ask(guardWith(""), "GET /api/sources", "Host", host).Code; got != want {
			t.Errorf("%q: %d, want %d", host, got, want)
		}
	}
}

func TestWhoGetsIn(t *testing.T) {
	const auth, bearer = "Authorization", "Bearer " + token
	basic := httptest.NewRequest(http.MethodGet, "/", nil)
	basic.SetBasicAuth("reader", token)
	for _, c := range []struct {
		want    int
		route   string
		headers []string
	}{
		{200, "GET /healthz", nil},
		{200, "GET /login", nil},
		{200, "GET /assets/site.css", nil},
		{401, "GET /assets/../api/sources", nil},
		{401, "GET /", nil},
		{401, "GET /metrics", nil},
		{401, "GET /api/sources?token=" + token, nil},
		{401, "GET /api/sources", []string{"Accept", "text/html"}},
		{303, "GET /runs/7", []string{"Accept", "text/html"}},
		{200, "GET /api/sources", []string{auth, bearer, "Host", "sujip.example"}},
		{200, "GET /api/sources", []string{auth, "bearer  " + token}},
		{401, "GET /api/sources", []string{auth, bearer + "x"}},
		{401, "GET /api/sources", []string{auth, "Bearer "}},
		{401, "GET /api/sources", []string{auth, token}},
		{401, "GET /api/sources", []string{auth, basic.Header.Get(auth)}},
		{200, "GET /feeds/shop.atom", []string{auth, basic.Header.Get(auth)}},
		{200, "POST /graphql", []string{auth, bearer, "Origin", "http://127.0.0.1:8080"}},
		{403, "POST /graphql", []string{auth, bearer, "Origin", "http://127.0.0.1:9999"}},
		{403, "POST /graphql", []string{auth, bearer, "Origin", "null"}},
		{403, "POST /login", []string{"Sec-Fetch-Site", "cross-site"}},
		{403, "POST /login", []string{"Sec-Fetch-Site", "same-site"}},
	} {
		got := ask(guardWith(token), c.route, c.headers...)
		if got.Code != c.want || c.want >= 400 && !strings.HasPrefix(got.Body.String(), `{"error":{"code":"`) {
			t.Errorf("%s %q: %d %s, want %d", c.route, c.headers, got.Code, got.Body, c.want)
		}
	}
	if got := ask(guardWith(" "), "GET /", auth, "Bearer  ").Code; got != http.StatusUnauthorized {
		t.Errorf("a blank token let a caller in: %d", got)
	}
}

// pipes is a listener in memory.
type pipes struct {
	conns  chan net.Conn
	closed chan struct{}
}

func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }
func (p pipes) Close() error   { close(p.closed); return nil }
func (p pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.conns:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

// connect serves a guarded handler in virtual time, and sends it the start of a request. stop ends the server.
func connect(t *testing.T, handler http.HandlerFunc, request string) (client net.Conn, stop func()) {
	listener, done := pipes{make(chan net.Conn), make(chan struct{})}, make(chan struct{})
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer close(done)
		if err := Serve(ctx, listener, guardWith("").Protect(handler), slog.New(slog.DiscardHandler)); err != nil {
			t.Error(err)
		}
	}()
	client, server := net.Pipe()
	listener.conns <- server
	go func() { _, _ = io.WriteString(client, request) }()
	stop = func() { cancel(); <-done }
	t.Cleanup(func() { _ = client.Close(); stop(); time.Sleep(time.Minute) })
	return client, stop
}

const get = "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"

func post(length int, body string) string {
	return fmt.Sprintf("POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", length, body)
}

func TestSlowAndLargeRequestsAreEnded(t *testing.T) {
	chunked := fmt.Sprintf("POST / HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s", MaxBody+9, strings.Repeat("x", MaxBody+9))
	for name, c := range map[string]struct {
		request, says string
		within        time.Duration
	}{
		"silence":                {"", "", headerTimeout},
		"half a header":          {"GET / HTTP/1.1\r\nHo", "", headerTimeout},
		"half a body":            {post(10, "12345"), "timeout", readTimeout},
		"a huge header":          {"GET / HTTP/1.1\r\nX: " + strings.Repeat("x", 2*maxHeader), "431", time.Second},
		"a huge body, announced": {post(1<<30, "x"), "too_large", 2 * time.Second},
		"a huge body, in chunks": {chunked, "too_large", 2 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				began := time.Now()
				client, _ := connect(t, http.NotFound, c.request)
				reply, _ := io.ReadAll(client)
				if took := time.Since(began); took > c.within+time.Second || !strings.Contains(string(reply), c.says) {
					t.Errorf("closed after %s with %q", took, reply)
				}
			})
		})
	}
}

func TestALongReplyLastsWhileItIsRead(t *testing.T) {
	for gap, whole := range map[time.Duration]bool{stallTimeout / 4: true, 2 * stallTimeout: false} {
		synctest.Test(t, func(t *testing.T) {
			client, _ := connect(t, func(w http.ResponseWriter, _ *http.Request) {
				time.Sleep(2 * readTimeout) // as a posting may take
				_, _ = w.Write(make([]byte, 1<<20))
			}, get)
			response, err := http.ReadResponse(bufio.NewReader(client), nil)
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			for err == nil {
				time.Sleep(gap)
				_, err = io.CopyN(io.Discard, response.Body, 64<<10)
			}
			if errors.Is(err, io.EOF) != whole {
				t.Errorf("a reader with pauses of %s: %v", gap, err)
			}
		})
	}
}

func TestStoppingEndsARequestThatGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ended := make(chan time.Time, 1)
		_, stop := connect(t, func(_ http.ResponseWriter, r *http.Request) {
			<-r.Context().Done()
			ended <- time.Now()
		}, get)
		time.Sleep(2 * readTimeout)
		began := time.Now()
		stop()
		if took := (<-ended).Sub(began); took != drainTime {
			t.Errorf("it ended after %s", took)
		}
	})
}
