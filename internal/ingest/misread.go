package ingest

import (
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"sujip/internal/model"
	"sujip/internal/value"
)

// misread reports whether a stored value may be a worse reading of the text that now gives another value:
// a lost sign or separator, the wrong zone or year, a hidden label, a session in a link, or its query in the wrong charset.
func misread(of model.Type, was, now string) bool {
	switch {
	case was == now:
		return true
	case of.Numeric():
		return digits(was) == digits(now) || strings.HasPrefix(was, now)
	case of == model.Date || of == model.DateTime:
		return sameDayOrZone(of, was, now)
	case of == model.URL:
		return keepParameters(was, parameters(now)) == now || slices.Contains(value.LinkSpellings(was), now)
	}
	// Every character of the new text is in the old one, in order, and what was left out is more than a number.
	was, rest, extra := norm.NFC.String(was), []rune(now), false
	for _, r := range was {
		if len(rest) > 0 && rest[0] == r {
			rest = rest[1:]
		} else {
			extra = extra || !unicode.IsDigit(r)
		}
	}
	return was == now || len(rest) == 0 && extra && 4*len(now) >= len(was)
}

func digits(number string) string {
	return strings.Trim(strings.NewReplacer("-", "", ".", "").Replace(number), "0")
}

func sameDayOrZone(of model.Type, was, now string) bool {
	layout, most, step := time.DateOnly, 24*time.Hour, 24*time.Hour
	if of == model.DateTime {
		layout, most, step = time.RFC3339, 14*time.Hour, 15*time.Minute
	}
	a, errA := time.Parse(layout, was)
	b, errB := time.Parse(layout, now)
	if errA != nil || errB != nil {
		return false
	}
	apart := a.AddDate(b.Year()-a.Year(), 0, 0).Sub(b).Abs()
	apart = min(apart, a.Sub(b).Abs())
	return apart <= most && apart%step == 0 || a.Day() == int(b.Month()) && b.Day() == int(a.Month())
}

// parameters returns the names in a link's query.
func parameters(link string) []string {
	parsed, err := url.Parse(link)
	if err != nil {
		return nil
	}
	var names []string
	for pair := range strings.SplitSeq(parsed.RawQuery, "&") {
		name, _, _ := strings.Cut(pair, "=")
		if name, _ = url.QueryUnescape(name); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// keepParameters returns a link as it would be read today if all other parameters were dropped.
func keepParameters(link string, names []string) string {
	return value.DropParams(link, slices.DeleteFunc(parameters(link), func(name string) bool { return slices.Contains(names, name) }))
}

// changedParameters returns the query parameters in which two links differ, if they differ in nothing else.
func changedParameters(was, now string) (names []string) {
	a, errA := url.Parse(was)
	b, errB := url.Parse(now)
	if errA != nil || errB != nil || a.Host != b.Host || a.Path != b.Path {
		return nil
	}
	for _, name := range slices.Concat(parameters(now), parameters(was)) {
		if !slices.Equal(a.Query()[name], b.Query()[name]) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
