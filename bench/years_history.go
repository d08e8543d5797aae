package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// dailyChanges is how many goods the shop has. The stock of each changes every day.
const dailyChanges = 5000

const goodsKeys = `
  table: goods
  format: json
  items: '@this'
  key: [id]
  pages: {start: 0, max: 1000}
  fields:
    id: {select: id, type: int}
    name: name
    price: {select: price, type: number}
    stock: {select: stock, type: int, may_vary: true}`

// startShop lists so many goods, a thousand a page, with the stock of the day.
func startShop(goods int, day *atomic.Int64) (*site, error) {
	return startSite(1, 0, func(w http.ResponseWriter, r *http.Request, _ int) {
		page, _ := strconv.Atoi(r.URL.Query().Get("page"))
		out := newWriter(page)
		var items []string
		for id := page * perPage; id < min(goods, (page+1)*perPage); id++ {
			items = append(items, fmt.Sprintf(`{"id":%d,"name":"%s","price":%d.90,"stock":%d}`, id, out.words(6), out.IntN(500), 1+(id+int(day.Load()))%90))
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, "[%s]", strings.Join(items, ","))
	})
}

// longHistory compares a shop that has been read on 1,000 days with one that has been read on 100.
func (b *bench) longHistory(ctx context.Context) error {
	fmt.Printf("years-history, %s: 100 and 1,000 daily runs of %d changes each\n", b.databaseName(), dailyChanges)
	var day atomic.Int64
	s, err := startShop(dailyChanges, &day)
	if err != nil {
		return err
	}
	defer s.close()
	ages, projects := []int{100, 1000}, []*project(nil)
	for _, days := range ages {
		p, err := b.newProject(s.urls("/?page={page}"), oneSource, 0, goodsKeys+"\nretention: {runs: 2000d, changes: 2000d}")
		if err != nil {
			return err
		}
		defer p.remove()
		for _, added := range []int{dailyChanges, 0} {
			day.Add(1)
			if _, err := p.run(ctx, added); err != nil {
				return err
			}
		}
		if err := p.age(ctx, days); err != nil {
			return err
		}
		projects = append(projects, p)
	}
	costs, err := inTurn(2*b.rounds+1, func() (costs []cost, err error) {
		day.Add(1)
		for _, p := range projects {
			c, err := p.run(ctx, 0)
			if err != nil {
				return nil, err
			}
			costs = append(costs, c)
		}
		return costs, nil
	})
	if err != nil {
		return err
	}
	show("a daily run after 100", costs[0])
	show("a daily run after 1,000", costs[1])
	b.atMost("  times the CPU", ratio(costs[1].CPU, costs[0].CPU), 1.2)
	b.atMost("  times as long", ratio(costs[1].Elapsed, costs[0].Elapsed), 1.2)
	return b.comparePages(ctx, projects, ages)
}

func (b *bench) comparePages(ctx context.Context, projects []*project, ages []int) error {
	var servers []*server
	for _, p := range projects {
		s, err := p.serve(ctx)
		if err != nil {
			return err
		}
		defer s.stop()
		servers = append(servers, s)
	}
	for _, page := range []string{"/", "/sources/source-0", "/runs/LAST", "/runs/LAST/undo", "/tables", "/tables/goods", "/tables/goods/rows/2500",
		"/api/runs", "/api/tables/goods/changes"} {
		var paths []string
		for _, days := range ages {
			paths = append(paths, strings.Replace(page, "LAST", strconv.Itoa(days+2*b.rounds+1), 1))
		}
		costs, err := timeInTurn(ctx, servers, paths)
		if err != nil {
			return err
		}
		b.atMost(fmt.Sprintf("%s: %.1f ms, times", page, ratio(costs[1].Elapsed, time.Millisecond)), ratio(costs[1].Elapsed, costs[0].Elapsed), 1.2)
	}
	return nil
}

// age turns a project's two runs into one a day for so many days, by copying the second with its changes.
func (p *project) age(ctx context.Context, days int) error {
	const (
		runColumns = `source, definition, status, reason, attempts, requests, items, new_rows, updated_rows, unchanged_rows,
			removed_rows, rejected, duration_ms, urls, problems, undoes`
		changeColumns = "table_name, source, row_id, row_key, field, field_type, label"
	)
	db, err := p.connect()
	if err != nil {
		return err
	}
	defer db.Close()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	do := func(format string, args ...any) {
		if err == nil {
			_, err = tx.ExecContext(ctx, fmt.Sprintf(format, args...))
		}
	}
	started := func(run int) int64 { return time.Now().AddDate(0, 0, run-days-1).UnixMilli() }
	do("UPDATE sujip_runs SET started_ms = CASE id WHEN 1 THEN %d ELSE %d END", started(1), started(2))
	do("UPDATE sujip_changes SET at_ms = %d", started(2))
	do("CREATE TEMPORARY TABLE second AS SELECT * FROM sujip_changes")
	for run := 3; run <= days; run++ {
		do("INSERT INTO sujip_runs (id, uid, started_ms, %s) SELECT %d, 'copy-%[2]d', %d, %[1]s FROM sujip_runs WHERE id = 2", runColumns, run, started(run))
		do("INSERT INTO sujip_changes (run, at_ms, old_value, new_value, %s) SELECT %d, %d, '%d', '%d', %[1]s FROM second",
			changeColumns, run, started(run), 1+run%90, 1+(run+1)%90)
	}
	do("UPDATE sujip_counters SET last_number = %d", days)
	if p.schema != nil {
		do("ANALYZE sujip_runs, sujip_changes") // as the server would have, long since
	}
	if err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}
