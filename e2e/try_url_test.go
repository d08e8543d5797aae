package e2e

import (
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

func TestTryingAURLNeedsNoConfig(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("page.html", testkit.Shop(testkit.Span(1, 12)...))
	p.write("reply.json", `{"data":[{"id":9007199254740993,"first-name":"Kim","_on":true},{"id":2}]}`)
	try := func(code int, file string, args ...string) result {
		t.Helper()
		return p.sujip(code, append([]string{"try", "https://shop.example/?q={a}", "--json", "--file", file}, args...)...)
	}
	first := func(file string, args ...string) string {
		t.Helper()
		line, _, _ := strings.Cut(try(0, file, args...).out, "\n")
		return line
	}
	same(t, "items found", strings.Count(try(0, "page.html").out, `"url":"https://shop.example/`), 12)
	contains(t, first("page.html", "--items", "li"), `"title":"Good 1"`)
	same(t, "given fields", first("page.html", "--items", "li", "--field", "name=h9", "--field", "name=a[href*='/'], i"), `{"name":"Good 1"}`)
	same(t, "the page as one item", try(0, "page.html", "--field", "name=li a").out, `{"name":"Good 1"}`+"\n")
	same(t, "JSON", first("reply.json", "--items", "data"), `{"id":9007199254740993,"first_name":"Kim","on":true}`)

	contains(t, try(1, "page.html", "--items", "article").err, "`article` matches nothing")
	contains(t, try(1, "reply.json").err, "--items")
	contains(t, try(2, "page.html", "--items", "li[").err, "--items: ")
	contains(t, try(2, "page.html", "--field", "h2").err, "NAME=SELECTOR")
	contains(t, p.sujip(2, "try", "page.html").err, "--file page.html")
	if files, _ := os.ReadDir(p.dir); len(files) != 2 {
		t.Errorf("files were made: %v", files)
	}
}

func TestAddFollowsTheLinkHeader(t *testing.T) {
	t.Parallel()
	site := testkit.NewSite(t).Handle("/issues", func(w http.ResponseWriter, r *http.Request) {
		from, _ := strconv.Atoi(r.FormValue("from"))
		if w.Header().Set("X-Total-Count", "47"); from < 40 {
			w.Header().Set("Link", fmt.Sprintf(`</issues?from=%d>; rel="next"`, from+10))
		}
		var rows []string
		for n := from; n < min(from+10, 47); n++ {
			rows = append(rows, fmt.Sprintf(`{"id":%d,"title":"The issue numbered %[1]d"}`, n))
		}
		fmt.Fprint(w, "[", strings.Join(rows, ","), "]")
	})
	p := newProject(t)
	p.config("")
	same(t, "items tried", strings.Count(p.sujip(0, "try", site.URL+"/issues", "--json").out, "\n"), 10)
	same(t, "requests", len(site.Requests()), 1)
	site.Forget()
	contains(t, p.sujip(0, "add", site.URL+"/issues?day={today}&q={a}").out, "day={today}&q=%7Ba%7D", "header:Link", "header:X-Total-Count")
	contains(t, site.Requests()[0], "day=2")
	same(t, "rows", p.run(model.OK).New, 47)
}
