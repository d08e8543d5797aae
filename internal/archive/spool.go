package archive

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"sujip/internal/blob"
	"sujip/internal/model"
)

const (
	maxSpool    = 1 << 30
	spoolSuffix = ".jsonl.gz"
	// draftLife is how long after its last write a run that was never committed is taken for a killed process's.
	draftLife = 7 * 24 * time.Hour
)

// spool is the folder in which runs wait to be sent. Processes with the same config share it.
type spool struct {
	dir       string
	temporary bool
	limit     int64
	lock      *flock.Flock // held while sending
	log       *slog.Logger
}

// openSpool finds the spool by the config's path, and not by the archive's URL, so that runs which a wrong
// URL has kept back go to the corrected one.
func openSpool(configPath string, log *slog.Logger) *spool {
	home, _ := os.UserHomeDir()
	state := cmp.Or(os.Getenv("XDG_STATE_HOME"), filepath.Join(home, ".local", "state"))
	s := &spool{dir: filepath.Join(state, "sujip", "archive-"+model.Key(configPath)[:16]), limit: maxSpool, log: log}
	if !filepath.IsAbs(s.dir) || os.MkdirAll(s.dir, 0o700) != nil {
		log.Warn("this user has no home to write to, so what the archive misses is kept only until this process ends: set XDG_STATE_HOME")
		s.dir, s.temporary = filepath.Join(os.TempDir(), "sujip-archive-"+rand.Text()), true
	}
	s.lock = flock.New(filepath.Join(s.dir, "lock"))
	return s
}

func (s *spool) close() {
	if _ = s.lock.Close(); s.temporary {
		_ = os.RemoveAll(s.dir)
	}
}

// create names the file so that a source's runs sort by age.
func (s *spool) create(ctx context.Context, source string) (blob.Writer, error) {
	name := fmt.Sprintf("%d-%s.%s%s", time.Now().UnixNano(), rand.Text()[:8], source, spoolSuffix)
	return blob.Folder{Dir: s.dir, Setting: "the spool, which XDG_STATE_HOME can move,"}.Create(ctx, name, "")
}

func sourceOf(name string) string {
	_, source, _ := strings.Cut(strings.TrimSuffix(name, spoolSuffix), ".")
	return source
}

func (s *spool) path(file fs.FileInfo) string { return filepath.Join(s.dir, file.Name()) }

// list returns the runs that wait, oldest first. On the way it removes what killed processes have left.
func (s *spool) list() (files []fs.FileInfo, err error) {
	entries, err := os.ReadDir(s.dir)
	for _, entry := range entries {
		switch file, err := entry.Info(); {
		case err != nil: // it has just been sent
		case strings.HasSuffix(file.Name(), spoolSuffix):
			files = append(files, file)
		case strings.HasSuffix(file.Name(), blob.DraftSuffix) && time.Since(file.ModTime()) > draftLife:
			_ = os.Remove(s.path(file))
		}
	}
	return files, err
}

// trim drops the oldest runs while the spool is over its limit. The largest does not count towards that,
// so that one run of any size can pass. It also returns since when the oldest of the rest has waited.
func (s *spool) trim() (oldest time.Time, dropped int) {
	files, _ := s.list() // the sender reports a spool that cannot be read
	slices.SortStableFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	oldest = time.Now()
	var total, largest int64
	for _, file := range slices.Backward(files) {
		if total, largest = total+file.Size(), max(largest, file.Size()); total-largest <= s.limit {
			oldest = file.ModTime()
		} else if os.Remove(s.path(file)) == nil {
			dropped++
			s.log.Error("the archive's spool is full, and a run that it missed is dropped", "source", sourceOf(file.Name()), "ended", file.ModTime())
		}
	}
	return oldest, dropped
}
