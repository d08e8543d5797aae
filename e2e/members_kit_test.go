package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"testing"

	"sujip/internal/testkit"
)

const loginForm = `<title>Club</title><form action="/search"><input name="q"></form>
<form method="post" action="login_check.php"><input type="hidden" name="token" value="t0k">
<input name="mb_id"><input type="password" name="mb_password"><button>로그인</button></form>`

// club is a site with a login form. A session ends after so many pages.
type club struct {
	*testkit.Site
	// refuse answers a wrong password.
	refuse http.HandlerFunc

	mu              sync.Mutex
	pagesPerSession int
	sessions        map[string]int
	posts           int
}

func newClub(t testing.TB, pagesPerSession int) *club {
	c := &club{Site: testkit.NewSite(t), pagesPerSession: pagesPerSession, sessions: map[string]int{},
		refuse: testkit.Body(`<script>alert("가입된 회원아이디가 아니거나 비밀번호가 틀립니다."); history.back();</script>`)}
	c.Page("/", "<p>Welcome</p>").Page("/bbs/login.php", loginForm).Handle("/bbs/login_check.php", c.check)
	c.Handle("/goods", c.members(testkit.PagedShop(10, testkit.Span(1, 25)...)))
	return c
}

func (c *club) check(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.posts++; r.PostFormValue("token") != "t0k" || r.PostFormValue("mb_id") != "your-id" || r.PostFormValue("mb_password") != "your-password" {
		c.refuse(w, r)
		return
	}
	id := rand.Text()
	c.sessions[id] = c.pagesPerSession
	http.SetCookie(w, &http.Cookie{Name: "sid", Value: id, Path: "/", HttpOnly: true})
	http.Redirect(w, r, "/", http.StatusFound)
}

// members sends a guest to the login page.
func (c *club) members(page http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if cookie, err := r.Cookie("sid"); err == nil && c.sessions[cookie.Value] > 0 {
			c.sessions[cookie.Value]--
			page(w, r)
			return
		}
		http.Redirect(w, r, "/bbs/login.php?url="+strconv.Itoa(len(r.URL.Path)), http.StatusFound)
	}
}

// passwords returns how many have been sent.
func (c *club) passwords() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.posts
}

const (
	byForm  = `form: {mb_id: your-id, mb_password: "${PW}"}`
	bySteps = `steps: [{fill: "[name=mb_id]", text: your-id}, {fill: "[name=mb_password]", text: "${PW}"}, {click: "form[method] button"}]`
)

// source returns a source that reads the club's goods, with further keys.
func (c *club) source(name, way, keys string) string {
	return fmt.Sprintf(`{name: %s, url: "%s/goods?page={page}", pages: {start: 1}, login: {url: "%[2]s/bbs/login.php", %s}, %s, %s}`,
		name, c.URL, way, testkit.ShopFields, keys)
}
