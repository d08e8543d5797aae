//go:build !unix

package browser

import "os/exec"

// filterMessages does nothing here, where Chromium's pipes are handles on its command line.
func filterMessages(*exec.Cmd, int) (started func(), err error) { return func() {}, nil }
