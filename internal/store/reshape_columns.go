package store

import (
	"context"
	"slices"

	"sujip/internal/model"
)

// sparePrefix begins the name of a column that holds converted values until it takes the place of their own.
const sparePrefix = "_next_"

// columnChange is a column as it will be.
type columnChange struct {
	model.Column
	// was is the column that it is now, or empty if it must be added.
	was model.Column
	// slot is the column that takes its values during the rewrite.
	slot      string
	converter Converter
	// retired says that it is dropped, since all its values go into other columns.
	retired bool
	// places is the most that a decimal which is written to it has after its point.
	places int
}

func (c *columnChange) isAdded() bool  { return c.was.Name == "" }
func (c *columnChange) hasSpare() bool { return !c.isAdded() && c.slot != c.was.Name }
func (c *columnChange) changes() bool  { return c.retired || !c.isAdded() && c.was != c.Column }

// flow says where the values of one of a part's columns go.
type flow struct {
	from model.Column
	to   *columnChange
}

func (f flow) changes() bool { return f.from != f.to.Column }

// column returns the column that will have a name, or nil.
func (t *tableChange) column(name string) *columnChange {
	if i := slices.IndexFunc(t.columns, func(c *columnChange) bool { return c.Name == name }); i >= 0 {
		return t.columns[i]
	}
	return nil
}

// columnNow returns the column that has a name now, or nil.
func (t *tableChange) columnNow(name string) *columnChange {
	if i := slices.IndexFunc(t.columns, func(c *columnChange) bool { return c.was.Name == name }); i >= 0 && name != "" {
		return t.columns[i]
	}
	return nil
}

// declared returns the first target that has a field of this name, with that field.
func (t *tableChange) declared(name string) (*Target, model.Column) {
	for _, target := range t.targets {
		if i := slices.IndexFunc(target.Columns, func(c model.Column) bool { return c.Name == name }); i >= 0 {
			return target, target.Columns[i]
		}
	}
	return nil, model.Column{}
}

// successor returns the field that says that it was the named one, or "".
func (t *Target) successor(name string) string {
	for _, column := range t.Columns {
		if t.Fields[column.Name].Was == name {
			return column.Name
		}
	}
	return ""
}

// renamesWhole returns the name that a stored column takes for all its rows, or "".
func (t *tableChange) renamesWhole(name string) (to string) {
	if target, _ := t.declared(name); target != nil {
		return ""
	}
	for _, target := range t.targets {
		if next := target.successor(name); next != "" && to != "" && next != to {
			return ""
		} else if next != "" {
			to = next
		}
	}
	if t.column(to) != nil {
		return ""
	}
	return to
}

func (r *reshape) planColumns(ctx context.Context) error {
	for _, t := range r.tables {
		for _, column := range t.state.storedColumns() {
			t.columns = append(t.columns, &columnChange{Column: column, was: column, slot: column.Name})
		}
		for _, c := range t.columns {
			if name := t.renamesWhole(c.Name); name != "" {
				c.Name = name
			}
			if target, column := t.declared(c.Name); target != nil {
				c.Column, c.converter = column, target.Converter
			}
			if r.d.columnType(c.Type) != r.d.columnType(c.was.Type) {
				c.slot = sparePrefix + model.Key(c.was.Name)[:8]
			}
		}
		if t.isNew() {
			for _, target := range t.targets {
				for _, column := range target.Columns {
					t.need(column)
				}
			}
		}
	}
	for _, p := range r.parts {
		if err := r.planFlows(ctx, p); err != nil {
			return err
		}
	}
	return r.retireColumns(ctx)
}

// need returns the column of a name, which is added if the table lacks it.
func (t *tableChange) need(column model.Column) *columnChange {
	if c := t.column(column.Name); c != nil {
		return c
	}
	c := &columnChange{Column: column, slot: column.Name}
	if target, declared := t.declared(column.Name); target != nil {
		c.Column, c.converter = declared, target.Converter
	}
	t.columns = append(t.columns, c)
	return c
}

func (r *reshape) planFlows(ctx context.Context, p *part) error {
	var redirected []flow
	for _, column := range p.state.storedColumns() {
		to, successor := p.into.columnNow(column.Name), ""
		if to == nil {
			to = p.into.column(column.Name)
		}
		if p.target != nil {
			successor = p.target.successor(column.Name)
		}
		if to == nil || successor != "" && to.Name != successor {
			filled, err := r.filled(ctx, p.table, p.source, column.Name)
			switch {
			case err != nil:
				return err
			case successor != "" && (filled || p.moves()):
				redirected = append(redirected, flow{column, p.into.need(model.Column{Name: successor})})
				continue
			case to == nil && (filled || p.target != nil && p.target.has(column.Name)):
				to = p.into.need(column)
			case to == nil:
				continue
			}
		}
		p.flows = append(p.flows, flow{column, to})
	}
	// Where a row has both the old field and the new one, the new one's value is the later, and comes first.
	p.flows = append(p.flows, redirected...)
	return nil
}

// filled reports whether a source has a value in a column.
func (c conn) filled(ctx context.Context, table, source, column string) (bool, error) {
	return found(c.row(ctx, "SELECT 1 FROM "+c.d.quote(table)+" WHERE _source = ? AND "+c.d.quote(column)+" IS NOT NULL ORDER BY _id"+c.d.limit(1),
		source).Scan(new(int)))
}

// retireColumns marks the columns that a rename leaves with no value and no field.
func (r *reshape) retireColumns(ctx context.Context) error {
	for _, t := range r.tables {
		for _, c := range t.columns {
			if target, _ := t.declared(c.Name); target != nil || c.isAdded() {
				continue
			}
			left, used := false, false
			for _, p := range r.parts {
				for _, f := range p.flows {
					left = left || p.into == t && !p.moves() && f.from == c.was && f.to != c
				}
			}
			for _, p := range r.parts {
				if i := slices.IndexFunc(p.flows, func(f flow) bool { return f.to == c }); left && i >= 0 {
					filled, err := r.filled(ctx, p.table, p.source, p.flows[i].from.Name)
					if err != nil {
						return err
					}
					used = used || filled
				}
			}
			c.retired = left && !used
		}
	}
	return nil
}
