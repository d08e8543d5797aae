package infer

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html"

	"sujip/internal/html/dom"
	"sujip/internal/model"
	"sujip/internal/value"
)

// fieldSearch weighs selectors for one field against the stored rows.
type fieldSearch struct {
	*storedField
	items      []*node  // nil for JSON
	wants      []string // for each item; "" where its row has no value, or it has no row
	rows       []model.Item
	prices     map[int]string // each item's price that is not struck out, once asked for
	structures map[location]structure
	known      int // how many of wants are set
}

func newFieldSearch(sf *storedField, items []*node, rows []model.Item) *fieldSearch {
	fs := &fieldSearch{storedField: sf, items: items, rows: rows, wants: make([]string, len(rows)), prices: map[int]string{}, structures: map[location]structure{}}
	for i, row := range rows {
		if fs.wants[i] = sf.want(row); fs.wants[i] != "" {
			fs.known++
		}
	}
	return fs
}

// ratio returns how many times larger one number is than another, from 1 up.
func ratio(a, b string) float64 {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	if errX != nil || errY != nil || x <= 0 || y <= 0 {
		return math.Inf(1)
	}
	return max(x/y, y/x)
}

// drifted reports whether got can be what a stored value has become. A price moves, and "3 weeks ago" is
// only roughly a day. The more the page says of what a number is, the further it may have moved.
func (fs *fieldSearch) drifted(want, got string, r css, at location) bool {
	if fs.as.Numeric() {
		named := slices.ContainsFunc(words(r.text), func(word string) bool { return slices.Contains(words(fs.field.Name), word) })
		if at.node == nil {
			return ratio(want, got) <= 1.25 || named && ratio(want, got) <= 3
		}
		if at.attribute == "" && at.width > shortText/2 {
			return false
		}
		return ratio(want, got) <= 1.25 || (named || fs.as != model.Int && at.attribute == "" && looksLikePrice(at.node)) && ratio(want, got) <= 3
	}
	if fs.as != model.Date && fs.as != model.DateTime || at.node == nil || !convert(fs.form, fs.as, at.input(fs.as), at.doc.context).Relative {
		return false
	}
	then, errThen := time.Parse(time.DateOnly, want[:min(len(want), len(time.DateOnly))])
	now, errNow := time.Parse(time.DateOnly, got[:min(len(got), len(time.DateOnly))])
	return errThen == nil && errNow == nil && then.Sub(now).Abs() <= 24*time.Hour+at.doc.context.Now.Sub(then).Abs()/2
}

// superseded reports whether a location has a price that the page strikes out in favour of another. It may well be the stored one.
func (fs *fieldSearch) superseded(i int, at location, got string) bool {
	if at.node == nil || fs.as != model.Price && fs.as != model.Number || fs.wantsFormerPrice() || at.width > 2*shortText ||
		!slices.ContainsFunc(at.all(), func(n *node) bool { return n.region&^fs.items[i].region&struck != 0 && looksLikePrice(n) }) {
		return false
	}
	if _, known := fs.prices[i]; !known {
		if fs.items[i].up == nil {
			fs.prices[i] = fs.currentPrice(cmp.Or(at.up, at.node)) // a whole page has the prices of other things too
		} else {
			fs.prices[i] = fs.currentPrice(fs.items[i])
		}
	}
	return fs.prices[i] != "" && fs.prices[i] != got
}

// wantsFormerPrice reports whether the field is named as one that holds the price before a sale, or selected that.
func (fs *fieldSearch) wantsFormerPrice() bool {
	names := strings.ReplaceAll(fs.field.Name, "_", "-") + " " + strings.NewReplacer(".", " ", "#", " ").Replace(fs.form.Select)
	return dom.Superseded(&html.Node{Type: html.ElementNode, Attr: []html.Attribute{{Key: "class", Val: names}}}) ||
		slices.ContainsFunc(strings.Fields(fs.form.Select), func(part string) bool { return part == "del" || part == "s" })
}

func (fs *fieldSearch) currentPrice(within *node) string {
	if current := bestIn(listItem{item: within}, priceScore); current.node != nil && current.innermost().region&struck == 0 {
		return fs.reader(fs.form).read(current)
	}
	return ""
}

// tally is how a reading compares with the stored rows.
type tally struct{ same, drifted, other, unstored int }

func (fs *fieldSearch) tally(r reading) tally {
	var sum tally
	for i, got := range r.values {
		switch {
		case got == "":
		case fs.superseded(i, r.locations[i], got):
			sum.other++
		case fs.rows[i] == nil:
			sum.unstored++
		case got == fs.wants[i]:
			sum.same++
		case fs.wants[i] != "" && fs.drifted(fs.wants[i], got, r.css, r.locations[i]):
			sum.drifted++
		default:
			sum.other++
		}
	}
	return sum
}

func (fs *fieldSearch) merit(r reading) float64 {
	sum := fs.tally(r)
	if sum.same+sum.drifted == 0 {
		return 0
	}
	merit := 1 + 2*float64(sum.same) + float64(sum.drifted) - float64(sum.other) - 0.02*float64(r.risk)
	if at := slices.IndexFunc(r.locations, func(s location) bool { return s.node != nil }); at >= 0 && (r.locations[at].attribute != "") != strings.Contains(fs.form.Select, "@") {
		merit -= 0.2 // what was in an attribute more likely still is, and text likewise
	}
	// In the items that are new, a selector should find what it finds in those that are known, and not its neighbour.
	like := fs.likenessTo(r)
	for i, got := range r.values {
		if got != "" && fs.rows[i] == nil && !fs.superseded(i, r.locations[i], got) {
			merit += [...]float64{unlike: -0.4, similar: 0.6, alike: 1}[like(i, r.locations[i])]
		}
	}
	return merit
}

// examples returns the locations that have a stored value, or what it may have become.
func (fs *fieldSearch) examples() []example {
	var found []example
	read := fs.reader(fs.form).read
	for i, item := range fs.items {
		want, _, _ := strings.Cut(fs.wants[i], listSeparator)
		if fs.as == model.Price && item.up != nil {
			if current := bestIn(listItem{item: item}, priceScore); current.node != nil {
				found = append(found, example{item, current})
			}
		}
		if want == "" {
			continue
		}
		wanted := width(want)
		for _, n := range item.all() {
			if item.up == nil && n.link != nil && n.region&(menu|aside) != 0 && fs.as != model.Text {
				continue // on a whole page, some link of the menu has any small number
			}
			for _, s := range fs.locationsIn(n, wanted) {
				got := read(s)
				if got == want || got != "" && fs.drifted(want, got, css{text: strings.Join(n.classes, " ")}, s) {
					// An element that merely holds the one with the value has other text too, which could mislead.
					if last := len(found) - 1; last >= 0 && found[last].attribute == "" && s.attribute == "" && found[last].holds(n) && found[last].width > n.width {
						found = found[:last]
					}
					found = append(found, example{item, s})
				}
			}
		}
	}
	// Where the page marks its prices, the same figure elsewhere is chance.
	if unmarked := func(e example) bool { return e.attribute == "" && !looksLikePrice(e.node) }; fs.as == model.Price {
		if marked := slices.DeleteFunc(slices.Clone(found), unmarked); slices.ContainsFunc(marked, func(e example) bool {
			i := slices.Index(fs.items, e.item)
			return fs.wants[i] != "" && ratio(fs.wants[i], read(e.location)) <= 1.25
		}) {
			return marked
		}
	}
	return found
}

// withLatePictures adds the other attributes in which the items have pictures: a page loads only its first few at once.
func (fs *fieldSearch) withLatePictures(found []example) []example {
	at := slices.IndexFunc(found, func(e example) bool { return e.attribute != "" && e.location == pictureOf(e.node) })
	if at < 0 || fs.as != model.URL {
		return found
	}
	first, seen := found[at], map[string]bool{"": true, found[at].attribute: true}
	for _, item := range fs.items {
		for _, n := range item.leading() {
			if name := pictureOf(n).attribute; n.Data == first.Data && !seen[name] {
				found, seen[name] = append(found, example{first.item, location{first.node, name}}), true
			}
		}
	}
	return found
}

// current returns what the field's selectors give today.
func (fs *fieldSearch) current() reading {
	whole := reading{locations: make([]location, len(fs.rows)), values: make([]string, len(fs.rows))}
	for _, form := range fs.field.Forms {
		if len(form.Column) > 0 {
			whole = whole.or(fs.reader(form).inColumn(form, fs.items))
			continue
		}
		for _, r := range fs.reader(form).try([]css{{text: form.Select}}, fs.items) {
			whole = whole.or(r)
		}
	}
	return whole
}

// decide returns the field's new selectors, or none if the old ones still serve. It fails if neither
// has the evidence. Unless the items have moved, a field that still gives values is taken to be right, since values change.
func (fs *fieldSearch) decide(old reading, candidates func() []reading, moved bool) ([]string, error) {
	was := fs.tally(old)
	if fs.known == 0 {
		// With nothing to compare, all that can be asked is that the field does not make things up or leave a helper empty.
		empty := was == tally{}
		return nil, unprovenUnless(!moved || fs.field.Store && was.other == 0 || !fs.field.Store && !empty)
	}
	if was.same == fs.known && was.other == 0 && !moved {
		return nil, nil
	}
	readings := candidates()
	if was.same == fs.known && was.other == 0 && 2*was.unstored >= fs.unstored() && fs.checkReading(old, readings) == nil {
		return nil, nil
	}
	selectors, best := choose(readings, fs.merit)
	proven := selectors != nil && fs.proves(best, readings)
	switch filled := 10*(was.same+was.drifted+was.other) >= 8*fs.known; {
	case proven && fs.merit(best) > fs.merit(old)+0.5 && (moved || !filled || 10*fs.tally(best).same >= 8*fs.known):
		if err := fs.checkReading(best, readings); err != nil {
			return nil, err
		}
		if fs.as == model.Price && fs.items != nil {
			selectors = withUsualPrice(selectors, fs.items, best.locations)
		}
		return selectors, nil
	case !moved && filled:
		return nil, nil
	case 10*(was.same+was.drifted) >= 6*fs.known:
		return nil, fs.checkReading(old, readings)
	default:
		return nil, unprovenUnless(fs.field.MayBeEmpty && was == tally{})
	}
}

var errUnproven = errors.New("its stored values are not on the page beyond doubt")

func unprovenUnless(proven bool) error {
	if proven {
		return nil
	}
	return errUnproven
}

func (fs *fieldSearch) unstored() int {
	return len(slices.DeleteFunc(slices.Clone(fs.rows), func(row model.Item) bool { return row != nil }))
}

// proves reports whether a reading is the field beyond doubt: most stored values are there as they were,
// or they have drifted and nothing else in the items could be them.
func (fs *fieldSearch) proves(best reading, all []reading) bool {
	sum := fs.tally(best)
	if 10*(sum.same+sum.drifted) < 7*fs.known || 2*sum.other > sum.same+sum.drifted {
		return false
	}
	if 2*sum.same > fs.known || sum.same >= 2 && 4*sum.same >= fs.known {
		return true
	}
	return !slices.ContainsFunc(all, func(rival reading) bool {
		apart := 0
		for i, got := range rival.values {
			if fs.wants[i] != "" && got != "" && got != best.values[i] && !fs.superseded(i, rival.locations[i], got) &&
				fs.drifted(fs.wants[i], got, rival.css, rival.locations[i]) && isPrice(rival.locations[i]) >= isPrice(best.locations[i]) {
				apart++
			}
		}
		return 10*apart >= 7*fs.known
	})
}

func isPrice(s location) int {
	if s.node != nil && looksLikePrice(s.node) {
		return 1
	}
	return 0
}

// inHTML settles a field of an HTML page.
func (fs *fieldSearch) inHTML(moved bool) ([]string, error) {
	return fs.decide(fs.current(), func() []reading {
		return fs.reader(fs.form).try(candidatesFor(fs.withLatePictures(fs.examples())), fs.items)
	}, moved)
}

// inJSON settles a field of some JSON objects, whose leaves are given.
func (fs *fieldSearch) inJSON(leaves []*leaf, current func(path string) *leaf, c value.Context, moved bool) ([]string, error) {
	read := func(l *leaf) reading {
		r := reading{css{l.path, strings.Count(l.path, ".")}, make([]location, len(l.texts)), make([]string, len(l.texts))}
		local := c
		if l.number {
			local.Notation = value.JSON
		}
		for i, text := range l.texts {
			var parts []string
			for part := range strings.SplitSeq(text, listSeparator) {
				if fs.as == model.HTML {
					part = textOfHTML(part)
				}
				parts = append(parts, fs.got(fs.form, part, local))
			}
			r.values[i] = strings.Join(parts, listSeparator)
		}
		return r
	}
	old := read(&leaf{texts: make([]string, len(fs.rows))})
	for _, form := range fs.field.Forms {
		if form.Select != "" {
			old = old.or(read(current(form.Select)))
		}
	}
	return fs.decide(old, func() []reading {
		var readings []reading
		for _, l := range leaves {
			if fs.form.All { // a leaf stands for an array's first element
				l = current(strings.TrimSuffix(strings.Replace(l.path, ".0.", ".#.", 1), ".0"))
			}
			readings = append(readings, read(l))
		}
		slices.SortStableFunc(readings, func(a, b reading) int { return cmp.Compare(a.risk, b.risk) })
		return readings
	}, moved)
}
