package collect

import (
	"slices"

	"sujip/internal/model"
)

// planRefill decides which of its stored values an item may replace in `mode: new`, where a row is otherwise
// written once. It reports whether that takes the item's detail.
func (s *startURL) planRefill(e *listItem) (needsDetail bool) {
	plan, reading, lost := &s.start.Plan, s.history.Reading, s.histories[model.SourceHistory].ColumnsLost
	mark := e.known.Mark.Kind
	// A row that was stored without its detail has the list's values where the detail's belong.
	missed := (s.source.Detail != nil || s.source.HasFiles()) && (mark == model.Missed || mark == model.Gone && !isGone(e))
	if !missed && mark != model.Flawed && len(lost) == 0 && s.current {
		return false
	}
	for _, output := range s.source.Outputs {
		var kind model.Refill
		switch isLost := slices.Contains(lost, output.Name); {
		case !output.Stored:
		case (output.InDetail || output.File) && missed:
			kind = model.RefillAny
		case output.InDetail:
			if isLost || mark == model.Flawed {
				kind = model.RefillEmpty
			}
		case reading.Outdated(plan):
			kind = model.RefillMisread
		case isLost || reading.Edited(plan, output.Name):
			kind = model.RefillEmpty
		}
		if kind == "" {
			continue
		}
		if e.Refill == nil {
			e.Refill = map[string]model.Refill{}
		}
		e.Refill[output.Name], needsDetail = kind, needsDetail || output.InDetail || e.late
	}
	if missed && len(s.rules.children) > 0 {
		if e.Refill == nil {
			e.Refill = map[string]model.Refill{}
		}
		needsDetail = needsDetail || s.source.Detail != nil
	}
	return needsDetail
}

// refillAll lets an item fill every empty field of its row, for one whose row only turns up with its detail.
func (s *startURL) refillAll(e *listItem) {
	e.Refill = map[string]model.Refill{}
	for _, column := range s.start.Plan.Columns {
		e.Refill[column.Name] = model.RefillEmpty
	}
}

// flawed reports whether a detail has given a value that cannot be read.
func (s *startURL) flawed(item model.Item) bool {
	for name, v := range item {
		if v.State == model.Invalid && s.rules.inDetail[name] {
			return true
		}
	}
	return false
}
