package store

import (
	"context"
	"errors"
	"time"

	"sujip/internal/model"
)

// A reshape brings stored data into line with the config. It has four stages, a file each:
//
//   - The plan compares the tables with the targets, and says where each source's rows and columns go.
//   - The survey reads those rows, and finds what would be lost. Nothing is written before it has passed.
//   - The rewrite adds the tables and columns that it needs, and then moves all data in one transaction.
//   - The alterations rename and drop what is left.

// Target is how the config wants one source's rows in one table.
type Target struct {
	model.Plan
	// Above is the target of the parents, for a table of children.
	Above *Target
	// Positions names the fields that are no part of an item's content, since they change with its place in the list.
	Positions []string
	// SharesKeys says that items may have the same values in their key, as those of a feed may have one link.
	SharesKeys bool
	// OpaqueKey says that the key is not made of the values as they are stored, as that of a site's page is not.
	OpaqueKey bool
	Converter Converter
}

// Converter reads stored values as another type.
type Converter interface {
	// Convert returns a value of the field's type, given the time at which the text was read. If that has
	// not all that the text had, it also says why.
	Convert(from model.Type, to model.Column, text string, at time.Time) (v model.Value, loss string)
	// Settle ends a pass over the values, and reports whether another would read one of them differently.
	Settle() bool
}

// Reshaping is what a reshape did, or would do. Its lists of rows hold only the first few.
type Reshaping struct {
	Steps    []Step     `json:"steps"`
	Examples []RowValue `json:"examples"`
	Lost     int        `json:"lost"`
	Losses   []RowValue `json:"losses"`
	Merged   int        `json:"merged"`
	Merges   []Merge    `json:"merges"`
	// Obstacles says what must be changed by hand first.
	Obstacles []string `json:"obstacles"`
	Written   bool     `json:"written"`
}

// Refused reports whether the reshape may not be made, given whether it may drop values and rows.
func (r *Reshaping) Refused(drop bool) bool {
	return len(r.Obstacles) > 0 || !drop && r.Lost+r.Merged > 0
}

// Step is one difference between the config and what is stored.
type Step struct {
	Kind   StepKind `json:"kind"`
	Table  string   `json:"table,omitempty"`
	Source string   `json:"source,omitempty"`
	Field  string   `json:"field,omitempty"`
	From   string   `json:"from,omitempty"`
	To     string   `json:"to,omitempty"`
	Rows   int      `json:"rows"`
	// IDOffset is what moved rows add to their _id, where theirs are taken.
	IDOffset int64 `json:"id_offset,omitempty"`
	// Unkeyed counts the rows whose new key cannot be made from what is stored. The next run finds them by their values.
	Unkeyed int `json:"unkeyed,omitempty"`
}

// StepKind is what a Step changes.
type StepKind string

// The kinds of step.
const (
	RenameSource StepKind = "rename_source"
	RenameTable  StepKind = "rename_table"
	MoveRows     StepKind = "move_rows"
	RenameField  StepKind = "rename_field"
	ChangeType   StepKind = "change_type"
	ChangeKey    StepKind = "change_key"
	Finish       StepKind = "finish" // what a reshape that was cut short left undone
)

// RowValue is one value of a row, before and after.
type RowValue struct {
	Table   string  `json:"table"`
	ID      int64   `json:"id"`
	Removed bool    `json:"removed,omitempty"` // the row is only kept in case it returns
	Field   string  `json:"field"`
	Before  string  `json:"before"`
	After   *string `json:"after"`
	Why     string  `json:"why,omitempty"`
}

// Merge is a row that goes, because another has its key.
type Merge struct {
	Table     string `json:"table"`
	ID        int64  `json:"id"`
	Key       string `json:"key"` // its values, for people
	KeptTable string `json:"kept_table"`
	KeptID    int64  `json:"kept_id"`
}

// mostNamed is how many losses and merges are listed.
const mostNamed = 20

// ReshapedSources returns the sources whose data a reshape may touch, under both their names.
func (s *Store) ReshapedSources(ctx context.Context, targets []*Target) ([]string, error) {
	if err := s.checkUnaltered(ctx, ""); errors.Is(err, errCutShort) {
		return nil, nil
	}
	r, err := s.planReshape(ctx, targets)
	if err != nil {
		return nil, err
	}
	return r.sources(), nil
}

// PreviewReshape says what Reshape would do.
func (s *Store) PreviewReshape(ctx context.Context, targets []*Target) (*Reshaping, error) {
	if err := s.checkUnaltered(ctx, ""); errors.Is(err, errCutShort) {
		report := NoReshaping()
		report.Steps = append(report.Steps, Step{Kind: Finish})
		return report, nil
	}
	r, err := s.planReshape(ctx, targets)
	if err != nil {
		return nil, err
	}
	return r.survey(ctx)
}

// FinishReshape makes the alterations that a reshape was cut short of, and reports whether there were any.
// No run writes to their tables meanwhile, so it needs no lease.
func (s *Store) FinishReshape(ctx context.Context) (bool, error) {
	if err := s.checkUnaltered(ctx, ""); !errors.Is(err, errCutShort) {
		return false, err
	}
	return true, s.alter(ctx, func(tx *Tx) error {
		_, err := tx.finishAlterations(ctx)
		return err
	})
}

// ReshapeHooks are the caller's part in a reshape.
type ReshapeHooks struct {
	// Rename is called for each source that gets a new name, once nothing stands in the way. It may be called again.
	Rename func(ctx context.Context, from, to string) error
	// Confirm fails unless the caller has held the leases of these sources all along.
	Confirm func(ctx context.Context, tx *Tx, sources []string) error
}

// Reshape brings stored data into line with the targets, unless its result says that this is refused.
// It can be repeated after a kill.
func (s *Store) Reshape(ctx context.Context, targets []*Target, drop bool, hooks ReshapeHooks) (*Reshaping, error) {
	report := NoReshaping()
	return report, s.alter(ctx, func(tx *Tx) error { return tx.reshape(ctx, targets, drop, hooks, report) })
}

func (t *Tx) reshape(ctx context.Context, targets []*Target, drop bool, hooks ReshapeHooks, report *Reshaping) error {
	// An earlier try that waited too long for a table may have committed the rows already.
	if resumed, err := t.finishAlterations(ctx); err != nil || resumed && report.Written {
		return err
	}
	r, err := t.planReshape(ctx, targets)
	if err != nil {
		return err
	}
	surveyed, err := r.survey(ctx)
	if err != nil {
		return err
	}
	if *report = *surveyed; len(report.Steps) == 0 || report.Refused(drop) {
		return nil
	}
	report.Written = true
	if err := r.dropDerived(ctx, t); err != nil {
		return err
	}
	return r.rewrite(ctx, t, hooks)
}

// NoReshaping returns the result of a reshape that has nothing to do.
func NoReshaping() *Reshaping {
	return &Reshaping{Steps: []Step{}, Examples: []RowValue{}, Losses: []RowValue{}, Merges: []Merge{}, Obstacles: []string{}}
}
