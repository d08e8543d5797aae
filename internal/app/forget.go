package app

import (
	"context"
	"errors"
	"fmt"

	"sujip/internal/model"
	"sujip/internal/store"
	"sujip/internal/stream"
)

// ForgetInput is the source to forget, which need not be in the config any more.
type ForgetInput struct {
	Source string
	Write  bool // without it, the result is a preview
}

// Forgotten is what Forget removed, or would remove.
type Forgotten struct {
	Source string `json:"source"`
	store.Holding
	KeptFiles int   `json:"kept_files"`
	KeptBytes int64 `json:"kept_bytes"`
	Written   bool  `json:"written"`
}

// IsEmpty reports whether there was nothing of the source.
func (f Forgotten) IsEmpty() bool { return !f.Known && f.KeptFiles == 0 }

// Forget removes a source's rows, history, runs and kept pages.
func (a *App) Forget(ctx context.Context, in ForgetInput) (Forgotten, error) {
	result := Forgotten{Source: in.Source}
	if !IsName(in.Source) || in.Source == "" {
		return result, Invalidf("%q is no name of a source", in.Source)
	}
	db, err := a.existingStore(ctx)
	if err != nil {
		return result, err
	}
	if result.Holding, err = db.Holding(ctx, in.Source); err != nil {
		return result, err
	}
	if !result.Known && a.Config.Source(in.Source) == nil {
		return result, a.unknownSource(ctx, db, in.Source)
	}
	if source := a.Config.Source(in.Source); source != nil && source.Was != "" {
		if former, err := db.SourceState(ctx, source.Was); err != nil {
			return result, err
		} else if former.Source != "" {
			return result, fmt.Errorf("the source is still stored as `%s`: forget that name, or rename it first with `sujip migrate`", source.Was)
		}
	}
	kept, err := a.keptUsage(ctx, in.Source)
	if result.KeptFiles, result.KeptBytes = kept.Files, kept.Bytes; err != nil || !in.Write || result.IsEmpty() {
		return result, err
	}
	sources := []string{in.Source}
	held, release, err := a.hold(ctx, db, sources, func(model.Plan) bool { return true })
	if err != nil {
		return result, err
	}
	defer release()
	err = db.Write(ctx, func(tx *store.Tx) (err error) {
		if err := held.Confirm(ctx, tx, sources); err != nil {
			return err
		}
		if result.Holding, err = tx.Forget(ctx, in.Source); err != nil {
			return err
		}
		// The pages go once the database has agreed, and before it commits, since after that nothing would know of them.
		if client := a.redis(); client != nil {
			if err := (stream.Sites{Client: client}).Forget(ctx, in.Source); err != nil {
				return err
			}
		}
		return a.forgetKept(ctx, in.Source)
	})
	result.Written = err == nil
	return result, err
}

func (a *App) unknownSource(ctx context.Context, db *store.Store, name string) error {
	states, err := db.SourceStates(ctx)
	var names []string
	for _, state := range states {
		names = append(names, state.Source)
	}
	if len(names) == 0 {
		return errors.Join(err, Invalidf("nothing is stored of %q, or of any other source", name))
	}
	return Invalidf("nothing is stored of %q: the database has %s", name, List(names))
}
