package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"sujip/internal/config"
)

// loginStore is a LoginStore. With err set, every call fails.
type loginStore struct {
	all sync.Map
	err error
}

func (s *loginStore) LoginExpiry(_ context.Context, id string) (time.Time, error) {
	value, _ := s.all.Load(id)
	expires, _ := value.(time.Time)
	return expires, s.err
}

func (s *loginStore) AddLogin(_ context.Context, id string, expires time.Time) error {
	if s.err == nil {
		s.all.Store(id, expires)
	}
	return s.err
}

func (s *loginStore) RemoveLogin(_ context.Context, id string) error {
	if s.err == nil {
		s.all.Delete(id)
	}
	return s.err
}

func formRequest(host, cookie string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "http://"+host+LoginPath, nil)
	r.Header.Set("X-Forwarded-Proto", "https")
	r.Header.Set("Cookie", cookie)
	return r
}

// logIn returns the cookie as name=value.
func logIn(t *testing.T, g *Guard, host string) string {
	t.Helper()
	w := httptest.NewRecorder()
	if err := g.LogIn(w, formRequest(host, ""), token); err != nil {
		t.Fatal(err)
	}
	cookie, err := http.ParseSetCookie(w.Header().Get("Set-Cookie"))
	if err != nil || !cookie.HttpOnly || !cookie.Secure || strings.Contains(cookie.Value, token) {
		t.Fatalf("%v, %v", cookie, err)
	}
	return cookie.Name + "=" + cookie.Value
}

func wantStatus(t *testing.T, what string, got *httptest.ResponseRecorder, want int) {
	t.Helper()
	if got.Code != want {
		t.Errorf("%s: %d %s, want %d", what, got.Code, got.Body, want)
	}
}

func TestTheLifeOfALogin(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const host = "127.0.0.1:8080"
		store := &loginStore{}
		start := func(token config.Secret) *Guard { return NewGuard(func() config.Secret { return token }, store) }
		page := func(g *Guard, cookie string) *httptest.ResponseRecorder { return ask(g, "GET /", "Cookie", cookie) }
		g := start(token)
		kept, ended := logIn(t, g, host), logIn(t, g, host)
		if err := g.LogOut(httptest.NewRecorder(), formRequest(host, ended)); err != nil {
			t.Fatal(err)
		}
		for name, g := range map[string]*Guard{"": g, " after a restart": start(token)} {
			wantStatus(t, "a login"+name, page(g, kept), 200)
			wantStatus(t, "logged out"+name, page(g, ended), 401)
		}
		wantStatus(t, "altered", page(g, kept+"A"), 401)
		wantStatus(t, "under another token", page(start(token+"2"), kept), 401)

		name, _, _ := strings.Cut(kept, "=")
		otherName, otherValue, _ := strings.Cut(logIn(t, g, "127.0.0.1:8081"), "=")
		if otherName == name {
			t.Error("two ports share a cookie's name")
		}
		wantStatus(t, "another port's login", page(g, name+"="+otherValue), 401)

		store.err = errors.New("down")
		unsaved := logIn(t, g, host)
		wantStatus(t, "with no database", page(g, unsaved), 200)
		if g.LogOut(httptest.NewRecorder(), formRequest(host, unsaved)) == nil {
			t.Error("a logout that was not stored is not reported")
		}
		wantStatus(t, "logged out with no database", page(g, unsaved), 401)

		time.Sleep(loginLife)
		wantStatus(t, "after 30 days", page(g, kept), 401)
	})
}

func TestWrongTokensAreSlowed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := guardWith(token)
		bearer := func(from, offered string) *httptest.ResponseRecorder {
			return ask(g, "GET /api/sources", "From", from, "Authorization", "Bearer "+offered, "X-Forwarded-For", offered)
		}
		const proven = "192.0.2.1:1234" // httptest's own
		cookie := logIn(t, g, "127.0.0.1:8080")
		wantStatus(t, "at first", bearer(proven, token), 200)
		for i := range maxWrong {
			wantStatus(t, "no token is no guess", ask(g, "GET /api/sources"), 401)
			wantStatus(t, "a guess", bearer(proven, fmt.Sprint(i)), 401)
			wantStatus(t, "a guess", bearer(fmt.Sprintf("[2001:db8::%d]:1", i), "x"), 401)
		}
		wantStatus(t, "one more", bearer(proven, "x"), 429)
		wantStatus(t, "a lucky guess", bearer("[2001:db8::99]:1", token), 429)
		wantStatus(t, "an earlier good bearer", bearer(proven, token), 200)
		wantStatus(t, "which starts no new count", bearer(proven, "x"), 429)
		wantStatus(t, "a cookie", ask(g, "GET /", "Cookie", cookie), 200)
		wantStatus(t, "another address", bearer("192.0.2.2:1", token), 200)
		if err := g.LogIn(httptest.NewRecorder(), formRequest("a", ""), token); !errors.Is(err, ErrTooManyTries) {
			t.Errorf("the form: %v", err)
		}
		time.Sleep(wrongWindow)
		wantStatus(t, "a minute later", bearer("[2001:db8::99]:1", token), 200)
	})
}

func TestWithoutATokenNothingForwardedIsAnswered(t *testing.T) {
	for _, name := range []string{"X-Forwarded-For", "X-Forwarded-Host", "Forwarded", "Via", "X-Real-IP"} {
		wantStatus(t, name, ask(guardWith(""), "GET /api/sources", name, "x"), 403)
		wantStatus(t, name+" for health", ask(guardWith(""), "GET /healthz", name, "x"), 200)
		wantStatus(t, name+" with a token", ask(guardWith(token), "GET /", name, "x", "Authorization", "Bearer "+token), 200)
	}
}

func TestAFormThatIsTooLargeReachesItsPage(t *testing.T) {
	for path, want := range map[string]int{"/postings": MaxBody, LoginPath: maxOpenBody, "/api/postings": 0} {
		r := httptest.NewRequest(http.MethodPost, "http://localhost"+path, strings.NewReader(strings.Repeat("x", 2*MaxBody)))
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		var got int
		guardWith("").Protect(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			body, err := io.ReadAll(r.Body)
			if _, over := errors.AsType[*http.MaxBytesError](err); over {
				got = len(body)
			}
		})).ServeHTTP(httptest.NewRecorder(), r)
		if got != want {
			t.Errorf("%s got %d bytes, want %d", path, got, want)
		}
	}
}
