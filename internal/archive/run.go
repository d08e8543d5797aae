package archive

import (
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync"
	"time"

	"sujip/internal/blob"
	"sujip/internal/model"
)

// spoolHead is the first line of a spooled run, which is gzipped JSON Lines. Each further line is an
// array with the text or null of each column. A later version may find the file, so only add to this.
type spoolHead struct {
	Source  string         `json:"source"`
	Started time.Time      `json:"started"`
	Columns []model.Column `json:"columns"`
}

// Run is the items of one run, on their way to the spool. It is safe for concurrent use.
type Run struct {
	archive *Archive
	ctx     context.Context
	head    spoolHead

	mu     sync.Mutex
	file   blob.Writer // nil until the first item
	packed *gzip.Writer
	err    error
}

// Add writes an item. An error is kept for Commit, so that collecting goes on.
func (r *Run) Add(item model.Item) {
	row := make([]*string, len(r.head.Columns))
	for i, column := range r.head.Columns {
		if v := item[column.Name]; v.IsSet() {
			row[i] = &v.Text
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.open(); r.err == nil {
		r.err = json.NewEncoder(r.packed).Encode(row)
	}
}

func (r *Run) open() {
	if r.file != nil || r.err != nil {
		return
	}
	if r.file, r.err = r.archive.spool.create(r.ctx, r.head.Source); r.err == nil {
		r.packed, _ = gzip.NewWriterLevel(r.file, gzip.BestSpeed) // the level is a valid one
		r.err = json.NewEncoder(r.packed).Encode(r.head)
	}
}

// Commit puts the run in the spool, and waits a short while for it to be sent.
func (r *Run) Commit() error {
	defer r.Discard()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.open(); r.err == nil {
		r.err = r.packed.Close()
	}
	if r.err == nil {
		r.err = r.file.Commit()
	}
	if r.err != nil {
		return r.err
	}
	oldest, dropped := r.archive.spool.trim()
	err := r.archive.await(r.ctx, r.head.Source, oldest)
	switch {
	case dropped > 0:
		return fmt.Errorf("%w; this run is kept to be sent later, but the oldest %d made room for it and are lost",
			cmp.Or(err, errors.New("it is too far behind")), dropped)
	case err != nil:
		return fmt.Errorf("%w; they are kept, and will be sent later", err)
	}
	return nil
}

// Discard drops what has been written.
func (r *Run) Discard() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.file != nil {
		r.file.Discard()
	}
}

// errDamaged is a spooled run that no later try could read.
var errDamaged = errors.New("the spooled run is damaged")

// readSpooled calls begin with a spooled run's head, and the function that it returns with each item.
func readSpooled(file io.Reader, begin func(spoolHead) (func(model.Item) error, error)) error {
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return fmt.Errorf("%w: %w", errDamaged, err)
	}
	var head spoolHead
	lines := json.NewDecoder(unpacked)
	if err := lines.Decode(&head); err != nil || !filepath.IsLocal(head.Source) {
		return errDamaged
	}
	each, err := begin(head)
	for err == nil {
		var row []*string
		if err := lines.Decode(&row); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil || len(row) != len(head.Columns) {
			return errDamaged
		}
		item := make(model.Item, len(row))
		for i, text := range row {
			if text != nil {
				item[head.Columns[i].Name] = model.Of(*text)
			}
		}
		err = each(item)
	}
	return err
}
