package value

import (
	"errors"
	"strings"

	"sujip/internal/model"
)

// Answers count only as the whole text. A state of stock may have other words round it.
const (
	yeses = "true|t|yes|y|1|on|checked|selected|enabled|available|o|○|◯|⭕|✓|✔|☑|✅|" +
		"예|네|참|있음|유|가능|はい|あり|有り|有|可|是|ja|wahr|oui|vrai|sí|si|verdadero|sim|да|verfügbar|lieferbar|disponible"
	noes = "false|f|no|n|0|off|unchecked|disabled|x|×|✕|✗|✘|❌|" +
		"아니오|아니요|거짓|없음|무|불가|불가능|いいえ|なし|無し|無|不可|否|无|nein|falsch|non|faux|falso|não|нет"
	inStock = "in stock|instock|in-stock|available now|limitedavailability|재고 있음|재고있음|판매중|판매 중|구매 가능|구매가능|" +
		"在庫あり|在庫有り|有货|auf lager|vorrätig|en stock|em estoque|в наличии"
	notInStock = soldOut + "|outofstock|unavailable|discontinued|no stock|판매 종료|판매종료|판매 중지|판매중지|판매 중단|판매중단|구매 불가|구매불가|indisponible"
	negations  = "not|no|no longer|never|none|isn't|aren't|nicht|kein|pas|non|plus|não|sin|не|нет|아님|않"
	// What is only expected or asked about is no state.
	hedges = "soon|when|if|will|expected|almost|nearly|notify|again|bald|bientôt|임박|예정|間近"
)

var errNoBool = errors.New("neither yes nor no: turn it into one with `regex:` and `template:`")

func readBool(text string) (model.Value, error) {
	text, _ = cutAny(strings.ToLower(text), "https://schema.org/", "http://schema.org/")
	text = strings.Trim(text, " .!()[]\ufe0f")
	denied, negated := cutAny(strings.TrimPrefix(text, "currently "), "not ", "no longer ", "nicht ", "no ", "non ", "pas ")
	denied = strings.TrimPrefix(strings.TrimPrefix(denied, "currently "), "yet ")
	state := false
	switch {
	case isPhrase(text, yeses):
		state = true
	case isPhrase(text, noes), negated && len(denied) > 3 && isPhrase(denied, yeses), strings.HasPrefix(text, "0 ") && hasPhrase(text, inStock):
	case hasPhrase(text, hedges) && !startsWithAny(text, "out of stock", "sold out", "not in stock"):
		return model.Value{}, errNoBool
	default:
		// Each state is judged without the words of the other, since "not in stock" holds "in stock".
		rest := withoutPhrases(text, notInStock)
		out, in := rest != text, hasPhrase(rest, inStock)
		// A denial is read only within one clause, and never of a denial.
		denies := hasPhrase(rest, negations)
		if out == in || denies && (out || strings.ContainsAny(text, ",.;(-")) {
			return model.Value{}, errNoBool
		}
		state = in && !denies
	}
	if state {
		return model.Of("true"), nil
	}
	return model.Of("false"), nil
}

func withoutPhrases(text, phrases string) string {
	for phrase := range strings.SplitSeq(phrases, "|") {
		if hasPhrase(text, phrase) {
			text = strings.ReplaceAll(text, phrase, " ")
		}
	}
	return text
}
