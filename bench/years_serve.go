package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"
)

// usage is what a server holds between runs.
type usage struct{ mb, goroutines, files, walMB float64 }

// longServe has one `serve` make 10,000 runs under 100 configs, and compares its end with the end of its first tenth.
func (b *bench) longServe(ctx context.Context) error {
	const sources, reloads = 100, 100
	fmt.Printf("years-serve, %s: %d runs and %d reloads\n", b.databaseName(), sources*reloads, reloads)
	s, err := startBoards()
	if err != nil {
		return err
	}
	defer s.close()
	p, err := b.newProject(s.boards(sources), layout{split: true}, 0, strings.Replace(boardKeys, "schedule: '0 4 * * *'", "table: notices", 1))
	if err != nil {
		return err
	}
	defer p.remove()
	server, err := p.serve(ctx)
	if err != nil {
		return err
	}
	defer server.stop()
	var early usage
	for round := range reloads {
		if err := errors.Join(p.reload(ctx, server, round), server.runAll(ctx, sources)); err != nil {
			return err
		}
		if round+1 == reloads/10 {
			if early, err = p.usage(ctx, server); err != nil {
				return err
			}
		}
	}
	late, err := p.usage(ctx, server)
	if err != nil {
		return err
	}
	b.atMost(fmt.Sprintf("%.0f MB, times", late.mb), late.mb/early.mb, 1.2)
	b.atMost(fmt.Sprintf("%.0f goroutines, times", late.goroutines), late.goroutines/early.goroutines, 1.2)
	b.atMost(fmt.Sprintf("%.0f open files, times", late.files), late.files/early.files, 1.2)
	if p.schema == nil {
		b.atMost("MB of SQLite's log", late.walMB, 9)
	}
	return nil
}

// reload puts a new source that is never run in the place of the last such, and waits until the server has that config.
func (p *project) reload(ctx context.Context, s *server, round int) error {
	config, err := os.ReadFile(p.config())
	if err != nil {
		return err
	}
	head, _, _ := strings.Cut(string(config), "include:")
	extra := fmt.Sprint("extra-", round)
	err = errors.Join(os.WriteFile(p.config(), []byte(head+"include: [extra.yaml]\n"), 0o600),
		os.WriteFile(p.dir+"/extra.yaml", fmt.Appendf(nil, "{name: %s, url: 'http://127.0.0.1:1/', fields: {url: a@href}}", extra), 0o600))
	if err != nil {
		return err
	}
	return await(ctx, "a reload", func() bool {
		_, err := s.ask(ctx, http.MethodGet, "/sources/"+extra)
		return err == nil
	})
}

// runAll runs so many sources, and waits for their ends.
func (s *server) runAll(ctx context.Context, sources int) error {
	for i := range sources {
		if _, err := s.ask(ctx, http.MethodPost, fmt.Sprintf("/api/sources/source-%d/runs", i)); err != nil {
			return err
		}
	}
	var states []byte
	err := await(ctx, "the runs to end", func() bool {
		states, _ = s.ask(ctx, http.MethodGet, "/api/sources") // a failure has no run that is ok
		return !strings.Contains(string(states), `"running":true`)
	})
	if good := strings.Count(string(states), `"status":"ok","reason":"","attempts"`); err == nil && good != sources {
		err = fmt.Errorf("%d of %d runs were ok: %.2000s", good, sources, states)
	}
	return err
}

func (p *project) usage(ctx context.Context, s *server) (u usage, err error) {
	time.Sleep(time.Second) // for the last config's parts to be closed
	metrics, metricsErr := s.ask(ctx, http.MethodGet, "/metrics")
	status, statusErr := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
	files, filesErr := os.ReadDir(fmt.Sprintf("/proc/%d/fd", s.cmd.Process.Pid))
	kilobytes, peakErr := numberAfter(status, "VmHWM:")
	u.goroutines, err = numberAfter(metrics, "sujip_goroutines ")
	u.mb, u.files = kilobytes*1024/1e6, float64(len(files))
	if wal, err := os.Stat(p.database() + "-wal"); err == nil {
		u.walMB = float64(wal.Size()) / 1e6
	}
	return u, errors.Join(err, metricsErr, statusErr, filesErr, peakErr)
}
