package ingest

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"sujip/internal/model"
	"sujip/internal/value"
)

const (
	// matchBytes is how much of a text is compared. Keys are compared whole.
	matchBytes = 200
	// tellingBytes is the length from which an equal value says that two things are one. A rank or a count does not.
	tellingBytes = 4
	// sharedBy is the most items that may have a value for it still to lead to them.
	sharedBy = 4
)

// matcher finds the stored rows of items by their values, where their keys do not lead to them.
type matcher struct {
	columns []matchColumn
	items   []*matchItem
	byValue map[columnValue][]*matchItem
	byAll   map[uint32][]*matchItem
}

type matchColumn struct {
	model.Column
	key      bool
	constant bool // it must agree, and its agreeing says nothing
	// parameters holds the names in the items' links. A stored link is compared without any others.
	parameters []string
}

type columnValue struct {
	column int
	text   string
}

type matchItem struct {
	key    string
	target int
	values []string // "" for none
	// row is the best row so far, and rivals counts the others that would do.
	row    *matchRow
	rivals int
}

type matchRow struct {
	id     int64
	key    string
	values []string
	exact  bool
}

// agreement is how an item compares with a row, over the fields that both have.
type agreement struct {
	// same, misread and different count the fields outside the key.
	same, misread, different int
	telling                  string // a field with a long value that is the same
	conflict                 bool   // a constant differs
	otherDay                 bool   // a date differs
	smaller                  int    // numbers among the different that are smaller in the item
	// The key's fields are the same or misread; sameLink says that they are all links to the same page.
	keyMisread, sameLink, keyHasOtherDay bool
}

func (m *matcher) values(item model.Item) []string {
	values := make([]string, len(m.columns))
	for i, column := range m.columns {
		if v := item[column.Name]; v.IsSet() && !v.Relative {
			if values[i] = v.Text; !column.key && column.Type != model.URL {
				values[i] = strings.Clone(norm.NFC.String(v.Text[:min(len(v.Text), 4*matchBytes)]))
				values[i] = values[i][:min(len(values[i]), matchBytes)]
			}
		}
	}
	return values
}

func (m *matcher) add(key string, target int, item model.Item) {
	added := &matchItem{key: key, target: target, values: m.values(item)}
	m.items = append(m.items, added)
	if m.byValue == nil {
		m.byValue, m.byAll = map[columnValue][]*matchItem{}, map[uint32][]*matchItem{}
	}
	for i, text := range added.values {
		column, at := &m.columns[i], columnValue{i, text}
		if len(text) >= tellingBytes && !column.constant && len(m.byValue[at]) <= sharedBy {
			m.byValue[at] = append(m.byValue[at], added)
		}
		if column.Type != model.URL || len(column.parameters) > sharedBy*sharedBy {
			continue
		}
		for _, name := range parameters(text) {
			if !slices.Contains(column.parameters, name) {
				column.parameters = append(column.parameters, name)
			}
		}
	}
	all := m.hashAll(added.values)
	m.byAll[all] = append(m.byAll[all], added)
}

func (m *matcher) hashAll(values []string) uint32 {
	var parts []string
	for i, column := range m.columns {
		if !column.key {
			parts = append(parts, values[i])
		}
	}
	return model.Hash(parts...)
}

// offer gives a stored row to the item that agrees with it best, among those that accept allows. Rows come
// newest first, and an item keeps the first that it gets unless a later one agrees in everything.
func (m *matcher) offer(key string, id int64, stored model.Item, accept func(*matchItem, agreement) bool) {
	row := &matchRow{id: id, key: key, values: m.values(stored)}
	var best *matchItem
	var bestAgreement agreement
	consider := func(item *matchItem) {
		a := m.compare(item.values, row.values)
		switch {
		case item == best || !accept(item, a):
		case item.row != nil && (item.row.exact || a.misread+a.different > 0):
			item.rivals++
		case best == nil || a.same > bestAgreement.same:
			best, bestAgreement = item, a
		}
	}
	// Identical items are interchangeable, so only the first that is still free is tried.
	all := m.hashAll(row.values)
	for len(m.byAll[all]) > 1 && m.byAll[all][0].row != nil {
		m.byAll[all] = m.byAll[all][1:]
	}
	candidates := slices.Clone(m.byAll[all][:min(1, len(m.byAll[all]))])
	for i, text := range row.values {
		if column := m.columns[i]; column.key && column.Type == model.URL {
			text = m.spelling(i, keepParameters(text, column.parameters))
		} else if column.key {
			text = norm.NFC.String(text)
		}
		if items := m.byValue[columnValue{i, text}]; len(items) <= sharedBy {
			for _, item := range items {
				if !slices.Contains(candidates, item) {
					candidates = append(candidates, item)
				}
			}
		}
	}
	for _, item := range candidates {
		consider(item)
	}
	if best != nil {
		if row.exact = bestAgreement.misread+bestAgreement.different == 0; best.row != nil {
			best.rivals++
		}
		best.row = row
	}
}

// spelling returns a stored link as an item has it in its page's charset, or else as it is.
func (m *matcher) spelling(column int, link string) string {
	for _, other := range value.LinkSpellings(link) {
		if len(m.byValue[columnValue{column, other}]) > 0 {
			return other
		}
	}
	return link
}

func (m *matcher) compare(item, row []string) agreement {
	a := agreement{keyMisread: true, sameLink: true}
	for i, column := range m.columns {
		now, was := item[i], row[i]
		dated := column.Type == model.Date || column.Type == model.DateTime
		if now == was && len(now) >= tellingBytes && !column.constant && !dated && (a.telling == "" || column.Type == model.Text) {
			a.telling = column.Name
		}
		switch {
		case now == "" || was == "":
		case column.constant:
			a.conflict = a.conflict || now != was
		case column.key:
			near := misread(column.Type, was, now)
			a.keyMisread, a.keyHasOtherDay = a.keyMisread && near, a.keyHasOtherDay || dated && now != was
			a.sameLink = a.sameLink && (column.Type == model.URL && near || norm.NFC.String(was) == now)
		case now == was:
			a.same++
		case misread(column.Type, was, now):
			a.misread, a.otherDay = a.misread+1, a.otherDay || dated
		case column.Type == model.URL: // pictures move with the pages that they are on
		default:
			a.different, a.otherDay = a.different+1, a.otherDay || dated
			if column.Type.Numeric() && (len(now) < len(was) || len(now) == len(was) && now < was) {
				a.smaller++
			}
		}
	}
	return a
}

// sameThing reports whether most values are the same, and one that tells.
func (a agreement) sameThing() bool {
	return !a.conflict && !a.otherDay && !a.keyHasOtherDay && a.telling != "" && a.same > a.misread+a.different
}
