package edit

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// ErrChanged is why a file that someone else has written since it was read is not saved.
var ErrChanged = errors.New("was changed meanwhile")

// Save replaces a file's content in one step, so that a crash leaves the old text or the new. It keeps the file's
// mode, its owner and any symbolic link to it, and refuses if the file no longer holds before. A config may hold
// secrets, so a new file, and any new folder for it, is its owner's alone.
func Save(path string, before, after []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := os.Stat(path)
	if err == nil && old.Mode().Perm()&0o222 == 0 {
		return fmt.Errorf("%s is read-only: make it writable, or make the change by hand", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(after)
	if old != nil {
		keepOwner(draft, old)
		err = errors.Join(err, draft.Chmod(old.Mode().Perm()))
	}
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	now, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("write %s: %w", path, err)
	}
	if !bytes.Equal(now, before) {
		return fmt.Errorf("%s %w, so it is left as it is: try again", path, ErrChanged)
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}
