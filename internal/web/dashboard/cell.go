package dashboard

import (
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"sujip/internal/model"
)

// How many characters of a value are shown.
const (
	inTable   = 160
	inHistory = 600
	whole     = 1 << 30
)

// cell is a value, written for people.
type cell struct {
	Field      string
	Text, Link string
	Kind       string // a class: numeric, moment, address, words or null
}

// Long reports whether a table may show only the cell's start.
func (c cell) Long() bool {
	return (c.Kind == "words" || c.Kind == "address") && utf8.RuneCountInString(c.Text) > 12
}

func (l locale) cell(column model.Column, value model.Value, limit int) cell {
	c := cell{Field: column.Name, Text: value.Text, Kind: "words"}
	switch {
	case !value.IsSet() && column.Type.Numeric():
		return cell{Text: "–", Kind: "null numeric"}
	case !value.IsSet():
		return cell{Text: "–", Kind: "null"}
	case column.Type.Numeric():
		if c.Kind = "numeric"; isAmount(column.Name) {
			c.Text = grouped(c.Text)
		}
	case column.Type == model.Date:
		c.Kind = "moment"
	case column.Type == model.DateTime:
		if at, err := time.Parse(time.RFC3339, c.Text); err == nil {
			c.Text, c.Kind = l.clock(at), "moment"
		}
	case column.Type == model.URL:
		c.Link, c.Kind = link(c.Text), "address"
	case column.Type == model.List:
		var entries []string
		if json.Unmarshal([]byte(c.Text), &entries) == nil { // other lists read well enough as JSON
			c.Text = strings.Join(entries, " · ")
		}
	}
	c.Text = clip(c.Text, limit)
	return c
}

// isAmount tells a count from a number that only names something: 2,026 is no year.
func isAmount(column string) bool {
	last := strings.ToLower(column[strings.LastIndex(column, "_")+1:])
	return !slices.Contains([]string{"id", "no", "code", "zip", "run", "parent", "year", "month", "day", "date"}, last)
}

func clip(text string, limit int) string {
	end := 0
	for ; limit > 0 && end < len(text); limit-- {
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
	}
	if end == len(text) {
		return text
	}
	return text[:end] + "…"
}

// link returns collected text if it is fit to link to, and else nothing. Templates alone would also let mailto: and our own paths through.
func link(text string) string {
	if u, err := url.Parse(text); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return ""
	}
	return text
}

func number(n int) string { return grouped(strconv.Itoa(n)) }

// grouped puts commas into a decimal's text. It goes by the digits, so no precision is lost.
func grouped(decimal string) string {
	digits := strings.TrimPrefix(decimal, "-")
	sign, end := len(decimal)-len(digits), len(digits)-len(strings.TrimLeft(digits, "0123456789"))
	for at := end - 3; at > 0; at -= 3 {
		decimal = decimal[:sign+at] + "," + decimal[sign+at:]
	}
	return decimal
}
