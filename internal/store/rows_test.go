package store

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sujip/internal/model"
)

func TestValuesComeBackAsTheyWent(t *testing.T) {
	cases := map[string][]string{
		"title text": {"한글 😀 ' \" \\ ? $1 @p1 %", "Case", "case", "trailing ", "", "a\r\n\tb", `\N`, "NULL", "0", strings.Repeat("긴", 400_000)},
		"order url":  {"https://a.example/" + strings.Repeat("long", 900)},
		"Select int": {"0", "-9223372036854775808", "9223372036854775807"},
		"가격 price":   {"10200000000", "0", "-0.01", "1299.9", "100"},
		"1st number": {"0.00001234", "123456789.123456"},
		"key date":   {"2025-09-03", "1900-01-01", "9999-12-31"},
		"user datetime": {"2025-09-03T05:05:00Z", "1969-12-31T23:59:59Z", "2040-01-01T00:00:00Z",
			"1988-05-08T02:30:00Z"}, // a time that Seoul's clocks skipped
		"k bool":     {"true", "false"},
		"group list": {`["b", "a"]`},
	}
	eachStore(t, func(t *testing.T, f *fixture) {
		plan, items := planOf(), make([]model.Item, bulkRows)
		plan.Table = "Order상품"
		for i := range items {
			items[i] = model.Item{}
		}
		for column, texts := range cases {
			plan.Columns = append(plan.Columns, planOf(column).Columns...)
			name, _, _ := strings.Cut(column, " ")
			for i := range items {
				if items[i][name] = (model.Value{}); i < len(texts) {
					items[i][name] = model.Of(texts[i])
				}
			}
		}
		check := func(way string, keys []string, items []model.Item) {
			stored := got(f.Find(t.Context(), plan, plan.Columns, keys))
			for i, key := range keys {
				for name, want := range items[i] {
					if value := stored[key].Values[name]; value != want {
						t.Errorf("%s: %s: got %.80q, want %.80q", way, name, value.Text, want.Text)
					}
				}
			}
		}
		check("in bulk", f.add(plan, 0, items...), items)
		few := items[:bulkRows-1]
		keys := f.add(plan, 100, few...)
		check("by INSERT", keys, few)

		slices.Reverse(few)
		stored := got(f.Find(t.Context(), plan, nil, keys))
		var edits []Edit
		for i, key := range keys {
			// Each row gets its columns in two goes, and keeps those that only its neighbours are getting.
			edits = append(edits, Edit{stored[key].ID, plan.Columns[i%4:], few[i]})
		}
		f.write(func(tx *Tx) error { return tx.Update(t.Context(), Stamp{plan, 2, noon}, edits...) })
		for i := range edits {
			edits[i].Columns = plan.Columns[:i%4]
		}
		f.write(func(tx *Tx) error { return tx.Update(t.Context(), Stamp{plan, 2, noon}, edits...) })
		check("by UPDATE", keys, few)
		row := got(f.Row(t.Context(), got(f.Table(t.Context(), plan.Table)), stored[keys[0]].ID))
		same(t, "stamps", []string{row["_first_run"].Text, row["_run"].Text, row["_updated"].Text}, []string{"1", "2", "2025-09-03T12:00:00Z"})
	})
}

func TestDecimalsAreExactAndGrowTheirColumn(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		plan, numbers := planOf("n number"), []string{"1200", "19.99", "0.12345", "-0.000000000000001"}
		switch {
		case f.is("postgres", "mysql"):
			numbers = append(numbers, strings.Repeat("9", 35)+"."+strings.Repeat("9", 30))
		case f.is("sqlserver"):
			numbers = append(numbers, strings.Repeat("9", 20)+"."+strings.Repeat("9", 18))
		}
		for i, number := range numbers {
			f.add(plan, i, model.Item{"n": model.Of(number)})
		}
		f.has("SELECT n FROM shop ORDER BY _id", strings.Join(numbers, " "))
		f.has("SELECT SUM(n) FROM shop WHERE n BETWEEN 10 AND 2000", "1219.99")
		last := len(numbers) - 1
		f.write(func(tx *Tx) error {
			return tx.Update(t.Context(), Stamp{plan, 2, noon}, Edit{1, plan.Columns, model.Item{"n": model.Of(numbers[last])}}, Edit{ID: int64(last + 1)})
		})
		numbers[0] = numbers[last]
		f.has("SELECT n FROM shop ORDER BY _id", strings.Join(numbers, " "))

		// Where digits are lost, the same value is still no change on the next run.
		long := model.Of("1.234567890123456789012345")
		key := f.add(plan, 99, model.Item{"n": long})
		same(t, "unchanged", f.Same(model.Number, got(f.Find(t.Context(), plan, plan.Columns, key))[key[0]].Values["n"], long), true)
	})
}

func TestBytesThatAreNoTextAreReplaced(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		plan, odd := planOf("title text"), "a\x00b\xff"
		keys := append(f.add(plan, 0, titles(odd)...), f.add(plan, 1, titles(slices.Repeat([]string{odd}, bulkRows)...)...)...)
		for _, row := range got(f.Find(t.Context(), plan, plan.Columns, keys)) {
			same(t, "text", row.Values["title"].Text, "a\ufffdb\ufffd")
			same(t, "unchanged", f.Same(model.Text, row.Values["title"], model.Of(odd)), true)
		}
		rows, _, err := f.Rows(t.Context(), got(f.Table(t.Context(), "shop")), RowQuery{Search: "\x00b", Limit: 100})
		must(t, err)
		same(t, "found", len(rows), len(keys))
	})
}

func TestManyRowsKeepTheirOrderAndTheirSource(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		ctx, plan, other := t.Context(), planOf("title text"), planOf("title text")
		other.Source = "Shop"
		f.add(other, 0, titles("theirs")...)
		var records []model.Record
		var keys, want []string
		for n := range 2*listSize + 100 {
			keys, want = append(keys, keyOf(n)), append(want, strconv.Itoa(n))
			records = append(records, model.Record{Key: keys[n], Item: titles(want[n])[0]})
		}
		must(t, f.Prepare(ctx, plan))
		stamp := Stamp{plan, 5, noon}
		f.write(func(tx *Tx) error { return tx.Insert(ctx, stamp, records, true) })
		f.write(func(tx *Tx) error { return tx.Confirm(ctx, stamp, append(slices.Clone(keys[1:]), keyOf(-1))) })
		stored := got(f.Find(ctx, plan, nil, append(slices.Clone(keys), keyOf(-1), keys[0])))
		same(t, "found", len(stored), len(keys))
		same(t, "provisional", []bool{stored[keys[0]].Provisional, stored[keys[1]].Provisional}, []bool{true, false})
		f.has("SELECT COUNT(*) FROM shop WHERE _first_run = 5", strconv.Itoa(len(keys)-1))

		table, order := got(f.Table(ctx, "shop")), []string(nil)
		must(t, f.eachItem(ctx, "shop", table.Columns, func(row model.Item) error {
			order = append(order, row["title"].Text)
			return nil
		}, " WHERE _source = ? ORDER BY _id", "shop"))
		same(t, "in order", slices.Equal(order, want), true)
		same(t, "trusted", got(f.TrustedRows(ctx, table, "shop", nil, 1)), titles(want[len(want)-1], "1"))
		refused(t, f.Write(ctx, func(tx *Tx) error { return tx.Insert(ctx, stamp, records[:1], true) }), "shop")

		kept := model.KeySet{}
		kept.Add(keys[3])
		f.write(func(tx *Tx) error { return tx.Remove(ctx, stamp, got(tx.Absent(ctx, plan, kept))) })
		f.has("SELECT title FROM shop ORDER BY _id", "theirs 3")
		f.has("SELECT COUNT(*) FROM sujip_removals", strconv.Itoa(len(keys)-1))
		again := f.add(plan, 0, titles("again")...)
		same(t, "a removed row's _id is not used again", got(f.Find(ctx, plan, nil, again))[again[0]].ID > stored[keys[len(keys)-1]].ID, true)
	})
}

func TestSearchAndPaging(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		f.add(planOf("title text", "n int"), 0, titles("50% Off", "500 off", "a_b [c] !", `back\slash`, "노트북 😀", "😁")...)
		table := got(f.Table(t.Context(), "shop"))
		for search, want := range map[string]string{"OFF": "50% Off,500 off", "0%": "50% Off", "_b [c] !": "a_b [c] !", `k\s`: `back\slash`,
			"트북": "노트북 😀", "none": ""} {
			var found []string
			for q := (RowQuery{Search: search, Source: "shop", Limit: 1}); ; {
				rows, next, err := f.Rows(t.Context(), table, q)
				must(t, err)
				for _, row := range rows {
					found = append(found, row["title"].Text)
				}
				if q.Cursor = next; next == 0 {
					break
				}
			}
			same(t, search, strings.Join(found, ","), want)
		}
		_, err := f.Row(t.Context(), table, 1<<40)
		same(t, "a missing row", err, ErrNoRow)
	})
}

func TestAWideTable(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		plan, item := planOf(), model.Item{}
		for n := range 150 {
			plan.Columns = append(plan.Columns, model.Column{Name: fmt.Sprint("c", n), Type: model.Text})
			item[fmt.Sprint("c", n)] = model.Of(strings.Repeat("값", n))
		}
		keys := f.add(plan, 0, slices.Repeat([]model.Item{item}, 30)...)
		same(t, "row", got(f.Find(t.Context(), plan, plan.Columns, keys))[keys[29]].Values, item)
	})
}
