package blob

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
)

// List is part of Store. It shows drafts too, under their own names.
func (f Folder) List(_ context.Context, folder string) ([]File, error) {
	entries, err := os.ReadDir(f.path(folder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, doing("list", f.explain(folder, err))
	}
	var files []File
	for _, entry := range entries {
		// A file that has gone meanwhile is not listed.
		if info, err := entry.Info(); err == nil && !info.IsDir() {
			files = append(files, File{path.Join(folder, entry.Name()), info.Size()})
		}
	}
	return files, nil
}

// Read is part of Store.
func (f Folder) Read(_ context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	file, err := os.Open(f.path(name))
	if err != nil {
		return nil, doing("read", f.explain(name, err))
	}
	if length == 0 {
		length = math.MaxInt64 - offset
	}
	return fileSection{io.NewSectionReader(file, offset, length), file}, nil
}

type fileSection struct {
	*io.SectionReader
	io.Closer
}

// Move is part of Store.
func (f Folder) Move(_ context.Context, from, to string) error {
	err := os.MkdirAll(filepath.Dir(f.path(to)), 0o700)
	if err == nil {
		err = os.Rename(f.path(from), f.path(to))
	}
	f.tidy(from)
	return f.explain(to, err)
}

// Remove is part of Store.
func (f Folder) Remove(_ context.Context, name string) error {
	if err := os.Remove(f.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return doing("remove", f.explain(name, err))
	}
	f.tidy(name)
	return nil
}

// tidy removes a file's folder if that is now empty, as it would be gone from a bucket.
func (f Folder) tidy(name string) {
	if folder := path.Dir(name); folder != "." {
		_ = os.Remove(f.path(folder))
	}
}

// Salvage commits the first so many bytes of a draft that a killed process left behind.
func (f Folder) Salvage(name string, size int64) error {
	draft, err := os.OpenFile(f.path(name)+DraftSuffix, os.O_WRONLY, 0)
	if err != nil {
		return f.explain(name, err)
	}
	if err := draft.Truncate(size); err != nil {
		return f.explain(name, errors.Join(err, draft.Close()))
	}
	return localFile{draft, f, name}.Commit()
}

// doing says in a Store's error that it was not writing.
func doing(what string, err error) error {
	if failure, ok := errors.AsType[*storeError](err); ok {
		failure.doing = what
	}
	return err
}
