// Package warc keeps pages in WARC files (ISO 28500), and reads them again.
//
// Each source has a folder, in which each run writes its new bodies to TIME-RUN-N.warc.gz, and its revisit records
// to TIME-RUN-N-revisits.warc.gz. So a file that is needed needs no other, and expiry never has to rewrite one.
// Responses that are kept without a body go to TIME-RUN-N-notes.warc.gz.
package warc

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"sujip/internal/blob"
	"sujip/internal/config"
	"sujip/internal/model"
)

const (
	suffix      = ".warc.gz"
	stampLayout = "20060102T150405.000Z"
	// revisitsMark ends the name of a file of revisit records, before its suffix.
	revisitsMark = "-revisits"
	contentType  = "application/warc"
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

func fileName(source string, run *model.KeptRun, number int, mark string) string {
	return fmt.Sprintf("%s/%s-%s-%05d%s%s", source, run.Started.UTC().Format(stampLayout), run.UID, number, mark, suffix)
}

// file is one of a run's files.
type file struct {
	blob.File
	// run is shared by the run's files. How it read its pages is only filled in when one of them is scanned.
	run             *model.KeptRun
	revisits, notes bool
	// draft says that its run is under way or was killed, so that its last record may be cut.
	draft bool
}

func withoutNotes(files []*file) []*file {
	return slices.DeleteFunc(files, func(f *file) bool { return f.notes })
}

// base returns the name by which revisit records refer to the file. It stays when the source is renamed.
func (f *file) base() string { return strings.TrimSuffix(path.Base(f.Name), blob.DraftSuffix) }

var namePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([0-9T.]+Z)-(\w+)-\d+(-revisits|-notes)?\.warc\.gz(\.partial)?$`)
})

// files returns a source's files, the oldest first. Whatever else is in the folder is someone else's.
func (a *Archive) files(ctx context.Context, source string) ([]*file, error) {
	listing, err := a.Store.List(ctx, source)
	slices.SortFunc(listing, func(a, b blob.File) int { return strings.Compare(a.Name, b.Name) })
	var files []*file
	var run *model.KeptRun
	for _, entry := range listing {
		parts := namePattern().FindStringSubmatch(path.Base(entry.Name))
		if parts == nil {
			continue
		}
		started, err := time.Parse(stampLayout, parts[1])
		if err != nil {
			continue
		}
		if run == nil || run.UID != parts[2] {
			run = &model.KeptRun{Started: started, UID: parts[2]}
		}
		files = append(files, &file{File: entry, run: run, revisits: parts[3] == revisitsMark, notes: parts[3] == notesMark, draft: parts[4] != ""})
	}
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

// clear removes a source's list of needs, and calls take with each of its files, the newest first.
func (a *Archive) clear(ctx context.Context, source string, take func(name string) error) error {
	files, err := a.files(ctx, source)
	if err != nil {
		return err
	}
	for _, name := range []string{needsName + blob.DraftSuffix, needsName} {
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
