package infer

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"sujip/internal/model"
	"sujip/internal/value"
)

// localeFor settles dates such as 03/04/2025 by the others in the list, where the page does not say how it writes them.
// It returns "" if none is needed, or if nothing shows which: needed then tells the two apart.
func localeFor(listItems []listItem) (locale string, needed bool) {
	numeric := regexp.MustCompile(`\b(\d\d?)([-./]) ?(\d\d?)[-./] ?(\d\d|\d{4})\b`)
	shown := map[string]bool{}
	for _, e := range sample(listItems, 5*sampleSize) {
		for _, n := range e.item.leading() {
			if n.ownWidth == 0 || overlap(n, e.title) || !looksLikeDate(n) {
				continue
			}
			parts := numeric.FindStringSubmatch(n.text())
			if parts == nil {
				continue
			}
			v := value.Read(model.Date, location{node: n}.input(model.Date), n.doc.context)
			needed = needed || v.State == model.Invalid && strings.Contains(v.Why, "locale")
			first, _ := strconv.Atoi(parts[1])
			second, _ := strconv.Atoi(parts[3])
			switch yearLast := len(parts[4]) == 4; {
			case !yearLast && strings.ContainsFunc(e.title.text(), func(r rune) bool { return unicode.Is(unicode.Hangul, r) }):
				shown["ko"] = true
			case second > 12:
				shown["en-US"] = true
			case yearLast && first > 12 && parts[2] == ".":
				shown["de"] = true
			case yearLast && first > 12:
				shown["en-GB"] = true
			}
		}
	}
	if needed && len(shown) == 1 {
		locale = slices.Collect(maps.Keys(shown))[0]
	}
	return locale, needed
}
