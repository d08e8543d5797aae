//go:build unix

package browser

import (
	"os"
	"os/exec"
	"syscall"
)

// filterMessages puts copyMessages between Chromium and chromedp, which has no limit of its own.
// started must be called once the command has started or failed to.
func filterMessages(cmd *exec.Cmd, limit int) (started func(), err error) {
	const events = 1 // of the ExtraFiles: Chromium writes to its descriptor 4
	// chromedp closes its own copy once the command has started.
	syscall.ForkLock.RLock()
	fd, err := syscall.Dup(int(cmd.ExtraFiles[events].Fd()))
	if err == nil {
		syscall.CloseOnExec(fd)
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, err
	}
	to := os.NewFile(uintptr(fd), "browser events")
	from, childEnd, err := os.Pipe()
	if err != nil {
		_ = to.Close()
		return nil, err
	}
	cmd.ExtraFiles[events] = childEnd
	go func() {
		_ = copyMessages(to, from, limit) // it ends when either side has gone, which the closing tells the other
		_, _ = to.Close(), from.Close()
	}()
	return func() { _ = childEnd.Close() }, nil
}
