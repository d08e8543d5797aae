package collect_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"sujip/internal/collect"
	"sujip/internal/model"
	"sujip/internal/testkit"
)

const (
	modelSeeds    = 3
	modelRuns     = 14
	modelPageSize = 12
)

// TestAgainstAModel puts a source through random changes, faults and crashes, and holds its table
// against what a simple model of the site says that it may contain.
func TestAgainstAModel(t *testing.T) {
	testkit.Slow(t)
	testkit.EachDatabase(t, func(t *testing.T, fresh func(*testing.T) string) {
		seeds := uint64(1) // a server's round trips make each five times as slow
		if strings.HasSuffix(t.Name(), "/sqlite") {
			seeds = modelSeeds
		}
		for _, mode := range []model.Mode{model.Upsert, model.New, model.Append, model.Snapshot} {
			for seed := range seeds {
				t.Run(fmt.Sprint(mode, " ", seed), func(t *testing.T) { newWorld(t, fresh(t), mode, seed).live() })
			}
		}
	})
}

// good is a row as the model sees it. A price of "" is null.
type good struct {
	number      int
	price       string
	provisional bool
}

type world struct {
	*rig
	random *rand.Rand
	mode   model.Mode
	listed []good           // newest first
	prices map[int][]string // every price that each good has had
	// appended is how many rows `append` must have.
	appended int
}

func newWorld(t *testing.T, database string, mode model.Mode, seed uint64) *world {
	w := &world{mode: mode, random: rand.New(rand.NewPCG(seed, uint64(len(mode))+uint64(mode[0]))), prices: map[int][]string{}}
	w.rig = newRigOn(t, database, counted+", mode: "+string(mode)+
		`, after_sql: ["INSERT INTO seen SELECT _id FROM shop WHERE _source = :source AND _first_run > :last_run"]`)
	w.exec("CREATE TABLE seen (id BIGINT)")
	for range 36 {
		w.publish()
	}
	return w
}

func (w *world) publish() {
	w.listed = slices.Insert(w.listed, 0, good{number: len(w.prices)})
	w.reprice(0)
}

func (w *world) reprice(at int) {
	g := &w.listed[at]
	g.price = strconv.Itoa(1 + w.random.IntN(1000))
	w.prices[g.number] = append(w.prices[g.number], g.price)
}

func (w *world) change() {
	// Up to more than a page is new, so that a fault can hide goods behind known ones.
	for range w.random.IntN(modelPageSize + 6) {
		w.publish()
	}
	for range w.random.IntN(4) {
		w.reprice(w.random.IntN(len(w.listed)))
	}
	w.listed = w.listed[:min(len(w.listed), 36+w.random.IntN(12))]
}

// serve shows the list with a fault, and counts the pages that had it.
func (w *world) serve(fault string, faulty *atomic.Int32) {
	pages, broken := slices.Collect(slices.Chunk(slices.Clone(w.listed), modelPageSize)), 1+w.random.IntN(3)
	w.Handle("/", func(out http.ResponseWriter, r *http.Request) {
		number, _ := strconv.Atoi(r.URL.Query().Get("page"))
		var rows []string
		if number <= len(pages) {
			for _, g := range pages[number-1] {
				rows = append(rows, fmt.Sprintf(`<li><a href="/good/%d">%[1]d</a><b>%s</b></li>`, g.number, g.price))
			}
		}
		answer := testkit.Body(testkit.ShopPage(strings.Join(rows, "")))
		switch {
		case fault == "error" && number == broken:
			answer = testkit.Status(http.StatusBadGateway)
		case fault == "challenge" && number == broken:
			answer = testkit.Body(challengePage)
		case fault == "shell":
			answer = testkit.Body(shellPage)
		case fault == "blank":
			answer = testkit.Body(strings.ReplaceAll(testkit.ShopPage(strings.Join(rows, "")), "b>", "i>"))
		case fault == "short" && number == 1:
			answer = testkit.Body(testkit.ShopPage(strings.Join(rows[:2], "")))
		case fault == "short":
			answer = testkit.Body(testkit.ShopPage(""))
		default:
			faulty.Add(-1)
		}
		faulty.Add(1)
		answer(out, r)
	})
}

// dyingSink stores the first of a run's records, and nothing more: its process is dead.
type dyingSink struct {
	collect.Sink
	records int
}

var errDead = errors.New("dead")

func (s *dyingSink) Put(ctx context.Context, start *model.Start, batches []model.Batch) error {
	for i := range batches {
		kept := min(len(batches[i].Records), s.records)
		batches[i].Records, s.records = batches[i].Records[:kept], s.records-kept
	}
	return errors.Join(s.Sink.Put(ctx, start, batches), errDead)
}

func (s *dyingSink) End(context.Context, *model.Start, *model.Outcome) (model.Run, error) {
	return model.Run{}, errDead
}

func (w *world) table() map[string]good {
	byID := map[string]good{}
	for _, row := range w.rows("SELECT _id, title, price, _first_run FROM shop") {
		cells := strings.Split(row, "|")
		number, _ := strconv.Atoi(cells[1])
		byID[cells[0]] = good{number: number, price: cells[2], provisional: cells[3] == ""}
	}
	return byID
}

func (w *world) live() {
	w.step("", false)
	faults := []string{"", "", "error", "challenge", "shell", "blank", "short"}
	for range modelRuns {
		w.change()
		w.step(faults[w.random.IntN(len(faults))], w.random.IntN(4) == 0)
	}
	w.change()
	w.step("", false)

	seen := map[string]int{}
	for _, id := range w.rows("SELECT id FROM seen") {
		seen[id]++
	}
	for id, row := range w.table() {
		if row.provisional == (seen[id] == 1) || seen[id] > 1 {
			w.t.Errorf("after_sql saw %+v %d times", row, seen[id])
		}
	}
	w.has("SELECT count(*) FROM sujip_runs WHERE status = 'running'", "0")
}

func (w *world) step(fault string, crash bool) {
	var faulty atomic.Int32
	var before map[string]good
	if names, _ := w.db.TableNames(w.t.Context()); len(names) > 0 {
		before = w.table()
	}
	w.serve(fault, &faulty)
	if w.wrap = nil; crash {
		w.wrap = func(sink collect.Sink) collect.Sink { return &dyingSink{sink, w.random.IntN(50)} }
	}
	run := w.runWith(collect.Request{})
	if err := w.ingester().Recover(w.t.Context()); err != nil {
		w.t.Fatal(err)
	}
	w.t.Logf("fault %q, crash %v: %s %s %+v", fault, crash, run.Status, run.Reason, run.Counts)

	sound := faulty.Load() == 0 && !crash
	if (run.Status == model.OK) != sound {
		w.t.Fatalf("the verdict is wrong: %+v", run)
	}
	if !crash {
		w.appended += run.Items
	}
	after := w.table()
	w.checkTruth(after)
	if sound {
		w.checkWhole(after)
	} else {
		w.checkUnharmed(before, after, run.Status == model.Suspect || w.mode != model.Upsert)
	}
}

// checkTruth holds at all times: no row is doubled, and each that is believed has a price that the site gave.
func (w *world) checkTruth(table map[string]good) {
	if w.mode == model.Append {
		same(w.t, "appended rows", len(table), w.appended)
		return
	}
	numbers := map[int]bool{}
	for _, row := range table {
		if numbers[row.number] || !row.provisional && !slices.Contains(w.prices[row.number], row.price) {
			w.t.Fatalf("%+v is doubled, or never had that price: %v", row, w.prices[row.number])
		}
		numbers[row.number] = true
	}
}

func (w *world) checkWhole(table map[string]good) {
	stored := map[good]bool{}
	for _, row := range table {
		if w.mode == model.New {
			row.price = "" // it keeps the first that it saw
		}
		stored[row] = true
	}
	for _, g := range w.listed {
		if w.mode == model.New {
			g.price = ""
		}
		if !stored[g] {
			w.t.Fatalf("%+v is on the site, and not in the table", g)
		}
	}
	if w.mode == model.Snapshot {
		same(w.t, "rows", len(table), len(w.listed))
	}
}

func (w *world) checkUnharmed(before, after map[string]good, frozen bool) {
	for id, was := range before {
		now, kept := after[id]
		if !kept || was.price != "" && now.price == "" || frozen && !was.provisional && now != was {
			w.t.Fatalf("%+v has become %+v", was, now)
		}
	}
	if w.mode == model.Snapshot {
		same(w.t, "rows", len(after), len(before))
	}
}
