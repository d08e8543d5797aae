package outline

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

// roles are nouns that name a job. One that ends in - is the start of a word.
//
//nolint:misspell // not all of them are English
const roles = `engineer developer programmer architect designer manager director analyst scientist researcher specialist
consultant coordinator administrator assistant associate officer executive lead head intern trainee apprentice technician
operator representative agent advisor adviser accountant auditor controller recruiter marketer writer editor producer
strategist planner buyer supervisor nurse physician doctor therapist pharmacist teacher tutor instructor professor lecturer
driver mechanic electrician welder chef cook baker barista cashier clerk receptionist secretary worker cleaner counsel
attorney lawyer paralegal president owner tester sre devops cto cfo vp pm fellow postdoc artist partner expert generalist
ingenier- ingénieur- ingenieur- ingegner- engenheir- desarrollador- desenvolvedor- développeu- sviluppat- entwickler-
programador- programátor- vývojář- técnic- tècnic- tecnico technicien- coordinador- administrativ- administratiu vendedor-
responsable responsabile auxiliar- ayudante operari- dependient- monitor gerente analista consultor- jefe chargé- conseill-
addett- impiegat- mitarbeiter- leiter- berater- referent- praktik- werkstudent- stagiaire becari- medewerker- specialista`

// Korean, Japanese and German join a role's noun to the word before it.
const joinedRoles = `개발자 엔지니어 디자이너 기획자 매니저 마케터 분석가 연구원 담당자 관리자 전문가 컨설턴트 아키텍트 프로그래머 사이언티스트
리드 팀장 인턴 사원 직원 간호사 강사 교사 상담원 운영자 에디터 오너 사무원 조교 경력직 정규직 계약직 생산직 사무직 영업직 기술직 연구직 행정직
조무사 보호사 복지사 치료사 영양사 조리사 조리원 상담사 설계사 정비사 운전원 경비원 미화원 조사원 보조원 판매원 관리원 근로자 퍼블리셔 코디네이터 エンジニア 工程师 entwickler mitarbeiter leiter`

var roleWords = sync.OnceValue(func() (list struct{ whole, starts, joined []string }) {
	for word := range strings.FieldsSeq(roles) {
		if start, found := strings.CutSuffix(word, "-"); found {
			list.starts = append(list.starts, start)
		} else {
			list.whole = append(list.whole, word)
		}
	}
	list.joined = strings.Fields(joinedRoles)
	return list
})

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func isRole(word string) bool {
	list := roleWords()
	return slices.Contains(list.whole, word) || hasAny(word, list.joined...) ||
		slices.ContainsFunc(list.starts, func(start string) bool { return strings.HasPrefix(word, start) })
}

// HasRole reports whether the text names a job, as "Senior Data Engineer" does.
func HasRole(text string) bool {
	return slices.ContainsFunc(words(text), isRole) || hasAny(strings.ToLower(text), "m/w", "w/m", "m/f", "f/m", "h/f")
}

func endsInRole(text string) bool {
	all := words(text)
	return len(all) > 0 && isRole(all[len(all)-1])
}

// NamesOtherPage reports whether a title is that of a list, a login, an article or a page about the site.
func NamesOtherPage(title string) bool {
	text := " " + strings.Join(words(title), " ") + " "
	if hasAny(text, " jobs ", " vacancies ", " openings ", " open positions ", " open roles ", " search results ", " how to ", " what is ",
		" what does ", " interview questions ", " job description template ", " salaries ", " not found ", " sign in ", " log in ",
		" privacy policy ", " terms of ", " ofertas ", " empleos ", " stellenangebote ", " offres ", "검색 결과", "검색결과", " 목록 ", "로그인", "처리방침", "이용약관", "하는 법", "되는 법", " 후기 ") {
		return true
	}
	return !HasRole(title) && !Recruits(title) && hasAny(text, " about ", " careers ", " login ", " sign up ", " search ", " faq ", " blog ", " news ", " pricing ", " contact ",
		" life at ", " join us ", " join our team ", " work with us ", " guide ", " tips ", " 소개 ", "회사소개", "채용정보", "채용 정보", "회원가입", "인재상", "게시판")
}

// offersNoJob reports whether a Korean title calls for applicants to something other than a job.
// Such notices have the headings of a posting: who may apply, how, and by when.
func offersNoJob(title string) bool {
	text := Fold(title)
	return hasAny(text, "채용설명회", "박람회") && !HasRole(title) || !HasRole(title) && !strings.Contains(text, "채용") &&
		hasAny(text, "장학", "교육생", "수강생", "훈련생", "신입생", "편입생", "입학", "참가자", "참여자", "참여기업", "참가기업", "공모전", "경진대회",
			"서포터즈", "봉사자", "체험단", "입찰", "입주", "설명회", "특강", "지원사업")
}

// cues are things that postings say, each in several languages. A cue counts once, however often it is said.
const cues = `years of|years' |years experience|+ years|experience in|experience with|년 이상|경력|경험|experiencia|experiència|esperienza|expérience|erfahrung|zkušenost|experiência|ervaring|経験
we are looking|we're looking|we’re looking|is looking for|seeking|we are hiring|we're hiring|찾습니다|찾고 있|모십니다|모집|buscamos|busquem|cerquem|cerchiamo|ricerca|recherch|suchen|hledáme|procuramos|zoeken|募集
you will|you'll|you’ll|responsible for|담당|업무|funciones|funcions|tareas|responsabil|aufgaben|budeš|budete|業務
degree|bachelor|diploma|학력|학사|졸업|전공|titulaci|formación|formació|estudis|laurea|diplôme|studium|ausbildung|vzdělání
full-time|full time|part-time|part time|permanent|internship|정규직|계약직|근무|jornada|contrato|contracte|contratto|vollzeit|teilzeit|temps plein|úvazek|勤務
salary|compensation|per hour|연봉|급여|시급|월급|salari|retribu|salaire|rémunération|gehalt|vergütung|mzda|給与
apply|applicant|candidate|resume|your cv|지원서|지원자|이력서|접수|면접|candidat|inscri|postul|bewerb|životopis|sollicit|応募
knowledge of|ability to|proficien|familiar|communication skills|능력|역량|우대|가능한 분|가능자|conocimiento|coneixement|conoscenza|connaissance|kenntnisse|znalost|conhecimento
this role|this position|the role|포지션|직무|puesto|vacante|lloc de treball|posizione|le poste|die stelle|pozic|vaga`

// Evidence is what speaks for a text being one job posting.
type Evidence struct {
	Core     int // kinds of heading that describe a job, with text under them
	headings int // other kinds that postings have
	cues     int
	role     bool
	other    bool
	repeats  bool
	long     bool
	// unrelated is set for Korean text that never speaks of work, or that reports as the news does.
	unrelated bool
}

// longText is more characters than most postings have. Any text that long holds some of their words by chance.
const longText = 12_000

// Weigh gathers the evidence of a title and a body.
func Weigh(title string, lines []Line) Evidence {
	e := Evidence{role: HasRole(title) || Recruits(title), other: NamesOtherPage(title), long: Chars(lines) > longText}
	seen := map[Kind]int{}
	for _, s := range sections(lines) {
		if len(s.lines) == 0 || s.kind == Other || s.kind == Elsewhere || s.kind == Intro || s.kind == Title || s.kind == Company {
			continue
		}
		seen[s.kind]++
		switch {
		case seen[s.kind] > 1:
			e.repeats = e.repeats || s.kind.Fact() && seen[s.kind] > 4
		case s.kind.Core():
			e.Core++
		default:
			e.headings++
		}
	}
	text := strings.ToLower(Join(lines))
	for cue := range strings.SplitSeq(cues, "\n") {
		if hasAny(text, strings.Split(cue, "|")...) {
			e.cues++
		}
	}
	titles := 0
	for _, line := range lines {
		if length(line.Text) <= 70 && !isSentence(line.Text) && HasRole(line.Text) {
			titles++
		}
	}
	several := len(positions(lines)) > 0
	e.repeats = !several && (e.repeats || titles >= 6 && titles*8 > len(lines))
	e.role = e.role || several && e.Core > 0
	if Korean(lines) {
		reports := strings.Count(text, "다.") - strings.Count(text, "니다.")
		e.unrelated = offersNoJob(title) && seen[Responsibilities]+seen[Employment]+seen[Salary] == 0 || e.Core == 0 && reports >= 3 && reports > strings.Count(text, "니다") ||
			!hasAny(Fold(title+text), "채용", "근무", "급여", "연봉", "임금", "시급", "경력", "입사", "고용", "업무", "직무", "경험")
	}
	return e
}

// Unrelated reports whether the text is plainly about something else, whatever headings it has.
func (e Evidence) Unrelated() bool { return e.unrelated }

// IsPlain reports whether the text is so plainly a posting that its length does not matter.
func (e Evidence) IsPlain() bool {
	return !e.other && !e.unrelated && !e.repeats && (e.Core >= 2 && (e.role || e.cues >= 2) || e.Core == 1 && e.headings >= 2 && e.cues >= 3)
}

// IsPosting gives the verdict. hints counts signs from outside the text, such as an Apply button.
func (e Evidence) IsPosting(hints int) bool {
	points := 2*e.Core + min(e.headings, 2) + e.cues + hints
	if e.role {
		points += 2
	}
	switch {
	case e.unrelated:
		return false
	case e.Core >= 2 && e.other:
		return points >= 10 && !e.repeats
	case e.Core >= 2 && e.long && !e.role:
		return points >= 10
	case e.Core >= 2:
		return points >= 5
	case e.other, e.repeats:
		return false
	case e.long:
		return points >= 12
	case e.Core == 1, e.role && e.headings > 0:
		return points >= 5
	case e.role:
		return points >= 6
	}
	return points >= 7
}
