package store

import (
	"context"
	"database/sql"

	"sujip/internal/model"
)

// CheckMigrated refuses a plan whose source, table or fields are still stored under other names.
// Prepare would take them for new ones, and the rows would be stored twice or split over two columns.
func (c conn) CheckMigrated(ctx context.Context, plan *model.Plan) error {
	if err := c.checkUnaltered(ctx, plan.Table); err != nil {
		return err
	}
	if plan.Was != "" {
		if state, err := c.SourceState(ctx, plan.Was); err != nil {
			return err
		} else if state.Source != "" {
			return model.Faultf(model.Database, "the source was `%s`, and is still stored under that name: rename it with `sujip migrate`", plan.Was)
		}
	}
	if err := c.checkTableKept(ctx, plan); err != nil {
		return err
	}
	for i := range plan.Children {
		if err := c.checkChildrenMigrated(ctx, &plan.Children[i]); err != nil {
			return err
		}
	}
	return c.checkFieldsRenamed(ctx, plan)
}

func (c conn) checkChildrenMigrated(ctx context.Context, child *model.ChildPlan) error {
	if err := c.checkUnaltered(ctx, child.Table); err != nil {
		return err
	}
	if child.Was != "" {
		former, filled := child.Parent+"_"+child.Was, false
		state, err := c.inspect(ctx, former)
		if err == nil && state.ours() && state.holdsChildren() {
			filled, err = c.filled(ctx, former, child.Source, "_id")
		}
		if err != nil {
			return err
		}
		if filled {
			return model.Faultf(model.Database, "the children `%s` were `%s`, and are still in table `%s`: rename them with `sujip migrate`", child.Name, child.Was, former)
		}
	}
	return c.checkFieldsRenamed(ctx, &child.Plan)
}

func (c conn) checkTableKept(ctx context.Context, plan *model.Plan) error {
	if _, recorded, err := c.recordedKey(ctx, plan); recorded || err != nil {
		return err
	}
	others, err := c.StoredSources(ctx, []string{plan.Source})
	if err != nil || len(others) == 0 {
		return err
	}
	return model.Faultf(model.Database, "the source's rows are in table `%s`, and its `table` is now `%s`: "+
		"move them with `sujip migrate`, or put the table back", others[0].Table, plan.Table)
}

func (c conn) checkFieldsRenamed(ctx context.Context, plan *model.Plan) error {
	for _, column := range plan.Columns {
		was := plan.Fields[column.Name].Was
		if was == "" {
			continue
		}
		state, err := c.inspect(ctx, plan.Table)
		if err != nil {
			return err
		}
		if _, known := state.record(was); !known || !state.ours() || !state.has(was) {
			continue
		}
		if filled, err := c.filled(ctx, plan.Table, plan.Source, was); err != nil {
			return err
		} else if filled {
			return model.Faultf(model.Database, "field `%s` was `%s`, and table `%s` still has its values under that name: "+
				"rename it with `sujip migrate`", column.Name, was, plan.Table)
		}
	}
	return nil
}

// StoredSources returns a plan, with the columns of its table, for each of the sources in each table that has
// rows of it. Tables of children are left out.
func (c conn) StoredSources(ctx context.Context, sources []string) (stored []model.Plan, err error) {
	var recorded []model.Plan
	if err := inLists(sources, nil, func(list string, args []any) error {
		return c.each(ctx, func(rows *sql.Rows) error {
			var plan model.Plan
			var key string
			err := rows.Scan(&plan.Table, &plan.Source, &key)
			if key == appendKey {
				plan.Mode = model.Append
			}
			recorded = append(recorded, plan)
			return err
		}, "SELECT table_name, source, key_fields FROM sujip_keys WHERE source IN "+list+" ORDER BY table_name, source", args...)
	}); err != nil {
		return nil, err
	}
	for _, plan := range recorded {
		state, err := c.inspect(ctx, plan.Table)
		filled := false
		if err == nil && state.ours() && !state.holdsChildren() {
			filled, err = c.filled(ctx, plan.Table, plan.Source, "_id")
		}
		if err != nil {
			return nil, err
		}
		if plan.Columns = state.storedColumns(); filled {
			stored = append(stored, plan)
		}
	}
	return stored, nil
}
