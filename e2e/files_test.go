package e2e

import (
	"fmt"
	"strings"
	"testing"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

// The file is read in parts, and its new row comes after several parts of known ones.
func TestARowAtTheEndOfALargeFileIsFound(t *testing.T) {
	t.Parallel()
	testkit.Slow(t)
	var file strings.Builder
	file.WriteString("id,name\n")
	for id := range 11_000 {
		fmt.Fprintf(&file, "%d,Shop %[1]d\n", id)
	}
	p, site := newProject(t), testkit.NewSite(t).Page("/shops.csv", file.String())
	p.config(`sources: [{name: shops, url: "SITE/shops.csv", format: csv, mode: new, key: [id], fields: {id: id, name: name}}]`, "SITE", site.URL)
	same(t, "new rows", p.run(model.OK).New, 11_000)
	site.Page("/shops.csv", file.String()+"11000,The last\n")
	same(t, "new rows of the second run", p.run(model.OK).New, 1)
	site.Page("/shops.csv", file.String()+"11001,\"Cut")
	contains(t, fmt.Sprint(p.run(model.Partial).Problems), "line 11002")
}

func TestAnExportedWorkbookIsASource(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t).Page("/a.csv", "id,name,day,price\n007,배추,2025-09-03,\"3,500.25\"\n008,무,2025-09-04,900\n")
	p.config("sources: []")
	p.sujip(0, "add", site.URL+"/a.csv", "--name", "a")
	p.run(model.OK)
	site.Page("/b.xlsx", p.sujip(0, "export", "a", "--format", "xlsx").out)
	contains(t, p.sujip(0, "add", site.URL+"/b.xlsx", "--name", "b", "--json").out, `"source":"b"`, `"format":"xlsx"`, `"items":2`)
	p.run(model.OK, "b")
	same(t, "rows", p.sql("SELECT id, title, day, price FROM b"), p.sql("SELECT id, title, day, price FROM a"))
}

func TestFeedsFromOPML(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t).Page("/feed", "<rss><channel><item><title>a</title><link>/1</link></item></channel></rss>")
	p.config("sources: []")
	p.write("list.opml", strings.ReplaceAll(`<opml><body><outline text="Tech"><outline text="R&amp;D: ${HOME}" xmlUrl="SITE/feed"/>
		<outline text="Again" xmlUrl="SITE/feed"/><outline text="Local" xmlUrl="file:///feed.xml"/></outline></body></opml>`, "SITE", site.URL))
	contains(t, p.sujip(2, "add", "list.opml").err, "--opml list.opml")
	contains(t, p.sujip(0, "add", "--opml", "list.opml").out, "1 feed.", `"Local" is left out`)
	p.run(model.OK)
	same(t, "the blog", p.sql("SELECT blog FROM blogs"), "R&D: ${HOME}")
}

func TestSavedFilesGetTheRightAdvice(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.config(`sources: [{name: shops, url_sql: "SELECT url, shop FROM no_table", items: li, key: [shop, title], fields: {title: .}}]`)
	p.write("page.html", "<ul><li>Pear</ul>")
	p.write("report", "%PDF-1.7\n\xe2\xe3\xcf\xd3")
	contains(t, p.sujip(0, "try", "shops", "--file", "page.html").out, "Pear")
	contains(t, p.sujip(2, "add", "page.html").err, "--file page.html")
	said := p.sujip(1, "add", "http://127.0.0.1/report", "--file", "report").err
	same(t, said+" names a PDF and no charset", strings.Contains(said, "PDF") && !strings.Contains(said, "encoding"), true)
}
