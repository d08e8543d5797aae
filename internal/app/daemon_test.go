package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/ingest"
	"sujip/internal/model"
	"sujip/internal/store"
)

// bench is a config file and a real database in virtual time, which starts at midnight.
// Its runs take the source's lease and fetch nothing.
type bench struct {
	t     *testing.T
	path  string
	db    *store.Store
	lasts map[string]time.Duration // by source; 10 s for the others
	tasks []string                 // schedules

	mu     sync.Mutex
	events []string
}

func onBench(t *testing.T, test func(b *bench)) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		db, err := store.Open(t.Context(), filepath.Join(dir, "sujip.db"))
		must(t, err)
		defer db.Close()
		test(&bench{t: t, path: filepath.Join(dir, "sujip.yaml"), db: db})
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write takes each source as "name, key: value, ...".
func (b *bench) write(head string, sources ...string) {
	text := head + "\nsources:\n"
	for _, source := range sources {
		text += "- {name: " + source + ", url: 'http://shop.example/', fields: {url: a@href}}\n"
	}
	must(b.t, os.WriteFile(b.path, []byte(text), 0o600))
}

func (b *bench) note(what string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.events = append(b.events, what+time.Now().UTC().Format(" 04:05"))
}

// pass lets time go by, and requires what happened meanwhile.
func (b *bench) pass(length time.Duration, want string) {
	b.t.Helper()
	time.Sleep(length)
	synctest.Wait()
	b.mu.Lock()
	defer b.mu.Unlock()
	if got := strings.Join(b.events, ", "); got != want {
		b.t.Errorf("got [%s], want [%s]", got, want)
	}
	b.events = nil
}

func quietApp(cfg *config.Config) *App {
	return New(cfg, Options{Logger: func(*config.Config) *slog.Logger { return slog.New(slog.DiscardHandler) }})
}

func (b *bench) build(cfg *config.Config, _ *generation) (*generation, error) {
	if cfg.Agent == "refused" {
		return nil, errors.New("no parts for " + cfg.Server.Token.Reveal())
	}
	g := &generation{App: quietApp(cfg)}
	g.db.value = b.db
	g.leases = g.ingester(b.db)
	sink := g.leases.Local()
	if cfg.Agent == "watched" {
		g.onClose(func() { b.note("closed") })
	}
	g.collect = func(ctx context.Context, source *config.Source, _ collect.Request) {
		storing := context.WithoutCancel(ctx)
		start := &model.Start{UID: rand.Text(), Plan: collect.PlanOf(source), Started: time.Now(), Targets: []model.Target{{ID: model.Key("")}}}
		defer sink.Release(start, true)
		if sink.Begin(storing, start) != nil {
			return
		}
		b.note(source.Name)
		read := model.Read{Pages: 1, Ending: model.NotModified, Interrupted: !pause(ctx, cmp.Or(b.lasts[source.Name], 10*time.Second))}
		if _, err := sink.End(storing, start, &model.Outcome{Reads: []model.Read{read}, Finished: time.Now()}); err != nil {
			b.t.Error(err)
		}
	}
	for i, spec := range b.tasks {
		name := fmt.Sprint("task:", i)
		g.tasks = append(g.tasks, task{name: name, schedule: spec, run: func(context.Context) error { b.note(name); return nil }})
	}
	return g, nil
}

func (b *bench) start(concurrency int) *Daemon {
	cfg, err := config.Load(b.path)
	must(b.t, err)
	return b.startWith(cfg, concurrency)
}

func (b *bench) startWith(cfg *config.Config, concurrency int) *Daemon {
	a := quietApp(cfg)
	d, err := a.startDaemon(b.t.Context(), b.db, a.monitor("serve"), concurrency, b.build)
	must(b.t, err)
	return d
}

func TestRunsWaitForASlotInOrder(t *testing.T) {
	onBench(t, func(b *bench) {
		b.write("defaults: {schedule: '@daily'}", "a", "b", "c")
		d := b.start(1)
		defer d.Stop()
		b.pass(time.Second, "a 00:00")
		states, err := d.Sources(b.t.Context())
		must(b.t, err)
		if first, last := states[0], states[2]; first.Progress == nil || first.Waiting || !last.Running || !last.Waiting || last.Progress != nil {
			b.t.Errorf("%+v and %+v", first, last)
		}
		if err := d.RunNow(b.t.Context(), "c"); !errors.Is(err, ErrRunning) {
			b.t.Errorf("a waiting source was run again: %v", err)
		}
		b.pass(time.Minute, "b 00:10, c 00:20")
	})
}

func TestARunLongerThanItsIntervalIsNotDoubled(t *testing.T) {
	onBench(t, func(b *bench) {
		b.lasts = map[string]time.Duration{"slow": 150 * time.Second}
		b.write("", "slow, schedule: '* * * * *'")
		defer b.start(8).Stop()
		b.pass(7*time.Minute, "slow 00:00, slow 03:00, slow 06:00")
	})
}

func TestTwoDaemonsShareOneSchedule(t *testing.T) {
	onBench(t, func(b *bench) {
		b.tasks, b.lasts = []string{"4 * * * *"}, map[string]time.Duration{"busy": 3 * time.Minute}
		b.write("defaults: {catch_up: false}", "busy", "shop, schedule: '2 * * * *'")
		defer b.start(1).Stop()
		late := b.start(1)
		defer late.Stop()
		// The second daemon's turn comes when the first one's run is over.
		must(b.t, late.RunNow(b.t.Context(), "busy"))
		b.pass(time.Second, "busy 00:00")
		b.pass(6*time.Minute, "shop 02:00, task:0 04:00")
	})
}

func TestATaskWaitsForItsFirstTimeAndMakesUpForAMissedOne(t *testing.T) {
	onBench(t, func(b *bench) {
		b.tasks = []string{"*/10 * * * *"}
		b.write("")
		d := b.start(1)
		b.pass(5*time.Minute, "")
		d.Stop()
		b.pass(30*time.Minute, "")
		defer b.start(1).Stop()
		b.pass(6*time.Minute, "task:0 35:00, task:0 40:00")
	})
}

func TestAReloadLetsARunEndWithItsOwnParts(t *testing.T) {
	onBench(t, func(b *bench) {
		const shop, token = "shop, schedule: '@every 1m'", "k3y-0f-the-h0use"
		b.write("agent: watched", shop)
		d := b.start(8)
		defer d.Stop()
		b.write("", shop, "added, schedule: '@daily'")
		b.pass(30*time.Second, "shop 00:00, added 00:02, closed 00:10")

		b.write("agent: refused\nserver: {token: " + token + "}")
		b.pass(time.Minute, "shop 01:00")
		if err := d.ReloadError(); err == nil || strings.Contains(err.Error(), token) || len(d.Config().Sources) != 2 {
			b.t.Errorf("%v, with %d sources", err, len(d.Config().Sources))
		}
		b.write("include: [later.yaml]")
		b.pass(10*time.Second, "")
		must(b.t, os.WriteFile(filepath.Join(filepath.Dir(b.path), "later.yaml"), []byte("[]"), 0o600))
		b.pass(time.Minute, "")
		must(b.t, d.ReloadError())
	})
}

func TestAConfigThatIsStillBeingWrittenIsNotRead(t *testing.T) {
	onBench(t, func(b *bench) {
		b.write("", "shop")
		d := b.start(1)
		defer d.Stop()
		for i := range 5 {
			b.write(strings.Repeat("#", i), "shop", "half")
			b.pass(stillFor-pollEvery, "")
			if len(d.Config().Sources) != 1 {
				b.t.Fatal("half a config is in force")
			}
		}
	})
}

func TestAReloadRefusesWhatLooksBrokenOff(t *testing.T) {
	const head = "server: {token: k3y-0f-the-h0use}\n"
	const shop = "- {name: shop, url: 'http://shop.example/', fields: {url: a@href}}\n"
	for _, c := range []struct{ file, text, refusal string }{
		{"sujip.yaml", "", "is empty"},
		{"sujip.yaml", "\ufeff# sujip\r\n", "is empty"},
		{"shop.yaml", "\n", "shop.yaml is empty"},
		{"sujip.yaml", "include: [shop.yaml]", "`server.token` is gone"},
		{"sujip.yaml", "include: [shop.yaml]\nserver:\n  token: k3y-0f", "cut short"},
		{"sujip.yaml", head, "every source is gone"},
		{"sujip.yaml", head + "sources:", "every source is gone"},
		{"sujip.yaml", head + "sources: []", ""},
		{"shop.yaml", "[]", ""},
		{"sujip.yaml", "server: {token: an0ther-k3y-entirely}\nsources:\n" + shop, ""},
	} {
		onBench(t, func(b *bench) {
			write := func(file, text string) {
				must(b.t, os.WriteFile(filepath.Join(filepath.Dir(b.path), file), []byte(text), 0o600))
			}
			write("shop.yaml", shop)
			write("sujip.yaml", head+"include: [shop.yaml]")
			d := b.start(1)
			defer d.Stop()
			before := d.Config()
			write(c.file, c.text)
			b.pass(10*time.Second, "")
			if err, taken := d.ReloadError(), d.Config() != before; taken != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
				b.t.Errorf("%s as %q: taken is %v, with the error %v", c.file, c.text, taken, err)
			}
		})
	}
}

func TestARunThatAnOutageCostIsMadeUpFor(t *testing.T) {
	onBench(t, func(b *bench) {
		b.write("", "shop, schedule: '2 * * * *'", "later, schedule: '30 * * * *'")
		d := b.start(1)
		defer d.Stop()
		b.pass(61*time.Second, "shop 00:00, later 00:10")
		database := filepath.Join(filepath.Dir(b.path), "sujip.db")
		must(b.t, store.Backup(b.t.Context(), database, database+".copy"))
		for _, suffix := range []string{"", "-wal", "-shm"} {
			must(b.t, os.Remove(database+suffix))
		}
		b.pass(3*time.Minute, "")
		if d.Ready(b.t.Context()) == nil {
			b.t.Error("ready with no database")
		}
		must(b.t, os.Rename(database+".copy", database))
		b.pass(time.Minute, "shop 04:10")
	})
}

func TestAConfigThatIsSavedDuringTheStartIsRead(t *testing.T) {
	onBench(t, func(b *bench) {
		b.write("")
		cfg, err := config.Load(b.path)
		must(b.t, err)
		b.pass(time.Second, "")
		b.write("", "shop, schedule: '@daily'")
		must(b.t, os.Chtimes(b.path, time.Now(), time.Now())) // the file system keeps real time
		b.pass(time.Second, "")
		defer b.startWith(cfg, 1).Stop()
		b.pass(time.Minute, "shop 00:04")
	})
}

func TestARunOnASilentMachineIsClosed(t *testing.T) {
	onBench(t, func(b *bench) {
		b.write("", "shop")
		d, ctx := b.start(1), b.t.Context()
		defer d.Stop()
		start := &model.Start{UID: "elsewhere", Plan: collect.PlanOf(d.Config().Sources[0]), Started: time.Now()}
		must(b.t, ingest.New(b.db, d.Config(), d.Log).Begin(ctx, start))
		b.pass(30*time.Second, "")
		if state, err := d.Source(ctx, "shop"); err != nil || !state.Running || !errors.Is(d.RunNow(ctx, "shop"), ErrRunning) {
			b.t.Errorf("while its lease holds: %+v, %v", state, err)
		}
		b.pass(30*time.Second, "")
		if state, err := d.Source(ctx, "shop"); err != nil || state.Running || state.LastRun == nil || state.LastRun.Status != model.Interrupted {
			b.t.Errorf("after a minute: %+v, %v", state, err)
		}
	})
}
