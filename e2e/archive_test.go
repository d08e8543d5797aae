package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

func TestTheArchiveHasOlderAndKnownItems(t *testing.T) {
	p, site := newProject(t), testkit.NewSite(t).Page("/new", "<p>full text</p>")
	site.Page("/", testkit.ShopPage(`<li><a href="/new">new</a><b>2999-01-01</b></li>
		<li><a href="/old">old</a><b>2001-01-01</b></li><li><a href="/ad">ad</a><b>2999-01-01</b></li>`))
	p.env = []string{"XDG_STATE_HOME=" + t.TempDir()}
	p.config(`archive: {url: out}
sources: [{name: news, url: SITE/, mode: new, items: "ul.goods > li", since: {field: day, within: 30d}, keep: {title: "new|old"},
  fields: {title: a, url: a@href, day: {select: b, type: date}}, detail: {fields: {body: p}}}]`, "SITE", site.URL)
	p.run(model.OK)
	p.run(model.OK)
	same(t, "rows", p.sql("SELECT title FROM news"), "new")
	site.Handle("/", testkit.Status(500))
	p.run(model.Failed)

	folders, _ := filepath.Glob(filepath.Join(p.dir, "out", "news", "*"))
	if len(folders) != 2 {
		t.Fatalf("got %v, want a folder for each run that read something", folders)
	}
	for i, body := range []string{"full text", ""} {
		text, _ := os.ReadFile(filepath.Join(folders[i], "news.csv"))
		same(t, "items", strings.ReplaceAll(string(text), site.URL, ""),
			"\ufefftitle,url,day,body\r\nold,/old,2001-01-01,\r\nnew,/new,2999-01-01,"+body+"\r\n")
	}
}

func TestAnArchiveThatIsDownCostsNoRowAndIsSentLater(t *testing.T) {
	t.Parallel()
	p, site, s3 := newProject(t), testkit.NewSite(t).Page("/", testkit.Shop(1, 2)), testkit.NewS3(t)
	p.env = []string{"AWS_ACCESS_KEY_ID=" + testkit.S3Key, "AWS_SECRET_ACCESS_KEY=" + testkit.S3Secret, "XDG_STATE_HOME=" + t.TempDir()}
	configure := func(endpoint string) {
		p.config(`archive: {url: "s3://runs", endpoint: "ENDPOINT", region: garage}
sources: [{name: shop, url: SITE/, mode: snapshot, FIELDS, after_sql: ["CREATE TABLE IF NOT EXISTS mine AS SELECT title FROM shop"]}]`,
			"SITE", site.URL, "FIELDS", testkit.ShopFields, "ENDPOINT", endpoint)
	}
	configure(fmt.Sprint("http://127.0.0.1:", testkit.FreePort(t)))
	run := p.run(model.Failed)
	same(t, "reason", run.Reason, model.Archive)
	contains(t, run.Problems[0].Message, "s3://runs/shop/", "check that the server is up", "will be sent later")
	same(t, "rows", p.sql("SELECT title FROM mine"), "Good 1\nGood 2")

	// A run that has nothing to archive sends it too.
	configure(s3.Endpoint)
	site.Handle("/", testkit.Status(http.StatusForbidden))
	p.run(model.Blocked)
	client, err := minio.New(strings.TrimPrefix(s3.Endpoint, "http://"), &minio.Options{Creds: credentials.NewStaticV4(testkit.S3Key, testkit.S3Secret, "")})
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for object := range client.ListObjectsIter(t.Context(), testkit.S3Bucket, minio.ListObjectsOptions{Recursive: true}) {
		names = append(names, object.Key)
	}
	folder := "shop/" + run.Started.Format("20060102-150405")
	same(t, "files", strings.Join(names, " "), folder+"/shop.csv "+folder+"/uploaded_manifest.tsv")
}
