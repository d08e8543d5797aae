package browser

import (
	"errors"
	"net"
	"slices"
	"sync"
	"sync/atomic"

	"sujip/internal/fetch/gate"
)

// freeHead is how much of each request's URL and headers is not counted as sent: a long list makes many ordinary requests.
const freeHead = 8 << 10

// allowance is the bytes that one page may still send.
type allowance struct{ left atomic.Int64 }

// spend reports whether n more bytes may be sent, and counts them if so.
func (a *allowance) spend(n int) bool {
	for {
		left := a.left.Load()
		if left < int64(n) {
			return false
		}
		if a.left.CompareAndSwap(left, left-int64(n)) {
			return true
		}
	}
}

// sentSize is what a request counts for.
func sentSize(r gate.Relayed) int {
	head := len(r.URL)
	for name := range r.BrowserHeader {
		head += len(name) + len(r.BrowserHeader.Get(name))
	}
	return len(r.Body) + max(head-freeHead, 0)
}

// allowances is those of a profile's open pages. The proxy cannot tell whose a connection is, so it spends from any of them.
type allowances struct {
	mu   sync.Mutex
	open []*allowance
}

func (as *allowances) add(a *allowance) {
	as.mu.Lock()
	defer as.mu.Unlock()
	as.open = append(as.open, a)
}

func (as *allowances) remove(a *allowance) {
	as.mu.Lock()
	defer as.mu.Unlock()
	as.open = slices.DeleteFunc(as.open, func(other *allowance) bool { return other == a })
}

func (as *allowances) spend(n int) bool {
	as.mu.Lock()
	defer as.mu.Unlock()
	return slices.ContainsFunc(as.open, func(a *allowance) bool { return a.spend(n) })
}

var errSentTooMuch = errors.New("the page has sent all that it may")

// limitedConn is a connection whose writes fail once the pages have spent their allowances.
type limitedConn struct {
	net.Conn
	allowances *allowances
}

func (c limitedConn) Write(data []byte) (int, error) {
	if !c.allowances.spend(len(data)) {
		return 0, errSentTooMuch
	}
	return c.Conn.Write(data)
}
