package main

import (
	"context"
	"fmt"
	"net/http"
)

const (
	feedHosts = 1000
	perFeed   = 20
)

func (b *bench) feeds(ctx context.Context) error {
	fmt.Printf("feeds: %d feeds of %d posts with an ETag, then the same unchanged\n", feedHosts, perFeed)
	bodies := make([][]byte, 50)
	for i := range bodies {
		bodies[i] = feed(i)
	}
	s, err := startSite(feedHosts, 0, func(w http.ResponseWriter, r *http.Request, host int) {
		const version = `"1"`
		if w.Header().Set("Etag", version); r.Header.Get("If-None-Match") == version {
			w.WriteHeader(http.StatusNotModified)
		} else {
			sendGzip(w, "application/rss+xml", bodies[host%len(bodies)])
		}
	})
	if err != nil {
		return err
	}
	defer s.close()
	for _, l := range layouts {
		costs, err := inTurn(b.rounds, func() ([]cost, error) {
			both, err := b.runTwice(ctx, s.urls("/feed.xml"), l, "\n  table: posts\n  format: feed", feedHosts*perFeed)
			return both[:], err
		})
		if err != nil {
			return err
		}
		show("sujip, "+l.name+", first run", costs[0])
		show("sujip, "+l.name+", second run", costs[1])
		b.atMost("  of the first's CPU", ratio(costs[1].CPU, costs[0].CPU), 0.10)
	}
	return nil
}
