package e2e

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

// newsSource reads storySite. DETAIL stands for its detail's fields.
const newsSource = `sources: [{name: news, url: SITE/, mode: new, FIELDS, detail: {fields: {DETAIL}}}]`

func story(w http.ResponseWriter, r *http.Request) {
	testkit.Body(fmt.Sprintf(`<h1>Good %s</h1><p class="by">Writer %[1]s</p><p class="desk">Desk %[1]s</p>`, path.Base(r.URL.Path)))(w, r)
}

func storySite(t *testing.T, numbers ...int) *testkit.Site {
	return testkit.NewSite(t).Page("/", testkit.Shop(numbers...)).Handle("*", story)
}

// keeping writes a config that keeps pages in a folder.
func (p *project) keeping(site *testkit.Site, text string, oldNew ...string) {
	p.t.Helper()
	p.config("warc: {url: pages}\n"+text, append(oldNew, "SITE", site.URL, "FIELDS", testkit.ShopFields)...)
}

// replay replays a source, and requires its status and how many rows it adds and changes.
func (p *project) replay(status model.Status, added, updated int, args ...string) model.Run {
	p.t.Helper()
	code := 1
	if status.Good() {
		code = 0
	}
	run := jsonLines[model.Run](p.t, p.sujip(code, append([]string{"replay", "--json"}, args...)...).out)[0]
	if run.Status != status || run.New != added || run.Updated != updated || run.Removed+run.Requests > 0 || !run.Replay {
		p.t.Fatalf("want a replay that is %s, adds %d and changes %d, got %+v", status, added, updated, run)
	}
	return run
}

// column returns a field's values through `export`, so on any database.
func (p *project) column(table, field string) string {
	p.t.Helper()
	var values []string
	for _, row := range jsonLines[map[string]any](p.t, p.sujip(0, "export", table).out) {
		values = append(values, fmt.Sprint(row[field]))
	}
	return strings.Join(values, ",")
}

// keptText returns all the kept files, decompressed by another reader than sujip's.
func (p *project) keptText() string {
	p.t.Helper()
	var text strings.Builder
	names, _ := filepath.Glob(filepath.Join(p.dir, "pages", "*", "*.warc.gz"))
	for _, name := range names {
		r, err := gzip.NewReader(strings.NewReader(fileText(p.t, name)))
		if err == nil {
			_, err = io.Copy(&text, r)
		}
		if err != nil {
			p.t.Fatalf("%s: %v", name, err)
		}
	}
	return text.String()
}

func TestAReplayMendsRowsOnEveryDatabase(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, fresh func(*testing.T) string) {
		p, site := newProject(t), storySite(t, 1, 2)
		source := fmt.Sprintf("database: %q\n", fresh(t)) + newsSource
		p.keeping(site, source, "DETAIL", "writer: .desk")
		p.run(model.OK)
		site.Page("/", testkit.Shop(3, 2))
		p.run(model.OK)
		p.keeping(site, source, "DETAIL", "writer: .by, desk: .desk")
		site.Forget()
		same(t, "the preview's number", p.replay(model.OK, 0, 3, "news").ID, 0)
		same(t, "a column after the preview", strings.Contains(p.sujip(0, "export", "news").out, `"desk"`), false)
		p.replay(model.OK, 0, 3, "news", "--write")
		same(t, "writers", p.column("news", "writer"), "Writer 1,Writer 2,Writer 3")
		same(t, "requests", len(site.Requests()), 0)
		p.replay(model.OK, 0, 0, "news", "--write")
		p.sujip(0, "undo", "news", "--write")
		same(t, "writers after undo", p.column("news", "writer"), "Desk 1,Desk 2,Desk 3")
	})
}

func TestAReplayThatFindsNothingIsInDoubtAndWritesNothing(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), storySite(t, 1, 2, 3)
	p.keeping(site, newsSource, "DETAIL", "writer: .by")
	p.run(model.OK)
	p.keeping(site, newsSource, "DETAIL", "writer: .typo, desk: .desk")
	contains(t, p.replay(model.Suspect, 0, 0, "news", "--write").Problems[0].Message, "sujip replay news --accept")
	same(t, "rows", p.sql("SELECT count(writer), count(desk) FROM news"), "3|0")
	same(t, "problems shown by runs", strings.Contains(p.sujip(0, "runs").out, "is empty"), false)
	p.replay(model.OK, 0, 3, "news", "--write", "--accept")
	same(t, "rows after --accept", p.sql("SELECT count(writer), count(desk) FROM news"), "0|3")
}

func TestAReplayAddsMissedRowsAndSparesThoseOfAnEarlierDesign(t *testing.T) {
	t.Parallel()
	redesigned := func(numbers ...int) string { return strings.ReplaceAll(testkit.Shop(numbers...), "b>", "i>") }
	const shop = `sources: [{name: shop, url: SITE/, items: "ITEMS", fields: {title: a, url: a@href, price: {select: PRICE, type: int}},
  after_sql: ["INSERT INTO seen SELECT title FROM shop WHERE _source = :source AND _first_run > :last_run"]}]`
	p, site := newProject(t), testkit.NewSite(t).Page("/", testkit.Shop(1, 2, 3))
	p.sql("CREATE TABLE seen (title TEXT)")
	p.keeping(site, shop, "ITEMS", "ul.goods > li", "PRICE", "b")
	p.run(model.OK)
	site.Page("/", redesigned(4, 5, 6))
	p.run(model.Suspect)
	site.Page("/", strings.ReplaceAll(redesigned(7, 8), `"goods"`, `"wares"`))
	p.run(model.Suspect)
	p.keeping(site, shop, "ITEMS", "ul > li", "PRICE", "i")
	contains(t, p.sujip(0, "replay", "shop").err, "Field `price` keeps its value in 3 rows")
	p.replay(model.OK, 2, 3, "shop", "--write")
	same(t, "prices", p.sql("SELECT count(_first_run), sum(price) FROM shop"), "8|3600")
	same(t, "rows seen by after_sql", p.sql("SELECT count(*), count(DISTINCT title) FROM seen"), "8|8")

	p.sujip(0, "undo", "shop", "--write")
	p.replay(model.OK, 5, 0, "shop", "--write")
}

func TestNoRemovedRowReturnsByAReplay(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t).Page("/", testkit.Shop(1, 2))
	const shop = `sources: [{name: shop, url: SITE/, items: "ul.goods > li", fields: {title: a, url: a@href MORE}}]`
	p.keeping(site, shop, "MORE", "")
	p.run(model.OK)
	site.Page("/", testkit.Shop(1, 2, 3))
	p.run(model.OK)
	p.sujip(0, "undo", "shop", "--write")
	p.sql("DELETE FROM shop WHERE title = 'Good 1'")
	p.keeping(site, shop, "MORE", ", price: b")
	p.replay(model.OK, 0, 1, "shop", "--write")
	same(t, "rows", p.sql("SELECT title, price FROM shop"), "Good 2|200원")
}

func TestAReplayBringsBackNoValueThatWasDoubtedOrIsOutOfDate(t *testing.T) {
	t.Parallel()
	priced := func(price func(n int) int) string {
		var rows strings.Builder
		for n := 1; n <= 12; n++ {
			fmt.Fprintf(&rows, `<li><a href="/good/%d">Good %[1]d</a> <b>%d</b></li>`, n, price(n))
		}
		return testkit.ShopPage(rows.String())
	}
	const shop = `sources: [{name: shop, url: SITE/, FIELDS KEEPS}]`
	p, site := newProject(t), testkit.NewSite(t).Page("/", priced(func(n int) int { return 1000 * n }))
	p.keeping(site, shop, "KEEPS", "")
	p.run(model.OK)
	site.Page("/", priced(func(int) int { return 0 }))
	p.run(model.Suspect)
	p.replay(model.OK, 0, 0, "shop", "--write")

	site.Page("/", priced(func(n int) int { return 1000*n + 7 }))
	p.keeping(site, shop, "KEEPS", ", warc: false")
	p.run(model.OK)
	p.replay(model.OK, 0, 0, "shop", "--write", "--accept")
	same(t, "prices", p.sql("SELECT min(price) FROM shop"), "1007")
}

func TestAReplayFillsEachObservationFromItsOwnRun(t *testing.T) {
	t.Parallel()
	const board = `sources: [{name: board, url: "SITE/?page={page}", pages: {start: 1}, mode: append, items: "ITEMS", fields: {title: a MORE}}]`
	p, site := newProject(t), testkit.NewSite(t).Handle("/", testkit.PagedShop(2, 1, 2, 3))
	p.keeping(site, board, "ITEMS", "ul.goods > li", "MORE", "")
	p.run(model.OK)
	site.Handle("/", testkit.PagedShop(2, 3, 3, 4))
	p.run(model.OK)
	site.Page("/", strings.ReplaceAll(testkit.Shop(8, 9), `"goods"`, `"wares"`))
	missed := p.run(model.Suspect)
	time.Sleep(time.Until(missed.Started.Add(time.Second))) // so that the replay is of another second
	p.keeping(site, board, "ITEMS", "ul > li", "MORE", ", price: {select: b, type: int}")
	p.replay(model.OK, 2, 6, "board", "--write")
	same(t, "prices", p.column("board", "price"), "100,200,300,300,300,400,800,900")
	contains(t, p.column("board", "_first_seen"), missed.Started.Format(time.RFC3339)+","+missed.Started.Format(time.RFC3339))
	p.replay(model.OK, 0, 0, "board", "--write")
}

func TestAReplayDoublesNoTableWhoseKeyIsAllItsValues(t *testing.T) {
	t.Parallel()
	const shop = `sources: [{name: shop, url: SITE/, key: [], mode: MODE, items: "ul.goods > li", fields: {title: a MORE}}]`
	for _, mode := range []string{"upsert", "snapshot"} {
		p, site := newProject(t), testkit.NewSite(t).Page("/", testkit.Shop(1, 2))
		p.keeping(site, shop, "MODE", mode, "MORE", "")
		p.run(model.OK)
		p.keeping(site, shop, "MODE", mode, "MORE", ", price: b")
		p.replay(model.OK, 0, 2, "shop", "--write")
		p.run(model.OK)
		same(t, mode, p.sql("SELECT _id, price FROM shop"), "1|100원\n2|200원")
	}
}

func TestRelativeDatesCountFromTheKeptPage(t *testing.T) {
	t.Parallel()
	const board = `sources: [{name: board, url: SITE/, items: li, fields: {url: a@href MORE}}]`
	p, site := newProject(t), testkit.NewSite(t).Page("/", `<li><a href="/1">One</a><b>10 seconds ago</b>`)
	p.keeping(site, board, "MORE", "")
	p.run(model.OK)
	fetched := time.Now()
	time.Sleep(time.Second)
	p.keeping(site, board, "MORE", ", at: {select: b, type: datetime}")
	p.replay(model.OK, 0, 1, "board", "--write")
	if at, err := time.Parse(time.RFC3339, p.column("board", "at")); err != nil || at.After(fetched.Add(-10*time.Second)) {
		t.Errorf("got %v, %v for a page that was fetched before %v", at, err, fetched)
	}
}

func TestNoSecretOrCookieIsKeptAndKeysStillMatch(t *testing.T) {
	t.Parallel()
	const key, session = "key-77e1c9d2", "9f3a77b0c1d2e3f4"
	p, site := newProject(t), testkit.NewSite(t).Handle("*", story)
	site.Handle("/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "sid="+session)
		w.Header().Set("X-Echo", r.Header.Get("Authorization"))
		w.Header().Set("Content-Type", "text/html")
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		defer packed.Close()
		fmt.Fprint(packed, testkit.ShopPage(`<li><a href="/good/1?api_key=`+key+`">Good 1</a><b>100</b><input value="`+session+`"></li>`))
	})
	p.env = []string{"KEY=" + key}
	source := strings.Replace(newsSource, "url: SITE/", `url: "SITE/?api_key=${KEY}", headers: {Authorization: "Bearer ${KEY}"}`, 1)
	p.keeping(site, source, "DETAIL", "writer: .desk")
	p.run(model.OK)
	p.sujip(0, "test", "--record")
	saved := p.keptText() + fileText(t, p.dir, "tests", "news", "list-1.html") + fileText(t, p.dir, "tests", "news", "pages.json") + fileText(t, p.dir, "tests", "news", "items.json")
	contains(t, saved, "Good 1", "Writer 1")
	same(t, "a secret is kept", strings.Contains(saved, key) || strings.Contains(saved, session), false)
	p.keeping(site, source, "DETAIL", "writer: .by")
	p.replay(model.OK, 0, 1, "news", "--write")
	same(t, "a secret is stored", strings.Contains(p.sujip(0, "export", "news").out, key), false)
}

func TestPagesThatCannotBeKeptCostNoRow(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), storySite(t, 1, 2)
	p.keeping(site, newsSource, "DETAIL", "writer: .by")
	p.write("pages", "a file, where the folder should be")
	run := p.run(model.Failed)
	same(t, "reason", run.Reason, model.Archive)
	contains(t, run.Problems[0].Message, "pages were not kept", "`warc.url`")
	same(t, "rows", p.sql("SELECT count(_first_run) FROM news"), "2")
}

func TestADamagedFileIsNamedAndTheOthersAreReplayed(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), storySite(t, 1)
	p.keeping(site, newsSource, "DETAIL", "writer: .desk")
	p.run(model.OK)
	site.Page("/", testkit.Shop(2))
	p.run(model.OK)
	names, _ := filepath.Glob(filepath.Join(p.dir, "pages", "news", "*.warc.gz"))
	if err := os.Truncate(names[0], 500); err != nil {
		t.Fatal(err)
	}
	p.keeping(site, newsSource, "DETAIL", "writer: .by")
	contains(t, p.replay(model.Partial, 0, 1, "news", "--write").Problems[0].Message, filepath.Base(names[0]), "damaged")
	same(t, "writers", p.column("news", "writer"), "Desk 1,Writer 2")
}

func TestACrawlerKeepsPagesOnS3(t *testing.T) {
	t.Parallel()
	c, site, s3 := newCluster(t), storySite(t, 1, 2), testkit.NewS3(t)
	c.env = []string{"AWS_ACCESS_KEY_ID=" + testkit.S3Key, "AWS_SECRET_ACCESS_KEY=" + testkit.S3Secret}
	configure := func(detail string) {
		c.config(`warc: {url: "s3://runs/pages", endpoint: "ENDPOINT", region: garage}`+"\n"+newsSource, "SITE", site.URL, "ENDPOINT", s3.Endpoint, "DETAIL", detail)
	}
	configure("writer: .desk")
	c.sujip(0, "crawl")
	c.loadOne(model.OK)
	site.Page("/", testkit.Shop(3))
	c.sujip(0, "crawl", "--refresh")
	same(t, "refreshed rows", c.loadOne(model.OK).Unchanged, 2)
	configure("writer: .by")
	c.replay(model.OK, 0, 3, "news", "--write")
	same(t, "writers", c.column("news", "writer"), "Writer 1,Writer 2,Writer 3")
}

func TestARenderedPageIsKeptAsItsDOM(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "chromium")
	const shop = `sources: [{name: shop, url: SITE/, browser: {steps: [{click: button, times: 2}]}, items: li, fields: {url: a@href MORE},
  detail: {browser: true, fields: {writer: .by}}}]`
	p, site := newProject(t), storySite(t).Page("/", `<ul></ul><button onclick="show()">More</button><script>let n = 0
		function show() { n++; document.querySelector("ul").innerHTML = '<li><a href="/' + n + '">Row ' + n + '</a></li>' }; show()</script>`)
	p.keeping(site, shop, "MORE", "")
	same(t, "rows", p.run(model.OK).New, 3)
	contains(t, p.keptText(), "WARC-Type: resource", "Row 3")
	p.keeping(site, shop, "MORE", ", title: a")
	p.replay(model.OK, 0, 3, "shop", "--write")
}

func TestRepairOffersAReplay(t *testing.T) {
	t.Parallel()
	redesigned := func(numbers ...int) string { return strings.ReplaceAll(testkit.Shop(numbers...), `"goods"`, `"wares"`) }
	p, site := newProject(t), testkit.NewSite(t).Page("/", testkit.Shop(testkit.Span(1, 8)...))
	p.keeping(site, `sources: [{name: shop, url: SITE/, FIELDS}]`)
	p.run(model.OK)
	site.Page("/", redesigned(testkit.Span(1, 9)...))
	p.run(model.Suspect)
	site.Page("/", redesigned(testkit.Span(1, 8)...))
	_, offer, _ := strings.Cut(p.sujip(0, "repair", "shop", "--write").out, "with: sujip replay ")
	p.replay(model.OK, 1, 0, append(strings.Fields(offer), "--write")...)
}

func TestTheWrongElementRecipe(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), storySite(t, 1, 2)
	configure := func(oldNew ...string) {
		p.write("sujip.yaml", example(t, "wrong-element.yaml", append(oldNew, "https://news.example/latest", site.URL+"/", "ul.stories", "ul.goods")...))
	}
	configure("writer: .by", "writer: .desk")
	p.run(model.OK)
	site.Page("/", testkit.Shop(3))
	p.run(model.OK)
	configure()
	steps := recipe(t, "wrong-element")
	contains(t, p.shell(steps[0]), "3 rows would change", "Desk 1", "Writer 1")
	p.shell(steps[1])
	same(t, "writers", p.column("news", "writer"), "Writer 1,Writer 2,Writer 3")
	p.shell(steps[2])
	same(t, "writers after undo", p.column("news", "writer"), "Desk 1,Desk 2,Desk 3")
	p.shell(steps[3])
	same(t, "writers after a refresh", p.column("news", "writer"), "Writer 1,Writer 2,Writer 3")
	contains(t, p.shell(steps[4]), "news: ok")
}

func TestTestShowsDifferencesUntilTheyAreAccepted(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), storySite(t, 1, 2)
	p.keeping(site, newsSource, "DETAIL", "writer: .by")
	contains(t, p.sujip(1, "test").out, "test --record news")
	p.sujip(0, "test", "--record")
	site.Forget()
	p.write("tests/news/items.json", "\ufeff"+strings.ReplaceAll(fileText(t, p.dir, "tests", "news", "items.json"), "\n", "\r\n"))
	p.sujip(0, "test")
	p.keeping(site, strings.Replace(newsSource, "mode: new", "keep: {title: '2'}", 1), "DETAIL", "writer: .desk")
	contains(t, p.sujip(1, "test").out, `/good/1: (item): was "{price: 100`, `/good/2: writer: was "Writer 2", now "Desk 2"`, "2 differences")
	p.sujip(0, "test", "--update")
	p.sujip(0, "test", "news")
	same(t, "requests", len(site.Requests()), 0)
	for _, name := range []string{"sujip.db", "pages"} {
		if _, err := os.Stat(filepath.Join(p.dir, name)); err == nil {
			t.Errorf("%s was made", name)
		}
	}
}

func TestASitesPagesAreReplayedAndTested(t *testing.T) {
	t.Parallel()
	const manual = `sources: [{name: manual, url: SITE/, format: site, fields: {writer: {select: WRITER, may_be_empty: true}}}]`
	p, site := newProject(t), storySite(t, 1, 2).Handle("/sitemap.xml", http.NotFound)
	p.keeping(site, manual, "WRITER", ".desk")
	p.run(model.OK)
	p.sujip(0, "test", "--record")
	before := p.sql("SELECT url, depth, markdown FROM manual")
	p.keeping(site, manual, "WRITER", ".by")
	contains(t, p.sujip(1, "test").out, `now "Writer 1"`)
	p.replay(model.OK, 0, 2, "manual", "--write")
	same(t, "what the crawl gave", p.sql("SELECT url, depth, markdown FROM manual"), before)
}

func TestAReplayStepsBackFromADetailThatBecameAnErrorPage(t *testing.T) {
	t.Parallel()
	source := strings.Replace(newsSource, "mode: new", "mode: upsert", 1)
	p, site := newProject(t), storySite(t, 1, 2, 3, 4, 5, 6)
	p.keeping(site, source, "DETAIL", "writer: .desk")
	p.run(model.OK)
	site.Page("/good/5", `<div class="sorry">There is no such story.</div>`)
	p.run(model.Partial)
	p.keeping(site, source, "DETAIL", "writer: .by")
	p.replay(model.OK, 0, 6, "news", "--write")
	contains(t, p.column("news", "writer"), "Writer 4,Writer 5,Writer 6")
}

func TestNoLoginExchangeIsKept(t *testing.T) {
	t.Parallel()
	const password, session = "hush-4471-pass", "c0ffee1234567890"
	p, site := newProject(t), testkit.NewSite(t)
	site.Handle("/login", func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("password") != password {
			testkit.Body(`<title>Sign in</title><form method="post"><input name="id"><input type="password" name="password"><button>Sign in</button></form>`)(w, r)
			return
		}
		w.Header().Set("Set-Cookie", "sid="+session+"; Path=/")
		testkit.Body(`<p>Welcome back</p><a href="/logout">Log out</a>`)(w, r)
	})
	site.Handle("/", func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("sid"); err != nil {
			http.Redirect(w, r, "/login", http.StatusFound)
			return
		}
		testkit.Body(testkit.Shop(1, 2)+`<a href="/logout?sid=`+session+`">Log out</a>`)(w, r)
	})
	p.env = []string{"PASSWORD=" + password}
	p.keeping(site, `sources: [{name: shop, url: SITE/, FIELDS, login: {url: SITE/login, form: {id: me, password: "${PASSWORD}"}}}]`)
	p.run(model.OK)
	kept := p.keptText()
	contains(t, kept, "Good 2")
	for _, text := range []string{password, session, "/login", "Welcome back"} {
		same(t, text+" is kept", strings.Contains(kept, text), false)
	}
}

func TestAReplayMendsChildrenBelowALevel(t *testing.T) {
	t.Parallel()
	const shop = `sources: [{name: shop, url: SITE/, mode: new, via: [{items: li, fields: {url: a@href, shelf: a}}], FIELDS,
  detail: {fields: {writer: .by} MORE}}]`
	p, site := newProject(t), storySite(t).Page("/", `<li><a href="/left">Left</a><li><a href="/right">Right</a>`)
	site.Page("/left", testkit.Shop(1, 2)).Page("/right", testkit.Shop(3))
	p.keeping(site, shop, "MORE", "")
	p.run(model.OK)
	p.keeping(site, shop, "MORE", ", children: {lines: {items: .desk, fields: {line: .}}}")
	contains(t, p.sujip(0, "replay", "shop").out, "Children `lines`: 3 rows")
	p.replay(model.OK, 0, 0, "shop", "--write")
	p.sujip(0, "test", "--record")
	p.keeping(site, shop, "MORE", ", children: {lines: {items: .by, fields: {line: .}}}")
	contains(t, p.sujip(1, "test").out, `lines[1].line: was "Desk 1", now "Writer 1"`)
	p.replay(model.OK, 0, 0, "shop", "--write")
	const lines = "SELECT shelf, line FROM shop JOIN shop_lines ON _parent = shop._id ORDER BY shop._id"
	same(t, "lines", p.sql(lines), "Left|Writer 1\nLeft|Writer 2\nRight|Writer 3")
	p.sujip(0, "undo", "shop", "--write")
	same(t, "lines after undo", p.sql(lines), "Left|Desk 1\nLeft|Desk 2\nRight|Desk 3")
	site.Page("/right", testkit.Shop(4))
	same(t, "refreshed rows", p.run(model.OK, "--refresh").Unchanged, 3)
}

func TestEveryResponseIsKept(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), storySite(t).Page("/", `<li><a href="/left">The left shelf</a>`).Page("/left", testkit.Shop(1, 2, 3))
	site.Handle("/good/2", testkit.Status(http.StatusGone))
	p.keeping(site, `sources: [{name: shop, url: SITE/, via: [{items: li, fields: {url: a@href}}], FIELDS, detail: {required: false, fields: {writer: .by}}}]`)
	p.run(model.OK)
	contains(t, p.keptText(), `<li><a href="/left">The left shelf</a>`)
	contains(t, p.keptText(), "HTTP/1.1 410 Gone")
	p.replay(model.OK, 0, 0, "shop")
}

func TestA304DoesNotStandInForItsPage(t *testing.T) {
	t.Parallel()
	const manual = `sources: [{name: manual, url: SITE/, format: site, fields: {writer: {select: WRITER, may_be_empty: true}}}]`
	p, site := newProject(t), storySite(t, 1, 2).Handle("/sitemap.xml", http.NotFound)
	site.Handle("*", func(w http.ResponseWriter, r *http.Request) {
		if w.Header().Set("Etag", `"1"`); r.Header.Get("If-None-Match") != "" {
			w.WriteHeader(http.StatusNotModified)
		} else {
			story(w, r)
		}
	})
	p.keeping(site, manual, "WRITER", ".desk")
	p.run(model.OK)
	p.run(model.OK)
	contains(t, p.keptText(), "HTTP/1.1 304 Not Modified")
	p.keeping(site, manual, "WRITER", ".by")
	p.replay(model.OK, 0, 2, "manual", "--write")
}

func TestARenamedSourceIsMigratedBeforeItIsReplayedOrForgotten(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), storySite(t, 1, 2)
	p.keeping(site, newsSource, "DETAIL", "writer: .by")
	p.run(model.OK)
	p.keeping(site, newsSource, "DETAIL", "writer: .by", "name: news", "name: stories, was: news")
	for _, command := range []string{"replay", "forget"} {
		contains(t, p.sujip(1, command, "stories").err, "sujip migrate")
	}
}
