package outline

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var koreanForms = sync.OnceValue(func() (forms struct{ preferred, required, legalForm, legalName, institution, level, count, nameColumn *regexp.Regexp }) {
	forms.nameColumn = regexp.MustCompile(`(?:분야|부문|직종|직무|직군|포지션|부서|파트)명?(?:및?(?:모집|채용)?인원)?$`)
	forms.preferred = regexp.MustCompile(`\S.*우대(?:함|합니다)?[).! ]*$`)
	forms.required = regexp.MustCompile(`(?:(?:소지|가능|경험|경력|보유|전공|졸업|예정|이수|능통|능숙|숙련)자|[는신한운] ?분|[는한] 자|\S ?\(?필수)[).! ]*$`)
	const form = `㈜|\((?:주|유|재|사|의|학)\)|주식회사|유한(?:책임)?회사|(?:재단|사단|의료|학교|사회복지|법무|회계|세무|노무|특허)법인`
	const name = `[\p{L}\d&.]+`
	forms.legalForm = regexp.MustCompile(form)
	forms.legalName = regexp.MustCompile(name + `(?:` + form + `)|(?:` + form + `) ?` + name + `|` + name + ` (?:` + form + `)$`)
	forms.institution = regexp.MustCompile(`^\S{2,}(?:병원|의원|치과|요양원|학교|공사|공단|재단|협회|조합|은행|진흥원|개발원|연구소|복지관|어린이집|유치원|[시군구도]청|교육청|산학협력단)$`)
	forms.level = regexp.MustCompile(`^(?:신입|경력직?|무관|정규직|계약직|및|또는|\d)*$`)
	forms.count = regexp.MustCompile(`\s*(?:[(\[]\s*(?:각\s*)?[\dO○〇ㅇ~]+\s*명\s*[)\]]|\s[\dO○〇ㅇ]+\s*명$)`)
	return forms
})

// asks returns Requirements or Preferred for a Korean line whose ending describes the applicant, as in "운전면허 소지자".
func asks(text string) Kind {
	if !hasAny(text, "자", "분", "필수", "우대") || length(text) > maxFact {
		return ""
	}
	switch forms := koreanForms(); {
	case forms.preferred.MatchString(text) && isPhrase(text):
		return Preferred
	case forms.required.MatchString(text):
		return Requirements
	}
	return ""
}

// isPartlyPreferred reports whether an item that ends in 우대 says more before that, which may be required.
func isPartlyPreferred(item string) bool {
	item = strings.TrimSuffix(strings.ReplaceAll(item, " ", ""), "(우대)")
	return strings.ContainsAny(item, ",/:") || strings.HasSuffix(item, "우대)") || hasAny(item, "필수", "이상", "무관")
}

// IsOrganisation reports whether a Korean name is by its form that of a company or an institution.
func IsOrganisation(name string) bool {
	all := strings.Fields(name)
	return len(all) > 0 && len(all) <= 4 && !Recruits(name) && (koreanForms().legalForm.MatchString(name) || koreanForms().institution.MatchString(all[len(all)-1]))
}

// BareName returns a company's name without its legal form, such as ㈜.
func BareName(name string) string {
	return strings.TrimSpace(koreanForms().legalForm.ReplaceAllString(name, ""))
}

// CompanyInTitle returns the employer that a Korean title names: by its legal form, in brackets,
// or as a first word that the text goes on to speak of.
func CompanyInTitle(title string, lines []Line) string {
	said := func(phrases ...string) bool {
		return slices.ContainsFunc(lines, func(line Line) bool { return hasAny(line.Text, phrases...) && !strings.Contains(line.Text, title) })
	}
	if name, _, found := strings.Cut(title, "]"); found && strings.HasPrefix(name, "[") {
		name = strings.TrimSpace(name[1:])
		if length(name) >= 2 && !isTag(name) && !HasRole(name) && (IsOrganisation(name) || said(name)) {
			return name
		}
	}
	if name := koreanForms().legalName.FindString(title); name != "" {
		return trimParticle(name)
	}
	if !Recruits(title) && !HasRole(title) {
		return ""
	}
	for i, word := range strings.Fields(title) {
		word = trimParticle(strings.Trim(word, ",:"))
		// "종합병원" and "요양병원" are kinds of employer, and name none.
		named := koreanForms().institution.MatchString(word) && !slices.Contains(strings.Fields("종합병원 요양병원 대학병원 한방병원 동물병원 초등학교 고등학교 전기공사"), word)
		subject := i == 0 && length(word) >= 2 && !HasRole(word) && !isTag(word) && slices.ContainsFunc(lines, func(line Line) bool { return IsSubject(word, line) })
		if i < 3 && !strings.ContainsAny(word, "[]()") && (named || subject) {
			return word
		}
	}
	return ""
}

// IsSubject reports whether a line opens with the name as its subject, as an employer's introduction does.
func IsSubject(name string, line Line) bool {
	rest, found := strings.CutPrefix(strings.TrimPrefix(BareName(line.Text), "저희 "), name)
	return found && slices.ContainsFunc([]string{"은 ", "는 ", "에서 ", "에서는 "}, func(particle string) bool { return strings.HasPrefix(rest, particle) })
}

// IntroducedCompany returns a name with a legal form that a line opens with as its subject: "㈜물결해운은 …".
func IntroducedCompany(lines []Line) string {
	for _, line := range lines {
		if KindOf(line).Core() {
			break
		}
		found := koreanForms().legalName.FindString(line.Text)
		name := strings.TrimSuffix(strings.TrimSuffix(trimParticle(found), "은"), "는")
		if found != "" && IsSubject(BareName(name), line) {
			return name
		}
	}
	return ""
}

func trimParticle(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(name, "에서는"), "에서")
}

// isTag reports whether bracketed words describe the job and do not name the employer.
func isTag(text string) bool {
	if koreanForms().legalForm.MatchString(text) {
		return false
	}
	places := strings.Fields("서울 경기 인천 부산 대구 대전 광주 울산 세종 강원 충북 충남 전북 전남 경북 경남 제주 판교 강남 분당 수원 성남 여의도 가산 구로 마곡 본사")
	return strings.Contains(text, "/") || slices.ContainsFunc(words(text), func(word string) bool { return slices.Contains(places, word) }) ||
		len(NamedSkills(text)) > 0 || hasAny(strings.ToLower(text), "신입", "경력", "정규", "계약", "채용", "모집", "공고", "급구", "재택", "병역", "근무", "remote", "hybrid", "contract", "hiring")
}

// Column is what a table's heading says of the cells under it.
type Column struct {
	Kind Kind
	// Names is set when they name the job, or a part of its name such as its team.
	Names bool
	// Vague is set for a heading that tables of anything have, such as 구분.
	Vague bool
}

// ReadColumn reads a table's heading.
func ReadColumn(text string) Column {
	before, _, _ := strings.Cut(text, "(")
	switch folded := cmp.Or(Fold(before), Fold(text)); {
	case slices.Contains(strings.Fields("구분 분류 모집구분"), folded):
		return Column{Kind: Title, Names: true, Vague: true}
	case slices.Contains(strings.Fields("직렬 팀 팀명 소속 조직 본부 사업부 직무구분"), folded):
		return Column{Kind: Title, Names: true}
	}
	kind := KindOf(Line{Text: text, Rank: Bold})
	if !kind.Core() && koreanForms().nameColumn.MatchString(Fold(before)) {
		kind = Title
	}
	return Column{Kind: kind, Names: kind == Title}
}

// PositionName returns a cell's text as a job's name, without its number of openings.
// It is "" for a cell that names no job: a heading, a level such as 신입, or 공통.
func PositionName(text string) string {
	text, _ = Unbullet(strings.TrimSpace(koreanForms().count.ReplaceAllString(text, "")))
	folded := Fold(text)
	if koreanForms().level.MatchString(folded) || strings.HasPrefix(folded, "공통") || strings.HasSuffix(folded, "공통") || lookUp(text).kind != "" {
		return ""
	}
	return text
}
