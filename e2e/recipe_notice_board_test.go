package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

// noticeBoard has three notices. Its files need the notice's page as Referer, and are named in CP949 or escaped as Java does.
func noticeBoard(t *testing.T) *testkit.Site {
	site := testkit.NewSite(t)
	return site.Handle("/board/list.do", func(w http.ResponseWriter, r *http.Request) {
		page := `<!doctype html><html lang="ko"><title>공지사항</title><table class="board"><tbody>`
		for n := 3; n > 0 && r.FormValue("pageIndex") == "1"; n-- {
			page += fmt.Sprintf(`<tr><td class="title"><a href="view.do?id=%[1]d&pageIndex=1">지원 사업 공고 %[1]d</a><td class="date">2025.09.0%[1]d`, n)
		}
		testkit.Body(page+"</table>")(w, r)
	}).Handle("/board/view.do", func(w http.ResponseWriter, r *http.Request) {
		id := r.FormValue("id")
		page := "<h1>지원 사업 공고 " + id + `</h1><div class="content">붙임을 참고하십시오.</div><ul class="files">`
		for n := range map[string]int{"1": 2, "3": 1}[id] {
			page += fmt.Sprintf(`<li><a href="javascript:fn_downFile('FILE_%s','%d')">붙임 %[2]d</a>`, id, n)
		}
		testkit.Body(page+"</ul>")(w, r)
	}).Handle("/board/fileDown.do", func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.Referer(), site.URL+"/board/view.do?id=") {
			testkit.Body("<script>alert('잘못된 접근입니다')</script>")(w, r)
			return
		}
		name := map[string]string{"0": "\xb0\xf8\xb0\xed\xb9\xae.hwp", "1": "%EC%8B%A0%EC%B2%AD%EC%84%9C+%EC%96%91%EC%8B%9D.pdf"}[r.FormValue("fileSn")]
		w.Header().Set("Content-Disposition", "attachment; filename="+name+";")
		fmt.Fprint(w, "\x00"+r.FormValue("fileId"))
	})
}

func TestTheNoticeBoardRecipe(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), noticeBoard(t)
	p.write("sujip.yaml", example(t, "notice-board.yaml", "https://city.example", site.URL))
	contains(t, p.shell(recipe(t, "notice-board")[0]), "/공고문.hwp", "/신청서 양식.pdf")
	path := p.sql("SELECT path FROM notices_files f JOIN notices n ON n._id = f._parent WHERE n.title LIKE '%3'")
	same(t, "a file", fileText(t, p.dir, "files", path), "\x00FILE_3")
	site.Forget()
	p.run(model.OK)
	same(t, "the next run's requests", fmt.Sprint(site.Requests()), "[/board/list.do?pageIndex=1]")
}

func TestACrawlerSavesFilesOnS3(t *testing.T) {
	t.Parallel()
	c, site, s3 := newCluster(t), noticeBoard(t), testkit.NewS3(t)
	c.env = []string{"AWS_ACCESS_KEY_ID=" + testkit.S3Key, "AWS_SECRET_ACCESS_KEY=" + testkit.S3Secret}
	c.write("sujip.yaml", "redis: "+c.redis.URL+"\n"+example(t, "notice-board.yaml", "https://city.example", site.URL,
		"url: files", fmt.Sprintf("url: s3://%s/notices, endpoint: %q, region: %s", testkit.S3Bucket, s3.Endpoint, testkit.S3Region)))
	// Nothing is loaded between the two, so only the bucket can tell that a file is there.
	c.sujip(0, "crawl")
	c.sujip(0, "crawl")
	same(t, "downloads", strings.Count(fmt.Sprint(site.Requests()), "fileDown"), 3)
	c.load(0)
	same(t, "names", c.sql("SELECT substr(path, 27) FROM notices_files ORDER BY _id"), "공고문.hwp\n공고문.hwp\n신청서 양식.pdf")
}
