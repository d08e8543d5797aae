package ingest

import (
	"context"
	"maps"
	"slices"
	"strings"

	"sujip/internal/model"
	"sujip/internal/store"
	"sujip/internal/verdict"
)

// fit widens the decimal columns of the plan's tables for these batches.
func (in *Ingester) fit(ctx context.Context, plan *model.Plan, batches []model.Batch) error {
	for i := range plan.Children {
		var all model.Batch
		for _, batch := range batches {
			for _, record := range batch.Records {
				all.Records = append(all.Records, record.Children[plan.Children[i].Name].Records...)
			}
		}
		if err := in.store.Fit(ctx, &plan.Children[i].Plan, []model.Batch{all}); err != nil {
			return err
		}
	}
	return in.store.Fit(ctx, plan, batches)
}

// storableChildren is storable for a record's children. In TooLong, their fields are named CHILDREN.FIELD.
func (p *payload) storableChildren(tx *store.Tx, plan *model.Plan, all map[string]model.Children) map[string]model.Children {
	all = maps.Clone(all)
	for i := range plan.Children {
		child := &plan.Children[i]
		children, read := all[child.Name]
		if !read {
			continue
		}
		var own payload
		children.Records = slices.Clone(children.Records)
		for j := range children.Records {
			children.Records[j].Item = own.storable(tx, &child.Plan, children.Records[j].Item)
		}
		all[child.Name] = children
		for name, texts := range own.TooLong {
			if p.TooLong == nil {
				p.TooLong = map[string][]string{}
			}
			p.TooLong[child.Name+"."+name] = append(p.TooLong[child.Name+"."+name], texts...)
		}
	}
	return all
}

// family is a stored parent, with the record that brings its children.
type family struct {
	row    store.Row
	record *stagedRecord
}

// families returns those of a batch's records that have children and a row, and that want accepts.
func (s *settlement) families(ctx context.Context, content *payload, want func(*stagedRecord) bool) ([]family, error) {
	var found []family
	var keys []string
	for i := range content.Records {
		if record := &content.Records[i]; want(record) && len(record.Children) > 0 {
			found, keys = append(found, family{record: record}), append(keys, record.Key)
		}
	}
	rows, err := s.tx.Find(ctx, s.stamp.Plan, nil, keys)
	for i := range found {
		found[i].row = rows[found[i].record.Key]
	}
	return slices.DeleteFunc(found, func(f family) bool { return f.row.ID == 0 }), err
}

// eachComparison sets one kind of the families' children beside their stored rows.
func (s *settlement) eachComparison(ctx context.Context, plan *model.ChildPlan, families []family, fn func(family, *comparison)) error {
	var ids []int64
	for _, f := range families {
		if _, read := f.record.Children[plan.Name]; read && plan.Mode.FindsRows() {
			ids = append(ids, f.row.ID)
		}
	}
	stored, err := s.tx.ChildrenOf(ctx, &plan.Plan, ids)
	for _, f := range families {
		if children, read := f.record.Children[plan.Name]; read && err == nil {
			fn(f, compareChildren(&plan.Plan, f.row.ID, children, stored[f.row.ID]))
		}
	}
	return err
}

// summariseChildren gives each start URL's case what the run would do to the children of its stored rows.
func (s *settlement) summariseChildren(ctx context.Context) error {
	plan := s.stamp.Plan
	if len(plan.Children) == 0 {
		return nil
	}
	for i := range s.cases {
		for j := range plan.Children {
			s.cases[i].Children = append(s.cases[i].Children, verdict.NewChildCase(&s.cases[i], &plan.Children[j]))
		}
	}
	seen, losses := model.KeySet{}, make([]verdict.ChildLoss, len(plan.Children))
	err := s.staged.each(ctx, func(content *payload) error {
		c := &s.cases[content.target]
		families, err := s.families(ctx, content, func(record *stagedRecord) bool {
			return plan.Mode.FindsRows() && !plan.Mode.SkipsKnown() && seen.Add(record.Key) && !record.isNew()
		})
		for j := 0; j < len(plan.Children) && err == nil; j++ {
			child := &c.Children[j]
			noteTooLongChildren(c.Read, child, s.start.Targets[content.target].URL, content.TooLong)
			err = s.eachComparison(ctx, &plan.Children[j], families, func(_ family, found *comparison) {
				if found.summarise(s.tx, child); found.believed > 0 && child.Plan.Mode.Removes() {
					child.Loss.Add(found.believed, found.shown)
					losses[j].Add(found.believed, found.shown)
				}
			})
		}
		return err
	})
	for i := range s.cases {
		for j := range losses {
			s.cases[i].Children[j].RunLoss = losses[j]
		}
	}
	return err
}

func noteTooLongChildren(parent *model.Read, child *verdict.ChildCase, url string, tooLong map[string][]string) {
	for name, texts := range tooLong {
		if field, isOwn := strings.CutPrefix(name, child.Name+"."); isOwn {
			child.Read.Problems = parent.Problems
			noteTooLong(child.Read, url, map[string][]string{field: texts})
			parent.Problems = child.Read.Problems
		}
	}
}
