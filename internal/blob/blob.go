// Package blob stores files in a folder or on S3. They are streamed, so their size costs no memory.
package blob

import (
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
}

// Open returns the Store at a location. It makes no request.
func Open(at Location, network *config.Network) (Store, error) {
	if strings.Contains(at.URL, "://") {
		return openBucket(at, network)
	}
	return Folder{Dir: at.URL, Setting: "`" + at.Key + ".url`"}, nil
}

// storeError is a Store's error, with the next step.
type storeError struct {
	url     string
	cause   error
	advice  string
	refused bool
}

func (e *storeError) Error() string {
	return fmt.Sprintf("write to %s: %v: %s", e.url, e.cause, e.advice)
}
func (e *storeError) Unwrap() error { return e.cause }

// Refused reports whether a Store was in reach and said no, so that a file of another name may still succeed.
func Refused(err error) bool {
	failure, ok := errors.AsType[*storeError](err)
	return ok && failure.refused
}
