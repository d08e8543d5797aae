package browser

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// tieToParent has the kernel kill Chromium when sujip dies. In a group of its own, it is stopped
// with all its helpers, and Ctrl-C reaches only sujip.
func tieToParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

// residentMemory returns a process's memory in bytes, or 0 if it is gone.
func residentMemory(pid int) int {
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	var size, resident int
	if _, scanErr := fmt.Sscan(string(statm), &size, &resident); err != nil || scanErr != nil {
		return 0
	}
	return resident * os.Getpagesize()
}
