//go:build unix

package e2e

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

// stock fills a table with rows that have history, and some that were removed.
func (s *stored) stock(source string) (rows int) {
	s.t.Helper()
	items := func(count, rise int) (items []string) {
		for n := range count {
			items = append(items, fmt.Sprintf("'sku': '%d', 'title': 'Tea %d', 'price': '%d.5'", n+1, n, 100*n+rise*(n%7/6)))
		}
		return items
	}
	s.sources(source)
	s.serve("/items", items(1500, 0)...)
	s.run(model.OK)
	s.serve("/items", items(1400, 1)...)
	s.run(model.OK)
	return 1400
}

// killAfter reports whether the command was still at work when it was killed.
func (p *project) killAfter(wait time.Duration, args ...string) bool {
	victim := p.start(args...)
	time.Sleep(wait)
	_ = victim.Process.Kill()
	return victim.wait().code == -1
}

func TestAKilledMigrationIsFinishedByTheNext(t *testing.T) {
	testkit.Slow(t)
	eachStored(t, func(t *testing.T, s *stored) {
		const (
			there = "name: market, was: shop, mode: snapshot, key: [code, title], " +
				"fields: {code: {select: sku, type: int, was: sku}, title: title, won: {select: price, type: number, was: price}}"
			back = "name: shop, was: market, mode: snapshot, key: [sku], fields: {sku: {select: sku, was: code}, title: title, price: {select: price, was: won}}"
		)
		rows, random := s.stock(back), rand.New(rand.NewPCG(2, 71))
		seen := map[string]string{"shop": s.everything("shop")}
		s.sources(there)
		began := time.Now()
		s.sujip(0, "migrate", "--write")
		span := time.Since(began)
		seen["market"] = s.everything("market")

		for round, killed := 0, 0; killed < *kills/2 && !t.Failed(); round++ {
			table := []string{"shop", "market"}[round%2]
			s.sources([]string{back, there}[round%2])
			if s.killAfter(time.Duration(random.Int64N(int64(span))), "migrate", "--write") {
				killed++
			}
			began = time.Now()
			if s.sujip(0, "migrate", "--write"); time.Since(began) > span/2 {
				span = time.Since(began)
			}
			same(t, "all is as it was before", s.everything(table) == seen[table], true)
		}
		s.collect(model.Counts{Unchanged: rows})
	})
}

func TestAKilledCopyIsMadeByTheNext(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, fresh func(*testing.T) string) {
		const source = "name: shop, mode: snapshot, key: [sku], fields: {sku: sku, title: title, price: {select: price, type: number}}"
		home, random := filepath.Join(t.TempDir(), "sujip.db"), rand.New(rand.NewPCG(1, 61))
		s := newStored(t, home)
		rows := s.stock(source)
		original := s.everything("shop")
		began := time.Now()
		s.sujip(0, "copy", fresh(t))
		span := time.Since(began)

		for killed := 0; killed < *kills/4 && !t.Failed(); {
			there := fresh(t)
			if s.killAfter(time.Duration(random.Int64N(int64(span))), "copy", there) {
				killed++
			}
			// It is refused if the first had committed.
			if again := s.start("copy", there).wait(); again.code != 0 {
				contains(t, again.err, "name an empty one")
			}
			s.use(there)
			s.sources(source)
			same(t, "the copy is whole", s.everything("shop") == original, true)
			s.use(home)
			s.sources(source)
		}
		s.collect(model.Counts{Unchanged: rows})
	})
}
