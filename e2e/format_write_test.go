package e2e

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

var formatToWrite = flag.Int("write-format", 0, "write the database of testdata/formatN, and what goes with it")

// TestWriteAFormat makes a folder for format_test.go, by driving the real binary. After adding a migration,
// copy the last folder to the new number, make its sujip.yaml, its age.sql and the story below reach whatever is new, and run
//
//	go test ./e2e -run WriteAFormat -write-format N
func TestWriteAFormat(t *testing.T) {
	if *formatToWrite == 0 {
		t.Skip("it runs only with -write-format")
	}
	folder := &project{t: t, dir: filepath.Join("testdata", fmt.Sprint("format", *formatToWrite))}
	p, site := newProject(t), formatSite(t, folder.dir)
	p.write("sujip.yaml", fileText(t, folder.dir, "sujip.yaml"))
	p.write("posting.txt", fileText(t, folder.dir, "posting.txt"))
	p.write("profile.txt", "Python으로 API를 5년 개발했습니다.")
	p.posting(0, "--text", "posting.txt", "--profile", "profile.txt")
	p.posting(0, "--text", "posting.txt", "http://"+formatAddress+"/job", "--workspace", "팀")
	same(t, "format", p.sql("SELECT max(version) FROM sujip_schema"), fmt.Sprint(*formatToWrite))
	loadABatch(p)
	serveOnce(p, fileText(t, folder.dir, "sujip.yaml"))
	moveAndUndo(p, site)
	followAndLogIn(p, site)
	liveTwoDays(p, site, formatFiles(folder.dir))
	dieInTwoRuns(p, site)

	for table := range strings.Lines(p.sql("SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'sujip_*'")) {
		// Alterations have rows only while a migration is under way on MySQL, and the word index only for a large table.
		if table = strings.TrimSpace(table); p.count(table) == 0 && !slices.Contains([]string{"sujip_alterations", "sujip_words", "sujip_stale_blocks"}, table) {
			t.Errorf("the story leaves no row in %s", table)
		}
	}
	same(t, "statuses", p.sql("SELECT group_concat(DISTINCT status ORDER BY status) FROM sujip_runs"), "blocked,failed,interrupted,ok,partial,running,skipped,suspect")
	same(t, "marks", p.sql("SELECT group_concat(DISTINCT kind ORDER BY kind) FROM sujip_marks"), "fetched,gone,left_out")
	p.sql(fileText(t, folder.dir, "age.sql"))
	p.sql("VACUUM")
	folder.write("sujip.db", fileText(t, p.dir, "sujip.db"))

	examples, _ := filepath.Glob(filepath.Join("..", "examples", "*.yaml"))
	for _, path := range examples {
		folder.write(filepath.Join("examples", filepath.Base(path)), fileText(t, path))
	}
	folder.write("definitions.txt", definitions(t, folder.dir))
	folder.write("printed.jsonl", printAll(formatProject(t, folder.dir)))
}

// loadABatch stores another program's rows through Redis, which leaves receipts.
func loadABatch(p *project) {
	c := &cluster{&project{t: p.t, dir: p.dir, env: []string{"SUJIP_CONFIG=loader.yaml"}}, testkit.NewRedis(p.t, redisPassword)}
	c.write("loader.yaml", "redis: "+c.redis.URL+"\n"+strings.Replace(news, "MODE", "", 1))
	c.publish("first", 1, 2)
	c.complete("first", 2)
	c.loadOne(model.OK)
}

// serveOnce leaves the time of a report, a probe and a login.
func serveOnce(p *project, config string) {
	const token = "0123456789abcdef0123456789abcdef"
	p.write("served.yaml", config+"server: {token: "+token+"}\n")
	server := p.serve("-c", "served.yaml")
	server.post("/login", "token", token)
	testkit.Until(p.t, "the task and the probe", func() bool { return p.count("sujip_tasks") > 0 && p.count("sujip_probe") > 0 })
	server.stop()
}

// moveAndUndo gives a source's rows new keys, takes a later run back, and leaves a dropped column that is yet to be filled.
func moveAndUndo(p *project, site *testkit.Site) {
	m := &project{t: p.t, dir: p.dir, env: []string{"SUJIP_CONFIG=moved.yaml"}}
	m.write("moved.yaml", configHead+`sources: [{name: moved, url: "http://`+formatAddress+`/moved.html", `+testkit.ShopFields+"}]")
	show := func(goods int, path string) {
		site.Page("/moved.html", strings.ReplaceAll(testkit.Shop(testkit.Span(1, goods)...), "/good/", path))
	}
	show(12, "/good/")
	m.run(model.OK)
	show(12, "/ware/")
	m.run(model.OK, "--accept")
	show(13, "/ware/")
	m.run(model.OK)
	m.sujip(0, "undo", "moved", "--write")
	m.sql("ALTER TABLE moved DROP COLUMN price")
	site.Handle("/moved.html", testkit.Status(http.StatusInternalServerError))
	m.run(model.Failed)
}

// followAndLogIn stores child rows and a crawl's memory, has a password refused, and leaves a row that a watch has yet to see.
func followAndLogIn(p *project, site *testkit.Site) {
	f := &project{t: p.t, dir: p.dir, env: []string{"SUJIP_CONFIG=followed.yaml"}}
	f.write("followed.yaml", configHead+strings.ReplaceAll(`sources:
  - {name: family, url: "SITE/family.html", items: li, fields: {url: a@href}, children: {sizes: {items: i, fields: {size: "."}, key: [size]}}}
  - {name: manual, url: "SITE/manual/", format: site}
  - {name: watched, url: "SITE/watched{page}.html", pages: {start: 1, max: 2}, items: li, fields: {url: a@href}, watch: [{when: new, to: ["SITE/hook"]}]}
  - {name: members, url: "SITE/family.html", items: li, fields: {url: a@href}, login: {url: "SITE/login", form: {id: member, pw: not-the-password}}}
`, "SITE", "http://"+formatAddress))
	prose := "<p>" + strings.Repeat("This page of the manual says how the thing is used. ", 5)
	site.Page("/family.html", `<li><a href="/shirt">Shirt</a> <i>S</i> <i>M</i>`).
		Page("/manual/", `<main><h1>Start</h1>`+prose+`<a href="next">Read on</a></main>`).Page("/manual/next", `<main><h1>Next</h1>`+prose+`</main>`).
		Page("/login", `<form method=post><input name=id><input type=password name=pw><button>Log in</button></form>`)
	f.run(model.OK, "family")
	f.run(model.OK, "manual")
	f.run(model.Blocked, "members")
	offers := func(numbers ...int) string { return strings.ReplaceAll(testkit.Shop(numbers...), "/good/", "/offer/") }
	site.Page("/watched1.html", offers(1, 2)).Page("/watched2.html", offers(3))
	f.run(model.OK, "watched")
	site.Page("/watched1.html", offers(4, 1)).Handle("/watched2.html", testkit.Status(http.StatusInternalServerError))
	f.run(model.Partial, "watched")
}

// liveTwoDays runs every source, changes the site, and runs them again. The webhook is down throughout.
func liveTwoDays(p *project, site *testkit.Site, files http.HandlerFunc) {
	p.sql("CREATE TABLE mine (title TEXT); CREATE TABLE hold (n INTEGER)")
	site.Page("/latest.html", testkit.Shop(1, 2, 3, 4)) // with no ETag, so that later runs need the marks
	site.Handle("/flaky.html", testkit.Status(http.StatusInternalServerError))
	site.Page("/doubted.html", strings.ReplaceAll(testkit.Shop(1, 2), "b>", "i>"))
	site.Page("/goods.html", strings.Replace(testkit.Shop(1, 2, 5), "100원", "90원", 1))
	p.sujip(1, "run", "--exclude", "paused", "--exclude", "killed-reading")
	site.Handle("/goods.html", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	p.run(model.Blocked, "paused")
	site.Handle("/goods.html", files)
	p.sujip(1, "run", "--exclude", "paused", "--exclude", "killed-*")
}

// dieInTwoRuns leaves one run open with staged batches, and one that died in its after_sql.
func dieInTwoRuns(p *project, site *testkit.Site) {
	site.Handle("/page2.html", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	until := func(what, query string) {
		testkit.Until(p.t, what, func() bool { return p.sql(query) != "" })
	}
	site.Forget()
	stopped := p.start("run", "killed-reading")
	testkit.Until(p.t, "the second page", func() bool { return slices.Contains(site.Requests(), "/page2.html") })
	_ = stopped.Process.Signal(os.Interrupt)
	stopped.wait()

	site.Page("/page1.html", strings.Replace(testkit.Shop(1, 2), "100원", "90원", 1))
	reading := p.start("run", "killed-reading")
	until("a staged batch", "SELECT 1 FROM sujip_batches")
	p.sql("INSERT INTO hold VALUES (1)")
	feeding := p.start("run", "killed-feeding")
	until("its batch", "SELECT 1 FROM sujip_batches b JOIN sujip_runs r ON r.id = b.run WHERE source = 'killed-feeding'")
	for _, process := range []*process{reading, feeding} {
		_ = process.Process.Kill()
		process.wait()
	}
	p.sql("DELETE FROM hold")
}

// printAll records all that the commands can show of a database.
func printAll(p *project) string {
	var calls [][]string
	for table := range strings.FieldsSeq(p.sql("SELECT table_name FROM sujip_tables ORDER BY 1")) {
		calls = append(calls, []string{"export", table})
	}
	for table := range strings.FieldsSeq(p.sql("SELECT DISTINCT table_name FROM sujip_changes ORDER BY 1")) {
		calls = append(calls, []string{"changes", table, "--json"})
	}
	// These come last, because they settle the open runs, whose records are then the reader's own work.
	for source := range strings.FieldsSeq(p.sql("SELECT source FROM sujip_runs GROUP BY source HAVING NOT max(status = 'running')")) {
		calls = append(calls, []string{"runs", source, "--json"})
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	for _, args := range calls {
		if err := encoder.Encode(p.record(args...)); err != nil {
			p.t.Fatal(err)
		}
	}
	return text.String()
}
