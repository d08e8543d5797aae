package config

import (
	"errors"
	"strings"

	"golang.org/x/net/http/httpguts"

	"sujip/internal/html/selector"
)

// PageStep is what is added to {page} for each page: a number, or StepItems.
type PageStep int

// StepItems adds the number of items that the page gave.
const StepItems PageStep = 0

func parsePageStep(text string) (PageStep, error) {
	if strings.EqualFold(strings.TrimSpace(text), "items") {
		return StepItems, nil
	}
	step, err := parseInt(text)
	if err != nil || step == 0 {
		return 0, errors.New("must be `items` or a whole number, and cannot be 0")
	}
	return PageStep(step), nil
}

// HeaderName returns NAME for a selector under `pages` that is header:NAME, and otherwise "".
func HeaderName(text string) string {
	prefix, name, _ := strings.Cut(text, ":")
	if name = strings.TrimSpace(name); !strings.EqualFold(strings.TrimSpace(prefix), "header") || !httpguts.ValidHeaderFieldName(name) {
		return ""
	}
	// header:first-child is CSS. So is header:link, but it can match nothing.
	if _, err := selector.Parse(text); err == nil && !strings.EqualFold(name, "Link") {
		return ""
	}
	return name
}

// checkPagingHeader checks a key of `pages` that is header:NAME, and reports whether it is one.
func (l *loader) checkPagingHeader(s *Source, n *node) bool {
	name := HeaderName(n.text)
	switch {
	case name == "" || n.key == "click":
		return false
	case s.Browser != nil:
		l.fail(n, "a page in the browser has no headers to read: leave `browser` out, or give a selector")
	case strings.EqualFold(name, "Link") && n.key == "cursor":
		l.fail(n, "the Link header gives a whole URL: write `next: header:Link`, and take {page} out")
	case strings.EqualFold(name, "Link") && n.key == "total":
		l.fail(n, "the Link header gives no number: name one that does, such as header:X-Total-Count")
	}
	return true
}
