// Package match sets a profile against a posting's requirements. It is pure.
// Whatever it says is made of their own words, so it cannot claim what the profile does not.
package match

import (
	"fmt"
	"slices"
	"strings"

	"sujip/internal/posting/outline"
)

// None stands for the experience of a requirement that nothing meets.
const None = -1

// maxExperience is the characters of an experience that a match repeats, as one may meet every requirement.
const maxExperience = 1000

// Experiences splits a profile: by paragraph if it has blank lines, and otherwise by line. A bullet always starts one.
func Experiences(profile string) []string {
	lines := outline.Lines(profile)
	paragraphs := slices.ContainsFunc(lines, func(line outline.Line) bool { return line.Gap })
	var all [][]string
	inItem := false
	for _, line := range lines {
		text, bulleted := outline.Unbullet(line.Text)
		switch {
		case outline.Fold(text) == "": // a rule, or a bare bullet
		case len(all) > 0 && !line.Gap && !bulleted && (paragraphs || inItem && line.Indented):
			all[len(all)-1] = append(all[len(all)-1], text)
		default:
			all, inItem = append(all, []string{text}), bulleted
		}
	}
	experiences := make([]string, len(all))
	for i, parts := range all {
		experiences[i] = strings.Join(parts, " ")
	}
	return experiences
}

// Strategy sets a profile against a posting's requirements. Each requirement is a match or a gap.
type Strategy struct {
	Summary string   `json:"summary"`
	Matches []Match  `json:"matches"`
	Gaps    []string `json:"gaps"`
}

// Match is a requirement and the experience that meets it, both in their own words.
type Match struct {
	Requirement string `json:"requirement"`
	Experience  string `json:"experience"`
}

// NewStrategy writes up a pairing, which gives each requirement the index of its experience, or None.
func NewStrategy(requirements, experiences []string, pairing []int, korean bool) *Strategy {
	s := &Strategy{Matches: []Match{}, Gaps: []string{}}
	uses := map[int]int{}
	lead := None
	for i, requirement := range requirements {
		met := pairing[i]
		if met == None {
			s.Gaps = append(s.Gaps, requirement)
			continue
		}
		s.Matches = append(s.Matches, Match{Requirement: requirement, Experience: clip(experiences[met], maxExperience)})
		if uses[met]++; uses[met] > uses[lead] {
			lead = met
		}
	}
	say := func(english, inKorean string, args ...any) {
		if korean {
			english = inKorean
		}
		s.Summary = strings.TrimSpace(s.Summary + " " + fmt.Sprintf(english, args...))
	}
	if len(requirements) == 0 {
		say("No requirements were found in the posting, so there is nothing to set the profile against.", "공고에서 자격요건을 찾지 못해 프로필과 비교할 수 없습니다.")
		return s
	}
	say("Requirements that the profile speaks to: %d of %d.", "자격요건 %[2]d개 중 %[1]d개가 프로필의 경험과 연결됩니다.", len(s.Matches), len(requirements))
	if lead != None {
		say("Lead with %s.", "%s 경험을 가장 먼저 내세우세요.", quote(experiences[lead]))
	}
	if len(s.Gaps) > 0 {
		say("Prepare an answer for what it does not show, starting with %s.", "프로필에 없는 요건은 %s부터 답변을 준비하세요.", quote(s.Gaps[0]))
	}
	return s
}

func quote(text string) string { return "“" + clip(strings.TrimSuffix(text, "."), 120) + "”" }

func clip(text string, most int) string {
	for i := range text {
		if most--; most < 0 {
			return text[:i] + "…"
		}
	}
	return text
}
