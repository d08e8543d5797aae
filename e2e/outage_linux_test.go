package e2e

import (
	"testing"

	"golang.org/x/sys/unix"

	"sujip/internal/testkit"
)

// A limit on the size of the process's files stands for the full disk, which a test has no right to mount.
func TestServeOutlivesAFullDisk(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	w := watch(newProject(t))
	w.shop("", `schedule: "@every 2s"`)
	s := w.serve()
	limit := func(bytes uint64) func() {
		return func() {
			if err := unix.Prlimit(s.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil); err != nil {
				t.Fatal(err)
			}
		}
	}
	// The state file cannot be written either, and there is still only one alert.
	w.outlives(s, "disk", limit(0), limit(unix.RLIM_INFINITY))
}
