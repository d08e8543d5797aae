package e2e

import (
	"net/http"
	"strings"
	"testing"
)

func TestALoginOutlivesARestartAndALogoutDoesToo(t *testing.T) {
	t.Parallel()
	const token = "5be0c41a93d1f07c"
	p := newProject(t)
	p.config("server: {token: " + token + "}")
	s := p.serve()
	logIn := func() string {
		cookie, _, _ := strings.Cut(s.post("/login", "token", token).header.Get("Set-Cookie"), ";")
		return cookie
	}
	kept, ended := logIn(), logIn()
	s.want(http.StatusSeeOther, "POST /logout", "", "Cookie", ended)
	s.want(http.StatusUnauthorized, "GET /api/sources", "", "Cookie", ended)

	s.stop()
	s = p.serve("--listen", strings.TrimPrefix(s.url, "http://"))
	s.want(http.StatusOK, "GET /api/sources", "", "Cookie", kept)
	s.want(http.StatusUnauthorized, "GET /api/sources", "", "Cookie", ended)
	p.serve().want(http.StatusUnauthorized, "GET /api/sources", "", "Cookie", kept)

	for range 10 {
		s.post("/login", "token", "guess")
	}
	slowed := s.post("/login", "token", token)
	same(t, "status", slowed.status, http.StatusTooManyRequests)
	contains(t, slowed.body, "Too many wrong tokens")
}
