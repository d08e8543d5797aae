package collect_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"sujip/internal/collect"
	"sujip/internal/model"
	"sujip/internal/testkit"
)

const manualSource = "format: site, url: http://docs.test/docs/"

// manualPage returns a page of a manual. What starts with < goes into its head, and the rest are links.
func manualPage(title string, parts ...string) string {
	var head, links string
	for _, part := range parts {
		if strings.HasPrefix(part, "<") {
			head += part
		} else {
			links += `<a href="` + part + `">link</a> `
		}
	}
	return fmt.Sprintf(`<!doctype html><html><head><title>%[1]s</title>%[2]s</head><body><nav>%[3]s</nav><main><h1>%[1]s</h1><p>%[4]s</p></main></body></html>`,
		title, head, links, strings.Repeat("All about "+title+". ", 20))
}

// manual serves pages with validators, and notes those that it sends in full.
type manual struct {
	*rig
	mu   sync.Mutex
	sent []string
}

func newManual(t *testing.T, keys string) *manual { return &manual{rig: newRig(t, manualSource+keys)} }

func (m *manual) page(path, title string, parts ...string) *manual {
	body := manualPage(title, parts...)
	m.Handle("/docs/"+path, func(w http.ResponseWriter, r *http.Request) {
		tag := fmt.Sprintf(`"%x"`, model.Hash(body))
		if w.Header().Set("ETag", tag); r.Header.Get("If-None-Match") != tag {
			m.mu.Lock()
			m.sent = append(m.sent, title)
			m.mu.Unlock()
		}
		http.ServeContent(w, r, "page.html", time.Time{}, strings.NewReader(body))
	})
	return m
}

func (m *manual) redirect(path, to string, status int) {
	m.Handle("/docs/"+path, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, to, status) })
}

// sentInFull requires the titles of the pages that were sent since the last call.
func (m *manual) sentInFull(want string) {
	m.t.Helper()
	m.mu.Lock()
	defer m.mu.Unlock()
	same(m.t, "sent in full", strings.Join(m.sent, " "), want)
	m.sent = nil
}

func (m *manual) titles(want string) {
	m.t.Helper()
	m.has("SELECT title FROM shop ORDER BY title", want)
}

func (m *manual) hits(prefix string) int {
	return len(slices.DeleteFunc(m.Requests(), func(path string) bool { return !strings.HasPrefix(path, prefix) }))
}

func canonical(address string) string { return `<link rel="canonical" href="` + address + `">` }

func TestASiteIsReadOnceAndWithinItsScope(t *testing.T) {
	m := newManual(t, ", fields: {heading: h1}")
	m.page("", "Home", "a", "a#part", "a?utm_source=x", "a?sort=1", "index.html", "/blog/", "private", "gone", "a.zip", "logout", "moved", "away",
		"download", "b", "b/", "hidden", "closed", "members")
	m.page("a", "A", "./").page("b/", "B").page("orphan", "Orphan").page("behind", "Behind").page("secret", "Secret")
	m.page("hidden", "Hidden", `<meta name="robots" content="noindex">`, "behind").page("closed", "Closed", `<meta name="SUJIP" content="nofollow">`, "secret")
	m.redirect("moved", "/docs/a", http.StatusMovedPermanently)
	m.redirect("away", "/blog/", http.StatusFound)
	m.Handle("/docs/members", testkit.Status(http.StatusForbidden))
	m.Handle("/docs/download", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/pdf")
		_, _ = w.Write(make([]byte, 11<<20)) // more than a page may be
	})
	m.Page("/robots.txt", "User-agent: *\nDisallow: /docs/private\nSitemap: /maps.xml")
	m.Page("/maps.xml", `<sitemapindex><sitemap><loc>http://docs.test/map.xml</loc></sitemap></sitemapindex>`)
	m.Page("/map.xml", `<urlset><url><loc>https://www.docs.test/docs/orphan</loc></url><url><loc>http://docs.test/blog/</loc></url></urlset>`)

	run := m.run("ok")
	m.has("SELECT heading, depth, url FROM shop ORDER BY title", strings.ReplaceAll("A|1|~a B|1|~b/ Behind|2|~behind Closed|1|~closed Home|0|~ Orphan|1|~orphan", "~", "http://docs.test/docs/"))
	m.asked("/docs/ /docs/a /docs/a?sort=1 /docs/gone /docs/moved /docs/away /docs/download /docs/b /docs/hidden /docs/closed /docs/members " +
		"/docs/b/ /docs/behind /maps.xml /docs/sitemap.xml /map.xml /docs/orphan")
	says(t, run, "a broken link on http://docs.test/docs/: the site answered 404")
	says(t, run, "robots.txt disallows")
	same(t, "rejected", run.Rejected, 1)
	same(t, "unchanged", m.run("ok").Unchanged, 6)
}

func TestACanonicalLinkIsBelievedWhereItIsTrue(t *testing.T) {
	m := newManual(t, "")
	m.page("", "Home", "print/a", "b", "c", "d", "e", "f", "g")
	m.page("print/a", "A", canonical("/docs/a")).page("a", "A")
	m.page("b", "B", canonical("/docs/")).page("c", "C", canonical("/docs/nowhere")).page("d", "D", canonical("https://other.test/d"))
	m.page("e", "E", canonical("f")).page("f", "E", canonical("e")).page("g", "G", canonical("old"))
	m.redirect("old", "/docs/g", http.StatusMovedPermanently)
	for range 2 {
		m.run("ok")
		m.titles("A B C D E G Home")
		m.has("SELECT url, depth FROM shop WHERE title = 'A'", "http://docs.test/docs/a|1")
	}
}

func TestASecondCrawlCostsOnlyWhatChanged(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, fresh func(*testing.T) string) {
		m := &manual{rig: newRigOn(t, fresh(t), manualSource+", mode: snapshot")}
		m.page("", "Home", "a").page("a", "A", "b", "c", "e").page("b", "B").page("c", "C", "d").page("d", "D").page("e", "E")
		same(t, "new", m.run("ok").New, 6)
		m.sentInFull("Home A B C E D")

		m.page("d", "D2").Handle("/docs/b", http.NotFound)
		m.exec("DELETE FROM shop WHERE title = 'C'")
		same(t, "counts", m.run("ok").Counts, model.Counts{New: 1, Updated: 1, Unchanged: 3, Removed: 1})
		m.sentInFull("D2")

		// A page is not gone because its link is, until the user says so.
		m.page("a", "A", "c")
		m.run("ok")
		m.titles("A C D2 E Home")
		m.expect(m.runWith(collect.Request{Accept: true}), "ok")
		m.titles("A C D2 Home")
	})
}

func TestASnapshotKeepsWhatLayBehindAFailedPage(t *testing.T) {
	for verdict, answer := range map[string]http.HandlerFunc{
		"partial http_error":    testkit.Status(http.StatusInternalServerError),
		"partial access_denied": testkit.Body(loginPage),
		"partial unreadable":    testkit.Body(""),
	} {
		m := newManual(t, ", mode: snapshot")
		m.page("", "Home", "a", "c").page("a", "A", "b").page("b", "B").page("c", "C")
		m.run("ok")
		m.Handle("/docs/a", answer)
		for range 2 {
			m.run(verdict)
			m.titles("A B C Home")
			same(t, "requests for the page behind", m.hits("/docs/b"), 1)
		}
		for _, to := range []string{"/maintenance", "/docs/"} {
			m.redirect("a", to, http.StatusFound)
			m.run("partial http_error")
		}
		m.sent = nil
		m.page("a", "A", "b")
		same(t, "unchanged", m.run("ok").Unchanged, 4)
		m.sentInFull("")
	}
}

func TestAStartPageThatIsNotTheSite(t *testing.T) {
	m := newManual(t, ", mode: snapshot").page("", "Home", "a").page("a", "A")
	m.run("ok")
	m.Page("/docs/", shellPage)
	says(t, m.run("suspect no_items"), "browser: true")
	m.Page("/", manualPage("Company", "/blog/"))
	m.redirect("", "/", http.StatusFound)
	says(t, m.run("failed http_error"), "would widen the crawl")
	m.titles("A Home")
}

// chain serves pages 1 to last, each of which links to the next three.
func chain(last int, before func(n int)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		n, err := strconv.Atoi("0" + strings.TrimPrefix(r.URL.Path, "/docs/"))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		before(n)
		var links []string
		for next := n + 1; next <= min(last, n+3); next++ {
			links = append(links, strconv.Itoa(next))
		}
		testkit.Body(manualPage(fmt.Sprint("Page ", n), links...))(w, r)
	}
}

func TestACrawlThatWasStoppedGoesOnWhereItWas(t *testing.T) {
	for _, mode := range []string{"upsert", "snapshot", "append", "new"} {
		m := newManual(t, ", mode: "+mode)
		ctx, stop := context.WithCancel(t.Context())
		m.Handle("*", chain(60, func(n int) {
			if n == 40 {
				stop()
			}
		}))
		m.expect(m.collector().Run(ctx, m.cfg.Sources[0], collect.Request{}), "interrupted")
		same(t, mode+": items", m.run("ok").Items, 61)
		m.has("SELECT COUNT(*) FROM shop", "61")
		if hits := m.hits("/docs/"); hits > 23 {
			t.Errorf("%s: %d requests for the last 21 pages", mode, hits)
		}
		m.run("ok")
		same(t, mode+": requests of the next crawl, with one for a sitemap", m.hits("/docs/"), 62)
	}
}

func TestPagesForMembersStarveNoOthers(t *testing.T) {
	m := newManual(t, "")
	m.page("", "Home", "m1", "m2", "m3", "m4", "m5", "m6", "m7", "a").page("a", "A")
	for n := range 7 {
		m.Handle(fmt.Sprint("/docs/m", n+1), testkit.Status(http.StatusForbidden))
		m.page(fmt.Sprint("p", n), fmt.Sprint("P", n))
	}
	m.page("a", "A", "p0", "p1", "p2", "p3", "p4", "p5", "p6")
	m.run("partial access_denied")
	for range 3 {
		same(t, "rejected", m.run("ok").Rejected, 7)
		m.has("SELECT COUNT(*) FROM shop", "9")
	}
}

func TestTrapsAreLeft(t *testing.T) {
	for name, trap := range map[string]func(r *http.Request) string{
		"calendar?month=0": func(r *http.Request) string {
			n, _ := strconv.Atoi(r.FormValue("month"))
			return manualPage(fmt.Sprint(time.Month(1+n%12), " ", 2025+n/12), fmt.Sprint("?month=", n+1), fmt.Sprint("/docs/day/2025-01-", n))
		},
		"shop": func(r *http.Request) string {
			var links []string
			for n := range 12 {
				links = append(links, fmt.Sprintf("?%s&f%d=on", r.URL.RawQuery, n))
			}
			return manualPage(fmt.Sprint("Goods ", len(r.URL.Query())%3), links...)
		},
		"loop/":  func(r *http.Request) string { return manualPage(fmt.Sprint("Level ", len(r.URL.Path)), "more/") },
		"wrong/": func(*http.Request) string { return manualPage("Welcome", "a/", "b/", "c/", "d/", "e/", "f/") },
	} {
		m := newManual(t, "")
		var inTrap atomic.Int32
		pages := chain(80, func(int) {})
		m.page("", "Home", name, "1").Handle("*", func(w http.ResponseWriter, r *http.Request) {
			if rest := strings.TrimPrefix(r.URL.Path, "/docs/"); rest[0] <= '9' || strings.HasSuffix(rest, ".xml") {
				pages(w, r)
				return
			}
			inTrap.Add(1)
			testkit.Body(trap(r))(w, r)
		})
		if run := m.run("ok"); inTrap.Load() > 200 || len(run.Problems) == 0 {
			t.Errorf("%s: %d requests, and the problems %+v", name, inTrap.Load(), run.Problems)
		}
		m.has("SELECT COUNT(*) FROM shop WHERE title LIKE 'Page %'", "80")
	}
}

func TestAListThatGivesNoRowsIsNoTrap(t *testing.T) {
	m := newManual(t, "")
	m.page("", "Home", "list?page=1").Handle("*", func(w http.ResponseWriter, r *http.Request) {
		if n, _ := strconv.Atoi(r.FormValue("page")); n > 0 {
			testkit.Body(manualPage("List", `<meta name="robots" content="noindex">`, fmt.Sprint("?page=", min(n+1, 120)), fmt.Sprint("post/", n)))(w, r)
		} else {
			testkit.Body(manualPage("Post "+r.URL.Path))(w, r)
		}
	})
	same(t, "items", m.run("ok").Items, 121)
}

func TestTheLimitsOfACrawl(t *testing.T) {
	m := newManual(t, ", mode: snapshot, site: {max_depth: 2, exclude: [/docs/2$]}")
	m.Handle("*", chain(20, func(int) {}))
	m.run("ok")
	m.has("SELECT depth FROM shop ORDER BY url", "0 1 1 2 2 2")

	m.define(manualSource + ", mode: snapshot, site: {max_pages: 10}")
	same(t, "items", m.run("ok").Items, 10)
	same(t, "requests", len(m.Requests()), 10)
	m.define(manualSource + ", mode: snapshot, site: {max_pages: 8}")
	says(t, m.run("partial page_limit"), "site.max_pages")

	m.define(manualSource)
	m.cfg.Sources[0].Site.MaxPages = 20 // in place of the default
	says(t, m.run("partial page_limit"), "default limit")
	m.cfg.Sources[0].Site.MaxPages = 21
	m.run("ok")
}

func TestWhatEveryPageRepeatsIsTrimmed(t *testing.T) {
	m, footer := newManual(t, ""), "Was this page helpful? Tell us what you think of it."
	serve := func(links ...string) {
		for n := range 20 {
			body := strings.Replace(manualPage(fmt.Sprint("Topic ", n), links...), "</main>", "<p>"+footer+"</p></main>", 1)
			m.Page("/docs/"+strings.TrimPrefix(strconv.Itoa(n), "0"), body)
		}
	}
	links := strings.Fields(strings.Trim(fmt.Sprint(testkit.Span(1, 19)), "[]"))
	serve(links...)
	m.run("ok")
	slices.Reverse(links)
	serve(links...)
	same(t, "unchanged", m.run("ok").Unchanged, 20)
	footer = "This manual is made with care by the people who make the program."
	serve(links...)
	same(t, "unchanged under a new footer", m.run("ok").Unchanged, 20)
	m.has("SELECT COUNT(*) FROM shop WHERE markdown LIKE '# Topic%' AND markdown NOT LIKE '%helpful%'", "20")
}

func TestASecretInASitesLinksIsSentAndNeverKept(t *testing.T) {
	const token = "s3cr3t-0f9a8b7c6d"
	m := &manual{rig: newRig(t, `format: site, url: "http://docs.test/docs/?token=`+token+`"`)}
	m.page("", "Home", "a?token="+token).page("a", "A")
	for range 2 {
		m.run("ok")
		same(t, "requests with the token", m.hits("/docs/a?token="+token), 1)
	}
	m.has("SELECT COUNT(*) FROM shop WHERE url LIKE '%s3cr3t%' OR markdown LIKE '%s3cr3t%'", "0")
	m.titles("A Home")
}
