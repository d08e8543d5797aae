package e2e

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

// changedShop has 120 goods from run 1. Run 2 did not find number 1, found number 2 cheaper with one word of
// its long name changed, and added number 121.
func changedShop(t *testing.T) (*project, *contract) {
	page := func(word string, price int, numbers []int) string {
		filler := strings.Repeat("and so on ", 100)
		return strings.Replace(testkit.Shop(numbers...), "Good 2</a> <b>200", fmt.Sprintf("Good 2 %s%s %s</a> <b>%d", filler, word, filler, price), 1)
	}
	p, site := newProject(t), testkit.NewSite(t).Page("/", page("한라봉", 200, testkit.Span(1, 120)))
	p.config("sources:\n" + shopAt("shop", site.URL+"/"))
	p.run(model.OK)
	site.Page("/", page("천혜향", 150, testkit.Span(2, 121)))
	p.run(model.OK)
	return p, p.serveAPI()
}

func TestRowsAnswerQuestions(t *testing.T) {
	t.Parallel()
	p, s := changedShop(t)
	const rows = "/api/tables/shop/rows?"
	for query, want := range map[string]string{
		"limit=2&sort=-price&where=price<500":         "[400 300 150 100]",
		"limit=1&sort=PRICE&after_run=1":              "[150 12100]",
		"where=price>200&where=price<500&sort=-_id":   "[400 300]",
		"q=" + url.QueryEscape("혜향 GOOD"):             "[150]",
		"where=" + url.QueryEscape("title ~ 'D 121'"): "[12100]",
	} {
		same(t, query, fmt.Sprint(s.walk(rows+query, "rows", "price")), want)
	}
	next := decoded[struct{ Next string }](t, s.want(http.StatusOK, "GET "+rows+"sort=price&limit=1", "")).Next
	for _, query := range []string{"where=prize<5", "where=new", "where=price<5%3B+DROP+TABLE+shop", "sort=prize", "sort=price&order=newest",
		"after_run=x", "after_run=-1", "cursor=" + next, "sort=-price&cursor=" + next, "sort=title&cursor=" + next} {
		s.refuses(http.StatusBadRequest, "invalid_arguments", "GET "+rows+query, "")
	}
	same(t, "changes", len(s.walk("/api/tables/shop/changes?limit=1", "changes", "field")), 2)
	s.refuses(http.StatusNotFound, "not_found", "GET /api/tables/sujip_runs/changes", "")

	exported := p.sujip(0, "export", "shop", "--where", "price > 100", "--sort", "-price", "--after-run", "1").out
	same(t, "exported", fmt.Sprint(jsonLines[struct{ Price int }](t, exported)), "[{12100} {150}]")
	contains(t, p.sujip(2, "export", "shop", "--where", "prize < 5").err, "--where", "there is no field `prize`")
	same(t, "a download", s.page("/tables/shop/download?format=jsonl&where=price>100&sort=-price&show=last"), exported)
}

func TestATablesPageAndARowsPage(t *testing.T) {
	t.Parallel()
	p, s := changedShop(t)
	linked := func(page, rel string) string {
		return s.page(html.UnescapeString(regexp.MustCompile(`href="([^"]+)" rel="` + rel + `"`).FindStringSubmatch(page)[1]))
	}
	first := s.page("/tables/shop?sort=-price&where=price>100")
	second := linked(first, "next")
	contains(t, second, "120 matching rows", ">Good 71<", ">Good 22<", `aria-sort="descending"`)
	showsNone(t, linked(second, "next"), `rel="next"`, ">Good 22<")
	contains(t, linked(second, "prev"), ">Good 121<", ">Good 72<")
	showsNone(t, linked(second, "prev"), `rel="prev"`, ">Good 71<")

	contains(t, s.page("/tables/shop?show=last"), "2 matching rows", ">New<", ">Changed<")
	contains(t, s.page("/tables/shop?show=provisional"), "No row matches")
	p.sql("UPDATE shop SET _first_run = NULL WHERE _id = 7")
	contains(t, s.page("/tables/shop?show=provisional"), "1 matching row", `<tr class="provisional">`)
	contains(t, s.served.want(http.StatusBadRequest, "GET /tables/shop?where=prize<5", ""), "The condition cannot be read", `value="prize&lt;5"`)

	contains(t, s.page("/tables/shop/rows/2"), "<del>한라봉</del><ins>천혜향</ins>", "Last seen")
	contains(t, s.page("/tables/shop/rows/3"), "Last seen")
	showsNone(t, s.page("/tables/shop/rows/1"), "Last seen")
}

func TestATableFollowsWhatIsTyped(t *testing.T) {
	t.Parallel()
	b := newTab(t, startChromium(t), "en")
	_, s := changedShop(t)
	const controls = `[ask.q.value, ask.where.value, ask.sort?.value, document.querySelectorAll("tbody tr").length]`
	b.do(chromedp.Navigate(s.url+"/tables/shop"), chromedp.SendKeys(chromedp.CSS("[name=q]"), "good/11"))
	b.shows("#count", "11 matching rows")
	same(t, "the address and the focus", b.value("[location.search, document.activeElement.name]"), "?q=good%2F11,q")
	b.follow("thead .numeric a")
	b.do(chromedp.SendKeys(chromedp.CSS("[name=where]"), "price < 2000"))
	b.follow(".search button")
	same(t, "with a condition", b.value(controls), "good/11,price < 2000,price,1")
	b.value("history.back()")
	b.shows("#count", "11 matching rows")
	testkit.Until(t, "the controls to agree with the rows", func() bool { return b.value(controls) == "good/11,,price,11" })
}

func TestServeMakesIndexesThatMigrateAndForgetCanLiveWith(t *testing.T) {
	testkit.Slow(t)
	eachStored(t, func(t *testing.T, s *stored) {
		if strings.Contains(s.database, "://") && !s.is("postgres") {
			t.Skip("sujip makes no indexes here")
		}
		s.sources("name: shop, " + teaKeys)
		s.serve("/items", green, black)
		s.collect(model.Counts{New: 2})
		s.exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
			INSERT INTO shop (_source, _key, _first_run, _run, _first_seen, _updated, sku, title, price)
			SELECT _source, 'k' || i, 1, 1, _first_seen, _updated, 's' || i, 'Tea', price FROM n, shop WHERE _id = 1`)
		api := s.serveAPI()
		same(t, "found", fmt.Sprint(api.walk("/api/tables/shop/rows?q=BLACK&sort=price", "rows", "sku")), "[012]")
		api.logs(`msg="made an index" table=shop on=price`)
		api.stop()

		s.sources("name: shop, key: [sku], fields: {sku: sku, title: title, price: {select: price, type: price}}")
		s.migrate()
		s.has("SELECT COUNT(*) FROM sujip_words", "0")
		api = s.serveAPI()
		same(t, "after a migration", fmt.Sprint(api.walk("/api/tables/shop/rows?q=BLACK&sort=price", "rows", "price")), "[900]")
		api.logs(`msg="made an index" table=shop on=price`)
		api.stop()
		s.sujip(0, "forget", "shop", "--write")
		s.has("SELECT COUNT(*) FROM sujip_words", "0")
	})
}
