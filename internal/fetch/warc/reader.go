package warc

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/textproto"
	"slices"
	"strconv"
	"strings"
	"time"

	"sujip/internal/blob"
	"sujip/internal/model"
)

// Reader reads the pages that a source had kept when it was opened. Its Load is safe for concurrent use.
type Reader struct {
	archive *Archive
	byName  map[string]*file
	byRun   map[*model.KeptRun][]*file
	// Runs holds the runs that have kept pages, the newest first.
	Runs []*model.KeptRun
}

// Read lists a source's kept pages.
func (a *Archive) Read(ctx context.Context, source string) (*Reader, error) {
	files, err := a.files(ctx, source)
	r := &Reader{archive: a, byName: map[string]*file{}, byRun: map[*model.KeptRun][]*file{}}
	for _, f := range withoutNotes(files) {
		if r.byRun[f.run] == nil {
			r.Runs = append(r.Runs, f.run)
		}
		r.byName[f.base()], r.byRun[f.run] = f, append(r.byRun[f.run], f)
	}
	slices.Reverse(r.Runs)
	return r, err
}

// Entry is a kept page, less its body.
type Entry struct {
	Location
	Asked   string
	Fetched time.Time
	Body    string // the same for pages with the same body
	List    *Place // nil for a detail
}

// Run returns the run that kept the page.
func (at Location) Run() *model.KeptRun { return at.file.run }

// Scan calls fn with each list page and detail of a run, in no order. It goes on after a file that cannot be read.
func (r *Reader) Scan(ctx context.Context, run *model.KeptRun, fn func(Entry)) (failure error) {
	for _, f := range r.byRun[run] {
		_, err := r.archive.scan(ctx, f, func(at Location, header textproto.MIMEHeader) {
			if entry, err := entryOf(at, header); err != nil {
				failure = cmp.Or(failure, r.archive.damaged(f))
			} else if entry.Body != "" && header.Get(levelField) == "" {
				fn(entry)
			}
		})
		failure = cmp.Or(failure, err)
	}
	return failure
}

func entryOf(at Location, header textproto.MIMEHeader) (e Entry, err error) {
	e = Entry{Location: at, Asked: cmp.Or(header.Get(askedField), header.Get(targetField))}
	e.Body, _, _ = strings.Cut(header.Get(bodyField), " ")
	if e.Fetched, err = time.Parse(time.RFC3339Nano, header.Get(dateField)); err != nil || header.Get(listField) == "" {
		return e, err
	}
	return e, json.Unmarshal([]byte(header.Get(listField)), &e.List)
}

// Load returns a kept page, with the body of its original if it is a revisit. A body over the limit is refused.
func (r *Reader) Load(ctx context.Context, at Location, limit int64) (*Page, error) {
	page, giveBack, err := r.Borrow(ctx, at, limit)
	if err != nil {
		return nil, err
	}
	defer giveBack()
	page.Body = bytes.Clone(page.Body)
	return page, nil
}

// Borrow is Load without the copy. After giveBack, which need not be called, a later page overwrites the body.
func (r *Reader) Borrow(ctx context.Context, at Location, limit int64) (page *Page, giveBack func(), err error) {
	body := buffers.Get().(*bytes.Buffer)
	page, err = r.loadWithOriginal(ctx, at, limit, body)
	return page, func() { buffers.Put(body) }, err
}

func (r *Reader) loadWithOriginal(ctx context.Context, at Location, limit int64, body *bytes.Buffer) (*Page, error) {
	page, header, err := r.load(ctx, at, limit, body)
	if err != nil || header.Get(originalField) == "" {
		return page, err
	}
	hash, o := originalOf(at, header)
	f := r.byName[o.file]
	if f == nil {
		return nil, fmt.Errorf("the page's body was in %s, which has been removed: restore the file from a backup", o.file)
	}
	holder, header, err := r.load(ctx, Location{f, o.offset, o.size}, limit, body)
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(header.Get(bodyField), hash) {
		return nil, r.unreadable(f, errDamaged)
	}
	page.Body = holder.Body
	return page, nil
}

var errTooLarge = errors.New("a page is larger than `network.max_body`: raise that")

func (r *Reader) unreadable(f *file, err error) error {
	return fmt.Errorf("read %s: %w", r.archive.Store.URL(f.Name), err)
}

func (r *Reader) load(ctx context.Context, at Location, limit int64, body *bytes.Buffer) (*Page, textproto.MIMEHeader, error) {
	stream, err := r.archive.Store.Read(ctx, at.file.Name, at.offset, at.size)
	if at.file.draft && errors.Is(err, fs.ErrNotExist) { // its run has ended meanwhile
		stream, err = r.archive.Store.Read(ctx, strings.TrimSuffix(at.file.Name, blob.DraftSuffix), at.offset, at.size)
	}
	if err != nil {
		return nil, nil, err
	}
	defer stream.Close()
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	header, err := d.open(stream)
	if err != nil {
		return nil, nil, r.unreadable(at.file, err)
	}
	page, err := d.page(at, header, limit, body)
	if err != nil {
		return nil, nil, r.unreadable(at.file, err)
	}
	return page, header, nil
}

// page reads the block of the record that has been opened, with its payload into body. It reads to the member's end, where its checksum is.
func (d *decoder) page(at Location, header textproto.MIMEHeader, limit int64, body *bytes.Buffer) (*Page, error) {
	entry, err := entryOf(at, header)
	if err != nil {
		return nil, err
	}
	page := &Page{URL: header.Get(targetField), Asked: entry.Asked, Fetched: entry.Fetched, List: entry.List,
		ContentType: header.Get("Content-Type"), Rendered: header.Get(renderedField) != ""}
	length, err := strconv.ParseInt(header.Get("Content-Length"), 10, 64)
	if err != nil || length < 0 {
		return nil, errDamaged
	}
	const headerRoom = 1 << 20
	if length > limit+limit/100+headerRoom {
		return nil, errTooLarge
	}
	block := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(block)
	block.Reset()
	if n, err := block.ReadFrom(io.LimitReader(d.plain, length+5)); err != nil || n != length+4 {
		return nil, cmp.Or(err, errDamaged)
	}
	payload := block.Bytes()[:length]
	if header.Get(typeField) != "resource" {
		var head []byte
		head, payload, _ = bytes.Cut(payload, []byte("\r\n\r\n"))
		_, rest, _ := strings.Cut(string(head), "\r\nContent-Type: ")
		page.ContentType, _, _ = strings.Cut(rest, "\r\n")
	}
	if body.Reset(); len(payload) > 0 && strings.HasSuffix(header.Get(bodyField), " gzip") {
		if err := d.gzip.Reset(bytes.NewReader(payload)); err != nil {
			return nil, err
		}
		// The gate forgives what follows a whole stream, and the record's own checksum has been right.
		if _, err := body.ReadFrom(io.LimitReader(&d.gzip, limit+1)); err != nil && body.Len() == 0 {
			return nil, err
		}
	} else {
		body.Write(payload)
	}
	if int64(body.Len()) > limit {
		return nil, errTooLarge
	}
	page.Body = body.Bytes()
	return page, nil
}
