package blob

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// DraftSuffix ends the name of a file in a Folder until it is committed. A killed process leaves it behind.
const DraftSuffix = ".partial"

// draftMark is the length of what tells apart the drafts of one file in a shared Folder.
const draftMark = 12

// Folder is a Store on this machine. What it creates is its owner's alone.
type Folder struct {
	Dir     string
	Setting string // what names Dir, for advice
	// Shared says that several processes may write the same file at once. Each then has a draft of its own.
	Shared bool
}

func (f Folder) path(name string) string { return filepath.Join(f.Dir, filepath.FromSlash(name)) }

// Create is part of Store.
func (f Folder) Create(_ context.Context, name, _ string) (Writer, error) {
	if !filepath.IsLocal(filepath.FromSlash(name)) {
		return nil, fmt.Errorf("%q is no name for a file in %s", name, f.Dir)
	}
	if err := os.MkdirAll(filepath.Dir(f.path(name)), 0o700); err != nil {
		return nil, f.explain(name, err)
	}
	suffix := DraftSuffix
	if f.Shared {
		suffix = "." + rand.Text()[:draftMark] + suffix
	}
	draft, err := os.OpenFile(f.path(name)+suffix, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, f.explain(name, err)
	}
	return localFile{draft, f, name}, nil
}

// Exists is part of Store.
func (f Folder) Exists(_ context.Context, name string) (bool, error) {
	_, err := os.Stat(f.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, f.explain(name, err)
}

// URL is part of Store.
func (f Folder) URL(name string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(f.path(name)), "/")}).String()
}

func (f Folder) explain(name string, err error) error {
	if err == nil {
		return nil
	}
	// A folder that cannot be written fails at once, so trying other names holds nothing up.
	return &storeError{f.URL(name), err, "check that " + f.Setting + " is a folder with free space, which this user may write to", true, ""}
}

type localFile struct {
	draft  *os.File
	folder Folder
	name   string
}

func (f localFile) Write(data []byte) (int, error) {
	n, err := f.draft.Write(data)
	return n, f.folder.explain(f.name, err)
}

func (f localFile) Commit() error {
	// Without Sync, a power cut could leave an empty file under the name.
	err := errors.Join(f.draft.Sync(), f.draft.Close())
	if err == nil {
		err = os.Rename(f.draft.Name(), f.folder.path(f.name))
	}
	if f.folder.Shared && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		// A draft that has gone was removed by whoever committed the file first.
		if _, err = os.Stat(f.folder.path(f.name)); err == nil {
			f.removeOtherDrafts()
		}
	}
	return f.folder.explain(f.name, err)
}

// removeOtherDrafts frees the room of those that killed processes have left. A failure costs no more than that room.
func (f localFile) removeOtherDrafts() {
	dir, name := filepath.Split(f.folder.path(f.name))
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if rest, ok := strings.CutPrefix(entry.Name(), name+"."); ok && len(rest) == draftMark+len(DraftSuffix) && strings.HasSuffix(rest, DraftSuffix) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

func (f localFile) Discard() {
	_ = f.draft.Close()
	_ = os.Remove(f.draft.Name())
}
