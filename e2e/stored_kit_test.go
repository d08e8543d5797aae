package e2e

import (
	"database/sql"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

// stored is a project whose sources read JSON into a database of some kind.
type stored struct {
	*project
	site     *testkit.Site
	database string
	db       *sql.DB
}

func eachStored(t *testing.T, test func(*testing.T, *stored)) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, fresh func(*testing.T) string) { test(t, newStored(t, fresh(t))) })
}

func onSQLite(t *testing.T) *stored {
	t.Parallel()
	return newStored(t, filepath.Join(t.TempDir(), "sujip.db"))
}

func newStored(t *testing.T, database string) *stored {
	s := &stored{project: newProject(t), site: testkit.NewSite(t)}
	s.use(database)
	return s
}

// use has later configs and queries go to a database.
func (s *stored) use(database string) {
	if s.database = database; strings.Contains(database, "://") {
		s.db = testkit.Connect(s.t, database)
		return
	}
	db, err := sql.Open("sqlite", database+"?_pragma=busy_timeout(30000)")
	if err != nil {
		s.t.Fatal(err)
	}
	s.db = db
	s.t.Cleanup(func() { _ = db.Close() })
}

func (s *stored) is(scheme string) bool { return strings.HasPrefix(s.database, scheme) }

// sources writes the config. Each source is the inside of a flow mapping, and reads /items unless it has a url.
func (s *stored) sources(sources ...string) {
	s.t.Helper()
	s.config(fmt.Sprintf("database: %q\ndefaults: {url: SITE/items, format: json, items: '@this'}\nsources:\n- {%s}\n",
		s.database, strings.Join(sources, "}\n- {")), "SITE", s.site.URL)
}

// serve lists items at a path. Each is the inside of a JSON object, with ' for ".
func (s *stored) serve(path string, items ...string) {
	body := strings.ReplaceAll("[{"+strings.Join(items, "}, {")+"}]", "'", `"`)
	s.site.Handle(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(body))
	})
}

func (s *stored) exec(statements ...string) {
	s.t.Helper()
	for _, statement := range statements {
		if _, err := s.db.Exec(statement); err != nil {
			s.t.Fatalf("%s: %v", statement, err)
		}
	}
}

// ask returns a query's rows with a space between them, and | between their values.
func (s *stored) ask(query string) string {
	s.t.Helper()
	rows, err := s.db.Query(query)
	if err != nil {
		s.t.Fatalf("%s: %v", query, err)
	}
	defer rows.Close()
	names, _ := rows.Columns()
	var lines []string
	for rows.Next() {
		cells, targets, texts := make([]sql.NullString, len(names)), make([]any, len(names)), make([]string, len(names))
		for i := range cells {
			targets[i] = &cells[i]
		}
		if err := rows.Scan(targets...); err != nil {
			s.t.Fatal(err)
		}
		for i, cell := range cells {
			texts[i] = cell.String
		}
		lines = append(lines, strings.Join(texts, "|"))
	}
	if err := rows.Err(); err != nil {
		s.t.Fatal(err)
	}
	return strings.Join(lines, " ")
}

func (s *stored) has(query, want string) {
	s.t.Helper()
	same(s.t, query, s.ask(query), want)
}

// collect runs one source, which must be ok, and requires its counts.
func (s *stored) collect(want model.Counts, args ...string) {
	s.t.Helper()
	same(s.t, "counts", s.run(model.OK, args...).Counts, want)
}

// refusedRun requires that a run fails, and names `migrate`.
func (s *stored) refusedRun(args ...string) string {
	s.t.Helper()
	message := s.run(model.Failed, args...).Problems[0].Message
	contains(s.t, message, "sujip migrate")
	return message
}

// everything returns all that users see of some tables.
func (s *stored) everything(tables ...string) string {
	s.t.Helper()
	text := ""
	for _, table := range tables {
		text += s.sujip(0, "export", table).out + s.sujip(0, "changes", table, "--json").out
	}
	return text
}

// migrate requires that the preview and the migration both succeed, and that nothing is left to do. It returns the preview.
func (s *stored) migrate(flags ...string) string {
	s.t.Helper()
	preview := s.sujip(0, append([]string{"migrate"}, flags...)...).out
	s.sujip(0, append([]string{"migrate", "--write"}, flags...)...)
	contains(s.t, s.sujip(0, "migrate").out, "in line with the config")
	return preview
}
