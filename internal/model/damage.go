package model

import (
	"strings"
	"unicode/utf8"
)

// damageSample is how many bytes of a value are looked at. A wrong charset shows at once.
const damageSample = 240

// windows1252 holds the characters that this charset has for the bytes 0x80 to 0x9F.
const windows1252 = "€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ"

// Damage counts the characters beyond ASCII at the start of a text: those that a wrong charset has made, and the
// rest. Bytes that could not be decoded become U+FFFD. Multibyte text that was decoded as a Western charset
// becomes runs that mix accented letters with symbols, as no language does.
func Damage(text string) (damaged, sound int) {
	var letters, symbols int
	var first rune
	endRun := func() {
		if length := letters + symbols; letters > 0 && symbols > 0 && (length > 2 || first == 'Ã' || first == 'Â') {
			damaged += length
		} else {
			sound += length
		}
		letters, symbols = 0, 0
	}
	for at, r := range text {
		if at >= damageSample {
			break
		}
		if letters+symbols == 0 {
			if first = r; r < utf8.RuneSelf {
				continue
			}
		}
		switch {
		case r >= 0xC0 && r <= 0xFF:
			letters++
		case r >= 0x80 && r < 0xC0 && r != '\u00a0', r > 0xFF && r <= '™' && strings.ContainsRune(windows1252, r):
			symbols++
		default:
			if endRun(); r == utf8.RuneError {
				damaged++
			} else if r >= utf8.RuneSelf {
				sound++
			}
		}
	}
	endRun()
	return damaged, sound
}
