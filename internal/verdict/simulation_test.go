package verdict

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sujip/internal/model"
)

// table stands for the stored rows, and judges a read of other rows against them as ingesting would.
type table struct {
	plan    *model.Plan
	rows    map[string]model.Item
	history model.History
}

func newTable(columns ...model.Column) *table {
	plan := &model.Plan{Source: "shop", Definition: "d", Mode: model.Upsert, Key: []string{"id"}, MinItems: 1, Reader: model.ReaderVersion,
		Columns: append(columns, model.Column{Name: "id", Type: model.Text}), Fields: map[string]model.FieldPlan{}}
	for _, column := range plan.Columns {
		plan.Fields[column.Name], plan.Expected = model.FieldPlan{Definition: "1"}, append(plan.Expected, column.Name)
	}
	return &table{plan: plan, rows: map[string]model.Item{}}
}

// read takes a row's values by its number. An ok read is stored.
func (tb *table) read(count int, accept bool, values func(n int) []string) Verdict {
	c := &Case{Plan: tb.plan, Read: &model.Read{Pages: 1, FirstPage: count, Ending: model.Whole, Tally: model.Tally{Items: count}}, History: tb.history, Accept: accept}
	next := map[string]model.Item{}
	for n := range count {
		key, item, old := fmt.Sprint("row-", n), model.Item{}, model.Item{}
		for i, text := range append(values(n), key) {
			name := tb.plan.Columns[i].Name
			if text != "" {
				item[name] = model.Of(text)
			}
			if c.Read.Tally.Count(name, item[name]); item[name] != tb.rows[key][name] {
				old[name] = tb.rows[key][name]
			}
		}
		if next[key] = item; tb.rows[key] == nil {
			c.Changes.New++
		} else {
			c.Changes.Add(tb.plan, key, old, item)
		}
	}
	v := Judge(c)
	if tb.history = Learn(c, v); v.Status == model.OK {
		maps.Copy(tb.rows, next)
	}
	return v
}

// movingFields are the ways in which real values move from one day to the next.
var movingFields = map[string]struct {
	of   model.Type
	next func(random *rand.Rand, day, was int) int
	show func(int) string
}{
	"a share price": {model.Price, func(r *rand.Rand, _, was int) int { return max(100, was+was*(r.IntN(61)-30)/1000) }, strconv.Itoa},
	"a fuel price":  {model.Price, func(r *rand.Rand, _, was int) int { return was + 5*(r.IntN(3)-1) }, strconv.Itoa},
	"a view count":  {model.Int, func(r *rand.Rand, _, was int) int { return was + r.IntN(200) }, strconv.Itoa},
	"a daily count": {model.Int, func(r *rand.Rand, _, _ int) int { return int(r.ExpFloat64() * 40) }, strconv.Itoa},
	"a rank":        {model.Int, func(r *rand.Rand, _, _ int) int { return 1 + r.IntN(50) }, strconv.Itoa},
	"a price with a sale each month": {model.Price, func(_ *rand.Rand, day, was int) int {
		return was + map[int]int{10: -700, 14: 700}[day%30]
	}, strconv.Itoa},
	"a price as text": {model.Text, func(r *rand.Rand, _, was int) int { return was + 100*(r.IntN(21)/20) }, func(n int) string { return fmt.Sprint(n, "원") }},
	"a state": {model.Text, func(r *rand.Rand, _, was int) int { return was + r.IntN(6)/5 },
		func(n int) string { return []string{"판매중", "SOLD OUT", "입고 예정"}[n%3] }},
	"a countdown": {model.Text, func(_ *rand.Rand, _, was int) int { return was + 1 }, func(n int) string {
		return strings.Replace(fmt.Sprint("D-", 29-n%30), "D-0", "오늘 마감", 1)
	}},
}

func TestAYearOfRealChangeRaisesNoDoubt(t *testing.T) {
	for name, field := range movingFields {
		t.Run(name, func(t *testing.T) {
			random, tb := rand.New(rand.NewPCG(uint64(len(name)), 1)), newTable(model.Column{Name: "v", Type: field.of})
			values := make([]int, 50)
			for n := range values {
				values[n] = 1000 + random.IntN(90_000)
			}
			for day := range 365 {
				for n := range values {
					values[n] = field.next(random, day, values[n])
				}
				if v := tb.read(len(values), false, func(n int) []string { return []string{field.show(values[n])} }); v.Status != model.OK {
					t.Fatalf("day %d: %+v", day, v.Doubts[0].Message)
				}
			}
			if text, _ := json.Marshal(tb.history); len(text) > 4000 {
				t.Errorf("after a year the history has %d bytes", len(text))
			}
		})
	}
}

func TestEachKindOfOddChangeIsNamed(t *testing.T) {
	title := func(n int) string {
		return fmt.Sprintf("%c번째 가을 신상품 안내문 %d", '가'+rune(n*97%2000), n)
	}
	price := func(n int) string { return strconv.Itoa(1300 + 170*n + n*n) }
	for want, odd := range map[model.Finding]func(n int) []string{
		collapsed:   func(n int) []string { return []string{title(n), "0"} },
		rescaled:    func(n int) []string { return []string{title(n), price(n) + "00"} },
		swapped:     func(n int) []string { return []string{price(n), title(n)} },
		shuffled:    func(n int) []string { return []string{title(n), price(n + 1)} },
		otherScript: func(n int) []string { return []string{fmt.Sprint("Autumn arrival ", n), price(n)} },
		garbled:     func(n int) []string { return []string{fmt.Sprint("ê°€ì„ ì‹ ìƒí’ˆ ", n), price(n)} },
		truncated:   func(n int) []string { return []string{string([]rune(title(n))[:6]), price(n)} },
	} {
		t.Run(string(want), func(t *testing.T) {
			tb := newTable(model.Column{Name: "title", Type: model.Text}, model.Column{Name: "price", Type: model.Text})
			tb.read(400, false, func(n int) []string { return []string{title(n), price(n)} })
			for range 4 {
				v := tb.read(400, false, odd)
				if v.Reason != model.ValuesChanged || v.Doubts[0].Finding != want || len(v.Doubts[0].Facts.Examples) != 3 || strings.Contains(v.Doubts[0].Message, "{") {
					t.Fatalf("got %+v", v)
				}
			}
			if accepted, after := tb.read(400, true, odd), tb.read(400, false, odd); accepted.Status != model.OK || after.Status != model.OK {
				t.Errorf("accepted: %+v, and then: %+v", accepted, after)
			}
		})
	}
}

func TestAnEditedFieldMayChangeButNotEmpty(t *testing.T) {
	tb := newTable(model.Column{Name: "price", Type: model.Price})
	tb.plan.Expected = nil
	tb.read(20, false, func(n int) []string { return []string{strconv.Itoa(1000 + n)} })
	tb.plan.Fields["price"] = model.FieldPlan{Definition: "2"}
	if v := tb.read(20, false, func(int) []string { return []string{""} }); v.Reason != model.ValuesChanged {
		t.Errorf("emptied: %+v", v)
	}
	scaled := func(zeros string) func(int) []string {
		return func(n int) []string { return []string{strconv.Itoa(1000+n) + zeros} }
	}
	if edited, later := tb.read(20, false, scaled("00")), tb.read(20, false, scaled("0000")); edited.Status != model.OK || later.Reason != model.ValuesChanged {
		t.Errorf("after the edit: %+v, and later: %+v", edited, later)
	}
}

func TestASmallerListLiftsItsDoubtOnlyIfItHoldsStillAndRemovesNothing(t *testing.T) {
	for name, test := range map[string]struct {
		counts  []int
		removes int
		want    string
	}{
		"steady":        {[]int{12, 12, 13, 12}, 0, "suspect suspect ok ok"},
		"unsteady":      {[]int{18, 4, 12, 12}, 0, "suspect suspect suspect suspect"},
		"it would lose": {[]int{12, 12, 12, 12}, 28, "suspect suspect suspect suspect"},
	} {
		plan := &model.Plan{MinItems: 1}
		history := Learn(&Case{Plan: plan, Read: read(full(40))}, Verdict{Status: model.OK})
		var got []string
		for _, count := range test.counts {
			c := &Case{Plan: plan, Read: read(full(count)), History: history, Removes: test.removes}
			v := Judge(c)
			history, got = Learn(c, v), append(got, string(v.Status))
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestASlowSlideIsNoticed(t *testing.T) {
	plan, history := &model.Plan{MinItems: 1}, model.History{}
	for count := 300.0; count > 90; count *= 0.97 {
		c := &Case{Plan: plan, Read: read(full(int(count))), History: history, Removes: 1}
		v := Judge(c)
		if history = Learn(c, v); (v.Status == model.OK) != (int(count) >= 100) {
			t.Fatalf("at %d items: %+v", int(count), v)
		}
	}
}

func TestEveryFindingHasItsWords(t *testing.T) {
	for _, finding := range slices.Sorted(maps.Keys(meanings)) {
		problem := (&Case{Plan: &model.Plan{Source: "shop"}}).problem(finding, model.Facts{})
		if words := strings.ReplaceAll(problem.Message, "`{page}`", ""); problem.Reason == "" || problem.Advice == "" || strings.Contains(words, "{") {
			t.Errorf("%s: %+v", finding, problem)
		}
	}
}
