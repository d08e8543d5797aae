package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"path"
	"strconv"
)

const (
	productPages = 1000
	perPage      = 1000
	products     = productPages * perPage
)

const productKeys = `
  table: products
  format: json
  items: '@this'
  key: [id]
  pages: {start: 0, max: 2000}
  fields:
    id: {select: id, type: int}
    name: name
    price: {select: price, type: number}
    listed: {select: listed, type: date}`

func serveProducts(w http.ResponseWriter, r *http.Request, _ int) {
	page, _ := strconv.Atoi(path.Base(r.URL.Path))
	if page >= productPages {
		http.NotFound(w, r)
		return
	}
	out := newWriter(page)
	out.WriteByte('[')
	for i := range perPage {
		out.printf(`{"id":%d,"name":"%s","price":%d.90,"listed":"2025-09-%02d"},`, page*perPage+i, out.words(8), out.IntN(500), 1+i%30)
	}
	out.Truncate(out.Len() - 1)
	out.WriteByte(']')
	w.Header().Set("Content-Type", "application/json")
	_, _ = out.WriteTo(w) // a visitor that hangs up will lack rows
}

type lineCounter int

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}

// collectProducts returns a project that has stored all the products, and what that cost. The caller removes it.
func (b *bench) collectProducts(ctx context.Context) (*project, cost, error) {
	s, err := startSite(1, 0, serveProducts)
	if err != nil {
		return nil, cost{}, err
	}
	defer s.close()
	p, err := b.newProject(s.urls("/products/{page}"), oneSource, 0, productKeys)
	if err != nil {
		return nil, cost{}, err
	}
	c, err := p.run(ctx, products)
	if err != nil {
		p.remove()
		return nil, cost{}, err
	}
	return p, c, nil
}

func (b *bench) export(ctx context.Context) error {
	fmt.Printf("export: %d rows\n", products)
	p, c, err := b.collectProducts(ctx)
	if err != nil {
		return err
	}
	defer p.remove()
	show("collecting them from JSON", c)
	for _, format := range []struct {
		name   string
		lines  lineCounter // 0 for a format that has none
		mostMB float64
	}{{"jsonl", products, 100}, {"csv", products + 1, 100}, {"xlsx", 0, 100}, {"parquet", 0, 150}} {
		var lines lineCounter
		c, err := measure(ctx, &lines, b.sujip, "export", "products", "--format", format.name, "-c", p.config())
		if err != nil {
			return err
		}
		if format.lines > 0 && lines != format.lines {
			return fmt.Errorf("%s has %d lines, and not %d", format.name, lines, format.lines)
		}
		show(format.name, c)
		b.atMost("  MB", c.MB, format.mostMB)
	}
	return nil
}
