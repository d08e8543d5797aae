package gate

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"sujip/internal/fetch"
	"sujip/internal/model"
)

// timedBytes is how much of a file must come within each `network.page_timeout`.
const timedBytes = 1 << 20

// ErrDownloadBroke is what a File's body gives when it cannot be read to its end. Download returns the real fault.
var ErrDownloadBroke = errors.New("the download broke off")

// Download is a file to fetch. It is streamed, so it takes nothing of `network.memory`.
type Download struct {
	fetch.Request
	Referer string // the page that links to it
	MaxSize int64
	// Save is called with each attempt's reply. It must keep nothing unless it has read the body to its end.
	Save func(File) error
}

// File is a download that has begun.
type File struct {
	URL    *url.URL // after redirects
	Header http.Header
	Body   io.Reader
}

// Download fetches a file under the same rules as a page. Its errors are those of Fetch, and Save's own.
func (s *Session) Download(ctx context.Context, d Download) error {
	c, err := s.newCall(d.Request)
	if err != nil {
		return err
	}
	c.download = &d
	reply, err := s.follow(ctx, c)
	reply.Release()
	return err
}

// addDownloadHeaders names the page. Its query may hold a key, and so stays where secrets may go.
func (c *call) addDownloadHeaders(req *http.Request) {
	if c.download == nil {
		return
	}
	req.Header.Set("Accept-Encoding", "identity")
	page, err := url.Parse(c.download.Referer)
	if err != nil || page.Host == "" {
		return
	}
	if page.User, page.Fragment = nil, ""; !c.trusted() {
		if page.RawQuery = ""; c.insecure() || c.credentials.AppearIn(page.String()) {
			page.Path, page.RawPath = "/", ""
		}
	}
	req.Header.Set("Referer", page.String())
}

// saveBody hands a reply's body to the download's Save.
func (g *Gate) saveBody(c *call, r *result, resp *http.Response, wire *timeouts) *model.Fault {
	body := &fileBody{wire: wire, limit: c.download.MaxSize}
	if resp.ContentLength > body.limit {
		return body.tooLarge()
	}
	// A server that was asked for no coding may use one all the same. A name that is no coding is passed over, as browsers do.
	var err error
	switch coding := strings.ToLower(strings.TrimSpace(resp.Header.Get("Content-Encoding"))); {
	case (coding == "gzip" || coding == "x-gzip") && !strings.HasSuffix(c.url.Path, "gz"):
		body.decoded, err = gzip.NewReader(wire)
	case coding == "deflate":
		body.decoded, err = zlib.NewReader(wire)
	case coding == "br":
		body.decoded = brotli.NewReader(wire)
	case coding == "zstd":
		body.decoded, err = zstd.NewReader(wire, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(zstdWindow))
	default:
		body.decoded = wire
	}
	if body.err = err; err == nil {
		wire.pause()
		err = c.download.Save(File{URL: c.url.URL, Header: resp.Header, Body: bufio.NewReaderSize(body, 64<<10)})
	}
	if r.saved = body.size; body.err != nil {
		return g.transportFault(wire.ctx, body.err)
	} else if err != nil {
		return model.AsFault(err, model.Files)
	}
	return nil
}

// fileBody bounds a download. Its timeouts only run while it reads, since the time between is the store's.
type fileBody struct {
	wire        *timeouts
	decoded     io.Reader
	size, limit int64
	err         error
}

func (b *fileBody) Read(p []byte) (int, error) {
	if b.err != nil {
		return 0, ErrDownloadBroke
	}
	b.wire.resume()
	n, err := b.decoded.Read(p)
	b.wire.pause()
	before := b.size
	if b.size += int64(n); b.size/timedBytes > before/timedBytes {
		b.wire.left = b.wire.allowed
	}
	if b.size > b.limit {
		err = b.tooLarge()
	}
	if err != nil && err != io.EOF { //nolint:errorlint // a reader's end is never wrapped
		b.err = err
		return 0, ErrDownloadBroke
	}
	return n, err
}

func (b *fileBody) tooLarge() *model.Fault {
	return model.Faultf(model.TooLarge, "the file is larger than %s: if that is expected, raise `files.max_size`", size(b.limit))
}
