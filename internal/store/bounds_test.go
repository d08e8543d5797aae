package store

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"sujip/internal/model"
)

func TestAPageOfRunsIsBoundedAndSkipsNone(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		urls := slices.Repeat([]model.URLRun{{URL: "https://blog.example/authors/someone/feed.xml", Status: model.OK}}, 5000)
		var want []int64
		for i := range 3 * runsPerQuery {
			run := model.Run{ID: f.startRun(strconv.Itoa(i), noon), Status: model.OK}
			if i < 12 {
				run.URLs = urls
			}
			f.write(func(tx *Tx) error { return tx.CloseRun(t.Context(), &run) })
			want = slices.Insert(want, 0, run.ID)
		}
		for limit, wantPages := range map[int]int{1000: 2, runsPerQuery: 4} {
			var ids []int64
			pages := 0
			for cursor := int64(0); pages == 0 || cursor != 0; pages++ {
				runs, next, err := f.Runs(t.Context(), "shop", cursor, limit)
				must(t, err)
				if size := len(got(json.Marshal(runs))); size > runPageBytes*5/4 || len(runs) > limit {
					t.Errorf("a page of %d runs has %d bytes", len(runs), size)
				}
				for _, run := range runs {
					ids = append(ids, run.ID)
				}
				cursor = next
			}
			same(t, "runs", ids, want)
			same(t, "pages", pages, wantPages)
		}
	})
}

func TestTheLogShrinksAfterASlowReader(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "sujip.db")
	f := openFixture(t, path)
	size := func() int64 { return got(os.Stat(path + "-wal")).Size() }
	must(t, f.Probe(ctx))
	_, err := f.Query(ctx, "SELECT 1 FROM sujip_schema UNION ALL SELECT 2 FROM sujip_probe", func([]string, []model.Value) (err error) {
		for i := 0; i < 10 && size() < 2*walLimit && err == nil; i++ {
			err = f.writeFiller(ctx, 4, 1<<20)
		}
		return err
	})
	must(t, err)
	same(t, "it grew", size() >= 2*walLimit, true)
	for range 3 {
		must(t, f.Probe(ctx))
	}
	same(t, "it shrank", size() <= walLimit, true)
}
