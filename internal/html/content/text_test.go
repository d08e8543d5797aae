package content

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"sujip/internal/html/dom"
	"sujip/internal/model"
)

const (
	declaredArticle = `<meta property="og:type" content="article">`

	// The frame has no telling names, as on many older sites.
	plainTop = `<div><ul><li><a href="/a">Home</a><li><a href="/b">Harbour</a><li><a href="/c">Weather</a><li><a href="/d">Contact</a></ul></div>`
	siteTop  = `<header><h1><a href="/">The Tide Table</a></h1><nav><a href="/a">Home</a> <a href="/b">Harbour</a></nav></header>`
	siteEnd  = `<footer><p>The Tide Table is published by the harbour association, which keeps all rights in it.</p></footer>`

	ferry  = "The morning ferry will leave twenty minutes earlier from March, the harbour office said on Tuesday."
	crews  = "Crews asked for the change because the channel is too shallow at low tide for the new, heavier boat."
	fares  = "Fares stay as they are until the autumn, when the council will look at the whole timetable again."
	ferry3 = "<p>" + ferry + "</p><p>" + crews + "</p><p>" + fares + "</p>"

	library = "시립도서관이 다음 달부터 평일 열람실 운영 시간을 밤 11시까지 늘린다고 3일 밝혔다."
	demand  = "퇴근 뒤에 이용하려는 직장인이 꾸준히 늘어난 데 따른 조치로, 주말 운영은 지금과 같다."
)

func page(source string) *model.Page {
	return &model.Page{URL: &url.URL{Scheme: "https", Host: "tides.example", Path: "/news/7"}, Body: []byte(source)}
}

func parse(tb testing.TB, source string) *dom.Document {
	tb.Helper()
	doc, err := dom.Parse(page(source), "")
	if err != nil {
		tb.Fatal(err)
	}
	return doc
}

// numbered repeats a pattern, with 1, 2, … in place of #.
func numbered(count int, pattern string) string {
	var out strings.Builder
	for i := range count {
		out.WriteString(strings.ReplaceAll(pattern, "#", fmt.Sprint(i+1)))
	}
	return out.String()
}

func teaserCards(count int) string {
	return "<div>" + numbered(count, `<div class="c"><img src="/t#.jpg"><h3><a href="/n/#">Lighthouse diary, part #</a></h3>`+
		`<p>What the keeper saw on night # of the long winter storm, in her own words.</p></div>`) + "</div>"
}

// posts is a discussion that does not declare itself one.
func posts(count int) string {
	return numbered(count, `<div class="post"><div class="author">user#</div><div class="content">Answer # is that the earlier boat suits those of us who fish.</div></div>`)
}

// chainedSegments is a page on which each streamed segment holds the slot of the next.
func chainedSegments(count int) string {
	var out strings.Builder
	for i := range count {
		fmt.Fprintf(&out, `<div hidden id="S:%d"><p>Tide table, part %[1]d</p><template id="B:%d"></template></div>`, i, i+1)
	}
	return out.String()
}

func TestExactText(t *testing.T) {
	whole := ferry + "\n\n" + crews + "\n\n" + fares
	for name, c := range map[string]struct{ source, want string }{
		"an article in its frame": {
			declaredArticle + siteTop + `<article><h1>Ferry times</h1><p class="byline">By the news desk</p>` + ferry3 +
				`<div class="share-box">Send this to a friend</div></article><aside>` + teaserCards(3) + `</aside>` + siteEnd, whole,
		},
		"a frame without names":     {plainTop + `<div>` + ferry3 + `</div><div>Harbour Road 1</div>`, whole},
		"a short page":              {plainTop + `<p>Closed today.</p>`, "Closed today."},
		"a short page in its frame": {siteTop + `<div>Closed today.</div>` + siteEnd, "Closed today."},
		"a short page beside a long sidebar": {
			`<div>Closed today.</div><div class="sidebar">` + ferry3 + `</div>`, "Closed today.",
		},
		"only a heading": {`<h1>Closed today</h1>`, "Closed today"},
		"only a menu":    {plainTop, ""},
		"only a frame":   {siteTop + siteEnd, ""},
		"nothing":        {``, ""},
		"a list keeps its introduction and its breaks": {
			`<p>Bring:</p><ul><li>` + ferry + `<li>` + crews + `</ul>`, "Bring:\n\n" + ferry + "\n" + crews,
		},
		"line breaks":       {`<div>one<br>two<br> <br>three&nbsp;&#8203;four</div>`, "one\ntwo\n\nthree four"},
		"a table's rows":    {`<table><tr><th>Pier<th>Day<tr><td><a href="/n">North</a><td class="date">Monday</table>`, "Pier\tDay\nNorth\tMonday"},
		"labels stay apart": {`<div><span>Sale</span><span>Sold out</span> <b>Un</b><b>told</b> <span>도서</span><span>관</span></div>`, "Sale Sold out Untold 도서관"},
		"code keeps its shape and its comments": {
			"<p>Run:</p><pre>if tide {\n    <span class=\"token comment\">// wait</span>\n}\n}</pre>", "Run:\n\nif tide {\n    // wait\n}\n}",
		},
		"names do not cut words out of a sentence": {
			declaredArticle + `<p>The office said on <span class="date">Tuesday</span> that the <a class="tooltip" href="/f">ferry</a> will leave twenty minutes earlier.</p>`,
			"The office said on Tuesday that the ferry will leave twenty minutes earlier.",
		},
		"what is hidden": {
			`<div>` + ferry3 + `<p hidden>Draft</p><p style="display:none">` + strings.Repeat("Not for readers. ", 12) + `</p><script>x()</script></div>`, whole,
		},
		"a wrapper with a misleading name": {`<div class="sidebar-layout"><div>` + ferry3 + `</div><div class="sidebar">Tide: low</div></div>`, whole},
		"a form round the whole page":      {`<form>` + plainTop + `<table><tr><td>` + ferry3 + `</table></form>`, whole},
		"an article in parts": {
			declaredArticle + `<div><div class="part">` + ferry3 + `</div><div class="ad">Boats for sale</div><div class="part"><p>` + demand + `</p></div></div>`,
			whole + "\n\n" + demand,
		},
		"pointers to other stories": {
			declaredArticle + `<div><p>` + ferry + `</p><p>Read more: <a href="/x">The old ferry is sold to a museum</a></p><p>` + crews + `</p><p>` + fares + `</p></div>`, whole,
		},
		"a brief among teasers": {
			declaredArticle + `<div><div class="article-body"><p>` + ferry + `</p></div>` + teaserCards(8) + `</div>`, ferry,
		},
		"comments longer than the post": {
			declaredArticle + `<div>` + ferry3 + `</div><div id="comments">` + numbered(40, `<p>Reader # thinks that the early boat is a thoroughly bad idea.</p>`) + `</div>`, whole,
		},
		"Korean news": {
			declaredArticle + `<div id="gnb"><a href="/p">정치</a><a href="/e">경제</a></div><div><h2>도서관 운영 연장</h2><div class="info">입력 2025.09.03 14:05</div>` +
				`<div id="articleBody"><figure><img src="/a.jpg"><figcaption>열람실 전경</figcaption></figure>` + library + `<br><br>` + demand +
				`<br><br><a href="/s">▶ 우리 신문 구독하기</a><br>&lt;저작권자 ⓒ 바다일보, 무단 전재 및 재배포 금지&gt;</div></div>` +
				`<div><h3>많이 본 뉴스</h3><ol>` + numbered(10, `<li><a href="/n/#">항구 축제 #일째, 방문객 발길 이어져 상인들 웃음</a>`) + `</ol></div>`,
			library + "\n\n" + demand,
		},
		"a Korean blog of short lines": {
			declaredArticle + plainTop + `<div class="post-view"><p><span>오늘은 바다에 갔어요</span></p><p><span>&#8203;</span></p><p><span>날씨가 좋았어요</span></p></div>` +
				`<div class="area_reply"><p>사진이 정말 멋지네요, 저도 다음 주말에 꼭 가 보고 싶어요!</p></div>`,
			"오늘은 바다에 갔어요\n\n날씨가 좋았어요",
		},
		"content for readers without scripts": {
			`<body><div id="app"></div><noscript><nav>Home</nav><div>` + ferry3 + ferry3 + ferry3 + `</div></noscript>`, whole + "\n\n" + whole + "\n\n" + whole,
		},
		"a plea for scripts": {`<body><div id="app"></div><noscript>Please enable JavaScript.</noscript>`, ""},
		"an article carried as data": {
			`<script type="application/ld+json">{"@type":"NewsArticle","articleBody":"One &amp; two.\nThree."}</script><div id="app"></div>`, "One & two.\nThree.",
		},
		"streamed segments": {
			`<main><p>` + ferry + `</p><template id="B:0"></template><p>` + fares + `</p></main><div hidden id="S:0"><p>` + crews + `</p><template id="P:0"></template></div>`, whole,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := Text(parse(t, c.source)); got != c.want {
				t.Errorf("got  %q\nwant %q", got, c.want)
			}
		})
	}
}

func TestKindsOfPage(t *testing.T) {
	for name, c := range map[string]struct {
		source     string
		has, lacks []string
	}{
		"forum": {
			source: `<div itemtype="https://schema.org/DiscussionForumPosting"><div><p>` + ferry + `</p></div>` +
				numbered(3, `<div class="reply"><blockquote>`+ferry+`</blockquote><p>Answer # is that the earlier boat suits those of us who fish.</p>`+
					`<div class="signature">Sent from my boat</div><button>Quote</button></div>`) + `</div>`,
			has: []string{ferry, "Answer 1", "Answer 3"}, lacks: []string{"Sent from", "Quote", "fish.\n\n" + ferry},
		},
		"product": {
			source: `<meta property="og:type" content="product"><main><div><h1>Oak oar</h1><div>$80</div><button>Add to cart</button></div>` +
				`<div>` + ferry3 + `</div><table><tr><th>Length<td>2 m</table>` + teaserCards(4) + `<div id="reviews"><p>Mine broke on the first day out, I am sorry to say.</p></div></main>`,
			has: []string{"Oak oar", "$80", crews, "Length\t2 m"}, lacks: []string{"Add to cart", "Lighthouse", "broke"},
		},
		"documentation": {
			source: `<div class="toc"><a href="#a">Installing the tide gauge</a></div><main><h1>Gauge</h1><section id="filters"><h2>Filters</h2><p>` + ferry +
				`</p><pre>gauge --smooth 3</pre></section><section id="related-work"><h2 id="share">Sharing</h2><p>` + crews + `</p></section></main>`,
			has: []string{"Filters", "gauge --smooth 3", "Sharing", crews}, lacks: []string{"Installing"},
		},
		"listing that calls itself an article": {
			source: declaredArticle + `<main>` + teaserCards(6) + `<div class="pagination"><a href="?p=2">Older</a></div></main>`,
			has:    []string{"diary, part 1", "night 1", "diary, part 6", "night 6"}, lacks: []string{"Older"},
		},
		"notice board": {
			source: declaredArticle + `<table><thead><tr><th>제목<th>작성일</thead>` + numbered(5, `<tr><td><a href="/v/#">#차 정기 점검 안내</a><td class="date">2025.09.0#`) + `</table>`,
			has:    []string{"1차 정기 점검 안내\t2025.09.01\n2차", "5차"},
		},
		"forum that calls itself an article": {
			source: declaredArticle + `<div><div class="post"><div class="author">skipper</div><div class="content">` + ferry3 + ferry3 + `</div></div>` + posts(2) + `</div>`,
			has:    []string{crews, "Answer 1", "Answer 2"}, lacks: []string{"user1"},
		},
		"a table keeps its introduction": {
			source: declaredArticle + `<div><p>Sailings this week:</p><table><tr><th>Day<th>Note` + numbered(9, `<tr><td>#<td>`+ferry) + `</table></div>`,
			has:    []string{"Sailings this week:", "9\t" + ferry},
		},
		"service": {
			source: `<main>` + numbered(4, `<section><h2>Service #</h2><p>We scrape, paint and launch hull number # within a single working week.</p></section>`) +
				`<section><h3><button>Do you work in winter?</button></h3><div hidden>` + crews + fares + `</div></section></main><div class="cookie-bar">We use cookies</div>`,
			has: []string{"Service 1", "hull number 4", "in winter?", crews}, lacks: []string{"cookies"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := Text(parse(t, siteTop+plainTop+c.source+siteEnd))
			for _, want := range c.has {
				if !strings.Contains(got, want) {
					t.Errorf("%q is missing from %q", want, got)
				}
			}
			for _, unwanted := range append(c.lacks, "Weather", "Tide Table") {
				if strings.Contains(got, unwanted) {
					t.Errorf("%q is in %q", unwanted, got)
				}
			}
		})
	}
}
