package store

import (
	"crypto/tls"
	"encoding/pem"
	"io"
	"net"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"sujip/internal/testkit"
)

func TestWhichAddressesArePublic(t *testing.T) {
	for text, want := range map[string]bool{
		"8.8.8.8": true, "172.32.0.1": true, "100.128.0.1": true, "::ffff:8.8.8.8": true, "2606:4700::1": true, "64:ff9b::808:808": true,
		"127.0.0.1": false, "10.1.2.3": false, "172.31.255.255": false, "192.168.0.1": false, "100.64.0.1": false, "169.254.1.1": false,
		"::1": false, "fd00::1": false, "fe80::1%eth0": false, "::ffff:10.0.0.1": false, "::ffff:100.64.0.1": false, "0.0.0.0": false,
	} {
		same(t, text, isPublic(netip.MustParseAddr(text)), want)
	}
}

// ping connects to a loopback server, whose address counts as public or not.
func ping(t *testing.T, database string, public bool) error {
	t.Helper()
	at := got(parseAddress(database))
	at.isPublic = func(netip.Addr) bool { return public }
	open := map[string]func(address) (pools, error){"postgres": openPostgres, "mysql": openMySQL, "sqlserver": openSQLServer}[at.Scheme]
	s := Store{pools: got(open(at))}
	defer s.Close()
	if err := s.reader.PingContext(t.Context()); err != nil {
		return got(dialectOf(database)).fault(err)
	}
	return nil
}

func TestAPublicServerWithoutTLSIsRefusedUnlessTheURLAllowsIt(t *testing.T) {
	for option, server := range map[string]*testkit.Database{"sslmode=prefer": testkit.Postgres(t), "ssl-mode=preferred": testkit.MariaDB(t)} {
		database, _, _ := strings.Cut(server.Fresh(t), "?")
		must(t, ping(t, database, false))
		err := ping(t, database, true)
		refused(t, err, "needs verified TLS")
		refused(t, err, string(noTLS))
		must(t, ping(t, database+"?"+option, true))
	}
	refused(t, ping(t, testkit.MariaDB(t).Fresh(t)+"?useSSL=true", false), string(noTLS))
}

// mockServer serves each connection in turn, until the test ends.
func mockServer(t *testing.T, serve func(net.Conn)) string {
	listener := got(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for socket, err := listener.Accept(); err == nil; socket, err = listener.Accept() {
			serve(socket)
			_ = socket.Close()
		}
	}()
	return listener.Addr().String()
}

// askForPassword is a PostgreSQL server that asks for the password as it is, as one does that checks it by LDAP, and then refuses it.
func askForPassword(secure *tls.Config, heard chan<- string) func(net.Conn) {
	return func(socket net.Conn) {
		backend := pgproto3.NewBackend(socket, socket)
		message, err := backend.ReceiveStartupMessage()
		if _, ok := message.(*pgproto3.SSLRequest); ok {
			if secure == nil {
				_, _ = io.WriteString(socket, "N")
				return
			}
			_, _ = io.WriteString(socket, "S")
			socket = tls.Server(socket, secure)
			backend = pgproto3.NewBackend(socket, socket)
			_, err = backend.ReceiveStartupMessage()
		}
		if backend.Send(&pgproto3.AuthenticationCleartextPassword{}); err != nil || backend.Flush() != nil {
			return
		}
		reply, _ := backend.Receive()
		if password, ok := reply.(*pgproto3.PasswordMessage); ok {
			heard <- password.Password
		}
		backend.Send(&pgproto3.ErrorResponse{Severity: "FATAL", Code: "28P01"})
		_ = backend.Flush()
	}
}

func TestWhenPostgreSQLIsGivenThePassword(t *testing.T) {
	certified := httptest.NewTLSServer(nil)
	certified.Close()
	ca := filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certified.Certificate().Raw}), 0o600))
	heard := make(chan string, 4)
	plain := mockServer(t, askForPassword(nil, heard))
	secure := mockServer(t, askForPassword(&tls.Config{Certificates: certified.TLS.Certificates}, heard))
	for _, c := range []struct {
		server, options string
		public          bool
		want            errorKind // badLogin where the password was sent
	}{
		{plain, "", false, clearPassword},
		{plain, "sslmode=prefer", true, clearPassword},
		{plain, "", true, noTLS},
		{plain, "sslmode=disable", true, badLogin},
		{plain, "require_auth=password", false, badLogin},
		{secure, "", false, badLogin},
		{secure, "", true, untrusted},
		{secure, "sslrootcert=" + url.QueryEscape(ca), true, badLogin},
		{secure, "sslmode=require", true, badLogin},
	} {
		refused(t, ping(t, "postgres://u:s3cr3t@"+c.server+"/app?"+c.options, c.public), string(c.want))
		if sent := len(heard) > 0; sent != (c.want == badLogin) {
			t.Errorf("%+v: the password was sent: %v", c, sent)
		}
		for len(heard) > 0 {
			<-heard
		}
	}
}

func TestSQLServerIsGivenNoLoginWithoutTLS(t *testing.T) {
	logins := make(chan bool, 4)
	server := mockServer(t, func(socket net.Conn) {
		packet := make([]byte, 4096)
		_, _ = socket.Read(packet)
		// By MS-TDS, a reply to PRELOGIN whose one option is ENCRYPTION, with the value ENCRYPT_NOT_SUP.
		_, _ = socket.Write([]byte{4, 1, 0, 15, 0, 0, 1, 0, 1, 0, 6, 0, 1, 0xff, 2})
		n, _ := socket.Read(packet)
		logins <- n > 0
	})
	database := "sqlserver://u:s3cr3t@" + server + "?database=app"
	for _, public := range []bool{false, true} {
		refused(t, ping(t, database, public), string(noTLS))
		same(t, "a login by default", <-logins, false)
	}
	_ = ping(t, database+"&encrypt=disable", true)
	same(t, "a login that the URL asks for", <-logins, true)
}

func TestTheOptionsOfLibpqAreUnderstood(t *testing.T) {
	at := got(url.Parse(testkit.Postgres(t).Fresh(t)))
	at.Host = "db.invalid:" + at.Port()
	f := openFixture(t, at.String()+"&hostaddr=127.0.0.1&keepalives=1&keepalives_idle=30&keepalives_interval=5&keepalives_count=3"+
		"&gssencmode=disable&sslcompression=0&ssl_min_protocol_version=TLSv1.2&tcp_user_timeout=9000&fallback_application_name=mine")
	f.has("SHOW application_name", "mine")
}

func TestNothingOfOursStaysOnAPoolersConnection(t *testing.T) {
	database := testkit.PgBouncer(t).Fresh(t)
	other := testkit.Connect(t, database+"&default_query_exec_mode=simple_protocol")
	got(other.Exec("CREATE SCHEMA own"))
	f := openFixture(t, database+"&search_path=own")
	f.add(planOf("title text"), 0, titles("a")...)
	f.write(func(tx *Tx) error {
		must(t, tx.AfterSQL(t.Context(), []string{"CREATE TEMP TABLE shop AS SELECT 'shadow' AS title",
			"SET search_path = pg_catalog; SET statement_timeout = 77000; SELECT pg_advisory_lock(5)"}, "shop", 0))
		return tx.do(t.Context(), "UPDATE shop SET title = 'b'")
	})
	var seen string
	must(t, other.QueryRow(`SELECT concat_ws('|', (SELECT title FROM own.shop), to_regclass('shop'), to_regclass('public.sujip_runs'),
		current_setting('statement_timeout'), current_schema(), (SELECT COUNT(*) FROM pg_locks WHERE locktype = 'advisory' AND objid = 5))`).Scan(&seen))
	same(t, "what the next client sees", seen, "b|0|public|0")
	f.has("SELECT title FROM shop", "b")
	same(t, "tables", got(f.TableNames(t.Context())), []string{"shop"})
}
