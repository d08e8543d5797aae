package value

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/shopspring/decimal"

	"sujip/internal/model"
)

var errNoPrice = errors.New("no price in it: check `select:`, or use `type: text`")

// readPrice reads the amount to pay: the first that stands by a currency, else the first, passing over former prices and savings.
func readPrice(text string, c Context) (model.Value, error) {
	if a, ok := plainAmount(text, c); ok {
		return a.value(model.Price)
	}
	s := newScanner(text, c, model.Price)
	amounts := s.prices()
	priced := slices.ContainsFunc(amounts, amount.byCurrency)
	if !priced && len(amounts) > 1 && strings.Contains(text, "-") {
		if masked := Redact(text); masked != text { // "Call 02-123-4567" names no price
			return readPrice(masked, c)
		}
	}
	switch {
	case !priced && isFree(text):
		return model.Of("0"), nil
	case len(amounts) == 0:
		return model.Value{}, errNoPrice
	}
	a := s.toPay(amounts)
	if rest := text[a.end+a.after.size:]; len(rest) >= len("free") && isFree(strings.TrimPrefix(strings.ToLower(bare(rest)), "now")) &&
		s.role(amounts, slices.Index(amounts, a)) == formerPrice {
		return model.Of("0"), nil
	}
	// "Sold out, back on 12 May" has no price, and shops put a zero where there is none.
	if (!priced || a.number == "0") && len(text) > a.end-a.start && saysSoldOut(text) && (a.number == "0" || a.shows == 0 && a.open == 0) {
		return model.Value{}, nil
	}
	return s.inMajorUnits(s.signed(a)).value(model.Price)
}

// prices returns the amounts that are no percentages.
func (s scanner) prices() []amount {
	return slices.DeleteFunc(s.joinRanges(s.joinParts(s.amounts())), func(a amount) bool {
		return startsWithAny(s.text[a.end:], "%", " %")
	})
}

// priceRole is what the words round an amount say that it is. The lower is the likelier to be paid.
type priceRole uint8

const (
	currentPrice priceRole = iota
	plainPrice
	formerPrice
	extraAmount // a saving, points or postage
)

// toPay picks from at least one amount.
func (s scanner) toPay(amounts []amount) amount {
	if len(amounts) == 1 {
		return amounts[0]
	}
	// Signs that are also words, as in TOP 10, count only while there is no surer one.
	rank := func(a amount) int {
		switch {
		case a.before.sure() || a.after.sure():
			return 0
		case a.byCurrency():
			return 1
		}
		return 2
	}
	surest := rank(slices.MinFunc(amounts, func(a, b amount) int { return rank(a) - rank(b) }))
	best, bestRole := 0, extraAmount+1
	for i, a := range amounts {
		role := s.role(amounts, i)
		if role < bestRole && (rank(a) == surest || role == currentPrice && bestRole == formerPrice) {
			best, bestRole = i, role
		}
	}
	return amounts[best]
}

// Labels are in lower case. Those of scripts that do not space their words have no spaces.
const (
	currentLabels = "now|now only|now just|now from|sale|sale price|special price|our price|your price|current price|current price is|" +
		"final price|deal price|jetzt|jetzt nur|maintenant|ahora|agora|→|⇒|->|➡|" +
		"할인가|할인가격|할인판매가|적용가|최종가|세일가|특가|행사가|特価|セール価格|现价|售价|特价"
	formerLabels = "was|were|originally|previously|formerly|before|regularly|reg|reg. price|regular|regular price|original|original price|orig|" +
		"old price|previous price|list|list price|retail|retail price|rrp|msrp|compare at|compare at price|compare to|comp. value|comp value|instead of|down from|reduced from|" +
		"statt|uvp|vorher|ursprünglich|au lieu de|avant|prix initial|prix habituel|antes|precio habituel|precio original|precio anterior|anziché|" +
		"정가|정상가|정상가격|소비자가|소비자가격|시중가|원가|기존가|원래가격|할인전|할인전가격|할인전가|定価|通常価格|参考価格|希望小売価格|原价|原價"
	extraLabels = "save|save up to|saving|savings|discount|coupon|shipping|delivery|postage|sie sparen|du sparst|ersparnis|rabatt|versand|" +
		"économisez|ahorra|ahorras|할인|할인금액|할인액|적립|적립금|쿠폰|배송비|배송료|送料|割引|立减"
	extraSuffixes = "off|discount|savings|coupon|cashback|shipping|delivery|rabatt|sparen|günstiger|versand|de réduction|de remise|de descuento|" +
		"할인|적립|절약|쿠폰|引|オフ|割引"
)

// role reads the words round amount i.
func (s scanner) role(amounts []amount, i int) priceRole {
	before, after := s.between(amounts, i-1), s.between(amounts, i)
	smaller := func(j int) bool {
		a, errA := decimal.NewFromString(amounts[j].number)
		b, errB := decimal.NewFromString(amounts[i].number)
		return errA == nil && errB == nil && a.LessThan(b)
	}
	// A word such as 할인 or "shipping" between two amounts is about the smaller.
	switch {
	case endsWithLabel(before, formerLabels):
		return formerPrice
	case amounts[i].negative,
		startsExtra(after) && (i+1 == len(amounts) || !endsExtra(after) || !smaller(i+1)),
		endsExtra(before) && (i == 0 || !startsExtra(before) || !smaller(i-1)):
		return extraAmount
	case endsWithLabel(before, currentLabels):
		return currentPrice
	}
	return plainPrice
}

// between returns the words after amount i and before the next. Either may lie outside the amounts.
func (s scanner) between(amounts []amount, i int) string {
	from, to := 0, len(s.text)
	if i >= 0 {
		from = amounts[i].end + amounts[i].after.size
	}
	if i+1 < len(amounts) {
		to = amounts[i+1].start - amounts[i+1].before.size
	}
	return strings.Trim(strings.ToLower(s.text[min(from, to):to]), " :.,!*()[]|")
}

func endsExtra(text string) bool {
	return endsWithLabel(text, extraLabels) && !strings.Contains(text, "free") && !strings.Contains(text, "%")
}

func endsWithLabel(text, labels string) bool {
	if isCJK(lastRune(text)) {
		text = strings.ReplaceAll(text, " ", "")
	}
	for label := range strings.SplitSeq(labels, "|") {
		if rest, ok := strings.CutSuffix(text, label); ok && (!isAlphabetic(firstRune(label)) || !isAlphabetic(lastRune(rest))) {
			return true
		}
	}
	return false
}

// startsExtra reports whether the words after an amount say that it is not the price.
func startsExtra(text string) bool {
	for word := range strings.SplitSeq(extraSuffixes, "|") {
		rest, ok := strings.CutPrefix(text, word)
		if !ok || isAlphabetic(firstRune(rest)) || isHangul(firstRune(rest)) {
			continue
		}
		// The word may start a phrase of its own: "discount of 41%", "shipping on request", 할인 20%, 할인 적용가.
		if rest = strings.TrimLeft(rest, " ,.!"); rest == "" || isPhrase(rest, currentLabels) {
			return true
		}
		return !isDigit(rest[0]) && (word == "off" || isCJK(firstRune(word)) && !endsWithLabel(text, currentLabels))
	}
	return false
}

// Superseded reports whether every amount in a text is labelled as a former price or a saving.
func Superseded(text string) bool {
	if !hasLabel(text) {
		return false
	}
	s := newScanner(fold(text[:min(len(text), maxText)]), Context{}, model.Price)
	amounts := s.prices()
	for i := range amounts {
		if s.role(amounts, i) < formerPrice {
			return false
		}
	}
	return len(amounts) > 0
}

// hasLabel is a quick test for two letters in a row, which a bare price such as 1,200원 lacks.
func hasLabel(text string) bool {
	last := false
	for _, r := range text {
		letter := unicode.IsLetter(r)
		if letter && last {
			return true
		}
		last = letter
	}
	return false
}

// Current chooses between an element's whole text and its text without what is struck out.
// The whole is read if what was struck out is the only value in it.
func Current(t model.Type, whole, current string, c Context) string {
	if whole == current || len(whole) > maxText {
		return current
	}
	c.Column = nil
	if t == model.Date || t == model.DateTime {
		if v := Read(t, current, c); v.IsSet() || Needs(v) != "" {
			return current
		}
		return whole
	}
	s := newScanner(fold(current), c, model.Price)
	left, all := s.prices(), newScanner(fold(whole), c, model.Price).prices()
	if len(all) == 0 && hasDigit(s.text) || isFree(s.text) {
		return current
	}
	priced := slices.ContainsFunc(all, amount.byCurrency)
	for i, a := range left {
		// Beside money, a number with a word after it counts something else, as in "4 colours".
		counts := priced && !a.byCurrency() && (len(left) > 1 || unicode.IsLetter(firstRune(s.between(left, i))) || strings.HasSuffix(s.text[:a.start], "("))
		if !counts && s.role(left, i) != extraAmount {
			return current
		}
	}
	return whole
}

// isFree reports whether text says that the thing itself costs nothing.
func isFree(text string) bool {
	const (
		free  = "free|gratis|gratuit|gratuite|gratuito|gratuita|grátis|kostenlos|kostenfrei|umsonst|бесплатно|zdarma|ücretsiz"
		other = "shipping|delivery|returns|versand|lieferung|livraison|envío|envio|frete|spedizione|доставка|" +
			"배송|배달|반품|주차|送料|配送|运费|運費"
	)
	if !hasLabel(text) {
		return false
	}
	text = strings.ToLower(text)
	if hasPhrase(text, other) {
		return false
	}
	_, afterLabel, _ := strings.Cut(text, ":")
	return isPhrase(leadingWord(bare(text)), free) || isPhrase(bare(afterLabel), free) ||
		hasPhrase(text, "for free|it's free|no charge|no cost|eintritt frei|entrée libre|무료|공짜|無料|免费|免費")
}
