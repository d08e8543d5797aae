//go:build unix

package browser

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// nobody is the id of the user and the group that own nothing. Containers may have no name for it.
const nobody = 65534

// dropPrivileges has a command that root starts run as nobody, so that a page which breaks out of
// the browser gets neither the machine nor sujip's own files.
func dropPrivileges(cmd *exec.Cmd) {
	if !isRoot() {
		return
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
}

// handOver gives a new folder to the user that the browser will run as.
func handOver(folder string) error {
	if !isRoot() {
		return nil
	}
	var paths []string
	err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	})
	// The folder itself goes last, so that nothing in it can be swapped while root works there.
	for i := len(paths) - 1; i >= 0 && err == nil; i-- {
		err = os.Lchown(paths[i], nobody, nobody)
	}
	if err != nil {
		return fmt.Errorf("give it to the user nobody, as which root runs the browser: %w", err)
	}
	return nil
}

// tempDir returns where the browser's folder goes: TMPDIR, unless that is root's own and nobody could not reach it.
func tempDir() string {
	dir, err := filepath.Abs(os.TempDir())
	for at := dir; isRoot() && err == nil && at != "/"; at = filepath.Dir(at) {
		if info, err := os.Stat(at); err == nil && info.Mode().Perm()&0o001 == 0 {
			return "/tmp"
		}
	}
	return os.TempDir()
}
