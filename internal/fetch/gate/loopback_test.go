package gate

import (
	"encoding/pem"
	"io"
	"log"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"sujip/internal/config"
	"sujip/internal/fetch"
	"sujip/internal/model"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func loopbackSession(tb testing.TB, caFile string) *Session {
	g, err := New(Options{Network: config.Network{Allow: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("::1/128")}, CAFile: caFile, Retries: 3}})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(g.Close)
	return g.Session(SessionOptions{})
}

func writeFile(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCertificates(t *testing.T) {
	site := httptest.NewUnstartedServer(ok("page"))
	site.EnableHTTP2, site.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	site.StartTLS()
	defer site.Close()
	plain := httptest.NewServer(ok("page"))
	defer plain.Close()

	wary := loopbackSession(t, "")
	refused(t, wary, site.URL, model.TLS, "`network.ca_file`")
	same(t, "tries", wary.Requests(), 1)

	trusting := loopbackSession(t, writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: site.Certificate().Raw})))
	same(t, "body", string(get(t, trusting, site.URL).Body), "page")
	refused(t, trusting, strings.Replace(site.URL, "127.0.0.1", "localhost", 1), model.TLS, "another host name")
	refused(t, trusting, strings.Replace(plain.URL, "http:", "https:", 1), model.TLS, "http://")
}

func TestUnusableCAFile(t *testing.T) {
	for _, path := range []string{writeFile(t, []byte("not a certificate")), filepath.Join(t.TempDir(), "missing.pem")} {
		if _, err := New(Options{Network: config.Network{CAFile: path}}); err == nil || !strings.Contains(err.Error(), "network.ca_file") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestZeroOptionsRefuseLoopback(t *testing.T) {
	site := httptest.NewServer(ok("page"))
	defer site.Close()
	g, err := New(Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer g.Close()
	refused(t, g.Session(SessionOptions{}), site.URL, model.AddressDenied, "`network.allow`")
}

// BenchmarkFetch fetches a 50 KB page over loopback. The figures include the server's share.
func BenchmarkFetch(b *testing.B) {
	text := rows(2250)
	for _, coding := range []string{"plain", "gzip", "br", "zstd"} {
		b.Run(coding, func(b *testing.B) {
			handler := ok(text, "Content-Length", strconv.Itoa(len(text)))
			if coding != "plain" {
				handler = ok(pack(coding, text), "Content-Encoding", coding)
			}
			site := httptest.NewServer(handler)
			defer site.Close()
			s := loopbackSession(b, "")
			b.ReportAllocs()
			for b.Loop() {
				if _, err := fetch.Page(b.Context(), s, fetch.Request{URL: site.URL}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
