package gate

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"sujip/internal/fetch/robots"
	"sujip/internal/model"
)

// maxLayers bounds codings that are applied one over another.
const maxLayers = 3

// buffers lends room for bodies whose length is not known yet.
type buffers struct{ pool sync.Pool }

type buffer struct {
	bytes.Buffer
	lender *buffers
}

func (b *buffers) get() *buffer {
	if buf, ok := b.pool.Get().(*buffer); ok {
		return buf
	}
	return &buffer{lender: b}
}

// release lets a rare big buffer go, so that it is not held for small pages.
func (buf *buffer) release() {
	if buf != nil && buf.Cap() <= 2<<20 {
		buf.Reset()
		buf.lender.pool.Put(buf)
	}
}

func (g *Gate) bodyLimit(c *call) int64 {
	if c.robots {
		return robots.MaxSize
	}
	return int64(g.network.MaxBody)
}

// readBody reads the bytes as they were sent.
func (g *Gate) readBody(c *call, a *answer, resp *http.Response, body io.Reader) error {
	limit, length := g.bodyLimit(c), resp.ContentLength
	encoded := len(resp.Header["Content-Encoding"]) > 0
	if encoded {
		limit += limit/100 + 1024 // what cannot be compressed grows a little
	}
	a.framed = length >= 0 || len(resp.TransferEncoding) > 0 || resp.ProtoMajor > 1
	switch {
	case resp.Body == http.NoBody || c.method == http.MethodHead:
		return nil
	case length > limit && !c.robots:
		return g.tooLarge()
	case length >= 0 && length <= limit:
		a.Body = make([]byte, length)
		_, err := io.ReadFull(body, a.Body)
		return err
	}
	a.raw = g.wire.get()
	n, err := a.raw.ReadFrom(io.LimitReader(body, limit+1))
	a.Body, a.clipped = a.raw.Bytes(), n > limit
	if a.clipped && !c.robots {
		return g.tooLarge()
	}
	return err
}

// unpack decodes the body, and moves it out of the pooled buffers.
func (g *Gate) unpack(c *call, a *answer) {
	if a.fault == nil && len(a.Body) > 0 {
		a.fault = g.decodeLayers(c, a)
	}
	if a.fault != nil {
		a.Body = nil
	} else if a.raw != nil {
		a.Body = bytes.Clone(a.Body)
	}
	a.raw.release()
	a.raw = nil
}

func (g *Gate) decodeLayers(c *call, a *answer) *model.Fault {
	var codings []string
	for _, value := range a.Header["Content-Encoding"] {
		for coding := range strings.SplitSeq(strings.ToLower(value), ",") {
			if coding = strings.TrimSpace(coding); coding != "" && coding != "identity" {
				codings = append(codings, coding)
			}
		}
	}
	if len(codings) > maxLayers {
		return model.Faultf(model.Unreadable, "the body is compressed more than %d times over", maxLayers)
	}
	for _, coding := range slices.Backward(codings) {
		if fault := g.decodeLayer(c, a, coding); fault != nil {
			return fault
		}
	}
	// A file such as sitemap.xml.gz is known by its first bytes: its name and type vary.
	if !c.part && bytes.HasPrefix(a.Body, []byte("\x1f\x8b\x08")) {
		if fault := g.decodeLayer(c, a, "gzip"); fault != nil {
			return fault
		}
	}
	if int64(len(a.Body)) > g.bodyLimit(c) && !c.robots {
		return g.tooLarge()
	}
	return nil
}

func (g *Gate) decodeLayer(c *call, a *answer, coding string) *model.Fault {
	limit, out := g.bodyLimit(c), g.decoded.get()
	err := g.decoders.decode(&out.Buffer, a.Body, coding, limit+1) // the extra byte reveals overflow
	a.raw.release()
	a.raw, a.Body = out, out.Bytes()
	over, cut := int64(out.Len()) > limit, errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
	switch {
	case over && !c.robots:
		return g.tooLarge()
	case over || cut && a.clipped:
		a.clipped = true
		return nil
	case err == nil:
		return nil
	case errors.Is(err, errUnknownCoding):
		return model.Faultf(model.Unreadable, "the body has the unknown Content-Encoding %.40q (known: %s): try `Accept-Encoding: identity` in `headers`", coding, acceptEncoding)
	case cut && !a.framed:
		return faultOf(err, model.Network, "the connection ended in the middle of the %s body: run again later", coding)
	default:
		return faultOf(err, model.Unreadable, "the %s body is damaged or cut short (%v): try `Accept-Encoding: identity` in `headers`", coding, err)
	}
}

func (g *Gate) tooLarge() *model.Fault {
	return model.Faultf(model.TooLarge, "the body is larger than %s: if that is expected, raise `network.max_body`", size(int64(g.network.MaxBody)))
}
