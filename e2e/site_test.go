package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

// manualPage answers with a page of a manual, or with 304, and counts the times that it is sent in full.
func manualPage(sent *atomic.Int32, title string, links ...string) http.HandlerFunc {
	var menu string
	for _, link := range links {
		menu += `<a href="` + link + `">link</a> `
	}
	body := fmt.Sprintf(`<!doctype html><title>%[1]s</title><nav>%[2]s</nav><main><h1>%[1]s</h1><p>%[3]s</p><pre><code class="language-sh">acme %[1]s</code></pre></main>`,
		title, menu, strings.Repeat("All about "+title+". ", 20))
	return func(w http.ResponseWriter, r *http.Request) {
		tag := fmt.Sprintf(`"%x"`, model.Hash(body))
		if w.Header().Set("ETag", tag); r.Header.Get("If-None-Match") != tag {
			sent.Add(1)
		}
		http.ServeContent(w, r, "page.html", time.Time{}, strings.NewReader(body))
	}
}

func TestTheManualRecipe(t *testing.T) {
	t.Parallel()
	var sent atomic.Int32
	p, site := newProject(t), testkit.NewSite(t)
	site.Handle("/manual/", manualPage(&sent, "Acme", "install", "usage", "legacy", "releases/1.0"))
	for _, name := range []string{"install", "usage", "legacy", "releases/1.0"} {
		site.Handle("/manual/"+name, manualPage(&sent, name))
	}
	p.write("sujip.yaml", example(t, "manual.yaml", "https://docs.example", site.URL))
	steps := recipe(t, "manual")
	files := func() []string {
		paths, _ := filepath.Glob(filepath.Join(p.dir, "manual", "*", "manual", "*"))
		return paths
	}
	contains(t, p.shell(steps[0]), "/manual/install")
	p.shell(steps[1])
	folder := filepath.Dir(files()[0])
	contains(t, fileText(t, folder, "install.md"), site.URL+"/manual/install", "# install\n", "```sh\nacme install\n```")
	before, longAgo := len(files()), time.Now().Add(-time.Hour)
	if err := os.Chtimes(filepath.Join(folder, "install.md"), longAgo, longAgo); err != nil {
		t.Fatal(err)
	}

	site.Handle("/manual/usage", manualPage(&sent, "usage in brief")).Handle("/manual/legacy", http.NotFound)
	sent.Store(0)
	p.shell(steps[1])
	same(t, "pages sent in full", sent.Load(), 1)
	same(t, "files", len(files()), before-1)
	contains(t, fileText(t, folder, "usage.md"), "# usage in brief")
	if info, err := os.Stat(filepath.Join(folder, "install.md")); err != nil || info.ModTime().After(longAgo.Add(time.Minute)) {
		t.Errorf("the file of an unchanged page was written again: %v", err)
	}
	contains(t, p.shell(steps[2]), "usage in brief")
	same(t, "excluded pages", p.sql("SELECT count(*) FROM manual WHERE url LIKE '%releases%'"), "0")
}

func TestAddWritesASite(t *testing.T) {
	t.Parallel()
	var sent atomic.Int32
	p, site := newProject(t), testkit.NewSite(t)
	site.Handle("/docs/", manualPage(&sent, "Home", "a", "/blog/")).Handle("/docs/a", manualPage(&sent, "A"))
	p.config("")
	contains(t, p.sujip(1, "add", site.URL+"/nothing/", "--site").err, "nothing was written", "404")
	contains(t, p.sujip(0, "add", site.URL+"/docs/", "--site", "--name", "docs").out, "format: site", "under "+site.URL+"/docs/", "links to 1 of them")
	same(t, "new", p.run(model.OK).New, 2)

	site.Forget()
	p.write("saved.html", `<title>Saved</title><link rel="canonical" href="a"><h1>Saved</h1><p>Some text.</p>`)
	contains(t, p.sujip(0, "try", "docs", "--file", "saved.html", "--json").out, `"markdown":"# Saved`)
	same(t, "requests", len(site.Requests()), 0)

	p.config(`sources: [{name: docs, url: "` + site.URL + `", format: site, items: li, site: {exclude: ["^/old/.*"]}}]`)
	contains(t, p.sujip(2, "check", "--offline").err, "each page is one item", "looks like a regular expression")
}

func TestAKilledCrawlGoesOnThroughRedis(t *testing.T) {
	t.Parallel()
	const pages, stallAt = 60, 45
	var sent atomic.Int32
	c, site, stalled := newCluster(t), testkit.NewSite(t), make(chan struct{})
	var once sync.Once
	site.Handle("*", func(w http.ResponseWriter, r *http.Request) {
		n, err := strconv.Atoi("0" + r.URL.Path[1:])
		if err != nil {
			http.NotFound(w, r)
			return
		}
		if n == stallAt {
			once.Do(func() {
				close(stalled)
				<-r.Context().Done()
			})
		}
		manualPage(&sent, fmt.Sprint("Page ", n), strconv.Itoa(min(n+1, pages-1)))(w, r)
	})
	c.config("sources: [{name: docs, url: " + site.URL + "/, format: site, mode: snapshot}]")
	crawler := c.start("crawl")
	<-stalled
	if err := crawler.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	crawler.wait()
	c.loadOne(model.Interrupted)

	site.Forget()
	c.sujip(0, "crawl")
	same(t, "new", c.loadOne(model.OK).New, pages)
	same(t, "requests: the start page, the rest and a sitemap", len(site.Requests()), 1+pages-stallAt+1)
	sent.Store(0)
	c.sujip(0, "crawl")
	same(t, "unchanged", c.loadOne(model.OK).Unchanged, pages)
	same(t, "pages sent in full", sent.Load(), 0)
}

func TestASiteIsCrawledInTheBrowser(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "chromium")
	p, site := newProject(t), testkit.NewSite(t)
	drawn := func(markup string) string {
		return `<!doctype html><div id="app"></div><script>app.innerHTML = '<main>` + markup + `</main>'</script>`
	}
	site.Page("/docs/", drawn(`<h1>Home</h1><p>Read <a href="old">this</a>, or <a href="get">fetch it</a>.</p>`)).Page("/docs/a", drawn(`<h1>A</h1><p>Drawn text.</p>`))
	site.Handle("/docs/old", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "a", http.StatusFound) })
	site.Handle("/docs/get", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Disposition", "attachment") })
	p.config("sources: [{name: docs, url: " + site.URL + "/docs/, format: site, browser: true}]")
	same(t, "new", p.run(model.OK).New, 2)
	same(t, "the drawn page", p.sql("SELECT markdown FROM docs WHERE url LIKE '%/a'"), "# A\n\nDrawn text.")
}
