package testkit

import (
	"errors"
	"fmt"
	"os"
	"testing"
)

// Tinyproxy is a forward proxy on loopback, which wants the user "me" and the password "proxy-pw-1".
type Tinyproxy struct {
	Address string
	daemon  *daemon
}

// NewTinyproxy starts one, with further lines for its config. It stops when the test ends.
func NewTinyproxy(t testing.TB, lines string) *Tinyproxy {
	t.Helper()
	program, d := Program(t, "tinyproxy"), newDaemon(t, "KILL")
	t.Cleanup(d.remove)
	settings := fmt.Sprintf("Listen 127.0.0.1\nPort %s\nBasicAuth me proxy-pw-1\nLogLevel Connect\nLogFile %q\n%s\n", d.port, d.path("requests"), lines)
	if err := os.WriteFile(d.path("conf"), []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	p := &Tinyproxy{Address: "127.0.0.1:" + d.port, daemon: d}
	d.args = []string{program, "-d", "-c", d.path("conf")}
	d.start(t, func() error {
		if !Listens(p.Address) {
			return errors.New("it does not listen yet")
		}
		return nil
	})
	return p
}

// Log returns the proxy's log, which has the first line of each request.
func (p *Tinyproxy) Log() string {
	log, _ := os.ReadFile(p.daemon.path("requests")) // there is none before the first line
	return string(log)
}
