package main

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

const (
	boardHosts = 250
	perBoard   = 10
	// replyMB is what no reply of the API may pass.
	replyMB = 10
)

const boardKeys = `
  items: li
  schedule: '0 4 * * *'
  fields: {url: a@href, title: a, posted: {select: time, type: date}}`

func startBoards() (*site, error) {
	return startSite(boardHosts, 0, func(w http.ResponseWriter, r *http.Request, host int) {
		out := newWriter(host)
		out.printf("<!doctype html><title>Notices</title><ul>")
		for i := range perBoard {
			out.printf(`<li><a href="%s/%d">%s</a> <time>2025-09-%02d</time></li>`, r.URL.Path, i, out.words(6), 1+i)
		}
		out.printf("</ul></html>")
		_, _ = out.WriteTo(w) // a visitor that hangs up will lack rows
	})
}

// boards returns the addresses of so many boards, spread over the hosts.
func (s *site) boards(count int) (urls []string) {
	for board := 0; len(urls) < count; board++ {
		urls = append(urls, s.urls(fmt.Sprint("/board/", board))...)
	}
	return urls[:count]
}

// manySources compares thousands of sources or start URLs with a tenth as many, and then serves them.
func (b *bench) manySources(ctx context.Context) error {
	fmt.Printf("years-sources, %s: boards of %d notices on %d hosts\n", b.databaseName(), perBoard, boardHosts)
	s, err := startBoards()
	if err != nil {
		return err
	}
	defer s.close()
	if err := b.manyBoards(ctx, s, "sources, a table each", layout{split: true}, 5000); err != nil {
		return err
	}
	return b.manyBoards(ctx, s, "start URLs of one source", oneSource, 10_000)
}

func (b *bench) manyBoards(ctx context.Context, s *site, name string, l layout, most int) (err error) {
	var p *project
	var costs []cost
	for _, count := range []int{most / 10, most} {
		if p, err = b.newProject(s.boards(count), l, 0, boardKeys); err != nil {
			return err
		}
		defer p.remove()
		c, err := p.run(ctx, count*perBoard)
		if err != nil {
			return err
		}
		show(fmt.Sprintf("%d %s", count, name), c)
		costs = append(costs, c)
	}
	b.atMost("  times the CPU", ratio(costs[1].CPU, costs[0].CPU), 15)
	server, err := p.serve(ctx)
	if err != nil {
		return err
	}
	defer server.stop()
	return b.askAndIdle(ctx, server)
}

func (b *bench) askAndIdle(ctx context.Context, s *server) error {
	for _, path := range []string{"/", "/tables", "/sources/source-0", "/runs/1"} {
		costs, err := timeInTurn(ctx, []*server{s}, []string{path})
		if err != nil {
			return err
		}
		b.atMost("  ms for "+path, ratio(costs[0].Elapsed, time.Millisecond), 200)
	}
	largest := 0
	for _, path := range []string{"/api/sources", "/api/runs?limit=1000", "/api/tables/source_0/rows?limit=1000", "/api/tables/source_0/changes?limit=1000"} {
		body, err := s.ask(ctx, http.MethodGet, path)
		if err != nil {
			return err
		}
		largest = max(largest, len(body))
	}
	b.atMost("  MB of the API's largest reply", float64(largest)/1e6, replyMB)

	const idle = 40 * time.Second
	time.Sleep(time.Second) // for the garbage of those replies to be collected
	before, err := s.cpu()
	if err != nil {
		return err
	}
	time.Sleep(idle)
	after, err := s.cpu()
	b.atMost("  % of a core while idle", 100*ratio(after-before, idle), 1)
	return err
}
