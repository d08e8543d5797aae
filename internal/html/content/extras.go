package content

import (
	"strings"
)

// dropExtras drops what sits among the content without being part of it.
func (s *selection) dropExtras() {
	all := s.left()
	fewLinks := !over(all.linked, 25, all.size)
	s.dropIf(func(i int, b *box) bool {
		switch {
		case b.is(tabular):
			return false
		case s.isMenu(i):
			return true
		case over(b.weight(), 50, all.weight()) || s.inSentence(b):
			return false
		case s.kind == article:
			links := fewLinks && b.lines > 1 && b.mostlyLinks()
			return links || b.is(credit|hidden) || i == s.headline || b.is(banner) && b.anchored
		case s.kind == thread:
			return b.is(credit)
		default:
			return false
		}
	})
}

// isMenu reports whether a box is nothing but links with labels too short to be titles.
func (s *selection) isMenu(i int) bool {
	const longestLabel = 16
	b := &s.boxes[i]
	return b.links >= 3 && b.prose == 0 && b.mostlyLinks() && b.size < b.links*longestLabel &&
		s.kind != listing && !s.cards[i] && !s.inSentence(b)
}

// dropLines drops single lines by what they say.
func (s *selection) dropLines() {
	previous, seen := "", map[string]bool{}
	for i, ln := range s.lines {
		if s.runs[ln.from].code || s.boxes[ln.block].is(tabular) || s.kind == article && ln.size > shortText {
			continue
		}
		text, unwanted := s.write(ln.from, ln.to), false
		switch s.kind {
		case article:
			unwanted = len(s.lines) > 1 && (isAdvertLabel(text) || over(ln.linked, 60, ln.size) && isPointer(text) || i > 0 && i >= len(s.lines)-3 && isRightsNotice(text))
		case thread, product:
			// Replies quote earlier posts, and shops repeat a description for each size of screen.
			unwanted = text == previous || ln.size > 2*sentence && seen[text]
			seen[text] = true
		default:
			unwanted = text == previous && ln.size > 10
		}
		if previous = text; unwanted {
			s.drop(ln.from, ln.to)
		}
	}
}

// isPointer reports whether a line that is mostly a link opens with a label, as "Read more: …" does.
func isPointer(text string) bool {
	label, rest, found := strings.Cut(text, ":")
	return found && sizeOf(label) < 20 && strings.HasPrefix(rest, " ") && !strings.Contains(rest, "://") ||
		strings.IndexAny(text, "▶☞[") == 0
}

func isAdvertLabel(text string) bool {
	switch strings.ToLower(strings.Trim(text, "-–— []")) {
	case "ad", "advert", "advertisement", "광고", "広告", "广告", "anzeige", "publicité", "publicidad":
		return true
	default:
		return false
	}
}

func isRightsNotice(text string) bool {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	return containsAny(text, "allrightsreserved", "재배포금지", "copyright©", "copyrightⓒ", "저작권자©", "저작권자ⓒ", "저작권자(c)") ||
		strings.HasPrefix(text, "©") || strings.HasPrefix(text, "ⓒ")
}
