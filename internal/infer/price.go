package infer

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"sujip/internal/model"
	"sujip/internal/value"
)

func looksLikePrice(n *node) bool {
	return n.width > 0 && n.width <= shortText/2 && (n.roles&priceRole != 0 && hasDigit(n.text()) || hasCurrency(n))
}

func hasCurrency(n *node) bool {
	return n.priced.of(func() bool { return hasDigit(n.text()) && valuePattern().price.MatchString(n.text()) })
}

// isFormerPrice reports whether all that n shows is a price from before a sale, or a saving, by its markup or its label.
func isFormerPrice(n, item *node) bool {
	if n.innermost().region&^item.region&struck != 0 || value.Superseded(n.text()) {
		return true
	}
	// The label may stand beside it: Was <b>$120</b>.
	for up := n; up != item && up.up.width <= shortText; {
		if up = up.up; up.width > n.width {
			before, _, _ := strings.Cut(up.text(), n.text())
			return !hasDigit(before) && value.Superseded(before+n.text())
		}
	}
	return false
}

// priceScore says how much an element looks like the price to pay.
func priceScore(at cell, title *node) (string, float64) {
	n := at.node
	if overlap(n, title) || !looksLikePrice(n) || strings.Contains(n.text(), "%") && !hasCurrency(n) {
		return "", 0
	}
	// The innermost element with the price will do, unless the price is this one's own text, beside a former one.
	for _, inner := range n.all() {
		if inner.width > 0 && inner.width < n.width && hasCurrency(inner) && !isFormerPrice(inner, at.item) && inner.region&^n.region&hidden == 0 {
			return "", 0
		}
	}
	if typed(model.Price).read(location{node: n}) == "" {
		return "", 0
	}
	roles := rolesAround(at) | n.up.roles&^at.item.roles
	score := 1.0
	if roles&priceRole != 0 {
		score++
	}
	if hasCurrency(n) {
		score += 1.5
	}
	switch {
	case isFormerPrice(n, at.item) || showsOnlyFormerPrice(n, at.item):
		score *= 0.1 // some shops call it the regular price whether or not there is another
	case roles&chargeRole != 0, isUndercut(n, at.item):
		score *= 0.3
	case n.region&^at.item.region&hidden != 0:
		score *= 0.6
	}
	return n.text(), score
}

func showsOnlyFormerPrice(n, item *node) bool {
	rest := n.text()
	for _, inner := range n.all()[1:] {
		if inner.width > 0 && hasDigit(inner.text()) && isFormerPrice(inner, item) {
			rest = strings.Replace(rest, inner.text(), "", 1)
		}
	}
	return rest != n.text() && (!hasDigit(rest) || strings.Contains(rest, "%") && !valuePattern().price.MatchString(rest))
}

// isUndercut reports whether a bare amount has a somewhat lower one right beside it. Only a style sheet strikes such a one out.
func isUndercut(n, item *node) bool {
	const deepestCut = 5
	around := n.wrappers(item)
	outer := around[len(around)-1]
	amount := func(n *node) float64 {
		letters := strings.FieldsFunc(n.text(), func(r rune) bool { return !unicode.IsLetter(r) })
		if !hasCurrency(n) || n.width > shortText/2 || len(strings.Join(letters, "")) > len("USD") || strings.ContainsAny(n.text(), "(/+%-–~") {
			return 0
		}
		figure, _ := strconv.ParseFloat(typed(model.Price).read(location{node: n}), 64)
		return figure
	}
	own := amount(n)
	if outer == item || own == 0 || outer.up.width > shortText {
		return false
	}
	return slices.ContainsFunc(outer.up.children, func(other *node) bool {
		lower := amount(other)
		return lower < own && deepestCut*lower > own && !isFormerPrice(other, item) && !showsOnlyFormerPrice(other, item) &&
			other.roles&chargeRole == 0 && other.region&^item.region&hidden == 0 && !strings.ContainsAny(outer.up.text(), "+/")
	})
}

// withUsualPrice adds a fallback where every price is a reduced one, whose element will go when the sale ends.
func withUsualPrice(selectors []string, items []*node, locations []location) []string {
	holders := make([]location, len(items))
	for i, s := range locations {
		if s.node == nil {
			continue
		}
		around := s.wrappers(items[i])
		outer := around[len(around)-1]
		if outer == items[i] || outer.up == items[i] || outer.up.width > shortText || s.region&struck != 0 ||
			!slices.ContainsFunc(outer.up.children, func(n *node) bool { return n != outer && n.innermost().region&struck != 0 }) {
			return selectors
		}
		holders[i] = location{node: outer.up}
	}
	byElement := reader{as: model.Text, read: func(s location) string { return strconv.Itoa(s.innermost().start) }}
	return append(selectors, byElement.selectorsFor(items, holders)...)
}
