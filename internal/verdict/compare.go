package verdict

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"sujip/internal/model"
)

// The functions in this file look at one value before and after.

// direction is the way in which a value moved.
type direction int

const (
	sideways direction = iota
	up
	down
)

// amounts returns both values as numbers. A short text that is mostly digits counts, since prices are often kept as text.
func amounts(of model.Type, e model.Example) (was, now float64, ok bool) {
	was, wasOK := amount(of, e.Before)
	now, nowOK := amount(of, e.After)
	return was, now, wasOK && nowOK
}

func amount(of model.Type, text string) (float64, bool) {
	if of == model.Text && len(text) <= 20 {
		digits := strings.TrimFunc(text, func(r rune) bool { return !unicode.IsDigit(r) })
		if len(text)-len(digits) > len("KRW ") {
			return 0, false
		}
		text = strings.ReplaceAll(digits, ",", "")
	} else if !of.Numeric() {
		return 0, false
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil
}

// involves returns how a field's new value comes from another field of its row, if it does.
func involves(plan *model.Plan, column model.Column, old, now model.Item) (model.Finding, string) {
	value := now[column.Name].Text
	for _, other := range plan.Columns {
		otherWas, otherChanged := old[other.Name]
		otherNow := now[other.Name]
		if other.Name == column.Name || !otherNow.IsSet() {
			continue
		}
		if otherChanged && otherWas.IsSet() && otherWas.Text == value {
			if otherNow.Text == old[column.Name].Text {
				return swapped, other.Name
			}
			// A count has moved on meanwhile, so it is only near the value that it had in its own field.
			mine, theirs, ok := amounts(column.Type, model.Example{Before: old[column.Name].Text, After: value})
			if got, isNumber := amount(other.Type, otherNow.Text); ok && isNumber && apart(mine, theirs) > 3*max(apart(got, mine), 0.3) {
				return swapped, other.Name
			}
		}
		if _, isNumber := amount(column.Type, value); column.Type == model.Text && !isNumber && otherNow.Text == value &&
			(!otherChanged || otherWas.Text != old[column.Name].Text) {
			return copied, other.Name
		}
	}
	return "", ""
}

// apart returns by how many powers of ten two numbers differ.
func apart(a, b float64) float64 { return math.Abs(math.Log10((math.Abs(a) + 1) / (math.Abs(b) + 1))) }

// cutOff returns the end that a text has lost, if the new one is only its start.
func cutOff(before, after string) (end string, ok bool) {
	start := strings.TrimRight(after, ".…⋯ \uFFFD")
	end, ok = strings.CutPrefix(before, start)
	marked := len(after)-len(start) >= len("..")
	return end, ok && start != "" && end != "" && (marked || 5*len(end) >= len(before))
}

// escapes matches what is left when text is encoded once too often: entities, JSON and URL escapes, and tags.
var escapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`&(#x?[0-9a-fA-F]+|[a-z]{2,8});|\\u[0-9a-fA-F]{4}|(%[0-9A-F]{2}){2}|</[a-z]+>|\{\{.*\}\}`)
})

func turnsGarbled(of model.Type, before, after string) bool {
	wasDamaged, wasSound := model.Damage(before)
	damaged, sound := model.Damage(after)
	if damaged > wasDamaged && 10*damaged >= sound || wasSound > 1 && sound == 0 && strings.Contains(after, "??") {
		return true
	}
	after = after[:min(len(after), 1000)]
	return of == model.Text && strings.ContainsAny(after, `&\%<{`) && escapes().MatchString(after) && !escapes().MatchString(before)
}

// scripts lists the writing systems that are told apart. Japanese mixes kana with Han, so those count as one.
var scripts = [...][]*unicode.RangeTable{
	{unicode.Latin}, {unicode.Hangul}, {unicode.Han, unicode.Hiragana, unicode.Katakana},
	{unicode.Cyrillic}, {unicode.Greek}, {unicode.Arabic}, {unicode.Hebrew}, {unicode.Thai}, {unicode.Devanagari},
}

// changesScript reports whether a text is now mainly in another script. Brand names survive a translation, so it is
// enough that either text lacks the other's main script.
func changesScript(before, after string) bool {
	was, wasMain := letters(before)
	now, nowMain := letters(after)
	return wasMain != nowMain && was[wasMain] > 1 && now[nowMain] > 1 && (now[wasMain] == 0 || was[nowMain] == 0) &&
		!strings.Contains(after, before) && !strings.Contains(before, after)
}

// letters counts the bytes of each script at the start of a text, since a syllable says more than a letter.
func letters(text string) (counts [len(scripts)]int, main int) {
	for _, r := range text[:min(len(text), 300)] {
		if !unicode.IsLetter(r) {
			continue
		}
		for i, tables := range scripts {
			if unicode.In(r, tables...) {
				if counts[i] += len(string(r)); counts[i] > counts[main] {
					main = i
				}
				break
			}
		}
	}
	return counts, main
}
