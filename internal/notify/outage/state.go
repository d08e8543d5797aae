package outage

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"sujip/internal/model"
)

const (
	// reserved is the step in which the state file grows. See write.
	reserved = 32 << 10
	// lockWait outlasts another process's sending.
	lockWait = time.Minute
)

// state is what the processes of one user and one config remember together.
type state struct {
	Open   []Outage                    `json:"open,omitempty"` // announced, and not yet over
	Unsent map[model.Channel][]message `json:"unsent,omitempty"`
	// Settings is where the last good config sent alerts, with its variables unexpanded.
	Settings string `json:"settings,omitempty"`
	// Database is the SQLite file that was last seen to exist.
	Database string `json:"database,omitempty"`
}

// stateFile is in the user's cache folder, since the config's folder is often read-only
// and the database's is the one that fails.
type stateFile string

func stateFileOf(configPath string) (stateFile, error) {
	dir, err := os.UserCacheDir()
	sum := sha256.Sum256([]byte(configPath))
	return stateFile(filepath.Join(dir, "sujip", fmt.Sprintf("alerts-%x.json", sum[:8]))), err
}

func (f stateFile) lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock := flock.New(string(f) + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}

// read takes a file that is missing or torn as empty. The worst that follows is an alert said twice.
func (f stateFile) read() (s state) {
	if data, err := os.ReadFile(string(f)); err != nil || json.Unmarshal(data, &s) != nil {
		return state{}
	}
	return s
}

// write overwrites a padded file in place. That needs no new block, so it works on the full disk that it reports.
func (f stateFile) write(s state) error {
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	old, _ := os.ReadFile(string(f))
	if bytes.Equal(bytes.TrimSpace(old), data) {
		return nil
	}
	file, err := os.OpenFile(string(f), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	size := max(len(old), (len(data)/reserved+1)*reserved)
	_, err = file.Write(append(data, bytes.Repeat([]byte(" "), size-len(data))...))
	return errors.Join(err, file.Close())
}
