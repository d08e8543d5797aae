// Package testkit is what the tests of several packages share. The product does not import it.
package testkit

import (
	"cmp"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// Program returns the path of an installed program. Without it the test is skipped,
// except in CI, where a skip would hide that nothing was tested.
func Program(t testing.TB, name string) string {
	t.Helper()
	if testing.Short() {
		t.Skipf("it needs %s, and the quick tests need only Go", name)
	}
	if path, err := exec.LookPath(name); err == nil {
		return path
	}
	home, _ := os.UserHomeDir()
	tools := cmp.Or(os.Getenv("SUJIP_TOOLS"), filepath.Join(home, ".cache", "sujip", "tools"))
	// Debian keeps servers off an ordinary user's PATH.
	for _, folder := range []string{filepath.Join(tools, "bin"), "/usr/sbin", "/usr/lib/postgresql/*/bin"} {
		if found, _ := filepath.Glob(filepath.Join(folder, name)); len(found) > 0 {
			return slices.Max(found)
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is not installed: scripts/test-setup installs it", name)
	}
	t.Skipf("%s is not installed: scripts/test-setup installs it", name)
	return ""
}

// Slow leaves a test that takes many seconds out of the quick tests.
func Slow(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("it takes too long for the quick tests")
	}
}

// FreePort returns a loopback port that nothing listens on.
func FreePort(t testing.TB) int {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// Until waits for a condition that another process brings about. Its limit is
// generous, since it only ends a test that has failed.
func Until(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Listens reports whether a server on loopback takes connections yet.
func Listens(address string) bool {
	conn, err := net.Dial("tcp", address)
	if err == nil {
		conn.Close()
	}
	return err == nil
}
