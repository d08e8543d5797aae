package value

import (
	"strings"
	"sync"
)

// kind is the part that a token plays in a date.
type kind uint8

const (
	unknownWord kind = iota
	numberToken
	markToken // one character of punctuation
	clockToken
	monthWord     // n is the month
	weekdayWord   // n is the time.Weekday
	unitWord      // n is the unit
	dayWord       // n is the days from today
	yearWord      // n is the years from this one
	directionWord // n is -1 for the past and 1 for the future
	dayPartWord   // n is the part of the day
	countWord     // n is the number
	rangeWord
	fillerWord
	lunarWord
)

// Units of time. 시 and Uhr are hours on the clock, not lengths.
const (
	seconds = iota
	minutes
	hours
	days
	weeks
	months
	years
	oclock
)

// Parts of the day.
const (
	morning = iota + 1
	afternoon
	midday
	night
	midnight
)

// meaning is a word's entry in the lexicon.
type meaning struct {
	kind kind
	n    int
	// language is set for the month names that are ordinary words elsewhere (set, out, sie).
	language string
}

// In these tables | parts one value from the next, counting up from the first.
const (
	monthNames = "january jan januar jänner jän janvier janv enero ene|february feb febr februar feber février févr fév febrero|" +
		"march mar märz mär mrz maerz mars marzo|april apr avril avr abril abr|may mai mayo|june jun juni juin junio|" +
		"july jul juli juillet juil juill julio|august aug août aoû agosto ago|september sep sept septembre septiembre setiembre|" +
		"october oct oktober okt octobre octubre|november nov novembre noviembre|december dec dezember dez décembre diciembre dic"
	weekdayNames = "sunday sun sonntag dimanche domingo 일요일 日曜日 日曜 星期日 星期天 周日|monday mon montag lundi lunes 월요일 月曜日 月曜 星期一 周一|" +
		"tuesday tue tues dienstag mardi martes 화요일 火曜日 火曜 星期二 周二|wednesday wed mittwoch mercredi miércoles 수요일 水曜日 水曜 星期三 周三|" +
		"thursday thu thur thurs donnerstag jeudi jueves 목요일 木曜日 木曜 星期四 周四|friday fri freitag vendredi viernes 금요일 金曜日 金曜 星期五 周五|" +
		"saturday sat samstag samedi sábado 토요일 土曜日 土曜 星期六 周六"
	unitNames = "s sec secs second seconds sek sekunde sekunden seconde secondes segundo segundos 초 秒 秒钟 秒鐘|" +
		"m min mins minute minutes minuten minuto minutos mn 분 分 分钟 分鐘 分間|" +
		"h hr hrs hs hour hours std stunde stunden heure heures hora horas 시간 時間 小时 小時 个小时 個小時|" +
		"d day days tag tage tagen j jour jours día días 일 日 天 日間 号 號|" +
		"w wk wks week weeks woche wochen semaine semaines semana semanas 주 주일 週 週間 周 星期 个星期|" +
		"mo mos month months monat monate monaten mois mes meses 월 개월 달 月 ヶ月 ヵ月 か月 カ月 ケ月 个月 個月|" +
		"y yr yrs year years jahr jahre jahren ans année années año años 년 年|" +
		"uhr oclock 시 時 时 点 點 点钟"
	dayNames = "그끄제 그끄저께 大前天|그제 그저께 一昨日 おととい 前天 vorgestern anteayer antier|" +
		"yesterday 어제 昨日 きのう 昨天 gestern hier ayer|" +
		"today tonight now 오늘 금일 방금 지금 今日 本日 きょう たった今 今天 刚刚 剛剛 刚才 heute jetzt soeben gerade aujourd maintenant instant hoy ahora|" +
		"tomorrow 내일 명일 明日 あした 明天 morgen demain mañana|모레 내일모레 明後日 あさって 后天 後天 übermorgen|글피 大后天"
	directionNames = "전 前 以前 之前 vor hace last 지난||in later left remaining next 후 뒤 남음 남았 後 后 以后 之后 あと 残り 还剩 noch dans en dentro quedan"
	dayPartNames   = "am morning morgens vormittags matin madrugada 오전 아침 새벽 午前 朝 上午 早上 早晨 凌晨|" +
		"pm afternoon evening nachmittags abends soir tarde 오후 저녁 午後 夕方 下午 傍晚|" +
		"noon midday mittags midi mediodía 정오 낮 正午 昼 中午|" +
		"night nachts nuit noche 밤 夜 深夜 晚 晚上|" +
		"midnight mitternacht minuit medianoche 자정"
	countNames = "a an one ein eine einem einer un une una 한|two zwei deux dos 두|three drei trois tres 세|four vier quatre cuatro 네|" +
		"five fünf cinq cinco 다섯|six sechs seis 여섯|seven sieben siete 일곱|eight acht huit ocho 여덟|" +
		"nine neun neuf nueve 아홉|ten zehn dix diez 열|eleven elf onze 열한|twelve zwölf douze doce 열두|" +
		"thirteen treize trece|fourteen quatorze catorce|fifteen quinze quince|sixteen seize dieciséis|seventeen diecisiete|" +
		"eighteen dieciocho|nineteen diecinueve|twenty vingt veinte|veintiuno|veintidós|veintitrés|veinticuatro|veinticinco|" +
		"veintiséis|veintisiete|veintiocho|veintinueve|thirty trente treinta||||||||||forty||||||||||fifty"
	yearNames   = "재작년 一昨年|작년 지난해 去年 昨年 lastyear|올해 금년 今年 本年 thisyear|내년 来年 明年 nextyear|내후년 再来年 后年"
	lunarNames  = "음력 农历 農曆 阴历 陰曆 旧暦"
	rangeNames  = "to till until through thru bis au al hasta 부터 から 至 到"
	fillerNames = "t at on of the and just about um den dem der und le la las el de del du em di y et às г года року r " +
		"в alle om kl klo posted published updated edited 에 까지 경 약 마감 등록 등록일 작성 작성일 수정 수정일 입력 の に まで 頃 更新 投稿 发布于 的"
)

// longestCJKWord is in characters.
const longestCJKWord = 4

var lexicon = sync.OnceValue(func() map[string]meaning {
	words := map[string]meaning{}
	add := func(m meaning, table string) {
		for entry := range strings.SplitSeq(table, "|") {
			for word := range strings.FieldsSeq(entry) {
				if _, taken := words[plain(word)]; !taken {
					words[plain(word)] = m
				}
			}
			m.n++
		}
	}
	add(meaning{kind: monthWord, n: 1}, monthNames)
	add(meaning{kind: weekdayWord}, weekdayNames)
	add(meaning{kind: unitWord}, unitNames)
	add(meaning{kind: dayWord, n: -3}, dayNames)
	add(meaning{kind: directionWord, n: -1}, directionNames)
	add(meaning{kind: dayPartWord, n: morning}, dayPartNames)
	add(meaning{kind: countWord, n: 1}, countNames)
	add(meaning{kind: rangeWord}, rangeNames)
	add(meaning{kind: fillerWord}, fillerNames)
	add(meaning{kind: yearWord, n: -2}, yearNames)
	add(meaning{kind: lunarWord}, lunarNames)
	add(meaning{kind: unitWord}, otherUnitNames)
	add(meaning{kind: dayWord, n: -3}, otherDayNames)
	add(meaning{kind: directionWord, n: -1}, otherDirectionNames)
	add(meaning{kind: countWord, n: 1}, otherCountNames)
	for _, other := range otherMonthNames {
		add(meaning{kind: monthWord, n: 1, language: other.language}, other.names)
	}
	return words
})

// plain lowers a word and drops the accents that sites often leave out.
func plain(word string) string {
	return strings.Map(func(r rune) rune {
		switch r {
		case 'á', 'à', 'ä':
			return 'a'
		case 'é', 'è':
			return 'e'
		case 'í', 'ı':
			return 'i'
		case 'û', 'ü':
			return 'u'
		case 'ñ':
			return 'n'
		}
		return r
	}, strings.ToLower(word))
}

// idioms rewrites phrases as words that the lexicon has. It works on lower-case text.
var idioms = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(
		"a.m.", "am", "p.m.", "pm", "a.m", "am", "p.m", "pm", "a. m.", "am", "p. m.", "pm", "o'clock", "oclock",
		"day before yesterday", "vorgestern", "day after tomorrow", "übermorgen", "last night", "yesterday night",
		"from now", "later", "a few seconds ago", "now", "few seconds ago", "now", "moments ago", "now", "a moment ago", "now",
		"half an hour", "30 minutes", "il y a", "vor", "avant-hier", "vorgestern", "après-demain", "übermorgen", "après-midi", "pm",
		"pasado mañana", "übermorgen", "la mañana", "am", "esta mañana", "hoy am", "heute morgen", "heute morgens", "gestern morgen", "gestern morgens",
		"d-day", "d-0", "d day", "d-0", "하루", "1일", "이틀", "2일", "사흘", "3일", "나흘", "4일", "열흘", "10일", "일주일", "1주",
		"조금 전", "방금", "半年", "6个月", "반년", "6개월", "yang lalu", "lalu", "un'ora", "1 ore", "hôm qua", "yesterday", "hôm nay", "today",
		"i går", "igår", "i dag", "idag", "há um ", "há 1 ", "hari ini", "today", "только что", "now", "last year", "lastyear", "this year", "thisyear", "next year", "nextyear",
		"l'année dernière", "lastyear", "l'année prochaine", "nextyear", "año pasado", "lastyear", "próximo año", "nextyear",
		"letzten jahres", "lastyear", "letztes jahr", "lastyear", "nächsten jahres", "nextyear", "nächstes jahr", "nextyear",
		"ม.ค.", " มกราคม ", "ก.พ.", " กุมภาพันธ์ ", "มี.ค.", " มีนาคม ", "เม.ย.", " เมษายน ", "พ.ค.", " พฤษภาคม ", "มิ.ย.", " มิถุนายน ", "ก.ค.", " กรกฎาคม ",
		"ส.ค.", " สิงหาคม ", "ก.ย.", " กันยายน ", "ต.ค.", " ตุลาคม ", "พ.ย.", " พฤศจิกายน ", "ธ.ค.", " ธันวาคม ", "พ.ศ.", "", "ค.ศ.", "",
		"廿", "二十", "元月", "1月", "년도", "년", "de 1.9", "de 19", "de 2.0", "de 20", "시월", "10월", "유월", "6월", "半小时", "30分钟", "元年", "1年",
	)
})

// lastUnit rewrites a text that is only "last week" or the like, as lists round an age. Among
// other words it names a span of days, and is left alone.
func lastUnit(text string) string {
	switch {
	case isPhrase(text, "last week|지난주|지난 주|先週|上周|letzte woche|la semaine dernière|la semana pasada"):
		return "1 week ago"
	case isPhrase(text, "last month|지난달|지난 달|先月|上个月|letzten monat|le mois dernier|el mes pasado"):
		return "1 month ago"
	case isPhrase(text, "last year|작년|昨年|去年|letztes jahr|l'année dernière|el año pasado"):
		return "1 year ago"
	}
	return ""
}

// eras holds the year before each era's first.
var eras = [...]struct {
	name string
	base int
}{{"令和", 2018}, {"平成", 1988}, {"昭和", 1925}, {"大正", 1911}, {"明治", 1867}, {"주체", 1911}, {"民國", 1911}, {"民国", 1911}}

// ordinalNames has the stems of the German words, which take several endings.
const ordinalNames = "first premier primero erste|second zweite|third dritte|fourth vierte|fifth fünfte|sixth sechste|seventh siebte|" +
	"eighth achte|ninth neunte|tenth zehnte|eleventh elfte|twelfth zwölfte|thirteenth dreizehnte|fourteenth vierzehnte|" +
	"fifteenth fünfzehnte|sixteenth sechzehnte|seventeenth siebzehnte|eighteenth achtzehnte|nineteenth neunzehnte|twentieth zwanzigste|" +
	"einundzwanzigste|zweiundzwanzigste|dreiundzwanzigste|vierundzwanzigste|fünfundzwanzigste|sechsundzwanzigste|" +
	"siebenundzwanzigste|achtundzwanzigste|neunundzwanzigste|thirtieth dreißigste|einunddreißigste"

var ordinals = sync.OnceValue(func() map[string]int {
	table := map[string]int{}
	for i, entry := range strings.Split(ordinalNames, "|") {
		for word := range strings.FieldsSeq(entry) {
			word = plain(word)
			if table[word] = i + 1; strings.HasSuffix(word, "te") {
				table[word+"n"], table[word+"r"] = i+1, i+1
			}
		}
	}
	return table
})
