package store

import (
	"context"
	"slices"

	"sujip/internal/model"
)

// addPostingState gives stored postings a status, notes and a list of corrected fields.
// A column of one of those names that the table's user added is left alone.
func addPostingState(ctx context.Context, tx *Tx) error {
	const table = "job_postings"
	state, err := tx.inspect(ctx, table)
	if err != nil || !state.ours() || !state.has("structured_by") {
		return err
	}
	status := model.Column{Name: "status", Type: model.Text}
	columns := []model.Column{status, {Name: "notes", Type: model.Text}, {Name: "corrected", Type: model.List}}
	missing := slices.DeleteFunc(columns, func(column model.Column) bool { return state.has(column.Name) })
	if len(missing) > 0 {
		if err := tx.addFields(ctx, table, missing, state); err != nil {
			return err
		}
	}
	if state.has(status.Name) && !slices.Contains(state.recorded, status) {
		return nil
	}
	return tx.do(ctx, "UPDATE "+table+" SET status = 'in_progress' WHERE status IS NULL AND _source LIKE 'posting:%'")
}
