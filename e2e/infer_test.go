package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

const (
	storyRow  = `<li><h3><a href="/n/#">The council decides on matter #</a></h3><time>2025-09-03</time></li>`
	storyCard = `<div class="card"><i>Sep 3, 2025</i><a href="/n/#"><b>The council decides on matter #</b></a></div>`
)

func stories(opener, item string, first, last int) string {
	for n := first; n <= last; n++ {
		opener += strings.ReplaceAll(item, "#", strconv.Itoa(n))
	}
	return opener
}

func fileOf(p *project, name string) string {
	data, _ := os.ReadFile(filepath.Join(p.dir, name))
	return string(data)
}

func TestAddThenRunGivesATable(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t).Handle("/news", func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.URL.Query().Get("page"))
		fmt.Fprint(w, stories(`<ul class="news">`, storyRow, 5*page, 5*page+4)+"</ul>")
		if page < 2 {
			fmt.Fprintf(w, `<a rel="next" href="?page=%d">Next</a>`, page+1)
		}
	})
	p.config("# mine\n")
	contains(t, p.sujip(0, "add", site.URL+"/news").out, "items: ul.news > li", "matter 0", "Next: sujip run news")
	same(t, "new rows", p.run(model.OK).New, 15)
	contains(t, fileOf(p, "sujip.yaml"), "# mine\n")
	contains(t, p.sujip(0, "add", site.URL+"/news").out, "sujip run news-2")
	contains(t, p.sujip(2, "add", site.URL+"/news", "--name", "NEWS").err, "already a source")
}

func TestAddReadsABoardThatScriptsOpenAndPage(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t)
	site.Handle("/list.do", func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(cmp.Or(r.PostFormValue("pageIndex"), "1"))
		const row = `<tr><td><a href="javascript:fn_view('70#')">장학생 선발 공고 #차</a><td>2025.09.03`
		fmt.Fprint(w, `<meta charset="utf-8"><p class="total">총 <b>12</b>건</p>`, stories(`<table class="bbs">`, row, 5*page-4, min(5*page, 12)), `</table>`,
			stories(`<div class="paging">`, `<a href="javascript:fn_page(#)">#</a>`, 1, 3), `</div>
			<form name="frm" method="post"><input type="hidden" name="pageIndex" value="1"><input type="hidden" name="no"></form>
			<script>
			function fn_page(n) { document.frm.pageIndex.value = n; document.frm.submit() }
			function fn_view(n) { document.frm.no.value = n; document.frm.action = "/view.do"; document.frm.submit() }
			</script>`)
	}).Handle("/view.do", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<meta charset="utf-8"><h1>장학생 선발 공고 %s차</h1>`, strings.TrimPrefix(r.FormValue("no"), "70"))
	})
	p.config("")
	contains(t, p.sujip(0, "add", site.URL+"/list.do", "--name", "board").out, "key: [id]", "total: p.total")
	same(t, "new rows", p.run(model.OK).New, 12)
	contains(t, p.sql("SELECT url FROM board WHERE id = '7012'"), site.URL+"/view.do?no=7012")
}

func TestAddWithAFileCreatesTheConfigAndMakesNoRequest(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t)
	p.write("saved.html", stories(`<link rel="alternate" type="application/rss+xml" href="/feed"><ul class="news">`, storyRow, 1, 4))
	contains(t, p.sujip(0, "add", site.URL, "--file", "saved.html", "--name", "a", "-c", "my.yaml").out, "sujip run a -c my.yaml")
	contains(t, p.sujip(0, "try", "a", "--file", "saved.html", "-c", "my.yaml").out, "matter 4")
	same(t, "requests", len(site.Requests()), 0)
}

func TestAddWithTheBrowser(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "chromium")
	p := newProject(t)
	site := testkit.NewSite(t).Page("/", `<!doctype html><div id="root"></div><script>root.innerHTML = '`+stories(`<ul class="news">`, storyRow, 1, 4)+`'</script>`)
	p.config("")
	contains(t, p.sujip(1, "add", site.URL).err, "--browser")
	contains(t, p.sujip(0, "add", site.URL, "--browser").out, "browser: true", "4 items")
}

func TestAddWithAnEncoding(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("saved.html", stories(`<meta charset="utf-8"><ul class="news">`, strings.Replace(storyRow, "The", strings.Repeat("\xbc\xf6\xc1\xfd ", 9), 1), 1, 9))
	contains(t, p.sujip(1, "add", "example.org", "--file", "saved.html").err, "--encoding")
	contains(t, p.sujip(0, "add", "example.org", "--file", "saved.html", "--encoding", "euc-kr").out, "encoding: euc-kr", "수집", "https://example.org/n/1")
}

func TestAddWritesNothingWithoutAList(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	site := testkit.NewSite(t).Page("/robots.txt", "User-agent: *\nDisallow: /closed").Page("/empty", "<h1>Closed for the winter</h1>").
		Page("/app", `<div id="root"></div><script src="/app.js"></script>`)
	p.config("")
	for path, cause := range map[string]string{"/closed": "robots.txt", "/empty": "no list", "/app": "browser: true", "/missing": "404"} {
		contains(t, p.sujip(1, "add", site.URL+path).err, cause)
	}
	p.sujip(2, "add", "ftp://example.org/")
	same(t, "config", fileOf(p, "sujip.yaml"), configHead)
}

func TestARedesignFromTheDoubtToTheRepair(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t).Page("/", stories(`<ul class="news">`, storyRow, 1, 12))
	p.env = []string{"SITE=" + site.URL}
	p.config("include: [sources/*.yaml]\n")
	before := "\ufeff" + strings.ReplaceAll(`# 소식
name: news
url: ${SITE}/
headers: {Authorization: Bearer s3cr3t-t0ken}
items: ul.news > li   # the list
fields:
  title: h3
  url: a@href
  published: {select: time, type: date}
`, "\n", "\r\n")
	p.write("sources/news.yaml", before)
	contains(t, p.sujip(1, "repair", "news").err, "no rows")
	p.run(model.OK)
	contains(t, p.sujip(0, "repair", "news", "--write").out, "Nothing to repair")

	site.Page("/", stories(`<div id="feed">`, storyCard, 101, 112))
	contains(t, p.sujip(1, "repair", "news", "--write").err, "too few stored rows")

	site.Page("/", stories(`<div id="feed">`, storyCard, 4, 15))
	p.run(model.Suspect)
	const change = `+items: "#feed > .card"   # the list`
	proposed, shown := p.sql("SELECT * FROM sujip_evidence"), p.sujip(0, "repair", "news").out
	for _, text := range []string{proposed, shown} {
		contains(t, text, "--- sources/news.yaml", change, "reproduces 9 of the 9 stored rows")
		same(t, "the token is shown", strings.Contains(text, "s3cr3t"), false)
	}
	same(t, "file before --write", fileOf(p, "sources/news.yaml"), before)

	p.sujip(0, "repair", "news", "--write")
	same(t, "file", fileOf(p, "sources/news.yaml"), strings.NewReplacer("ul.news > li", `"#feed > .card"`, "h3", "b", "time", "i").Replace(before))
	same(t, "counts", p.run(model.OK).Counts, model.Counts{New: 3, Unchanged: 9})
}

func TestARepairLeavesWhatOtherSourcesShare(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t).Page("/", stories(`<ul class="news">`, storyRow, 1, 6))
	const fields = "{title: h3, url: a@href}"
	p.config("defaults: {items: li, fields: "+fields+"}\nsources:\n- {name: a, url: SITE/}\n- {name: b, url: SITE/b}\n", "SITE", site.URL)
	p.run(model.OK, "a")
	site.Page("/", stories(`<div id="feed">`, storyCard, 2, 7))
	p.sujip(0, "repair", "a", "--write")
	contains(t, fileOf(p, "sujip.yaml"), "defaults: {items: li, fields: "+fields+"}")
	same(t, "counts", p.run(model.OK, "a").Counts, model.Counts{New: 1, Unchanged: 5})

	p.config("sources:\n- {name: a, url: SITE/, items: &items li, fields: "+fields+"}\n- {name: b, url: SITE/b, items: *items, fields: "+fields+"}\n", "SITE", site.URL)
	contains(t, p.sujip(1, "repair", "a", "--write").err, "would also change source b")
}
