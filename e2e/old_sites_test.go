package e2e

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/korean"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

// noticeInEUCKR is the word 공지, percent-encoded.
const noticeInEUCKR = "%B0%F8%C1%F6"

func inEUCKR(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		encoded, _ := korean.EUCKR.NewEncoder().String(body)
		w.Header().Set("Content-Type", "text/html; charset=euc-kr")
		fmt.Fprint(w, encoded)
	}
}

func TestQueriesGoOutInThePagesCharset(t *testing.T) {
	t.Parallel()
	site := testkit.NewSite(t).Handle("/", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("q") != "\xb0\xf8\xc1\xf6" {
			inEUCKR(`<ul><li><a href="/other">다른 글</a></ul>`)(w, r)
			return
		}
		inEUCKR(`<ul><li><a href="/공지?cat=공지">공지</a></ul>`)(w, r)
	})
	for _, keys := range []string{
		`url: "SITE/", form: {q: 공지}`, `url: "SITE/?q=공지"`, `url: "SITE/?q={q}", each: {q: [공지]}, encoding: euc-kr`, `url: "SITE/?q=` + noticeInEUCKR + `"`,
	} {
		p := newProject(t)
		p.config(`sources: [{name: a, items: li, fields: {url: a@href, made: {select: a, template: "/v?cat={made}", type: url}}, `+keys+"}]", "SITE", site.URL)
		p.run(model.OK)
		same(t, keys, p.sql("SELECT url || ' ' || made FROM a"), site.URL+"/%EA%B3%B5%EC%A7%80?cat="+noticeInEUCKR+" "+site.URL+"/v?cat="+noticeInEUCKR)
	}
}

func TestRowsKeepTheirIdentityWhenLinksChangeCharset(t *testing.T) {
	t.Parallel()
	list := `<ul><li><a href="/v?cat=공지&n=1">하나</a><li><a href="http://127.0.0.1/v?cat=공지&n=2">둘</a></ul>`
	p, site := newProject(t), testkit.NewSite(t).Page("/", list)
	p.config(`sources: [{name: a, url: "` + site.URL + `", items: li, fields: {url: a@href}}]`)
	p.run(model.OK)
	// These are the rows that an earlier reader stored, which took every query for UTF-8.
	p.sql(fmt.Sprintf(`UPDATE sujip_urls SET history = replace(history, '"reader":%d', '"reader":1')`, model.ReaderVersion))
	site.Handle("/", inEUCKR(list))
	same(t, "new rows", p.run(model.OK).New, 0)
	same(t, "rows", p.sql("SELECT group_concat(_id) FROM a WHERE instr(url, '"+noticeInEUCKR+"')"), "1,2")
}

func TestPagingByAForm(t *testing.T) {
	t.Parallel()
	for name, next := range map[string]string{
		"a postback":      `<a class="next" href="javascript:__doPostBack('grid','Page$N')"><img alt="next"></a>`,
		"a submit button": `<span class="next"><button name="page" value="N">Next</button></span>`,
		"a button by GET": `<input class="next" type="submit" formmethod="get" name="page" value="N">`,
	} {
		site := testkit.NewSite(t).Handle("/list.aspx", func(w http.ResponseWriter, r *http.Request) {
			n, _ := strconv.Atoi(strings.TrimPrefix(r.FormValue("__EVENTARGUMENT"), "Page$") + r.FormValue("page"))
			if n = max(n, 1); n > 1 && r.FormValue("__VIEWSTATE") != fmt.Sprint("state", n-1) {
				w.WriteHeader(http.StatusInternalServerError)
				return
			}
			control := strings.ReplaceAll(strings.ReplaceAll(next, `N'`, fmt.Sprint(n+1, "'")), `"N"`, strconv.Itoa(n+1))
			if n == 3 {
				control = strings.Replace(control, `"next"`, `"next disabled"`, 1)
			}
			testkit.Body(fmt.Sprintf(`<form method="post"><input type="hidden" name="__VIEWSTATE" value="state%d">%s%s</form>`, n, testkit.Shop(2*n-1, 2*n), control))(w, r)
		})
		p := newProject(t)
		p.config(`sources: [{name: a, url: "` + site.URL + `/list.aspx", pages: {next: .next}, ` + testkit.ShopFields + "}]")
		same(t, name, p.run(model.OK).New, 6)
	}
}

func TestGotoPagesAndShadowRoots(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "chromium")
	p, site := newProject(t), testkit.NewSite(t).Page("/", "<p>Home</p>").Handle("/list", func(w http.ResponseWriter, r *http.Request) {
		inEUCKR(`<x-list></x-list><script>
const n = `+r.FormValue("p")+`, list = document.querySelector('x-list').attachShadow({mode: 'open'});
list.innerHTML = '<ul class="goods"></ul><button>More</button>';
list.querySelector('button').onclick = () => setTimeout(() => {
  const item = list.firstChild.appendChild(document.createElement('li')).appendChild(document.createElement('x-good'));
  item.textContent = 'Good ' + n;
  item.attachShadow({mode: 'open'}).innerHTML = '<a href="/v?cat=공지&n=' + n + '">[<slot></slot>]</a><b>100</b>';
}, 50);
</script>`)(w, r)
	})
	p.config(`sources: [{name: a, url: "` + site.URL + `", browser: {steps: [{goto: "/list?p={page}"}, {click: button}]}, pages: {max: 2}, ` + testkit.ShopFields + "}]")
	p.run(model.OK)
	same(t, "titles", p.sql("SELECT group_concat(title) FROM a WHERE instr(url, '"+noticeInEUCKR+"')"), "[Good 1],[Good 2]")
}
