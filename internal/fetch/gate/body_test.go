package gate

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"sujip/internal/model"
)

func pack(coding, text string) string {
	var out bytes.Buffer
	var w io.WriteCloser
	switch coding {
	case "gzip":
		w = gzip.NewWriter(&out)
	case "deflate":
		w = zlib.NewWriter(&out)
	case "bare":
		w, _ = flate.NewWriter(&out, 1)
	case "br":
		w = brotli.NewWriterLevel(&out, 1)
	case "zstd":
		w, _ = zstd.NewWriter(&out, zstd.WithEncoderConcurrency(1))
	}
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func rows(n int) string { return strings.Join(numbered("<li>%d번 상품</li>", n), "\n") }

func TestCodings(t *testing.T) {
	text := rows(2000)
	onWeb(t, func(t *testing.T, w *web) {
		s := w.session()
		var pages []*model.Page
		for i, c := range [][2]string{
			{"", text}, {"identity", text}, {"gzip", pack("gzip", text)}, {"X-Gzip", pack("gzip", text)},
			{"gzip", pack("gzip", text) + "\r\n"}, {"gzip", pack("gzip", text[:99]) + pack("gzip", text[99:])},
			{"deflate", pack("deflate", text)}, {"deflate", pack("bare", text)}, {"br", pack("br", text)}, {"zstd", pack("zstd", text)},
			{"gzip, br", pack("br", pack("gzip", text))}, {"", pack("gzip", text)}, {"zstd", pack("zstd", pack("gzip", text))},
		} {
			w.on(fmt.Sprint("/", i), ok(c[1], "Content-Encoding", c[0]))
			pages = append(pages, get(t, s, fmt.Sprint("http://a.example/", i)))
		}
		w.on("/other", ok(pack("gzip", strings.Repeat("x", len(text))), "Content-Encoding", "gzip"))
		get(t, s, "http://a.example/other")
		// Compared last, to show that no page shares a pooled buffer.
		for i, page := range pages {
			same(t, fmt.Sprint("case ", i), string(page.Body) == text, true)
		}
		w.on("/unknown", ok(text, "Content-Encoding", "lzma"))
		refused(t, s, "http://a.example/unknown", model.Unreadable, `"lzma"`)
		w.on("/mislabelled", ok(text, "Content-Encoding", "gzip"))
		refused(t, s, "http://a.example/mislabelled", model.Unreadable, "gzip")
	})
}

func TestAStreamCutAnywhereIsAnError(t *testing.T) {
	var d decoders
	text := rows(200)
	for _, coding := range []string{"gzip", "deflate", "br", "zstd"} {
		packed := []byte(pack(coding, text))
		for n := 1; n <= len(packed); n++ {
			var out bytes.Buffer
			if err := d.decode(&out, packed[:n], coding, 1<<20); (err == nil) != (n == len(packed)) || err == nil && out.String() != text {
				t.Fatalf("%s, %d of %d bytes: error %v", coding, n, len(packed), err)
			}
		}
	}
}

func TestACutBodyIsNoPage(t *testing.T) {
	raw := func(response string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n"+response)
			conn.Close()
		}
	}
	half := pack("gzip", rows(200))[:100]
	onWeb(t, func(t *testing.T, w *web) {
		w.on("/length", raw("Content-Length: 100\r\n\r\nhalf"))
		w.on("/chunks", raw("Transfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n"))
		w.on("/stream", raw("Content-Encoding: gzip\r\n\r\n"+half))
		w.on("/file.gz", ok(half))
		s := w.session()
		for _, path := range []string{"/length", "/chunks", "/stream"} {
			refused(t, s, "http://a.example"+path, model.Network, "tried 4 times")
		}
		refused(t, s, "http://a.example/file.gz", model.Unreadable, "cut short")
	})
}

func TestMaxBodyIsExact(t *testing.T) {
	const limit = 8 << 10
	for _, n := range []int{limit, limit + 1, 100 * limit} {
		text := strings.Repeat("x", n)
		answers := []http.HandlerFunc{ok(text), ok(text, "Content-Length", strconv.Itoa(n)), ok(pack("gzip", text)), ok(text, "Content-Encoding", "identity")}
		for _, coding := range []string{"gzip", "deflate", "br", "zstd"} {
			answers = append(answers, ok(pack(coding, text), "Content-Encoding", coding))
		}
		onWeb(t, func(t *testing.T, w *web) {
			w.options.Network.MaxBody = limit
			w.on("/p", answers...)
			s := w.session()
			for range answers {
				if n > limit {
					refused(t, s, "http://a.example/p", model.TooLarge, "8KB: if that is expected, raise `network.max_body`")
				} else {
					same(t, "length", len(get(t, s, "http://a.example/p").Body), n)
				}
			}
			same(t, "requests", len(w.seen("/p")), len(answers))
		})
	}
}
