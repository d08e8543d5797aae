package e2e

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/testkit"
)

// Each folder testdata/formatN holds a database that a released sujip wrote, and is never edited.
// If a test here fails, users' databases would break too: mend the code, or add a migration.

// formatAddress is where the folders' site was. URLs are part of the stored keys, so it cannot move.
const formatAddress = "127.0.0.1:21871"

func eachFormat(t *testing.T, test func(t *testing.T, folder string)) {
	folders, _ := filepath.Glob(filepath.Join("testdata", "format*"))
	if len(folders) == 0 {
		t.Fatal("no formats")
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) { test(t, folder) })
	}
}

func formatProject(t *testing.T, folder string) *project {
	t.Helper()
	p := newProject(t)
	for _, name := range []string{"sujip.yaml", "sujip.db"} {
		p.write(name, fileText(t, folder, name))
	}
	return p
}

// formatSite serves a folder's site, with ETags.
func formatSite(t *testing.T, folder string) *testkit.Site {
	t.Helper()
	var listener net.Listener
	testkit.Until(t, formatAddress+" to be free", func() bool {
		var err error
		listener, err = net.Listen("tcp", formatAddress)
		return err == nil
	})
	site := new(testkit.Site).Handle("*", formatFiles(folder)).Handle("/robots.txt", formatFiles(folder))
	server := &http.Server{Handler: site, ReadHeaderTimeout: time.Minute}
	go server.Serve(listener) //nolint:errcheck // it ends with Close
	t.Cleanup(func() { _ = server.Close() })
	return site
}

func formatFiles(folder string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := os.ReadFile(filepath.Join(folder, "site", filepath.Clean("/"+r.URL.Path)))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(body)))
		http.ServeContent(w, r, r.URL.Path, time.Time{}, bytes.NewReader(body))
	}
}

// recordedCall is a command, and the lines that it printed when the format was new.
type recordedCall struct {
	Args  []string                     `json:"args"`
	Lines []map[string]json.RawMessage `json:"lines"`
}

func (p *project) record(args ...string) recordedCall {
	p.t.Helper()
	return recordedCall{args, jsonLines[map[string]json.RawMessage](p.t, p.sujip(0, args...).out)}
}

// matches lets a later version add fields to a line, and nothing else.
func (want recordedCall) matches(p *project) {
	p.t.Helper()
	got := p.record(want.Args...)
	if len(got.Lines) != len(want.Lines) {
		p.t.Fatalf("%s: %d lines, want %d", want.Args, len(got.Lines), len(want.Lines))
	}
	for i, line := range want.Lines {
		for field, value := range line {
			same(p.t, fmt.Sprintf("%s, line %d, %s", want.Args, i+1, field), string(got.Lines[i][field]), string(value))
		}
	}
}

func TestAnOldDatabaseReadsTheSame(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, folder string) {
		p := formatProject(t, folder)
		for _, call := range jsonLines[recordedCall](t, fileText(t, folder, "printed.jsonl")) {
			call.matches(p)
		}
		same(t, "removed rows that have their key and id", p.sql(
			"SELECT min(row_key = row_json ->> '_key' AND row_id = row_json ->> '_id') FROM sujip_removals"), "1")
	})
}

func TestAnOldDatabaseIsCarriedOn(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, folder string) {
		p, site := formatProject(t, folder), formatSite(t, folder)
		var letters, robots output
		site.Handle("/hook", func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(&letters, r.Body) })
		site.Handle("/robots.txt", func(_ http.ResponseWriter, r *http.Request) { fmt.Fprint(&robots, r.Host) })
		p.sql(fileText(t, folder, "age.sql"))

		// A page that has not changed is a 304, unless an older reader made its values.
		unchanged := func(rows string) string {
			if filepath.Base(folder) == "format1" {
				return rows + " 0"
			}
			return "0 0"
		}
		// In the order of name, status, requests, new, updated, unchanged and removed. No item is new that was ever stored.
		want := []string{
			"added ok 1 0 0 2 0", // its rows, the item left out and the detail that is gone all cost no request
			"appended ok 1 4 0 0 0",
			"detailed ok 3 0 0 2 0",
			"doubted ok 1 0 2 0 0", // its provisional rows are mended
			"failing ok 1 2 0 0 0",
			"feed ok 1 0 0 " + unchanged("4"),
			"forbidden blocked 0 0 0 0 0",
			"half-read ok 2 2 0 " + unchanged("4"),
			"keyless ok 1 0 0 " + unchanged("3"),
			"killed-feeding ok 1 0 0 4 0",
			"killed-reading ok 3 1 1 1 0", // the price that the dead run had staged is changed back
			"paused blocked 0 0 0 0 0",
			"replaced ok 1 0 0 " + unchanged("4"),
			"types ok 1 0 0 " + unchanged("2"),
			"unlicensed skipped 0 0 0 0 0",
			"updated ok 1 0 0 " + unchanged("4"),
		}
		same(t, "the next runs", tallies(t, p.sujip(1, "run", "--json").out), strings.Join(want, "\n"))
		same(t, "robots.txt fetched again from", robots.String(), "")
		contains(t, letters.String(), "failing needs attention", "failing has recovered", "Good 4")
		same(t, "rows that after_sql handed over", p.sql("SELECT title FROM mine ORDER BY title"), "Good 1\nGood 2\nGood 3\nGood 4\nGood 5")
		same(t, "mended rows", p.sql("SELECT price FROM doubted WHERE _first_run IS NOT NULL ORDER BY _id"), "100\n200")
		for _, source := range []string{"killed-reading", "killed-feeding"} {
			same(t, source+"'s open run", jsonLines[model.Run](t, p.sujip(0, "runs", source, "--json").out)[1].Status, model.Interrupted)
		}

		// With no shortcut, every key is worked out again.
		again := tallies(t, p.sujip(0, "run", "--json", "--backfill", "types", "updated", "added", "replaced", "keyless", "feed").out)
		same(t, "a whole read", regexp.MustCompile(` ok \d+`).ReplaceAllString(again, ""),
			"added 0 0 2 0\nfeed 0 0 4 0\nkeyless 0 0 3 0\nreplaced 0 0 4 0\ntypes 0 0 2 0\nupdated 0 0 4 0")
		p.write("posting.txt", fileText(t, folder, "posting.txt"))
		same(t, "the id of the posting by text", *p.posting(0, "--text", "posting.txt").Posting.ID, 1)
		same(t, "the id of the posting by URL", *p.posting(0, "--text", "posting.txt", "http://"+formatAddress+"/job", "--workspace", "팀").Posting.ID, 2)
		same(t, "integrity", p.sql("PRAGMA integrity_check"), "ok")
	})
}

func tallies(t *testing.T, out string) string {
	t.Helper()
	var lines []string
	for _, run := range jsonLines[model.Run](t, out) {
		lines = append(lines, fmt.Sprint(run.Source, " ", run.Status, " ", run.Requests, run.New, run.Updated, run.Unchanged, run.Removed))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// definitions loads a folder's configs, and returns a line for each source with the hash of its definition.
// A hash that changed would cost every user a whole read of every source.
func definitions(t *testing.T, folder string) string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(folder, "examples", "*.yaml"))
	lines := map[string]bool{}
	for _, path := range append(paths, filepath.Join(folder, "sujip.yaml")) {
		for _, variable := range regexp.MustCompile(`\$\{(\w+)\}`).FindAllStringSubmatch(fileText(t, path), -1) {
			t.Setenv(variable[1], standIn(variable[1]))
		}
		cfg, err := config.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, source := range cfg.Sources {
			lines[fmt.Sprintln(filepath.Base(path), source.Name, source.Definition)] = true
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(lines)), "")
}

func TestOldConfigsMeanTheSame(t *testing.T) {
	eachFormat(t, func(t *testing.T, folder string) {
		same(t, "definitions", definitions(t, folder), fileText(t, folder, "definitions.txt"))
	})
}

func TestTheCurrentFormatHasAFolder(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("posting.txt", jobText("서버 개발자"))
	p.posting(0, "--text", "posting.txt")
	folder := filepath.Join("testdata", "format"+p.sql("SELECT max(version) FROM sujip_schema"))
	if _, err := os.Stat(folder); err != nil {
		t.Fatalf("%v: format_write_test.go says how to make it", err)
	}
	// A migration that was edited would give new users a schema that old ones never get.
	const schema = "SELECT sql FROM sqlite_master WHERE tbl_name GLOB 'sujip_*' ORDER BY name"
	same(t, "sujip's own tables", p.sql(schema), formatProject(t, folder).sql(schema))
}
