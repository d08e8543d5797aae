package outage

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"sujip/internal/config"
)

// hook is a webhook that keeps the first line of each message, and refuses those that hold a text.
type hook struct {
	mu      sync.Mutex
	refuses string
	titles  []string
}

func (h *hook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	defer h.mu.Unlock()
	var body struct{ Text string }
	if json.NewDecoder(r.Body).Decode(&body) != nil || h.refuses != "" && strings.Contains(body.Text, h.refuses) {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	title, _, _ := strings.Cut(strings.TrimPrefix(body.Text, "sujip: "), "\n")
	h.titles = append(h.titles, title)
}

func (h *hook) refuse(text string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.refuses = text
}

func (h *hook) want(t *testing.T, titles ...string) {
	t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	if !slices.Equal(h.titles, titles) {
		t.Errorf("got %q, want %q", h.titles, titles)
	}
	h.titles = nil
}

// newProject returns a webhook, and what reports to it as a new process would.
func newProject(t *testing.T) (*hook, func(command string, checked Kind, outages ...Outage)) {
	h, dir := new(hook), t.TempDir()
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	t.Setenv("XDG_CACHE_HOME", dir)
	t.Setenv("HOME", dir)
	path := filepath.Join(dir, "sujip.yaml")
	if err := os.WriteFile(path, []byte("\ufeffalerts:\r\n  webhook: "+server.URL+"\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return h, func(command string, checked Kind, outages ...Outage) {
		NewAnnouncer(path, command, slog.New(slog.DiscardHandler)).Report(t.Context(), cfg, Findings{[]Kind{checked}, outages})
	}
}

func TestManyProcessesSayManyOutagesInOneMessage(t *testing.T) {
	h, report := newProject(t)
	var overdue []Outage
	for i := range 1000 {
		overdue = append(overdue, Outage{Kind: Overdue, Subject: fmt.Sprint("s", i)})
	}
	var processes sync.WaitGroup
	for range 4 {
		processes.Go(func() { report("run", Overdue, overdue...) })
	}
	processes.Wait()
	report("run", Database)
	report("load", Overdue, overdue[1:]...)
	h.want(t, "s0 is overdue, and 999 more", "recovered: s0 is no longer overdue")
}

func TestOnlyTheCommandThatRefusedAConfigTakesThatBack(t *testing.T) {
	h, report := newProject(t)
	report("run", Config, Outage{Kind: Config, Subject: "run"})
	report("serve", Config)
	h.want(t, "`sujip run` refuses the config")
	report("run", Config)
	h.want(t, "recovered: `sujip run` accepts the config again")
}

func TestMessagesWaitInOrderAndARefusedOneHoldsUpNoOther(t *testing.T) {
	h, report := newProject(t)
	h.refuse("sujip")
	report("run", Database, Outage{Kind: Database})
	report("run", Database)
	h.refuse("")
	report("run", Database)
	h.want(t, "the database cannot be written", "recovered: the database can be written again")

	h.refuse("Redis")
	report("load", Redis, Outage{Kind: Redis})
	report("load", Workers, Outage{Kind: Workers})
	report("load", Database, Outage{Kind: Database})
	h.want(t, "no worker takes the tasks", "the database cannot be written")
}
