package ingest

import (
	"context"

	"sujip/internal/model"
	"sujip/internal/verdict"
)

// describeHeld records what a doubt has kept from the table, since the staged items go when the run closes.
func (s *settlement) describeHeld(ctx context.Context) error {
	run, plan := &s.result.Run, s.stamp.Plan
	if !run.Acceptable() || len(run.Problems) == 0 {
		return nil
	}
	held := &model.Held{
		Definition: plan.Definition, Removed: len(s.absent), RemovedRows: s.absent[:min(len(s.absent), model.MaxHeld)],
		Uncounted: plan.Mode.Removes() && !s.mayRemove(),
	}
	run.Problems[0].Held = held
	seen := model.KeySet{}
	return s.staged.each(ctx, func(content *payload) error {
		if s.verdicts[content.target].Trusted() && !plan.Mode.Removes() {
			return nil
		}
		for i := range content.Records {
			record := &content.Records[i]
			switch _, moved := s.moves[record.Key]; {
			case !plan.Mode.FindsRows():
				held.New++
			case !seen.Add(record.Key):
			case moved:
				held.Moved++
			case record.isNew():
				held.New++
			case record.Old != nil:
				held.Updated++
				s.addHeldChanges(held, record)
			}
		}
		return nil
	})
}

func (s *settlement) addHeldChanges(held *model.Held, record *stagedRecord) {
	shown := func(text string) string { return model.Excerpt(s.hide(text)) }
	for _, column := range s.stamp.Plan.Columns {
		if old, changes := record.Old[column.Name]; changes && len(held.Changes) < model.MaxHeld {
			held.Changes = append(held.Changes, model.HeldChange{Field: column.Name, Example: model.Example{
				Row: shown(verdict.RowLabel(s.stamp.Plan, record.Item)), Before: shown(old.Text), After: shown(record.Item[column.Name].Text),
			}})
		}
	}
}
