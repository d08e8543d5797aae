package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// project is a config with a database of its own.
type project struct {
	binary, dir string
	schema      *schema // nil on SQLite
}

// layout is how start URLs are spread over sources.
type layout struct {
	name  string
	split bool
}

var (
	oneSource = layout{name: "one source"}
	layouts   = []layout{oneSource, {name: "a source a host", split: true}}
)

// newProject writes a config whose sources have the given keys. All else is left at its default.
func (b *bench) newProject(urls []string, l layout, delay time.Duration, keys string) (*project, error) {
	dir, err := os.MkdirTemp(b.dir, "project-")
	if err != nil {
		return nil, err
	}
	if !l.split {
		urls = []string{strings.Join(urls, `", "`)}
	}
	var config bytes.Buffer
	fmt.Fprintf(&config, "contact: bench@example.org\nnetwork: {allow: [127.0.0.0/8], delay: %s}\nsources:\n", delay)
	for i, url := range urls {
		fmt.Fprintf(&config, "- name: source-%d\n  url: [\"%s\"]%s\n", i, url, keys)
	}
	p := &project{binary: b.sujip, dir: dir}
	if b.server != "" {
		if p.schema, err = newSchema(b.server); err != nil {
			return nil, err
		}
		fmt.Fprintf(&config, "database: %q\n", p.schema.url)
	}
	return p, os.WriteFile(p.config(), config.Bytes(), 0o600)
}

// configure adds a line to the config.
func (p *project) configure(format string, args ...any) error {
	config, err := os.ReadFile(p.config())
	if err != nil {
		return err
	}
	return os.WriteFile(p.config(), fmt.Appendf(config, format+"\n", args...), 0o600)
}

func (p *project) remove() {
	_ = os.RemoveAll(p.dir) // what stays goes with the bench's folder
	if p.schema != nil {
		if err := p.schema.drop(); err != nil {
			fmt.Fprintf(os.Stderr, "bench: schema %s was not dropped: %v\n", p.schema.name, err)
		}
	}
}

func (p *project) config() string   { return filepath.Join(p.dir, "sujip.yaml") }
func (p *project) database() string { return filepath.Join(p.dir, "sujip.db") }

// run runs every source. Each must be ok, and together they must add so many rows.
func (p *project) run(ctx context.Context, rows int) (cost, error) {
	var out bytes.Buffer
	c, err := measure(ctx, &out, p.binary, "run", "--json", "-c", p.config())
	added := 0
	for line := range bytes.Lines(out.Bytes()) {
		var run struct {
			Status   string
			New      int
			Problems json.RawMessage
		}
		if err := json.Unmarshal(line, &run); err != nil {
			return c, err
		}
		if run.Status != "ok" {
			return c, fmt.Errorf("a run was %s: %.2000s", run.Status, run.Problems)
		}
		added += run.New
	}
	if err == nil && added != rows {
		err = fmt.Errorf("sujip added %d rows, and not %d", added, rows)
	}
	return c, err
}
