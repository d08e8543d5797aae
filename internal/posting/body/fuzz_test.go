package body

import (
	"strings"
	"testing"
	"unicode/utf8"

	"sujip/internal/html/dom"
	"sujip/internal/model"
	"sujip/internal/posting/outline"
)

func FuzzFlight(f *testing.F) {
	f.Add("7:T6,가나5:[\"$\",\"p\",null,{\"job\":{\"title\":\"$7\",\"tasks\":\"$5:props:job\",\"requirements\":[\"$L5\"],\"salary\":\"$8\",\"location\":[\"$9\"]}}]\n8:\"$8\"\n")
	f.Add("1:I[1]\n2:Tffff,cut")
	f.Fuzz(func(t *testing.T, stream string) {
		for _, j := range findJobs(flightRows(stream), NextData) {
			checkLines(t, j.body(NextData).Lines)
		}
	})
}

func FuzzPage(f *testing.F) {
	f.Add(`<title>Cook at Tern</title><h1>Cook</h1><b>Duties</b><ul><li><a href=x>Bake</a></ul><iframe src=job></iframe><label><input type=radio>x</label>`)
	f.Add(`<table><tr><th>담당업무<th>자격요건<tr><td>개발<td><span class=a>근무지</span><b>부산</b></table><pre>a` + "\n\nb")
	f.Add(`<script type="application/ld+json">[{"@type":"JobPosting","title":"Cook","description":"&lt;p&gt;Bake","hiringOrganization":{"@id":"a"}},` +
		`{"@type":"JobPosting","title":"Chef","description":"Fry","jobLocation":[{"address":{}}],"baseSalary":{"value":{"minValue":1}}}]</script>`)
	f.Add(`<table><tr><td rowspan=2>구분<td colspan=2>자격요건<tr><td>필수<td>우대<tr><td>개발<td rowspan=0>Go<tr><td>회계<td>경력</table>`)
	f.Add(`<div itemscope itemtype="http://schema.org/JobPosting"><p itemprop="title description">Cook<i itemprop=baseSalary itemscope></div>`)
	f.Add(`<script id=__NEXT_DATA__>{"initialData":{"position":"Cook","company":{"company_name":"Tern"},"detail":{"intro":["a",{"title":"b"}]}}}</script>`)
	f.Fuzz(func(t *testing.T, page string) {
		doc, err := dom.Parse(&model.Page{Body: []byte(page)}, "")
		if err != nil {
			return
		}
		b := Read(doc, 3)
		b.IsPosting()
		outline.Split(b.Lines)
		checkLines(t, b.Lines)
	})
}

func checkLines(t *testing.T, lines []outline.Line) {
	t.Helper()
	for _, line := range lines {
		if line.Text == "" || strings.ContainsAny(line.Text, "\n\x00") || !utf8.ValidString(line.Text) {
			t.Fatalf("%q is not one line of text", line.Text)
		}
	}
}
