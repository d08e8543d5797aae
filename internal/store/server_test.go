package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"sujip/internal/testkit"
)

const password = "s3cr3t/@:#?% word"

func refusedQuietly(t *testing.T, database string, want errorKind) {
	t.Helper()
	_, err := Open(t.Context(), database)
	if refused(t, err, string(want)); err != nil && strings.Contains(err.Error(), "s3cr3t") {
		t.Errorf("the password shows in %v", err)
	}
}

func TestEachUsualErrorHasItsAdvice(t *testing.T) {
	testkit.EachServer(t, func(t *testing.T, server *testkit.Database) {
		at := got(url.Parse(server.Fresh(t)))
		admin, user := testkit.Connect(t, at.String()), "u"+strings.ToLower(rand.Text()[:8])
		changed := func(change func(*url.URL)) string {
			other := *at
			change(&other)
			return other.String()
		}
		switch at.Scheme {
		case "postgres":
			got(admin.Exec("CREATE ROLE " + user + " LOGIN PASSWORD '" + password + "'"))
			refusedQuietly(t, at.String()+"&default_transaction_read_only=on", readOnly)
			refusedQuietly(t, at.String()+"&search_path=absent", "create the schema")
		case "mysql":
			got(admin.Exec("CREATE USER " + user + " IDENTIFIED BY '" + password + "'"))
			got(admin.Exec("GRANT SELECT ON " + at.Path[1:] + ".* TO " + user))
		default:
			t.Skip("making users is written for PostgreSQL and MySQL")
		}
		reader := changed(func(u *url.URL) { u.User = url.UserPassword(user, password) })
		refusedQuietly(t, changed(func(u *url.URL) { u.User = url.UserPassword(user, "s3cr3t") }), badLogin)
		refusedQuietly(t, changed(func(u *url.URL) { u.Path = "/absent" }), noDatabase)
		refusedQuietly(t, reader, denied)

		// A user who may only read finds nothing stored, and later what another has stored.
		_, err := OpenExisting(t.Context(), reader)
		same(t, "before the first run", errors.Is(err, ErrNoDatabase), true)
		openFixture(t, at.String()+"\n").add(planOf("title text"), 0, titles("a")...)
		if at.Scheme == "postgres" {
			got(admin.Exec("GRANT SELECT ON ALL TABLES IN SCHEMA public TO " + user))
		}
		f := openFixture(t, reader)
		f.has("SELECT title FROM shop", "a")
		same(t, "outage", OutageOf(f.Probe(t.Context())), ReadOnly)
	})
}

func TestAServerThatIsDownOrSilent(t *testing.T) {
	silent := got(net.Listen("tcp", "127.0.0.1:0"))
	defer silent.Close()
	closed := fmt.Sprint("127.0.0.1:", testkit.FreePort(t))
	for _, form := range []string{"postgres://u:s3cr3t@%s/app?connect_timeout=1", "mysql://u:s3cr3t@%s/app?connect_timeout=1",
		"sqlserver://u:s3cr3t@%s?database=app&connect_timeout=1"} {
		refusedQuietly(t, fmt.Sprintf(form, closed), down)
		refusedQuietly(t, fmt.Sprintf(form, silent.Addr()), down)
	}
}

func TestWrongURLs(t *testing.T) {
	for database, want := range map[string]errorKind{
		"postgres://u:s3cr3t/x@127.0.0.1/app":                    "percent-encode",
		"postgres://u@127.0.0.1/app?password=s3cr3t&sslmode=yes": "sslmode",
		"postgres://u:s3cr3t@127.0.0.1/app?max_connections=1":    "a number from 4",
		"postgres://u:s3cr3t@127.0.0.1/app?gssencmode=require":   "cannot do what `gssencmode`",
		"postgres://u:s3cr3t@127.0.0.1/app?keepalives_idle=soon": "must be a number",
		"mysql://u:s3cr3t@127.0.0.1":                             "names no database",
		"mysql://u:s3cr3t@127.0.0.1/app?sslmod=required":         "unknown option `sslmod`",
		"mysql://u:s3cr3t@127.0.0.1/app?ssl-mode=yes":            "must be disabled",
		"mysql://u:s3cr3t@127.0.0.1/app?ssl-ca=absent.pem":       "PEM certificates",
		"sqlserver://u:s3cr3t@127.0.0.1/app":                     "?database=NAME",
		"sqlserver://u:s3cr3t@127.0.0.1?database=a&encrypt=what": "correct the options",
		"oracle://u:s3cr3t@127.0.0.1/app":                        "must be a SQLite file",
	} {
		refusedQuietly(t, database, want)
	}
}

func TestAStoreOutlivesARestart(t *testing.T) {
	for name, start := range map[string]func(testing.TB) *testkit.Database{"postgres": testkit.OwnPostgres, "mariadb": testkit.OwnMariaDB} {
		t.Run(name, func(t *testing.T) {
			server := start(t)
			f, plan := openFixture(t, server.Fresh(t)), planOf("title text")
			f.add(plan, 0, titles("before")...)
			together(t, 4, func(int) error { return f.AddSource(t.Context(), "shop") })
			server.Stop()
			server.Start(t)
			must(t, f.Probe(t.Context()))
			f.add(plan, 1, titles("after")...)
			f.has("SELECT title FROM shop ORDER BY _id", "before after")

			server.Stop()
			_, err := f.SourceState(t.Context(), "shop")
			refused(t, err, string(down))
			err = f.Probe(t.Context())
			refused(t, err, string(down))
			same(t, "outage", OutageOf(err), Down)
			same(t, "unwell", f.Unavailable(t.Context(), err), true)
		})
	}
}

func TestTheLoserOfADeadlockGoesAgain(t *testing.T) {
	testkit.EachServer(t, func(t *testing.T, server *testkit.Database) {
		f, ctx, sources := openFixture(t, server.Fresh(t)), t.Context(), []string{"a", "b"}
		must(t, errors.Join(f.AddSource(ctx, "a"), f.AddSource(ctx, "b")))
		var tries atomic.Int32
		var both sync.WaitGroup
		both.Add(2)
		together(t, 2, func(n int) error {
			return f.Write(ctx, func(tx *Tx) error {
				const count = "UPDATE sujip_sources SET watermark = watermark + 1 WHERE source = ?"
				err := tx.do(ctx, count, sources[n])
				if tries.Add(1) <= 2 {
					both.Done()
					both.Wait()
				}
				return errors.Join(err, tx.do(ctx, count, sources[1-n]))
			})
		})
		same(t, "tries", tries.Load(), 3)
		f.has("SELECT watermark FROM sujip_sources", "2 2")
	})
}
