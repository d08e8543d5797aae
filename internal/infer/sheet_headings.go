package infer

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// valueKind is what a cell plainly is, whatever its column.
type valueKind int

const (
	wordsValue valueKind = iota
	linkValue
	numberValue
	dateValue
)

func valueKindOf(text string) valueKind {
	switch {
	case isLink(text):
		return linkValue
	case recordPattern().decimal.MatchString(text):
		return numberValue
	case valuePattern().date.MatchString(text) && !strings.ContainsFunc(text, unicode.IsLetter):
		return dateValue
	default:
		return wordsValue
	}
}

// periodHeading matches a year, with or without its month and day.
var periodHeading = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(19|20)\d\d(\.?[01]\d([0-3]\d)?|\.\d)?$`) })

// startsWithRecord reports whether what stands for the columns' headings is a row like those under it.
func startsWithRecord(columns []recordColumn) bool {
	alike := false
	var numbers []string
	for _, c := range columns {
		kind := valueKindOf(c.path)
		same := c.share(func(text string) bool { return valueKindOf(text) == kind })
		switch other := c.share(func(text string) bool { return valueKindOf(text) != kind }); {
		case other > 0 && same == 0: // such as "Price" above numbers
			return false
		case same <= other:
		case kind == numberValue:
			numbers = append(numbers, c.path)
		case kind != wordsValue:
			alike = true
		default: // a second row of headings may repeat a word once
			at := slices.Index(c.texts, c.path)
			alike = alike || at >= 0 && slices.Contains(c.texts[at+1:], c.path)
		}
	}
	return alike || !areNumberedHeadings(numbers)
}

// areNumberedHeadings reports whether numbers are periods, or count in even steps as months, ages and sizes do.
func areNumberedHeadings(texts []string) bool {
	if !slices.ContainsFunc(texts, func(text string) bool { return !periodHeading().MatchString(text) }) {
		return true
	}
	var numbers []int
	for i, text := range texts {
		n, err := strconv.Atoi(text)
		if numbers = append(numbers, n); err != nil || i > 0 && (n == numbers[i-1] || n-numbers[i-1] != numbers[1]-numbers[0]) {
			return false
		}
	}
	return len(numbers) >= 3
}
