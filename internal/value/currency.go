package value

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/currency"

	"sujip/internal/model"
)

// signTable has a line for each code and its signs, which match in any case if written in lower
// case. Where currencies share a sign, a list such as "CAD:ca USD" says which one a region or
// language means; an entry without a colon is the default.
const signTable = `
KRW = ₩ 원 圓 won krw ウォン 韩元 韓元
EUR = € eur euro euros 유로 ユーロ 欧元 歐元 евро
USD = us$ u$s $us usd 美元 米ドル
GBP = £ gbp pounds 파운드 ポンド 英镑
JPY = 円 jp¥ jpy yen 엔 日元 日圓
CNY = cn¥ cny rmb yuan 위안 人民币 人民幣 人民元
CAD = c$ ca$ cad$ can$ cdn$ $ca cad
AUD = a$ au$ aud$ aud
NZD = nz$ nzd
HKD = hk$ hkd 港元 港币 港幣
SGD = s$ sg$ sgd$ sgd
TWD = nt$ ntd twd 新台幣
MXN = mx$ mex$ mxn
BRL = r$ brl reais
DOP = rd$
JMD = j$
BZD = bz$
TTD = tt$
CHF = chf Fr sfr franken
RUB = ₽ руб р рубль рубля рублей rub
UAH = ₴ грн uah
BYN = byn
KZT = ₸ тг тенге
PLN = zł zl pln
CZK = kč czk
HUF = Ft huf
RON = lei
BGN = лв
RSD = дин din dinara
HRK = kn
TRY = ₺ TL
SEK = sek
NOK = nok
DKK = dkk
INR = ₹ inr
IDR = rp idr
MYR = RM myr
THB = ฿ บาท baht thb
VND = ₫ đ vnđ vnd đồng
PHP = ₱ Php
ILS = ₪ nis
NGN = ₦
ZAR = R
PEN = S/
CRC = ₡
PYG = ₲
GHS = ₵
GEL = ₾
AZN = ₼
AMD = ֏
MNT = ₮
LAK = ₭
KHR = ៛
BDT = ৳
KES = ksh
TZS = tsh
AED = د.إ
KWD = KD د.ك
BHD = BD د.ب
OMR = ر.ع
JOD = JD د.أ
TND = DT د.ت
SAR = ر.س
EGP = e£ جنيه ج.م
CAD:ca AUD:au NZD:nz SGD:sg HKD:hk TWD:tw MXN:mx ARS:ar CLP:cl COP:co UYU:uy USD = $ ¢ dollar dollars 달러 ドル
CNY:zh JPY = ¥
TWD:tw HKD:hk CNY = 元 圆 块
SEK:se SEK:sv NOK:no NOK:nb NOK:nn DKK:dk DKK:da ISK:is = kr
PKR:pk LKR:lk NPR:np INR = rs ₨ rupees
MXN:mx ARS:ar CLP:cl COP:co PHP:ph = peso pesos
SAR:sa QAR:qa OMR:om IRR:ir IRR:fa = ﷼ ريال ریال
XOF:sn XOF:ci XAF:cm XAF:ga = fcfa cfa
BYN:by BYN:be ETB:et = Br
 = تومان
`

// nameTable has the names of several words, whose last alone would be another currency.
const nameTable = `
USD = us dollar|us dollars|u.s. dollar|u.s. dollars|미국 달러|미국달러
CAD = canadian dollar|canadian dollars|$ ca|$ can|캐나다 달러|캐나다달러|カナダドル
AUD = australian dollar|australian dollars|$ au|호주 달러|호주달러|豪ドル
NZD = new zealand dollar|new zealand dollars|뉴질랜드 달러|뉴질랜드달러
HKD = hong kong dollar|hong kong dollars|홍콩 달러|홍콩달러|香港ドル
SGD = singapore dollar|singapore dollars|싱가포르 달러|싱가포르달러
TWD = taiwan dollar|taiwan dollars|대만 달러|대만달러|台湾ドル|新台幣
GBP = pound sterling|pounds sterling|british pound|british pounds
EGP = egyptian pound|egyptian pounds
CHF = swiss franc|swiss francs|스위스 프랑
MXN = mexican peso|mexican pesos|pesos mexicanos
`

// longestSign is in characters.
const longestSign = 7

var signs = sync.OnceValue(func() map[string]string {
	table := map[string]string{}
	for line := range strings.Lines(signTable) {
		codes, spellings, _ := strings.Cut(line, " = ")
		for spelling := range strings.FieldsSeq(spellings) {
			table[spelling] = codes
		}
	}
	return table
})

// sign is a currency as a text writes it. The zero sign is none.
type sign struct {
	text  string
	codes string // its entry in signTable
	size  int    // its bytes in the text, with the gap to its amount
}

// sure reports whether there is a sign, and it is not also a word, a brand or a grade.
func (s sign) sure() bool {
	return s.text != "" && !isPhrase(s.text, "BD|DT|JD|KD|ALL|AMD|BAM|BOB|CUP|GEL|MAD|MOP|PEN|PHP|SOS|TOP|TRY|R|pounds")
}

func findSign(text string) (sign, bool) {
	codes, ok := signs()[text]
	if !ok {
		codes, ok = signs()[strings.ToLower(text)]
	}
	if !ok && len(text) == 3 && strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" {
		unit, err := currency.ParseISO(text)
		codes, ok = text, err == nil && unit != currency.XXX
	}
	return sign{text: text, codes: codes}, ok
}

func inSign(r rune) bool { return r != ' ' && (r < '0' || r > '9') }

// signAfter returns the currency that text starts with.
func signAfter(text string) sign {
	rest := strings.TrimPrefix(text, " ")
	var best sign
	for end, count := 0, 0; end < len(rest) && count < longestSign; count++ {
		r, size := utf8.DecodeRuneInString(rest[end:])
		if end += size; !inSign(r) {
			break
		}
		if isAlphabetic(r) && isAlphabetic(firstRune(rest[end:])) {
			continue
		}
		// After a space, 원룸 and 엔진 are words of their own.
		if len(rest) < len(text) && isHangul(r) && !endsWord(rest[end:]) &&
			!startsWithAny(rest[end:], "입", "이", "은", "을", "에", "으로", "의", "정", "짜리", "씩", "선", "가량", "만", "과", "도") {
			continue
		}
		if s, ok := findSign(rest[:end]); ok {
			best, best.size = s, len(text)-len(rest)+end
		}
	}
	return best
}

// signBefore returns the currency that text ends with. Signs such as 원 only follow an amount:
// before one, they end another word.
func signBefore(text string) sign {
	rest := strings.TrimRight(text, " .:")
	var best sign
	for start, count := len(rest), 0; start > 0 && count < longestSign; count++ {
		r, size := utf8.DecodeLastRuneInString(rest[:start])
		if start -= size; !inSign(r) || isCJK(r) {
			break
		}
		if isAlphabetic(r) && isAlphabetic(lastRune(rest[:start])) {
			continue
		}
		if s, ok := findSign(rest[start:]); ok {
			best, best.size = s, len(text)-start
		}
	}
	if head, spaced := strings.CutSuffix(rest, " $"); spaced {
		country := head[len(strings.TrimRight(head, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")):]
		if s, ok := dollarOf(country); ok {
			best, best.size = s, len(text)-len(head)+len(country)
		}
	}
	return best
}

// dollarOf reads the capitals that stand apart before a dollar sign, as in HK $5. Single letters other than C are too often a word or a size.
func dollarOf(country string) (sign, bool) {
	s, ok := findSign(country + "$")
	return s, ok && country == strings.ToUpper(country) && (len(country) > 1 || country == "C")
}

var errNoCurrency = errors.New("no known currency in it: give the code with `value:`")

func readCurrency(text string, c Context) (model.Value, error) {
	s := newScanner(text, c, model.Price)
	lower := strings.ToLower(text)
	var a amount
	if amounts := s.amounts(); len(amounts) > 0 {
		a = s.toPay(amounts)
	}
	for line := range strings.Lines(nameTable) {
		if code, names, ok := strings.Cut(strings.TrimSpace(line), " = "); ok && hasPhrase(lower, names) {
			// Beside a price in another currency, it is only a conversion.
			if len(a.before.codes) != 3 && len(a.after.codes) != 3 {
				return model.Of(code), nil
			}
		}
	}
	if a.byCurrency() {
		// In "$5 CAD" and "CAD $5" the code settles the sign.
		outer := signBefore(text[:a.start-a.before.size])
		further := signAfter(text[a.end+a.after.size:])
		for _, candidate := range []sign{a.before, a.after, outer, further} {
			if len(candidate.codes) == 3 {
				return model.Of(candidate.codes), nil
			}
		}
		if a.before.text != "" {
			return a.before.code(c)
		}
		return a.after.code(c)
	}
	if found, ok := findSign(strings.TrimSuffix(text, ".")); ok {
		return found.code(c)
	}
	if unit, err := currency.ParseISO(text); err == nil && unit != currency.XXX && (sign{text: unit.String()}).sure() {
		return model.Of(unit.String()), nil
	}
	// A label such as "Prices in EUR". Rare codes are left out: ALL and TOP are also words.
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || unicode.IsPunct(r) })
	for i, word := range words {
		if dollar, ok := dollarOf(word); ok && i+1 < len(words) && words[i+1] == "$" {
			return dollar.code(c)
		}
		if codes, ok := signs()[strings.ToLower(word)]; ok && (word == strings.ToUpper(word) || strings.HasPrefix(strings.ToLower(word), "euro")) {
			return sign{text: word, codes: codes}.code(c)
		}
	}
	if isFree(text) {
		return model.Value{}, nil
	}
	return model.Value{}, errNoCurrency
}

func (s sign) code(c Context) (model.Value, error) {
	l := c.locale()
	for entry := range strings.FieldsSeq(s.codes) {
		code, place, shared := strings.Cut(entry, ":")
		// Only these languages name a currency: ca and ar, say, are not Canada and Argentina.
		if !shared || place == l.region || place == l.language && isPhrase(place, "zh|sv|no|nb|nn|da|is|fa|be") {
			return model.Of(code), nil
		}
	}
	if s.codes == "" {
		return model.Value{}, fmt.Errorf("%s has no ISO code: use `type: text`", s.text)
	}
	return model.Value{}, fmt.Errorf("several currencies are written %s: set `locale:` with its region", s.text)
}
