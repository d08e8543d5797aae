package collect_test

import (
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"sujip/internal/testkit"
)

// book is one item of the simulated shop. A price of -1 is not shown.
type book struct {
	Link      string `json:"link"`
	Title     string `json:"title"`
	Publisher string `json:"publisher"`
	Price     int    `json:"price"`
	Reads     int    `json:"reads"`
	Stock     int    `json:"stock"`
	Day       string `json:"day"`
	blurb     string
	number    int
}

// layout is how a shop shows its list: HTML or JSON, how it pages, and what it answers past its last page.
type layout struct{ format, paging, pastEnd string }

var layouts = []layout{
	{"html", "count", "empty"}, {"html", "count", "notice"}, {"html", "count", "404"}, {"html", "count", "last"}, {"html", "count", "first"},
	{"html", "next", "404"}, {"json", "count", "empty"}, {"json", "count", "bare"}, {"json", "count", "400"}, {"json", "cursor", "empty"},
}

// bookshop knows what is true. An event changes that, and an incident only changes what is shown, for one day.
type bookshop struct {
	layout
	random   *rand.Rand
	pageSize int
	menu     string
	notice   string
	books    []book
	past     [][]book
	made     int

	show     func([]book) []book
	oddPage  func(number int, usual string) http.HandlerFunc // nil for the usual answer
	oddBlurb func(book) http.HandlerFunc
}

var titleWords = strings.Fields("바다 여름 겨울밤 도시 정원 편지 기억 여행 과학 역사 요리 고양이 우주 골목 시간 나무 철학 음악 수학 섬마을")

func newBookshop(l layout, seed uint64) *bookshop {
	s := &bookshop{layout: l, random: rand.New(rand.NewPCG(seed, 13)), menu: "best new sale", notice: "조건에 맞는 책이 없습니다."}
	s.pageSize = 10 + 5*s.random.IntN(3)
	s.publish(5*s.pageSize + s.random.IntN(2*s.pageSize))
	return s
}

func (s *bookshop) word() string { return titleWords[s.random.IntN(len(titleWords))] }

func (s *bookshop) publish(count int) {
	for range count {
		s.made++
		title := fmt.Sprintf("%s의 %s와 %s %d", s.word(), s.word(), s.word(), s.made)
		s.books = slices.Insert(s.books, 0, book{
			number: s.made, Link: fmt.Sprint("/book?id=", s.made), Title: title, Publisher: s.word() + "출판", Price: 100 * (80 + s.random.IntN(900)),
			Reads: s.random.IntN(900), Stock: s.random.IntN(25), Day: time.Date(2020, 1, s.made, 0, 0, 0, 0, time.UTC).Format(time.DateOnly),
			blurb: title + "에 관한 책입니다. " + strings.Repeat(s.word()+" 이야기. ", 4+s.random.IntN(6)),
		})
	}
}

// nextDay is an ordinary day: a few books come and go, all are read, and some change their price or stock.
func (s *bookshop) nextDay() {
	s.past = append(s.past, slices.Clone(s.books))
	s.show, s.oddPage, s.oddBlurb = nil, nil, nil
	for range s.random.IntN(4) {
		at := s.random.IntN(len(s.books))
		s.books = slices.Delete(s.books, at, at+1)
	}
	s.publish(s.random.IntN(4))
	for i := range s.books {
		b := &s.books[i]
		if b.Reads += s.random.IntN(60); s.random.IntN(12) == 0 {
			b.Price = max(1000, b.Price+100*(s.random.IntN(41)-20))
		}
		if b.Stock = max(0, b.Stock-s.random.IntN(3)); b.Stock == 0 && s.random.IntN(3) == 0 {
			b.Stock = 20
		}
	}
}

func (s *bookshop) source(mode string, withDetails bool) string {
	source := `url: "http://shop.test/books?p={page}", pages: {start: 1}, `
	switch s.paging {
	case "next":
		source = `url: "http://shop.test/books?p=1", pages: {next: "a.onward@href"}, `
	case "cursor":
		source = `url: "http://shop.test/books?p={page}", pages: {cursor: result.after}, `
	}
	fields := `items: "ol.shelf > li", fields: {url: a@href, title: a, publisher: .publisher, price: {select: .price, type: price, required: true},
		reads: {select: .reads, type: int}, stock: {select: .stock, type: int}, day: {select: time, type: date}}`
	if s.format == "json" {
		fields = `format: json, items: result.books, fields: {url: {select: link, type: url}, title: title, publisher: publisher,
		price: {select: price, type: price, required: true}, reads: {select: reads, type: int}, stock: {select: stock, type: int}, day: {select: day, type: date}}`
	}
	if source += fields + ", mode: " + mode; withDetails {
		source += ", detail: {fields: {blurb: .blurb}}"
	}
	return source
}

func (s *bookshop) framed(main string) string {
	var menu string
	for name := range strings.FieldsSeq(s.menu) {
		menu += fmt.Sprintf(`<li class="%s"><a href="/%[1]s">%[1]s</a></li>`, name)
	}
	return fmt.Sprintf(`<!doctype html><html lang="ko"><head><title>책방</title></head><body><div class="top"><ul>%s</ul><form><input name="q"></form></div>
		<div class="columns"><aside><h4>오늘의 문장</h4><p>%s</p></aside><section class="content">%s</section></div><footer><p>책방 고객센터</p></footer></body></html>`,
		menu, titleWords[time.Now().YearDay()%len(titleWords)], main)
}

func (s *bookshop) shown() []book {
	if s.show != nil {
		return s.show(slices.Clone(s.books))
	}
	return s.books
}

func (s *bookshop) pages() int { return (len(s.books) + s.pageSize - 1) / s.pageSize }

// page returns the body of a page of the list, or "" where the shop answers with an error.
func (s *bookshop) page(number int) string {
	all := s.shown()
	last := (len(all) + s.pageSize - 1) / s.pageSize
	if number > last {
		switch s.pastEnd {
		case "404", "400":
			return ""
		case "last":
			number = last
		case "first":
			number = 1
		case "notice":
			return s.framed(`<h2>도서 목록</h2><div class="nothing">` + s.notice + `</div>`)
		case "bare":
			return `{"status":"ok","result":{}}`
		}
	}
	books := all[min(len(all), (number-1)*s.pageSize):min(len(all), number*s.pageSize)]
	if s.format == "json" {
		list, _ := json.Marshal(append([]book{}, books...))
		after := "null"
		if len(books) == s.pageSize {
			after = strconv.Itoa(number + 1)
		}
		return fmt.Sprintf(`{"status":"ok","result":{"books":%s,"after":%s}}`, strings.ReplaceAll(string(list), `"price":-1`, `"price":null`), after)
	}
	var rows, onward string
	for _, b := range books {
		price := fmt.Sprintf(`<b class="price">%d원</b>`, b.Price)
		if b.Price < 0 {
			price = ""
		}
		rows += fmt.Sprintf(`<li><a href="%s">%s</a> <i class="publisher">%s</i> %s <span class="reads">%d</span> <span class="stock">%d</span> <time>%s</time></li>`,
			html.EscapeString(b.Link), html.EscapeString(b.Title), html.EscapeString(b.Publisher), price, b.Reads, b.Stock, b.Day)
	}
	if s.paging == "next" && number < last {
		onward = fmt.Sprintf(`<a class="onward" href="/books?p=%d">다음</a>`, number+1)
	}
	return s.framed(`<h2>도서 목록</h2><ol class="shelf">` + rows + `</ol>` + onward)
}

func (s *bookshop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var answer http.HandlerFunc
	switch r.URL.Path {
	case "/":
		answer = testkit.Body(s.framed(`<h2>책방에 오신 것을 환영합니다</h2><div class="banner">이달의 책을 만나 보세요.</div>`))
	case "/books":
		number, _ := strconv.Atoi(r.URL.Query().Get("p"))
		body := s.page(max(number, 1))
		if s.oddPage != nil {
			answer = s.oddPage(max(number, 1), body)
		}
		if status, _ := strconv.Atoi(s.pastEnd); answer == nil && body == "" {
			answer = testkit.Status(status)
		} else if answer == nil {
			answer = testkit.Body(body)
		}
	default:
		at := slices.IndexFunc(s.books, func(b book) bool { return strconv.Itoa(b.number) == r.URL.Query().Get("id") })
		if at < 0 {
			http.NotFound(w, r)
			return
		}
		if s.oddBlurb != nil {
			answer = s.oddBlurb(s.books[at])
		}
		if answer == nil {
			answer = testkit.Body(s.detail(s.books[at].Title, s.books[at].blurb))
		}
	}
	answer(w, r)
}

func (s *bookshop) detail(title, blurb string) string {
	return s.framed(`<article><h1>` + title + `</h1><p class="blurb">` + blurb + `</p></article>`)
}
