package value

import (
	"errors"
	"strings"
)

var errBrackets = errors.New("brackets round money may be a minus sign or an aside: take the amount out with `regex:`, and add any sign with `template:`")

// The conventions of bracketTopic.
const (
	bracketsNegate conventions = 1 << iota
	bracketsDecorate
)

// signed reads the minus signs that depend on the whole text, or on its neighbours: ($82.50), $64.25- and 1,200 하락.
func (s scanner) signed(a amount) amount {
	q, column := question{topic: bracketTopic}, s.context.Column
	before, after := s.text[:a.start], s.text[a.end:]
	money := s.money || a.byCurrency()
	switch {
	case a.negative && strings.Contains(before, "("):
	case isMarkBeside(before, "(") && isMarkBeside(after, ")"):
		if column.answer(q) == bracketsNegate {
			a.negative = true
		} else if column.assume(q, bracketsDecorate); money && a.number != "0" {
			a.unsettled = errBrackets
		}
	case isMarkBeside(before, "") && isMarkBeside(after, "-") && !strings.Contains(after, " -") && !startsWithAny(after, ",", "."):
		// After a round sum, and in Japan and Korea, the dash only closes the amount.
		if closes := isPhrase(a.currency().codes, "KRW|JPY|CNY:zh JPY"); a.shows != 0 && a.fractional && !closes {
			a.negative = true
		} else if !money {
			column.assume(q, bracketsDecorate)
			a.negative = column.answer(q) == bracketsNegate
		}
	default:
		if !s.money && after != "" && isPhrase(strings.TrimLeft(after[a.after.size:], " %p"), fallWords) {
			a.negative = true
		}
		// "5 reviews" is of another form, and says nothing of "(12)".
		if a.number != "0" && len(before) <= a.before.size+len("-") && len(after) <= a.after.size+len("%") {
			column.observe(q, bracketsNegate)
		}
	}
	return a
}

// isMarkBeside reports whether text is the mark and at most a currency or a per cent sign.
func isMarkBeside(text, mark string) bool {
	before, after, found := strings.Cut(text, mark)
	if !found {
		return false
	}
	rest := strings.Trim(before+after, " %")
	if rest == "" {
		return true
	}
	_, isCurrency := findSign(rest)
	return isCurrency
}

const fallWords = "하락|하한|하향|下落|下跌|▼|▽|↓|▾|🔻"

// endsInFall reports whether text ends with a word or an arrow that says that the amount after it is a fall.
func endsInFall(text string) bool {
	text = strings.TrimRight(text, " :")
	if text == "" || text[len(text)-1] < 0x80 {
		return strings.EqualFold(text, "down")
	}
	for word := range strings.SplitSeq(fallWords, "|") {
		if strings.HasSuffix(text, word) {
			return true
		}
	}
	return false
}
