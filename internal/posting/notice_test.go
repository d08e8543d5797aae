package posting

import (
	"strings"
	"testing"
	"time"
)

// htmlTable writes rows whose cells are divided by |. A cell may start with its attributes in braces.
func htmlTable(rows ...string) string {
	out := "<table>"
	for _, row := range rows {
		out += "<tr>"
		for cell := range strings.SplitSeq(row, "|") {
			attributes := ""
			if strings.HasPrefix(cell, "{") {
				attributes, cell, _ = strings.Cut(cell[1:], "}")
			}
			out += "<td " + attributes + ">" + cell + "</td>"
		}
	}
	return out + "</table>"
}

const (
	noticeTitle   = "<h1>㈜물결해운 2031년 상반기 채용</h1>"
	noticeClosing = "<p><b>근무조건</b></p><p>ㆍ근무지 : 부산 중구</p><p><b>전형절차</b></p><p>서류 → 면접</p>"
	boardSummary  = `<div><h2>지원 자격</h2><div><span>학력</span><div>학력무관</div></div><div><span>우대조건</span><div>인근거주자</div></div></div>`
)

func TestKoreanHeadingsHoweverTheyAreWritten(t *testing.T) {
	const duties, asked, liked = "ㆍ항로 API 개발<br>ㆍ장애 대응", "ㆍPython 경험", "ㆍ선박 면허"
	under := func(a, b, c string) string { return a + duties + b + asked + c + liked }
	for name, body := range map[string]string{
		"in cells, spaced out":  htmlTable("<span><b>담 당 업 무</b></span>|"+duties, "자 격 요 건|"+asked, "우 대 사 항|"+liked, "통근버스|운행"),
		"wrapped in their cell": htmlTable("<p>담당</p><p>업무</p>|"+duties, "자격<br>요건|"+asked, "우대<br>사항|"+liked),
		"two to a row":          htmlTable("담당업무|"+duties+"|인원|2명", "자격요건|"+asked+"|우대사항|"+liked),
		"over their columns":    htmlTable("{rowspan=2}담당업무|{colspan=2}자격요건", "필수|우대", duties+"|"+asked+"|"+liked),
		"behind symbols":        under("<br>▣ 담당업무<br>", "<br>ㅇ지원자격<br>", "<br>◆ 우대조건 ◆<br>"),
		"numbered":              under("<br>가. 업무내용<br>", "<br>나. 응시자격<br>", "<br>III. 우대요건<br>"),
		"on their text's line":  under("<br>담당업무 ", "<br>【자격요건】", "<br>■ 우대사항 "),
		"as a bold run":         "<p><b>담당업무</b> 항로 API 개발<br>장애 대응</p><p><b>자격요건</b> Python 경험</p><p><b>우대사항</b> 선박 면허</p>",
		"with all else in bold": "<b>" + under("<br>주요업무<br>", "<br>지원자격<br>", "<br>우대사항<br>") + "</b>",
		"as pictures":           under(`<img alt="담당업무">`, `<img alt="자격요건">`, `<img alt="우대사항">`),
		"as they are spoken":    under("<br>이런 업무를 하시게 돼요!<br>", "<br>이런 경험을 가지신 분을 찾고 있어요<br>", "<br>이런 경험이 있다면 더욱 좋아요<br>"),
		"as items":              "<h3>직무내용</h3>- 항로 API 개발<br>- 접수방법 : 우편<br>1) 부산 중구<br>- 장애 대응<br>- 지원자격 : Python 경험<br>- 우대사항 : 선박 면허<br>- 근무시간 : 주 40시간",
		"as tags":               "<h3>담당업무</h3>" + duties + "<h3>자격요건</h3>ㆍ(우대) 선박 면허<br>ㆍPython 경험",
	} {
		t.Run(name, func(t *testing.T) {
			want{"title": "㈜물결해운 서버 개발자 채용", "company": "㈜물결해운", "responsibilities": "항로 API 개발 | 장애 대응", "requirements": "Python 경험", "preferred": "선박 면허"}.
				check(t, register(t, newService(t, Options{}), saved(webPage("", "<h1>㈜물결해운 서버 개발자 채용</h1><div>"+body+"</div>"))))
		})
	}
}

func TestAnItemsOwnWordsPlaceIt(t *testing.T) {
	body := "<h1>조리원 모집</h1><h3>직무내용</h3>선내 식당 조리<br>보건증 소지자<br>인근 거주자 우대<h3>자격요건</h3>" +
		"<ul><li>경력 1년 이상 (선박 근무 우대)</li><li>한식 자격증 (우대)</li></ul>" + htmlTable("학력|고졸", "전공|-")
	want{
		"responsibilities": "선내 식당 조리", "requirements": "보건증 소지자 | 경력 1년 이상 (선박 근무 우대) | 학력 고졸",
		"preferred": "인근 거주자 우대 | 경력 1년 이상 (선박 근무 우대) | 한식 자격증 (우대)",
	}.check(t, register(t, newService(t, Options{}), saved(webPage("", body))))
}

func TestEachPositionIsACandidate(t *testing.T) {
	cell := func(task, asked string) string {
		return "<p><b>담당업무</b></p><p>ㆍ" + task + "</p><p><b>자격요건</b></p><p>ㆍ" + asked + "</p>"
	}
	const both = "서버 개발 | 회계"
	for name, c := range map[string]struct{ body, titles, asked string }{
		"a merged cell": {htmlTable("모집부문|담당업무|자격요건|인원", "서버 개발|항로 API|{rowspan=2}세무 경험|1명", "회계|월 결산|0명"), both, ""},
		"a team above its jobs": {
			htmlTable("{colspan=4}모집분야 및 자격요건", "{colspan=2}구 분|담당업무|자격요건", "{rowspan=2}본사|서버 개발|항로 API|Go 경험", "회계<br>(1명)|월 결산|세무 경험"),
			"본사 서버 개발 | 본사 회계", "",
		},
		"a common row": {
			htmlTable("포지션|담당업무|자격요건", "서버 개발|항로 API|Go 경험", "회계|월 결산|세무 경험", "공통 자격요건|{colspan=2}해외여행 가능"), both, "세무 경험 | 해외여행 가능",
		},
		"a row for each level": {
			htmlTable("모집분야|구분|담당업무|자격요건", "서버 개발|경력|항로 API|Go 경험", "{rowspan=2}회계|신입|{rowspan=2}월 결산|세무 경험", "경력|결산 3년"), both, "세무 경험 | 결산 3년",
		},
		"headings inside a column": {htmlTable("모집부문|상세내용", "서버 개발|"+cell("항로 API", "Go 경험"), "회계|"+cell("월 결산", "세무 경험")), both, ""},
		"no row of headings":       {htmlTable("<p><b>서버 개발</b></p><p>( 1명 )</p>|"+cell("항로 API", "Go 경험"), "회계|"+cell("월 결산", "세무 경험")), both, ""},
		"a table each":             {htmlTable("서버 개발|"+cell("항로 API", "Go 경험")) + htmlTable("회계|"+cell("월 결산", "세무 경험")), both, ""},
		"a row for each part": {
			htmlTable("{rowspan=2}서버 개발|담당업무|항로 API", "자격요건|Go 경험", "{rowspan=2}회계|담당업무|월 결산", "자격요건|세무 경험"), both, "",
		},
		"a column each": {htmlTable("모집분야|서버 개발|회계", "담당업무|항로 API|월 결산", "자격요건|Go 경험|세무 경험"), both, ""},
		"duties and requirements in two tables": {
			htmlTable("채용분야|인원|담당업무", "서버 개발|1|항로 API", "회계|1|월 결산") + "<h3>응시자격</h3>" + htmlTable("채용분야|자격요건", "서버 개발|Go 경험", "회계|세무 경험"), both, "",
		},
		"labelled tables": {
			htmlTable("모집분야|서버 개발", "담당업무|항로 API", "자격요건|Go 경험") + htmlTable("모집분야|회계", "담당업무|월 결산", "자격요건|세무 경험"), both, "",
		},
		"a title above each":        {"<h3>서버 개발</h3>" + cell("항로 API", "Go 경험") + "<h3>회계</h3>" + cell("월 결산", "세무 경험"), both, ""},
		"a symbol before each":      {"<p>■ 서버 개발</p>" + cell("항로 API", "Go 경험") + "<p>■ 회계</p>" + cell("월 결산", "세무 경험"), both, ""},
		"no heading over the names": {htmlTable("|담당업무|자격요건", "서버 개발|항로 API|Go 경험", "회계|월 결산|세무 경험"), both, ""},
		"common requirements after": {
			"<p>[서버 개발]</p><p>담당업무</p><p>ㆍ항로 API</p><p>[회계]</p><p>담당업무</p><p>ㆍ월 결산</p><p>공통 자격요건</p><p>ㆍ세무 경험</p>", both, "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, request := newService(t, Options{}), saved(webPage("", noticeTitle+"<div>"+c.body+noticeClosing+"</div>"))
			all := candidates(t, s, request)
			if titles(all) != c.titles {
				t.Fatalf("titles: %s", titles(all))
			}
			second := want{
				"title": all[1].Title, "company": "㈜물결해운", "responsibilities": "월 결산", "requirements": "세무 경험",
				"location": "부산 중구", "hiring_process": "서류 | 면접", "body-": "항로 API",
			}
			if c.asked != "" {
				second["requirements"] = c.asked
			}
			second.check(t, register(t, s, pasted(all[1].Body)))
			request.Pick = 2
			second.check(t, register(t, s, request))
			request.Pick = 1
			want{"responsibilities": "항로 API", "hiring_process": "서류 | 면접", "body-": "월 결산"}.check(t, register(t, s, request))
		})
	}
}

func TestANoticeForOneJobIsNotSplit(t *testing.T) {
	const duties = "<h3>담당업무</h3><p>ㆍ항로 API 개발</p>"
	for name, body := range map[string]string{
		"one row":                             htmlTable("모집분야|담당업무|자격요건", "서버 개발|항로 API 개발|Go 경험"),
		"a row for each level":                htmlTable("구분|담당업무|자격요건", "신입|{rowspan=2}항로 API 개발|전공자", "경력|Go 경험"),
		"a row for each criterion":            duties + htmlTable("구분|자격요건", "학력|대졸", "경력|3년 이상", "국적|무관"),
		"labels under a vague title":          htmlTable("구분|내용", "담당업무|항로 API 개발", "자격요건|Go 경험", "통근버스|운행", "기숙사|있음"),
		"two labels to a row":                 duties + htmlTable("모집 직종|서버 개발|관련 직종|웹 개발", "경력|무관|학력|무관", "모집 인원|1명|장애인 채용|없음"),
		"a pay scale":                         duties + htmlTable("구분|근무시간|급여", "주간|9~18|300만원", "야간|18~3|350만원"),
		"the board's headings round the text": "<h3>지원자격</h3><p>학력무관</p><h3>직무내용</h3>항로 API 개발<br>직종 : 서버 개발자<br>[자격요건]<br>Go 경험<br>[담당업무]<br>항로 API 개발",
		"the board's summary":                 duties + "<h3>자격요건</h3><p>ㆍGo 경험</p><h3>문의</h3><p><b>인사 담당자 앞</b></p>" + boardSummary,
	} {
		t.Run(name, func(t *testing.T) {
			p := register(t, newService(t, Options{}), saved(webPage("", noticeTitle+body+noticeClosing)))
			if got := strings.Join(p.Responsibilities, " | "); strings.TrimSuffix(got, " | 직종 : 서버 개발자") != "항로 API 개발" {
				t.Errorf("responsibilities: %s", got)
			}
		})
	}
}

func TestAKoreanNoticesCompanyAndTitle(t *testing.T) {
	const sections = "<h3>담당업무</h3><p>ㆍ항로 API 개발</p><h3>자격요건</h3><p>ㆍGo 경험</p>"
	for name, c := range map[string]struct{ head, top, company, title string }{
		"a legal form after the name": {"", "<h1>물결해운(주) 서버 개발자</h1>", "물결해운(주)", "물결해운(주) 서버 개발자"},
		"an institution":              {"", "<h1>2031년 물결항만공사 전산직 채용 공고</h1>", "물결항만공사", "2031년 물결항만공사 전산직 채용 공고"},
		"the text's subject":          {"", "<h1>물결해운 서버 개발자 모집</h1><p>" + koreanProse + "</p>", "물결해운", "물결해운 서버 개발자 모집"},
		"only in the introduction":    {"", "<h1>서버 개발자</h1><p>㈜물결해운은 여객선을 운항합니다.</p>", "㈜물결해운", "서버 개발자"},
		"the employer as the heading": {"<title>채용 공고</title>", "<h1>물결</h1><p><b>항로팀 서버 개발 경력직 모집</b></p>", "물결", "항로팀 서버 개발 경력직 모집"},
		"the board's title tag":       {"<title>㈜물결해운 채용 - 서버 개발자 | 일자리터</title>", "<h2>서버 개발자</h2>", "㈜물결해운", "서버 개발자"},
		"above the title": {
			"<title>채용정보 상세 | 일자리터</title>", `<h2>채용정보 상세</h2><p class="corp-name">물결해운</p><strong class="title">선박 관제 전산</strong>`, "물결해운", "선박 관제 전산",
		},
		"the site's data":                {`<script>var job = {companyName: "물결해운"}</script>`, "<h1>서버 개발자</h1>", "물결해운", "서버 개발자"},
		"a word that other notices have": {"", "<h1>입찰 서류 작성</h1>", "", "입찰 서류 작성"},
		"a place in brackets":            {"", "<h1>[부산] 서버 개발자</h1><p>근무지: 부산</p>", "", "[부산] 서버 개발자"},
		"a job as the title":             {"<title>채용 공고</title>", "<h1>서버 개발</h1>", "", "서버 개발"},
		"a title on two lines":           {"", "<h2>항로 플랫폼<br>경력사원 채용</h2>", "", "항로 플랫폼 경력사원 채용"},
		"a sentence for a title":         {"<title>채용 공고</title>", "<h1>물결</h1><p>서버 개발자를 찾습니다.</p>", "물결", "서버 개발자를 찾습니다."},
		"a title with no job":            {"", noticeTitle + "<p>모집분야 : 서버 개발</p>", "㈜물결해운", "㈜물결해운 2031년 상반기 채용 - 서버 개발"},
	} {
		t.Run(name, func(t *testing.T) {
			want{"company": c.company, "title": c.title}.check(t, register(t, newService(t, Options{}), saved(webPage(c.head, c.top+sections+noticeClosing))))
		})
	}
}

func TestKoreanPagesThatAreNotPostings(t *testing.T) {
	for name, body := range map[string]string{
		"news of hiring": "<h1>물결해운, 신입사원 공개 채용</h1>" + strings.Repeat("<p>물결해운이 정규직 신입사원을 모집한다고 밝혔다. 학력과 경력은 보지 않으며, 지원서를 접수한 뒤 직무 면접을 치른다.</p>", 9),
		"a scholarship":  "<h1>2031년 물결 장학생 모집</h1><p>" + koreanProse + "</p>" + htmlTable("구분|지원자격|인원", "성적|학점 3.5 이상|5명", "생활|재학생|5명") + noticeClosing,
		"a course":       "<h1>항해 교육생 모집</h1><p>" + koreanProse + "</p><h3>지원자격</h3><p>ㆍ경력 무관</p><h3>우대사항</h3><p>ㆍ전공자</p>" + noticeClosing,
		"a board's list": "<h1>채용 게시판</h1>" + htmlTable(append([]string{"회사명|모집분야|자격요건|마감일"},
			strings.Split(numberedLines(`물결해운|<a href="/%[1]d">서버 개발자 경력직 모집 %[1]d</a>|경력 3년|03.31;`, 20), ";")...)...),
	} {
		t.Run(name, func(t *testing.T) { refusal(t, newService(t, Options{}), saved(webPage("", body)), NotAPosting) })
	}
}

func TestAPostingThatWaitsForAScriptToShowIt(t *testing.T) {
	posting := "<h3>담당업무</h3><p>ㆍ항로 API 개발</p><p>" + koreanProse + "</p>"
	for _, body := range []string{
		`<div style="opacity:0;visibility:hidden">` + posting + "</div>", "<div hidden>" + posting + "</div>", posting + "<div hidden>" + posting + "</div>",
	} {
		p := register(t, newService(t, Options{}), saved(webPage("", noticeTitle+body+boardSummary)))
		if strings.Count(p.Body, "항로 API") != 1 {
			t.Errorf("%.50s gave:\n%s", body, p.Body)
		}
	}
}

func TestAPostingThatIsAPictureSaysSo(t *testing.T) {
	page := webPage("", `<div><h1>서버 개발자 채용</h1><img src="notice.png"><p>`+strings.Repeat("이 글의 내용은 올린 이에게 책임이 있습니다. ", 25)+"</p></div>")
	if message := refusal(t, newService(t, Options{}), saved(page), FetchFailed); !strings.Contains(message, "only a picture") {
		t.Errorf("message: %s", message)
	}
}

func TestADeadlineIsTheDayThatIsWritten(t *testing.T) {
	seoul, now := time.FixedZone("KST", 9*3600), time.Date(2030, 12, 30, 3, 0, 0, 0, time.UTC)
	for text, day := range map[string]string{
		"2031-01-31T23:59:00-08:00":           "2031-01-31",
		"2031-01-31T23:59:00Z":                "2031-01-31",
		"2031-01-31 23:59 -08:00":             "2031-01-31",
		"January 31, 2031 at 11:59 PM PST":    "2031-01-31",
		"31 January 2031, 5pm GMT":            "2031-01-31",
		"2031.01.31 (금) 24:00":                "2031-01-31",
		"2031년 1월 31일 오후 6시까지":                "2031-01-31",
		"12월 9일":                              "2030-12-09",
		"1월 9일":                               "2031-01-09",
		"~ 12/9":                              "2030-12-09",
		"12월 1일 ~ 12월 9일 18:00":               "2030-12-09",
		"2030.12.01 10:00 ~ 2031.01.05 17:00": "2031-01-05",
		"2030.12.01 ~ 채용시":                    "",
		"2030.12.01 ~":                        "",
	} {
		if got := readDeadline(text, true, seoul, now); got.IsSet() != (day != "") || day != "" && got.Text != day {
			t.Errorf("%s: got %+v, want %q", text, got, day)
		}
	}
}
