package infer

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var seeds = flag.Int("seeds", 40, "how many sites each generated test makes")

const oldShop = `sources:
  - name: shop
    url: https://example.org/list
    items: table.v1 tr.good
    fields:
      title: td.v1-a
      url: td.v1-a a@href
      published: {select: td.v1-b, type: date}
      price: {select: td.v1-c, type: price}
      maker: td.v1-d
`

func oldPage(goods []good) string {
	var rows strings.Builder
	for _, g := range goods {
		fmt.Fprintf(&rows, `<tr class="good"><td class="v1-a"><a href="/goods/%d">%s</a><td class="v1-b">%s<td class="v1-c">%d<td class="v1-d">%s`,
			g.id, g.title, g.day.Format("2006/01/02"), g.price, g.maker)
	}
	return framed(`<table class="v1">` + rows.String() + "</table>")
}

// today returns the goods of a redesigned page: new ones, then so many of the stored, some at a new price.
func today(r *rand.Rand, stored []good, kept int) []good {
	goods := slices.Concat(newGoods(r, 500, len(stored)-kept), stored[:kept])
	changed, struck := pick(r, 0, 0, 30, 100), r.IntN(3) == 0
	for i := range goods {
		if g := &goods[i]; r.IntN(100) < changed {
			if struck {
				g.was = g.price
			}
			g.price = g.price * pick(r, 70, 90, 110) / 100_000 * 1000
		}
	}
	goods[0].pinned = r.IntN(2) == 0
	return goods
}

// A repair is right only if it reads every value of today's page, and of a later page that has none of the stored rows.
func TestRedesignsAreRepairedAndNoneWrongly(t *testing.T) {
	t.Parallel()
	repaired := 0
	for seed := range *seeds {
		r := rand.New(rand.NewPCG(uint64(seed), 1))
		stored, d := newGoods(r, 100, 8+r.IntN(14)), newDesign(r)
		goods := today(r, stored, 2+r.IntN(len(stored)-1))
		page := d.page(goods, stored[len(stored)-5:])
		text, err := repairedConfig(t, oldShop, RepairInput{Page: pageAt("/list", page), Rows: read(t, load(t, oldShop), oldPage(stored)), Usual: len(stored)})
		if err != nil {
			t.Logf("seed %d is not repaired: %v\n%+v", seed, err, d)
			continue
		}
		repaired++
		later := newGoods(r, 900, 7+r.IntN(10))
		later[1].pinned = goods[0].pinned
		for body, want := range map[string]string{page: truth(goods), d.page(later, stored[:5]): truth(later)} {
			if got := brief(read(t, load(t, text), body), goodFields...); got != want {
				t.Errorf("seed %d is repaired wrongly: %+v\n%s\ngot:\n%s\nwant:\n%s", seed, d, text, got, want)
				break
			}
		}
	}
	if t.Logf("repaired %d of %d", repaired, *seeds); 100*repaired < 95**seeds {
		t.Error("fewer than 95% were repaired")
	}
}

func TestStoredRowsInABoxAloneAreNoEvidence(t *testing.T) {
	t.Parallel()
	for seed := range *seeds / 2 {
		r := rand.New(rand.NewPCG(uint64(seed), 2))
		stored, d := newGoods(r, 100, 12), newDesign(r)
		text := pick(r, oldShop, oldShop[:strings.Index(oldShop, "      published")])
		page := pageAt("/list", d.page(newGoods(r, 500, 12), stored[:5]))
		if text, err := repairedConfig(t, text, RepairInput{Page: page, Rows: read(t, load(t, text), oldPage(stored)), Usual: 12}); err == nil {
			t.Errorf("seed %d is repaired: %+v\n%s", seed, d, text)
		}
	}
}

func TestGeneratedSitesGetASource(t *testing.T) {
	t.Parallel()
	for seed := range *seeds / 2 {
		r := rand.New(rand.NewPCG(uint64(seed), 3))
		goods, d := today(r, newGoods(r, 100, 12), 6), newDesign(r)
		page := d.page(goods, goods[3:8])
		text, err := propose(t, "/list", page, nil)
		if err != nil {
			t.Errorf("seed %d: %v: %+v", seed, err, d)
			continue
		}
		got := strings.Split(brief(read(t, load(t, text), page), goodFields[:4]...), "\n")
		if !slices.EqualFunc(got, goods, func(line string, g good) bool { return line+"|"+g.maker == g.String() }) {
			t.Errorf("seed %d: %+v\n%s\n%s", seed, d, text, strings.Join(got, "\n"))
		}
	}
}
