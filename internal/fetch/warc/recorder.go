package warc

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"net/textproto"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"sujip/internal/blob"
	"sujip/internal/model"
)

const (
	// A file in a folder can be read after a kill as far as it was written. One on S3 is lost until it is sent, so it is small.
	folderFile, bucketFile = 256 << 20, 4 << 20
	revisitsFile           = 1 << 20
	// A body counts as seen before if it was in one of the last recalledRuns, or in as many of them as have
	// recalledBytes besides the latest. No more than recalledBodies are remembered.
	recalledRuns, recalledBytes, recalledBodies = 8, 32 << 20, 200_000
)

// Recorder keeps the pages of one run. It is safe for concurrent use. After an error it keeps no more, and Close says why.
type Recorder struct {
	archive *Archive
	ctx     context.Context
	source  string
	run     *model.KeptRun
	bare    bool
	// untidied is why older files were not tidied, which is no reason not to keep new ones.
	untidied error

	mu       sync.Mutex
	bodies   map[string]original // by their hashes
	files    int
	out      blob.Writer // nil until there is a body for it
	name     string
	size     int64
	revisits bytes.Buffer
	notes    bytes.Buffer
	sending  chan error // the result of the commit that is under way, or nil
	err      error
}

// Begin starts a run's files, after it has tidied those of earlier runs. The caller holds the source's lease.
func (a *Archive) Begin(ctx context.Context, source string, run *model.KeptRun) *Recorder {
	// What is in hand when a run is stopped must still be kept.
	r := &Recorder{archive: a, ctx: context.WithoutCancel(ctx), source: source, run: run, bodies: map[string]original{}}
	files, err := a.files(ctx, source)
	if r.err = err; err != nil {
		return r
	}
	files, r.untidied = a.tidy(ctx, source, files, run.Started)
	files = withoutNotes(files)
	r.bare = len(files) == 0 || a.Keep > 0 && run.Started.Sub(files[len(files)-1].run.Started) > a.Keep/2
	r.recall(ctx, files)
	return r
}

// Bare reports whether the source has no pages that will stay for long, so that a 304 would leave it with none.
func (r *Recorder) Bare() bool { return r.bare && r.failure() == nil }

func (r *Recorder) failure() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.err
}

// recall learns the bodies that the latest runs saw. An old one is stored anew, so that its file can go in the end.
func (r *Recorder) recall(ctx context.Context, files []*file) {
	usable := map[string]string{}
	for _, f := range files {
		if keep := r.archive.Keep; !f.revisits && !f.draft && (keep == 0 || r.run.Started.Sub(f.run.Started) < max(keep, 24*time.Hour)) {
			usable[f.base()] = f.base()
		}
	}
	var runs int
	var size int64
	var run *model.KeptRun
	for _, f := range slices.Backward(files) {
		if f.run != run {
			run, runs = f.run, runs+1
		}
		if runs > 1 {
			size += f.Size
		}
		if runs > recalledRuns || size > recalledBytes || len(r.bodies) >= recalledBodies {
			return
		}
		// A file that cannot be read only costs the room of storing its bodies again.
		_, _ = r.archive.scan(ctx, f, func(at Location, header textproto.MIMEHeader) {
			hash, o := originalOf(at, header)
			if _, known := r.bodies[hash]; !known && hash != "" && usable[o.file] != "" {
				o.file = usable[o.file]
				r.remember(hash, o)
			}
		})
	}
}

func (r *Recorder) remember(hash string, o original) {
	if len(r.bodies) < recalledBodies {
		r.bodies[hash] = o
	}
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Add keeps a page, and holds no part of it afterwards.
func (r *Recorder) Add(p *Page) {
	sum := xxh3.Hash128(p.Body).Bytes()
	hash := base64.RawURLEncoding.EncodeToString(sum[:])
	r.mu.Lock()
	o, known := r.bodies[hash]
	if known && r.err == nil {
		r.err = r.addRevisit(p, hash, &o)
	}
	done := known || r.err != nil
	r.mu.Unlock()
	if done {
		return
	}
	record := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(record)
	record.Reset()
	o = appendOriginal(record, p, hash) // the work, which other pages need not wait for
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err == nil {
		r.err = r.addOriginal(record.Bytes(), hash, o)
	}
}

func (r *Recorder) addRevisit(p *Page, hash string, o *original) error {
	if appendRevisit(&r.revisits, p, hash, o); r.revisits.Len() < revisitsFile {
		return nil
	}
	return r.flush()
}

func (r *Recorder) addOriginal(record []byte, hash string, o original) error {
	if r.out == nil {
		if err := r.create(""); err != nil {
			return err
		}
	}
	o.file, o.offset, o.size = path.Base(r.name), r.size, int64(len(record))
	if err := r.write(record); err != nil {
		return err
	}
	r.remember(hash, o)
	if _, local := r.archive.Store.(blob.Folder); r.size >= folderFile || !local && r.size >= bucketFile {
		return r.commit()
	}
	return nil
}

func (r *Recorder) create(mark string) error {
	r.files++
	r.name, r.size = fileName(r.source, r.run, r.files, mark), 0
	out, err := r.archive.Store.Create(r.ctx, r.name, contentType)
	if err != nil {
		return err
	}
	var info bytes.Buffer
	appendInfo(&info, r.archive.Software, r.run)
	r.out = out
	return r.write(info.Bytes())
}

func (r *Recorder) write(records []byte) error {
	r.size += int64(len(records))
	_, err := r.out.Write(records)
	return err
}

// commit ends the open file in the background. Files are committed in order, so no revisit shows before its original.
func (r *Recorder) commit() error {
	if err := r.wait(); err != nil || r.out == nil {
		return err
	}
	out, result := r.out, make(chan error, 1)
	r.out, r.sending = nil, result
	go func() {
		err := out.Commit()
		if err != nil {
			out.Discard()
		}
		result <- err
	}()
	return nil
}

func (r *Recorder) wait() error {
	sending := r.sending
	if r.sending = nil; sending == nil {
		return nil
	}
	return <-sending
}

// flush commits the bodies so far, and then the revisits and notes.
func (r *Recorder) flush() error {
	if err := r.commit(); err != nil {
		return err
	}
	if err := r.commitAs(revisitsMark, &r.revisits); err != nil {
		return err
	}
	return r.commitAs(notesMark, &r.notes)
}

func (r *Recorder) commitAs(mark string, records *bytes.Buffer) error {
	if records.Len() == 0 {
		return nil
	}
	if err := r.create(mark); err != nil {
		return err
	}
	if err := r.write(records.Bytes()); err != nil {
		return err
	}
	records.Reset()
	return r.commit()
}

// Close ends the run's files. It returns why pages were not kept, and why older files were not tidied.
func (r *Recorder) Close() (unkept, untidied error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err == nil {
		r.err = r.flush()
	}
	if r.err = errors.Join(r.err, r.wait()); r.out != nil {
		r.out.Discard()
		r.out = nil
	}
	return r.err, r.untidied
}
