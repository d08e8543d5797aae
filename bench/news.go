package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	perList   = 20
	newsHosts = 50
	newsLists = 3
)

// Saved pages come from many sites, and some lack a field.
const newsKeys = `
  table: news
  items: ul.news > li
  fields: {url: a@href}
  pages: {next: a.next@href}
  detail:
    fields:
      title: {select: h1, may_be_empty: true}
      paragraphs: {select: p, all: true, may_be_empty: true}
      image: {select: 'meta[property="og:image"]@content', may_be_empty: true}`

// newsroom is a site whose hosts each have a list of articles.
type newsroom struct {
	*site
	starts []string
	rows   int
	delay  time.Duration // that visitors are set to keep
}

func (b *bench) startNewsroom(hosts, lists int, latency, delay time.Duration) (*newsroom, error) {
	var listPages [][]byte
	for i := range lists {
		listPages = append(listPages, listPage(i+1, lists))
	}
	s, err := startSite(hosts, latency, func(w http.ResponseWriter, r *http.Request, host int) {
		switch n, _ := strconv.Atoi(path.Base(r.URL.Path)); {
		case strings.HasPrefix(r.URL.Path, "/article/") && n >= 0:
			sendGzip(w, "text/html", b.articles[(host*lists*perList+n)%len(b.articles)])
		case n >= 1 && n <= lists:
			sendGzip(w, "text/html", listPages[n-1])
		default:
			http.NotFound(w, r)
		}
	})
	if err != nil {
		return nil, err
	}
	return &newsroom{site: s, starts: s.urls("/news/1"), rows: hosts * lists * perList, delay: delay}, nil
}

// newsPaths lists, with commas between, all the pages of a host that has so many list pages.
func newsPaths(lists int) string {
	var paths []string
	for list := range lists {
		paths = append(paths, "/news/"+strconv.Itoa(list+1))
	}
	for article := range lists * perList {
		paths = append(paths, "/article/"+strconv.Itoa(article))
	}
	return strings.Join(paths, ",")
}

// checkManners fails if the last visitor gained time by breaking the pace.
func (n *newsroom) checkManners(visitor string) error {
	if seen := n.takeVisits(); seen.overlaps > 0 || seen.shortestGap < n.delay {
		return fmt.Errorf("%s asked a busy host %d times, and its shortest delay was %s of %s", visitor, seen.overlaps, seen.shortestGap, n.delay)
	}
	return nil
}

// bySujip collects the newsroom into a new database, and returns the rows.
func (b *bench) bySujip(ctx context.Context, n *newsroom, l layout) (c cost, stored rows, err error) {
	p, err := b.newProject(n.starts, l, n.delay, newsKeys)
	if err != nil {
		return c, nil, err
	}
	defer p.remove()
	if c, err = p.run(ctx, n.rows); err != nil {
		return c, nil, err
	}
	if err := n.checkManners("sujip"); err != nil {
		return c, nil, err
	}
	stored, err = readRows(ctx, p.database())
	return c, stored, err
}

func (b *bench) byColly(ctx context.Context, n *newsroom) (c cost, stored rows, err error) {
	database := filepath.Join(b.dir, "colly.db")
	defer os.Remove(database)
	if c, err = measure(ctx, io.Discard, append([]string{b.colly, "-delay", n.delay.String(), database}, n.starts...)...); err != nil {
		return c, nil, err
	}
	if err := n.checkManners("Colly"); err != nil {
		return c, nil, err
	}
	stored, err = readRows(ctx, database)
	return c, stored, err
}

// race returns Colly's cost and then sujip's in each layout, provided that all stored the same rows.
func (b *bench) race(ctx context.Context, n *newsroom, layouts ...layout) ([]cost, error) {
	c, theirs, err := b.byColly(ctx, n)
	if err != nil {
		return nil, err
	}
	costs := []cost{c}
	for _, l := range layouts {
		c, ours, err := b.bySujip(ctx, n, l)
		if err != nil {
			return nil, err
		}
		if err := sameRows(ours, theirs); err != nil {
			return nil, err
		}
		costs = append(costs, c)
	}
	return costs, nil
}

func (b *bench) news(ctx context.Context) error {
	fmt.Printf("news: %d hosts, each %d list pages and %d articles, no delay\n", newsHosts, newsLists, newsLists*perList)
	n, err := b.startNewsroom(newsHosts, newsLists, 0, 0)
	if err != nil {
		return err
	}
	defer n.close()
	floor, err := b.build(ctx, ".", "./floor")
	if err != nil {
		return err
	}
	costs, err := inTurn(b.rounds, func() ([]cost, error) {
		costs, err := b.race(ctx, n, layouts...)
		if err != nil {
			return nil, err
		}
		least, err := measure(ctx, io.Discard, append([]string{floor, "-paths", newsPaths(newsLists)}, n.origins...)...)
		n.takeVisits()
		return append(costs, least), err
	})
	if err != nil {
		return err
	}
	least := costs[len(costs)-1]
	show("only fetching and unzipping", least)
	show("Colly", costs[0])
	for i, l := range layouts {
		show("sujip, "+l.name, costs[i+1])
		b.atMost("  of Colly's CPU", ratio(costs[i+1].CPU, costs[0].CPU), 0.28)
		fmt.Printf("  %-44s %8.2f\n", "  times the CPU of only fetching", ratio(costs[i+1].CPU, least.CPU))
		b.atMost("  MB", costs[i+1].MB, 150)
	}
	return nil
}

func (b *bench) paced(ctx context.Context) error {
	const (
		hosts, pages   = 100, 1 + perList
		latency, delay = 100 * time.Millisecond, 300 * time.Millisecond
		floor          = (1+pages)*latency + (pages-1)*delay // with robots.txt, which earns no delay
	)
	fmt.Printf("paced: %d hosts of %d pages, %s latency, %s delay; the floor is %s\n", hosts, pages, latency, delay, floor)
	n, err := b.startNewsroom(hosts, 1, latency, delay)
	if err != nil {
		return err
	}
	defer n.close()
	costs, err := b.race(ctx, n, layouts...)
	if err != nil {
		return err
	}
	show(fmt.Sprintf("Colly, %.2f of the floor", ratio(costs[0].Elapsed, floor)), costs[0])
	for i, l := range layouts {
		show("sujip, "+l.name, costs[i+1])
		b.atMost("  of the floor", ratio(costs[i+1].Elapsed, floor), 1.05)
	}
	return nil
}

func (b *bench) again(ctx context.Context) error {
	fmt.Println("again: the news a second time in `mode: new`, with nothing new")
	n, err := b.startNewsroom(newsHosts, newsLists, 0, 0)
	if err != nil {
		return err
	}
	defer n.close()
	p, err := b.newProject(n.starts, oneSource, 0, newsKeys+"\n  mode: new")
	if err != nil {
		return err
	}
	defer p.remove()
	if _, err := p.run(ctx, n.rows); err != nil {
		return err
	}
	n.takeVisits()
	c, err := p.run(ctx, 0)
	if err != nil {
		return err
	}
	show("sujip", c)
	b.atMost("  requests a host", float64(n.takeVisits().requests)/newsHosts, 1)
	return nil
}

func (b *bench) scale(ctx context.Context) error {
	fmt.Println("scale: the news with ten times the hosts")
	for _, l := range layouts {
		costs, err := inTurn(b.rounds, func() (costs []cost, err error) {
			for _, hosts := range []int{newsHosts, 10 * newsHosts} {
				n, err := b.startNewsroom(hosts, newsLists, 0, 0)
				if err != nil {
					return nil, err
				}
				c, _, err := b.bySujip(ctx, n, l)
				if n.close(); err != nil {
					return nil, err
				}
				costs = append(costs, c)
			}
			return costs, nil
		})
		if err != nil {
			return err
		}
		show(fmt.Sprintf("sujip, %s, %d hosts", l.name, newsHosts), costs[0])
		show(fmt.Sprintf("sujip, %s, %d hosts", l.name, 10*newsHosts), costs[1])
		b.atMost("  times the CPU", ratio(costs[1].CPU, costs[0].CPU), 11)
		b.atMost("  times the memory", costs[1].MB/costs[0].MB, 1.6)
	}
	return nil
}
