package posting

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/korean"
)

func numberedLines(format string, count int) string {
	var all strings.Builder
	for i := range count {
		fmt.Fprintf(&all, format, i)
	}
	return all.String()
}

func TestDOMLayouts(t *testing.T) {
	const asked = "Four years of Python | Experience with PostgreSQL"
	for name, c := range map[string]struct {
		head, body string
		want       want
	}{
		"chrome on every side": {
			`<title>Routing Engineer at Tidewater | Jobs Example</title>`,
			`<div id="cookie-banner"><p>We use cookies to improve your experience, and by going on you agree to all of them.</p></div>
<div class="layout has-sidebar"><div class="sidebar"><h2>Popular</h2><p>Ten ways to pack a lunch</p></div>
<div><h1>Routing Engineer</h1>` + englishHTML + `<button>Apply now</button><p hidden>Thanks for applying</p>
<h2>Similar jobs</h2><ul><li><a href="/8">Port Analyst</a></li><li><a href="/9">Deck Officer</a></li></ul></div></div>`,
			want{"title": "Routing Engineer", "company": "Tidewater", "requirements": asked, "body-": "cookies | lunch | Apply now | Thanks | Port Analyst | Log in | Copyright"},
		},
		"a tracking system, with its form": {
			`<title>Tidewater - Routing Engineer</title>`,
			`<div class="main-header"><img alt="Tidewater logo" src="l.png"></div><div class="posting-headline"><h2>Routing Engineer</h2>
<div class="posting-category location">Busan /</div><div class="posting-category">Platform</div></div><div class="section">` + englishHTML + `</div>
<form><h3>Submit your application</h3><label>Full name<input></label><p>We keep your application for a year unless you ask us not to.</p></form>`,
			want{"title": "Routing Engineer", "company": "Tidewater", "location": "Busan", "body-": "Full name | for a year"},
		},
		"the site's name as h1": {
			`<title>Routing Engineer | Jobs Example</title>`,
			`<header><h1 class="logo"><a href="/">Jobs Example</a></h1></header><article><h2>Routing Engineer</h2><a href="/company/tidewater">Tidewater</a>` + englishHTML + `</article>`,
			want{"title": "Routing Engineer", "company": "Tidewater"},
		},
		"a board's name is not the employer's": {
			`<title>Routing Engineer | Harbour Board</title><meta property="og:site_name" content="Harbour Board">`,
			`<h1>Routing Engineer</h1>` + englishHTML, want{"company": ""},
		},
		"a heading with a tooltip": {"", `<h1>Routing Engineer</h1>` + englishHTML + `<div class="has tooltip"><h2>Location</h2></div><p>Busan</p>`, want{"location": "Busan"}},
		"the whole page in a form": {"", `<form><h1>Routing Engineer</h1>` + englishHTML + `</form>`, want{"requirements": asked}},
		"bold headings and line breaks": {
			"", `<h1>Routing Engineer</h1><div>` + englishProse + `<br><br><b>Key duties:</b><br>- Build the routing service<br>- Write <i>runbooks</i><br><br>
<strong>Must have</strong><br>1. Four years of Python<br>2. Experience with PostgreSQL<br><br>We answer every applicant.</div>`,
			want{"responsibilities": "Build the routing service | Write runbooks", "requirements": asked},
		},
		"text whose breaks are kept by style": {
			"", `<h1>서버 개발자</h1><p style="white-space: pre-wrap">` + koreanText("", "항로 API 개발") + `</p>`,
			want{"title": "서버 개발자", "responsibilities": "항로 API 개발 | 장애 대응"},
		},
		"a Korean board": {
			`<title>[물결해운] 서버 개발자 채용 - 일자리터</title>`,
			`<div id="gnb">채용정보 기업정보</div><div class="view"><h3 class="tit">서버 개발자 채용</h3>
<dl><dt>근무형태</dt><dd>정규직</dd><dt>급여</dt><dd>연 5,000만원 이상</dd></dl><div><span class="k">근무지</span><span class="v">부산 중구</span></div>
<table><tr><th>접수기간</th><td>2031.03.01(토) ~ 03.31(월)</td></tr></table><p>` + koreanProse + `</p>
<p>■ 담당업무</p><p>ㆍ항로 API 개발</p><p>■ 자격요건</p><p>ㆍ학력 : 무관</p><p>ㆍPython 경험</p><p>■ 전형절차</p><p>서류전형 → 면접 → 합격</p></div>`,
			want{
				"title": "서버 개발자 채용", "company": "물결해운", "employment_type": "정규직", "salary": "연 5,000만원 이상", "location": "부산 중구", "deadline": "2031-03-31",
				"responsibilities": "항로 API 개발", "requirements": "학력 : 무관 | Python 경험", "hiring_process": "서류전형 | 면접 | 합격", "body-": "기업정보",
			},
		},
		"a table with a column for each part": {
			"", `<h1>서버 개발자</h1><p>` + koreanProse + `</p><table><tr><th>담당업무</th><th>자격요건</th></tr><tr><td>항로 API 개발<br>장애 대응</td><td>Python 경험</td></tr></table>`,
			want{"responsibilities": "항로 API 개발 | 장애 대응", "requirements": "Python 경험"},
		},
		"spans that are one word, and spans that are two": {
			"", `<h1>Routing Engineer</h1><div><div><span class="k">Grade</span><span class="v">Seven</span></div><p><span>Post</span><span>GIS</span></p>
<p><b>Tidewater</b><span>'s crew</span></p><p><b>복지</b><span>가 좋습니다</span></p><p><b>물결해운</b><span>입니다</span></p>` + englishHTML + `</div>`,
			want{"body+": "Grade Seven | PostGIS | Tidewater's crew | 복지가 좋습니다 | 물결해운입니다"},
		},
		"no headings": {
			"", `<h1>Deck Officer</h1><p>` + englishProse + `</p><p>We are looking for a full-time officer. You will stand watch, and need two years of sea time. Apply by mail.</p>`,
			want{"title": "Deck Officer", "requirements": "", "warnings": "no duties or requirements were found under a heading: they are only in the body"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.want["method"] = "dom"
			c.want.check(t, register(t, newService(t, Options{}), saved(webPage(c.head, c.body))))
		})
	}
}

func TestAPageInEUCKR(t *testing.T) {
	page, err := korean.EUCKR.NewEncoder().String(`<meta charset="euc-kr"><h1>서버 개발자</h1><pre>` + koreanText("", "똠양꿍 주문 API 개발") + `</pre>`)
	if err != nil {
		t.Fatal(err)
	}
	want{"responsibilities": "똠양꿍 주문 API 개발 | 장애 대응"}.check(t, register(t, newService(t, Options{}), saved(page)))
}

func TestPagesThatAreNotPostings(t *testing.T) {
	choices := func(heading, choice string) string {
		return "<h3>" + heading + "</h3><ul>" + numberedLines(`<li><input type="checkbox" id="c%[1]d"> <label for="c%[1]d">`+choice+` %[1]d</label></li>`, 30) + "</ul>"
	}
	for name, body := range map[string]string{
		"search results": "<h1>Engineer jobs in Busan</h1>" + numberedLines(
			`<div><h2><a href="/%[1]d">Software Engineer %[1]d</a></h2><p>Location: Busan</p><p>We are looking for someone with years of experience. Apply today.</p></div>`, 12),
		"a list of links": "<h1>Tidewater</h1><ul>" + numberedLines(`<li><a href="/%[1]d">서버 개발자 경력 정규직 모집 공고 %[1]d</a></li>`, 40) + "</ul>",
		"search filters": "<h1>지역별</h1><form>" + choices("우대조건", "경력 3년 이상") + choices("복리후생", "급여 인상") + choices("고용형태", "정규직 모집") + "</form>" +
			numberedLines(`<p><a href="/%[1]d">매장 직원 구합니다, 주말 오전 근무 %[1]d</a></p>`, 30),
		"an about page":  "<h1>About us</h1><p>" + englishProse + "</p>",
		"a careers page": "<h1>Careers at Tidewater</h1><p>" + englishProse + "</p><h2>Benefits</h2><ul><li>Free crossings</li><li>A fair salary</li></ul><a href=/all>Apply</a>",
		"a login page":   `<h1>Sign in</h1><form><input type="password"></form><p>` + strings.Repeat("By signing in you accept the terms of use, which may change. ", 10) + "</p>",
		"a news story":   "<h1>Ferry director steps down</h1><p>" + englishProse + " She had twenty years of service.</p>",
		"career advice":  "<h1>How to become a routing engineer</h1><p>" + englishProse + "</p><h2>Qualifications</h2><p>Most have a degree and years of experience.</p>",
		"a long guide": "<h1>The best ferries</h1>" + strings.Repeat("<p>"+englishProse+"</p>", 25) +
			"<h2>Requirements</h2><p>You will need a passport.</p><h2>Benefits</h2><p>Compensation is paid for delays, if you apply.</p>",
	} {
		t.Run(name, func(t *testing.T) { refusal(t, newService(t, Options{}), saved(webPage("", body)), NotAPosting) })
	}
}

func TestABodyThatIsTooShortSaysWhy(t *testing.T) {
	for why, page := range map[string]string{
		"picture":          webPage("", `<h1>서버 개발자</h1><img src="posting.png">`),
		"JavaScript shell": `<div id="root"></div><script src="/app.js"></script>`,
		"login page":       `<title>Sign in</title><form><input type="password"></form>`,
		"bot challenge":    `<title>Just a moment...</title>`,
		"iframe":           webPage("", `<h1>서버 개발자</h1><iframe src="/detail"></iframe>`),
		"cannot be read":   "%PDF-1.7 " + englishProse,
		"0 characters":     "",
	} {
		t.Run(why, func(t *testing.T) {
			if message := refusal(t, newService(t, Options{}), saved(page), FetchFailed); !strings.Contains(message, why) || !strings.Contains(message, "paste") {
				t.Errorf("message: %s", message)
			}
		})
	}
}

func TestAPageOverTheLimitIsRefused(t *testing.T) {
	for _, rest := range []string{strings.Repeat("<p>"+englishProse+"</p>", 200), "<pre>" + strings.Repeat("ab\n", 50_001)} {
		page := webPage("", "<h1>Routing Engineer</h1>"+englishHTML+rest)
		if message := refusal(t, newService(t, Options{}), saved(page), FetchFailed); !strings.Contains(message, "100000") {
			t.Errorf("message: %s", message)
		}
	}
}
