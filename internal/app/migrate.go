package app

import (
	"context"
	"errors"
	"slices"

	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/extract"
	"sujip/internal/model"
	"sujip/internal/store"
	"sujip/internal/stream"
)

// MigrateInput is what a migration may do.
type MigrateInput struct {
	Write bool // without it, the result is a preview
	Drop  bool // values may be lost, and rows merged
}

// Migrate brings stored data into line with the config. Its result says whether that was refused.
func (a *App) Migrate(ctx context.Context, in MigrateInput) (*store.Reshaping, error) {
	db, err := a.existingStore(ctx)
	if errors.Is(err, store.ErrNoDatabase) {
		return store.NoReshaping(), nil
	} else if err != nil {
		return nil, err
	}
	if !in.Write {
		return db.PreviewReshape(ctx, a.targets())
	}
	finished, err := db.FinishReshape(ctx)
	if err != nil {
		return nil, err
	}
	sources, err := db.ReshapedSources(ctx, a.targets())
	if err != nil {
		return nil, err
	}
	held, release, err := a.hold(ctx, db, sources, func(plan model.Plan) bool {
		source := a.Config.Source(plan.Source)
		return source == nil || source.Definition != plan.Definition
	})
	if err != nil {
		return nil, err
	}
	defer release()
	report, err := db.Reshape(ctx, a.targets(), in.Drop, store.ReshapeHooks{Rename: a.renameElsewhere, Confirm: held.Confirm})
	if err == nil && finished && !report.Refused(in.Drop) {
		report.Steps, report.Written = slices.Insert(report.Steps, 0, store.Step{Kind: store.Finish}), true
	}
	return report, err
}

// renameElsewhere renames what is kept of a source outside the database.
func (a *App) renameElsewhere(ctx context.Context, from, to string) error {
	if client := a.redis(); client != nil {
		if err := (stream.Sites{Client: client}).Rename(ctx, from, to); err != nil {
			return err
		}
	}
	return a.renameKept(ctx, from, to)
}

// targets returns how the config wants each source's rows.
func (a *App) targets() (targets []*store.Target) {
	for _, source := range a.Config.Sources {
		target := &store.Target{Plan: collect.PlanOf(source), Converter: extract.NewConverter(source),
			SharesKeys: source.Format == config.Feed && slices.Equal(source.Key, []string{"url"}), OpaqueKey: source.Site != nil}
		for _, name := range source.Key {
			// Only the query knows its columns, but the key names those that matter here.
			if source.URLSQL != "" && name != "url" && !slices.ContainsFunc(source.Outputs, func(o config.Output) bool { return o.Name == name }) {
				target.Columns = append(target.Columns, model.Column{Name: name, Type: model.Text})
			}
		}
		targets = append(targets, target)
		for i, child := range source.ChildSources() {
			below := &store.Target{Plan: target.Children[i].Plan, Above: target, Converter: extract.NewConverter(child.Source)}
			for _, output := range child.Source.Outputs {
				if output.Position {
					below.Positions = append(below.Positions, output.Name)
				}
			}
			targets = append(targets, below)
		}
	}
	return targets
}
