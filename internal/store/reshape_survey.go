package store

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"sujip/internal/model"
)

// survey reads the rows that change, and says what would become of them. It writes nothing.
func (r *reshape) survey(ctx context.Context) (*Reshaping, error) {
	// One value may show how the others are written, as 37.5665 shows what 37.566 is.
	const mostPasses = 3
	for pass := 1; ; pass++ {
		s := &surveyor{reshape: r, report: NoReshaping(), examples: map[*columnChange]int{}, holders: map[destination]map[[32]byte]holder{}}
		for _, p := range r.parts {
			p.dropped, p.ambiguous, p.twins, p.unkeyed = map[int64]bool{}, map[int64]bool{}, map[string]int{}, 0
		}
		for _, p := range r.parts {
			if err := s.surveyPart(ctx, p); err != nil {
				return nil, err
			}
		}
		again := false
		for _, target := range r.targets {
			again = pass < mostPasses && target.Converter.Settle() || again
		}
		if !again {
			s.report.Steps, s.report.Obstacles = append(s.report.Steps, r.steps()...), append(s.report.Obstacles, r.obstacles...)
			return s.report, nil
		}
	}
}

// surveyor is one pass over the rows.
type surveyor struct {
	*reshape
	report   *Reshaping
	examples map[*columnChange]int
	holders  map[destination]map[[32]byte]holder
}

// destination is where keys must be unique.
type destination struct {
	table  *tableChange
	source string
}

// holder is the row that has a key so far.
type holder struct {
	part *part
	id   int64
	// run is the one that last wrote it, and 0 for a row that is provisional.
	run int64
}

func (s *surveyor) surveyPart(ctx context.Context, p *part) error {
	to := destination{p.into, p.name}
	joins := slices.ContainsFunc(s.parts, func(other *part) bool {
		return other != p && other.rows > 0 && destination{other.into, other.name} == to
	})
	losesParents := p.parent != nil && len(p.parent.dropped) > 0
	if !p.moves() && !p.changesValues() && !p.remakesKeys && !joins && !losesParents {
		return nil
	}
	if s.holders[to] == nil && (p.remakesKeys || joins) {
		s.holders[to] = map[[32]byte]holder{}
	}
	err := s.eachPage(ctx, p.table, p.source, p.state.allColumns(), func(page []model.Item) error {
		for _, row := range page {
			if losesParents && p.parent.dropped[integer(row[model.ParentColumn])] {
				p.dropped[integer(row["_id"])] = true
			} else if after := s.surveyRow(p, row, false); s.holders[to] != nil {
				s.claimKey(s.holders[to], p, row, after)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.eachRemovedPage(ctx, p, func(_ []int64, rows []Row) error {
		for _, row := range rows {
			s.surveyRow(p, row.Values, true)
		}
		return nil
	})
}

func (s *surveyor) surveyRow(p *part, row model.Item, removed bool) model.Item {
	report := s.report
	after := s.convertRow(p, row, func(f flow, v model.Value, loss string) {
		shown := RowValue{Table: p.table, ID: integer(row["_id"]), Removed: removed, Field: f.from.Name, Before: model.Excerpt(row[f.from.Name].Text), Why: loss}
		if v.IsSet() {
			shown.After = new(model.Excerpt(v.Text))
		}
		if loss != "" {
			if report.Lost++; len(report.Losses) < mostNamed {
				report.Losses = append(report.Losses, shown)
			}
		} else if s.examples[f.to] < model.MaxExamples && !removed {
			s.examples[f.to]++
			report.Examples = append(report.Examples, shown)
		}
	})
	for _, f := range p.flows {
		if f.to.Type == model.Number || f.to.Type == model.Price {
			_, fraction, _ := strings.Cut(after[f.to.Name].Text, ".")
			f.to.places = max(f.to.places, len(fraction))
		}
	}
	return after
}

// claimKey gives a key to the row that was written last, and of those to the first, as in a run.
func (s *surveyor) claimKey(holders map[[32]byte]holder, p *part, row, after model.Item) {
	key, known := p.newKey(row, after)
	if !known {
		p.unkeyed++
	}
	kept := holder{part: p, id: integer(row["_id"])}
	if row["_first_run"].IsSet() {
		kept.run = integer(row["_run"])
	}
	var short [32]byte
	copy(short[:], key)
	other, taken := holders[short]
	switch {
	case !taken:
	case p.remakesKeys && p.target != nil && p.target.SharesKeys && other.part == p:
		p.ambiguous[kept.id] = true
		p.unkeyed++
		return
	default:
		if other.run >= kept.run {
			kept, other = other, kept
		}
		other.part.dropped[other.id] = true
		if s.report.Merged++; len(s.report.Merges) < mostNamed {
			s.report.Merges = append(s.report.Merges, Merge{Table: other.part.table, ID: other.id, KeptTable: kept.part.table, KeptID: kept.id,
				Key: model.Excerpt(cmp.Or(strings.Join(p.keyValues(after), ", "), key))})
		}
	}
	holders[short] = kept
}

// steps lists the differences, each with the number of rows that it concerns.
func (r *reshape) steps() (steps []Step) {
	add := func(step Step, rows int) {
		for i := range steps {
			counted := steps[i]
			if counted.Rows = 0; counted == step {
				steps[i].Rows += rows
				return
			}
		}
		step.Rows = rows
		steps = append(steps, step)
	}
	for _, name := range r.renames {
		add(Step{Kind: RenameSource, From: name.from, To: name.to}, 0)
	}
	for _, p := range r.parts {
		table := p.into.name
		if p.source != p.name {
			add(Step{Kind: RenameSource, From: p.source, To: p.name}, p.rows)
		}
		if p.moves() {
			add(Step{Kind: MoveRows, Source: p.name, From: p.table, To: table, IDOffset: p.idOffset}, p.rows)
		} else if p.table != table {
			add(Step{Kind: RenameTable, From: p.table, To: table}, p.rows)
		}
		for _, f := range p.flows {
			for _, step := range columnSteps(table, f.from, f.to.Column) {
				add(step, p.rows)
			}
		}
		if p.otherFields || p.unkeyed > 0 || p.key != p.oldKey && !p.changesValues() {
			step := Step{Kind: ChangeKey, Table: table, Source: p.name, From: p.oldKey, To: p.key, Unkeyed: p.unkeyed}
			if p.awaitsRun {
				step.Unkeyed = p.rows
			}
			add(step, p.rows)
		}
	}
	// A table may have no source left, and still the column that a new one wants as another type.
	for _, t := range r.tables {
		for _, c := range t.columns {
			if !c.isAdded() {
				for _, step := range columnSteps(t.name, c.was, c.Column) {
					add(step, 0)
				}
			}
		}
	}
	return steps
}

func columnSteps(table string, from, to model.Column) (steps []Step) {
	if from.Name != to.Name {
		steps = append(steps, Step{Kind: RenameField, Table: table, From: from.Name, To: to.Name})
	}
	if from.Type != to.Type {
		steps = append(steps, Step{Kind: ChangeType, Table: table, Field: to.Name, From: string(from.Type), To: string(to.Type)})
	}
	return steps
}
