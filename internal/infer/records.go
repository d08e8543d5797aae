package infer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"sujip/internal/config"
	"sujip/internal/html/table"
	"sujip/internal/model"
	"sujip/internal/value"
)

// A file, an XML reply and a table of figures are records: all that they hold is data, and their columns have names.
// So every column becomes a field, where a list on a page gives only what is known to matter.

const (
	// sampledRecords is how many records show a column's type, and mostFields how many columns become fields.
	sampledRecords, mostFields = 2000, 200
	// mostKeyFields bounds a key that is made of several columns.
	mostKeyFields = 4
)

// recordColumn is one column of some records.
type recordColumn struct {
	leaf        // its path is its heading
	input Field // how it is read
}

type recordPatterns struct{ integer, decimal, code, counter, period, day *regexp.Regexp }

var recordPattern = sync.OnceValue(func() *recordPatterns {
	return &recordPatterns{
		integer: regexp.MustCompile(`^-?(0|[1-9]\d{0,14}|[1-9]\d{0,2}(,\d{3}){1,4})$`),
		decimal: regexp.MustCompile(`^[-+]?(0|[1-9]\d{0,14}|[1-9]\d{0,2}([,. ]\d{3}){1,4})([.,]\d+)?%?$`),
		code:    regexp.MustCompile(`(?i)(^|[ _./])(id|no|nr|seq|sn|idx|uuid|guid|code|cd|key|sku|isbn|version|zip|tel|phone)\.?$|(?-i:[a-z](Id|ID|No|Cd|Code|Seq|Sn))$|번호|코드|아이디|^#$`),
		counter: regexp.MustCompile(`(?i)^(no\.?|#|번호|순번|연번|순위|rank|rnum|rownum)$`),
		period:  regexp.MustCompile(`(?i)year|month|quarter|day$|(년|연도|년도|월|분기|일)$`),
		day:     regexp.MustCompile(`(?i)date|ymd|(^|_)(dt|de)$|(?-i:[a-z](Dt|De))$|일자|날짜|일$`),
	}
})

// usualNames has the headings that get one of the names which `add` gives to every list.
var usualNames = []struct {
	name, headings string
	types          []model.Type
}{
	{"title", "title headline subject name 제목 이름 명칭 품목 품목명 상품명 공고명 sj", []model.Type{model.Text}},
	{"url", "url link permalink href 링크", []model.Type{model.URL}},
	{"published", "published pubdate posted date regdate regdt 등록일 작성일 게시일 등록일자 날짜", []model.Type{model.Date, model.DateTime}},
	{"price", "price 가격 가격(원) 판매가", []model.Type{model.Int, model.Number, model.Price}},
	{"image", "image thumbnail img picture 이미지", []model.Type{model.URL}},
	{"summary", "summary description 요약 설명", []model.Type{model.Text}},
}

// completeRecords gives a draft its fields and its key, and returns its items.
func (s Site) completeRecords(d *Draft, columns []recordColumn) ([]model.Item, error) {
	var all strings.Builder
	var headings []string
	title, widest := -1, 0.0
	for _, c := range columns {
		if c.share(func(string) bool { return true }) == 0 || len(d.Fields) == mostFields {
			continue
		}
		f := c.input
		f.Type = cmp.Or(f.Type, c.kind(s.context()))
		f.MayBeEmpty = c.share(func(string) bool { return true }) < 0.9
		if spread := c.distinct() * c.share(isTitle); f.Type == model.Text && spread > widest {
			title, widest = len(d.Fields), spread
		}
		d.Fields, headings = append(d.Fields, f), append(headings, c.path)
		all.WriteString(c.path + c.texts[0])
	}
	if isGarbled(all.String()) || strings.ContainsRune(strings.Join(headings, ""), unicode.ReplacementChar) {
		return nil, errGarbled
	}
	d.nameFields(headings, title)
	items := d.read(s)
	if len(items) == 0 {
		return nil, ErrNoList
	}
	lang := ""
	if strings.ContainsFunc(all.String(), func(r rune) bool { return unicode.Is(unicode.Hangul, r) }) {
		lang = "ko"
	}
	country := countryOf(s.Page.URL.Hostname(), lang)
	items = s.setTimezone(d, s.setLocale(d, items, country), country, lang)
	// Text loses nothing, where the type of the first records does not fit a later one.
	retyped := false
	for i := range d.Fields {
		f := &d.Fields[i]
		if f.Type != model.Text && slices.ContainsFunc(items, func(item model.Item) bool {
			return item[f.Name].State == model.Invalid && value.Needs(item[f.Name]) != "locale"
		}) {
			f.Type, retyped = model.Text, true
		}
	}
	if retyped {
		items = d.read(s)
	}
	d.setRecordKey(items, headings)
	return items, nil
}

// kind returns the type that fits all of a column's values.
func (c *recordColumn) kind(context value.Context) model.Type {
	p := recordPattern()
	every := func(test func(string) bool) bool {
		return c.share(test) > 0 && c.share(func(text string) bool { return text != "-" && !test(text) }) == 0
	}
	reads := func(as model.Type) bool {
		return every(func(text string) bool { return canonical(value.Read(as, text, context)) != "" })
	}
	// A price drops all but its amount, so the rest must be one currency's sign.
	first := cmp.Or(c.texts...)
	unit := func(text string) string { return strings.Trim(text, "0123456789,. ") }
	switch {
	case every(isLink) && c.share(func(text string) bool { return strings.Contains(text, " ") }) == 0:
		return model.URL
	case every(func(text string) bool {
		return len(text) <= 40 && (valuePattern().date.MatchString(text) && len(text) >= 8 || len(text) == 8 && p.day.MatchString(c.path))
	}) && !every(func(text string) bool { return len(text) != 8 && p.decimal.MatchString(text) }) && !p.code.MatchString(c.path) && reads(model.Date):
		if every(valuePattern().clock.MatchString) {
			return model.DateTime
		}
		return model.Date
	case p.code.MatchString(c.path):
		return model.Text
	case every(p.integer.MatchString) && c.share(func(text string) bool { return strings.Contains(text, ",") }) == 0 && p.period.MatchString(c.path):
		return model.Int
	case every(p.decimal.MatchString): // a whole amount today may have cents tomorrow
		return model.Number
	case every(valuePattern().price.MatchString) && len(unit(first)) <= len("USD$") && every(func(text string) bool { return unit(text) == unit(first) }) && reads(model.Price):
		return model.Price
	default:
		return model.Text
	}
}

// nameFields names each field after its heading, in letters, digits and _ alone. Title is the one most like a title.
func (d *Draft) nameFields(headings []string, title int) {
	const longest = 58 // bytes, which leaves room for a number
	taken := map[string]bool{}
	for _, usual := range usualNames {
		for _, heading := range strings.Fields(usual.headings) {
			at := slices.IndexFunc(headings, func(own string) bool { return table.Fold(own) == heading })
			if at >= 0 && !taken[usual.name] && slices.Contains(usual.types, d.Fields[at].Type) {
				d.Fields[at].Name, taken[usual.name] = usual.name, true
			}
		}
	}
	for i, heading := range headings {
		// A page's table is a list like any other, so its fields get the usual names whatever their headings.
		if name := map[model.Type]string{model.Price: "price", model.Date: "published", model.DateTime: "published"}[d.Fields[i].Type]; d.Format == config.HTML && d.Fields[i].Name == "" {
			if i == title {
				name = "title"
			}
			if name != "" && !taken[name] {
				d.Fields[i].Name, taken[name] = name, true
			}
		}
		base := strings.Join(strings.FieldsFunc(snakeCase(heading), func(r rune) bool { return r > 0xFFFF || !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "_")
		base = cmp.Or(strings.ToValidUTF8(base[:min(len(base), longest)], ""), "column")
		for n, name := 2, base; d.Fields[i].Name == ""; n, name = n+1, fmt.Sprint(base, "_", n) {
			if !taken[name] && config.IsColumnName(name) {
				d.Fields[i].Name, taken[name] = name, true
			}
		}
	}
}

func snakeCase(name string) string {
	var out strings.Builder
	lower := false
	for _, r := range value.Compose(name) {
		if lower && unicode.IsUpper(r) {
			out.WriteByte('_')
		}
		lower = unicode.IsLower(r)
		out.WriteRune(unicode.ToLower(r))
	}
	return out.String()
}

// setRecordKey looks for a link or an id, and else for the few names and dates that tell the records apart.
// An amount is no part of a key, or each change of it would make a new row.
func (d *Draft) setRecordKey(items []model.Item, headings []string) {
	p := recordPattern()
	distinct := func(key ...string) int {
		seen := map[string]bool{}
		for _, item := range items {
			parts := make([]string, len(key))
			for i, name := range key {
				parts[i] = item[name].Text
			}
			seen[strings.Join(parts, listSeparator)] = true
		}
		return len(seen)
	}
	var candidates []string
	for i, f := range d.Fields {
		// A row's number is another as soon as a row comes before it.
		counts := p.counter.MatchString(headings[i]) && (items[0][f.Name].Text == "1" && items[len(items)-1][f.Name].Text == strconv.Itoa(len(items)))
		if counts || f.Type.Numeric() && f.Type != model.Int || f.Name == "summary" || slices.ContainsFunc(items, func(item model.Item) bool { return !item[f.Name].IsSet() }) {
			continue
		}
		if candidates = append(candidates, f.Name); (f.Name == "url" || p.code.MatchString(headings[i])) && distinct(f.Name) == len(items) {
			if f.Name != "url" {
				d.Key = []string{f.Name}
			}
			return
		}
	}
	// What tells the records of one page apart may not do so on the next.
	var key []string
	for most := 0; !d.paged() && most < len(items) && len(key) < mostKeyFields && len(candidates) > 0; candidates = candidates[1:] {
		if count := distinct(append(key, candidates[0])...); count > most || key == nil {
			key, most = append(key, candidates[0]), count
		}
	}
	if key != nil && distinct(key...) == len(items) {
		d.Key = key
		d.note("the records have no id, so rows are told apart by %s: change `key` if two records can share that", "`"+strings.Join(key, "` and `")+"`")
		return
	}
	d.Keyless = true
	d.note("no column tells the records apart, so a row is known by all its values, and identical records count as one: set `key`, or `mode: snapshot` to keep exactly what is listed")
}
