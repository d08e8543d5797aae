package value

import (
	"errors"
	"strings"
	"sync"
)

var (
	errSmallM = errors.New("m may be millions, metres or minutes: drop it with `regex:`, or write M with `template:`")
	errMil    = errors.New("mil is a thousand in Spanish and a million in English: set `locale:`")
)

// magnitudeTable has the words for thousand, million, billion and trillion, parted by |. The lines for * hold in
// every language. The others have short forms that are units elsewhere. A word in lower case matches in any case.
//
//nolint:misspell // the words are of many languages
const magnitudeTable = `
* = k thousand tsd tausend mille millier mila duizend tusen tusind tys tysiąc tysiąca tysiące tysięcy tisíc tisíce ezer tuhatta mii ribu rb nghìn ngàn|||
* = тыс тысяч тысячи тысяча тис тисяч тисячі χιλ χιλιάδες พัน हज़ार हजार ألف الف آلاف|||
* = |M mn mln mio million millions millionen millón millones milhão milhões milione milioni miljoen miljon miljoner millioner||
* = |milion miliona miliony milionów milionu milionů millió miljoona miljoonaa milioane milyon jt juta triệu||
* = |млн миллион миллиона миллионов мільйон мільйона мільйони мільйонів εκατομμύριο εκατομμύρια ล้าน مليون ملايين||
* = ||bn billion mrd mld milliard milliards milliarde milliarden milliarder miliardo miliardi miljard miljarder bilhão bilhões|
* = ||miliard miliarda miliardy miliardów milliárd miljardi miljardia miliarde milyar miliar tỷ พันล้าน مليار|
* = ||млрд миллиард миллиарда миллиардов мільярд мільярда мільярди мільярдів δισ δισεκατομμύριο δισεκατομμύρια|
* = |||tn trillion billionen billón billones triliun трлн
en = |mil mill||
de = |mill||bio billion
fr = ||md mds|billion bn
es = mil|mill mm||B
pt = mil|mi|bi mM|tri
it = |mil||
nl = |milj||bln
sv = tn tkr|milj mkr mnkr|md mdr mdkr|bn
da = t|mill|mia|bio
no nb nn = |mill||bill
id = ||M|T
tr = B bin||mr mlr|
cs = tis|mil||bil
hu = e|||B
fi = t|milj||bilj
ro = |mil||tril
el = |εκ εκατ||τρισ
hi = ||अ अरब|
vi = N|tr|T|
`

var magnitudes = sync.OnceValue(func() map[[2]string]int {
	table := map[[2]string]int{}
	for line := range strings.Lines(magnitudeTable) {
		languages, words, _ := strings.Cut(line, " = ")
		for i, group := range strings.Split(words, "|") {
			for word := range strings.FieldsSeq(group) {
				for language := range strings.FieldsSeq(languages) {
					table[[2]string{language, word}] = 3 * (i + 1)
				}
			}
		}
	}
	return table
})

// magnitude reads a word such as k or million at the start of rest, and returns its power of ten.
func (s scanner) magnitude(before, rest string) (power, size int, err error) {
	trimmed := strings.TrimPrefix(rest, " ")
	if after, ok := strings.CutPrefix(trimmed, "de "); ok && isPhrase(leadingWord(after), "mii|milioane|miliarde") { // Romanian
		trimmed = after
	}
	word := leadingWord(trimmed)
	if word == "" {
		return 0, 0, nil
	}
	size = len(rest) - len(trimmed) + len(word)
	if next := firstRune(rest[size:]); next >= '0' && next <= '9' || next == '²' || next == '³' || next == '/' && word == "m" {
		return 0, 0, nil
	}
	language, lower := s.context.locale().language, strings.ToLower(word)
	for _, key := range [...][2]string{{language, word}, {language, lower}, {"*", word}, {"*", lower}} {
		if power = magnitudes()[key]; power > 0 {
			break
		}
	}
	attached := len(trimmed) == len(rest)
	money := func() bool { return signBefore(before).text != "" || signAfter(rest[size:]).text != "" }
	switch {
	case lower == "mil" && (power == 0 || language == "en" && s.context.Locale == ""): // a template's "en" says nothing
		return 0, 0, errMil
	case lower == "mil" && power == 3:
		if next := leadingWord(strings.TrimPrefix(rest[size:], " ")); isPhrase(next, "M|millones|milhões") {
			power, size = 9, size+len(" ")+len(next)
		}
	case power > 0:
	case lower == "w" && language == "zh", word == "หมื่น": // wàn, 万
		power = 4
	case isPhrase(lower, "lakh|lakhs|lac|lacs|लाख|แสน"):
		power = 5
	case word == "m" && attached && money(), word == "MM" && money():
		power = 6
	case word == "m" && attached && !s.money:
		err = errSmallM
	case isPhrase(lower, "crore|crores|करोड़"), lower == "cr" && strings.Contains(signBefore(before).codes, "INR"), word == "क" && language == "hi":
		power = 7
	case word == "B" && (attached || money()), word == "b" && attached && money():
		power = 9
	case word == "T" && attached && money():
		power = 12
	}
	if power > 0 && len(word) > 2 && strings.HasPrefix(rest[size:], ".") {
		size++
	}
	return power, size, err
}
