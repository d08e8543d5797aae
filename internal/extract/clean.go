package extract

import (
	"strings"
	"unicode/utf8"

	"sujip/internal/model"
	"sujip/internal/value"
)

// clean trims text, and drops invalid UTF-8 and the control characters other than tabs and line breaks.
func clean(text string) string {
	if !hasControl(text) && utf8.ValidString(text) {
		return strings.TrimSpace(text)
	}
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r == '\v' || r == '\f':
			return ' '
		case r < ' ' && r != '\n' && r != '\t' && r != '\r', r >= 0x7f && r < 0xa0:
			return -1
		default:
			return r
		}
	}, strings.ToValidUTF8(text, "")))
}

// hasControl looks at bytes, which is several times quicker than decoding them. U+0080 to U+009F start with 0xC2.
func hasControl(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' && c != '\n' && c != '\t' && c != '\r' || c == 0x7f || c == 0xc2 && i+1 < len(text) && text[i+1] < 0xa0 {
			return true
		}
	}
	return false
}

func textValue(text string) model.Value {
	if text == "" {
		return model.Value{}
	}
	return model.Of(value.Compose(text))
}
