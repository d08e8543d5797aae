package infer

import (
	"strings"
	"testing"
)

func TestSourcesForRecords(t *testing.T) {
	for name, c := range map[string]struct {
		path, body string
		written    []string
		fields     []string
		first      string
	}{
		"xml": {"/api?pageNo=1", `<response><header><resultCode>00</resultCode></header><body><items>` +
			repeat(1, 3, `<item><aptNm>한빛 #</aptNm><dealAmount> 8#,500</dealAmount><aptSeq>0#</aptSeq><tags><tag>a</tag><tag>b</tag></tags></item>`) +
			`</items><totalCount>30</totalCount></body></response>`,
			[]string{"format: xml", "items: //item", "pageNo={page}", "total: //totalCount", "key: [apt_seq]"}, []string{"apt_nm", "deal_amount", "apt_seq"}, "한빛 1|81500|01"},
		"csv": {"/list", "9월 가격\n\n번호;품목;가격(원);조사일;비고\n1;배추;\"3,500\";2025-09-03;\n2;무;900;2025-09-03;x\n3;무;950;2025-09-04;\n",
			[]string{"format: csv", "key: [title, 조사일]", "may_be_empty"}, []string{"title", "price", "조사일"}, "배추|3500|2025-09-03"},
		"figures": {"/list", framed(`<table class="rates"><tr><th>Server<th>Name<th>Price<tr><td rowspan=2>East<td>Sword<td>100<tr><td>Shield<td>200<tr><td>West<td>Bow<td>300</table>`),
			[]string{"column: Server"}, []string{"server", "title", "price"}, "East|Sword|100\nEast|Shield|200\nWest|Bow|300"},
		"board": {"/list", framed(`<table class="board"><thead><tr><th>번호<th>제목<th>등록일<tbody>` + repeat(1, 9, `<tr><td>#<td><a href="/view/#">아홉 가지 소식 가운데 #번째</a><td>2025-09-§`) + `</table>`),
			[]string{"column: 등록일"}, []string{"url", "published"}, "/view/1|2025-09-02"},
		"nuxt": {"/list", `<div id="__nuxt"></div><script>window.__NUXT__=(function(a){return {data:[{goods:[` + repeat(1, 5, `{name:"A fine chair, model #",url:"/g/#",price:a},`) + `]}]}}(500));</script>`,
			[]string{"items: data.0.goods"}, []string{"title", "price"}, "A fine chair, model 1|500"},
		"jsonp": {"/list", `cb({"list":[` + repeat(1, 3, `{"title":"Post #","url":"/p/#"},`) + `]});`, []string{"format: json"}, []string{"url"}, "/p/1"},
		"lines": {"/list", repeat(1, 3, `{"title":"Post #","url":"/p/#"}`+"\n"), []string{"format: json"}, []string{"url"}, "/p/1\n/p/2\n/p/3"},
	} {
		t.Run(name, func(t *testing.T) {
			text, err := propose(t, c.path, c.body, nil)
			if err != nil {
				t.Fatal(err)
			}
			contains(t, text, c.written...)
			if got := brief(read(t, load(t, text), c.body), c.fields...); !strings.HasPrefix(got, c.first) {
				t.Errorf("got %q from\n%s", got, text)
			}
		})
	}
}

func TestASourceWithColumnsIsRepaired(t *testing.T) {
	const text = "sources:\n  - name: x\n    url: " + site + "/list\n    items: tbody > tr\n    fields:\n      title: a\n      url: a@href\n      published: {column: Day, type: date}\n"
	board := func(heading string) string {
		return framed(`<table><thead><tr><th>Title<th>` + heading + `<tbody>` + repeat(1, 9, `<tr><td><a href="/view/#">The news of day #</a><td class="when">2025-09-§`) + `</table>`)
	}
	rows := read(t, load(t, text), board("Day"))
	for _, heading := range []string{"Day", "Posted"} {
		repaired, err := repairedConfig(t, text, RepairInput{Page: pageAt("/list", board(heading)), Rows: rows, Usual: 9})
		if err != nil {
			t.Fatal(err)
		}
		if got := brief(read(t, load(t, repaired), board(heading)), "published"); got != brief(rows, "published") || (repaired == text) != (heading == "Day") {
			t.Errorf("%s: got %q from\n%s", heading, got, repaired)
		}
	}
}
