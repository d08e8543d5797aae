package ingest

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

// randomRun has some of a shop's goods on two start URLs. Either read may be in doubt, or give its goods new links.
func randomRun(random *rand.Rand) goodsRun {
	r := newGoodsRun("shop", 0, "")
	r.start.Targets, r.start.Plan.MinItems = []model.Target{{ID: model.Key("a")}, {ID: model.Key("b")}}, 1
	r.start.Accept, r.outcome.Reads = random.IntN(5) == 0, nil
	from, suffix := 5*random.IntN(8), []string{"", "", "", "?session=1"}[random.IntN(4)]
	for target := range r.start.Targets {
		batch := model.Batch{Seq: target, Target: target}
		for n := from + 15*target; n < from+15*target+20; n++ {
			link := fmt.Sprint("https://shop.example/good/", n, suffix)
			batch.Records = append(batch.Records, model.Record{Key: model.Key(link), Item: model.Item{
				"url": model.Of(link), "title": model.Of("상품 " + strconv.Itoa(n)), "price": model.Of(strconv.Itoa(100 + n + random.IntN(12)/11))}})
		}
		read := model.Read{Tally: model.Tally{Items: len(batch.Records)}, Pages: 1, Ending: model.Whole}
		if random.IntN(5) == 0 {
			read.Tally.Rejected = 3 * read.Tally.Items
		}
		r.batches, r.outcome.Reads = append(r.batches, batch), append(r.outcome.Reads, read)
	}
	r.outcome.Batches = len(r.batches)
	return r
}

func (r goodsRun) eachBatch(yield func([]model.Batch, error) bool) {
	for batches := range slices.Chunk(r.batches, 1) {
		if !yield(batches, nil) {
			return
		}
	}
}

func storedText(t *testing.T, in *Ingester) (text string) {
	t.Helper()
	for _, query := range []string{"SELECT _id, _key, _first_run, _run, url, price FROM goods ORDER BY _id",
		"SELECT row_id, run, field, old_value, new_value FROM sujip_changes ORDER BY id"} {
		if _, err := in.store.Query(t.Context(), query, func(_ []string, values []model.Value) error {
			text += fmt.Sprintln(values)
			return nil
		}); err != nil {
			t.Fatal(err)
		}
	}
	return text
}

func TestAWholeRunIsStoredAsItsPartsAre(t *testing.T) {
	server, reasons := testkit.Postgres(t), map[model.Reason]bool{}
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 1))
		parts, whole := openIngester(t, server.Fresh(t), ""), openIngester(t, server.Fresh(t), "")
		for range 6 {
			r, ctx := randomRun(random), t.Context()
			prepared := errors.Join(parts.Begin(ctx, r.start), whole.Begin(ctx, r.start), parts.Put(ctx, r.start, r.batches))
			want, partsErr := parts.End(ctx, r.start, r.outcome)
			got, wholeErr := whole.PutAndEnd(ctx, r.start, r.eachBatch, r.outcome)
			if err := errors.Join(prepared, partsErr, wholeErr); err != nil {
				t.Fatal(err)
			}
			if reasons[got.Reason] = true; got.Status != want.Status || got.Reason != want.Reason || got.Counts != want.Counts {
				t.Fatalf("seed %d: the run is %+v, and in parts %+v", seed, got, want)
			}
			if got, want := storedText(t, whole), storedText(t, parts); got != want {
				t.Fatalf("seed %d: stored\n%s\nand in parts\n%s", seed, got, want)
			}
		}
	}
	if !reasons[""] || !reasons[model.KeysChanged] || len(reasons) < 3 {
		t.Errorf("the runs met too few verdicts: %q", slices.Sorted(maps.Keys(reasons)))
	}
}

func TestAWholeRunThatLacksABatchStoresNothing(t *testing.T) {
	in, r := openIngester(t, testkit.Postgres(t).Fresh(t), ""), newGoodsRun("shop", 300, "5")
	r.outcome.Batches = len(r.batches) + 1
	if err := in.Begin(t.Context(), r.start); err != nil {
		t.Fatal(err)
	}
	if _, err := in.PutAndEnd(t.Context(), r.start, r.eachBatch, r.outcome); !errors.Is(err, errNotWhole) || storedText(t, in) != "" {
		t.Fatalf("got %v, and stored %.200s", err, storedText(t, in))
	}
	if err := r.deliver(t.Context(), in); err != nil {
		t.Error(err)
	}
}
