package value

// The words of languages that are read less fully than those of words.go: month names, and
// enough for "2 days ago" and "yesterday". The tables have the same form.

var otherMonthNames = [...]struct{ language, names string }{
	{"it", "gennaio gen|febbraio||aprile|maggio mag|giugno giu|luglio lug||settembre set|ottobre ott||dicembre"},
	{"pt", "janeiro|fevereiro fev|março||maio|junho|julho||setembro|outubro out|novembro|dezembro"},
	{"nl", "januari|februari|maart mrt||mei|||augustus"},
	{"sv", "||marts||maj|||augusti||||desember des"},
	{"id", "||maret|||||agustus agu agt"},
	{"tr", "ocak oca|şubat şub|mart|nisan nis|mayıs|haziran haz|temmuz tem|ağustos ağu|eylül eyl|ekim eki|kasım kas|aralık ara"},
	{"pl", "stycznia sty|lutego lut|marca|kwietnia kwi|maja|czerwca cze|lipca lip|sierpnia sie|września wrz|października paź|listopada lis|grudnia gru"},
	{"ru", "января январь янв|февраля февраль фев февр|марта март мар|апреля апрель апр|мая май|июня июнь июн|июля июль июл|" +
		"августа август авг|сентября сентябрь сен сент|октября октябрь окт|ноября ноябрь ноя нояб|декабря декабрь дек"},
	{"uk", "січня січ|лютого лют|березня бер|квітня квіт|травня трав|червня черв|липня лип|серпня серп|вересня вер|жовтня жовт|листопада лист|грудня груд"},
	{"cs", "ledna|února|března|dubna|května|června|července|srpna|září|října|listopadu|prosince"},
	{"hu", "||március márc|április|május máj|június jún|július júl|augusztus|szeptember szept|október"},
	{"fi", "tammikuuta|helmikuuta|maaliskuuta|huhtikuuta|toukokuuta|kesäkuuta|heinäkuuta|elokuuta|syyskuuta|lokakuuta|marraskuuta|joulukuuta"},
	{"ro", "ianuarie ian|februarie|martie|aprilie||iunie iun|iulie iul||septembrie|octombrie|noiembrie|decembrie"},
	{"el", "ιανουαρίου ιαν|φεβρουαρίου φεβ|μαρτίου μαρ|απριλίου απρ|μαΐου μαΐ|ιουνίου ιουν|ιουλίου ιουλ|αυγούστου αυγ|" +
		"σεπτεμβρίου σεπ|οκτωβρίου οκτ|νοεμβρίου νοε|δεκεμβρίου δεκ"},
	{"th", "มกราคม|กุมภาพันธ์|มีนาคม|เมษายน|พฤษภาคม|มิถุนายน|กรกฎาคม|สิงหาคม|กันยายน|ตุลาคม|พฤศจิกายน|ธันวาคม"},
	{"hi", "जनवरी जन|फरवरी फ़रवरी फ़र|मार्च|अप्रैल|मई|जून|जुलाई जुल|अगस्त अग|सितंबर सितम्बर सित|अक्टूबर अक्तूबर अक्टू|नवंबर नवम्बर नव|दिसंबर दिसम्बर दिस"},
	{"ar", "يناير|فبراير|مارس|أبريل إبريل ابريل|مايو|يونيو|يوليو|أغسطس اغسطس|سبتمبر|أكتوبر اكتوبر|نوفمبر|ديسمبر"},
}

const (
	otherUnitNames = "secondo secondi seconde seconden секунду секунды секунд sekund sekundy sekunder saniye detik giây|" +
		"minuti minuut минуту минуты минут мин minutę minuty minut minuter minutter dakika menit phút|" +
		"ore uur uren час часа часов ч godzinę godziny godzin godz timme timmar timer saat jam giờ|" +
		"giorno giorni dag dagen dagar dage dager день дня дней дн dzień dni gün hari ngày|" +
		"settimana settimane weken неделю недели недель tydzień tygodnie tygodni vecka veckor uge uger uke uker hafta minggu tuần|" +
		"mês mese mesi maand maanden месяц месяца месяцев miesiąc miesiące miesięcy månad månader måned måneder ay bulan tháng|" +
		"anno anni jaar jaren год лет rok lata lat år yıl tahun năm"
	otherDayNames = "|anteontem eergisteren позавчера przedwczoraj|ontem ieri gisteren вчера вчора wczoraj igår dün kemarin|" +
		"hoje agora oggi adesso vandaag сегодня сьогодні dzisiaj dziś idag bugün|amanhã domani завтра jutro imorgon yarın besok|dopodomani overmorgen послезавтра"
	otherDirectionNames = "há atrás fa geleden назад temu sedan siden önce lalu trước||tra fra через za sonra lagi nữa"
	otherCountNames     = "uma uno een"
)
