package value

import (
	"strings"
	"unicode"
)

// What sites write in place of a value. A blank is the whole text, while a notice may stand
// among other words.
const (
	blanks = "n/a|na|n.a|none|null|nil|nan|undefined|unknown|never|open|ongoing|rolling|closed|expired|pending|" +
		"call|ask|contact|k.a|n/d|n.c|s/d|마감|종료|없음|なし|無し|无|無"
	soldOut = "sold out|soldout|sold-out|out of stock|out-of-stock|not in stock|품절|매진|재고 없음|재고없음|売り切れ|売切|完売|在庫なし|在庫切れ|品切れ|" +
		"售罄|缺货|ausverkauft|nicht auf lager|nicht vorrätig|épuisé|rupture de stock|agotado|sin stock|esgotado|esaurito|нет в наличии"
	notices = "tba|tbd|tbc|poa|to be announced|to be determined|to be confirmed|coming soon|negotiable|competitive|" +
		"on request|upon request|on application|call us|call for|contact us|contact for|ask for|get a quote|request a quote|" +
		soldOut + "|unavailable|not available|no longer available|discontinued|not specified|not applicable|" +
		"undisclosed|not disclosed|until filled|no deadline|rolling basis|open-ended|open run|asap|" +
		"상시|수시|채용시|채용 시|충원시|충원 시|영입시|영입 시|소진시|소진 시|오픈런|오픈 런|협의|미정|문의|추후|내규|면접 후|면접후|" +
		"미공개|비공개|없음|무관|별도 공지|별도공지|준비중|준비 중|접수마감|접수 마감|모집마감|모집 마감|마감됨|마감임박|마감 임박|판매종료|판매 종료|" +
		"未定|応相談|要相談|問い合わせ|問合せ|随時|オープン価格|面议|面議|待定|暂无|暫無|长期|長期|" +
		"auf anfrage|nach vereinbarung|keine angabe|nicht verfügbar|" +
		"sur demande|sur devis|nous consulter|à négocier|indisponible|" +
		"consultar|a convenir|no disponible|sob consulta|по запросу|договорная"
)

// meansNothing reports whether text that could not be read says that there is no value.
func meansNothing(text string) bool {
	text = strings.ToLower(fold(text))
	if strings.HasPrefix(text, "0000-00-00") || strings.HasPrefix(text, "0001-01-01") {
		return true // the unset dates of MySQL, and of Go and .NET
	}
	text = bare(text)
	return text == "" || isPhrase(text, blanks) || !hasDigit(text) && hasPhrase(text, notices)
}

func saysSoldOut(text string) bool { return hasPhrase(strings.ToLower(text), soldOut) }

// bare trims the punctuation round a phrase.
func bare(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return r == ' ' || r == '~' || unicode.IsPunct(r) })
}
