package e2e

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

func (s *served) page(path string, headers ...string) string {
	s.t.Helper()
	return s.want(http.StatusOK, "GET "+path, "", headers...)
}

// post sends a form, given as names and values in turn.
func (s *served) post(path string, fields ...string) answer {
	s.t.Helper()
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Set(fields[i], fields[i+1])
	}
	return s.call("POST "+path, form.Encode(), "Content-Type", "application/x-www-form-urlencoded")
}

func showsNone(t testing.TB, page string, unwanted ...string) {
	t.Helper()
	for _, text := range unwanted {
		if strings.Contains(page, text) {
			t.Errorf("%q is in:\n%s", text, page)
		}
	}
}

func TestDashboardKeepsCollectedTextAsText(t *testing.T) {
	t.Parallel()
	const markup = `&quot;&gt;&lt;img src=x&gt; ` + "`&lt;img src=y&gt;`"
	p, site := newProject(t), testkit.NewSite(t)
	p.config("sources:\n" + shopAt("shop", site.URL+"/") + `reports: [{name: r, queries: [{sql: "SELECT 1, title, price FROM shop", chart: line}]}]`)
	for _, title := range []string{"one", "two"} {
		site.Page("/", testkit.ShopPage(`<li><a href="/1">`+markup+title+`</a><b>1</b></li>`))
		p.run(model.OK)
	}
	var invalid string
	for n := range 10 {
		invalid += fmt.Sprintf(`<li><a href="/new/%d">x</a><b>%s</b></li>`, n, markup)
	}
	site.Page("/", testkit.ShopPage(invalid))
	p.run(model.Suspect)
	s := p.serve()
	const typed = `"><img src=x>`
	registered := s.post("/postings", "text", typed+"\nResponsibilities\n- "+typed+"\nRequirements\n"+strings.Repeat("- Years of work on servers in Go\n", 20))
	same(t, "status", registered.status, http.StatusSeeOther)

	query := "?q=" + url.QueryEscape(typed)
	for _, path := range []string{
		"/", "/" + query, "/sources/shop", "/runs/3", "/tables/shop", "/tables/shop" + query, "/tables/shop/rows/1",
		"/reports/r", "/reports/r/mail", "/postings", registered.header.Get("Location"),
	} {
		reply := s.call("GET "+path, "")
		contains(t, reply.body, "&lt;img src=x&gt;")
		showsNone(t, reply.body, "<img src=x", "<img src=y")
		contains(t, reply.header.Get("Content-Security-Policy"), "default-src 'none'")
	}

	contains(t, s.page("/tables/shop"), `href="`+site.URL+`/1"`)
	for _, address := range []string{"javascript:go()", "mailto:a@example.org", "/logout", "//other.example/"} {
		p.sql("UPDATE shop SET url = '" + address + "'")
		page := s.page("/tables/shop") + s.page("/tables/shop/rows/1")
		contains(t, page, address)
		showsNone(t, page, `rel="noreferrer`)
	}
}

func TestDashboardShowsPolicyButNoSecret(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t).Page("/", testkit.Shop())
	p.env = append(p.env, "API_KEY=hush-from-the-environment")
	p.config("sources:\n" +
		shopAt("shop", strings.Replace(site.URL, "//", "//me:hush-password@", 1)+"/?key=${API_KEY}", "ignore_robots: we run this site") +
		shopAt("closed", site.URL+"/", `terms: {url: "https://closed.example/terms", reviewed: 2025-09-03, allowed: false}`))
	p.run(model.Suspect, "shop")
	s := p.serve()
	contains(t, s.page("/"), "Ignores robots.txt: we run this site", "Terms forbid collecting")
	contains(t, s.page("/sources/closed"), `href="https://closed.example/terms"`, "2025-09-03", "No runs yet")
	contains(t, s.page("/runs/1"), "No items were found", `action="/runs/1/accept"`)
	showsNone(t, s.page("/")+s.page("/sources/shop")+s.page("/runs/1"), "hush")
}

func TestDashboardLogin(t *testing.T) {
	t.Parallel()
	const token = "hush-1234-hush-1234"
	p := newProject(t)
	settings := "server: {token: " + token + "}\nsources:\n" + shopAt("shop", "http://127.0.0.1/")
	p.config(settings)
	s := p.serve()
	same(t, "a stranger goes to", s.call("GET /tables?q=a", "", "Accept", "text/html").header.Get("Location"), "/login?next=%2Ftables%3Fq%3Da")
	same(t, "run now", s.post("/sources/shop/runs").status, http.StatusUnauthorized)

	p.config(settings + "misspelt_key: 1")
	s.logs("the changed config is refused")
	form := s.page("/login?next=/tables")
	showsNone(t, form+s.want(http.StatusNotFound, "GET /assets/none.css", ""), "misspelt_key", "shop", token)
	assets := regexp.MustCompile(`/assets/[^"]+`).FindAllString(form, -1)
	same(t, "has assets", len(assets) > 2, true)
	for _, asset := range assets {
		s.page(asset)
	}

	wrong := s.post("/login", "token", "guess", "next", "/tables")
	same(t, "a wrong token", fmt.Sprint(wrong.status, wrong.header["Set-Cookie"]), "401 []")
	contains(t, wrong.body, "That is not the token.", `value="/tables"`)
	for next, want := range map[string]string{
		"/tables?q=a": "/tables?q=a", "": "/", "https://other.example/": "/", "//other.example": "/", `/\other.example`: "/", "/\t/other.example": "/",
	} {
		same(t, "after the login with "+next, s.post("/login", "token", token, "next", next).header.Get("Location"), want)
	}
	cookie, _, _ := strings.Cut(s.post("/login", "token", token).header.Get("Set-Cookie"), ";")
	contains(t, s.page("/", "Cookie", cookie), "shop", "Log out", "The changed config was refused", "misspelt_key")
	contains(t, s.call("POST /logout", "", "Cookie", cookie).header.Get("Set-Cookie"), "Max-Age=0")
}

func TestDashboardLanguagesAndEmptyStates(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.config("")
	s := p.serve()
	for path, advice := range map[string][2]string{
		"/": {"sujip add URL", "첫 소스를 추가하세요"}, "/tables": {"sujip add URL", "첫 소스를 추가하세요"},
		"/reports": {"Add one to the config", "리포트를 추가하세요"}, "/postings": {"No postings yet", "아직 공고가 없습니다"},
	} {
		contains(t, s.page(path), advice[0])
		contains(t, s.page(path, "Accept-Language", "ko-KR"), advice[1])
	}
	for header, want := range map[string]string{
		"ko": "ko", "en-US,ko;q=0.9": "en", "en;q=0.5, ko-KR": "ko", "ja,ko;q=0.8,en;q=0.7": "ko", "kok-IN": "en", "ko;q=0": "en", "*": "en", ";;=": "en",
	} {
		contains(t, s.page("/", "Accept-Language", header), `<html lang="`+want+`">`)
	}
	cookie, _, _ := strings.Cut(s.call("GET /?lang=ko", "").header.Get("Set-Cookie"), ";")
	contains(t, s.page("/", "Accept-Language", "en", "Cookie", cookie), `<html lang="ko">`)
	same(t, "the login without a token", s.call("GET /login", "").header.Get("Location"), "/")
}

func TestDashboardPagesSearchesAndDownloads(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t).Page("/", testkit.Shop(testkit.Span(1, 60)...))
	text := "sources:\n"
	for i := range 120 {
		text += shopAt(fmt.Sprintf("idle%03d", i), site.URL+"/", "table: idle")
	}
	p.config(text + shopAt("shop", site.URL+"/") + shopAt("gone", site.URL+"/gone"))
	p.run(model.OK, "shop")
	p.run(model.Failed, "gone")
	s := p.serve()
	listed := func(path string) string {
		var names []string
		for _, match := range regexp.MustCompile(`id="source-(\w+)"`).FindAllStringSubmatch(s.page(path), -1) {
			names = append(names, match[1])
		}
		return fmt.Sprint(len(names), names[:min(len(names), 1)])
	}
	for path, want := range map[string]string{
		"/": "100 [gone]", "/?cursor=100": "22 [idle099]", "/?cursor=999": "0 []", "/?show=healthy": "1 [shop]", "/?q=IDLE11&show=unrun": "10 [idle110]",
	} {
		same(t, path, listed(path), want)
	}
	contains(t, s.page("/"), "1 source needs attention", `href="/?cursor=100"`)

	contains(t, s.page("/tables/shop"), "Good 60<", "6,000", "Good 11<", "60 rows", "Next page")
	contains(t, s.page("/tables/shop?q=medlar"), "No row matches")
	contains(t, s.page("/tables/idle"), "No rows yet")
	same(t, "CSV", s.page("/tables/shop/download?format=csv"), p.sujip(0, "export", "shop", "--format", "csv").out)
	same(t, "matches", strings.Count(s.page("/tables/shop/download?format=jsonl&q=good/5"), "\n"), 11)
	contains(t, s.call("GET /tables/shop/download?format=xlsx", "").header.Get("Content-Disposition"), "attachment", "shop-20", ".xlsx")
	contains(t, s.call("GET /tables/shop/download?format=parquet", "").body, "PAR1", "_first_seen")

	for status, paths := range map[int][]string{
		http.StatusNotFound: {
			"/nothing", "/sources/nothing", "/runs/99", "/runs/x", "/tables/sujip_runs", "/tables/shop/rows/99", "/tables/%00/rows/1",
			"/tables/shop?source=nothing", "/tables/idle/download?format=csv", "/reports/nothing", "/postings/1",
		},
		http.StatusBadRequest: {"/?cursor=-1", "/tables/shop?cursor=x", "/tables/shop?q=%00", "/tables/shop/download?format=exe", "/postings?workspace=%00"},
	} {
		for _, path := range paths {
			contains(t, s.want(status, "GET "+path, ""), "Show all sources")
		}
	}
}

func TestDashboardFormKeepsWhatWasTyped(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t).Handle("/closed", testkit.Status(http.StatusForbidden))
	p.config("")
	s := p.serve()
	closed := s.post("/postings", "url", site.URL+"/closed", "profile", "Ten years of Go")
	same(t, "status", closed.status, http.StatusUnprocessableEntity)
	contains(t, closed.body, `id="paste" open`, site.URL+"/closed", "Ten years of Go", "403")
	short := s.post("/postings", "text", "Too short to be one")
	same(t, "status", short.status, http.StatusBadRequest)
	contains(t, short.body, `id="paste" open`, "Too short to be one")
	showsNone(t, s.post("/postings").body, `id="paste" open`)

	text := "Team lead\r\nResponsibilities\r\n- Lead\r\nRequirements\r\n" + strings.Repeat("- Years of work on servers in Go\r\n", 20)
	same(t, "stored at", s.post("/postings?workspace=7", "text", text).header.Get("Location"), "/postings/1?workspace=7")
	contains(t, s.page("/postings?workspace=7"), "Team lead")
	showsNone(t, s.page("/postings"), "Team lead")
	s.want(http.StatusNotFound, "GET /postings/1", "")
}

func TestDashboardSendsAReport(t *testing.T) {
	t.Parallel()
	p, mailpit := newProject(t), testkit.NewMailpit(t, "--smtp-auth-allow-insecure")
	const settings = `mail: {url: "smtp://MAIL", from: sujip@example.org}
reports: [{name: r, subject: Morning, to: [a@example.org], queries: [{sql: "SELECT 1234567 AS won"}, {sql: "SELECT nothing"}]}]`
	p.config(settings, "MAIL", mailpit.Address)
	s := p.serve()
	contains(t, s.page("/reports/r"), "1,234,567", "the query failed", "Send now")
	contains(t, s.page(s.post("/reports/r").header.Get("Location")), "The report was sent.")
	same(t, "subject", mailpit.Mails()[0].Subject, "Morning")

	p.config(settings, "MAIL", strings.TrimPrefix(closingServer(t), "http://"))
	s.logs("the config was reloaded")
	failed := s.post("/reports/r")
	same(t, "status", failed.status, http.StatusBadGateway)
	contains(t, failed.body, "The report was not sent.")
}

// closingServer hangs up on whoever calls.
func closingServer(t *testing.T) string {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ConnState = func(c net.Conn, _ http.ConnState) { _ = c.Close() }
	server.Start()
	t.Cleanup(server.Close)
	return server.URL
}

func TestARowsPageChartsItsLatestChangesAndOnRequestAll(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t)
	p.config("sources:\n" + shopAt("shop", site.URL+"/"))
	for _, price := range []string{"700", "701"} {
		site.Page("/", testkit.ShopPage(`<li><a href="/1">Tea</a><b>`+price+`</b></li>`))
		p.run(model.OK)
	}
	s := p.serve()
	page := s.page("/tables/shop/rows/1")
	contains(t, page, "Low 700, high 701")
	showsNone(t, page, "chart=all")

	p.sql(`WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 150)
		INSERT INTO sujip_changes (table_name, source, row_id, row_key, run, at_ms, field, field_type, label, old_value, new_value)
		SELECT table_name, source, row_id, row_key, run, at_ms + 1000 * i, field, field_type, label, 700 + i, 701 + i FROM sujip_changes, n ORDER BY i`)
	page = s.page("/tables/shop/rows/1")
	contains(t, page, "Low 750, high 851", `href="?chart=all"`, "These are the last 100 changes")
	same(t, "listed changes", strings.Count(page, `class="moment"`), 100)
	page = s.page("/tables/shop/rows/1?chart=all")
	contains(t, page, "Low 700, high 851")
	showsNone(t, page, `href="?chart=all"`)
}

func TestManyTablesAreListedAPageAtATime(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t)
	config := "sources:\n"
	for n := range 130 {
		config += shopAt(fmt.Sprintf("shop%03d", n), site.URL+"/")
	}
	p.config(config)
	s := p.serve()
	first, second := s.page("/tables"), s.page("/tables?cursor=120")
	contains(t, first, "/tables/shop000", "/tables/shop119", "cursor=120")
	showsNone(t, first, "/tables/shop120")
	contains(t, second, "/tables/shop120", "/tables/shop129")
	showsNone(t, second, "/tables/shop119")
}
