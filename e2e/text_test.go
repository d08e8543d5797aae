package e2e

import (
	"slices"
	"strings"
	"testing"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

const (
	storyText = "시립도서관이 다음 달부터 평일 열람실 운영 시간을 밤 11시까지 늘린다.\n\n퇴근 뒤에 이용하려는 직장인이 꾸준히 늘어난 데 따른 조치다."
	storyTop  = `<!doctype html><title>도서관 운영 연장 | 바다일보</title><nav><a href="/">처음</a></nav>` +
		`<h1>도서관 운영 연장</h1><p>입력 2025.09.03 14:05</p><div class="article-body"><img src="/hall.jpg">`
)

func storyPage() string {
	return storyTop + strings.ReplaceAll(storyText, "\n", "<br>") + `</div><footer>바다일보</footer>`
}

func TestTextFetchesThroughTheGate(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	site := testkit.NewSite(t).Page("/robots.txt", "User-agent: *\nDisallow: /private").Page("/story", storyPage()).Page("/private", storyPage())
	contains(t, p.sujip(1, "text", site.URL+"/story").err, "network.allow")
	same(t, "requests without leave", len(site.Requests()), 0)

	p.config("timezone: Asia/Seoul")
	got := p.sujip(0, "text", site.URL+"/story")
	same(t, "stdout", got.out, "Title:     도서관 운영 연장\nPublished: 2025-09-03T05:05:00Z\nImage:     "+site.URL+"/hall.jpg\n\n"+storyText+"\n")
	contains(t, p.sujip(1, "text", site.URL+"/private").err, "robots.txt")
	same(t, "the forbidden page was asked for", slices.Contains(site.Requests(), "/private"), false)
	contains(t, p.sujip(1, "text", site.URL+"/gone").err, "404")
}

func TestTextOfASavedPage(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t)
	p.write("saved.html", "\ufeff"+strings.ReplaceAll(storyPage(), "<br>", "<br>\r\n"))
	call := []string{"text", site.URL + "/story", "--file", "saved.html", "--json"}
	got := p.sujip(0, call...)
	same(t, "stdout", got.out, `{"title":"도서관 운영 연장","text":"`+strings.ReplaceAll(storyText, "\n", `\n`)+
		`","published":"2025-09-03T05:05:00Z","image":"`+site.URL+`/hall.jpg"}`+"\n")
	same(t, "stderr", got.err, "")

	p.write("english.html", `<meta name="date" content="2025-09-03 14:05"><p>The library stays open until eleven from next month.`)
	got = p.sujip(0, "text", site.URL, "--file", "english.html", "--json")
	contains(t, got.out, `"published":"2025-09-03"`)
	contains(t, got.err, "only the day", "--timezone")

	p.config("")
	got = p.sujip(0, append(call, "--timezone", "Asia/Taipei")...)
	contains(t, got.out, "2025-09-03T06:05:00Z")
	same(t, "stderr", got.err, "")
	same(t, "requests", len(site.Requests()), 0)
}

func TestTextSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	p, address := newProject(t), testkit.NewSite(t).URL
	p.write("shell.html", `<div id="root"></div><script src="/app.js"></script>`)
	p.write("euc-kr.html", "<p>\xbf\xc0\xb4\xc3 \xc8\xde\xb0\xfc")
	contains(t, p.sujip(1, "text", address, "--file", "shell.html").err, "JavaScript shell", "--file")
	contains(t, p.sujip(1, "text", address, "--file", "euc-kr.html").err, "--encoding")
	same(t, "with its charset", p.sujip(0, "text", address, "--file", "euc-kr.html", "--encoding", "cp949").out, "오늘 휴관\n")
	contains(t, p.sujip(2, "text", "shell.html").err, "--file")
	contains(t, p.sujip(2, "text", address, "--file", "missing.html").err, "missing.html")
	for _, flag := range []string{"--timezone", "--locale", "--encoding"} {
		contains(t, p.sujip(2, "text", address, "--file", "shell.html", flag, "Atlantis").err, flag, "Atlantis")
	}
}

func TestAutoFieldsAreStored(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t).Page("/story", storyPage())
	p.config(`timezone: Asia/Seoul
sources:
  - name: story
    url: SITE/story
    key: [title]
    fields: {title: {auto: title}, body: {auto: text}, image: {auto: image}, published: {auto: published}}`, "SITE", site.URL)
	p.run(model.OK)
	contains(t, p.sujip(0, "export", "story").out, `"title":"도서관 운영 연장"`, `"image":"`+site.URL+`/hall.jpg"`, `"published":"2025-09-03T05:05:00Z"`)
	same(t, "text", p.sql("SELECT body FROM story"), storyText)
}

func TestValuesAreStoredRightWithNoOption(t *testing.T) {
	t.Parallel()
	row := func(name, price, lat, at, change string) string {
		return `<li><h3>` + name + `</h3><p>` + price + `</p><i>` + lat + `</i><time>` + at + `</time><u>` + change + `</u></li>`
	}
	p, site := newProject(t), testkit.NewSite(t).Page("/", `<ul><template>`+row("{{name}}", "", "", "", "")+`</template>`+
		row(`Blue mug<span hidden>SOLD OUT</span>`, `<del>$120</del> $60`, "37.566", "2025년 9월 3일 오후 2:05", "($82.50)")+
		row("Kettle", `$19<sup>99</sup>`, "37.5665", "2025-09-03T08:00+09:00", "$310.00"))
	p.config(`sources:
  - name: shop
    url: SITE/
    items: li
    key: [name]
    fields:
      name: h3
      price: {select: p, type: price}
      lat: {select: i, type: number}
      at: {select: time, type: datetime}
      day: {select: time, type: date}
      change: {select: u, type: price}`, "SITE", site.URL)
	p.run(model.OK)
	contains(t, p.sujip(0, "export", "shop").out,
		`"name":"Blue mug","price":60,"lat":37.566,"at":"2025-09-03T05:05:00Z","day":"2025-09-03","change":-82.5`,
		`"name":"Kettle","price":19.99,"lat":37.5665,"at":"2025-09-02T23:00:00Z","day":"2025-09-03","change":310`)
	same(t, "rows", p.sql("SELECT count(*) FROM shop"), "2")
}

func TestMarkdownFromTheCommandTheAPIAndATable(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t).Page("/story", storyPage())
	p.config("sources: [{name: news, url: SITE/story, fields: {url: {value: SITE/story}, title: h1, story: {auto: markdown}}}]", "SITE", site.URL)
	printed := p.sujip(0, "text", site.URL+"/story", "--markdown").out
	contains(t, printed, "# 도서관 운영 연장\n", "![]("+site.URL+"/hall.jpg)", storyText)

	reply := p.serve().want(200, "POST /api/text", `{"url": "`+site.URL+`/story", "markdown": true}`)
	same(t, "the API's", decoded[struct{ Markdown string }](t, reply).Markdown+"\n", printed)

	p.run(model.OK)
	contains(t, p.sujip(2, "export", "news", "--format", "markdown").err, "--out")
	p.sujip(0, "export", "news", "--format", "markdown", "--out", "out")
	same(t, "the file", fileText(t, p.dir, "out", "127.0.0.1", "story.md"), "---\nurl: \""+site.URL+"/story\"\ntitle: \"도서관 운영 연장\"\n---\n\n"+printed)
}
