package infer

import (
	"strings"
	"testing"
)

// board is a table of five notices, each opened by the given tag, beside a box of real links.
func board(opener string) string {
	return `<div class="left"><ul>` + repeat(1, 7, `<li><a href="/guide/#">입학과 학사 일정에 관한 안내 #</a>`) + `</ul></div><table class="bbs"><tr><th>번호<th>제목<th>첨부<th>날짜` +
		repeat(1, 5, `<tr><td>#<td>`+strings.ReplaceAll(opener, `"#"`, `"&num;"`)+`장학생 선발 공고 #차</a><td><a href="/file/9#.hwp">첨부</a><td>2025.09.§`) + `</table>`
}

func TestBoardsThatAScriptOpens(t *testing.T) {
	t.Parallel()
	const (
		click = `<a href="#" onclick="fn_view('70#'); return false;">`
		form  = `<form name="frm" id="frm" action="/list.do"><input type="hidden" name="bbs" value="B1"><input type="hidden" name="no" id="no">` +
			`<input type="hidden" name="pageIndex" value="1"><input type="hidden" name="_csrf" value="a1b2"><input name="word"></form>`
	)
	view := func(body string) string {
		return `<script>var root = "/site"; function fn_view(n) {` + body + `}</script>`
	}
	for name, c := range map[string]struct{ page, want string }{
		"no script in sight": {board(click), "705|"},
		"location":           {board(click) + view(`location.href = root + "/view.do?no=" + encodeURIComponent(n)`), "705|/site/view.do?no=705"},
		"a template literal": {board(`<a href="javascript:fn_view(70#)">`) + view("window.open(`/n/${n}/`, 'w')"), "705|/n/705/"},
		"a guard":            {board(click) + view(`if (!user) { location.href = "/login"; return }; var u = "v?"; u += "no=" + n; location = u`), "705|/v?no=705"},
		"a form":             {board(click) + form + view(`var f = document.frm; f.no.value = n; f.action = "/view.do"; f.submit()`), "705|/view.do?bbs=B1&no=705"},
		"jQuery":             {board(click) + form + view(`$("#no").val(n); $("#frm").attr({action: "/view.do"}).submit()`), "705|/view.do?bbs=B1&no=705"},
		"a form alone":       {board(click) + strings.Replace(form, "list.do", "view.do", 1), "705|/view.do?bbs=B1&no=705"},
		"two addresses":      {board(click) + view(`if (mobile) location.href = "/m/" + n; else location.href = "/v/" + n`), "705|"},
		"an unknown part":    {board(click) + view(`location.href = base() + "/v/" + n`), "705|"},
		"endless":            {board(click) + view(`fn_view(n); fn_view(n); location.href = "/v/" + n`), "705|"},
		"the id comes last": {
			board(`<a href="javascript:;" onclick="bbs.open(#, 'Notice, part #', 'B1', '70#')">`) + `<script>var bbs = {open: function (row, t, b, n) { location.assign("/" + b + "/" + n) }}</script>`,
			"705|/B1/705",
		},
		"a placeholder address": {board(`<a href="/list.do" onclick="fn_view('70#'); return false">`) + view(`location.href = "/v/" + n`), "705|/v/705"},
		"a tracker":             {board(`<a href="/v/#" onclick="count('70#')">`), "|/v/5"},
		"an address as such":    {board(`<a href="javascript:go('/v?no=#')">`), "|/v?no=5"},
		"a data attribute":      {board(`<a href="javascript:" data-id="70#">`), "705|"},
		"the whole row":         {`<table>` + repeat(1, 5, `<tr onclick="fn_view(70#)"><td>장학생 선발 공고 #차<td><a href="/file/#">첨부</a><td>2025.09.§`) + `</table>`, "705|"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text, err := propose(t, "/list", framed(c.page), nil)
			if err != nil {
				t.Fatal(err)
			}
			items := read(t, load(t, text), framed(c.page))
			if got := brief(items[len(items)-1:], "title", "id", "url"); len(items) != 5 || got != "장학생 선발 공고 5차|"+c.want {
				t.Errorf("%d items that end with %s:\n%s", len(items), got, text)
			}
			if strings.Contains(text, "key: [id]") != strings.HasPrefix(c.want, "705") {
				t.Errorf("the key is wrong:\n%s", text)
			}
		})
	}
}

func TestAPostedFormBecomesALinkOnlyIfTheSiteTakesIt(t *testing.T) {
	t.Parallel()
	page := framed(board(`<a href="javascript:show(70#)">`) + `<form name="f" method="post" action="/view.do"><input type="hidden" name="no"></form><script src="/js/board.js"></script>`)
	for answer, linked := range map[string]bool{"<h1>장학생 선발 공고 1차</h1>": true, "<p>잘못된 접근입니다.</p>": false} {
		text, err := propose(t, "/list", page, fetchFrom(map[string]string{
			"/js/board.js": `function show(no) { document.forms["f"].no.value = no; document.f.submit() }`, "/view.do?no=701": answer,
		}))
		if err != nil || strings.Contains(text, "/view.do?no={id}") != linked {
			t.Errorf("%s: %v\n%s", answer, err, text)
		}
	}
}

func TestPagesThatAScriptTurns(t *testing.T) {
	t.Parallel()
	pager := `<div class="paging"><b>1</b>` + repeat(2, 4, `<a href="javascript:go('#')">#</a>`) + `</div>`
	form := func(attributes, more string) string {
		return `<form name="f" action="/list.do" ` + attributes + `><input type="hidden" name="bbs" value="B1"><input type="hidden" name="pageIndex" value="1">` + more + pager + `</form>`
	}
	const script = `<script>function go(n) { f.pageIndex.value = n; f.submit() }</script>`
	for page, want := range map[string]string{
		pager + `<script>function go(n) { location.href = "?p=" + n }</script>`: "url: https://example.org/list?p={page}\n",
		form("", "") + script:              "url: https://example.org/list.do?bbs=B1&pageIndex={page}\n",
		form(`method="post"`, "") + script: `form: {bbs: B1, pageIndex: "{page}"}`,
		form(`method="post"`, ""):          `form: {bbs: B1, pageIndex: "{page}"}`,
		form(`method="post"`, `<input type="hidden" name="_csrf" value="x">`) + script: "",
		pager: "",
	} {
		text, err := propose(t, "/list", framed(newsList+page), nil)
		if err != nil || !strings.Contains(text, want) || (load(t, text).Pages == nil) != (want == "") {
			t.Errorf("%s: want %q: %v\n%s", page, want, err, text)
		}
	}
}
