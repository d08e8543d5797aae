package posting

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"sujip/internal/config"
	"sujip/internal/testkit"
)

var englishText = "Routing Engineer\n\n" + englishProse + `

Responsibilities
- Build the routing service

Requirements
- Four years of Python
- Experience with PostgreSQL
`

func TestPastedTextHoweverItWasTyped(t *testing.T) {
	clean := koreanText("서버 개발자", "항로 API 개발")
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"clean":             clean,
		"BOM and CRLF":      "\ufeff" + swap("\n", "\r\n"),
		"CR":                swap("\n", "\r"),
		"decomposed":        norm.NFD.String(clean),
		"no-break spaces":   swap(" ", "\u00a0"),
		"no blank lines":    swap("\n\n", "\n"),
		"all blank lines":   swap("\n", "\n\n"),
		"indented":          "\n \n\t" + swap("\n", "  \n\t"),
		"no bullets":        swap("- ", ""),
		"other bullets":     swap("- ", "ㆍ"),
		"bracketed":         swap("담당 업무", "[담당업무]", "지원 자격", "【자격요건】", "우대 사항", "<우대사항>"),
		"Markdown":          "# " + swap("담당 업무", "## 담당 업무", "지원 자격", "**지원 자격:**", "우대 사항", "### 우대 사항", "- ", "* "),
		"numbered":          swap("담당 업무", "1. 담당 업무", "지원 자격", "2) 지원 자격", "우대 사항", "Ⅲ. 우대 사항"),
		"emoji":             swap("담당 업무", "🚀 이런 일을 해요", "지원 자격", "✅ 이런 분을 찾아요", "우대 사항", "✨ 이런 분이면 더 좋아요!"),
		"in both languages": swap("담당 업무", "주요업무 (Responsibilities)", "지원 자격", "자격요건 Requirements", "우대 사항", "Preferred / 우대사항"),
	} {
		t.Run(name, func(t *testing.T) {
			want{
				"method": "paste", "source_url": "", "title": "서버 개발자", "responsibilities": "항로 API 개발 | 장애 대응",
				"requirements": "Python 개발 경력 4년 이상 | Redis 운영 경험", "preferred": "선박 면허",
			}.check(t, register(t, newService(t, Options{}), pasted(text)))
		})
	}
}

func TestPastedFields(t *testing.T) {
	for more, w := range map[string]want{
		"Company: Tidewater\nLocation: Busan (hybrid)\nJob type: Full-time\nSalary: $90,000\nApply by: March 31, 2031": {
			"company": "Tidewater", "location": "Busan (hybrid)", "employment_type": "Full-time", "salary": "$90,000", "deadline": "2031-03-31",
			"requirements": "Four years of Python | Experience with PostgreSQL",
		},
		"Preferred qualifications\n- A licence for boats\n  of up to 24 metres":     {"preferred": "A licence for boats of up to 24 metres"},
		"Tech stack\nGo, Kafka (MSK, self-hosted), CI/CD":                           {"skills": "Go | Kafka (MSK, self-hosted) | CI/CD"},
		"Interview process\nCall -> Pairing -> Offer":                               {"hiring_process": "Call | Pairing | Offer"},
		"About Tidewater\nWe run nine ferries.":                                     {"company": "Tidewater", "company_intro": "We run nine ferries."},
		"Perks & benefits\n- Free crossings\n\nEqual opportunity\nAll are welcome.": {"benefits": "Free crossings"},
		"마감일: 상시채용":                                                                 {"deadline": "", "warnings": ""},
		"접수기간: 2019. 12. 20. ~ 1. 10.":                                              {"deadline": "2020-01-10"},
		"접수기간: 2031-03-31 09:00 ~ 18:00":                                            {"deadline": "2031-03-31"},
		"접수기간: 2031년 3월 1일부터 2031년 3월 31일까지":                                        {"deadline": "2031-03-31"},
		"Deadline: 03/04/2031":                                                      {"deadline": "", "warnings": `the deadline "03/04/2031" is not one clear date`},
	} {
		t.Run(more, func(t *testing.T) { w.check(t, register(t, newService(t, Options{}), pasted(englishText+"\n"+more))) })
	}
}

func TestPastedLimitsCountCharacters(t *testing.T) {
	sized := func(chars int) string {
		const start = "서버 개발자\n담당 업무\n- 항로 API 개발\n지원 자격\n- Python 경력 4년 이상\n"
		return start + strings.Repeat("가", chars-utf8.RuneCountInString(start))
	}
	s := newService(t, Options{})
	register(t, s, pasted(sized(500)))
	register(t, s, pasted(sized(MaxText)))
	for _, text := range []string{sized(499), sized(499) + "\n  \n", strings.ReplaceAll(sized(499), "\n", "\r\n"), norm.NFD.String(sized(499)), sized(MaxText + 1), " \n"} {
		refusal(t, s, pasted(text), InvalidArguments)
	}
	refusal(t, s, Request{Text: sized(499), Pick: 1}, InvalidArguments)
	refusal(t, s, Request{Text: sized(500), Profile: sized(MaxText + 1)}, InvalidArguments)
	refusal(t, s, Request{Text: sized(500), Profile: strings.Repeat("Wrote Go\n", 501)}, InvalidArguments)
	refusal(t, s, pasted("Our history\n"+englishProse), NotAPosting)
	register(t, newService(t, Options{Config: config.Postings{MinChars: 100}}), pasted(sized(100)))
}

func candidates(t *testing.T, s *Service, r Request) []Candidate {
	t.Helper()
	result, err := s.Register(t.Context(), r)
	if err != nil || result.Posting != nil {
		t.Fatalf("got %+v, %v; want candidates", result, err)
	}
	return result.Candidates
}

func titles(all []Candidate) string {
	var list []string
	for _, c := range all {
		list = append(list, c.Title)
	}
	return strings.Join(list, " | ")
}

func TestSplitting(t *testing.T) {
	notice := "물결해운 상반기 채용\n\n" + koreanProse + "\n\n1. 서버 개발자\n담당 업무\n- 항로 API 개발\n지원 자격\n- Python 경험\n\n" +
		"2. 데이터 분석가\n담당 업무\n- 수요 예측\n지원 자격\n- SQL 경험\n\n전형 절차\n서류 > 면접\n"
	short := "\nPort Analyst\n\nResponsibilities\n- Forecast demand\n\nRequirements\n- SQL\n"
	section := func(title, task string) string {
		return "<h2>" + title + "</h2><h3>Duties</h3><ul><li>" + task + "</li></ul><h3>Requirements</h3><ul><li>SQL</li></ul>"
	}
	for name, c := range map[string]struct {
		request Request
		titles  string
		second  want
	}{
		"one after another": {
			pasted(koreanText("서버 개발자", "항로 API 개발") + koreanText("데이터 분석가", "수요 예측") + koreanText("프로덕트 디자이너", "앱 설계")),
			"서버 개발자 | 데이터 분석가 | 프로덕트 디자이너", want{"responsibilities": "수요 예측 | 장애 대응", "body-": "항로 API | 앱 설계"},
		},
		"titles that name no role": {pasted(koreanText("항로 플랫폼", "항로 API 개발") + koreanText("데이터 플랫폼", "수요 예측")), "항로 플랫폼 | 데이터 플랫폼", want{"body-": "항로 API"}},
		"one notice, with parts for all": {
			pasted(notice), "서버 개발자 | 데이터 분석가", want{"requirements": "SQL 경험", "hiring_process": "서류 | 면접", "body+": "시간표를 관리합니다"},
		},
		"one that is under the minimum": {pasted(englishText + short), "Routing Engineer | Port Analyst", want{"requirements": "SQL"}},
		"on a page": {
			saved(webPage("", "<main><h1>Join Tidewater</h1><p>"+englishProse+"</p>"+section("Routing Engineer", "Plan routes")+section("Port Analyst", "Forecast demand")+"</main>")),
			"Routing Engineer | Port Analyst", want{"responsibilities": "Forecast demand"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newService(t, Options{})
			all := candidates(t, s, c.request)
			if titles(all) != c.titles {
				t.Fatalf("titles: %s", titles(all))
			}
			for _, candidate := range all {
				if !strings.HasPrefix(candidate.Body, candidate.Title+"\n") {
					t.Errorf("the body of %q starts %.40q", candidate.Title, candidate.Body)
				}
			}
			c.second["title"] = all[1].Title
			c.second.check(t, register(t, s, pasted(all[1].Body)))
			c.request.Pick = 2
			c.second.check(t, register(t, s, c.request))
			c.request.Pick = len(all) + 1
			refusal(t, s, c.request, InvalidArguments)
		})
	}
}

func TestOnePostingIsNotSplit(t *testing.T) {
	for name, more := range map[string]string{
		"a second list of requirements": "\nTechnical requirements\n- Linux\n",
		"its headings again":            "\nResponsibilities\n- Write runbooks\n\nRequirements\n- Patience\n",
		"a colleague's title":           "\nYou report to\nEngineering Manager\n\nBenefits\n- Free crossings\n",
	} {
		t.Run(name, func(t *testing.T) {
			want{"title": "Routing Engineer"}.check(t, register(t, newService(t, Options{}), pasted(englishText+more)))
		})
	}
}

// Whatever order its lines come in, a text's candidates can each be picked, and sent back.
func TestEveryCandidateCanBeRegistered(t *testing.T) {
	testkit.Slow(t)
	lines := strings.Split(koreanText("서버 개발자", "항로 API 개발")+koreanText("데이터 분석가", "수요 예측")+englishText+"포지션\n전형 절차\n근무지: 부산\n[ ]\n**\n1.", "\n")
	s, random, split := newService(t, Options{}), rand.New(rand.NewPCG(1, 2)), 0
	for range 150 {
		mixed := slices.Clone(lines)
		for range 4 {
			mixed = slices.Insert(mixed, random.IntN(len(mixed)), lines[random.IntN(len(lines))])
		}
		request := pasted(strings.Join(mixed, "\n"))
		result, err := s.Register(t.Context(), request)
		if err != nil {
			t.Fatalf("%v:\n%s", err, request.Text)
		}
		for i, candidate := range result.Candidates {
			split++
			request.Pick = i + 1
			again, err := s.Register(t.Context(), pasted(candidate.Body))
			if picked := register(t, s, request); err != nil || again.Posting == nil || picked.Body != candidate.Body || picked.Title == "" || again.Posting.Title != picked.Title {
				t.Fatalf("picked %q, sent back %+v, %v:\n%s", picked.Title, again, err, candidate.Body)
			}
		}
	}
	if split == 0 {
		t.Error("no text was split")
	}
}
