// Package blob stores files in a folder or on S3. They are streamed, so their size costs no memory.
package blob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"sujip/internal/config"
)

// Store is a folder or a bucket. Names in it are paths with slashes. It is safe for concurrent use.
type Store interface {
	// Create begins a file, which replaces any of that name when it is committed. Writing stops when ctx ends.
	Create(ctx context.Context, name, contentType string) (Writer, error)
	// Exists reports false, too, when the keys may not ask.
	Exists(ctx context.Context, name string) (bool, error)
	URL(name string) string
	// List returns the files directly in a folder, by name. One that does not exist is empty.
	List(ctx context.Context, folder string) ([]File, error)
	// Read returns so many bytes of a file from an offset, or with a length of 0 all the rest.
	// For a file that does not exist, the error is fs.ErrNotExist.
	Read(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error)
	// Move gives a file another name, and replaces any of that name.
	Move(ctx context.Context, from, to string) error
	// Remove does nothing for a file that does not exist.
	Remove(ctx context.Context, name string) error
}

// File is an entry of a listing. Its Name includes its folder.
type File struct {
	Name string
	Size int64
}

// Writer is a file that shows under its name only once it is committed.
type Writer interface {
	io.Writer
	Commit() error
	// Discard drops what has been written. After a Commit that succeeded, it does nothing.
	Discard()
}

// Location is where a Store is.
type Location struct {
	URL              string // s3://bucket/prefix, or a folder
	Endpoint, Region string
	Key              string // the config's key for these settings, for advice
	Shared           bool   // as in Folder
}

// Open returns the Store at a location. It makes no request.
func Open(at Location, network *config.Network) (Store, error) {
	if strings.Contains(at.URL, "://") {
		return openBucket(at, network)
	}
	return Folder{Dir: at.URL, Setting: "`" + at.Key + ".url`", Shared: at.Shared}, nil
}

// storeError is a Store's error, with the next step.
type storeError struct {
	url     string
	cause   error
	advice  string
	refused bool
	doing   string // if it was not writing
}

func (e *storeError) Error() string {
	return fmt.Sprintf("%s %s: %v: %s", cmp.Or(e.doing, "write to"), e.url, e.cause, e.advice)
}
func (e *storeError) Unwrap() error { return e.cause }

// Refused reports whether a Store was in reach and said no, so that a file of another name may still succeed.
func Refused(err error) bool {
	failure, ok := errors.AsType[*storeError](err)
	return ok && failure.refused
}
