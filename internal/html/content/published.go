package content

import (
	"cmp"
	"regexp"
	"slices"
	"sync"
	"time"

	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
	"sujip/internal/model"
	"sujip/internal/value"
)

// Published returns the date of publication as the page writes it, or "".
func Published(doc *dom.Document) string {
	d := declarations(doc.Root)
	return published(d, func() *selection { return anchoredSelection(doc.Root, d) })
}

// published asks for the whole page only if it declares no date.
func published(d *declared, whole func() *selection) string {
	dates := append(d.metas("article:published_time", "og:article:published_time", "og:published_time"), d.linkedTexts("datePublished")...)
	dates = append(dates, d.linkedTexts("datePosted")...)
	dates = append(dates, d.metas("datepublished", "article:published", "pubdate", "publishdate", "publish_date", "publish-date",
		"citation_publication_date", "dc.date.issued", "dcterms.issued", "dc.date", "dcterms.created", "og:regdate", "date")...)
	for _, date := range dates {
		if isDate(date) {
			return date
		}
	}
	// A declared date that cannot be read is still given, so that it is reported and not passed over.
	return cmp.Or(whole().withoutFrame().shownDate(), append(dates, "")[0])
}

// firstYear rules out the zero times that systems write where they have no date.
const firstYear = "1971"

// isDate reports whether text can be read as a date, given a locale. Which day it is does not matter here.
func isDate(text string) bool {
	now := time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)
	v := value.Read(model.Date, text, value.Context{Locale: "en-US", Now: now})
	return v.IsSet() && v.Text >= firstYear
}

type datePatterns struct{ date, published, other *regexp.Regexp }

var patterns = sync.OnceValue(func() datePatterns {
	const (
		month = `(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?`
		day   = `(?:19|20)\d\d ?[-./년年] ?\d\d? ?[-./월月] ?\d\d?(?: ?[일日]|\.)?(?: ?\([^)]{1,3}\))?|` +
			month + ` \d\d?(?:st|nd|rd|th)?,? \d{4}|\d\d?(?:st|nd|rd|th|\.)? ` + month + `,? \d{4}|\d\d?[./]\d\d?[./](?:\d{4}|\d\d)\b|\d\d-\d\d-\d\d\b`
		clock = `(?:,? (?:at )?(?:오[전후] ?)?\d\d?:\d\d(?::\d\d)?(?: ?[ap]\.?m\b\.?)?(?: (?-i:[A-Z]{1,3}T|UTC)\b| ?[+-]\d\d:?\d\d\b)?)?`
	)
	return datePatterns{
		date:      regexp.MustCompile(`(?i)\b(?:` + day + `)` + clock),
		published: regexp.MustCompile(`(?i)(published|posted|^date|입력|등록|작성|게시|발행|승인|송고|날짜|公開|投稿|发布)(일시|일자|시간|일|日| on| at)?[\s:：|\[\](]*$`),
		other:     regexp.MustCompile(`(?i)(updated?|modified|edited|reviewed|joined|until|deadline|수정|업데이트|마감|기간|기한|일시|更新)(일시|일자|일|日| on| at)?[\s:：|\[\](]*$`),
	}
})

// shownDate finds the date that the page shows to readers: one labelled as the date of publication,
// or else one in the byline. A date that the text merely mentions is not taken.
func (s *selection) shownDate() string {
	for i := 1; i < len(s.boxes); i++ {
		if b := &s.boxes[i]; b.dropped {
			i = b.end - 1
		} else if attr(b.node, "itemprop") == "datePublished" && b.size < 2*sentence {
			return cmp.Or(dom.Attr(b.node, "datetime"), dom.Attr(b.node, "content"), s.write(b.from, b.to))
		}
	}
	s.classify()
	if s.kind == listing {
		return ""
	}
	top, first, last := s.bylineLines()
	above, below, previous := "", "", ""
	for i, ln := range s.lines {
		if ln.size > 4*sentence {
			previous = ""
			continue
		}
		text := s.write(ln.from, ln.to)
		date, labelled := s.dateIn(ln, previous, text)
		if labelled {
			return date
		}
		if first <= i && i < top {
			above = cmp.Or(date, above)
		} else if top < i && i <= last {
			below = cmp.Or(below, date)
		}
		previous = text
	}
	// The date nearest to the top line wins, and one below it first: further up, a masthead shows today's.
	return cmp.Or(below, above, s.footerDate())
}

// bylineLines returns the line that opens the piece, and the range round it where a byline may stand.
func (s *selection) bylineLines() (top, first, last int) {
	const near, far = 2, 8
	if b := &s.boxes[s.headline]; b.size > 0 && s.headline > 0 {
		top = s.runs[b.from].line
		return top, top - near, top + far
	}
	// With no heading, the first sentence may be the title or the start of the text.
	top = slices.IndexFunc(s.lines, func(ln line) bool { return ln.prose > 0 })
	if top < 0 {
		return top, 0, far
	}
	return top, top - 2*near, top + near
}

// footerDate returns the time in the footer of the article that the headline opens.
func (s *selection) footerDate() string {
	piece := s.headline
	for piece > 0 && s.boxes[piece].tag() != atom.Article {
		piece = s.boxes[piece].parent
	}
	for i := piece + 1; piece > 0 && i < s.boxes[piece].end; i = s.boxes[i].end {
		for j := i; s.boxes[i].tag() == atom.Footer && j < s.boxes[i].end; j++ {
			if b := &s.boxes[j]; b.tag() == atom.Time {
				return dom.Attr(b.node, "datetime")
			}
		}
	}
	return ""
}

// dateIn returns the date on a line that is about a date. Its label may end the line before.
func (s *selection) dateIn(ln line, previous, text string) (date string, labelled bool) {
	stamp, credited := "", false
	for _, r := range s.runs[ln.from:ln.to] {
		if b := &s.boxes[r.box]; !r.dropped && r.size > 0 {
			credited = credited || b.is(credit) || s.boxes[b.parent].is(credit)
			if b.tag() == atom.Time && stamp == "" {
				stamp = dom.Attr(b.node, "datetime")
			}
		}
	}
	p := patterns()
	if !isDate(stamp) {
		stamp = ""
	}
	if !containsAny(text, "0", "1", "2") || !hasDateDigits(text) {
		return stamp, false
	}
	for n, at := range p.date.FindAllStringIndex(text, 3) {
		label := cmp.Or(text[:at[0]], previous)
		if date = text[at[0]:at[1]]; n == 0 {
			date = cmp.Or(stamp, date)
		}
		switch {
		case p.published.MatchString(label):
			return date, true
		case p.other.MatchString(label):
			stamp = ""
		case stamp != "" || credited || s.boxes[ln.block].tag() != atom.Td && sizeOf(text)-sizeOf(text[at[0]:at[1]]) < 5:
			return date, false
		}
	}
	return stamp, false
}

// hasDateDigits reports whether a text has four digits running, or two with a mark between them, as every date does.
// It spares most lines the pattern, which is slow.
func hasDateDigits(text string) bool {
	isDigit := func(i int) bool { return i < len(text) && '0' <= text[i] && text[i] <= '9' }
	for i := range len(text) {
		if isDigit(i) && isDigit(i+2) && (isDigit(i+1) && isDigit(i+3) || text[i+1] == '.' || text[i+1] == '/' || text[i+1] == '-') {
			return true
		}
	}
	return false
}
