package ingest

import (
	"maps"
	"slices"
	"strconv"

	"sujip/internal/model"
	"sujip/internal/store"
	"sujip/internal/verdict"
)

// comparison is one parent's children beside its stored ones. Its records have their _key and their _parent.
type comparison struct {
	added []model.Record
	kept  []storedChild
	// moved are among added and gone as well: each is a new key with the values of a row that was not seen.
	moved []storedChild
	gone  []store.ChildRow
	// believed counts the stored rows that are not provisional, and shown the children on the page, rejected ones too.
	believed, shown int
}

type storedChild struct {
	model.Record
	row store.ChildRow
}

func compareChildren(plan *model.Plan, parent int64, children model.Children, stored []store.ChildRow) *comparison {
	c := &comparison{shown: len(children.Records) + len(children.Listed)}
	unseen := make(map[string]store.ChildRow, len(stored))
	for _, row := range stored {
		if unseen[row.Key] = row; !row.Provisional {
			c.believed++
		}
	}
	for _, record := range children.Records {
		record.Key, record.Item = model.ChildKey(parent, record.Key), maps.Clone(record.Item)
		if record.Item == nil {
			record.Item = model.Item{}
		}
		record.Item[model.ParentColumn] = model.Of(strconv.FormatInt(parent, 10))
		if row, ok := unseen[record.Key]; ok {
			c.kept = append(c.kept, storedChild{record, row})
			delete(unseen, record.Key)
		} else {
			c.added = append(c.added, record)
		}
	}
	// A rejected child is still on the page. One that has lost its key is known by the values that it has.
	for _, listed := range children.Listed {
		if listed.Key != "" {
			delete(unseen, model.ChildKey(parent, listed.Key))
		} else if at := slices.IndexFunc(stored, func(row store.ChildRow) bool { return unseen[row.Key].ID != 0 && hasValues(row.Values, listed.Item) }); at >= 0 {
			delete(unseen, stored[at].Key)
		}
	}
	for _, row := range stored {
		if _, ok := unseen[row.Key]; ok {
			c.gone = append(c.gone, row)
		}
	}
	c.findMoved(plan)
	return c
}

func hasValues(row, item model.Item) bool {
	for name, v := range item {
		if v.IsSet() && !v.Relative && row[name].Text != v.Text {
			return false
		}
	}
	return true
}

func (c *comparison) findMoved(plan *model.Plan) {
	if len(plan.Key) == 0 || len(c.added) == 0 {
		return
	}
	byValues := map[string]store.ChildRow{}
	for _, row := range c.gone {
		if values, telling := otherValues(plan, row.Values); telling != "" && !row.Provisional {
			byValues[values] = row
		}
	}
	for _, record := range c.added {
		if values, _ := otherValues(plan, record.Item); byValues[values].ID != 0 {
			c.moved = append(c.moved, storedChild{record, byValues[values]})
			delete(byValues, values)
		}
	}
}

// otherValues hashes a child's values outside its key, and names a text among them that is long enough to tell it by.
func otherValues(plan *model.Plan, item model.Item) (hash, telling string) {
	var parts []string
	for _, column := range plan.Columns {
		if slices.Contains(plan.Key, column.Name) || plan.Fields[column.Name].MayVary || column.Type != model.Text {
			continue
		}
		text := item[column.Name].Text
		if parts = append(parts, text); len(text) >= 2*tellingBytes {
			telling = column.Name
		}
	}
	return model.Key(parts...), telling
}

// summarise adds the comparison to what the verdict rests on.
func (c *comparison) summarise(tx *store.Tx, to *verdict.ChildCase) {
	plan, changes := to.Plan, &to.Changes
	changes.New += len(c.added)
	for _, child := range c.kept {
		if child.row.Provisional {
			changes.New++
			continue
		}
		old := model.Item{}
		for _, column := range differing(tx, plan.Columns, child.row.Values, child.Item, true) {
			old[column.Name] = child.row.Values[column.Name]
		}
		changes.Add(plan, child.Key, old, child.Item)
	}
	if childKeysRemade(to) {
		return
	}
	for _, child := range c.moved {
		moves := &changes.Moves
		if moves.Count++; moves.Count <= model.MaxExamples {
			_, moves.Steady = otherValues(plan, child.Item)
			moves.Examples = append(moves.Examples, model.Example{Row: model.Excerpt(child.Item[moves.Steady].Text),
				Before: model.Excerpt(verdict.RowLabel(plan, child.row.Values)), After: model.Excerpt(verdict.RowLabel(plan, child.Item))})
		}
	}
}

// childKeysRemade reports whether the config or sujip has changed how the keys are made, so that rows move without a doubt.
func childKeysRemade(c *verdict.ChildCase) bool {
	reading := c.History.Reading
	return reading.Fields != nil && (reading.Outdated(c.Plan) || slices.ContainsFunc(c.Plan.Key, func(name string) bool { return reading.Edited(c.Plan, name) }))
}
