package store

import (
	"bytes"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
)

func together(t *testing.T, count int, fn func(n int) error) {
	t.Helper()
	errs := make([]error, count)
	var all sync.WaitGroup
	for n := range count {
		all.Go(func() { errs[n] = fn(n) })
	}
	all.Wait()
	must(t, errors.Join(errs...))
}

func (f *fixture) startRun(uid string, at time.Time) (id int64) {
	f.write(func(tx *Tx) (err error) {
		id, err = tx.AddRun(f.t.Context(), &model.Start{UID: uid, Plan: *planOf("title text"), Started: at})
		return err
	})
	return id
}

func TestARunFromStartToRetention(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		ctx, uid := t.Context(), model.StreamedPrefix+"a"
		id := f.startRun(uid, noon)
		var batches, read []Staged
		for seq := range 40 {
			batches = append(batches, Staged{Seq: seq, Target: 1 - seq/20, Payload: []byte{0, '\\', '\'', 0xff, byte(seq)}})
		}
		f.write(func(tx *Tx) error {
			must(t, errors.Join(tx.Stage(ctx, id, batches[:1]), tx.Stage(ctx, id, batches[1:])))
			same(t, "staged", got(tx.StagedSeqs(ctx, id, 39, 50)), map[int]bool{39: true})
			_, receiving, err := tx.Receiving(ctx, uid)
			same(t, "receiving", receiving, true)
			return errors.Join(err, tx.MarkApplied(ctx, &model.Notice{Run: model.Run{ID: id}, Table: "상품"}),
				tx.EachStaged(ctx, id, func(batch Staged) error { read = append(read, batch); return nil }))
		})
		same(t, "batches by start URL", read, append(batches[20:], batches[:20]...))
		same(t, "count", got(f.StagedCount(ctx, uid)), 40)
		same(t, "streamed", got(f.StreamedRuns(ctx)), map[string]string{"shop": uid})
		open, _, err := f.OpenRun(ctx, uid)
		must(t, err)
		same(t, "open run", []string{got(f.OpenStart(ctx, uid)).Plan.Table, open.Applied.Table}, []string{"shop", "상품"})
		must(t, f.AddReceipts(ctx, uid, []string{keyOf(1), keyOf(1)}, time.Now()))
		same(t, "received while running", len(got(f.Received(ctx, []string{keyOf(1)}))), 0)

		run := model.Run{ID: id, Source: "shop", Status: model.OK, Attempts: 1, Items: 2, Counts: model.Counts{New: 2}, Started: noon,
			URLs: []model.URLRun{}, Problems: []model.Problem{{Message: "😀 \x00 ?"}}}
		stamp, evidence := Stamp{planOf(), id, time.Now()}, model.Evidence{URL: "u", Text: "본문", Repair: ""}
		f.write(func(tx *Tx) error {
			return errors.Join(tx.AddEvidence(ctx, stamp, 0, &evidence), tx.CloseRun(ctx, &run))
		})
		same(t, "by uid", got(f.RunByUID(ctx, uid)), run)
		same(t, "evidence", got(f.Evidence(ctx, id)), []model.Evidence{evidence})
		same(t, "received", got(f.Received(ctx, []string{keyOf(1), keyOf(2)})), map[string]bool{keyOf(1): true})
		same(t, "ran directly", got(f.RanDirectlySince(ctx, "shop", noon.Add(-time.Hour))), false)
		f.has("SELECT COUNT(*) FROM sujip_batches", "0")

		last := f.startRun(model.StreamedPrefix+"A", noon)
		page, next, err := f.Runs(ctx, "shop", 0, 1)
		must(t, err)
		same(t, "the newest", []int64{page[0].ID, next, got(f.Heads(ctx, []string{"shop"}))["shop"].NewestRun}, []int64{last, last, last})
		same(t, "recent", len(got(f.RecentRuns(ctx, "shop", 5))), 2)
		must(t, f.Prune(ctx, "shop", last, config.Retention{Runs: time.Hour}, time.Now().Add(2*evidenceLife)))
		must(t, f.PruneShared(ctx, time.Now().Add(2*evidenceLife)))
		_, err = f.Run(ctx, id)
		same(t, "after its retention", err, ErrNoRun)
		f.has("SELECT COUNT(*) FROM sujip_evidence", "0")
		must(t, f.EachRun(ctx, "", 5, func(run model.Run) error { same(t, "the run that is left", run.ID, last); return nil }))
	})
}

func TestWhatIsRememberedBetweenRuns(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		ctx, plan := t.Context(), planOf()
		history := model.History{Definition: "d1", Resumable: true}
		gone, fetched := model.Mark{ID: keyOf(1), Kind: model.Gone, At: noon}, model.Mark{ID: keyOf(1), Kind: model.Fetched, At: noon}
		change := Change{Source: "shop", RowID: 3, Key: keyOf(1), Label: "😀", Column: model.Column{Name: "가격", Type: model.Price},
			Old: model.Of("1.5"), Run: 2, At: noon}
		for n, mark := range []model.Mark{gone, fetched} {
			f.write(func(tx *Tx) error {
				return errors.Join(tx.SaveHistories(ctx, "shop", map[string]model.History{keyOf(n): history}, noon),
					tx.SaveMarks(ctx, plan, []model.Mark{mark}), tx.AddChanges(ctx, Stamp{plan, 2, noon}, []Change{change}))
			})
		}
		histories := got(f.Histories(ctx, "shop"))
		same(t, "resumable", []bool{histories[keyOf(0)].Resumable, histories[keyOf(1)].Resumable}, []bool{false, true})
		same(t, "marks", got(f.Marks(ctx, plan, []string{keyOf(1), keyOf(2)})), map[string]model.Mark{keyOf(1): fetched})
		plan.Definition = "d2"
		same(t, "marks under another definition", len(got(f.Marks(ctx, plan, []string{keyOf(1)}))), 0)
		var changes []Change
		must(t, f.EachRowChange(ctx, "shop", 3, 0, func(c Change) error {
			c.ID = 0 // the database chooses it
			changes = append(changes, c)
			return nil
		}))
		same(t, "changes", changes, []Change{change, change})

		for _, body := range [][]byte{nil, []byte("User-agent: *\x00\xff")} {
			together(t, 4, func(int) error {
				return f.SaveRobots(ctx, "https://a.example", model.Robots{Body: body, Fetched: noon})
			})
			robots, ok, err := f.Robots(ctx, "https://a.example")
			must(t, err)
			same(t, "robots.txt", ok && bytes.Equal(robots.Body, body) && robots.Fetched.Equal(noon), true)
		}
		together(t, 4, func(n int) error { return f.Pause(ctx, "a.example", noon.Add(time.Duration(n)*time.Hour)) })
		must(t, f.Pause(ctx, "a.example", noon))
		same(t, "the longest pause", got(f.PausedUntil(ctx, "a.example")), noon.Add(3*time.Hour))
	})
}

func TestOneOfManyTakesALeaseOrATask(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		ctx, stores := t.Context(), []*fixture{f, openFixture(t, f.database)}
		var leases, tasks atomic.Int32
		together(t, 8, func(n int) error {
			s := stores[n%2]
			_, err := s.TaskTime(ctx, "report", noon)
			first, claimErr := s.ClaimTask(ctx, "report", noon.Add(time.Minute), noon.Add(time.Minute))
			var taken bool
			err = errors.Join(err, claimErr, s.AddSource(ctx, "shop"), s.Write(ctx, func(tx *Tx) (err error) {
				taken, err = tx.PassLease(ctx, "shop", "", fmt.Sprint("run", n), noon)
				return err
			}))
			leases.Add(int32(flag(taken)))
			tasks.Add(int32(flag(first)))
			return err
		})
		same(t, "winners", []int32{leases.Load(), tasks.Load()}, []int32{1, 1})

		// Whoever renews holds the row, even if nothing in it changes, so no count is lost.
		owner := got(f.SourceState(ctx, "shop")).Lease
		together(t, 16, func(n int) error {
			return stores[n%2].Write(ctx, func(tx *Tx) error {
				holder := []string{owner, "displaced"}[n/2%2]
				if held := got(tx.PassLease(ctx, "shop", holder, holder, noon)); held != (holder == owner) {
					return fmt.Errorf("%s holds the lease: %v", holder, held)
				}
				return tx.do(ctx, "UPDATE sujip_sources SET watermark = ?", got(tx.SourceState(ctx, "shop")).Watermark+1)
			})
		})
		state := got(f.SourceState(ctx, "shop"))
		state.Broken = true
		f.write(func(tx *Tx) error { return tx.Release(ctx, state) })
		same(t, "states", got(f.SourceStates(ctx)), []SourceState{{Source: "shop", Watermark: 16, Broken: true}})
	})
}

func TestAlertsGoInOrderAndTellOfTheirRun(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		ctx, plan := t.Context(), planOf("title text")
		f.add(plan, 0, titles("a", "b")...)
		run := model.Run{ID: 1, Source: "shop", Status: model.OK, Started: noon}
		change := Change{Label: "a", Column: model.Column{Name: "title"}, Old: model.Of("was"), New: model.Of("a")}
		f.write(func(tx *Tx) error {
			return errors.Join(tx.AddChanges(ctx, Stamp{plan, 1, noon}, []Change{change}),
				tx.Enqueue(ctx, model.ByMail, &model.Notice{Table: "첫째"}, noon), tx.Enqueue(ctx, model.ByMail, &model.Notice{Table: "둘째"}, noon))
		})
		same(t, "added", got(f.AddedRows(ctx, got(f.Table(ctx, "shop")), &run, 1)), titles("a"))
		same(t, "changed", got(f.RunChanges(ctx, &run, 5)), []Change{change})

		oldest := func() *Alert { return got(f.Alerts(ctx, model.ByMail, 0))[0] }
		first := oldest()
		same(t, "claimed", got(f.ClaimAlert(ctx, first, time.Minute)), true)
		meanwhile := oldest()
		same(t, "while another has it", got(f.ClaimAlert(ctx, meanwhile, time.Minute)), false)
		first.Done = []string{"ops@example.org"}
		must(t, f.ReleaseAlert(ctx, first, false))
		same(t, "as it was read before", got(f.ClaimAlert(ctx, meanwhile, time.Minute)), false)
		same(t, "who has it", oldest().Done, first.Done)
		same(t, "once it is back", got(f.ClaimAlert(ctx, oldest(), time.Minute)), true)
		must(t, f.ReleaseAlert(ctx, first, true))
		same(t, "the next", oldest().Table, "둘째")

		must(t, f.Backdate(ctx, run, "shop", noon.Add(-time.Hour)))
		same(t, "backdated", got(f.Row(ctx, got(f.Table(ctx, "shop")), 1))["_first_seen"].Text, "2025-09-03T11:00:00Z")
	})
}
