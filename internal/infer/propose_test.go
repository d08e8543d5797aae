package infer

import (
	"strings"
	"testing"
)

const headline = "Council approves the harbour plan, part #"

var newsList = `<ul class="news">` + repeat(1, 6, `<li><h3><a href="/n/#">`+headline+`</a></h3><time>2025.09.§</time></li>`) + `</ul>`

func TestLists(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		page   string
		count  int
		fields []string
		last   string
		says   []string
	}{
		"plain": {
			page: newsList, count: 6, fields: []string{"title", "url", "published"}, last: "Council approves the harbour plan, part 6|/n/6|2025-09-07",
			says: []string{"items: ul.news > li\n", "title: h3\n", "url: a@href\n", "published: {select: time, type: date}\n"},
		},
		"board with pinned notices": {
			page: `<table class="bbs"><tr><th>번호<th>제목<th>글쓴이<th>날짜<th>조회` +
				repeat(1, 2, `<tr class="notice"><td>공지<td><a href="/v?no=#"><b>이용 안내 #</b></a><td><a href="/member/1">관리자</a><td>2025-01-§<td>9#`) +
				repeat(11, 18, `<tr><td>#<td><a href="/v?no=#">질문 #</a> <span class="re">[#]</span><td><a href="/member/#">아주아주긴별명의회원#</a><td>2025-09-§<td>#`) + `</table>`,
			count: 10, fields: []string{"title", "url", "published"}, last: "질문 18|/v?no=18|2025-09-19",
		},
		"cards that are the link": {
			page: `<div id="goods">` + repeat(1, 8, `<a class="css-1x9k2f" href="/g/#"><img src="/blank.gif" data-src="/i/#.jpg"><span class="Card_name__a1B2c">Teapot #</span>`+
				`<p><del>$2#.00</del> <b>$1#.50</b></p></a>`) + `</div>`,
			count: 8, fields: []string{"title", "url", "price", "image"}, last: "Teapot 8|/g/8|18.5|/i/8.jpg",
			says: []string{`items: "#goods > a"`, `url: "@href"`, "[class*=Card_name__]", "[b, p]"},
		},
		"title apart from its link": {
			page: repeat(1, 4, `<div class="teaser"><h2>`+headline+`</h2><a href="/c/local">Local</a><p>A long summary of what the council decided on day #, and of who was for it.</p>`+
				`<a href="/n/#">Read more</a></div>`),
			count: 4, fields: []string{"url", "summary"}, last: "/n/4|A long summary of what the council decided on day 4, and of who was for it.",
		},
		"beside a longer box": {
			page:  `<div><h2>Most read</h2><ul>` + repeat(21, 32, `<li><a href="/n/#">`+headline+`</a></li>`) + `</ul></div>` + newsList,
			count: 6, fields: []string{"url"}, last: "/n/6",
		},
		"under a heading for each day": {
			page:  repeat(1, 2, `<section><h2>2025-09-§</h2><ul>`+strings.ReplaceAll(repeat(1, 4, `<li><a href="/n/¤-#">`+headline+`</a></li>`), "¤", "#")+`</ul></section>`),
			count: 8, fields: []string{"url"}, last: "/n/2-4",
		},
		"badges in the titles": {
			page: `<ul class="news">` + repeat(1, 3, `<li><a href="/n/#">`+headline+`</a> <time>2025-09-§</time>`) +
				repeat(4, 5, `<li><a href="/n/#"><i>New Listing</i>`+headline+` <b>[#]</b></a> <time>2025-09-§</time>`) + `</ul>`,
			count: 5, fields: []string{"title"}, last: "Council approves the harbour plan, part 5",
		},
		"a promotion among the goods": {
			page: `<ul class="goods">` + repeat(1, 6, `<li><a href="/products/#"><h3>Walnut stool number #</h3></a> <b>$1#</b>`) +
				`<li><a href="/pages/club"><h3>Join the club for free shipping</h3></a></ul>`,
			count: 6, fields: []string{"url"}, last: "/products/6",
		},
		"item numbers in the headings": {
			page:  `<div id="filter-results">` + repeat(1, 4, `<div class="tile"><a href="/g/#"><div class="name">Walnut stool number #</div><h3>Item Number: WALNUT-STOOL-#</h3></a> <b>$1#</b></div>`) + `</div>`,
			count: 4, fields: []string{"title"}, last: "Walnut stool number 4",
		},
		"without links": {
			page:  `<table id="rates"><tr><th>Server<th>Price` + repeat(1, 5, `<tr><td>Server number #<td>1,#00원`) + `</table>`,
			count: 5, fields: []string{"title", "price"}, last: "Server number 5|1500", says: []string{"key: [title]"},
		},
		"dates that need a locale": {
			page:  `<ul class="news">` + repeat(8, 15, `<li><a href="/n/#">`+headline+`</a> <span class="date">§/03/2025</span></li>`) + `</ul>`,
			count: 8, fields: []string{"published"}, last: "2025-03-16", says: []string{"locale: en-GB"},
		},
		"pinned topics in a list of their own": {
			page: `<ol class="stickies">` + repeat(1, 3, `<li class="topic sticky"><h3><a href="/t/#">Rules #</a></h3><time>2025-01-§</time></li>`) + `</ol><p>Topics</p><ol class="threads">` +
				repeat(4, 9, `<li class="topic"><h3><a href="/t/#">`+headline+`</a></h3><time>2025-09-§</time></li>`) + `</ol>`,
			count: 9, fields: []string{"url"}, last: "/t/9",
		},
		"opened by a script": {
			page:  `<table class="bbs">` + repeat(1, 5, `<tr><td><a href="javascript:void(0)" onclick="view('B1', '70#')">공지 사항 #</a><td>25.09.§`) + `</table>`,
			count: 5, fields: []string{"id", "published"}, last: "705|2025-09-06", says: []string{"key: [id]"},
		},
		"with the address in a script": {
			page:  `<table class="bbs">` + repeat(1, 5, `<tr onclick="location.href='/v?no=#'"><td>공지 사항 #<td>2025.09.§`) + `</table>`,
			count: 5, fields: []string{"url"}, last: "/v?no=5",
		},
		"embedded data": {
			page: `<script id="__NEXT_DATA__" type="application/json">{"menu":[` + repeat(1, 20, `{"name":"Section #","url":"/section/#"},`) + `{}],"a.b":{"posts":[` +
				strings.TrimSuffix(repeat(1, 5, `{"id":#,"author":{"name":"Kim #"},"subject":"`+headline+`","link":"/n/#","updatedAt":"2025-09-30","createdAt":"2025-09-§T01:00:00Z"},`), ",") + `]}}</script>`,
			count: 5, fields: []string{"title", "url", "published"}, last: "Council approves the harbour plan, part 5|/n/5|2025-09-06T01:00:00Z",
			says: []string{"json_in: script#__NEXT_DATA__"},
		},
		"data with ids, which the page links to": {
			page:  newsList + `<a rel="next" href="?page=2">2</a><script>window.state = {rows: [` + repeat(1, 6, `{id: #, title: "`+headline+`", date: "2025-09-§"},`) + `]}</script>`,
			count: 6, fields: []string{"url"}, last: "/n/6", says: []string{"format: json", `template: "/n/{url}"`, "a[rel=next]@href"},
		},
		"data that counts in cents": {
			page: `<ul class="goods">` + repeat(1, 4, `<li><a href="/g/#">Teapot #</a> <b>$#.50</b></li>`) + `</ul><script>var goods = [` +
				repeat(1, 4, `{title: "Teapot #", url: "/g/#", price: #50},`) + `]</script>`,
			count: 4, fields: []string{"price"}, last: "4.5",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text, err := propose(t, "/list", framed(c.page), nil)
			if err != nil {
				t.Fatal(err)
			}
			items := read(t, load(t, text), framed(c.page))
			if len(items) != c.count || brief(items[c.count-1:], c.fields...) != c.last {
				t.Errorf("want %d items that end with %s:\n%s\n%s", c.count, c.last, text, brief(items, c.fields...))
			}
			contains(t, text, c.says...)
		})
	}
}

func TestPaging(t *testing.T) {
	t.Parallel()
	numbers := func(href string) string {
		return `<div class="paging"><b>1</b>` + repeat(2, 5, `<a href="`+href+`">#</a>`)
	}
	for pager, want := range map[string]string{
		`<a rel="next" href="?page=2">more</a>`:                             `pages: {next: "a[rel=next]@href"}`,
		`<ul class="pager"><li class="next"><a href="/list/2">→</a></ul>`:   `pages: {next: li.next a@href}`,
		`<a href="/list?after=x9">다음</a>`:                                   `normalize-space()="다음"`,
		numbers("?cat=7&page=#"):                                            "url: https://example.org/list?cat=7&page={page}\n",
		numbers("?page=#") + `<a class="next" href="?page=11">다음</a></div>`: "pages: {start: 1, first: https://example.org/list}",
		`<p><a href="?from=20">2</a> <a href="?from=40">3</a></p>`:          "pages: {start: 0, step: 20, ",
		`<a href="/list/page/2/">Vanhemmat</a>`:                             "/list/page/{page}/",
		`<a class="next" href="/about">About us</a>`:                        "",
		`<a rel="next" href="https://elsewhere.example/2">Next</a>`:         "",
		repeat(3, 6, `<a href="/2025/09/#0#">#</a>`):                        "",
	} {
		text, err := propose(t, "/list", framed(newsList+pager), nil)
		if err != nil || !strings.Contains(text, want) || (load(t, text).Pages == nil) != (want == "") {
			t.Errorf("%s: want %q: %v\n%s", pager, want, err, text)
		}
	}
}

func feedOf(first, last int) string {
	return `<?xml version="1.0"?><rss version="2.0"><channel>` + repeat(first, last, `<item><title>`+headline+`</title><link>`+site+`/n/#</link></item>`) + `</channel></rss>`
}

func TestAFeedIsTakenOnlyIfItCoversTheList(t *testing.T) {
	t.Parallel()
	page := framed(`<link rel="alternate" type="application/rss+xml" href="/feed">` + newsList)
	for feed, taken := range map[string]bool{feedOf(1, 6): true, feedOf(1, 20): true, feedOf(1, 3): false, feedOf(-20, 6): false, feedOf(30, 36): false, "broken": false} {
		text, err := propose(t, "/list", page, fetchFrom(map[string]string{"/feed": feed}))
		if err != nil || strings.Contains(text, "format: feed") != taken {
			t.Errorf("%v\n%s\n%s", err, feed, text)
		}
	}
}

func TestOtherFormats(t *testing.T) {
	t.Parallel()
	rows := strings.TrimSuffix(repeat(1, 3, `{"no":#,"name":"Teapot #","salePrice":#00},`), ",")
	for body, want := range map[string][]string{
		"\ufeff" + feedOf(1, 2): {"format: feed"},
		`{"version":"https://jsonfeed.org/version/1.1","items":[{"id":"1","url":"https://example.org/1"}]}`: {"format: feed"},
		`<urlset><url><loc>https://example.org/1</loc></url></urlset>`:                                      {"format: sitemap"},
		`[` + rows + `]`: {`items: "@this"`, "?page={page}", "key: [id]", "price: {select: salePrice, type: price}"},
		`{"links":{"next":"/api?c=2"},"data":[` + rows + `]}`: {"items: data", "pages: {next: links.next}"},
	} {
		text, err := propose(t, "/api?page=1", body, nil)
		if err != nil {
			t.Fatalf("%s: %v", body, err)
		}
		load(t, text)
		contains(t, text, want...)
	}
}

func TestPagesWithNoList(t *testing.T) {
	t.Parallel()
	prose := repeat(1, 6, `<p>The council met again on the harbour, and after a long evening it agreed to <a href="/doc/#">the plan of option #</a>, which will cost far more than anyone had thought.</p>`)
	for body, want := range map[string]string{
		framed(`<h1>Closed for the winter</h1>`): "no list",
		framed(`<article><h1>One story</h1>` + prose + `</article><aside><ul>` + repeat(1, 5, `<li><a href="/n/#">`+headline+`</a></li>`) + `</ul></aside>`): "no list",
		`<ul><li><a href="/">Home</a><li><a href="/about">About</a><li><a href="/contact">Contact</a></ul><p>Welcome.</p>`:                                   "no list",
		`<title>Sign in</title><form><input name="user"><input type="password"></form>`:                                                                      "login",
		`<title>Just a moment...</title><p>Checking your browser</p>`:                                                                                        "challenge",
		`<div id="root"></div><script src="/app.js"></script><script>var langs = [{name: "English", code: "en"}, {name: "Deutsch", code: "de"}]</script>`:    "browser: true",
		strings.ReplaceAll(newsList, "Council", strings.Repeat("\xbc\xf6\xc1\xfd", 3)):                                                                       "`encoding:`",
		strings.Repeat("<p>\xbc\xf6\xc1\xfd", 9):                                                                                                             "`encoding:`",
		`{"error":"no"}`:                                                                                                                                     "no array",
		feedOf(1, 0):                                                                                                                                         "no items",
		"":                                                                                                                                                   "no list",
	} {
		if text, err := propose(t, "/list", body, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v\n%s", body, want, err, text)
		}
	}
}

func TestThePageCannotWriteTheConfig(t *testing.T) {
	t.Setenv("SECRET", "leaked")
	page := `<script id="data">var d = {"${SECRET}\ncommand: [x] #": [` + repeat(1, 4, `{"title: ${SECRET}": "`+headline+`", url: "/n/#", date: "2025-09-§"},`) + `]}</script>` +
		`<div class="paging">` + repeat(2, 4, `<a href="?q=${SECRET}&page=#">#</a>`) + `</div>`
	text, err := propose(t, "/list", page, nil)
	if err != nil {
		t.Fatal(err)
	}
	source := load(t, text)
	if items := read(t, source, page); len(items) != 4 || !items[0]["title"].IsSet() || source.Command != nil || strings.Contains(source.URLs[0].URL, "leaked") {
		t.Errorf("%s\n%v", text, items)
	}
}

// Whatever the page, a draft must be a source that loads and gives items.
func FuzzPropose(f *testing.F) {
	f.Add(newsList + `<a rel="next" href="?page=2">2</a>`)
	f.Add(`<table>` + repeat(1, 3, `<tr class="a:b 1x"><td id="#"><a href="/n/#"><img alt="Good #" src="/#"></a><td><s>$9</s>$#`))
	f.Add(`<script>x=[` + repeat(1, 3, `{"a|b":{title:"`+headline+`"},url:"/#",price:#},`) + `]</script>`)
	f.Add(board(`<a href="#" onclick="view('70#', 'x')">`) + `<form name="f"><input type="hidden" name="no"></form><div class="paging">` +
		repeat(2, 3, `<a href="javascript:go(#)">#</a>`) + `</div><p>총 <b>12</b>건</p>` +
		`<script>function view(a, b) { f.no.value = a; $("form").attr("action", "/v/" + b).submit() } function go(p) { location.href = "?page=" + p }</script>`)
	f.Fuzz(func(t *testing.T, body string) {
		page := pageAt("/list", body)
		draft, _, err := Propose(t.Context(), Site{URL: site + "/list", Page: page})
		if err != nil || draft.Items == "" {
			return
		}
		text, _ := propose(t, "/list", body, nil)
		if items, err := Items(load(t, text), page); err != nil || len(items) == 0 {
			t.Errorf("%d items, %v:\n%s", len(items), err, text)
		}
	})
}
