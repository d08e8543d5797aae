package collect_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/text/encoding/charmap"

	"sujip/internal/collect"
	"sujip/internal/model"
	"sujip/internal/testkit"
)

var allLives = flag.Int("lives", 0, "live through each special day in every layout and mode, with so many seeds, and report the figures")

// specialDay is an event or an incident. Only names the format or the kind of paging that it needs, or "details".
type specialDay struct {
	only   string
	happen func(*bookshop)
}

// fromPage gives another answer from a page in the second half of the list, which is not the last.
func fromPage(answer func(s *bookshop, number int, usual string) http.HandlerFunc) func(*bookshop) {
	return func(s *bookshop) {
		first := s.pages() - 1 - s.random.IntN(2)
		s.oddPage = func(number int, usual string) http.HandlerFunc {
			if number < first {
				return nil
			}
			return answer(s, number, usual)
		}
	}
}

func says200(body func(s *bookshop, usual string) string) func(*bookshop) {
	return fromPage(func(s *bookshop, _ int, usual string) http.HandlerFunc { return testkit.Body(body(s, usual)) })
}

// everyNth changes one book in so many, for the day or for good.
func everyNth(n int, books []book, change func(*book)) []book {
	for i := range books {
		if books[i].number%n == 0 {
			change(&books[i])
		}
	}
	return books
}

func shows(n int, change func(*book)) func(*bookshop) {
	return func(s *bookshop) { s.show = func(books []book) []book { return everyNth(n, books, change) } }
}

func becomes(n int, change func(*book)) func(*bookshop) {
	return func(s *bookshop) { everyNth(n, s.books, change) }
}

func someDetails(answer func(*bookshop) http.HandlerFunc) func(*bookshop) {
	return func(s *bookshop) {
		s.oddBlurb = func(b book) http.HandlerFunc {
			if b.number%5 != 0 {
				return nil
			}
			return answer(s)
		}
	}
}

func toHome(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/", http.StatusFound) }

var incidents = map[string]specialDay{
	"an apology":    {"", says200(func(*bookshop, string) string { return "<html><body><h3>We will be back soon</h3></body></html>" })},
	"an empty body": {"", says200(func(*bookshop, string) string { return "" })},
	"an error in the frame": {"html", says200(func(s *bookshop, _ string) string {
		return s.framed(`<h2>도서 목록</h2><div class="nothing">검색 서버가 응답하지 않습니다.</div>`)
	})},
	"an error in the JSON":     {"json", says200(func(*bookshop, string) string { return `{"status":"busy","result":{"books":[]}}` })},
	"a body that breaks off":   {"", says200(func(_ *bookshop, usual string) string { return usual[:len(usual)*3/5] })},
	"the first page again":     {"", says200(func(s *bookshop, _ string) string { return s.page(1) })},
	"an early end":             {"", says200(func(s *bookshop, _ string) string { return s.page(99) })},
	"a next link that is gone": {"next", says200(func(_ *bookshop, usual string) string { return strings.ReplaceAll(usual, "onward", "forward") })},
	"a next link with a script": {"next", says200(func(_ *bookshop, usual string) string {
		return strings.ReplaceAll(usual, `href="/books?p=`, `href="javascript:turn(9)" data-to="`)
	})},
	"a passing 404":       {"", fromPage(func(*bookshop, int, string) http.HandlerFunc { return testkit.Status(404) })},
	"a redirect to home":  {"", fromPage(func(*bookshop, int, string) http.HandlerFunc { return toHome })},
	"new links":           {"", shows(1, func(b *book) { b.Link = strings.Replace(b.Link, "/book", "/goods/view", 1) })},
	"a visit in the link": {"", shows(1, func(b *book) { b.Link += "&visit=8f3a" })},
	"placeholders":        {"", shows(1, func(b *book) { b.Title = "제목 없음" })},
	"some placeholders":   {"", shows(4, func(b *book) { b.Title = "Not found" })},
	"all prices zero":     {"", shows(1, func(b *book) { b.Price = 0 })},
	"some prices zero":    {"", shows(4, func(b *book) { b.Price = 0 })},
	"one price for all":   {"", shows(1, func(b *book) { b.Price = 9900 })},
	"prices in hundreds":  {"", shows(1, func(b *book) { b.Price /= 100 })},
	"prices in dollars":   {"", shows(1, func(b *book) { b.Price /= 1380 })},
	"some prices tenfold": {"", shows(3, func(b *book) { b.Price *= 10 })},
	"texts trade places":  {"", shows(1, func(b *book) { b.Title, b.Publisher = b.Publisher, b.Title })},
	"counts trade places": {"", shows(1, func(b *book) { b.Price, b.Reads = b.Reads, b.Price })},
	"another language":    {"", shows(1, func(b *book) { b.Title = fmt.Sprint("Collected stories, volume ", b.number) })},
	"a wrong charset":     {"", shows(1, func(b *book) { b.Title, _ = charmap.Windows1252.NewDecoder().String(b.Title) })},
	"question marks":      {"", shows(1, func(b *book) { b.Title = fmt.Sprint("??? ??? ?? ", b.number) })},
	"titles cut":          {"", shows(1, func(b *book) { b.Title = string([]rune(b.Title)[:7]) + "…" })},
	"dates reset":         {"", shows(1, func(b *book) { b.Day = "1970-01-01" })},
	"prices missing":      {"", shows(3, func(b *book) { b.Price = -1 })},
	"publishers missing": {"", func(s *bookshop) {
		s.show = func(books []book) []book {
			everyNth(4, books, func(b *book) { b.Publisher = "" })
			return everyNth(5, books, func(b *book) { b.Publisher = "" })
		}
	}},
	"titles one row off": {"", func(s *bookshop) {
		s.show = func(books []book) []book {
			for i := range books {
				books[i].Title = s.books[(i+1)%len(books)].Title
			}
			return books
		}
	}},
	"an old copy": {"", func(s *bookshop) { s.show = func([]book) []book { return s.past[len(s.past)-3] } }},
	"details in error": {"details", someDetails(func(s *bookshop) http.HandlerFunc {
		return testkit.Body(s.framed(`<div class="alert">요청을 처리하지 못했습니다.</div>`))
	})},
	"details lead home": {"details", someDetails(func(*bookshop) http.HandlerFunc { return toHome })},
	"no such book":      {"details", someDetails(func(s *bookshop) http.HandlerFunc { return testkit.Body(s.detail("알림", "없는 책입니다.")) })},
}

var events = map[string]specialDay{
	"a sale": {"", becomes(1, func(b *book) { b.Price = b.Price * 7 / 10 })},
	"a sale ends": {"", func(s *bookshop) {
		for i := range s.books {
			if was := slices.IndexFunc(s.past[1], func(b book) bool { return b.number == s.books[i].number }); was >= 0 {
				s.books[i].Price = s.past[1][was].Price
			}
		}
	}},
	"a clearance":      {"", becomes(3, func(b *book) { b.Price = 9900 })},
	"a sell-out":       {"", becomes(2, func(b *book) { b.Stock = 0 })},
	"a label on all":   {"", becomes(1, func(b *book) { b.Title = "[SALE] " + b.Title })},
	"a rush of visits": {"", func(s *bookshop) { everyNth(1, s.books, func(b *book) { b.Reads *= 1 + s.random.IntN(30) }) }},
	"a month's end": {"", func(s *bookshop) {
		s.books = s.books[:len(s.books)*2/3/s.pageSize*s.pageSize+1+s.random.IntN(s.pageSize-1)]
	}},
	"a full last page": {"", func(s *bookshop) { s.publish(s.pages()*s.pageSize - len(s.books)) }},
	"a new range": {"", func(s *bookshop) {
		count := len(s.books)
		s.books = nil
		s.publish(count)
	}},
	"a new menu":       {"", func(s *bookshop) { s.menu, s.notice = "home events gifts help", "찾으시는 책이 없어요." }},
	"a new sort order": {"", func(s *bookshop) { slices.SortFunc(s.books, func(a, b book) int { return a.Price - b.Price }) }},
	"larger pages":     {"", func(s *bookshop) { s.pageSize *= 2 }},
	"new blurbs":       {"details", becomes(4, func(b *book) { b.blurb = "새로 쓴 소개입니다. " + b.blurb })},
}

// figures is what the lives came to.
type figures struct{ incidents, caught, harmless, recovered, healthy, falseAlarms int }

// TestSpecialDays gives a shop five ordinary days, a special one, and two more. By default each kind of
// day meets one layout and mode. With -lives it meets them all, which gives the figures in the manual.
func TestSpecialDays(t *testing.T) {
	testkit.Slow(t)
	var total figures
	random := rand.New(rand.NewPCG(7, 7))
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(incidents)), slices.Sorted(maps.Keys(events))) {
		day, isIncident := incidents[name]
		if !isIncident {
			day = events[name]
		}
		var lives []func(*testing.T)
		for at, l := range layouts {
			for _, mode := range []string{"upsert", "snapshot"} {
				for seed := range max(1, *allLives) {
					if !slices.Contains([]string{"", "details", l.format, l.paging}, day.only) {
						continue
					}
					lives = append(lives, func(t *testing.T) {
						shop := newBookshop(l, uint64(model.Hash(name, mode, fmt.Sprint(at, seed))))
						for _, fault := range total.live(newRig(t, shop.source(mode, day.only == "details")), shop, name, day, isIncident) {
							if t.Logf("%v %s: %s", l, mode, fault); *allLives == 0 {
								t.Fail()
							}
						}
					})
				}
			}
		}
		if *allLives == 0 {
			lives = lives[random.IntN(len(lives)):][:1]
		}
		t.Run(name, func(t *testing.T) {
			for _, life := range lives {
				synctest.Test(t, life)
			}
		})
	}
	t.Logf("%+v", total)
	if 100*total.caught < 95*total.incidents || 100*min(total.harmless, total.recovered) < 98*total.incidents || 200*total.falseAlarms > total.healthy {
		t.Errorf("the figures are under their targets: %+v", total)
	}
}

// stored returns the table's rows by their links, each with the values that a book has.
func stored(r *rig, withBlurb bool) map[string][]string {
	query := "SELECT url, title, publisher, price, reads, stock, day"
	if withBlurb {
		query += ", blurb"
	}
	rows := map[string][]string{}
	for _, row := range r.rows(query + " FROM shop") {
		cells := strings.Split(row, "|")
		rows[strings.TrimPrefix(cells[0], "http://shop.test")] = cells[1:]
	}
	return rows
}

func (b book) cells() []string {
	return []string{b.Title, b.Publisher, fmt.Sprint(b.Price), fmt.Sprint(b.Reads), fmt.Sprint(b.Stock), b.Day, strings.TrimSpace(b.blurb)}
}

// live returns what went wrong.
func (f *figures) live(r *rig, shop *bookshop, name string, day specialDay, isIncident bool) (faults []string) {
	r.Handle("*", shop.ServeHTTP)
	next := func(happen func(*bookshop)) (model.Run, map[string][]string) {
		time.Sleep(24 * time.Hour)
		shop.nextDay()
		happen(shop)
		return r.runWith(collect.Request{}), stored(r, day.only == "details")
	}
	sound := func(when string, happen func(*bookshop)) (bool, map[string][]string) {
		run, rows := next(happen)
		isTrue := !slices.ContainsFunc(shop.books, func(b book) bool {
			return rows[b.Link] == nil || !slices.Equal(rows[b.Link], b.cells()[:len(rows[b.Link])])
		}) && (len(rows) == len(shop.books) || r.cfg.Sources[0].Mode != model.Snapshot)
		if run.Status != model.OK || !isTrue {
			faults = append(faults, fmt.Sprintf("%s: %s, and the table is true: %v: %+v", when, run.Status, isTrue, run.Problems))
		}
		return run.Status == model.OK && isTrue, rows
	}
	healthy := func(when string, happen func(*bookshop)) map[string][]string {
		ok, rows := sound(when, happen)
		if f.healthy++; !ok {
			f.falseAlarms++
		}
		return rows
	}
	nothing := func(*bookshop) {}
	var before map[string][]string
	for i := range 5 {
		if name == "a sale ends" && i == 3 {
			healthy("the sale", events["a sale"].happen)
			continue
		}
		before = healthy("an ordinary day", nothing)
	}
	if !isIncident {
		healthy("the event", day.happen)
		healthy("the day after", nothing)
		healthy("two days after", nothing)
		return faults
	}

	run, after := next(day.happen)
	if f.incidents++; run.Status != model.OK {
		f.caught++
	} else {
		faults = append(faults, "not caught")
	}
	harmed := slices.ContainsFunc(shop.books, func(b book) bool {
		was, now, truth := before[b.Link], after[b.Link], b.cells()
		for i := range was {
			if now == nil || now[i] != was[i] && now[i] != truth[i] {
				return true
			}
		}
		return false
	})
	if harmed {
		faults = append(faults, "a row was harmed")
	} else {
		f.harmless++
	}
	first, _ := sound("the day after", nothing)
	if second, _ := sound("two days after", nothing); first && second {
		f.recovered++
	}
	return faults
}
