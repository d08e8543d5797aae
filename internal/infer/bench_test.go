package infer

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// bigPages calls fn with a redesigned page of about 1 MB, and one of about 10 MB.
func bigPages(b *testing.B, fn func(b *testing.B, page string, stored []good)) {
	for _, size := range []int{1, 10} {
		b.Run(fmt.Sprint(size, "MB"), func(b *testing.B) {
			r := rand.New(rand.NewPCG(1, 1))
			d := newDesign(r)
			d.layout, d.box = "cards", "aside"
			goods := newGoods(r, 100, size<<20/len(d.item(newGood(r, 1000))))
			page := d.page(goods, goods[:5])
			b.SetBytes(int64(len(page)))
			fn(b, page, goods[len(goods)-2000:])
		})
	}
}

func BenchmarkAdd(b *testing.B) {
	bigPages(b, func(b *testing.B, page string, _ []good) {
		for b.Loop() {
			text, err := propose(b, "/list", page, nil)
			if err != nil || len(read(b, load(b, text), page)) < 2000 {
				b.Fatal(text, err)
			}
		}
	})
}

func BenchmarkRepair(b *testing.B) {
	bigPages(b, func(b *testing.B, page string, stored []good) {
		rows := read(b, load(b, oldShop), oldPage(stored))
		for b.Loop() {
			if text, err := repairedConfig(b, oldShop, RepairInput{Page: pageAt("/list", page), Rows: rows}); err != nil || text == oldShop {
				b.Fatal(text, err)
			}
		}
	})
}
