package posting

import (
	"html"
	"strings"
	"testing"
	"time"
)

func jsonLD(code string) string { return `<script type="application/ld+json">` + code + `</script>` }

// schemaJob puts more members, each with its comma, first.
func schemaJob(more string) string {
	return `{"@context":"https://schema.org","@type":"JobPosting",` + more +
		`"title":"Routing Engineer","hiringOrganization":{"@type":"Organization","name":"Tidewater"},"description":` + quoted(englishHTML) + `}`
}

func TestJSONLDAsSitesWriteIt(t *testing.T) {
	job := schemaJob("")
	described := func(text string) string { return strings.Replace(job, quoted(englishHTML), text, 1) }
	for name, head := range map[string]string{
		"an object":              jsonLD(job),
		"an array":               jsonLD(`[{"@type":"WebSite","name":"Jobs Example"},` + job + `]`),
		"a graph":                jsonLD(`{"@graph":[{"@type":"WebPage","name":"x"},` + job + `]}`),
		"a page's main entity":   jsonLD(`{"@type":"WebPage","mainEntity":` + job + `}`),
		"several types":          jsonLD(strings.Replace(job, `"JobPosting"`, `["Thing","http://schema.org/JobPosting"]`, 1)),
		"no type":                jsonLD(strings.Replace(job, `"@type":"JobPosting",`, "", 1)),
		"a broken sibling":       jsonLD(`{"@type":`) + jsonLD(job),
		"the same one twice":     jsonLD(job) + jsonLD(job),
		"two values in a row":    jsonLD(`{"@type":"WebSite"};` + job + ";"),
		"trailing commas":        jsonLD("[" + strings.TrimSuffix(job, "}") + ",},]"),
		"raw line breaks":        jsonLD(described(`"` + englishHTML + "\r\n\t" + `"`)),
		"a stray quote":          jsonLD(described(`"<p>The "Tern" sails daily.</p>` + englishHTML + `"`)),
		"CDATA":                  jsonLD("//<![CDATA[\n" + job + "\n//]]>"),
		"an HTML comment":        jsonLD("<!--" + job + "-->"),
		"HTML as entities":       jsonLD(described(quoted(html.EscapeString(englishHTML)))),
		"entities twice":         jsonLD(described(quoted(html.EscapeString(html.EscapeString(englishHTML))))),
		"everything as entities": jsonLD(html.EscapeString(job)),
		"the employer by id": jsonLD(`{"@graph":[{"@id":"#org","@type":"Organization","name":"Tidewater"},` +
			strings.Replace(job, `{"@type":"Organization","name":"Tidewater"}`, `{"@id":"#org"}`, 1) + `]}`),
	} {
		t.Run(name, func(t *testing.T) {
			want{
				"method": "json_ld", "title": "Routing Engineer", "company": "Tidewater", "preferred": "A boat licence",
				"responsibilities": "Build the routing service | Answer pages one week in six", "body-": "< | &lt; | &#",
			}.check(t, register(t, newService(t, Options{}), saved(webPage(head, ""))))
		})
	}
}

func TestJSONLDFacts(t *testing.T) {
	seoul := time.FixedZone("KST", 9*3600)
	for members, w := range map[string]want{
		`"jobLocation":[{"address":{"addressLocality":"Busan","addressCountry":{"name":"KR"}}},{"address":"Oslo"}],`: {"location": "Busan, KR; Oslo"},
		`"jobLocationType":"TELECOMMUTE",`:                                                                {"location": "Remote"},
		`"employmentType":["FULL_TIME","CONTRACTOR"],`:                                                    {"employment_type": "FULL_TIME, CONTRACTOR"},
		`"baseSalary":{"currency":"USD","value":{"minValue":90000,"maxValue":120000,"unitText":"YEAR"}},`: {"salary": "USD 90000–120000 / year"},
		`"baseSalary":{"currency":"EUR","value":31.50,"unitCode":"HUR"},`:                                 {"salary": "EUR 31.50 / hour"},
		`"baseSalary":{"currency":"USD","value":{"minValue":0,"maxValue":0}},`:                            {"salary": ""},
		`"validThrough":"2031-03-31T23:59:00-08:00",`:                                                     {"deadline": "2031-03-31"},
		`"validThrough":"2031-03-30T15:00:00Z",`:                                                          {"deadline": "2031-03-30"},
		`"validThrough":"when filled, or so",`:                                                            {"deadline": "", "warnings": `the deadline "when filled, or so" is not one clear date`},
		`"skills":"Go, List<String>, R&amp;D",`:                                                           {"skills": "Go | List<String> | R&D"},
		`"jobBenefits":["Free crossings","N/A"],`:                                                         {"benefits": "Free crossings"},
	} {
		t.Run(members, func(t *testing.T) {
			w.check(t, register(t, newService(t, Options{Zone: seoul}), saved(webPage(jsonLD(schemaJob(members)), ""))))
		})
	}
}

func TestAShortJSONLDLendsItsFactsToTheDOM(t *testing.T) {
	head := jsonLD(`{"@type":"JobPosting","title":"Routing Engineer II","description":"See below.","hiringOrganization":"Tidewater","validThrough":"2031-03-31"}`)
	want{"method": "dom", "title": "Routing Engineer II", "company": "Tidewater", "deadline": "2031-03-31", "preferred": "A boat licence"}.
		check(t, register(t, newService(t, Options{}), saved(webPage(head, "<main>"+englishHTML+"</main>"))))
}

func TestSeveralJSONLDPostings(t *testing.T) {
	both := jsonLD(strings.Replace(schemaJob(""), "Routing Engineer", "Port Analyst", 1)) + jsonLD(schemaJob(""))
	s := newService(t, Options{})
	want{"title": "Routing Engineer"}.check(t, register(t, s, saved(webPage(both, "<h1>Routing Engineer</h1>"))))

	request := saved(webPage(both, "<h1>Work at sea</h1>"))
	if got := titles(candidates(t, s, request)); got != "Port Analyst | Routing Engineer" {
		t.Errorf("candidates: %s", got)
	}
	request.Pick = 1
	want{"title": "Port Analyst", "company": "Tidewater", "method": "json_ld"}.check(t, register(t, s, request))
}

func TestMicrodata(t *testing.T) {
	page := webPage("", `<div itemscope itemtype="https://schema.org/JobPosting"><h1 itemprop="title">Routing Engineer</h1>
<p itemprop="hiringOrganization" itemscope itemtype="https://schema.org/Organization"><span itemprop="name">Tidewater</span></p>
<p itemprop="jobLocation" itemscope><span itemprop="address" itemscope><span itemprop="addressLocality">Busan</span></span></p>
<meta itemprop="employmentType" content="FULL_TIME"><time itemprop="validThrough" datetime="2031-03-31">End of March</time>
<div itemprop="description">`+englishHTML+`</div><p>Share this with a friend</p></div>`)
	want{
		"method": "microdata", "title": "Routing Engineer", "company": "Tidewater", "location": "Busan", "employment_type": "FULL_TIME",
		"deadline": "2031-03-31", "requirements": "Four years of Python | Experience with PostgreSQL", "body-": "Share this",
	}.check(t, register(t, newService(t, Options{}), saved(page)))
}
