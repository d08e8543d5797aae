package warc

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"sync"

	"github.com/klauspost/compress/gzip"
)

// Each record is a gzip member of its own, which states its size in the extra field "sl" as GNU Wget's do.
// A scan can then read the header of a record, and skip its body without decompressing it.
const (
	sizeField  = "sl\x08\x00"
	sizeAt     = 16 // ten bytes of gzip header, two of the extra field's length, and sizeField
	memberHead = sizeAt + 8
	// level is where pages compress nearly as well as at the default, in two thirds of the time.
	level = 3
)

var errDamaged = errors.New("it is cut short or damaged")

func packers(level int) *sync.Pool {
	return &sync.Pool{New: func() any {
		w, _ := gzip.NewWriterLevel(nil, level) // the level is valid
		return w
	}}
}

var compressors, storers = packers(level), packers(gzip.NoCompression)

// appendMember writes one record: its headers, then its payload, which is not compressed again if it is packed.
func appendMember(to *bytes.Buffer, headers, payload []byte, packed bool) {
	pool := compressors
	if packed {
		pool = storers
	}
	w, start := pool.Get().(*gzip.Writer), to.Len()
	defer pool.Put(w)
	w.Reset(to)
	w.Extra = []byte(sizeField + "\x00\x00\x00\x00\x00\x00\x00\x00")
	// A bytes.Buffer takes all that it is given.
	_, _ = w.Write(headers)
	if len(payload) > 0 {
		_ = w.Flush() // so that the headers can be decompressed alone
		_, _ = w.Write(payload)
	}
	_, _ = io.WriteString(w, "\r\n\r\n")
	_ = w.Close()
	member := to.Bytes()[start:]
	binary.LittleEndian.PutUint32(member[sizeAt:], uint32(len(member)))
	binary.LittleEndian.PutUint32(member[sizeAt+4:], uint32(len(headers)+len(payload)+4))
}

// Location is where a record is.
type Location struct {
	file         *file
	offset, size int64
}

// decoder reads records, with buffers that it uses again.
type decoder struct {
	packed, plain *bufio.Reader
	gzip          gzip.Reader
}

var decoders = sync.Pool{New: func() any {
	return &decoder{packed: bufio.NewReaderSize(nil, 64<<10), plain: bufio.NewReaderSize(nil, 1024)}
}}

// open reads a member's WARC header, and leaves d.plain at the start of its block.
func (d *decoder) open(member io.Reader) (textproto.MIMEHeader, error) {
	d.packed.Reset(member)
	if err := d.gzip.Reset(d.packed); err != nil {
		return nil, err
	}
	d.plain.Reset(&d.gzip)
	text := textproto.NewReader(d.plain)
	if line, err := text.ReadLine(); err != nil || line != version {
		return nil, errors.Join(errDamaged, err)
	}
	return text.ReadMIMEHeader()
}

// scan calls fn with the header of each whole record in a file, and notes how its run read pages.
// It returns the size of those records. A draft may end in the middle of one.
func (a *Archive) scan(ctx context.Context, f *file, fn func(Location, textproto.MIMEHeader)) (whole int64, err error) {
	stream, err := a.Store.Read(ctx, f.Name, 0, 0)
	if err != nil {
		return 0, err
	}
	defer stream.Close()
	in, d := bufio.NewReaderSize(stream, 32<<10), decoders.Get().(*decoder)
	defer decoders.Put(d)
	for ctx.Err() == nil {
		head, err := in.Peek(memberHead)
		if len(head) == 0 && errors.Is(err, io.EOF) {
			return whole, nil
		} else if err != nil && !errors.Is(err, io.EOF) {
			return whole, err
		}
		if err != nil || string(head[sizeAt-len(sizeField):sizeAt]) != sizeField {
			return whole, a.damaged(f)
		}
		at := Location{f, whole, int64(binary.LittleEndian.Uint32(head[sizeAt:]))}
		member := &io.LimitedReader{R: in, N: at.size}
		header, unreadable := d.open(member)
		if unreadable == nil && header.Get(typeField) == "warcinfo" {
			unreadable = readInfo(d.plain, f.run)
		}
		if _, err = in.Discard(int(member.N)); err != nil && !errors.Is(err, io.EOF) {
			return whole, err
		} else if err != nil || unreadable != nil {
			return whole, a.damaged(f)
		}
		whole += at.size
		fn(at, header)
	}
	return whole, ctx.Err()
}

func (a *Archive) damaged(f *file) error {
	if f.draft {
		return nil
	}
	return fmt.Errorf("read %s: %w: restore the file from a backup, or remove it", a.Store.URL(f.Name), errDamaged)
}
