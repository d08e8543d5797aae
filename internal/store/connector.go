package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"syscall"
	"time"
)

// sharedRange is RFC 6598's, which carriers and VPNs such as Tailscale use as a private network.
var sharedRange = netip.MustParsePrefix("100.64.0.0/10")

// isPublic reports whether traffic to an address may cross the internet.
func isPublic(ip netip.Addr) bool {
	ip = ip.Unmap()
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && !sharedRange.Contains(ip)
}

var errPublic = errors.New("the address is public")

// connector opens connections to a server. It bounds the whole handshake, and requires verified TLS of a public
// address unless the URL has chosen. That is judged on the address being dialled, so a name that moves is judged again.
// Its driver connectors must dial through a dialer.
type connector struct {
	// Connector does what the URL says, with the defaults of a private network.
	driver.Connector
	// verified, unless the URL has chosen, is for an address that isPublic.
	verified driver.Connector
	isPublic func(netip.Addr) bool
	timeout  time.Duration
	setup    []string // the statements that start each session
}

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	if c.verified == nil {
		return c.connect(ctx, c.Connector, new(dialling))
	}
	private := &dialling{refuse: c.isPublic}
	opened, err := c.connect(ctx, c.Connector, private)
	if err == nil || !private.hasRefused() {
		return opened, err
	}
	if opened, err = c.connect(ctx, c.verified, new(dialling)); err != nil {
		return nil, fmt.Errorf("the server has a public address, and so needs verified TLS: %w", err)
	}
	return opened, nil
}

func (c connector) connect(ctx context.Context, through driver.Connector, state *dialling) (driver.Conn, error) {
	ctx, cancel := context.WithTimeoutCause(context.WithValue(ctx, diallingKey{}, state), c.timeout, errNoAnswer)
	defer cancel()
	// SQL Server's driver heeds the context only while it dials.
	stop := context.AfterFunc(ctx, state.closeAll)
	opened, err := through.Connect(ctx)
	for i := 0; err == nil && i < len(c.setup); i++ {
		_, err = opened.(driver.ExecerContext).ExecContext(ctx, c.setup[i], nil)
		if err != nil {
			_ = opened.Close()
		}
	}
	if stop() {
		if err != nil {
			return nil, err
		}
		return opened, nil
	}
	if err == nil {
		_ = opened.Close()
	}
	return nil, context.Cause(ctx)
}

// dialling is the state of one attempt to connect, which reaches the dialer through the driver in a context.
type dialling struct {
	refuse func(netip.Addr) bool

	mu      sync.Mutex
	refused bool
	sockets []net.Conn
}

type diallingKey struct{}

func (d *dialling) hasRefused() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.refused
}

func (d *dialling) closeAll() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, socket := range d.sockets {
		_ = socket.Close()
	}
}

// control runs after a name is resolved, and before anything is sent to its address.
func (d *dialling) control(_, address string, _ syscall.RawConn) error {
	to, err := netip.ParseAddrPort(address) // fails for a Unix socket
	if err != nil || d.refuse == nil || !d.refuse(to.Addr()) {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.refused = true
	return errPublic
}

// dialer dials for a driver, under the rules of the connector that called it.
type dialer struct{ net.Dialer }

func (d dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	state, ok := ctx.Value(diallingKey{}).(*dialling)
	if !ok { // PostgreSQL's request to cancel a statement
		return d.Dialer.DialContext(ctx, network, address)
	}
	d.Control = state.control
	socket, err := d.Dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	state.mu.Lock()
	defer state.mu.Unlock()
	state.sockets = append(state.sockets, socket)
	return socket, nil
}
