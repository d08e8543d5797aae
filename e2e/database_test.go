package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

// The statement is the one in docs/databases.md.
func TestAUsersOwnTablesAreFedByForeignKey(t *testing.T) {
	testkit.EachServer(t, func(t *testing.T, server *testkit.Database) {
		database, p, site := server.Fresh(t), newProject(t), testkit.NewSite(t)
		db := testkit.Connect(t, database)
		for _, statement := range []string{
			"CREATE TABLE companies (id INT PRIMARY KEY, press_url VARCHAR(200))",
			"CREATE TABLE news (company_id INT NOT NULL, title VARCHAR(200), url VARCHAR(200), FOREIGN KEY (company_id) REFERENCES companies (id))",
			"INSERT INTO companies VALUES (7, '" + site.URL + "/')",
		} {
			if _, err := db.Exec(statement); err != nil {
				t.Fatal(err)
			}
		}
		p.config(`database: DATABASE
sources:
- {name: press, FIELDS, url_sql: "SELECT press_url AS url, press_url AS company FROM companies", after_sql: [
  "INSERT INTO news (company_id, title, url) SELECT c.id, p.title, p.url FROM press p LEFT JOIN companies c ON c.press_url = p.company
   WHERE p._source = :source AND p._first_run > :last_run"]}`, "DATABASE", database, "FIELDS", testkit.ShopFields)

		// A killed run frees its source at once, as it does on SQLite.
		site.Handle("/", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		doomed := p.start("run")
		testkit.Until(t, "the first request", func() bool { return len(site.Requests()) > 0 })
		p.run(model.Skipped)
		_ = doomed.Process.Kill()
		doomed.wait()

		for _, goods := range [][]int{{1, 2}, {1, 2, 3}} {
			site.Page("/", testkit.Shop(goods...))
			p.run(model.OK)
		}
		var rows int
		err := db.QueryRow("SELECT COUNT(*) FROM news WHERE company_id = 7").Scan(&rows)
		same(t, fmt.Sprint("rows ", err), rows, 3)
	})
}

func TestTheComposeConfigBecomesManifests(t *testing.T) {
	text, err := os.ReadFile(filepath.Join("..", "deploy", "config", "sujip.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	p := newProject(t)
	p.write("sujip.yaml", string(text))
	p.env = []string{"CONTACT=ops@example.org", "DB_PASSWORD=planted-1", "SUJIP_TOKEN=planted-22222222222222222"}
	got := p.sujip(0, "k8s", "--image", "sujip:1", "--workers", "2")
	contains(t, got.out, "${DB_PASSWORD}", "replicas: 2", "kind: Service")
	contains(t, got.err, "CONTACT, DB_PASSWORD, SUJIP_TOKEN")
	same(t, "a secret shows", strings.Contains(got.out+got.err, "planted"), false)
	p.sujip(2, "k8s")
}
