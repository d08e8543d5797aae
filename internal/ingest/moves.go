package ingest

import (
	"context"
	"slices"

	"sujip/internal/model"
	"sujip/internal/store"
	"sujip/internal/verdict"
)

// A list that has turned over is searched for at every run, so that search looks only at the newest rows:
// searchFactor times as many as are new, and at least searchRows.
const searchFactor, searchRows = 5, 1000

// findMoves finds the stored rows whose items have come under new keys. They move at once where sujip or the config
// has changed how keys are made. Where the site has changed them, that is a doubt, and they move with `--accept`.
func (s *settlement) findMoves(ctx context.Context) error {
	plan := s.stamp.Plan
	s.moves = map[string]store.Move{}
	if err := s.findFormer(ctx); err != nil || len(s.histories) == 0 {
		return err
	}
	searched, limit := make([]bool, len(s.cases)), searchRows
	var first *verdict.Case
	for i := range s.cases {
		c := &s.cases[i]
		remade := c.Changes.New > 0 && s.keysRemade(c)
		if searched[i] = remade || len(plan.Key) > 0 && len(c.History.Baseline.Reads) > 0 && verdict.MostlyNew(&c.Changes, c.Read.Tally); !searched[i] {
			continue
		}
		if first == nil {
			first = c
		}
		if remade || s.start.Accept {
			limit = 0
		} else if limit > 0 {
			limit += searchFactor * c.Changes.New
		}
	}
	if first == nil {
		return nil
	}
	m := s.newMatcher(first)
	if err := s.addNew(ctx, m, searched); err != nil {
		return err
	}
	err := s.offerUnseen(ctx, m, limit, func(item *matchItem, a agreement) bool {
		// A row of another day is offered too, so that a series shows as one.
		return a.keyHasOtherDay && a.telling != "" && !a.conflict || len(plan.Key) > 0 && a.sameThing() || s.readAnew(&s.cases[item.target], a)
	})
	s.countMoves(m)
	return err
}

// keysRemade reports whether the keys of a start URL's items are made otherwise than at its last read.
func (s *settlement) keysRemade(c *verdict.Case) bool {
	plan, reading := s.stamp.Plan, c.History.Reading
	if len(plan.Key) == 0 {
		return !reading.Current(plan) // the key is all the values
	}
	return reading.Outdated(plan) || slices.ContainsFunc(plan.Key, func(name string) bool { return reading.Edited(plan, name) })
}

// readAnew reports whether an item is a stored row that is only read differently now.
func (s *settlement) readAnew(c *verdict.Case, a agreement) bool {
	keyed := len(s.stamp.Plan.Key) > 0
	switch {
	case a.conflict || !s.keysRemade(c):
		return false
	case keyed && a.sameLink:
		return true
	case keyed && a.keyHasOtherDay:
		return a.keyMisread && a.telling != "" && a.different == 0
	case keyed:
		return a.keyMisread && a.telling != "" && a.same+a.misread > a.different
	case a.misread+a.different == 0:
		return a.same > 0
	}
	// An earlier reader took a former price for the price, which is the one misreading that keeps no digit.
	return c.History.Reading.Outdated(s.stamp.Plan) && a.telling != "" && a.different == a.smaller && a.different <= 1
}

// newMatcher compares the fields that stay the same while an item does.
func (s *settlement) newMatcher(c *verdict.Case) *matcher {
	plan, m := s.stamp.Plan, new(matcher)
	for _, column := range plan.Columns {
		field, inKey := plan.Fields[column.Name], slices.Contains(plan.Key, column.Name)
		moving := len(plan.Key) > 0 && verdict.Volatile(c.History, column.Name) || c.Read.Tally.Fields[column.Name].Relative
		if inKey || !field.MayVary && !moving && !c.History.Reading.Edited(plan, column.Name) && column.Type != model.HTML {
			m.columns = append(m.columns, matchColumn{Column: column, key: inKey, constant: field.Constant})
		}
	}
	if len(plan.Key) == 0 && !slices.ContainsFunc(m.columns, func(c matchColumn) bool { return !c.constant }) {
		// An edit to `items` or `locale` touches every field, and yet leaves most values as they were.
		m.columns = nil
		for _, column := range plan.Columns {
			if field := plan.Fields[column.Name]; !field.MayVary && c.History.Reading.Fields[column.Name] != "" {
				m.columns = append(m.columns, matchColumn{Column: column, constant: field.Constant})
			}
		}
	}
	return m
}

func (m *matcher) stored() []model.Column {
	columns := make([]model.Column, len(m.columns))
	for i, column := range m.columns {
		columns[i] = column.Column
	}
	return columns
}

// addNew gives the matcher the new items of the start URLs that are searched for. Those that were stored early are in the table.
func (s *settlement) addNew(ctx context.Context, m *matcher, searched []bool) error {
	added := model.KeySet{}
	return s.staged.each(ctx, func(content *payload) error {
		if !searched[content.target] {
			return nil
		}
		var records []stagedRecord
		var early []string
		for _, record := range content.Records {
			if _, moved := s.moves[record.Key]; record.isNew() && !moved && added.Add(record.Key) {
				if records = append(records, record); record.Item == nil {
					early = append(early, record.Key)
				}
			}
		}
		rows, err := s.tx.Find(ctx, s.stamp.Plan, m.stored(), early)
		for _, record := range records {
			if record.Item == nil {
				record.Item = rows[record.Key].Values
			}
			m.add(record.Key, content.target, record.Item)
		}
		return err
	})
}

func (s *settlement) offerUnseen(ctx context.Context, m *matcher, limit int, accept func(*matchItem, agreement) bool) error {
	if len(m.items) == 0 {
		return nil
	}
	return s.tx.EachBelieved(ctx, s.stamp.Plan, m.stored(), limit, func(key string, row store.Row) {
		if !s.seen.Has(key) {
			m.offer(key, row.ID, row.Values, accept)
		}
	})
}

// countMoves decides what becomes of each item that has found a row.
func (s *settlement) countMoves(m *matcher) {
	var undecided []*matchItem
	for _, item := range m.items {
		if item.row == nil {
			continue
		}
		c, a := &s.cases[item.target], m.compare(item.values, item.row.values)
		// Several rows that would do are a series, such as one for each day, which the item continues.
		series := item.rivals > 0 && (a.keyHasOtherDay || len(s.stamp.Plan.Key) == 0 && !item.row.exact)
		if s.readAnew(c, a) && !series {
			s.move(c, item)
		} else if a.sameThing() && len(s.stamp.Plan.Key) > 0 {
			undecided = append(undecided, item)
			m.describe(&c.Changes.Moves, item, a)
		}
	}
	changed := make([]bool, len(s.cases))
	for i := range s.cases {
		c := &s.cases[i]
		if changed[i] = (s.start.Accept || s.keysRemade(c)) && verdict.KeysChanged(&c.Changes, c.Read.Tally); changed[i] {
			c.Changes.Moves = verdict.Moves{}
		}
	}
	for _, item := range undecided {
		if changed[item.target] {
			s.move(&s.cases[item.target], item)
		}
	}
}

func (s *settlement) move(c *verdict.Case, item *matchItem) {
	s.moves[item.key] = store.Move{ID: item.row.id, From: item.row.key, To: item.key}
	c.Changes.New, c.Changes.Compared = c.Changes.New-1, c.Changes.Compared+1
}

// describe adds an item to what the doubt will say.
func (m *matcher) describe(moves *verdict.Moves, item *matchItem, a agreement) {
	if moves.Count++; moves.Count > model.MaxExamples {
		return
	}
	for i, column := range m.columns {
		was, now := item.row.values[i], item.values[i]
		if !column.key || was == now {
			continue
		}
		label := item.values[slices.IndexFunc(m.columns, func(c matchColumn) bool { return c.Name == a.telling })]
		moves.Examples = append(moves.Examples, model.Example{Row: model.Excerpt(label), Before: model.Excerpt(was), After: model.Excerpt(now)})
		names := changedParameters(was, now)
		// Parameters are only worth dropping if what is left of the links still tells the items apart.
		if column.Type != model.URL || !m.distinctWithout(i, names) {
			names = nil
		}
		if moves.Count == 1 || len(moves.Parameters) > 0 {
			moves.Parameters = names
		}
		moves.Field = column.Name
		break
	}
	if moves.Steady == "" {
		moves.Steady = a.telling
	}
}

func (m *matcher) distinctWithout(column int, names []string) bool {
	links := map[string]bool{}
	sample := m.items[:min(len(m.items), 100)]
	for _, item := range sample {
		link := item.values[column]
		links[keepParameters(link, slices.DeleteFunc(parameters(link), func(name string) bool { return slices.Contains(names, name) }))] = true
	}
	return 2*len(links) > len(sample)
}

// findFormer finds the rows that are still under a key made from a start URL's former identity.
func (s *settlement) findFormer(ctx context.Context) error {
	if !s.hasFormer {
		return nil
	}
	return s.staged.each(ctx, func(content *payload) error {
		var keys []string
		for _, record := range content.Records {
			if record.Former != "" && record.isNew() && !s.seen.Has(record.Former) {
				keys = append(keys, record.Former)
			}
		}
		rows, err := s.tx.Find(ctx, s.stamp.Plan, nil, keys)
		for _, record := range content.Records {
			if row, ok := rows[record.Former]; ok && !row.Provisional && s.seen.Add(record.Former) {
				s.move(&s.cases[content.target], &matchItem{key: record.Key, row: &matchRow{id: row.ID, key: record.Former}})
			}
		}
		return err
	})
}

// spareListed finds the rows of items that are listed and have no key, such as one that has lost its link, so that they stay.
func (s *settlement) spareListed(ctx context.Context) error {
	if len(s.listed) == 0 {
		return nil
	}
	m := s.newMatcher(&s.cases[0])
	for _, record := range s.listed {
		m.add("", 0, record.Item)
	}
	err := s.offerUnseen(ctx, m, 0, func(_ *matchItem, a agreement) bool { return !a.conflict && a.telling != "" && a.same >= a.different })
	for _, item := range m.items {
		if item.row != nil {
			s.seen.Add(item.row.key)
		}
	}
	return err
}
