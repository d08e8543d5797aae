package gate

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

const acceptEncoding = "gzip, deflate, br, zstd"

// zstdWindow bounds the memory that a stream can claim. RFC 9659 lets it ask for 8 MB.
const zstdWindow = 32 << 20

var errUnknownCoding = errors.New("unknown coding")

// decoders keeps decoders for reuse, since each holds tables and a window.
type decoders struct{ gzip, brotli, zstd sync.Pool }

// decode writes at most limit bytes of packed's content to out.
func (d *decoders) decode(out *bytes.Buffer, packed []byte, coding string, limit int64) error {
	in := bytes.NewReader(packed)
	defer in.Reset(nil) // a pooled decoder keeps its reader, and must not keep the body with it
	drain := func(r io.Reader, err error) error {
		if err == nil {
			_, err = out.ReadFrom(io.LimitReader(r, limit))
		}
		return err
	}
	switch coding {
	case "gzip", "x-gzip":
		r, ok := d.gzip.Get().(*gzip.Reader)
		if !ok {
			r = new(gzip.Reader)
		}
		defer d.gzip.Put(r)
		// Members are read one by one, so that stray bytes after a whole one are no fault, as in a browser.
		for {
			err := r.Reset(in)
			r.Multistream(false)
			err = drain(r, err)
			if rest := packed[len(packed)-in.Len():]; err != nil || int64(out.Len()) >= limit || len(rest) == 0 || rest[0] != 0x1f {
				return err
			}
		}
	case "deflate":
		// The name means zlib (RFC 9110, 8.4.1.2), but some servers send the bare stream.
		if len(packed) > 1 && packed[0]&0x0f == 8 && (int(packed[0])<<8|int(packed[1]))%31 == 0 {
			return drain(zlib.NewReader(in))
		}
		return drain(flate.NewReader(in), nil)
	case "br":
		r, ok := d.brotli.Get().(*brotli.Reader)
		if !ok {
			r = new(brotli.Reader)
		}
		err := drain(r, r.Reset(in))
		if err == nil && int64(out.Len()) < limit {
			d.brotli.Put(r) // one that stopped early may still hold input
		}
		return err
	case "zstd":
		r, ok := d.zstd.Get().(*zstd.Decoder)
		if !ok {
			var err error
			// With a concurrency of one it starts no goroutine, and so needs no closing.
			if r, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(zstdWindow)); err != nil {
				return err
			}
		}
		defer d.zstd.Put(r)
		return drain(r, r.Reset(in))
	default:
		return errUnknownCoding
	}
}
