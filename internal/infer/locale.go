package infer

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/language"

	"sujip/internal/model"
	"sujip/internal/value"
)

// conventions has a locale for each common way to write dates and numbers.
var conventions = []string{"en-US", "en-GB", "de", "ko"}

// zonesByCountry has countries that keep one time, as "country=zone".
const zonesByCountry = "AT=Europe/Vienna BE=Europe/Brussels BG=Europe/Sofia CH=Europe/Zurich CN=Asia/Shanghai CZ=Europe/Prague " +
	"DE=Europe/Berlin DK=Europe/Copenhagen EE=Europe/Tallinn ES=Europe/Madrid FI=Europe/Helsinki FR=Europe/Paris GB=Europe/London " +
	"GR=Europe/Athens HK=Asia/Hong_Kong HR=Europe/Zagreb HU=Europe/Budapest IE=Europe/Dublin IL=Asia/Jerusalem IN=Asia/Kolkata " +
	"IT=Europe/Rome JP=Asia/Tokyo KR=Asia/Seoul LT=Europe/Vilnius LV=Europe/Riga MY=Asia/Kuala_Lumpur NL=Europe/Amsterdam " +
	"NO=Europe/Oslo NZ=Pacific/Auckland PH=Asia/Manila PL=Europe/Warsaw PT=Europe/Lisbon RO=Europe/Bucharest SE=Europe/Stockholm " +
	"SG=Asia/Singapore SI=Europe/Ljubljana SK=Europe/Bratislava TH=Asia/Bangkok TR=Europe/Istanbul TW=Asia/Taipei UA=Europe/Kyiv " +
	"VN=Asia/Ho_Chi_Minh ZA=Africa/Johannesburg"

func zoneOf(country string) string {
	for pair := range strings.FieldsSeq(zonesByCountry) {
		if zone, ok := strings.CutPrefix(pair, country+"="); ok {
			return zone
		}
	}
	return ""
}

// languageOf returns the language of a list. Hangul in its titles outweighs what a template declares, and JSON declares none.
func languageOf(items []model.Item, doc *document) string {
	korean, _ := commonest(items, func(item model.Item) bool {
		return strings.ContainsFunc(item["title"].Text, func(r rune) bool { return unicode.Is(unicode.Hangul, r) })
	})
	switch {
	case korean:
		return "ko"
	case doc != nil:
		return doc.context.Lang
	default:
		return ""
	}
}

// countryOf returns the country that a site's domain and language point to, or "" if they point to none or to two.
func countryOf(host, lang string) string {
	domain := strings.ToUpper(host[strings.LastIndexByte(host, '.')+1:])
	if domain == "UK" {
		domain = "GB"
	}
	// Many other countries' domains, such as .io and .tv, are sold to anyone.
	if zoneOf(domain) == "" && !slices.Contains([]string{"AU", "BR", "CA", "ID", "MX", "RU", "US"}, domain) {
		domain = ""
	}
	tag := language.Make(lang)
	base, _, written := tag.Raw()
	likely, _ := tag.Region()
	switch name := base.String(); {
	case name == "und", name == "en" && (written.String() == "ZZ" || written.String() == "US"): // as templates declare everywhere
		return domain
	case written.String() == "ZZ" && slices.Contains([]string{"fr", "es", "pt", "ar"}, name):
		return domain
	case domain == "" || domain == likely.String():
		return likely.String()
	case localeOf(domain) == name+"-"+domain:
		return domain
	default:
		return ""
	}
}

func localeOf(country string) string {
	base, _ := language.Make("und-" + country).Base()
	return base.String() + "-" + country
}

// needing returns a value that is invalid for want of a key, and its field.
func needing(items []model.Item, key string) (field, text string) {
	for _, item := range items {
		for name, v := range item {
			if v.State == model.Invalid && value.Needs(v) == key && name > field {
				field, text = name, v.Text
			}
		}
		if field != "" {
			return field, text
		}
	}
	return "", ""
}

// setLocale writes `locale` where a value cannot be read without one. It does so too where only the other values
// of this page settle it, since those of the next page may not. It returns the items as they then read.
func (s Site) setLocale(d *Draft, items []model.Item, country string) []model.Item {
	field, text := needing(items, "locale")
	if field == "" && !slices.ContainsFunc(d.Fields, func(f Field) bool { return f.ambiguous }) {
		return items
	}
	var locales []string
	if country != "" && value.CheckLocale(localeOf(country)) == nil {
		locales = append(locales, localeOf(country))
	}
	if field == "" {
		locales = append(locales, conventions...)
	}
	for _, d.Locale = range locales {
		read := d.read(s)
		if left, _ := needing(read, "locale"); left == "" && slices.EqualFunc(items, read, keepsValues) {
			return read
		}
	}
	if d.Locale = ""; field != "" {
		d.note("the page does not say how to read %q in `%s`: set `locale`, such as en-US, en-GB or de", text, field)
	}
	return items
}

func keepsValues(before, after model.Item) bool {
	for name, v := range before {
		if v.IsSet() && after[name] != v {
			return false
		}
	}
	return true
}

// setTimezone writes `timezone` where the site's language or country has only one. Without it, a time of day is left out.
func (s Site) setTimezone(d *Draft, items []model.Item, country, lang string) []model.Item {
	published := d.field("published")
	if s.Zone != nil || published == nil {
		return items
	}
	d.Timezone = value.ZoneOf(lang)
	field, text := needing(items, "timezone")
	if field != "published" {
		return items
	}
	if d.Timezone = cmp.Or(d.Timezone, zoneOf(country)); d.Timezone == "" {
		published.Type = model.Date
		d.note("the page does not say in which zone %q is, so only the day is kept: for the time too, set `timezone` and `type: datetime`", text)
	}
	return d.read(s)
}
