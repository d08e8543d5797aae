package store

import (
	"cmp"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sujip/internal/condition"
	"sujip/internal/model"
	"sujip/internal/testkit"
)

// samples has the values that rows and conditions are made of, by field.
var samples = map[string][]string{
	"title": {"CAFÉ Crème", "cafe\u0301 noir", "Caf&eacute; R&amp;D", "제주 한라봉", "\u1112\u1161\u11ab\u1105\u1161봉 선물세트", "ΟΔΟΣ", "οδος", "İzmir",
		"50% a_b [c]", `back\slash.*`, "oat", "Oat", "oat ", "😀 (x|y)", "a?b=1&copy=2"},
	"price": {"-5", "0", "0.1", "19.99", "20", "1000", "123456789012.345"},
	"order": {"-9223372036854775808", "-1", "0", "7", "9007199254740992", "9007199254740993"},
	"day":   {"1999-12-31", "2025-09-03", "2025-09-04"},
	"at":    {"2025-09-02T23:59:59Z", "2025-09-03T00:00:00Z", "2025-09-03T12:00:00Z"},
	"sold":  {"true", "false"},
}

var typed = []string{"café", "CRÈME", "cafe", "e\u0301", "한라", "라봉", "선물", "οδοσ", "ΟΔΟΣ", "izmir", "r&d", "&amp;", "%", "_", "[c]", `\s`, ".*", "OAT", "😀", "(x|", "copy=2", "nothing"}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func randomCondition(random *rand.Rand, columns []model.Column, depth int) string {
	if depth > 0 && random.IntN(2) == 0 {
		return "(" + randomCondition(random, columns, depth-1) + pick(random, []string{" and ", " or "}) + randomCondition(random, columns, depth-1) + ")"
	}
	column, operators := pick(random, columns), []string{"=", "!=", "<", "<=", ">", ">="}
	values := samples[column.Name]
	switch {
	case random.IntN(8) == 0:
		return column.Name + " " + pick(random, operators[:2]) + " null"
	case column.Type == model.Text && random.IntN(3) > 0:
		operators, values = []string{"~"}, slices.DeleteFunc(slices.Clone(typed), func(text string) bool { return strings.Contains(text, `\`) })
	case column.Type == model.Text, column.Type == model.Bool:
		operators = operators[:2]
	case column.Type == model.Price:
		values = append([]string{"19.990000000000000000000001", "123456789012.3451", strings.Repeat("9", 40)}, values...)
	case column.Type == model.DateTime:
		values = append([]string{"2025-09-03"}, values...)
	}
	return fmt.Sprintf(`%s %s "%s"`, column.Name, pick(random, operators), pick(random, values))
}

// walk returns the ids of all the pages of a query.
func (f *fixture) walk(table Table, q RowQuery) (ids []int64, last model.Item) {
	f.t.Helper()
	for {
		rows, next, err := f.Rows(f.t.Context(), table, q)
		must(f.t, err)
		for _, last = range rows {
			ids = append(ids, integer(last["_id"]))
		}
		if q.Cursor, q.Key = next, SortKeyOf(last); next == 0 {
			return ids, last
		}
	}
}

// index makes indexes whatever the table's size is, on the databases that have them.
func (f *fixture) index(table Table) {
	f.t.Helper()
	if ctx := f.t.Context(); f.d.asking.indexes != nil {
		for _, column := range table.Columns {
			same(f.t, "an index on "+column.Name, got(f.hasColumnIndex(ctx, Index{table.Name, column})), false)
			f.write(func(tx *Tx) error { return tx.addColumnIndex(ctx, Index{table.Name, column}) })
		}
		f.write(func(tx *Tx) error { return tx.addWordIndex(ctx, Index{Table: table.Name}) })
		must(f.t, f.RefreshWords(ctx))
	}
}

func inOrder(rows []model.Item, q RowQuery) (ids []int64) {
	name := q.Sort.Name
	for _, row := range slices.SortedFunc(slices.Values(rows), func(a, b model.Item) int {
		order := strings.Compare(a[name].Text, b[name].Text)
		if a[name].IsSet() != b[name].IsSet() {
			return -order
		}
		if q.Sort.Type.Numeric() && a[name].IsSet() {
			first, _ := new(big.Rat).SetString(a[name].Text)
			second, _ := new(big.Rat).SetString(b[name].Text)
			order = first.Cmp(second)
		}
		if order = cmp.Or(order, cmp.Compare(integer(a["_id"]), integer(b["_id"]))); q.Newest {
			return -order
		}
		return order
	}) {
		ids = append(ids, integer(row["_id"]))
	}
	return ids
}

func TestQuestionsGetWhatTheEvaluatorSays(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		ctx, random := t.Context(), rand.New(rand.NewPCG(1, 2))
		plan, items := planOf("title text", "price price", "order int", "day date", "at datetime", "sold bool"), make([]model.Item, 60)
		for i := range items {
			items[i] = model.Item{}
			for _, column := range plan.Columns {
				if random.IntN(6) > 0 {
					items[i][column.Name] = model.Of(pick(random, samples[column.Name]))
				}
			}
		}
		f.add(plan, 0, items...)
		f.run("UPDATE shop SET _id = _id * 100 WHERE _id > 20") // over many blocks
		table := got(f.Table(ctx, "shop"))
		stored, _, err := f.Rows(ctx, table, RowQuery{Limit: len(items)})
		must(t, err)

		for round := range 160 {
			if round == 80 {
				f.index(table)
			}
			q, text := RowQuery{Newest: random.IntN(2) == 0, Limit: 2 + random.IntN(20)}, ""
			if random.IntN(4) > 0 {
				text = randomCondition(random, plan.Columns, 2)
				q.Where = got(condition.Parse(text, condition.Scope{Columns: plan.Columns}))
			}
			for random.IntN(3) == 0 {
				q.Search += " " + pick(random, typed)
			}
			if random.IntN(3) > 0 {
				q.Sort = pick(random, plan.Columns)
			}
			what := fmt.Sprintf("where %s, q %q, sort %s, newest %v", text, q.Search, q.Sort.Name, q.Newest)
			want := inOrder(slices.DeleteFunc(slices.Clone(stored), func(row model.Item) bool {
				return q.Where != nil && !q.Where.Holds(condition.Row{After: row}) || !condition.ParseSearch(q.Search).Finds(row["title"].Text)
			}), q)
			ids, last := f.walk(table, q)
			if q.Sort.Type == model.Text { // Databases differ on the order of capitals beyond Z, so the pages are held against one long one.
				same(t, what, slices.Sorted(slices.Values(ids)), slices.Sorted(slices.Values(want)))
				whole := q
				whole.Limit = len(items)
				want, _ = f.walk(table, whole)
			}
			same(t, what, ids, want)
			count, _, err := f.Count(ctx, table, q, len(items))
			must(t, err)
			same(t, "the count of "+what, count, len(want))
			if len(ids) > 1 {
				q.Back, q.Cursor, q.Key = true, ids[len(ids)-1], SortKeyOf(last)
				back, _ := f.walk(table, q)
				slices.Reverse(back)
				same(t, "back through "+what, back, ids[:len(ids)-1])
			}
		}
	})
}

func TestASearchFindsWhatPeopleType(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		ctx := t.Context()
		f.add(planOf("title text"), 0, titles(samples["title"]...)...)
		table := got(f.Table(ctx, "shop"))
		for round := range 2 {
			for search, want := range map[string]string{
				"café": "[1 2 3]", "CAFE\u0301": "[1 2 3]", "crème CAFÉ": "[1]", "r&d": "[3]", "R&amp;D": "[3]", "amp": "[]", "한라봉　제주": "[4]",
				"라봉": "[4 5]", "선물 한라": "[5]", "οδος": "[6 7]", "izmir": "[8]", "0%": "[9]", `k\s`: "[10]", "😀": "[14]", "&copy": "[15]", "제주 café": "[]",
			} {
				ids, _ := f.walk(table, RowQuery{Search: search, Limit: 2})
				same(t, search, fmt.Sprint(ids), want)
			}
			if round == 0 {
				f.index(table)
			}
		}
	})
}

func TestIndexesFollowAUsersOwnSQL(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		ctx, plan := t.Context(), planOf("title text")
		f.add(plan, 0, titles("quince", "medlar")...)
		table := got(f.Table(ctx, "shop"))
		f.index(table)
		finds := func(search, want string) {
			t.Helper()
			for range 2 {
				ids, _ := f.walk(table, RowQuery{Search: search, Limit: 5})
				same(t, search, fmt.Sprint(ids), want)
				must(t, f.RefreshWords(ctx))
			}
		}
		if f.d.asking.indexes != nil {
			same(t, "blocks to read for a word that no row has", len(got(f.spansWith(ctx, "shop", []string{"loquat"}))), 0)
		}
		f.run("UPDATE shop SET title = 'loquat' WHERE _id = 1")
		finds("loquat", "[1]")
		finds("quince", "[]")
		f.run("UPDATE shop SET _id = 9000 WHERE _id = 2")
		finds("medlar", "[9000]")
		f.run("DROP TABLE shop")
		f.add(plan, 0, titles("sloe", "")...)
		finds("sloe", "[1]")

		// A value that is too long for an index can still be stored.
		f.index(table)
		var long strings.Builder
		for n := range 300 {
			long.WriteString(keyOf(n))
		}
		f.add(plan, 5, titles(long.String())...)
		finds(keyOf(299), "[3]")
		f.write(func(tx *Tx) error { return tx.dropIndexes(ctx, "shop") })
		f.has("SELECT COUNT(*) FROM sujip_words", "0")
		finds("sloe", "[1]")
	})
}

func TestValuesThatOnlySQLiteLetsAUserStore(t *testing.T) {
	f, plan := openFixture(t, t.TempDir()+"/sujip.db"), planOf("price price", "at datetime")
	item := model.Item{"price": model.Of("0.3"), "at": model.Of("2025-09-03T05:00:00Z")}
	f.add(plan, 0, item, item, item, item)
	f.run("UPDATE shop SET price = 0.1 + 0.2, at = '2025-09-03 09:00:00' WHERE _id < 3", "UPDATE shop SET price = 'ask' WHERE _id = 4")
	table := got(f.Table(t.Context(), "shop"))
	for text, want := range map[string]string{"price > 0": "[3 1 2]", "price != null": "[3 1 2 4]", "at > 2025-09-03T06:00": "[1 2]"} {
		ids, _ := f.walk(table, RowQuery{Where: got(condition.Parse(text, condition.Scope{Columns: plan.Columns})), Sort: plan.Columns[0], Limit: 1})
		same(t, text, fmt.Sprint(ids), want)
	}
}

func TestSightings(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		ctx, plan := t.Context(), planOf()
		on := func(day int) Stamp { return Stamp{Plan: plan, At: noon.AddDate(0, 0, day)} }
		for day, ids := range [][]int64{{3, 1, 2, 4, 9}, {2, 3, 7}, {7, 2, 2}} {
			f.write(func(tx *Tx) error { return tx.AddSightings(ctx, on(day), ids) })
		}
		f.write(func(tx *Tx) error { return tx.RepeatSightings(ctx, on(5)) })
		for id, day := range map[int64]int{1: 0, 2: 5, 3: 1, 4: 0, 7: 5, 9: 0} {
			same(t, fmt.Sprint("row ", id), got(f.LastSeen(ctx, "shop", "shop", id)), on(day).At)
		}
		same(t, "a row that was never seen again", got(f.LastSeen(ctx, "shop", "shop", 5)).IsZero(), true)
	})
}

func TestManyMatchesFarAlongATable(t *testing.T) {
	testkit.Slow(t)
	eachStore(t, func(t *testing.T, f *fixture) {
		plan, items := planOf("n int"), make([]model.Item, fewRows+3*nearRows)
		for i := range items {
			items[i] = model.Item{"n": model.Of(fmt.Sprint(i + 1))}
		}
		f.add(plan, 0, items...)
		first, last := int64(nearRows+100), int64(nearRows+fewRows+200)
		where := got(condition.Parse(fmt.Sprint("n >= ", first, " and n <= ", last), condition.Scope{Columns: plan.Columns}))
		for newest, ends := range map[bool][2]int64{false: {first, last}, true: {last, first}} {
			ids, _ := f.walk(got(f.Table(t.Context(), "shop")), RowQuery{Where: where, Newest: newest, Limit: 9000})
			same(t, "the ends and the count", []int64{ids[0], ids[len(ids)-1], int64(len(ids))}, []int64{ends[0], ends[1], last - first + 1})
		}
	})
}
