//go:build !linux

package browser

import "os/exec"

// tieToParent has nothing to do: Chromium exits when its pipe to sujip closes.
func tieToParent(*exec.Cmd) {}

// residentMemory is not known here, so only the limit on a page's JavaScript heap holds.
func residentMemory(int) int { return 0 }
