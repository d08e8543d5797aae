package main

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	manualPages = 1000
	// Page n of a site links to the next so many, from n times as many on, so that all pages form a tree.
	childPages = 10
)

// startTree serves so many pages under /docs/, of which the first has no number.
func startTree(pages int, send func(w http.ResponseWriter, n int)) (*site, error) {
	return startSite(1, 0, func(w http.ResponseWriter, r *http.Request, _ int) {
		if n, err := strconv.Atoi("0" + strings.TrimPrefix(r.URL.Path, "/docs/")); err == nil && n < pages {
			send(w, n)
		} else {
			http.NotFound(w, r)
		}
	})
}

func (w *writer) childLinks(n, pages int) {
	for child := n*childPages + 1; child <= (n+1)*childPages && child < pages; child++ {
		w.printf(`<li><a href="%d">%s</a></li>`, child, w.words(3))
	}
}

// manualPage is made as a manual's are: a sidebar, and sections of prose, highlighted code and tables.
func manualPage(n int) []byte {
	w, sidebar := newWriter(n), newWriter(0)
	title := w.words(4)
	for page := range 60 {
		sidebar.printf(`<li class="toc-l1"><a class="reference internal" href="%d">%s</a></li>`, 1+page, sidebar.words(3))
	}
	w.printf(`<!doctype html><html lang="en"><head><meta charset="utf-8"><title>%s</title><link rel="stylesheet" href="/theme.css"></head>`+
		`<body><nav class="sidebar"><ul>%s</ul></nav><main><h1>%[1]s</h1>`, title, sidebar.Bytes())
	for section := range 2 + n%5 {
		w.printf(`<section id="s%d"><h2>%s<a class="headerlink" href="#s%[1]d">¶</a></h2>%[3]s<div class="highlight-python"><pre>`, section, w.words(3), w.paragraphs(3))
		for range 8 {
			w.printf(`<span class="n">%s</span> <span class="o">=</span> <span class="nf">%s</span>(<span class="mi">%d</span>)`+"\n", w.word(), w.word(), w.IntN(100))
		}
		w.printf(`</pre></div><table><tr><th>Option</th><th>Meaning</th></tr>`)
		for range 4 {
			w.printf(`<tr><td><code>%s</code></td><td>%s</td></tr>`, w.word(), w.words(10))
		}
		w.printf(`</table></section>`)
	}
	w.printf(`<ul>`)
	w.childLinks(n, manualPages)
	w.printf(`</ul></main><footer>Made with care.</footer></body></html>`)
	return pack(w.Bytes())
}

func (b *bench) crawlBySujip(ctx context.Context, s *site, pages int) (cost, error) {
	p, err := b.newProject(s.urls("/docs/"), oneSource, 0, fmt.Sprintf("\n  table: manual\n  format: site\n  site: {max_pages: %d}", pages))
	if err != nil {
		return cost{}, err
	}
	defer p.remove()
	c, err := p.run(ctx, pages)
	if err != nil {
		return c, err
	}
	return c, checkMarkdown(ctx, p.database(), pages)
}

// checkMarkdown fails unless every page has become some text.
func checkMarkdown(ctx context.Context, database string, pages int) error {
	db, err := sql.Open("sqlite", database)
	if err != nil {
		return err
	}
	defer db.Close()
	var count int
	if err := db.QueryRowContext(ctx, "SELECT count(*) FROM manual WHERE length(markdown) > 100").Scan(&count); err != nil || count == pages {
		return err
	}
	return fmt.Errorf("%s has Markdown for %d pages, and not %d", database, count, pages)
}

func (b *bench) manual(ctx context.Context) error {
	fmt.Printf("manual: %d pages of one site, to Markdown\n", manualPages)
	rival, err := b.build(ctx, ".", "./collysite")
	if err != nil {
		return err
	}
	pages := make([][]byte, manualPages)
	for n := range pages {
		pages[n] = manualPage(n)
	}
	s, err := startTree(manualPages, func(w http.ResponseWriter, n int) { sendGzip(w, "text/html", pages[n]) })
	if err != nil {
		return err
	}
	defer s.close()
	costs, err := inTurn(b.rounds, func() ([]cost, error) {
		database := filepath.Join(b.dir, "collysite.db")
		defer os.Remove(database)
		theirs, err := measure(ctx, io.Discard, rival, database, s.urls("/docs/")[0])
		if err == nil {
			err = checkMarkdown(ctx, database, manualPages)
		}
		if err != nil {
			return nil, err
		}
		ours, err := b.crawlBySujip(ctx, s, manualPages)
		return []cost{theirs, ours}, err
	})
	if err != nil {
		return err
	}
	show("Colly, go-readability and html-to-markdown", costs[0])
	show("sujip", costs[1])
	b.atMost("sujip's CPU time over Colly's", ratio(costs[1].CPU, costs[0].CPU), 0.5)
	return nil
}

func (b *bench) largeSite(ctx context.Context) error {
	fmt.Println("large-site: small pages of one site, to Markdown")
	var costs []cost
	for _, pages := range []int{20_000, 200_000} {
		s, err := startTree(pages, func(out http.ResponseWriter, n int) {
			w := newWriter(n)
			w.printf(`<!doctype html><title>%s</title><nav><a href="./">Home</a></nav><main><h1>%[1]s</h1><p>%s</p><ul>`, w.words(4), w.words(60))
			w.childLinks(n, pages)
			w.printf(`</ul></main>`)
			_, _ = out.Write(w.Bytes()) // a visitor that hangs up will lack rows
		})
		if err != nil {
			return err
		}
		c, err := b.crawlBySujip(ctx, s, pages)
		if s.close(); err != nil {
			return err
		}
		show(fmt.Sprintf("%d pages", pages), c)
		costs = append(costs, c)
	}
	b.atMost("MB for 200,000 pages", costs[1].MB, 150)
	b.atMost("memory over that for 20,000", costs[1].MB/costs[0].MB, 1.3)
	return nil
}
