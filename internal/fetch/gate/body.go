package gate

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"sujip/internal/fetch/robots"
	"sujip/internal/model"
)

// maxLayers bounds codings that are applied one over another.
const maxLayers = 3

func (g *Gate) bodyLimit(c *call) int64 {
	if c.robots {
		return robots.MaxSize
	}
	return int64(g.network.MaxBody)
}

// readBody reads the bytes as they were sent, within the memory budget.
func (g *Gate) readBody(c *call, r *result, resp *http.Response, body *timeouts) error {
	limit, length := g.bodyLimit(c), resp.ContentLength
	if len(resp.Header["Content-Encoding"]) > 0 {
		limit += limit/100 + 1024 // what cannot be compressed grows a little
	}
	r.framed = length >= 0 || len(resp.TransferEncoding) > 0 || resp.ProtoMajor > 1
	reserve := func(n int64) error {
		from := g.budget.small
		if n > smallBody {
			from = g.budget.large
		}
		body.pause() // the wait is sujip's, and not the site's
		defer body.resume()
		reserved, err := from.reserve(body.ctx, n)
		r.memory.replace(reserved)
		return err
	}
	switch {
	case resp.Body == http.NoBody || c.method == http.MethodHead:
		return nil
	case length > limit && !c.robots:
		return g.tooLarge()
	case length >= 0 && length <= limit:
		if err := reserve(length); err != nil {
			return err
		}
		r.Body, r.raw = g.sized.get(length)
		_, err := io.ReadFull(body, r.Body)
		return err
	}
	// The length is not known. Most bodies are small, so room for the largest is reserved only for one that is not.
	rest := io.LimitReader(body, limit+1)
	if err := reserve(min(limit+1, smallBody)); err != nil {
		return err
	}
	r.raw = g.wire.get()
	n, err := r.raw.ReadFrom(io.LimitReader(rest, smallBody))
	if r.Body = r.raw.Bytes(); err == nil && n == smallBody && n <= limit {
		if err := reserve(limit + 1); err != nil {
			return err
		}
		r.Body, err = io.ReadAll(io.MultiReader(r.raw, rest))
		r.raw.release()
		r.raw = nil
	}
	r.memory.shrink(int64(len(r.Body)))
	if r.truncated = int64(len(r.Body)) > limit; r.truncated && !c.robots {
		return g.tooLarge()
	}
	return err
}

// decodeBody decodes the body, and moves it out of the pooled buffers unless the caller borrows it. A result with
// a fault is left with no body, and holds no memory and no parser.
func (g *Gate) decodeBody(ctx context.Context, c *call, r *result) {
	if r.fault == nil && len(r.Body) > 0 {
		r.fault = g.decodeWithinBudget(ctx, c, r)
	}
	switch {
	case r.fault != nil:
		r.Body = nil
	case c.borrows:
		r.lent, r.raw = r.raw, nil
	case r.raw != nil:
		r.Body = bytes.Clone(r.Body)
	}
	r.memory.shrink(int64(len(r.Body)))
	r.raw.release()
	r.raw = nil
}

func (g *Gate) decodeWithinBudget(ctx context.Context, c *call, r *result) *model.Fault {
	compressed := len(r.Header["Content-Encoding"]) > 0 || isGzip(r.Body)
	// The caller's slot and the memory are never waited for while the other is held. The slot may be long
	// in coming, as when one source's table is locked, and the memory is for all sources.
	for c.parser.Take(ctx); compressed; c.parser.Take(ctx) {
		if decoded, ok := g.budget.decoded.tryReserve(g.bodyLimit(c)); ok {
			defer r.memory.replace(decoded)
			break
		}
		c.parser.Leave()
		if err := g.budget.decoded.awaitRoom(ctx, g.bodyLimit(c)); err != nil {
			return faultOf(err, model.Timeout, "the time ran out while the page waited for memory: raise `network.memory`")
		}
	}
	fault := g.decodeLayers(c, r)
	if fault != nil {
		c.parser.Leave()
	}
	return fault
}

// noSlot stands for the fetch.Slot of a caller who has no limit.
type noSlot struct{}

func (noSlot) Take(context.Context) {}
func (noSlot) Leave()               {}

func isGzip(body []byte) bool { return bytes.HasPrefix(body, []byte("\x1f\x8b\x08")) }

func (g *Gate) decodeLayers(c *call, r *result) *model.Fault {
	var codings []string
	for _, value := range r.Header["Content-Encoding"] {
		for coding := range strings.SplitSeq(strings.ToLower(value), ",") {
			if coding = strings.TrimSpace(coding); coding != "" && coding != "identity" {
				codings = append(codings, coding)
			}
		}
	}
	if len(codings) > maxLayers {
		return model.Faultf(model.Unreadable, "the body is compressed more than %d times over", maxLayers)
	}
	if c.wantGzip && slices.Equal(codings, []string{"gzip"}) && isGzip(r.Body) {
		if r.gzip = r.Body; r.raw != nil {
			r.gzip = bytes.Clone(r.Body)
		}
	}
	for _, coding := range slices.Backward(codings) {
		if fault := g.decodeLayer(c, r, coding); fault != nil {
			return fault
		}
	}
	// A file such as sitemap.xml.gz is known by its first bytes: its name and type vary.
	if !c.subresource && isGzip(r.Body) {
		r.gzip = nil
		if fault := g.decodeLayer(c, r, "gzip"); fault != nil {
			return fault
		}
	}
	if int64(len(r.Body)) > g.bodyLimit(c) && !c.robots {
		return g.tooLarge()
	}
	return nil
}

func (g *Gate) decodeLayer(c *call, r *result, coding string) *model.Fault {
	limit, out := g.bodyLimit(c), g.decoded.get()
	err := g.decoders.decode(&out.Buffer, r.Body, coding, limit+1) // the extra byte reveals overflow
	r.raw.release()
	r.raw, r.Body = out, out.Bytes()
	over, cut := int64(out.Len()) > limit, errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
	switch {
	case over && !c.robots:
		return g.tooLarge()
	case over || cut && r.truncated:
		r.truncated = true
		return nil
	case err == nil:
		return nil
	case errors.Is(err, errUnknownCoding):
		return model.Faultf(model.Unreadable, "the body has the unknown Content-Encoding %.40q (known: %s): try `Accept-Encoding: identity` in `headers`", coding, acceptEncoding)
	case cut && !r.framed:
		return faultOf(err, model.Network, "the connection ended in the middle of the %s body: run again later", coding)
	default:
		return faultOf(err, model.Unreadable, "the %s body is damaged or cut short (%v): try `Accept-Encoding: identity` in `headers`", coding, err)
	}
}

func (g *Gate) tooLarge() *model.Fault {
	return model.Faultf(model.TooLarge, "the body is larger than %s: if that is expected, raise `network.max_body`", size(int64(g.network.MaxBody)))
}
