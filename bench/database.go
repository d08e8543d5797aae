package main

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	_ "github.com/jackc/pgx/v5/stdlib"
)

// serverVariable names the URL of a PostgreSQL database in which the bench may make schemas.
const serverVariable = "SUJIP_BENCH_DATABASE"

// onEachDatabase does a work on SQLite, and then on the server if there is one.
func onEachDatabase(work func(*bench, context.Context) error) func(*bench, context.Context) error {
	return func(b *bench, ctx context.Context) error {
		if err := work(b, ctx); err != nil {
			return err
		}
		if b.server = os.Getenv(serverVariable); b.server == "" {
			fmt.Printf("  not on PostgreSQL: %s is not set\n", serverVariable)
			return nil
		}
		defer func() { b.server = "" }()
		return work(b, ctx)
	}
}

func (b *bench) databaseName() string {
	if b.server != "" {
		return "PostgreSQL"
	}
	return "SQLite"
}

// schema is an empty part of the server's database.
type schema struct{ name, url string }

func newSchema(server string) (*schema, error) {
	address, err := url.Parse(server)
	if err != nil {
		return nil, fmt.Errorf("%s is no URL", serverVariable)
	}
	s, query := &schema{name: "bench_" + strings.ToLower(rand.Text()[:8])}, address.Query()
	query.Set("search_path", s.name)
	address.RawQuery = query.Encode()
	s.url = address.String()
	db, err := sql.Open("pgx", s.url)
	if err != nil {
		return nil, err
	}
	_, err = db.Exec("CREATE SCHEMA " + s.name)
	return s, errors.Join(err, db.Close())
}

// drop takes one table at a time, since a transaction cannot lock thousands.
func (s *schema) drop() error {
	db, err := sql.Open("pgx", s.url)
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.Exec(`DO $$ DECLARE t text; BEGIN FOR t IN SELECT tablename FROM pg_tables WHERE schemaname = '` + s.name + `'
		LOOP EXECUTE format('DROP TABLE %I CASCADE', t); COMMIT; END LOOP; END $$`)
	if err == nil {
		_, err = db.Exec("DROP SCHEMA " + s.name + " CASCADE")
	}
	return err
}

// connect opens a project's database. Statements name their parameters as $1, which both kinds take.
func (p *project) connect() (*sql.DB, error) {
	if p.schema != nil {
		return sql.Open("pgx", p.schema.url)
	}
	return sql.Open("sqlite", p.database()+"?_pragma=cache_size(-500000)&_pragma=synchronous(OFF)")
}
