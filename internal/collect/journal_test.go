package collect_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"sujip/internal/ingest"
	"sujip/internal/model"
	"sujip/internal/testkit"
)

func (r *rig) undo(first int64) ingest.Undone {
	r.t.Helper()
	undone, err := r.ingester().Undo(r.t.Context(), "shop", "shop", first, true)
	if err != nil {
		r.t.Fatal(err)
	}
	return undone
}

// TestUndoBringsBackEveryEarlierTable lets rows come, go, change and return at random, and then walks back through the runs.
func TestUndoBringsBackEveryEarlierTable(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, fresh func(*testing.T) string) {
		for _, mode := range []string{"upsert", "snapshot", "append"} {
			r, random := newRigOn(t, fresh(t), single+", mode: "+mode), rand.New(rand.NewPCG(3, uint64(len(mode))))
			table := func() string {
				return strings.Join(r.rows("SELECT _id, _key, _first_run, _first_seen, title, price FROM shop ORDER BY _id"), " ")
			}
			tables, runs := []string{""}, []int64{}
			for day := range 7 {
				rows := fmt.Sprintf(`<li><a href="/0">Clock</a><b>%d</b></li>`, day)
				for n := 1; n <= 6; n++ {
					if price := random.IntN(4); price > 0 {
						rows += fmt.Sprintf(`<li><a href="/%d">"Good" %[1]d</a><b>%s</b></li>`, n, []string{"", "", "7", "9"}[price])
					}
				}
				r.Page("/", testkit.ShopPage(rows))
				r.accept("ok")
				runs, tables = append(runs, int64(day+1)), append(tables, table())
			}

			if _, err := r.ingester().Undo(t.Context(), "shop", "shop", 0, false); err != nil {
				t.Fatal(err)
			}
			same(t, mode+" after a preview", table(), tables[7])
			for _, step := range []struct{ first, left int }{{0, 6}, {0, 5}, {3, 2}, {0, 1}, {0, 0}} {
				undone := r.undo(int64(step.first))
				same(t, fmt.Sprint(mode, " with ", step.left, " runs left"), table(), tables[step.left])
				same(t, "the earliest run", undone.Run.Undoes, runs[step.left])
			}
			for first, want := range map[int64]string{0: "nothing to undo", 4: "taken back already", 999: "has no run 999"} {
				if _, err := r.ingester().Undo(t.Context(), "shop", "shop", first, true); err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("--run %d: got %v", first, err)
				}
			}
			r.run("ok")
		}
	})
}

func TestARowThatComesBackKeepsItsPast(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, fresh func(*testing.T) string) {
		r := newRigOn(t, fresh(t), single+", mode: snapshot")
		r.Page("/", testkit.Shop(1, 2))
		r.run("ok")
		r.exec("UPDATE shop SET _first_seen = " + firstSeen(t))
		was := strings.Join(r.rows("SELECT _id, _first_seen FROM shop WHERE price = 200"), "")
		r.Page("/", testkit.Shop(1))
		r.run("ok")
		r.Page("/", strings.Replace(testkit.Shop(1, 2), "200원", "250원", 1))
		same(t, "counts", r.run("ok").Counts, model.Counts{New: 1, Unchanged: 1})
		r.has("SELECT _id, _first_seen FROM shop WHERE price = 250 AND _first_run = 3", was)
		r.has("SELECT row_id, old_value, new_value FROM sujip_changes", "2|200|250")
	})
}

// firstSeen is a time long ago, as the test's database writes it.
func firstSeen(t *testing.T) string {
	if strings.HasSuffix(t.Name(), "/sqlite") {
		return "'2001-02-03T04:05:06Z'"
	}
	return "'2001-02-03 04:05:06'"
}
