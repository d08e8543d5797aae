package outline

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const maxTitle = 150 // characters

// PastedTitle returns the title of text that has no markup: its first line, unless that is a heading or prose.
func PastedTitle(lines []Line, labelled string) string {
	if len(lines) == 0 {
		return ""
	}
	h := readHeading(lines[0])
	first := undecorate(lines[0].Text)
	if h.kind == "" && length(first) <= maxTitle && Fold(first) != "" && !strings.HasPrefix(first, "http") {
		return first
	}
	if labelled != "" {
		return labelled
	}
	if i := slices.IndexFunc(lines, func(line Line) bool { return couldBeTitle(line) && HasRole(line.Text) }); i >= 0 {
		return undecorate(lines[i].Text)
	}
	for _, line := range lines {
		if !IsHeading(line) && Fold(line.Text) != "" && !strings.HasPrefix(line.Text, "http") {
			text := []rune(Value(line))
			return string(text[:min(len(text), maxTitle)])
		}
	}
	return first
}

// undecorate takes Markdown, a bullet and enclosing brackets off a title. "[Larkfield] Designer" stays whole.
func undecorate(text string) string {
	text = strings.Trim(strings.TrimLeft(text, "#"), "*= ")
	text, _ = Unbullet(text)
	for _, pair := range [][2]string{{"[", "]"}, {"【", "】"}, {"<", ">"}} {
		inner, found := strings.CutPrefix(text, pair[0])
		if found && inner != "" && strings.Index(inner, pair[1]) == len(inner)-len(pair[1]) {
			return strings.TrimSpace(strings.TrimSuffix(inner, pair[1]))
		}
	}
	return text
}

var titleForms = sync.OnceValue(func() (forms struct{ site, filler *regexp.Regexp }) {
	const site = `채용|공고|모집|구인|정보|상세|요강|검색|일자리|찾기|안내|보기|내용|\d`
	forms.site = regexp.MustCompile(`^(?:` + site + `)+$`)
	forms.filler = regexp.MustCompile(site + `|년도?|월|[상하]반기|제\d+[차회]|차|각|부문별?|분야별?|및|신입|경력직?|정규직|계약직|사원|직원|인재|공개|수시|상시|공채|합니다|주식회사`)
	return forms
})

// IsSiteHeading reports whether a title is only what a board calls each of its pages, such as "채용정보 상세".
func IsSiteHeading(title string) bool { return titleForms().site.MatchString(Fold(title)) }

// Recruits reports whether a Korean line reads as the title of a notice: "생산직 사원 모집".
func Recruits(text string) bool {
	for _, word := range words(text) {
		for _, end := range []string{"채용", "모집", "구인", "공채", "초빙", "채용공고", "모집공고", "모십니다", "구합니다", "구함", "채용합니다", "모집합니다"} {
			if strings.HasSuffix(word, end) && lookUp(text).kind == "" && !IsSiteHeading(text) {
				return !hasAny(Fold(text), "채용절차", "채용과정", "채용전형", "채용프로세스", "채용홈페이지", "채용페이지", "채용담당", "채용시", "모집분야", "모집부문", "모집인원", "모집기간")
			}
		}
	}
	return false
}

// NamesWork reports whether Korean words name a job or a kind of work, as "백엔드 개발" does.
func NamesWork(text string) bool {
	all := words(text)
	return len(all) > 0 && (endsInRole(text) || slices.Contains(strings.Fields("개발 영업 기획 마케팅 디자인 회계 경리 인사 총무 생산 관리 운영 상담 담당 사무 보조 설계 연구 지원 업무"), all[len(all)-1]))
}

// NamesNoJob reports whether a Korean title says only that an employer is hiring, as "2031년 경력사원 채용" does.
func NamesNoJob(title, company string) bool {
	rest := strings.Replace(Fold(BareName(title)), Fold(BareName(company)), "", 1)
	return hasHangul(title) && titleForms().filler.ReplaceAllString(rest, "") == ""
}

// WithPosition completes a title that names no job with the notice's only position.
func WithPosition(title, company, position string) string {
	if position == "" || position == title || !NamesNoJob(title, company) || length(title+position) > maxTitle {
		return title
	}
	return title + " - " + position
}
