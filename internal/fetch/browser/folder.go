package browser

import (
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	folderPattern = "sujip-browser-*"
	lockName      = "sujip.lock"
	profileName   = "profile"
)

// folder holds all that one Chromium writes. It is locked for as long as its sujip lives.
type folder struct {
	path string
	lock *flock.Flock
}

func newFolder() (*folder, error) {
	sweepFolders()
	path, err := os.MkdirTemp(tempDir(), folderPattern)
	if err != nil {
		return nil, err
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	f := &folder{path: path, lock: flock.New(filepath.Join(path, lockName))}
	if err = f.lock.Lock(); err == nil {
		err = f.writePreferences()
	}
	if err == nil {
		err = handOver(path)
	}
	if err != nil {
		_ = f.remove() // the first error is the one to tell
		return nil, err
	}
	return f, nil
}

// writePreferences turns off preloading, which has no flag. With it, the browser would connect ahead
// of a navigation, and fetch the pages that a site suggests without asking robots.txt.
func (f *folder) writePreferences() error {
	user := filepath.Join(f.path, profileName, "Default")
	if err := os.MkdirAll(user, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(user, "Preferences"), []byte(`{"net": {"network_prediction_options": 2}}`), 0o600)
}

// remove tries for a while, since Chromium's helpers may still be writing as they die.
func (f *folder) remove() error {
	_ = f.lock.Close() // Windows removes no open file
	var err error
	for range 20 {
		if err = os.RemoveAll(f.path); err == nil {
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	return err
}

// sweepFolders removes the folders of processes that were killed.
func sweepFolders() {
	paths, _ := filepath.Glob(filepath.Join(tempDir(), folderPattern))
	for _, path := range paths {
		// A folder with no profile yet may be about to be locked.
		if _, err := os.Stat(filepath.Join(path, profileName)); err != nil {
			continue
		}
		if info, err := os.Lstat(path); err != nil || !info.IsDir() {
			continue
		}
		// The browser's user may have put anything in the lock's place, such as a pipe that would never open.
		if info, err := os.Lstat(filepath.Join(path, lockName)); err != nil || !info.Mode().IsRegular() {
			continue
		}
		f := &folder{path: path, lock: flock.New(filepath.Join(path, lockName), flock.SetFlag(os.O_RDONLY))}
		if free, _ := f.lock.TryLock(); free {
			_ = f.remove() // the next start tries again
		}
	}
}
