package gate

import (
	"net/netip"
	"sync"
	"time"

	"golang.org/x/net/publicsuffix"

	"sujip/internal/config"
)

const (
	// perDomain bounds the requests in flight to one registrable domain, whose many names
	// (a.blog.example, b.blog.example) are likely one set of servers.
	perDomain = 8
	// sweepEvery is how often state that has lapsed is dropped. A sweep is made when state is
	// added, so the gate needs no goroutine.
	sweepEvery = time.Minute
)

// hosts holds the pace of each host name that is in use or whose delay or pause is still running.
type hosts struct {
	mu      sync.Mutex // taken before a host's own
	network *config.Network
	byName  map[string]*host
	domains map[string]*domain
	swept   time.Time
}

type domain struct {
	name     string
	inFlight chan struct{}
	hosts    int // under hosts.mu
}

func newHosts(n *config.Network) *hosts {
	return &hosts{network: n, byName: map[string]*host{}, domains: map[string]*domain{}}
}

// use returns the name's host, which is kept until done is called for it.
func (hs *hosts) use(name string) *host {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	h := hs.byName[name]
	if h == nil {
		hs.sweep()
		h = &host{name: name, domain: hs.domain(name)}
		hs.setPace(h)
		hs.byName[name] = h
	}
	h.users++
	return h
}

func (hs *hosts) setPace(h *host) {
	pace := hs.network.Pace(h.name)
	pace.PerHost = min(max(pace.PerHost, 1), perDomain)
	h.pace.Store(&pace)
}

func (hs *hosts) done(h *host) {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	h.users--
}

// registrableDomain returns example.co.kr for www.example.co.kr. An IP address or a bare name is its own.
func registrableDomain(host string) string {
	if _, err := netip.ParseAddr(host); err != nil {
		if registrable, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
			return registrable
		}
	}
	return host
}

func (hs *hosts) domain(host string) *domain {
	name := registrableDomain(host)
	d := hs.domains[name]
	if d == nil {
		d = &domain{name: name, inFlight: make(chan struct{}, perDomain)}
		hs.domains[name] = d
	}
	d.hosts++
	return d
}

func (hs *hosts) sweep() {
	now := time.Now()
	if now.Sub(hs.swept) < sweepEvery {
		return
	}
	hs.swept = now
	for name, h := range hs.byName {
		if h.users > 0 || !h.idle(now, hs.network.MaxWait) {
			continue
		}
		delete(hs.byName, name)
		if h.domain.hosts--; h.domain.hosts == 0 {
			delete(hs.domains, h.domain.name)
		}
	}
}
