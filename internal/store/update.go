package store

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"sujip/internal/model"
)

// updateRows bounds a statement's CASE, which the database walks for each row.
const updateRows = 100

// Edit is new values for some columns of a row.
type Edit struct {
	ID      int64
	Columns []model.Column
	Item    model.Item
}

// Update writes edits, each of another row. Many share a statement, since a round trip costs far more than a row.
func (t *Tx) Update(ctx context.Context, stamp Stamp, edits ...Edit) (err error) {
	values := make([][]any, len(edits))
	for i, edit := range edits {
		if values[i], err = t.d.bindAll(nil, edit.Columns, edit.Item); err != nil {
			return err
		}
	}
	for len(edits) > 0 {
		n, params := 1, len(values[0])
		for most := fitting(values[:min(updateRows, len(values))]); n < most && params+len(values[n]) <= t.d.insertParams; n++ {
			params += len(values[n])
		}
		if err := t.updateAtOnce(ctx, stamp, edits[:n], values[:n]); err != nil {
			return fmt.Errorf("update rows of %s: %w", stamp.Plan.Table, err)
		}
		edits, values = edits[n:], values[n:]
	}
	return nil
}

func (t *Tx) updateAtOnce(ctx context.Context, stamp Stamp, edits []Edit, values [][]any) error {
	set, args := []string{"_run = ?", "_updated = ?"}, []any{stamp.Run, t.d.moment(stamp.At)}
	if len(edits) == 1 { // the statement is then the same for many rows, and is prepared once
		for _, name := range t.d.names(edits[0].Columns) {
			set = append(set, name+" = ?")
		}
		return t.do(ctx, "UPDATE "+t.d.quote(stamp.Plan.Table)+" SET "+strings.Join(set, ", ")+" WHERE _id = ?", append(append(args, values[0]...), edits[0].ID)...)
	}
	type choice struct {
		whens strings.Builder
		args  []any
	}
	var ids, names []string
	choices := map[string]*choice{}
	for i, edit := range edits {
		ids = append(ids, strconv.FormatInt(edit.ID, 10))
		for j, column := range edit.Columns {
			c := choices[column.Name]
			if c == nil {
				c = new(choice)
				choices[column.Name], names = c, append(names, column.Name)
			}
			c.whens.WriteString(" WHEN " + ids[i] + " THEN ?")
			c.args = append(c.args, values[i][j])
		}
	}
	for _, name := range names {
		// ELSE keeps the value in the other rows, and gives PostgreSQL the type of the parameters.
		column := t.d.quote(name)
		set, args = append(set, column+" = CASE _id"+choices[name].whens.String()+" ELSE "+column+" END"), append(args, choices[name].args...)
	}
	return t.do(ctx, "UPDATE "+t.d.quote(stamp.Plan.Table)+" SET "+strings.Join(set, ", ")+" WHERE _id IN ("+strings.Join(ids, ", ")+")", args...)
}
