package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

func redirectTo(path string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, path, http.StatusFound) }
}

func (p *project) holdsNo(secret string) {
	p.t.Helper()
	files, _ := filepath.Glob(filepath.Join(p.dir, "sujip.db*"))
	for _, file := range files {
		if data, _ := os.ReadFile(file); strings.Contains(string(data), secret) {
			p.t.Errorf("%s holds %s", file, secret)
		}
	}
}

func TestARefusedPasswordIsSentOnce(t *testing.T) {
	t.Parallel()
	for name, refuse := range map[string]http.HandlerFunc{
		"an alert":       nil,
		"the form again": testkit.Body(loginForm),
		"a 401":          testkit.Status(http.StatusUnauthorized),
		"JSON":           testkit.Body(`{"success": false}`),
		"an echo":        testkit.Body(`<script>alert("Wrong password: not-it-42")</script>`),
		"no sign at all": redirectTo("/"),
		"a missing page": redirectTo("/nowhere"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, site := newProject(t), newClub(t, 99)
			if refuse != nil {
				site.refuse = refuse
			}
			p.config(fmt.Sprintf("sources: [%s, %s]", site.source("a", byForm, ""), site.source("b", byForm, "")))
			p.env = []string{"PW=not-it-42"}
			said := p.sujip(1, "try", "a")
			contains(t, said.err, "refused the login", "--accept a")
			same(t, "the password is shown", strings.Contains(said.err, "not-it-42"), false)
			same(t, "reason", p.run(model.Blocked, "b", "--retries", "2").Reason, model.LoginFailed)
			same(t, "passwords", site.passwords(), 1)
			p.sujip(1, "run", "--accept")
			same(t, "passwords after --accept", site.passwords(), 2)
			p.holdsNo("not-it-42")
			p.env = []string{"PW=your-password"}
			same(t, "rows", p.run(model.OK, "a").New, 25)
			same(t, "notes of passwords", p.count("sujip_login_tries"), 1)
		})
	}
}

func TestCrawlersShareARefusal(t *testing.T) {
	t.Parallel()
	c, site := newCluster(t), newClub(t, 99)
	c.config(fmt.Sprintf("sources: [%s, %s]", site.source("a", byForm, ""), site.source("b", byForm, "")))
	c.env = append(c.env, "PW=not-it-42")
	for _, crawler := range []*process{c.start("crawl", "a"), c.start("crawl", "b")} {
		same(t, "exit status", crawler.wait().code, 1)
	}
	for _, run := range c.load(1) {
		same(t, "reason", run.Reason, model.LoginFailed)
	}
	c.run(model.Blocked, "a")
	same(t, "passwords", site.passwords(), 1)
	c.env = append(c.env, "PW=your-password")
	c.sujip(0, "crawl", "a")
	same(t, "rows", c.loadOne(model.OK).New, 25)
}

func TestAPasswordWithNoAnswerIsSentThreeTimes(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), newClub(t, 99)
	site.refuse = testkit.Status(http.StatusInternalServerError)
	p.config("sources: [" + site.source("a", byForm, "") + "]")
	p.env = []string{"PW=not-it-42"}
	contains(t, p.run(model.Blocked, "--retries", "9").Problems[0].Message, "no clear answer")
	same(t, "passwords", site.passwords(), 3)
}

func TestAListThatIsDownCostsAGoodPasswordNothing(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), newClub(t, 99)
	site.Handle("/goods", testkit.Status(http.StatusNotFound))
	p.config("sources: [" + site.source("a", byForm, "") + "]")
	p.env = []string{"PW=your-password"}
	same(t, "reason", p.run(model.Failed, "--retries", "4").Reason, model.HTTPError)
}

func TestSessionsThatEndAreOpenedAgain(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), newClub(t, 4)
	site.Handle("*", site.members(func(w http.ResponseWriter, r *http.Request) { testkit.Body("<h1>"+r.URL.Path+"</h1>")(w, r) }))
	// One post is closed to members too, which must not pass for a wrong password.
	site.Handle("/good/7", redirectTo("/bbs/login.php"))
	p.write("sujip.yaml", strings.Replace(configHead, "delay:", "per_host: 4, delay:", 1)+"sources: ["+site.source("a", byForm, "detail: {fields: {path: h1}}")+"]")
	p.env = []string{"PW=your-password"}
	for range 2 {
		run := p.run(model.Partial)
		same(t, "problems", len(run.Problems), 1)
		contains(t, run.Problems[0].URL+run.Problems[0].Message, "/good/7", "may see this page")
		same(t, "rows", p.count("a"), 24)
	}
}

func TestNoPasswordGoesToAFormThatCannotTakeIt(t *testing.T) {
	t.Parallel()
	for advice, page := range map[string]string{
		"captcha":                       strings.Replace(loginForm, "<button>", `<div class="g-recaptcha" data-sitekey="k"></div><button>`, 1),
		"login form has mb_id, pass":    strings.Replace(loginForm, `"mb_password"`, `"pass"`, 1),
		"log in with `login.steps`":     strings.Replace(loginForm, `method="post"`, "", 1),
		"add the host to `headers_to`":  strings.Replace(loginForm, "login_check.php", "http://localhost:1/check", 1),
		"sujip does not work round: as": "<title>Just a moment...</title>",
	} {
		p, site := newProject(t), newClub(t, 99)
		site.Page("/bbs/login.php", page)
		p.config("sources: [" + site.source("a", byForm, "") + "]")
		p.env = []string{"PW=abc"}
		contains(t, p.sujip(1, "try", "a").err, advice)
		same(t, "passwords and notes of them", site.passwords()+p.count("sujip_login_tries"), 0)
	}
}

func TestALoginByStepsServesTheWholeRun(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "chromium")
	p, site := newProject(t), newClub(t, 2)
	site.refuse = testkit.Body(loginForm)
	p.config(fmt.Sprintf("sources: [%s, %s]", site.source("plain", bySteps, ""), site.source("drawn", bySteps, "browser: {wait: ul.goods}")))
	p.env = []string{"PW=not-it-42"}
	p.sujip(1, "run")
	same(t, "wrong passwords", site.passwords(), 1)
	p.env = []string{"PW=your-password"}
	same(t, "rows", p.run(model.OK, "plain").New, 25)
	same(t, "rendered rows", p.run(model.OK, "drawn").New, 25)
	same(t, "passwords, with two sessions for each run", site.passwords(), 5)
}

func TestALoginWallIsNamed(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), newClub(t, 99)
	notices := "<ul>" + strings.Repeat(`<li><a href="/notice">A notice that every visitor of the site is shown beside the form</a></li>`, 40) + "</ul>"
	site.Page("/bbs/login.php", loginForm+notices).Page("/inline", loginForm+"<p>"+strings.Repeat("Members only. ", 200))
	for _, path := range []string{"/goods", "/inline"} {
		p.config(fmt.Sprintf(`sources: [{name: a, url: "%s", %s}]`, site.URL+path, testkit.ShopFields))
		contains(t, p.run(model.Suspect).Problems[0].Message, "`login`")
		contains(t, p.sujip(1, "try", "a").err, "`login`")
		contains(t, p.sujip(1, "add", site.URL+path).err, "`login`")
	}
}

func TestBeforeGivesItsCookies(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t)
	site.Handle("/", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "visit", Value: "1"})
	})
	site.Handle("/goods", func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("visit"); err == nil {
			testkit.PagedShop(2, 1, 2, 3)(w, r)
		}
	})
	source := `sources: [{name: a, url: "SITE/goods?page={page}", pages: {max: 2}, before: "SITE/FIRST", ` + testkit.ShopFields + "}]"
	p.config(source, "SITE", site.URL, "FIRST", "")
	same(t, "rows", p.run(model.OK).New, 3)
	same(t, "requests", strings.Join(site.Requests(), " "), "/ /goods?page=1 /goods?page=2")
	p.config(source, "SITE", site.URL, "FIRST", "gone")
	contains(t, p.run(model.Failed).Problems[0].Message, "`before`", "404")
}

func TestATokenIsRenewedAndMasked(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t)
	var mu sync.Mutex
	uses, refusals := map[string]int{}, 0
	site.Handle("/token", func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if w.Header().Set("Content-Type", "application/json"); r.PostFormValue("client_secret") != "cs-7d41e09b" || r.PostFormValue("scope") != "read list" {
			refusals++
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprint(w, `{"error": "invalid_client"}`)
			return
		}
		token := fmt.Sprint("tk-93d1f07c-", len(uses))
		uses[token] = 8
		fmt.Fprintf(w, `{"access_token": %q, "token_type": "bearer", "expires_in": 3600}`, token)
	})
	site.Handle("/api", func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		if uses[token]--; uses[token] < 0 {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprintf(w, `[{"id": %q, "echo": "for %s"}]`, r.FormValue("n"), token)
	})
	numbers := strings.ReplaceAll(fmt.Sprint(testkit.Span(1, 20)), " ", ", ")
	p.config(`sources: [{name: a, url: "SITE/api?n={n}", each: {n: `+numbers+`}, format: json, items: "@this", key: [id], fields: {id: id, echo: echo},
  login: {oauth2: "SITE/token", client_id: app, client_secret: "${SECRET}", scope: read list}}]`, "SITE", site.URL)
	p.env = []string{"SECRET=cs-wrong-0000"}
	for range 2 {
		same(t, "reason", p.run(model.Blocked).Reason, model.LoginFailed)
	}
	p.env = []string{"SECRET=cs-7d41e09b"}
	same(t, "rows", p.run(model.OK).New, 20)
	same(t, "the echo", p.sql("SELECT DISTINCT echo FROM a"), "for [hidden]")
	p.holdsNo("93d1f07c")
	mu.Lock()
	defer mu.Unlock()
	same(t, "tokens", len(uses), 3)
	same(t, "refusals: the wrong secret in a header and in the body, and the right one in a header", refusals, 3)
}
