// Package demo is a small practice site, and the config that collects it. Its companies and games are made up.
package demo

import (
	_ "embed"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"
)

//go:embed sujip.yaml
var configText string

const slowPage = 700 * time.Millisecond

// Site is the practice site, served on loopback.
type Site struct {
	URL    string
	server *http.Server
	today  time.Time
	// daysAgo is the day that the site shows, so that runs made in a row have a history.
	daysAgo atomic.Int32
	slow    atomic.Bool
}

// Start serves the site at an address, as it is today or as it was on the last day before its redesign.
func Start(address string, redesigned bool) (*Site, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	s := &Site{URL: "http://" + listener.Addr().String(), today: time.Now().In(time.FixedZone("KST", 9*60*60))}
	if !redesigned {
		s.daysAgo.Store(redesignDay + 1)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /robots.txt", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte("User-agent: *\nDisallow: /members/\n"))
	})
	mux.Handle("GET /{$}", http.RedirectHandler("/concerts", http.StatusFound))
	mux.HandleFunc("GET /news", s.newsList)
	mux.HandleFunc("GET /news/{id}", s.newsArticle)
	mux.HandleFunc("GET /prices", s.priceBoard)
	mux.HandleFunc("GET /trades/{server}", s.tradeList)
	mux.HandleFunc("GET /blog/feed.xml", s.blogFeed)
	mux.HandleFunc("GET /concerts", s.concertList)
	mux.HandleFunc("GET /terms", terms)
	for _, page := range jobPages() {
		mux.HandleFunc("GET "+page.path, func(w http.ResponseWriter, _ *http.Request) { s.writeJobs(w, page.jobs) })
	}
	s.server = &http.Server{Handler: s.paced(mux), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = s.server.Serve(listener) }() // it ends with Close
	return s, nil
}

// Close stops the site.
func (s *Site) Close() error { return s.server.Close() }

// SlowDown has the site take as long over a page as a real one, so that a run's progress can be watched.
func (s *Site) SlowDown() { s.slow.Store(true) }

func (s *Site) paced(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.slow.Load() {
			time.Sleep(slowPage)
		}
		next.ServeHTTP(w, r)
	})
}

// shown returns how many days ago the day that the site shows was.
func (s *Site) shown() int { return int(s.daysAgo.Load()) }

// WriteConfig writes the config that collects the site into a folder, and returns its path.
func (s *Site) WriteConfig(dir string) (string, error) {
	path := filepath.Join(dir, "sujip.yaml")
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(configText, "http://practice.example", s.URL)), 0o600); err != nil {
		return "", errors.Join(errors.New("write the demo's config"), err)
	}
	return path, nil
}
