// Package browser renders pages in Chromium, with the gate still in force.
//
// Chromium reaches the web in two ways. A tab's HTTP requests are taken from it and sent by the gate
// (traffic.go). Whatever else it opens, such as a WebSocket, goes through a local proxy that dials by
// the gate's address rule (proxy.go).
package browser

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"sujip/internal/fetch"
	"sujip/internal/fetch/gate"
	"sujip/internal/model"
)

const (
	// pagesPerProcess is how many pages one Chromium opens. It grows a little with each.
	pagesPerProcess = 200
	// idleLife is how long Chromium stays once it has no page.
	idleLife = 30 * time.Second
)

// Browser is the Chromium of one sujip process. It is safe for concurrent use.
type Browser struct {
	gate     *gate.Gate
	log      *slog.Logger
	tabLimit tabLimit
	maxPages int
	idleLife time.Duration

	life      context.Context // ends with Close, and every process with it
	end       context.CancelFunc
	running   sync.WaitGroup // a process counts until its folder is gone
	starting  chan struct{}  // held by the one caller that may start a process
	noSandbox bool           // under starting

	mu      sync.Mutex
	current *process // the one that takes new pages
}

// New returns a Browser. Chromium is looked for and started when the first page needs it.
func New(g *gate.Gate, log *slog.Logger) *Browser {
	b := &Browser{
		gate: g, log: cmp.Or(log, slog.New(slog.DiscardHandler)),
		maxPages: pagesPerProcess, idleLife: idleLife, starting: make(chan struct{}, 1),
	}
	b.life, b.end = context.WithCancel(context.Background())
	return b
}

// Close stops Chromium and removes its folder.
func (b *Browser) Close() {
	b.end()
	b.starting <- struct{}{}
	defer func() { <-b.starting }()
	b.running.Wait()
}

var errDownload = &model.Fault{Reason: model.Unreadable, Cause: fetch.ErrNotHTML,
	Message: "the URL starts a download, which the browser does not open: leave `browser` out"}

// Renderer is the fetch.Fetcher that opens a page, takes its steps and returns it as it then stands.
type Renderer struct {
	Browser *Browser
	Session *gate.Session
	// Template is how each page is rendered. Its URL, Origin and Header are those of the fetch.Request.
	Template Request
}

// Fetch renders a page.
func (rd Renderer) Fetch(ctx context.Context, r fetch.Request) (*fetch.Response, error) {
	response, err := rd.render(ctx, r)
	if err == nil && r.Slot != nil {
		r.Slot.Take(ctx)
	}
	return response, err
}

func (rd Renderer) render(ctx context.Context, r fetch.Request) (*fetch.Response, error) {
	request := rd.Template
	request.URL, request.Origin, request.Header = r.URL, r.Origin, r.Header
	tab, err := rd.Browser.Open(ctx, rd.Session, request)
	if err != nil {
		return nil, err
	}
	defer tab.Close() // after the wait for memory, so that no more pages wait than there are tabs
	page, err := tab.Read(ctx, nil)
	if err != nil {
		return nil, err
	}
	return rd.Browser.gate.Count(ctx, page)
}

// use returns a running process for one page. release must follow.
func (b *Browser) use(ctx context.Context) (*process, error) {
	select {
	case b.starting <- struct{}{}:
		defer func() { <-b.starting }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if p := b.current; p == nil || p.ctx.Err() != nil {
		b.mu.Unlock()
		p, err := b.start(ctx)
		b.mu.Lock()
		if err != nil {
			return nil, err
		}
		b.current = p
	}
	p := b.current
	p.users++
	if p.pages++; p.pages >= b.maxPages {
		b.current = nil // it stops once its last page is done
	}
	return p, nil
}

func (b *Browser) release(p *process) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if p.users--; p.users > 0 {
		return
	}
	if b.current != p {
		p.stop()
		return
	}
	if p.idle != nil {
		p.idle.Stop()
	}
	p.idle = time.AfterFunc(b.idleLife, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if p.users == 0 {
			p.stop()
		}
	})
}
