// Package e2e tests the real binary, against sites and servers on loopback.
package e2e

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	_ "modernc.org/sqlite"

	"sujip/internal/model"
)

// binary is the path of the sujip under test.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "sujip-e2e-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "sujip")
	build := exec.Command("go", "build", "-o", binary, "sujip/cmd/sujip")
	build.Env = append(os.Environ(), "CGO_ENABLED=0") // as a release is
	if output, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("build sujip: %v\n%s", err, output))
	}
	m.Run()
}

// configHead lets a project reach 127.0.0.1 with no delay. Other loopback addresses stay forbidden.
const configHead = "contact: ops@example.org\nnetwork: {allow: [127.0.0.1/32], delay: 0s, backoff: 1ms, cooldown: 0s}\n"

// project is a scratch folder in which the binary runs.
type project struct {
	t   testing.TB
	dir string
	env []string // beside the test's own
}

func newProject(t testing.TB) *project { return &project{t: t, dir: t.TempDir()} }

func (p *project) write(name, content string) {
	p.t.Helper()
	path := filepath.Join(p.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		p.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		p.t.Fatal(err)
	}
}

// config writes sujip.yaml: configHead, then the text with each pair of replacements made.
func (p *project) config(text string, oldNew ...string) {
	p.t.Helper()
	p.write("sujip.yaml", configHead+strings.NewReplacer(oldNew...).Replace(text))
}

// output is what a process has printed so far.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(text []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(text)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// process is a sujip that has been started. It is killed when the test ends.
type process struct {
	*exec.Cmd
	out, err output
	// wait waits for its end.
	wait func() result
}

type result struct {
	code     int
	out, err string
}

func (p *project) start(args ...string) *process {
	p.t.Helper()
	started := &process{Cmd: exec.Command(binary, args...)}
	started.Dir, started.Env = p.dir, slices.Concat(os.Environ(), []string{"XDG_CACHE_HOME=" + filepath.Join(filepath.Dir(binary), "cache"), "XDG_STATE_HOME=" + filepath.Join(filepath.Dir(binary), "state")}, p.env)
	started.Stdout, started.Stderr = &started.out, &started.err
	if err := started.Start(); err != nil {
		p.t.Fatal(err)
	}
	started.wait = sync.OnceValue(func() result {
		_ = started.Wait() // the exit status says more
		if strings.Contains(started.err.String(), "panic:") {
			p.t.Errorf("sujip %s crashed:\n%s", args, &started.err)
		}
		return result{started.ProcessState.ExitCode(), started.out.String(), started.err.String()}
	})
	p.t.Cleanup(func() {
		_ = started.Process.Kill()
		started.wait()
	})
	return started
}

// sujip runs a command to its end, and requires its exit status.
func (p *project) sujip(code int, args ...string) result {
	p.t.Helper()
	got := p.start(args...).wait()
	if got.code != code {
		p.t.Fatalf("sujip %s: exit %d, want %d\n%s%s", args, got.code, code, got.out, got.err)
	}
	return got
}

// run runs one source, and requires its status.
func (p *project) run(status model.Status, args ...string) model.Run {
	p.t.Helper()
	code := 1
	if status.Good() {
		code = 0
	}
	runs := jsonLines[model.Run](p.t, p.sujip(code, append([]string{"run", "--json"}, args...)...).out)
	if len(runs) != 1 || runs[0].Status != status {
		p.t.Fatalf("want one run that is %s, got %+v", status, runs)
	}
	return runs[0]
}

func jsonLines[T any](t testing.TB, text string) []T {
	t.Helper()
	var values []T
	for line := range strings.Lines(text) {
		var value T
		if err := json.Unmarshal([]byte(line), &value); err != nil {
			t.Fatalf("not a line of JSON: %q: %v", line, err)
		}
		values = append(values, value)
	}
	return values
}

// sql runs a statement on sujip.db. It returns a line for each row, with | between the values.
func (p *project) sql(statement string) string {
	p.t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(p.dir, "sujip.db")+"?_pragma=busy_timeout(30000)")
	if err != nil {
		p.t.Fatal(err)
	}
	defer db.Close()
	rows, err := db.Query(statement)
	if err != nil {
		p.t.Fatalf("%s: %v", statement, err)
	}
	defer rows.Close()
	names, _ := rows.Columns()
	var lines []string
	for rows.Next() {
		cells, targets := make([]sql.NullString, len(names)), make([]any, len(names))
		for i := range cells {
			targets[i] = &cells[i]
		}
		if err := rows.Scan(targets...); err != nil {
			p.t.Fatal(err)
		}
		texts := make([]string, len(cells))
		for i, cell := range cells {
			texts[i] = cell.String
		}
		lines = append(lines, strings.Join(texts, "|"))
	}
	if err := rows.Err(); err != nil {
		p.t.Fatal(err)
	}
	return strings.Join(lines, "\n")
}

func same[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t testing.TB, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}
