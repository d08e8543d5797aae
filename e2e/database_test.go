package e2e

import (
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

// The statement is the one in docs/databases.md.
func TestAUsersOwnTablesAreFedByForeignKey(t *testing.T) {
	testkit.EachServer(t, func(t *testing.T, server *testkit.Database) {
		database, p, site := server.Fresh(t), newProject(t), testkit.NewSite(t)
		db := testkit.Connect(t, database)
		execAll(t, db,
			"CREATE TABLE companies (id INT PRIMARY KEY, press_url VARCHAR(200))",
			"CREATE TABLE news (company_id INT NOT NULL, title VARCHAR(200), url VARCHAR(200), FOREIGN KEY (company_id) REFERENCES companies (id))",
			"INSERT INTO companies VALUES (7, '"+site.URL+"/')",
		)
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
		sameAnswer(t, db, "SELECT COUNT(*) FROM news WHERE company_id = 7", "3")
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

func execAll(t *testing.T, db *sql.DB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		if _, err := db.Exec(statement); err != nil {
			t.Fatal(err)
		}
	}
}

func sameAnswer(t *testing.T, db *sql.DB, query, want string) {
	t.Helper()
	var got string
	if err := db.QueryRow(query).Scan(&got); err != nil {
		t.Fatal(err)
	}
	same(t, query, got, want)
}

// Markup is the worst case, since JSON may write each < as six bytes, and MariaDB takes 16 MB in a packet.
func TestALargeValueIsAddedChangedAndRemovedOnMariaDB(t *testing.T) {
	database, p, site := testkit.MariaDB(t).Fresh(t), newProject(t), testkit.NewSite(t)
	db := testkit.Connect(t, database)
	p.config(`database: DATABASE
sources: [{name: big, url: "URL/", format: json, items: "@this", mode: snapshot, key: [id], fields: {id: id, body: body}}]`,
		"DATABASE", database, "URL", site.URL)
	for _, item := range [][2]string{{"1", "<b>a</b>"}, {"1", "<b>b</b>"}, {"2", "<i>c</i>"}} {
		site.Page("/", `[{"id": `+item[0]+`, "body": "`+strings.Repeat(item[1], 750_000)+`"}]`)
		p.run(model.OK)
		sameAnswer(t, db, "SELECT GROUP_CONCAT(id, LEFT(body, 8), LENGTH(body)) FROM big", item[0]+item[1]+"6000000")
	}
}

func TestWhatOthersDoToATable(t *testing.T) {
	database, p, site := testkit.MariaDB(t).Fresh(t), newProject(t), testkit.NewSite(t)
	db := testkit.Connect(t, database)
	price := "12"
	var mu sync.Mutex
	site.Handle("/", func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		w.Header().Set("ETag", `"`+price+`"`)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(`[{"id": 1, "title": "mug", "price": `+price+`}]`))
	})
	configure := func(mode, more string) {
		p.config(`database: DATABASE
sources: [{name: shop, url: "URL/", format: json, items: "@this", mode: MODE, key: [id],
  fields: {id: id, title: title, price: {select: price, type: price}MORE}}]`, "DATABASE", database, "URL", site.URL, "MODE", mode, "MORE", more)
	}
	for _, mode := range []string{"new", "upsert"} {
		configure(mode, "")
		before := p.run(model.OK)
		execAll(t, db, "ALTER TABLE shop DROP COLUMN title", "TRUNCATE sujip_runs")
		same(t, "the next run's number", p.run(model.OK).ID, before.ID+1)
		sameAnswer(t, db, "SELECT CONCAT_WS('|', _id, title) FROM shop", "1|mug")
	}

	execAll(t, db, "ALTER TABLE shop MODIFY price INT")
	mu.Lock()
	price = "12.5"
	mu.Unlock()
	contains(t, fmt.Sprint(p.run(model.Failed).Problems), "column `price` of table `shop` was changed to int")
	execAll(t, db, "ALTER TABLE shop MODIFY price DECIMAL(35, 0)")

	// Neither more places nor a new column can be had while this transaction is open.
	holder, err := db.Begin()
	if err == nil {
		err = holder.QueryRow("SELECT COUNT(*) FROM shop").Scan(new(int))
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, more := range []string{"", ", name: title"} {
		configure("upsert", more)
		same(t, "the reason", p.run(model.Failed, "--timeout", "1s").Reason, model.Timeout)
	}
	_ = holder.Rollback()
	p.run(model.OK)
	sameAnswer(t, db, "SELECT CONCAT_WS('|', _id, name, price) FROM shop", "1|mug|12.50")
}
