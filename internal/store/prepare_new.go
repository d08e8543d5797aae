package store

import (
	"context"
	"slices"

	"sujip/internal/model"
)

const (
	// fewTables are made as their runs begin.
	fewTables = 20
	// tablesAtOnce keeps other processes from waiting long for the writer.
	tablesAtOnce = 250
)

// PrepareNew makes, in a few transactions, the tables of many sources that are about to run for the first time.
// SQLite's readers each parse the whole schema after any change to it, so thousands of runs that each made their own
// would take the cube of their number. A server needs none of this. What is left out is made by Prepare, or refused there.
func (s *Store) PrepareNew(ctx context.Context, plans []*model.Plan) error {
	if s.file == nil || len(plans) <= fewTables {
		return nil
	}
	tables, err := s.TableNames(ctx)
	if err != nil {
		return err
	}
	states, err := s.SourceStates(ctx)
	if err != nil {
		return err
	}
	made, ran := map[string]bool{}, map[string]bool{}
	for _, table := range tables {
		made[table] = true
	}
	for _, state := range states {
		ran[state.Source] = true
	}
	var fresh []*model.Plan
	for _, plan := range plans {
		if !ran[plan.Source] && plan.Was == "" && !made[plan.Table] {
			made[plan.Table], fresh = true, append(fresh, plan)
		}
	}
	if len(fresh) <= fewTables {
		return nil
	}
	for some := range slices.Chunk(fresh, tablesAtOnce) {
		if err := s.Write(ctx, func(tx *Tx) error { return s.prepareAbsent(ctx, tx, some) }); err != nil {
			return err
		}
	}
	return nil
}

// prepareAbsent holds no source's lease, and so leaves alone every table that exists.
func (s *Store) prepareAbsent(ctx context.Context, tx *Tx, plans []*model.Plan) error {
	// Each CREATE reads the whole catalogue, which outgrows the usual cache.
	if err := tx.MakeRoom(ctx); err != nil {
		return err
	}
	for _, parent := range plans {
		family := []*model.Plan{parent}
		for i := range parent.Children {
			family = append(family, &parent.Children[i].Plan)
		}
		for _, plan := range family {
			state, err := tx.inspect(ctx, plan.Table)
			if err != nil {
				return err
			}
			if state.owned || len(state.physical) > 0 || s.checkNames(plan) != nil {
				break
			}
			if err := s.prepareAs(ctx, tx, plan, state); err != nil {
				return err
			}
		}
	}
	return nil
}
