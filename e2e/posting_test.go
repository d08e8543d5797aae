package e2e

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"sujip/internal/model"
	"sujip/internal/posting"
	"sujip/internal/testkit"
)

func jobPage(title, requirement string) string {
	return "<nav><a href=/>All jobs</a></nav><h1>" + title + "</h1><p>" + strings.Repeat("Tidewater plans routes for ferries. ", 15) +
		"</p><h2>Responsibilities</h2><ul><li>Plan routes</li></ul><h2>Requirements</h2><ul><li>" + requirement + "</li></ul>"
}

func jobText(title string) string {
	return title + "\n" + strings.Repeat("여객선의 항로를 계획합니다. ", 35) + "\n\n담당 업무\n- 항로 API 개발\n\n지원 자격\n- Python 경험\n\n"
}

type postingReply struct {
	posting.Result
	Error posting.Error
}

func (p *project) posting(code int, args ...string) postingReply {
	p.t.Helper()
	replies := jsonLines[postingReply](p.t, p.sujip(code, append([]string{"posting", "--json"}, args...)...).out)
	if len(replies) != 1 {
		p.t.Fatalf("want one line of JSON, got %+v", replies)
	}
	return replies[0]
}

func TestAPostingByURLUpdatesItsRow(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t).Page("/7", jobPage("Routing Engineer", "Python"))
	// Were the delay waited for, between the redirect and the frame, the 20 seconds would run out.
	p.write("sujip.yaml", "network: {allow: [127.0.0.1/32], delay: 1m}\n")
	site.Handle("/job", http.RedirectHandler("/outer", http.StatusFound).ServeHTTP).Page("/outer", `<iframe src="/7"></iframe>`)
	same(t, "id", *p.posting(0, site.URL+"/job").Posting.ID, 1)
	site.Page("/7", jobPage("Routing Engineer", "Kafka"))
	same(t, "id again", *p.posting(0, site.URL+"/job").Posting.ID, 1)
	same(t, "id elsewhere", *p.posting(0, site.URL+"/job", "--workspace", "team").Posting.ID, 2)
	same(t, "rows", p.sql("SELECT workspace, title, requirements FROM job_postings"), `|Routing Engineer|["Kafka"]`+"\n"+`team|Routing Engineer|["Kafka"]`)
	contains(t, p.sujip(0, "export", "job_postings").out, `"skills":["Kafka"]`)
}

func TestAPostingFromAFileMakesNoRequestAndADryRunNoDatabase(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t)
	p.config("")
	p.write("page.html", jobPage("Routing\x1b[2J Engineer", "Python")+`<iframe src="/job-detail"></iframe>`)
	p.write("job.txt", "\ufeff"+strings.ReplaceAll(jobText("서버 개발자"), "\n", "\r\n"))
	p.write("empty.txt", "\n")
	same(t, "title line", strings.Split(p.sujip(0, "posting", site.URL, "--file", "page.html", "--dry-run").out, "\n")[0], "Routing[2J Engineer")
	job := p.posting(0, "--text", "job.txt", site.URL, "--dry-run").Posting
	same(t, "pasted", job.Title+" "+*job.SourceURL, "서버 개발자 "+site.URL)
	same(t, "no text", p.posting(1, "--text", "empty.txt", site.URL, "--dry-run").Error.Code, posting.InvalidArguments)
	same(t, "requests", len(site.Requests()), 0)
	if _, err := os.Stat(p.dir + "/sujip.db"); err == nil {
		t.Error("a dry run made a database")
	}
}

func TestPostingFailures(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t).Handle("/closed", testkit.Status(403))
	p.config("")
	p.write("job.txt", jobText("서버 개발자"))
	p.write("cp949.txt", strings.Repeat("\xb0\xb3\xb9\xdf\xc0\xda ", 200))
	p.write("huge.txt", strings.Repeat("가", 1_000_000))
	for call, code := range map[string]posting.Code{
		"":                        posting.InvalidArguments,
		"--file job.txt":          posting.InvalidArguments,
		"--text -":                posting.InvalidArguments,
		"--text cp949.txt":        posting.InvalidArguments,
		"--text huge.txt":         posting.InvalidArguments,
		"--text job.txt --pick 2": posting.InvalidArguments,
		"jobs.example/7":          posting.InvalidURL,
		site.URL + "/closed":      posting.AccessDenied,
	} {
		same(t, call, p.posting(1, strings.Fields(call)...).Error.Code, code)
	}
	contains(t, p.sujip(1, "posting", site.URL+"/closed").err, "jd_access_denied", "403", "--text FILE")
	for _, call := range []string{"--text missing.txt", "--text job.txt --pick 0", "--text job.txt --file job.txt", "--text - --profile -"} {
		p.sujip(2, append([]string{"posting"}, strings.Fields(call)...)...)
	}
	same(t, "tables", p.sql("SELECT name FROM sqlite_master WHERE name = 'job_postings'"), "")

	p.sql("CREATE TABLE job_postings (mine TEXT)")
	contains(t, p.sujip(1, "posting", "--text", "job.txt").err, "sujip did not create it")
}

func TestAPostingInAJavaScriptShell(t *testing.T) {
	p, site := newProject(t), testkit.NewSite(t).Page("/text", jobPage("Routing Engineer", "Python"))
	site.Page("/7", `<div id="root"></div><script>fetch("/text").then(r => r.text()).then(text => root.innerHTML = text)</script>`)
	p.config("")
	contains(t, p.posting(1, site.URL+"/7").Error.Message, "postings.browser: true")
	p.env = []string{"SUJIP_BROWSER=" + testkit.Program(t, "chromium")}
	p.config("postings: {browser: true}")
	same(t, "title", p.posting(0, site.URL+"/7").Posting.Title, "Routing Engineer")
}

func TestTheModelsKeyIsSentAndNeverShown(t *testing.T) {
	t.Parallel()
	p, server := newProject(t), testkit.NewSite(t).Handle("/v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		same(t, "key", r.Header.Get("Authorization"), "Bearer sk-hush-1234")
		http.Error(w, "Incorrect API key: sk-hush-1234", http.StatusUnauthorized)
	})
	p.write("sujip.yaml", "postings: {model: {url: "+server.URL+"/v1, name: small, key: sk-hush-1234}}\n")
	p.write("job.txt", jobText("서버 개발자"))
	got := p.sujip(0, "posting", "--text", "job.txt", "--log-level", "debug")
	contains(t, got.err, "check postings.model.key")
	same(t, "the key is shown", strings.Contains(got.out+got.err+p.sql("SELECT * FROM job_postings"), "hush"), false)
}

func TestASourceFillsATableWithPostings(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t)
	site.Page("/", `<ul><li><a href="/1">First</a></li><li><a href="/2">Second</a></li></ul>`)
	site.Page("/1", jobPage("Routing Engineer", "Python")).Page("/2", `<iframe src="/text"></iframe>`).Page("/text", jobPage("Port Analyst", "SQL"))
	p.config("sources: [{name: jobs, url: SITE/, items: li, fields: {title: a, url: a@href}, detail: {posting: true}}]", "SITE", site.URL)
	rows := func(when, second string) {
		t.Helper()
		same(t, when, p.sql("SELECT title, requirements, salary FROM jobs ORDER BY url"), fmt.Sprintf("Routing Engineer|[\"Python\"]|\nPort Analyst|[%q]|", second))
	}
	same(t, "first run", p.run(model.OK).Counts, model.Counts{New: 2})
	same(t, "second run", p.run(model.OK).Counts, model.Counts{Unchanged: 2})
	rows("at first", "SQL")

	site.Page("/text", jobPage("Port Analyst", "Excel"))
	same(t, "after an edit", p.run(model.OK).Counts, model.Counts{Updated: 1, Unchanged: 1})
	site.Page("/2", `<title>Sign in</title><form><input type="password"></form>`)
	p.run(model.Partial)
	rows("behind a login", "Excel")

	site.Page("/1", "<p>This job has been filled.</p>").Page("/2", "<p>This job has been filled.</p>")
	p.start("run").wait()
	same(t, "with no posting on any page", p.sql("SELECT requirements FROM jobs ORDER BY url"), `["Python"]`+"\n"+`["Excel"]`)

	p = newProject(t)
	p.config("sources: [{name: fresh, url: SITE/, items: li, fields: {url: a@href}, detail: {posting: true}}]", "SITE", site.URL)
	same(t, "a source that never had one", p.run(model.Suspect, "fresh").Reason, model.InvalidValues)
}

// The manual gives each file under its name, and each command above its output.
func TestThePostingExamplesInTheManual(t *testing.T) {
	t.Parallel()
	raw, err := os.ReadFile("../docs/postings.md")
	if err != nil {
		t.Fatal(err)
	}
	p, manual := newProject(t), strings.ReplaceAll(string(raw), "\r\n", "\n")
	for _, file := range regexp.MustCompile("(?s)`(\\w+\\.\\w+)`:\n\n```\\w*\n(.*?)```").FindAllStringSubmatch(manual, -1) {
		p.write(file[1], file[2])
	}
	examples := regexp.MustCompile("(?s)```console\n\\$ sujip (.*?)\n(.*?)```").FindAllStringSubmatch(manual, -1)
	same(t, "examples", len(examples), 2)
	for _, example := range examples {
		got := p.sujip(0, strings.Fields(example[1])...)
		same(t, example[1], got.out+got.err, example[2])
	}
}
