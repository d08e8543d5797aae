package dashboard

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"
)

const (
	// longText is how many characters make a value too long to compare by eye.
	longText = 100
	// diffContext is how many unchanged characters are shown on each side of a change.
	diffContext = 50
	// mostEdits is how many places of one change are shown.
	mostEdits = 20
)

// diffPiece is a stretch of a changed text.
type diffPiece struct {
	Text           string
	Removed, Added bool
}

// diffToken is a word, a number or one other character. Chinese and Japanese have no spaces, and go by character.
var diffToken = regexp.MustCompile(`(?s)[\p{Han}\p{Hiragana}\p{Katakana}]|[^\P{L}\p{Han}\p{Hiragana}\p{Katakana}]+|\p{N}+(?:[.,]\p{N}+)*|.`)

// textDiff returns the places where two texts differ, each with a little of what surrounds it, and how many more there are.
func textDiff(before, after string) (pieces []diffPiece, more int) {
	a, b := diffToken.FindAllString(before, -1), diffToken.FindAllString(after, -1)
	var edits []lcs.Diff
	for _, edit := range lcs.DiffLines(a, b) {
		// A phrase that was rewritten reads better whole than word by word between the spaces that stayed.
		if last := len(edits) - 1; last >= 0 && strings.TrimSpace(strings.Join(a[edits[last].End:edit.Start], "")) == "" {
			edits[last].End, edits[last].ReplEnd = edit.End, edit.ReplEnd
		} else {
			edits = append(edits, edit)
		}
	}
	add := func(piece diffPiece) {
		if piece.Text != "" {
			pieces = append(pieces, piece)
		}
	}
	done := 0
	for i, edit := range edits[:min(len(edits), mostEdits)] {
		add(diffPiece{Text: shortened(strings.Join(a[done:edit.Start], ""), min(i, 1)*diffContext, diffContext)})
		add(diffPiece{Text: shortened(strings.Join(a[edit.Start:edit.End], ""), inHistory/2, inHistory/2), Removed: true})
		add(diffPiece{Text: shortened(strings.Join(b[edit.ReplStart:edit.ReplEnd], ""), inHistory/2, inHistory/2), Added: true})
		done = edit.End
	}
	rest := a[done:]
	if len(edits) > mostEdits {
		rest = a[done:edits[mostEdits].Start]
	}
	add(diffPiece{Text: shortened(strings.Join(rest, ""), diffContext, 0)})
	return pieces, max(0, len(edits)-mostEdits)
}

// shortened keeps so many characters at a text's start and end.
func shortened(text string, head, tail int) string {
	if utf8.RuneCountInString(text) <= head+tail+3 {
		return text
	}
	runes := []rune(text)
	return string(runes[:head]) + " … " + string(runes[len(runes)-tail:])
}
