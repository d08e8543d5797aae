package gate

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"encoding/binary"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"sujip/internal/config"
	"sujip/internal/fetch"
	"sujip/internal/model"
	"sujip/internal/testkit"
)

// fetchWith gets a page through a gate that may reach 127.0.0.1, and to which every name is that address.
func fetchWith(t *testing.T, n config.Network, url string) (string, error) {
	t.Helper()
	n.Allow = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
	g, err := New(Options{Network: n, Resolve: func(context.Context, string) ([]netip.Addr, error) {
		return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer g.Close()
	page, err := fetch.Page(t.Context(), g.Session(SessionOptions{IgnoreRobots: true}), fetch.Request{URL: url})
	if err != nil {
		return "", err
	}
	return string(page.Body), nil
}

func serveTLS(t *testing.T, settings *tls.Config, handler http.Handler) (url, caFile string) {
	t.Helper()
	server := httptest.NewUnstartedServer(handler)
	server.TLS, server.Config.ErrorLog = settings, log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	caFile = filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	return server.URL, caFile
}

func TestLegacyTLSIsNamedOnlyWhereItHelps(t *testing.T) {
	for name, c := range map[string]struct {
		settings *tls.Config
		helps    bool
	}{
		"TLS 1.0":          {&tls.Config{MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS10}, true},
		"RSA key exchange": {&tls.Config{MaxVersion: tls.VersionTLS12, CipherSuites: []uint16{tls.TLS_RSA_WITH_AES_128_CBC_SHA}}, true},
		"RC4":              {&tls.Config{MaxVersion: tls.VersionTLS12, CipherSuites: []uint16{tls.TLS_RSA_WITH_RC4_128_SHA}}, false},
		"a client's proof": {&tls.Config{MaxVersion: tls.VersionTLS12, ClientAuth: tls.RequireAnyClientCert}, false},
	} {
		url, caFile := serveTLS(t, c.settings, testkit.Body("old"))
		n := config.Network{CAFile: caFile, Hosts: map[string]config.Host{"other.example": {LegacyTLS: true}}}
		_, err := fetchWith(t, n, url)
		if fault, ok := errors.AsType[*model.Fault](err); !ok || fault.Reason != model.TLS || strings.Contains(fault.Message, "legacy_tls") != c.helps {
			t.Errorf("%s: %v", name, err)
		}
		n.Hosts["127.0.0.1"] = config.Host{LegacyTLS: true}
		if body, err := fetchWith(t, n, url); (body == "old") != c.helps {
			t.Errorf("%s with legacy_tls: %q, %v", name, body, err)
		}
		n.CAFile = ""
		if _, err := fetchWith(t, n, url); err == nil {
			t.Errorf("%s: the certificate was not checked", name)
		}
	}
}

func TestHeaderLinesThatBrowsersForgive(t *testing.T) {
	for head, readable := range map[string]bool{
		"no colon here\r\nContent-Length: 2":                       true,
		" folded at once\r\nBad Name: x\r\nX-Nul: a\x00b\x01":      true,
		"한글: x\nContent-Length : 2, 2":                             true,
		"Content-Length: two\r\nTransfer-Encoding: identity":       true,
		"Transfer-Encoding: chunked\r\nTransfer-Encoding: Chunked": true,
		"Content-Length: 2\r\nContent-Length: 1":                   false,
		"Content-Length: 3\r\nno colon here":                       false,
		"Transfer-Encoding: compress":                              false,
	} {
		body := "hi"
		if strings.Contains(head, "chunked") {
			body = "2\r\nhi\r\n0\r\n\r\n"
		}
		raw := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
				fmt.Fprintf(conn, "HTTP/1.1 103 Early Hints\r\nodd\r\n\r\nHTTP/1.1 200 OK\r\n%s\r\n\r\n%s", head, body)
				conn.Close()
			}
		})
		secure, caFile := serveTLS(t, nil, raw)
		for _, url := range []string{secure, testkit.NewSite(t).Handle("/", raw).URL} {
			if got, err := fetchWith(t, config.Network{CAFile: caFile}, url); readable && got != "hi" || !readable && err == nil {
				t.Errorf("%q at %s: %q, %v", head, url, got, err)
			}
		}
	}
}

type readerConn struct {
	net.Conn
	from io.Reader
}

func (c readerConn) Read(p []byte) (int, error) { return c.from.Read(p) }

func FuzzForgivingConnKeepsTheBody(f *testing.F) {
	f.Add("odd\r\nContent-Length: 5", "HTTP/1.1 200 OK\r\nodd\r\n\r\n\x00")
	f.Add(" a\n\tb\nTransfer-Encoding: chunked, chunked", "\r\n\r\n")
	f.Fuzz(func(t *testing.T, lines, body string) {
		head := "HTTP/1.1 200 OK\r\n" + lines + "\r\n\r\n"
		if headEnd([]byte(head)) != len(head) || len(head) > 4096 {
			return
		}
		for _, from := range []io.Reader{strings.NewReader(head + body), iotest.DataErrReader(iotest.OneByteReader(strings.NewReader(head + body)))} {
			conn := &forgivingConn{Conn: readerConn{from: from}}
			expectHead(conn)
			got, err := io.ReadAll(conn)
			if end := headEnd(got); err != nil || end < 0 || string(got[end:]) != body {
				t.Errorf("got %q, %v", got, err)
			}
		}
	})
}

func TestAPromptRefreshIsARedirect(t *testing.T) {
	meta := func(content string) string { return `<meta http-equiv="Refresh" content="` + content + `">` }
	for page, followed := range map[string]bool{
		meta("0; URL='/new'"):                                    true,
		meta("3;url=new") + "Moved":                              true,
		meta("5;url=/new") + strings.Repeat("An article. ", 100): false,
		meta("600;url=/new"):                                     false,
		meta("0"):                                                false,
		meta("0;url=/"):                                          false,
		meta("0;url=javascript:go()"):                            false,
		"<noscript>" + meta("0;url=/new") + "</noscript>":        false,
		"<title>Just a moment...</title>" + meta("0;url=/new"):   false,
		`{"html": "<meta http-equiv=refresh content=0;/new>"}`:   false,
	} {
		site := testkit.NewSite(t).Page("/", page).Page("/new", "new")
		if got, err := fetchWith(t, config.Network{}, site.URL); err != nil || (got == "new") != followed {
			t.Errorf("%.80s: %.20q, %v", page, got, err)
		}
	}
	site := testkit.NewSite(t).Page("/a", meta("0;url=/b")).Page("/b", meta("0;url=/a")).Page("/out", meta("0;url=http://127.0.0.2:1/"))
	for path, reason := range map[string]model.Reason{"/a": model.TooManyRedirects, "/out": model.AddressDenied} {
		if _, err := fetchWith(t, config.Network{}, site.URL+path); err == nil || model.AsFault(err, "").Reason != reason {
			t.Errorf("%s: %v", path, err)
		}
	}
}

// relay joins a proxy's client to the one site that the test's proxies reach.
func relay(client net.Conn, buffered io.Reader, site string) {
	defer client.Close()
	if far, err := net.Dial("tcp", site); err == nil {
		go func() {
			_, _ = io.Copy(far, buffered)
			far.Close()
		}()
		_, _ = io.Copy(client, far)
	}
}

func serveSOCKS(t *testing.T, site string, asked chan<- string) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			in := bufio.NewReader(conn)
			take := func(n byte) []byte {
				data := make([]byte, n)
				_, _ = io.ReadFull(in, data)
				return data
			}
			take(take(2)[1])
			_, _ = conn.Write([]byte{5, 0})
			var host string
			if take(4)[3] == 1 {
				host = net.IP(take(4)).String()
			} else {
				host = string(take(take(1)[0]))
			}
			asked <- fmt.Sprint(host, ":", binary.BigEndian.Uint16(take(2)))
			_, _ = conn.Write(append([]byte{5, 0, 0, 1}, bytes.Repeat([]byte{0}, 6)...))
			go relay(conn, in, site)
		}
	}()
	return "socks5://" + listener.Addr().String()
}

func TestAProxyIsAskedForTheJudgedAddressOrTheName(t *testing.T) {
	url, caFile := serveTLS(t, nil, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Host) }))
	site, asked := strings.TrimPrefix(url, "https://"), make(chan string, 10)
	secureProxy, _ := serveTLS(t, nil, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.Host
		if conn, buffered, err := http.NewResponseController(w).Hijack(); err == nil {
			fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n")
			relay(conn, buffered, site)
		}
	}))
	for _, proxy := range []string{secureProxy, serveSOCKS(t, site, asked)} {
		for resolves, want := range map[bool]string{false: "127.0.0.1:443", true: "example.com:443"} {
			n := config.Network{CAFile: caFile, Proxy: config.Secret(proxy), ProxyResolves: resolves}
			if host, err := fetchWith(t, n, "https://example.com/"); host != "example.com" {
				t.Fatalf("%s: %q, %v", proxy, host, err)
			}
			if got := <-asked; got != want {
				t.Errorf("%s was asked for %s, want %s", proxy, got, want)
			}
		}
	}
}

func TestSomeHostsAreNeverLeftToAProxy(t *testing.T) {
	d := newDialer(Options{Network: config.Network{Proxy: "http://127.0.0.1:1", ProxyResolves: true}}, 0)
	for _, host := range []string{"localhost", "App.Localhost.", "10.0.0.1", "::1"} {
		if _, err := d.addresses(t.Context(), host); err == nil {
			t.Errorf("%s is allowed", host)
		}
	}
}
