package main

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
)

// manyItems compares one large source with one of a tenth its size, in a first run and in a second with nothing new.
func (b *bench) manyItems(ctx context.Context) error {
	fmt.Printf("years-items, %s: one large source, and a tenth of it\n", b.databaseName())
	shop := func(items int) (*site, error) { return startShop(items, new(atomic.Int64)) }
	for _, kind := range []struct {
		name, path, keys string
		items            int
		start            func(items int) (*site, error)
	}{
		{"upsert", "/?page={page}", goodsKeys, 200_000, shop},
		{"snapshot", "/?page={page}", goodsKeys + "\n  mode: snapshot", 200_000, shop},
		{"sitemap", "/sitemap.xml", "\n  format: sitemap", 500_000, startSitemaps},
	} {
		var costs [][2]cost
		for _, items := range []int{kind.items / 10, kind.items} {
			s, err := kind.start(items)
			if err != nil {
				return err
			}
			both, err := b.runTwice(ctx, s.urls(kind.path), oneSource, kind.keys, items)
			if s.close(); err != nil {
				return err
			}
			costs = append(costs, both)
		}
		for i, run := range []string{"first", "second"} {
			show(fmt.Sprintf("%s of %d, %s run", kind.name, kind.items, run), costs[1][i])
			b.atMost("  times the CPU of a tenth", ratio(costs[1][i].CPU, costs[0][i].CPU), 12)
			b.atMost("  MB", costs[1][i].MB, 150)
		}
	}
	return nil
}

// runTwice returns the costs of a new project's first run, which adds the rows, and of its second.
func (b *bench) runTwice(ctx context.Context, urls []string, l layout, keys string, rows int) (costs [2]cost, err error) {
	p, err := b.newProject(urls, l, 0, keys)
	if err != nil {
		return costs, err
	}
	defer p.remove()
	if costs[0], err = p.run(ctx, rows); err == nil {
		costs[1], err = p.run(ctx, 0)
	}
	return costs, err
}

// startSitemaps serves an index of sitemaps that are each as large as the protocol allows.
func startSitemaps(items int) (*site, error) {
	const perSitemap, namespace = 50_000, ` xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`
	return startSite(1, 0, func(w http.ResponseWriter, r *http.Request, _ int) {
		var out writer
		if part, err := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/part/")); err == nil {
			out.printf("<urlset" + namespace)
			for n := part * perSitemap; n < (part+1)*perSitemap; n++ {
				out.printf("<url><loc>http://%s/goods/%d</loc><lastmod>2025-09-%02d</lastmod></url>\n", r.Host, n, 1+n%30)
			}
			out.printf("</urlset>")
		} else {
			out.printf("<sitemapindex" + namespace)
			for part := range items / perSitemap {
				out.printf("<sitemap><loc>http://%s/part/%d</loc></sitemap>\n", r.Host, part)
			}
			out.printf("</sitemapindex>")
		}
		w.Header().Set("Content-Type", "application/xml")
		_, _ = out.WriteTo(w) // a visitor that hangs up will lack rows
	})
}
