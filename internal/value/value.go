// Package value reads text as a field's type: amounts, currencies, dates, links and the rest.
// It is pure, and it never guesses: what is unreadable or ambiguous is invalid, with the reason.
package value

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"sujip/internal/html/query"
	"sujip/internal/model"
)

// maxText is the longest text, in bytes, that is read as an amount, a date or a bool. A longer
// one is a block of prose that a selector caught, and its first number would mean nothing.
const maxText = 2000

// Context is what a text does not say about itself. The zero Context is usable.
type Context struct {
	Base     *url.URL      // what relative links are resolved against
	Charset  query.Charset // what the queries of links are sent in
	Locale   string        // the source's locale, which outranks all that the page shows
	Lang     string        // the page's language
	Notation Notation
	Column   *Column // the same field's other values on the page
	// DetectLang, if set, returns the language that the page is really in. It is called only for a value that Lang leaves open.
	DetectLang func() string

	// Zone is the source's timezone. With none, a date keeps the day that is written, a time of day needs
	// a zone of its own or of its language, and relative days count in UTC.
	Zone *time.Location
	Now  time.Time // the time of the fetch; relative and yearless dates need it
	// Past and Future put a date without a year on the last or the next such day, whatever it says.
	// Nearest puts it on the closer of the two, as the words of a deadline do.
	Past, Future, Nearest bool
}

// Notation says whom a number was written for.
type Notation uint8

// The notations.
const (
	ForPeople Notation = iota
	Schema             // a schema.org value, whose decimal mark is a dot unless the source's locale says otherwise
	JSON               // a JSON number, to which no locale applies
)

// Read reads text as any type but List. Empty text and phrases that mean "no value" are null.
func Read(t model.Type, text string, c Context) model.Value {
	trimmed := strings.TrimSpace(text)
	if trimmed == "" {
		return model.Value{}
	}
	switch t {
	case model.Text:
		return model.Of(text)
	case model.HTML:
		return readHTML(trimmed, c)
	case model.URL:
		return readURL(trimmed, c)
	}
	if len(trimmed) > maxText {
		if trimmed = Collapse(trimmed); len(trimmed) > maxText {
			return model.Bad(trimmed, fmt.Sprintf("over %d bytes of text: narrow it with `select:` or `regex:`", maxText))
		}
	}
	folded := fold(trimmed)
	v, err := readTyped(t, folded, c)
	if c.DetectLang != nil && (errors.Is(err, errDot) || errors.Is(err, errOrder)) {
		if lang := c.DetectLang(); lang != c.Lang {
			c.Lang = lang
			v, err = readTyped(t, folded, c)
		}
	}
	if err == nil {
		return v
	}
	if meansNothing(trimmed) && (t != model.Bool || !saysSoldOut(folded)) {
		return model.Value{}
	}
	if c.Column != nil {
		c.Column.invalid = true
	}
	return model.Bad(trimmed, err.Error())
}

func readTyped(t model.Type, text string, c Context) (model.Value, error) {
	if text == "" {
		return model.Value{}, nil
	}
	switch t {
	case model.Int, model.Number:
		return readNumber(text, t, c)
	case model.Price:
		return readPrice(text, c)
	case model.Currency:
		return readCurrency(text, c)
	case model.Date, model.DateTime:
		return readDate(text, t, c)
	case model.Bool:
		return readBool(text)
	}
	return model.Value{}, fmt.Errorf("text cannot be read as type %q", t)
}
