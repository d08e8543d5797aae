// Command collysite turns a site into Markdown as a careful user of Colly, go-readability and html-to-markdown would:
// it obeys robots.txt, parses each page once, and writes in batches.
//
//	collysite DATABASE URL
package main

import (
	"database/sql"
	"log"
	"os"
	"strings"

	readability "codeberg.org/readeck/go-readability/v2"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"github.com/gocolly/colly/v2"
	_ "modernc.org/sqlite"
)

const batchSize = 100

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	db, err := sql.Open("sqlite", os.Args[1]+"?_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)")
	check(err)
	_, err = db.Exec("CREATE TABLE manual (url TEXT PRIMARY KEY, title TEXT, markdown TEXT)")
	check(err)
	var batch [][]any
	crawl(os.Args[2], func(url, title, markdown string) {
		if batch = append(batch, []any{url, title, markdown}); len(batch) == batchSize {
			insert(db, batch)
			batch = nil
		}
	})
	insert(db, batch)
	check(db.Close())
}

func crawl(start string, keep func(url, title, markdown string)) {
	c := colly.NewCollector()
	c.IgnoreRobotsTxt = false
	parser := readability.NewParser()
	writer := converter.NewConverter(converter.WithPlugins(base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), table.NewTablePlugin()))
	// A set of its own spares Colly a look at robots.txt and at its history for every link that it has met.
	waiting, seen := []string{start}, map[string]bool{start: true}
	c.OnHTML("a[href]", func(e *colly.HTMLElement) {
		link, _, _ := strings.Cut(e.Attr("href"), "#")
		if link = e.Request.AbsoluteURL(link); strings.HasPrefix(link, start) && !seen[link] {
			waiting, seen[link] = append(waiting, link), true
		}
	})
	c.OnHTML("html", func(e *colly.HTMLElement) {
		article, err := parser.ParseAndMutate(e.DOM.Nodes[0].Parent, e.Request.URL)
		check(err)
		var markdown []byte
		if article.Node != nil {
			markdown, err = writer.ConvertNode(article.Node)
			check(err)
		}
		keep(e.Request.URL.String(), article.Title(), string(markdown))
	})
	for ; len(waiting) > 0; waiting = waiting[1:] {
		check(c.Visit(waiting[0]))
	}
}

func insert(db *sql.DB, batch [][]any) {
	tx, err := db.Begin()
	check(err)
	statement, err := tx.Prepare("INSERT OR REPLACE INTO manual VALUES (?, ?, ?)")
	check(err)
	for _, row := range batch {
		_, err = statement.Exec(row...)
		check(err)
	}
	check(tx.Commit())
}
