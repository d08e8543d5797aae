package e2e

import (
	"database/sql"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

const (
	benchSources = 500
	benchRows    = 1_000_000
	benchRuns    = 90 // of each source
)

// BenchmarkServe times routes of the real binary, with a million rows from 500 sources in one table,
// while a further source stores pages in that table from a site that answers in 10 ms. To time another route, add a line.
//
//	go test ./e2e -run '^$' -bench 'Serve$' -benchtime 100x
func BenchmarkServe(b *testing.B) {
	s, pages := serveUnderLoad(b)
	deep := base64.RawURLEncoding.EncodeToString([]byte("goods:oldest:900000"))
	for _, route := range []struct{ name, path, holds string }{
		{"overview-page", "/", `id="source-s98"`},
		{"rows-page", "/tables/goods", "<tbody>"},
		{"sources", "/api/sources", `"s499"`},
		{"metrics", "/metrics", `"s499"`},
		{"runs", "/api/runs?source=s250", `"s250"`},
		{"rows", "/api/tables/goods/rows", `"Good 100"`},
		{"rows-deep", "/api/tables/goods/rows?cursor=" + deep, `"_id":900100`},
		{"rows-of-a-source", "/api/tables/goods/rows?source=s250&order=newest", `"s250"`},
		{"feed", "/feeds/goods.atom", "<entry>"},
		{"search-common", "/api/tables/goods/rows?q=quince", "quince"},
		{"search-in-a-source", "/api/tables/goods/rows?q=medlar&source=s250", `"rows":[]`},
		{"search-no-match", "/api/tables/goods/rows?q=medlar", `"rows":[]`},
	} {
		b.Run(route.name, func(b *testing.B) {
			s.t = b
			var times []time.Duration
			before, began := pages.Load(), time.Now()
			for b.Loop() {
				asked := time.Now()
				body := s.want(http.StatusOK, "GET "+route.path, "")
				times = append(times, time.Since(asked))
				if !strings.Contains(body, route.holds) {
					b.Fatalf("no %s in %.300s", route.holds, body)
				}
			}
			reportPercentiles(b, times)
			b.ReportMetric(float64(pages.Load()-before)/time.Since(began).Seconds(), "run-pages/s")
			if !s.source("live").Running {
				b.Fatal("the run has ended")
			}
		})
	}
}

// serveUnderLoad also returns the count of the pages, of 20 items each, that the run has fetched.
func serveUnderLoad(b *testing.B) (*served, *atomic.Int64) {
	var pages atomic.Int64
	site := testkit.NewSite(b).Page("/", testkit.Shop(1)).Handle("/live", func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.URL.Query().Get("page"))
		pages.Add(1)
		time.Sleep(10 * time.Millisecond)
		testkit.Body(testkit.Shop(testkit.Span(20*page, 20*page+19)...))(w, r)
	})
	text := "defaults: {table: goods, catch_up: false}\nsources:\n" + shopAt("live", site.URL+"/live?page={page}", "pages: {start: 1, max: 1000000}")
	for i := range benchSources {
		text += shopAt(fmt.Sprint("s", i), site.URL+"/", yearly)
	}
	p := newProject(b)
	p.config(text)
	p.run(model.OK, "s0")

	count := func(n int) string {
		return fmt.Sprintf("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) ", n-1)
	}
	name := fmt.Sprintf("'s' || (i %% %d)", benchSources)
	p.sql(count(benchRows) + `INSERT INTO goods (_source, _key, _first_run, _run, _first_seen, _updated, title, url, price)
		SELECT ` + name + `, printf('%064x', i), 1, 1, _first_seen, _updated,
			'Good ' || (i + 1) || iif(i % 100 = 50, ' ripe quince', ''), 'https://shop.example/good/' || i, i FROM n, goods WHERE _id = 1`)
	p.sql(count(benchSources) + `INSERT INTO sujip_sources (source, lease, lease_until_ms, watermark, broken, last_ok_ms)
		SELECT ` + name + `, '', 0, 0, 0, last_ok_ms FROM n, sujip_sources WHERE source = 's0'`)
	const copied = `definition, status, reason, attempts, requests, items, new_rows, updated_rows, unchanged_rows,
		removed_rows, rejected, started_ms, duration_ms, urls, problems`
	p.sql(count(benchSources*benchRuns) + "INSERT INTO sujip_runs (uid, source, " + copied + ") SELECT i, " + name + ", " + copied + " FROM n, sujip_runs WHERE id = 1")

	s := p.serve()
	s.want(http.StatusAccepted, "POST /api/sources/live/runs", "")
	testkit.Until(b, "the run to be under way", func() bool { return pages.Load() > 50 })
	return s, &pages
}

// BenchmarkQuestions times sorted, filtered and searched pages of a million rows, once `serve` has made its indexes.
// It logs what those cost, in space and in the time of a run that adds 50,000 rows.
//
//	go test ./e2e -run '^$' -bench Questions -benchtime 40x -v
func BenchmarkQuestions(b *testing.B) {
	b.Run("sqlite", func(b *testing.B) {
		p := newProject(b)
		askQuestions(b, p, "sujip.db", p.sql, "SELECT (page_count - freelist_count) * page_size / 1000000 FROM pragma_page_count, pragma_freelist_count, pragma_page_size")
	})
	b.Run("postgres", func(b *testing.B) {
		database := testkit.Postgres(b).Fresh(b)
		db := testkit.Connect(b, database)
		askQuestions(b, newProject(b), database, func(statement string) (first string) {
			if err := db.QueryRow(statement).Scan(&first); err != nil && !errors.Is(err, sql.ErrNoRows) {
				b.Fatal(err)
			}
			return first
		}, "SELECT pg_database_size(current_database()) / 1000000")
	})
}

// madeUpWords returns rows of SQL with a number and a word, of which every second one is Korean.
func madeUpWords(count int) string {
	random, rows := rand.New(rand.NewPCG(1, 2)), make([]string, count)
	for i := range rows {
		var word []rune
		for range 2 + random.IntN(3) {
			if i%2 == 0 {
				word = append(word, '가'+11*random.Int32N(1000))
			} else {
				word = append(word, rune("bcdfghklmnprstvz"[random.IntN(16)]), rune("aeiou"[random.IntN(5)]))
			}
		}
		rows[i] = fmt.Sprintf("(%d, '%s')", i, string(word))
	}
	return strings.Join(rows, ", ")
}

func askQuestions(b *testing.B, p *project, database string, query func(string) string, sizeSQL string) {
	site := testkit.NewSite(b).Page("/", testkit.Shop(1)).Handle("/all", testkit.PagedShop(1000, testkit.Span(1, 50_000)...))
	text := "database: " + database + "\ndefaults: {table: goods, catch_up: false}\nsources:\n" + shopAt("first", site.URL+"/")
	for _, name := range []string{"before", "after"} {
		text += shopAt(name, site.URL+"/all?page={page}", "pages: {start: 1, max: 50}")
	}
	p.config(text)
	p.run(model.OK, "first")
	// A title has six words: two of 50,000, two of 5,000 and two of 500.
	query("CREATE TABLE words (n INTEGER PRIMARY KEY, word TEXT)")
	query("INSERT INTO words VALUES " + madeUpWords(50_000))
	var words []string
	for n, among := range []int{49_999, 4_999, 499, 49_993, 4_993, 491} {
		words = append(words, fmt.Sprintf("(SELECT word FROM words WHERE words.n = CAST(i * (i + %d) %% 1000003 %% %d AS INTEGER))", 7919*n, among))
	}
	query(fmt.Sprintf("WITH RECURSIVE n(i) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT i + 1 FROM n WHERE i < %d) ", benchRows) +
		`INSERT INTO goods (_source, _key, _first_run, _run, _first_seen, _updated, title, url, price)
		SELECT 'first', '` + strings.Repeat("0", 56) + `' || (10000000 + i), 1, 1, _first_seen, _updated, ` + strings.Join(words, " || ' ' || ") + ` ||
			CASE WHEN i % 100 = 50 THEN ' Quince' WHEN i % 200000 = 7 THEN ' Loquat' ELSE '' END, 'https://shop.example/good/' || i, i * 7919 % 1000003
		FROM n, goods WHERE _id = 1`)
	load := func(source string) {
		began, run := time.Now(), p.start("run", source)
		if ended := run.wait(); ended.code != 0 {
			b.Fatal(ended.out, ended.err)
		}
		b.Logf("a run %s the indexes: %s, and %s of its own CPU", source, time.Since(began), run.ProcessState.UserTime()+run.ProcessState.SystemTime())
	}
	load("before")

	const rows = "/api/tables/goods/rows?"
	s := p.serve()
	b.Logf("%s MB with no index", query(sizeSQL))
	for _, index := range [][2]string{{"q=medlar", `"its words"`}, {"sort=price", "price"}, {"sort=title", "title"}, {"after_run=2", "_run"}} {
		began := time.Now()
		s.want(http.StatusOK, "GET "+rows+index[0], "")
		waited := time.Since(began)
		for !strings.Contains(s.err.String(), "table=goods on="+index[1]) {
			if time.Sleep(50 * time.Millisecond); time.Since(began) > 2*time.Minute {
				b.Fatalf("no index for %s:\n%s", index[0], &s.err)
			}
		}
		b.Logf("%s: answered in %s; after %s, %s MB", index[0], waited, time.Since(began), query(sizeSQL))
	}
	deep := decoded[struct{ Next string }](b, s.want(http.StatusOK, "GET "+rows+"sort=price&where=price>900000", "")).Next
	for _, route := range [][2]string{
		{"sorted", rows + "sort=-price"}, {"sorted-by-text", rows + "sort=title"}, {"sorted-deep", rows + "sort=price&cursor=" + deep},
		{"filter-half", rows + "where=price<500000"}, {"filter-1-in-100", rows + "where=price<10000"}, {"filter-none", rows + "where=price<0"},
		{"filter-and-other-sort", rows + "where=price<30000&sort=title"}, {"filter-contains-none", rows + "where=title~medlar"},
		{"after-run-none", rows + "after_run=2"}, {"after-run-newest-5-in-100", rows + "after_run=1"},
		{"search-none", rows + "q=medlar"}, {"search-none-korean", rows + "q=" + url.QueryEscape("한라봉")},
		{"search-5-rows", rows + "q=loquat"}, {"search-1-in-100", rows + "q=quince"}, {"page-sorted", "/tables/goods?sort=-price"},
	} {
		b.Run(route[0], func(b *testing.B) {
			s.t = b
			var times []time.Duration
			for b.Loop() {
				asked := time.Now()
				s.want(http.StatusOK, "GET "+route[1], "")
				times = append(times, time.Since(asked))
			}
			reportPercentiles(b, times)
		})
	}
	load("after")
}

func reportPercentiles(b *testing.B, times []time.Duration) {
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(times[(len(times)*95+99)/100-1].Seconds()*1000, "p95-ms")
}
