package value

import (
	"fmt"
	"strings"

	"golang.org/x/text/language"
)

// CheckLocale says what is wrong with a source's locale, if anything.
func CheckLocale(text string) error {
	tag, err := language.Parse(text)
	if err != nil || tag.IsRoot() {
		return fmt.Errorf("%q is not a language tag such as ko, de or en-US", text)
	}
	if l := parseLocale(text); l.decimalMark() == 0 {
		return fmt.Errorf("the numbers and dates of %q are not known: name a locale that writes them alike, such as en-US, en-GB, de or ko", text)
	}
	return nil
}

// locale is a language tag's language and region, in lower case. Either may be empty.
type locale struct{ language, region string }

func parseLocale(tag string) locale {
	if len(tag) <= 2 { // the usual case, which is asked about for every value
		return locale{language: strings.ToLower(tag)}
	}
	var l locale
	for part := range strings.FieldsFuncSeq(strings.ToLower(strings.TrimSpace(tag)), func(r rune) bool { return r == '-' || r == '_' }) {
		switch {
		case l.language == "":
			l.language = part
		case len(part) == 1: // an extension follows
			return l
		case len(part) <= 3:
			l.region = part
			return l
		}
	}
	return l
}

// locale is the source's locale, or else the page's.
func (c Context) locale() locale {
	if c.Locale != "" {
		return parseLocale(c.Locale)
	}
	return parseLocale(c.Lang)
}

const (
	pointLanguages = "en|ko|ja|zh|yue|th|he|hi|bn|ta|te|mr|gu|kn|ml|pa|ur|ne|si|ms|fil|tl|sw|am|ar|fa|my|km|mn|ga|cy|mt"
	commaLanguages = "de|fr|es|it|pt|nl|ru|uk|be|pl|cs|sk|sl|hr|sr|bs|bg|mk|ro|hu|el|tr|sv|da|no|nb|nn|fi|is|et|lv|lt|" +
		"ca|eu|gl|sq|id|vi|az|kk|uz|ka|hy|af|lb|lo"
)

// decimalMark returns '.' or ',', or 0 if the locale does not say.
func (l locale) decimalMark() byte {
	switch {
	case l.language == "":
		return 0
	case l.language == "es" && isPhrase(l.region, "mx|us|419|pr|do|gt|hn|ni|pa|pe|sv"),
		isPhrase(l.language, "de|it") && isPhrase(l.region, "ch|li"),
		isPhrase(l.language, pointLanguages):
		return '.'
	case isPhrase(l.language, commaLanguages):
		return ','
	}
	return 0
}

// order is how a date that is all numbers runs.
type order uint8

const (
	unknownOrder order = iota
	dayFirst
	monthFirst
	yearFirst
)

func (l locale) order() order {
	switch {
	case l.decimalMark() == 0:
		return unknownOrder
	case isPhrase(l.language, "ko|ja|zh|yue|hu|lt|mn"):
		return yearFirst
	case l.language == "en" && isPhrase(l.region, "|ca|za|kr|jp|cn|tw"):
		return unknownOrder // both orders are in everyday use
	case l.language == "en" && isPhrase(l.region, "us|ph|pr"), isPhrase(l.language, "fil|tl"):
		return monthFirst
	}
	return dayFirst
}
