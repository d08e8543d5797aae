package e2e

import (
	"net/url"
	"strings"
	"testing"
	"time"
)

func TestPostingsAreChangedAndChosenByRESTAndGraphQL(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.config("")
	c := p.serveAPI()
	for _, title := range []string{"나 개발자", "가 개발자", "다 개발자"} {
		c.want(201, "POST /api/postings", asJSON(t, map[string]any{"text": jobText(title), "profile": "Python 개발"}))
	}
	soon := time.Now().AddDate(0, 0, 3).Format(time.DateOnly)
	contains(t, c.want(200, "PATCH /api/postings/1", `{"deadline":"`+soon+`","notes":"서류 합격"}`), `"corrected":["deadline"]`)
	contains(t, c.refuses(400, "invalid_arguments", "PATCH /api/postings/1", `{"notes":7}`), "notes must be a string")
	c.refuses(400, "invalid_arguments", "PATCH /api/postings/1", `{"id":2}`)
	c.refuses(400, "invalid_arguments", "GET /api/postings?sort=oldest", "")
	c.refuses(404, "jd_not_found", "DELETE /api/postings/1?workspace=other", "")
	for query, ids := range map[string]string{"sort=name": "2 1 3", "sort=deadline": "1 3 2", "q=" + url.QueryEscape("합격"): "1", "closes_within=7": "1"} {
		same(t, query, strings.Join(c.walk("/api/postings?limit=1&"+query, "postings", "id"), " "), ids)
	}

	ask := func(query string) string {
		return c.want(200, "POST /graphql", asJSON(t, map[string]any{"query": query}))
	}
	contains(t, ask(`mutation { markJdCompleted(id: 2) { status } }`), `"COMPLETED"`)
	contains(t, ask(`mutation { updateJd(id: 1, request: {notes: null, companyName: "물결", hiringProcess: ["면접"]}) { notes companyName hiringProcess deadline } }`),
		`{"notes":null,"companyName":"물결","hiringProcess":["면접"],"deadline":"`+soon+`"}`)
	contains(t, ask(`{ jds(status: IN_PROGRESS, sort: NAME) { jdId } jdInsight(jdId: 1) { strategy } }`), `[{"jdId":"1"},{"jdId":"3"}]`, "✓ Python 경험")
	contains(t, ask(`mutation { deleteJd(workspaceId: "other", id: 3) }`), "jd_not_found")
	contains(t, ask(`mutation { deleteJd(id: 3) }`), `"deleteJd":"3"`)
	c.want(204, "DELETE /api/postings/1", "")
	same(t, "rows", p.sql("SELECT title, status FROM job_postings"), "가 개발자|completed")
}

func TestPostingsAreKeptInTheDashboard(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.config("")
	s := p.serve()
	s.post("/postings", "text", jobText("서버 개발자"))
	s.post("/postings", "text", jobText("데이터 분석가"))
	s.post("/postings/1", "deadline", time.Now().AddDate(0, 0, 4).Format(time.DateOnly), "requirements", "Go\r\n\r\nSQL", "title", "서버 개발자")
	s.post("/postings/2", "status", "completed", "notes", "<b>합격</b>")
	same(t, "rows", p.sql("SELECT status, requirements, corrected FROM job_postings"),
		`in_progress|["Go","SQL"]|["deadline","requirements"]`+"\n"+`completed|["Python 경험"]|[]`)
	list := s.page("/postings?status=in_progress&soon=on")
	contains(t, list, "서버 개발자", " days left")
	showsNone(t, list, "데이터 분석가")
	contains(t, s.page("/postings?q="+url.QueryEscape("합격")), "&lt;b&gt;합격")

	contains(t, s.post("/postings/1", "title", " ", "salary", "typed by hand").body, "Nothing was saved", "typed by hand")
	large := s.post("/postings", "profile", "Wrote Go", "text", "첫 줄\n"+strings.Repeat("가", 300_000))
	same(t, "status of a paste that is too large", large.status, 413)
	contains(t, large.body, "too much text", "Wrote Go", "첫 줄")

	s.post("/postings/1/delete")
	same(t, "rows left", p.sql("SELECT title FROM job_postings"), "데이터 분석가")
}
