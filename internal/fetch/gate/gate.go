// Package gate is the only way to the web. It judges addresses, obeys robots.txt, paces and
// retries requests, and bounds what a site can send.
//
// A fetch passes through, from the outside in: redirect.go (each hop is a new URL), robots.go,
// retry.go, slot.go (every attempt waits for its host), exchange.go, and dial.go (the address rule).
// credentials.go decides where secrets go, and budget.go bounds the memory of the bodies.
// Below dial.go there may be proxy.go, and above it are tls.go and forgive.go. A browser's requests come in through relay.go.
package gate

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"sync/atomic"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
)

// Options is how a Gate is set up. What is left out gets the safe default.
type Options struct {
	Agent, Version, Contact string
	Network                 config.Network
	Store                   Store        // may be nil
	Shared                  SharedPace   // may be nil
	Log                     *slog.Logger // may be nil; its handler hides secrets

	// Resolve and Dial stand in for the system's in tests. The address rule sits between them.
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, to netip.AddrPort) (net.Conn, error)
}

// Store keeps what must outlive a process. Its errors never fail a fetch.
type Store interface {
	Robots(ctx context.Context, origin string) (model.Robots, bool, error)
	SaveRobots(ctx context.Context, origin string, robots model.Robots) error
	PausedUntil(ctx context.Context, host string) (time.Time, error)
	Pause(ctx context.Context, host string, until time.Time) error
}

// storeTimeout keeps a database that hangs from stopping the crawl.
const storeTimeout = 2 * time.Second

// Gate holds what all runs share. It is safe for concurrent use.
type Gate struct {
	agent      string
	userAgent  string
	network    config.Network
	store      Store
	shared     SharedPace
	sharedDown atomic.Bool // the last call to shared failed
	log        *slog.Logger

	dialer    *dialer
	transport *http.Transport
	forward   *http.Transport // for URLs that are handed to a proxy whole; nil without one
	hosts     *hosts
	robots    robotsCache
	inFlight  chan struct{} // one for each request
	budget    *budget
	// Many bodies arrive at once and few are decoded at once, so the big buffers of the few are kept apart.
	wire, decoded buffers
	sized         sizedBuffers
	decoders      decoders
}

// New returns a Gate. It fails only if `network.ca_file` cannot be used.
func New(o Options) (*Gate, error) {
	g := &Gate{
		agent:   cmp.Or(o.Agent, "sujip"),
		network: withDefaults(o.Network),
		store:   o.Store,
		shared:  o.Shared,
		log:     cmp.Or(o.Log, slog.New(slog.DiscardHandler)),
	}
	g.userAgent = g.agent + "/" + cmp.Or(o.Version, "dev")
	if o.Contact != "" {
		g.userAgent += " (+" + o.Contact + ")"
	}
	g.dialer = newDialer(o, g.network.ConnectTimeout)
	g.hosts = newHosts(&g.network)
	g.inFlight = make(chan struct{}, g.network.Concurrency)
	g.budget = newBudget(int64(g.network.Memory))
	var err error
	if g.transport, err = newTransport(g.dialer, &g.network); err != nil {
		return nil, err
	}
	if proxy := g.dialer.proxy; proxy != nil {
		g.forward = proxy.forwarder(g.transport, g.network.ConnectTimeout)
	}
	return g, nil
}

// withDefaults fills in the limits for which zero would mean "nothing" or "without end".
func withDefaults(n config.Network) config.Network {
	d := config.DefaultNetwork()
	n.PerHost = cmp.Or(n.PerHost, d.PerHost)
	n.Concurrency = cmp.Or(n.Concurrency, d.Concurrency)
	n.ConnectTimeout = cmp.Or(n.ConnectTimeout, d.ConnectTimeout)
	n.ReadTimeout = cmp.Or(n.ReadTimeout, d.ReadTimeout)
	n.PageTimeout = cmp.Or(n.PageTimeout, d.PageTimeout)
	n.MaxBody = cmp.Or(n.MaxBody, d.MaxBody)
	n.Memory = cmp.Or(n.Memory, d.Memory)
	return n
}

// UserAgent returns the User-Agent of every request.
func (g *Gate) UserAgent() string { return g.userAgent }

// Network returns the limits in force.
func (g *Gate) Network() config.Network { return g.network }

// Dial connects to a host and port, if the address rule allows it.
func (g *Gate) Dial(ctx context.Context, hostPort string) (net.Conn, error) {
	return g.dialer.connect(ctx, "tcp", hostPort)
}

// Close closes the idle connections. Fetches under way end with their contexts.
func (g *Gate) Close() {
	if g.transport.CloseIdleConnections(); g.forward != nil {
		g.forward.CloseIdleConnections()
	}
}
