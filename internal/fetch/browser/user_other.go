//go:build !unix

package browser

import (
	"os"
	"os/exec"
)

// There is no root here, so the browser runs as sujip does.

func dropPrivileges(*exec.Cmd) {}

func handOver(string) error { return nil }

func tempDir() string { return os.TempDir() }
