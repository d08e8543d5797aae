package e2e

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"sujip/internal/model"
	"sujip/internal/testkit"
	"sujip/internal/web"
)

// contract is a server whose every answer is held to its own OpenAPI document.
type contract struct {
	*served
	Paths map[string]map[string]struct {
		Responses map[string]struct {
			Content map[string]struct{ Schema json.RawMessage }
		}
	}
	Components struct{ Schemas json.RawMessage }
}

func (p *project) serveAPI() *contract {
	s := p.serve()
	c := decoded[contract](p.t, s.want(http.StatusOK, "GET /openapi.json", ""))
	c.served = s
	return &c
}

// want also requires that the document lists the status, and that the body has its schema's keys and no others.
func (c *contract) want(status int, route, body string) string {
	c.t.Helper()
	got := c.served.want(status, route, body)
	method, target, _ := strings.Cut(route, " ")
	path, _, _ := strings.Cut(target, "?")
	for pattern, operations := range c.Paths {
		if !regexp.MustCompile("^" + regexp.MustCompile(`\{\w+\}`).ReplaceAllString(pattern, "[^/]+") + "$").MatchString(path) {
			continue
		}
		response, listed := operations[strings.ToLower(method)].Responses[strconv.Itoa(status)]
		if !listed {
			break
		}
		if content, isJSON := response.Content["application/json"]; isJSON {
			c.validate(route, content.Schema, got)
		}
		return got
	}
	c.t.Errorf("%s: the document has no status %d for it", route, status)
	return got
}

func (c *contract) validate(route string, schema json.RawMessage, body string) {
	c.t.Helper()
	strict := strings.NewReplacer("#/components/schemas/", "#/$defs/", `"properties":`, `"additionalProperties":false,"properties":`).
		Replace(fmt.Sprintf(`{"$defs":%s,"allOf":[%s]}`, c.Components.Schemas, schema))
	resolved, err := decoded[*jsonschema.Schema](c.t, strict).Resolve(nil)
	if err == nil {
		err = resolved.Validate(decoded[any](c.t, body))
	}
	if err != nil {
		c.t.Errorf("%s: %v", route, err)
	}
}

func (c *contract) refuses(status int, code, route, body string) string {
	c.t.Helper()
	refusal := decoded[web.ErrorReply](c.t, c.want(status, route, body)).Error
	same(c.t, route+" "+body[:min(len(body), 80)], refusal.Code, code)
	return refusal.Message
}

// walk follows a list's cursors, and returns one field of every entry.
func (c *contract) walk(target, list, field string) (values []string) {
	c.t.Helper()
	for cursor := ""; ; {
		page := decoded[map[string]json.RawMessage](c.t, c.want(http.StatusOK, "GET "+target+"&cursor="+url.QueryEscape(cursor), ""))
		for _, entry := range decoded[[]map[string]any](c.t, string(page[list])) {
			values = append(values, fmt.Sprint(entry[field]))
		}
		if cursor = decoded[string](c.t, string(page["next"])); cursor == "" {
			return values
		}
	}
}

func asJSON(t testing.TB, value map[string]any) string {
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAPISourcesRunsAndRows(t *testing.T) {
	t.Parallel()
	site := testkit.NewSite(t).Page("/a", testkit.Shop(1, 2, 3, 4)).
		Page("/b", testkit.ShopPage(`<li><a href="/x">100% 사과</a><b>7</b></li><li><a href="/y">Ripe quince</a><b>8</b></li>`))
	p := newProject(t)
	p.config("sources:\n" + shopAt("a", site.URL+"/a", "table: goods") + shopAt("b", site.URL+"/b", "table: goods") + shopAt("gone", site.URL+"/gone"))
	api := p.serveAPI()
	same(t, "rows before the first run", api.want(http.StatusOK, "GET /api/tables/goods/rows", ""), `{"rows":[],"next":null}`+"\n")
	same(t, "runs before the first run", api.want(http.StatusOK, "GET /api/runs?source=a", ""), `{"runs":[],"next":null}`+"\n")
	api.want(http.StatusOK, "GET /api/sources", "")
	for _, name := range []string{"a", "b", "gone", "a"} {
		api.want(http.StatusAccepted, "POST /api/sources/"+name+"/runs", "")
		api.finished(name)
	}
	api.want(http.StatusOK, "GET /api/sources", "")
	api.want(http.StatusOK, "GET /healthz", "")
	same(t, "runs", fmt.Sprint(api.walk("/api/runs?limit=3", "runs", "status")), "[ok failed ok ok]")
	same(t, "a's runs", fmt.Sprint(api.walk("/api/runs?limit=1&source=a", "runs", "run")), "[4 1]")

	for query, want := range map[string]string{
		"limit=2":                       "[100 200 300 400 7 8]",
		"limit=99999999999999999999999": "[100 200 300 400 7 8]",
		"limit=4&order=newest":          "[8 7 400 300 200 100]",
		"limit=1&source=b":              "[7 8]",
		"limit=3&q=GOOD+":               "[100 200 300 400]",
		"q=%25+%EC%82%AC%EA%B3%BC":      "[7]",
		"q=quince&source=a":             "[]",
		"q=%27+OR+1%3D1+--":             "[]",
	} {
		same(t, query, fmt.Sprint(api.walk("/api/tables/goods/rows?"+query, "rows", "price")), want)
	}
	first := decoded[struct {
		Rows []json.RawMessage
		Next string
	}](t, api.want(http.StatusOK, "GET /api/tables/goods/rows?limit=1", ""))
	exported, _, _ := strings.Cut(p.sujip(0, "export", "goods").out, "\n")
	same(t, "a row as export prints it", string(first.Rows[0]), exported)

	for _, query := range []string{"cursor=1", "cursor=%00", "cursor=" + first.Next + "A!", "order=newest&cursor=" + first.Next,
		"limit=0", "limit=-1", "limit=ten", "order=up", "q=%00", "q=%FF", "q=100%", "q=" + strings.Repeat("x", 201)} {
		api.refuses(http.StatusBadRequest, "invalid_arguments", "GET /api/tables/goods/rows?"+query, "")
	}
	for _, route := range []string{"GET /api/tables/sqlite_master/rows", "GET /api/tables/sujip_runs/rows", "GET /api/tables/goods%00/rows",
		"GET /api/tables/goods/rows?source=c", "GET /api/runs?source=c", "POST /api/sources/c/runs", "GET /feeds/c.atom"} {
		api.refuses(http.StatusNotFound, "not_found", route, "")
	}
	contains(t, api.served.want(http.StatusNotFound, "GET /api/nothing", ""), `{"error":{"code":"not_found"`)
	wrong := api.call("GET /api/sources/a/runs", "")
	same(t, "a wrong method", fmt.Sprint(wrong.status, " ", wrong.header.Get("Allow")), "405 POST")

	metrics := api.want(http.StatusOK, "GET /metrics", "")
	contains(t, metrics, `sujip_source_status{source="a",status="ok"} 1`+"\n", `sujip_source_status{source="gone",status="ok"} 0`+"\n",
		`sujip_source_status{source="gone",status="failed"} 1`+"\n", `sujip_source_last_ok_timestamp_seconds{source="gone"} 0`+"\n",
		`sujip_source_last_ok_timestamp_seconds{source="a"} 1`, `sujip_source_last_run_items{source="a"} 4`+"\n")
	form := regexp.MustCompile(`^(# HELP sujip_\w+ .+|# TYPE sujip_\w+ gauge|sujip_\w+(\{\w+="[^"]*"(,\w+="[^"]*")*\})? [\d.e+]+)\n$`)
	for line := range strings.Lines(metrics) {
		if !form.MatchString(line) {
			t.Errorf("not a line of metrics: %q", line)
		}
	}
}

func TestAFeedKeepsTextAsText(t *testing.T) {
	t.Parallel()
	const title = `<script>alert(1)</script> ]]> & 가`
	site := testkit.NewSite(t).Page("/", `[{"name": "plain", "link": "https://shop.example/1?a=1&b=2", "body": "<b>bold</b><script>x()</script>", "published": "2025-09-03"},
		{"name": "`+title+`", "link": "javascript:alert(1)", "won": 1200}]`)
	p := newProject(t)
	p.config(`timezone: Asia/Seoul
sources:
- {name: news, url: "SITE/", format: json, items: "@this", key: [name], fields: {name: name, link: link, won: {select: won, type: int},
   body: {select: body, type: html}, published: {select: published, type: date}}}`, "SITE", site.URL)
	p.run(model.OK)
	api := p.serveAPI()
	text := api.want(http.StatusOK, "GET /feeds/news.atom", "")
	var feed struct {
		XMLName xml.Name `xml:"http://www.w3.org/2005/Atom feed"`
		Entries []struct {
			ID        string `xml:"id"`
			Title     string `xml:"title"`
			Published string `xml:"published"`
			Link      struct {
				Href string `xml:"href,attr"`
			} `xml:"link"`
			Content struct {
				Type string `xml:"type,attr"`
				Text string `xml:",chardata"`
			} `xml:"content"`
		} `xml:"entry"`
	}
	if err := xml.NewDecoder(bytes.NewBufferString(text)).Decode(&feed); err != nil || len(feed.Entries) != 2 {
		t.Fatalf("%v in %s", err, text)
	}
	newest, oldest := feed.Entries[0], feed.Entries[1]
	same(t, "title", newest.Title, title)
	same(t, "a link that is a script", newest.Link.Href, "")
	same(t, "content without a body", fmt.Sprint(newest.Content), "{text link: javascript:alert(1)\nwon: 1200}")
	same(t, "link", oldest.Link.Href, "https://shop.example/1?a=1&b=2")
	same(t, "content", fmt.Sprint(oldest.Content), "{html <b>bold</b>}")
	same(t, "published", oldest.Published, "2025-09-03T00:00:00+09:00")
	same(t, "ids differ", newest.ID != oldest.ID, true)
	api.served.want(http.StatusNotModified, "GET /feeds/news.atom", "", "If-None-Match", api.call("GET /feeds/news.atom", "").header.Get("ETag"))

	reader := newProject(t)
	reader.config("sources: [{name: again, format: feed, url: " + api.url + "/feeds/news.atom}]")
	same(t, "entries that sujip reads back", reader.run(model.OK).New, 2)
}

func TestAPIPostingsAndText(t *testing.T) {
	t.Parallel()
	site := testkit.NewSite(t).Page("/job", jobPage("Backend Engineer", "Five years of Go")).Page("/story", storyPage()).
		Handle("/closed", testkit.Status(http.StatusForbidden))
	p := newProject(t)
	p.config("")
	api := p.serveAPI()
	post := func(status int, request map[string]any) string {
		t.Helper()
		return api.want(status, "POST /api/postings", asJSON(t, request))
	}
	same(t, "no postings", api.want(http.StatusOK, "GET /api/postings", ""), `{"postings":[],"next":null}`+"\n")
	two := jobText("Data Engineer") + "\n\n" + jobText("Site Reliability Engineer")
	contains(t, post(http.StatusOK, map[string]any{"text": two}), `"candidates":[{"title":"Data Engineer"`)
	contains(t, post(http.StatusOK, map[string]any{"url": site.URL + "/job", "dry_run": true}), `"id":null`)
	contains(t, post(http.StatusCreated, map[string]any{"url": site.URL + "/job", "profile": "Five years of Go"}), `"strategy":{`)
	post(http.StatusCreated, map[string]any{"text": two, "pick": 2, "url": site.URL + "/closed"})
	place := api.call("POST /api/postings", "\ufeff"+asJSON(t, map[string]any{"text": jobText("Designer"), "workspace": "팀 7"})).header.Get("Location")
	contains(t, api.want(http.StatusOK, "GET "+place, ""), `"title":"Designer"`)
	same(t, "postings", fmt.Sprintf("%q", api.walk("/api/postings?limit=1", "postings", "title")), `["Site Reliability Engineer" "Backend Engineer"]`)
	for _, id := range []string{"3", "x", "99"} {
		api.refuses(http.StatusNotFound, "jd_not_found", "GET /api/postings/"+id, "")
	}
	same(t, "text", api.want(http.StatusOK, "POST /api/text", `{"url":"`+site.URL+`/story"}`), p.sujip(0, "text", site.URL+"/story", "--json").out)

	for _, route := range []string{"POST /api/postings", "POST /api/text"} {
		api.refuses(http.StatusUnprocessableEntity, "jd_access_denied", route, `{"url":"`+site.URL+`/closed"}`)
		api.refuses(http.StatusBadRequest, "jd_invalid_url", route, `{"url":"ftp://127.0.0.1/"}`)
		for body, says := range map[string]string{
			``: "no body", `{}`: "give the", `null`: "give the", `[]`: "a JSON object", `{"url":7}`: "url must be a string", `{"url":`: "not the JSON",
			`{"dryrun":true}`: `"dryrun"`, `{} {}`: "one object", "{\"url\":\"\xb0\xa1\"}": "UTF-8", strings.Repeat("[", 100_000): "not the JSON",
		} {
			contains(t, api.refuses(http.StatusBadRequest, "invalid_arguments", route, body), says)
		}
		contains(t, api.served.want(http.StatusRequestEntityTooLarge, route, strings.Repeat(" ", web.MaxBody+1)), `"code":"too_large"`)
	}
	same(t, "rows", p.sql("SELECT count(*) FROM job_postings"), "3")
}

func TestGraphQL(t *testing.T) {
	t.Parallel()
	site := testkit.NewSite(t).Page("/job", jobPage("Backend Engineer", "Five years of Go")).Handle("/closed", testkit.Status(http.StatusForbidden))
	p := newProject(t)
	p.config("")
	api := p.serveAPI()
	ask := func(query string, variables map[string]any) string {
		t.Helper()
		return strings.TrimSpace(api.want(http.StatusOK, "POST /graphql", asJSON(t, map[string]any{"query": query, "variables": variables, "operationName": nil})))
	}
	register := func(workspace any, request map[string]any) string {
		t.Helper()
		return ask(`mutation($w: ID, $r: JdRegisterRequest!) { registerJd(workspaceId: $w, request: $r) { candidates { title body } jd {
			jdId sourceUrl sourceBody companyName positionTitle companyIntro responsibilities requiredExperiences preferredExperiences
			hiringProcess coreCompetencies insight { strategy } createdAt } } }`, map[string]any{"w": workspace, "r": request})
	}
	contains(t, register("7", map[string]any{"sourceUrl": site.URL + "/job", "profile": "Five years of Go"}),
		`"candidates":[]`, `"jdId":"1"`, `"positionTitle":"Backend Engineer"`, `"requiredExperiences":["Five years of Go"`, "✓ Five years of Go")
	contains(t, register(7, map[string]any{"body": jobText("Data Engineer")}), `"sourceUrl":null`, `"insight":null`)
	contains(t, register(7, map[string]any{"body": jobText("Data Engineer") + "\n\n" + jobText("QA Engineer")}), `"title":"QA Engineer"`, `"jd":null`)
	contains(t, register(7, map[string]any{"sourceUrl": site.URL + "/closed"}), `"extensions":{"code":"jd_access_denied"}`)
	contains(t, register(7, map[string]any{}), `"extensions":{"code":"invalid_arguments"}`)
	register(int64(1<<53+1), map[string]any{"body": jobText("Designer")})

	for query, want := range map[string]string{
		`{ jds(workspaceId: 7) { jdId } }`:                  `{"jds":[{"jdId":"2"},{"jdId":"1"}]}`,
		`{ jds(workspaceId: "7", limit: 1) { jdId } }`:      `{"jds":[{"jdId":"2"}]}`,
		`{ jds(workspaceId: "7", before: "2") { jdId } }`:   `{"jds":[{"jdId":"1"}]}`,
		`{ jds(workspaceId: "9007199254740993") { jdId } }`: `{"jds":[{"jdId":"3"}]}`,
		`{ jds(workspaceId: "9007199254740992") { jdId } }`: `{"jds":[]}`,
		`{ jds { jdId } }`: `{"jds":[]}`,
		`{ jd(workspaceId: "7", id: "2") { positionTitle } }`: `{"jd":{"positionTitle":"Data Engineer"}}`,
	} {
		same(t, query, ask(query, nil), `{"data":`+want+`}`)
	}

	aliases := func(n int, field string) (text string) {
		for i := range n {
			text += fmt.Sprintf("a%d: %s ", i, field)
		}
		return text
	}
	typeRef := func(depth int) string {
		return strings.Repeat("ofType { ", depth) + "name" + strings.Repeat(" }", depth)
	}
	fanOut := `{ __schema { types { ...A } } } fragment A on __Type { ` + aliases(5, "fields { type { ofType { ofType { ...B } } } }") +
		`} fragment B on __Type { ` + aliases(5, "fields { type { ofType { ofType { fields { name } } } } }") + `}`
	contains(t, ask(`{ __schema { types { fields { args { type { `+typeRef(9)+` } } } } } }`, nil), `{"data":{"__schema"`)
	contains(t, ask(fanOut, nil), `{"data":{"__schema"`)
	for query, code := range map[string]string{
		`{ jd(workspaceId: "8", id: "1") { jdId } }`: "jd_not_found",
		`{ jd(id: "1") { jdId } }`:                   "jd_not_found",
		`{ jds(limit: 0) { jdId } }`:                 "invalid_arguments",
		`{ jds { salary } }`:                         "invalid_query",
		`{ jds `:                                     "invalid_query",
		`subscription { jds { jdId } }`:              "invalid_query",
		`{ __schema { types { fields { args { type { ` + typeRef(10) + ` } } } } } }`: "invalid_query",
		strings.Repeat("{a", 50_000):                             "invalid_query",
		`{ __typename }` + strings.Repeat(" ", 128<<10):          "invalid_query",
		`{ ` + aliases(501, "__typename") + `}`:                  "invalid_query",
		`{ ` + aliases(11, `jds(workspaceId: 7) { jdId }`) + `}`: "too_costly",
	} {
		contains(t, ask(query, nil), `"extensions":{"code":"`+code+`"}`)
	}
	p.sql("UPDATE job_postings SET body = hex(zeroblob(50000))")
	contains(t, ask(`{ jds(workspaceId: 7) { `+aliases(400, "sourceBody")+` } }`, nil), "the answer is too large")
	api.refuses(http.StatusBadRequest, "invalid_arguments", "POST /graphql", `{}`)
	same(t, "requests to the site", slices.Equal(site.Requests(), []string{"/job", "/closed"}), true)
}
