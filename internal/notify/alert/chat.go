package alert

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
)

// A link that shows its own address is left whole. Its host is plain, so that "http://@here" is none.
var link = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\bhttps?://[\pL\pN][\pL\pN.-]*(?::\d+)?/[^\s<>"]*`)
})

// Each match has two groups, which a chat acts on only when they touch: a mention, Slack's and Discord's
// <...> forms, and a Markdown link that hides its address.
var markup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(@)(everyone|here|channel|all)\b|\B(@)([\pL\pN_])|(<)([!#/:]|@)|(\])([(:])`)
})

// Within a link the same is done by percent-encoding, which leaves the link working.
var linkMarkup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([^\w/=?&#@])@`) })

// inert returns text in which a chat finds no mention, and no link but those that show their address.
func inert(text string) string {
	apart := func(text string) string {
		// A match may use up the start of the next, as in "<@here".
		for range 2 {
			text = markup().ReplaceAllString(text, "${1}${3}${5}${7}\u200b${2}${4}${6}${8}")
		}
		return text
	}
	var out strings.Builder
	end := 0
	for _, at := range link().FindAllStringIndex(text, -1) {
		out.WriteString(apart(text[end:at[0]]))
		out.WriteString(strings.ReplaceAll(linkMarkup().ReplaceAllString(text[at[0]:at[1]], "${1}%40"), "](", "]%28"))
		end = at[1]
	}
	return out.String() + apart(text[end:])
}

// cut shortens text to a limit in UTF-16 units, the stricter way to count. It ends at a line's end where
// it can, and never within a link.
func cut(text string, limit int) string {
	if len(utf16.Encode([]rune(text))) <= limit {
		return text
	}
	end, room := 0, limit-2
	for at, r := range text {
		if end, room = at, room-utf16.RuneLen(r); room < 0 {
			break
		}
	}
	if line := strings.LastIndexByte(text[:end], '\n'); line > end/2 {
		return text[:line] + "\n…"
	}
	return dropCutLink(text[:end]) + "\n…"
}

// dropCutLink takes off the last word of a text that was cut, if it is the start of a link.
func dropCutLink(text string) string {
	word := strings.LastIndexFunc(text, unicode.IsSpace) + 1
	if at := strings.Index(text[word:], "://"); at >= 0 {
		return strings.TrimRight(text[:word+at], "htpsHTPS")
	}
	return text
}
