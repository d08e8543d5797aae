package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// kept measures what keeping the news's pages costs, and what replaying them does.
func (b *bench) kept(ctx context.Context) error {
	fmt.Println("kept: the news with `warc`, the same again, and a replay under other selectors")
	// Each article must have a body of its own, or nearly all would be kept as revisits.
	distinct := *b
	distinct.articles = make([][]byte, newsHosts*newsLists*perList+1)
	for i := range distinct.articles {
		packed, err := gzip.NewReader(bytes.NewReader(b.articles[i%len(b.articles)]))
		if err != nil {
			return err
		}
		body, err := io.ReadAll(packed)
		if err != nil {
			return err
		}
		distinct.articles[i] = pack(fmt.Appendf(body, "<!-- %d -->", i))
	}
	n, err := distinct.startNewsroom(newsHosts, newsLists, 0, 0)
	if err != nil {
		return err
	}
	defer n.close()
	var unchanged float64
	costs, err := inTurn(b.rounds, func() (costs []cost, err error) {
		plain, _, err := b.bySujip(ctx, n, oneSource)
		if err != nil {
			return nil, err
		}
		costs, unchanged, err = b.keepAndReplay(ctx, n)
		return append([]cost{plain}, costs...), err
	})
	if err != nil {
		return err
	}
	show("sujip", costs[0])
	show("sujip, keeping pages", costs[1])
	b.atMost("  times the CPU", ratio(costs[1].CPU, costs[0].CPU), 1.2)
	b.atMost("  KB for an unchanged page", unchanged/1000, 1)
	show("sujip replay --write", costs[2])
	b.atMost("  times the CPU of collecting", ratio(costs[2].CPU, costs[0].CPU), 1)
	return nil
}

// keepAndReplay returns the costs of a run that keeps its pages and of a replay, and the bytes that an unchanged page adds.
func (b *bench) keepAndReplay(ctx context.Context, n *newsroom) (costs []cost, unchanged float64, err error) {
	p, err := b.newProject(n.starts, oneSource, 0, newsKeys+"\nwarc: {url: pages}")
	if err != nil {
		return nil, 0, err
	}
	defer p.remove()
	keeping, err := p.run(ctx, n.rows)
	if err != nil {
		return nil, 0, err
	}
	first := p.keptBytes()
	if _, err := p.run(ctx, 0); err != nil {
		return nil, 0, err
	}
	unchanged = float64(p.keptBytes()-first) / float64(n.rows+newsHosts*newsLists)
	config, err := os.ReadFile(p.config())
	if err == nil {
		mended := strings.Replace(string(config), "      title:", "      head: {select: [title, p], may_be_empty: true}\n      title:", 1)
		err = os.WriteFile(p.config(), []byte(mended), 0o600)
	}
	if err != nil {
		return nil, 0, err
	}
	var out bytes.Buffer
	replaying, err := measure(ctx, &out, p.binary, "replay", "source-0", "--write", "--json", "-c", p.config())
	if err != nil {
		return nil, 0, fmt.Errorf("%w%.2000s", err, out.Bytes())
	}
	var run struct{ Updated int }
	if err = json.Unmarshal(out.Bytes(), &run); err == nil && 10*run.Updated < 9*n.rows {
		err = fmt.Errorf("the replay filled %d of %d rows", run.Updated, n.rows)
	}
	n.takeVisits()
	return []cost{keeping, replaying}, unchanged, err
}

func (p *project) keptBytes() (size int64) {
	_ = filepath.WalkDir(filepath.Join(p.dir, "pages"), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}
