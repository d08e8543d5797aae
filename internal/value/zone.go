package value

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // zones are named on machines without a zone database too
)

// zoneTable has a line for each offset in minutes, or each place, and its names.
const zoneTable = `
0 = z ut utc gmt wet greenwich_mean coordinated_universal universal
60 = cet met mez bst west wat central_european central_european_standard british_summer
120 = cest mest mesz eet sast cat central_european_summer
180 = eest msk eat trt idt
300 = pkt
330 = india india_standard indian_standard
345 = npt
420 = ict wib
480 = hkt sgt awst pht myt wita china china_standard beijing
540 = kst jst wit korea korean korea_standard korean_standard japan japan_standard
570 = acst
600 = aest
630 = acdt
660 = aedt
720 = nzst
780 = nzdt
-150 = ndt
-180 = adt brt art
-210 = nst
-240 = edt eastern_daylight
-300 = est cdt eastern_standard central_daylight
-360 = cst mdt central_standard mountain_daylight
-420 = mst pdt mountain_standard pacific_daylight
-480 = pst akdt pacific_standard
-540 = akst
-600 = hst
America/New_York = et eastern
America/Chicago = ct central
America/Denver = mt mountain
America/Los_Angeles = pt pacific
`

// zones loads each zone when it is first used.
var zones = sync.OnceValue(func() map[string]func() (*time.Location, error) {
	table := map[string]func() (*time.Location, error){}
	for line := range strings.Lines(zoneTable) {
		place, names, _ := strings.Cut(line, " = ")
		load := sync.OnceValues(func() (*time.Location, error) {
			if offset, err := time.ParseDuration(place + "m"); err == nil {
				return fixedZone(int(offset.Minutes())), nil
			}
			return time.LoadLocation(place)
		})
		for name := range strings.FieldsSeq(names) {
			table[name] = load
		}
	}
	return table
})

// sharedZones are the abbreviations that a region or language reads in its own way. Failing
// that, CST and PST are American by RFC 822 and BST is British, while the rest are refused.
var sharedZones = [...]struct {
	name, places string
	minutes      int
}{
	{"cst", "zh|cn|tw", 480}, {"pst", "ph|fil", 480}, {"bst", "bd|bn", 360},
	{"ist", "in|hi|ta|te|mr", 330}, {"ist", "ie|ga", 60}, {"ist", "il|he", 120},
	{"ast", "ca|pr|us", -240}, {"ast", "sa|qa|kw|bh|iq", 180}, {"gst", "ae|om", 240},
}

var placePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific|US|Etc)(?:/[A-Z][\w+-]*)+`)
})

var errOffset = errors.New("no such offset from UTC: drop it with `regex:` and set `timezone:`")

func fixedZone(minutes int) *time.Location { return time.FixedZone("", minutes*60) }

func errZone(name string) error {
	return fmt.Errorf("the zone %s is unknown or ambiguous: set `timezone:` to a zone that uses it, or drop it with `regex:`", name)
}

// ZoneOf returns the name of the one zone in which a language is used, or "".
func ZoneOf(lang string) string {
	switch l := parseLocale(lang); {
	case l.language == "ko" && isPhrase(l.region, "|kr"):
		return "Asia/Seoul"
	case l.language == "ja" && isPhrase(l.region, "|jp"):
		return "Asia/Tokyo"
	}
	return ""
}

var languageZones = map[string]func() (*time.Location, error){
	"Asia/Seoul": sync.OnceValues(func() (*time.Location, error) { return time.LoadLocation("Asia/Seoul") }),
	"Asia/Tokyo": sync.OnceValues(func() (*time.Location, error) { return time.LoadLocation("Asia/Tokyo") }),
}

// clockZone returns the zone of a time that states none: the source's, or that of its language. It is nil if neither says.
func (p phrase) clockZone() *time.Location {
	c := p.context
	if c.Zone != nil {
		return c.Zone
	}
	name := cmp.Or(ZoneOf(c.Locale), ZoneOf(c.Lang))
	switch {
	case name != "":
	case strings.ContainsFunc(p.text, isHangul):
		name = ZoneOf("ko")
	case c.DetectLang != nil:
		name = ZoneOf(c.DetectLang())
	}
	if name == "" {
		return nil
	}
	zone, _ := languageZones[name]() // the binary holds the zone database
	return zone
}

// writtenZone returns the zone that the text gives for its time, or nil.
func (p phrase) writtenZone(year int) (*time.Location, error) {
	ts, i := p.tokens, p.clock.at+1
	if ts.at(i).digits(4, 4) { // 14:05:00 2025 KST
		i++
	}
	if ts.at(i).text == "-" && ts.at(i+1).kind == clockToken && !p.isOffset(i) || ts.at(i).text == "~" && ts.at(i+1).kind == clockToken {
		i += 2 // 2-4pm EDT
	}
	for isPhrase(ts.at(i).text, "(|[|,") {
		i++
	}
	if isPhrase(ts.at(i).text, "gmt|utc|ut") && isPhrase(ts.at(i+1).text, "+|-") && !ts.at(i+2).spaced {
		return p.offset(i + 1)
	}
	if p.isOffset(i) {
		return p.offset(i)
	}
	if name := ts.at(i).text; isAlphabetic(firstRune(name)) {
		if zone, err := p.namedZone(i, year); zone != nil || err != nil {
			return zone, err
		}
	}
	// A zone may also stand apart from its time.
	for j, t := range ts {
		if t.kind == unknownWord && j != i && (len(t.text) == 3 || len(t.text) == 4) && t.text[len(t.text)-1] == 't' &&
			zones()[t.text] != nil && (j == 0 || j >= len(ts)-2) && hasPhrase(p.text, strings.ToUpper(t.text)) {
			return p.namedZone(j, year)
		}
	}
	switch {
	case !strings.ContainsFunc(p.text, isCJK):
	case hasPhrase(p.text, "한국시간|한국 시간|한국시각|한국 시각|日本時間"):
		return fixedZone(540), nil
	case hasPhrase(p.text, "北京时间|北京時間"):
		return fixedZone(480), nil
	}
	return nil, nil
}

// isOffset tells the -05:00 of a zone from the end of a span such as 09:00-12:00.
func (p phrase) isOffset(i int) bool {
	sign, next := p.tokens.at(i), p.tokens.at(i+1)
	switch {
	case next.spaced || next.kind != numberToken && next.kind != clockToken:
		return false
	case sign.text != "-":
		return sign.text == "+"
	case next.kind == clockToken:
		return (p.clock.machine || sign.spaced) && next.couldBeOffset()
	}
	return next.digits(3, 4) && !isPhrase(p.tokens.at(i+2).text, ".|/|-|년|年") || next.digits(1, 2) && p.clock.machine && i+2 == len(p.tokens)
}

func (p phrase) offset(i int) (*time.Location, error) {
	ts := p.tokens
	t := ts.at(i + 1)
	hour, minute := t.n/100, t.n%100
	switch {
	case t.digits(1, 2):
		if hour, minute = t.n, 0; ts.at(i + 2).touching(":") {
			minute = ts.at(i + 3).n
		}
	case !t.digits(3, 4) && !t.couldBeOffset():
		return nil, errOffset
	}
	if hour > 14 || minute > 59 {
		return nil, errOffset
	}
	if ts[i].text == "-" {
		return fixedZone(-hour*60 - minute), nil
	}
	return fixedZone(hour*60 + minute), nil
}

// namedZone reads the word at i as a zone. It returns nil for a word that is no zone at all.
func (p phrase) namedZone(i, year int) (*time.Location, error) {
	ts, name := p.tokens, p.tokens[i].text
	if ts.at(i + 1).touching("/") {
		if place := placePattern().FindString(p.text); place != "" {
			zone, err := time.LoadLocation(place)
			if err != nil {
				return nil, errZone(place)
			}
			return zone, nil
		}
	}
	for end, words := i+1, name; end <= i+3 && isAlphabetic(firstRune(ts.at(end).text)) && name != "local"; end++ {
		if ts[end].text == "time" && (zones()[words] != nil || zones()[name] == nil) {
			if load := zones()[words]; load != nil {
				return load()
			}
			return nil, errZone(strings.ReplaceAll(words, "_", " ") + " time")
		}
		words += "_" + ts[end].text
	}
	upper := strings.ToUpper(name)
	capitals := hasPhrase(p.text, upper)
	// In lower case and mid-sentence, est, cet and ist are ordinary words.
	if !capitals && isAlphabetic(firstRune(ts.at(i+1).text)) && !isPhrase(name, "utc|gmt") {
		return nil, nil
	}
	for _, month := range [...]time.Month{time.January, time.July} {
		if own, offset := time.Date(year, month, 1, 0, 0, 0, 0, p.zone).Zone(); own == upper {
			return fixedZone(offset / 60), nil
		}
	}
	l, shared := p.context.locale(), false
	for _, z := range sharedZones {
		if z.name == name && (isPhrase(l.region, z.places) || l.region == "" && isPhrase(l.language, z.places)) {
			return fixedZone(z.minutes), nil
		}
		shared = shared || z.name == name
	}
	if load := zones()[name]; load != nil {
		return load()
	}
	abbreviation := len(name) >= 3 && len(name) <= 5 || len(name) == 2 && name[1] == 't' || len(name) == 1 && p.clock.machine
	if shared || capitals && abbreviation && ts[i].kind == unknownWord && !isPhrase(name, "n|new|hot|live|open|start|close") {
		return nil, errZone(upper)
	}
	return nil, nil
}
