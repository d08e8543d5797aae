package body

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"sujip/internal/posting/outline"
)

// title returns the job's title and its line. The page's heading and its title tag vouch for each other.
func (p *page) title(s *screen, from, to int, top employerHeading) (title string, at int) {
	heads := make([]string, len(p.titles))
	for i, head := range p.titles {
		heads[i] = outline.Fold(head)
	}
	named := make([]int, len(s.lines))
	for i, span := range s.spans {
		if span.to-span.from > 1 {
			continue
		}
		if hasAny(s.names[i], " job title ", " jobtitle ", " posting title ", " posting headline ", " position title ", " job name ", " vacancy title ") {
			named[span.from] = 4
		} else if hasAny(s.names[i], " title ", " tit ", " subject ", " subtitle ") {
			named[span.from] = max(named[span.from], 1)
		} else if hasAny(s.names[i], " logo ", " company ", " brand ", " corp ") {
			named[span.from] = -4
		}
	}
	firstCore := to
	if i := slices.IndexFunc(s.kinds[from:to], outline.Kind.Core); i >= 0 {
		firstCore = from + i
	}
	at, best := from, 3
	for i, line := range s.lines[:firstCore] {
		if length(line.Text) > 160 || s.kinds[i] != "" && line.Rank != 1 || outline.IsHeading(line) || line.Position != "" || strings.HasSuffix(line.Text, ":") ||
			top.is(line.Text) || firstCore < to && outline.IsSiteHeading(line.Text) {
			continue
		}
		folded, score := outline.Fold(line.Text), named[i]
		if length(folded) < 2 || folded == outline.Fold(p.siteName) {
			continue
		}
		if slices.ContainsFunc(heads, func(head string) bool { return strings.Contains(head, folded) && len(folded)*8 >= len(head) }) {
			score += 3
		}
		switch line.Rank {
		case 1:
			score += 4
		case 2, 3:
			score += 2
		case outline.Plain:
		default:
			score++
		}
		if i > 0 && s.kinds[i-1] == outline.Title && outline.IsHeading(s.lines[i-1]) {
			score += 2
		}
		// A board prints the employer, and under it the title.
		if i > 0 && named[i] > 0 && named[i-1] < 0 && !s.boilerplate[i-1] {
			score += 2
		}
		recruits := outline.Recruits(line.Text)
		if score <= 0 && (!recruits || line.Item || i < from || length(line.Text) > 60 || strings.HasSuffix(line.Text, ".")) {
			continue
		}
		if recruits && score < 1 {
			score++
		}
		if recruits || outline.HasRole(line.Text) {
			score += 3
		}
		if s.boilerplate[i] {
			score -= 3
		}
		if s.linked[i] > 0 {
			score -= 2
		}
		if line.Rank != 1 && outline.NamesOtherPage(line.Text) {
			score -= 2
		}
		// A line in a list of jobs must not lend its name to the list's page.
		if score < 8 && line.Rank != 1 && len(p.h1) > 0 && outline.NamesOtherPage(p.h1[0]) && firstCore == to {
			continue
		}
		if score > best {
			title, at, best = line.Text, i, score
		}
	}
	head := p.titleFromHead()
	if firstCore < to && (outline.IsSiteHeading(head) || head == top.name) {
		head = ""
	}
	if title == "" || best < 7 && !outline.HasRole(title) && outline.HasRole(head) && !outline.NamesOtherPage(title) {
		labelled := outline.Read(s.kept(from, to)).Title
		if under, at := s.titleUnder(top, firstCore); head == "" && under != "" && (labelled == "" || outline.Recruits(under)) {
			return under, at
		}
		if labelled != "" && !outline.HasRole(head) && firstCore < to {
			return labelled, from
		}
		return head, from
	}
	return s.wholeTitle(at, top), at
}

// wholeTitle joins a Korean title that is printed on two lines, of which the first names the job and the second says 채용.
func (s *screen) wholeTitle(at int, top employerHeading) string {
	line := s.lines[at]
	if at == 0 || line.Rank == outline.Plain || !outline.NamesNoJob(line.Text, top.name) {
		return line.Text
	}
	if above := s.lines[at-1]; above.Rank == line.Rank && s.kinds[at-1] == "" && !s.boilerplate[at-1] && !top.is(above.Text) && length(above.Text) <= 50 {
		return above.Text + " " + line.Text
	}
	return line.Text
}

// titleUnder returns the line below an employer's name that is most like a title: one that names a job, or else a heading.
func (s *screen) titleUnder(top employerHeading, to int) (title string, at int) {
	for i := top.at + 1; i < to && top.name != ""; i++ {
		line := s.lines[i]
		if s.boilerplate[i] || s.kinds[i] != "" || line.Link || line.Position != "" || length(line.Text) > 80 || top.is(line.Text) || outline.IsSiteHeading(line.Text) {
			continue
		}
		if outline.HasRole(line.Text) || outline.Recruits(line.Text) || outline.NamesWork(line.Text) {
			return line.Text, i
		}
		if title == "" && line.Rank != outline.Plain {
			title, at = line.Text, i
		}
	}
	return title, at
}

var headSeparator = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\s+(?:[-|–—·•»>@/]|::?|at)\s+|\s*[|｜]\s*`) })

// titleFromHead takes the job out of a title tag such as "Larkfield - Designer | Careers".
func (p *page) titleFromHead() string {
	for _, head := range p.titles {
		for _, part := range headSeparator().Split(head, -1) {
			if outline.HasRole(part) || outline.Recruits(part) {
				return part
			}
		}
	}
	return headSeparator().Split(p.headTitle(), 2)[0]
}
