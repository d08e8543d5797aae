package testkit

import (
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	_ "github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib"
	_ "github.com/microsoft/go-mssqldb"
)

// Database is a database server.
type Database struct {
	*daemon
	url url.URL // of a user who may create databases
}

// EachDatabase runs a test once for each kind of database. Each call of fresh gives the
// `database` setting of a new, empty one. The servers are shared by all tests of a package.
//
// SUJIP_TEST_DATABASE adds a server that is already running, such as SQL Server: its
// value is the URL of a user who may create and drop databases.
func EachDatabase(t *testing.T, test func(t *testing.T, fresh func(*testing.T) string)) {
	t.Run("sqlite", func(t *testing.T) {
		test(t, func(t *testing.T) string { return filepath.Join(t.TempDir(), "sujip.db") })
	})
	EachServer(t, func(t *testing.T, server *Database) {
		test(t, func(t *testing.T) string { return server.Fresh(t) })
	})
}

// EachDatabaseAndPooler is EachDatabase, and PostgreSQL again behind PgBouncer.
func EachDatabaseAndPooler(t *testing.T, test func(t *testing.T, fresh func(*testing.T) string)) {
	EachDatabase(t, test)
	t.Run("pgbouncer", func(t *testing.T) {
		pooler := PgBouncer(t)
		test(t, func(t *testing.T) string { return pooler.Fresh(t) })
	})
}

// EachServer is EachDatabase for the servers alone.
func EachServer(t *testing.T, test func(t *testing.T, server *Database)) {
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
	t.Run("mariadb", func(t *testing.T) { test(t, MariaDB(t)) })
	if text := os.Getenv("SUJIP_TEST_DATABASE"); text != "" {
		t.Run("given", func(t *testing.T) {
			given, err := url.Parse(text)
			if err != nil {
				t.Fatal("SUJIP_TEST_DATABASE is not a URL")
			}
			test(t, &Database{url: *given})
		})
	}
}

var shared struct {
	sync.Mutex
	postgres, mariadb, pgbouncer *Database
}

func share(t testing.TB, server **Database, start func(testing.TB) *Database) *Database {
	shared.Lock()
	defer shared.Unlock()
	if *server == nil {
		*server = start(t)
	}
	return *server
}

// Postgres returns the PostgreSQL server that a package's tests share.
func Postgres(t testing.TB) *Database { return share(t, &shared.postgres, startPostgres) }

// MariaDB returns the MariaDB server that a package's tests share.
func MariaDB(t testing.TB) *Database { return share(t, &shared.mariadb, startMariaDB) }

// PgBouncer returns a pooler in transaction mode, in front of the shared PostgreSQL server.
func PgBouncer(t testing.TB) *Database {
	server := Postgres(t)
	return share(t, &shared.pgbouncer, func(t testing.TB) *Database { return startPgBouncer(t, server) })
}

// OwnPostgres starts a PostgreSQL server that the test may Stop and Start.
func OwnPostgres(t testing.TB) *Database { return own(t, startPostgres(t)) }

// OwnMariaDB starts a MariaDB server that the test may Stop and Start.
func OwnMariaDB(t testing.TB) *Database { return own(t, startMariaDB(t)) }

func own(t testing.TB, server *Database) *Database {
	t.Cleanup(server.remove)
	return server
}

// The servers are set to Seoul's time, and MariaDB to latin1, blindness to case and lax checks: sujip must depend on none of that.

func startPostgres(t testing.TB) *Database {
	t.Helper()
	initdb, postgres := Program(t, "initdb"), Program(t, "postgres")
	d := &Database{daemon: newDaemon(t, "QUIT")}
	var as []string
	if os.Geteuid() == 0 {
		d.run(t, "chown", "postgres", d.folder)
		as = []string{Program(t, "setpriv"), "--reuid=postgres", "--regid=postgres", "--clear-groups"}
	}
	d.run(t, append(as, initdb, "-D", d.path("data"), "-A", "trust", "-U", "postgres", "-E", "UTF8", "--no-locale", "--no-sync")...)
	rules := "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
	if err := os.WriteFile(d.path("data/pg_hba.conf"), []byte(rules), 0o600); err != nil {
		t.Fatal(err)
	}
	d.args = append(as, postgres, "-D", d.path("data"), "-h", "127.0.0.1", "-p", d.port, "-k", d.folder, "-F", "-c", "timezone=Asia/Seoul")
	d.url = url.URL{Scheme: "postgres", User: url.User("postgres"), Host: "127.0.0.1:" + d.port, Path: "/postgres", RawQuery: "sslmode=disable"}
	d.Start(t)
	return d
}

func startPgBouncer(t testing.TB, server *Database) *Database {
	t.Helper()
	pgbouncer := Program(t, "pgbouncer")
	d := &Database{daemon: newDaemon(t, "KILL"), url: server.url}
	// Idle connections to the server close soon, since every test has a database, and so a pool, of its own.
	settings := "[databases]\n* = host=127.0.0.1 port=" + server.port + " user=postgres\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = " +
		d.port + "\nunix_socket_dir =\nauth_type = any\npool_mode = transaction\nserver_idle_timeout = 2\n"
	if err := os.WriteFile(d.path("pgbouncer.ini"), []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	d.args = []string{pgbouncer, d.path("pgbouncer.ini")}
	if os.Geteuid() == 0 {
		d.run(t, "chown", "-R", "postgres", d.folder)
		d.args = append(d.args, "--user=postgres")
	}
	d.url.Host = "127.0.0.1:" + d.port
	d.Start(t)
	return d
}

func startMariaDB(t testing.TB) *Database {
	t.Helper()
	install, mariadbd := Program(t, "mariadb-install-db"), Program(t, "mariadbd")
	d := &Database{daemon: newDaemon(t, "KILL")}
	// A server that starts deletes the temporary tables that it finds, which in a shared folder are another server's.
	common := []string{"--no-defaults", "--datadir=" + d.path("data"), "--tmpdir=" + d.folder, "--skip-name-resolve", "--innodb-log-file-size=32M",
		"--innodb-flush-log-at-trx-commit=2", "--innodb-file-per-table=0", "--debug-no-sync"}
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	d.run(t, append(append([]string{install}, common...), "--auth-root-authentication-method=normal", "--skip-test-db")...)
	d.args = append(append([]string{mariadbd}, common...), "--bind-address=127.0.0.1", "--port="+d.port, "--socket="+d.path("socket"),
		"--character-set-server=latin1", "--sql-mode=", "--default-time-zone=+09:00")
	d.url = url.URL{Scheme: "mysql", User: url.User("root"), Host: "127.0.0.1:" + d.port}
	d.Start(t)
	return d
}

// Start starts a server again after Stop, on the same port, and waits for it.
func (d *Database) Start(t testing.TB) {
	t.Helper()
	db := Connect(t, d.url.String())
	defer db.Close()
	d.start(t, db.Ping)
}

// Fresh creates an empty database for the test, and returns its URL.
func (d *Database) Fresh(t testing.TB) string {
	t.Helper()
	name, at := "sujip_test_"+strings.ToLower(rand.Text()[:10]), d.url
	if err := d.exec(t, "CREATE DATABASE "+name); err != nil {
		t.Fatal(err)
	}
	if d.daemon == nil {
		t.Cleanup(func() { _ = d.exec(t, "DROP DATABASE "+name) })
	}
	if at.Scheme == "sqlserver" {
		options := at.Query()
		options.Set("database", name)
		at.RawQuery = options.Encode()
	} else {
		at.Path = "/" + name
	}
	return at.String()
}

func (d *Database) exec(t testing.TB, statement string) error {
	db := Connect(t, d.url.String())
	defer db.Close()
	_, err := db.Exec(statement)
	return err
}

// Connect opens a server's URL as another program would, with none of sujip's settings.
func Connect(t testing.TB, database string) *sql.DB {
	t.Helper()
	at, err := url.Parse(database)
	if err != nil {
		t.Fatal(err)
	}
	driver := "pgx"
	switch at.Scheme {
	case "sqlserver":
		driver = "sqlserver"
	case "mysql", "mariadb":
		password, _ := at.User.Password()
		driver, database = "mysql", at.User.Username()+":"+password+"@tcp("+at.Host+")/"+strings.TrimPrefix(at.Path, "/")
	}
	db, err := sql.Open(driver, database)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}
