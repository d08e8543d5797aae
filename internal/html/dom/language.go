package dom

import (
	"strings"
	"unicode"

	"golang.org/x/net/html"
)

// Language returns the language that the page declares, unless it is plainly in Korean or Japanese.
func (d *Document) Language() string {
	scripts := NewScripts(d.Lang)
	scripts.addTree(d.Root)
	return scripts.Language()
}

// Scripts counts the letters of a page's text. Templates declare English, or nothing, on pages of every
// language, and Korean and Japanese can be told by their letters alone.
type Scripts struct {
	declared                 string
	hangul, kana, han, other int
	bytesLeft                int
}

// NewScripts starts a count for a page that declares that language.
func NewScripts(declared string) *Scripts {
	s := &Scripts{declared: declared}
	if language, _, _ := strings.Cut(strings.ReplaceAll(declared, "_", "-"), "-"); language == "" || strings.EqualFold(language, "en") {
		s.bytesLeft = 64 << 10
	}
	return s
}

// Add counts a text, and reports whether more is wanted. Links and ids, which are in no language, are passed over.
func (s *Scripts) Add(text string) bool {
	text = strings.TrimSpace(text)
	text = text[:max(0, min(len(text), s.bytesLeft))]
	s.bytesLeft -= len(text)
	spaced := strings.Contains(text, " ")
	for _, r := range text {
		switch {
		case r >= 0xac00 && r <= 0xd7a3, r >= 0x1100 && r <= 0x1112:
			s.hangul++
		case r >= 0x3041 && r <= 0x30fa:
			s.kana++
		case r >= 0x4e00 && r <= 0x9fff:
			s.han++
		case spaced && unicode.IsLetter(r) && (r < 0x1100 || r > 0x11ff):
			s.other++
		}
	}
	return s.bytesLeft > 0
}

func (s *Scripts) addTree(n *html.Node) {
	for child := n.FirstChild; child != nil && s.bytesLeft > 0; child = child.NextSibling {
		if child.Type == html.TextNode {
			s.Add(child.Data)
		} else if !neverShown(child) {
			s.addTree(child)
		}
	}
}

// Language returns "ko" or "ja" if most of what was counted is in it, and else the declared language.
func (s *Scripts) Language() string {
	const weight = 3 // one of these characters says about as much as three letters
	switch {
	case s.hangul*weight > s.other && s.hangul > s.kana+s.han:
		return "ko"
	case (s.kana+s.han)*weight > s.other && s.kana*10 > s.han && s.kana > s.hangul:
		return "ja"
	default:
		return s.declared
	}
}
