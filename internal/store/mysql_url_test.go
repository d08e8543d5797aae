package store

import (
	"crypto/tls"
	"encoding/pem"
	"log/slog"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"testing"
)

func TestEachSSLModeChecksWhatItSays(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	server.StartTLS()
	defer server.Close()
	path := filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	ca := "ssl-ca=" + url.QueryEscape(path)

	// The certificate names 127.0.0.1, and not db.invalid.
	for rest, trusted := range map[string]bool{
		"db.invalid/app?ssl-mode=REQUIRED&charset=latin1":                         true,
		"db.invalid/app?" + ca:                                                    true,
		"db.invalid/app?ssl-mode=VERIFY_CA":                                       false,
		"db.invalid/app?ssl-mode=verify_identity&" + ca:                           false,
		"127.0.0.1/app?tls=true&" + ca:                                            true,
		"127.0.0.1/app?useSSL=true":                                               false,
		"127.0.0.1/app?useSSL=true&requireSSL=true&verifyServerCertificate=false": true,
		"127.0.0.1/app?useSSL=false&sslMode=VERIFY_IDENTITY":                      false,
		"127.0.0.1/app?tls=true":                                                  false,
	} {
		config, _, err := mysqlConfig(got(parseAddress("mysql://u@" + rest)))
		must(t, err)
		same(t, rest+" may do without TLS", config.AllowFallbackToPlaintext, false)
		connection, err := tls.Dial("tcp", server.Listener.Addr().String(), config.TLS)
		if same(t, rest, err == nil, trusted); err == nil {
			_ = connection.Close()
		} else {
			same(t, rest, mysql().diagnose(err), untrusted)
		}
	}
}
