// Package warc keeps pages in WARC files (ISO 28500), and reads them again.
//
// Each source has a folder, in which each run writes files named TIME-RUN-N.warc.gz. The files are all that
// matters: the index beside them only spares a run reading them, and is made again if it is lost.
package warc

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"sujip/internal/blob"
	"sujip/internal/config"
)

const (
	suffix      = ".warc.gz"
	stampLayout = "20060102T150405.000Z"
	indexName   = "index"
)

// Archive is the kept pages of all sources.
type Archive struct {
	Store blob.Store
	// Keep is how long a run's files stay. 0 is for ever.
	Keep time.Duration
	// Software names the writer in the files.
	Software string
}

// Open returns the archive that a config's `warc` names. It makes no request.
func Open(cfg *config.Config, software string) (*Archive, error) {
	at := cfg.WARC
	store, err := blob.Open(blob.Location{URL: at.URL, Endpoint: at.Endpoint, Region: at.Region, Key: "warc"}, &cfg.Network)
	return &Archive{Store: store, Keep: at.Keep, Software: software}, err
}

// Run is the run that kept a page.
type Run struct {
	Started time.Time // to the millisecond
	UID     string
}

func (r Run) fileName(source string, number int) string {
	return fmt.Sprintf("%s/%s-%s-%05d%s", source, r.Started.UTC().Format(stampLayout), r.UID, number, suffix)
}

// file is one of a run's files.
type file struct {
	blob.File
	run Run
	// draft says that its run is under way or was killed, so that its last record may be cut.
	draft bool
}

// files returns a source's files, the oldest first. Whatever else is in the folder is someone else's.
func (a *Archive) files(ctx context.Context, source string) ([]file, error) {
	listing, err := a.Store.List(ctx, source)
	pattern := regexp.MustCompile(`^([0-9T.]+Z)-(\w+)-\d+\.warc\.gz(\.partial)?$`)
	var files []file
	for _, entry := range listing {
		parts := pattern.FindStringSubmatch(path.Base(entry.Name))
		if parts == nil {
			continue
		}
		if started, err := time.Parse(stampLayout, parts[1]); err == nil {
			files = append(files, file{File: entry, run: Run{started, parts[2]}, draft: parts[3] != ""})
		}
	}
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.Name, b.Name) })
	return files, err
}

// Usage is what a source's kept pages take.
type Usage struct {
	Files int
	Bytes int64
}

// Usage returns what a source's kept pages take.
func (a *Archive) Usage(ctx context.Context, source string) (usage Usage, err error) {
	files, err := a.files(ctx, source)
	for _, f := range files {
		usage.Files, usage.Bytes = usage.Files+1, usage.Bytes+f.Size
	}
	return usage, err
}

// Remove removes a source's kept pages. It can be repeated after a kill.
func (a *Archive) Remove(ctx context.Context, source string) error {
	// The newest go first, so that no revisit is left without its original.
	return a.clear(ctx, source, func(name string) error { return a.Store.Remove(ctx, name) })
}

// Rename gives a source's kept pages to its new name. It can be repeated after a kill.
func (a *Archive) Rename(ctx context.Context, from, to string) error {
	if from == to {
		return nil
	}
	return a.clear(ctx, from, func(name string) error { return a.Store.Move(ctx, name, path.Join(to, path.Base(name))) })
}

// clear removes a source's index, and calls take with each of its files, the newest first.
func (a *Archive) clear(ctx context.Context, source string, take func(name string) error) error {
	files, err := a.files(ctx, source)
	if err != nil {
		return err
	}
	for _, name := range []string{indexName + blob.DraftSuffix, indexName} {
		if err := a.Store.Remove(ctx, path.Join(source, name)); err != nil {
			return err
		}
	}
	for _, f := range slices.Backward(files) {
		if err := take(f.Name); err != nil {
			return err
		}
	}
	return nil
}
