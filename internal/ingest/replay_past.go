package ingest

import (
	"context"
	"slices"

	"sujip/internal/model"
	"sujip/internal/store"
)

// pastRuns is what became of the runs of a source that is replayed.
type pastRuns struct {
	byID    map[int64]store.PastRun
	byStart map[int64]int64 // their IDs, by Unix milliseconds
	kept    map[int64]bool  // the starts of those that have kept pages
	undone  map[int64]bool
}

func (in *Ingester) pastRuns(ctx context.Context, source string, kept []*model.KeptRun) (*pastRuns, error) {
	runs, err := in.store.PastRuns(ctx, source)
	p := &pastRuns{byID: map[int64]store.PastRun{}, byStart: map[int64]int64{}, kept: map[int64]bool{}, undone: map[int64]bool{}}
	for _, run := range kept {
		p.kept[startOf(run)] = true
	}
	var undoneFrom int64
	for _, run := range slices.Backward(runs) {
		if p.byID[run.ID] = run; undoneFrom != 0 && run.ID >= undoneFrom {
			p.undone[run.ID] = true
		}
		if run.Undoes != 0 && (undoneFrom == 0 || run.Undoes < undoneFrom) {
			undoneFrom = run.Undoes
		}
		if run.ReadSite() && run.Status != model.Skipped {
			p.byStart[run.Started.UnixMilli()] = run.ID
		}
	}
	return p, err
}

// of returns the record of a run that kept pages, if there still is one.
func (p *pastRuns) of(kept *model.KeptRun) (store.PastRun, bool) {
	run, ok := p.byID[p.byStart[startOf(kept)]]
	return run, ok
}

// distrusted reports whether a run's changes to values were doubted, or taken back.
func (p *pastRuns) distrusted(kept *model.KeptRun) bool {
	run, _ := p.of(kept)
	return run.ValuesChanged || p.undone[run.ID]
}

// laterUnkept returns the run that last wrote a row, and whether it read the site after a kept run and kept no page itself.
func (p *pastRuns) laterUnkept(writer int64, kept *model.KeptRun) (store.PastRun, bool) {
	run, ok := p.byID[writer]
	at := run.Started.UnixMilli()
	return run, ok && run.ReadSite() && at > startOf(kept) && !p.kept[at]
}
