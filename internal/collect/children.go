package collect

import (
	"slices"
	"strconv"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
)

// childRules is the rules of one kind of children.
type childRules struct {
	*config.Child
	*rules
	plan model.Plan
}

func newChildRules(source *config.Source) (all []childRules) {
	for _, child := range source.ChildSources() {
		all = append(all, childRules{child, newRules(child.Source, time.Time{}, false), PlanOf(child.Source)})
	}
	return all
}

func childPlans(source *config.Source) (plans []model.ChildPlan) {
	for _, child := range source.ChildSources() {
		plan := PlanOf(child.Source)
		plan.Parent, plan.Columns = source.Table, slices.Insert(plan.Columns, 0, model.Column{Name: model.ParentColumn, Type: model.Int})
		plan.Fields[model.ParentColumn] = model.FieldPlan{Definition: model.ParentColumn, Constant: true}
		plans = append(plans, model.ChildPlan{Name: child.Name, Plan: plan})
	}
	return plans
}

// isBlank reports whether a child has nothing from its page, as a table's heading or a "no reviews yet" row has not.
func (c *childRules) isBlank(item model.Item) bool {
	return !slices.ContainsFunc(c.Source.Outputs, func(o config.Output) bool { return !o.Position && !o.Constant && item[o.Name].State != model.Null })
}

// countChildren tallies the children that an item gets at this stage.
func (r *report) countChildren(address string, item model.Item, at stage) {
	for i := range r.rules.children {
		c := &r.rules.children[i]
		children, read := item.Children(c.Name)
		if !read || stage(c.InDetail) != at {
			continue
		}
		children = slices.DeleteFunc(slices.Clone(children), c.isBlank)
		r.withChildTally(c.Name, func(tally *model.ChildTally) {
			var some model.Value
			for _, child := range children {
				tally.Items, some = tally.Items+1, model.Of("")
				for j := range c.Source.Outputs {
					if output := &c.Source.Outputs[j]; !r.countsLater(output) {
						r.countValue(&tally.Tally, address, c.Name+"."+output.Name, output, child[output.Name])
					}
				}
				if why := c.lacks(child, listed); why != nil {
					tally.Rejected++
					r.note(address, model.Faultf(why.Reason, "children `%s`: %s", c.Name, why.Message))
				}
			}
			if tally.Count(model.ParentColumn, some); tally.Collision == nil {
				tally.Collision = r.childCollision(c, children)
			}
		})
	}
}

func (r *report) withChildTally(name string, count func(*model.ChildTally)) {
	if r.read.Tally.Children == nil {
		r.read.Tally.Children = map[string]model.ChildTally{}
	}
	tally := r.read.Tally.Children[name]
	count(&tally)
	r.read.Tally.Children[name] = tally
}

// childCollision returns the different children of one item that share a key, if there are any.
func (r *report) childCollision(c *childRules, children []model.Item) *model.Collision {
	if len(children) < 2 || len(c.Source.Key) == 0 {
		return nil
	}
	listItems, keys := c.identify(children, startIdentity{}, ""), model.KeySet{}
	if !slices.ContainsFunc(listItems, func(e listItem) bool { return !keys.Add(e.id) }) {
		return nil
	}
	found := newCollisions(c.Source, &c.plan)
	found.add(r.index, 0, listItems)
	return found.of(r.job, r.index)
}

// childRecords returns the children that have been read of an item, as they are stored.
func (j *job) childRecords(item model.Item) map[string]model.Children {
	var all map[string]model.Children
	for i := range j.rules.children {
		c := &j.rules.children[i]
		items, read := item.Children(c.Name)
		if !read {
			continue
		}
		var children model.Children
		times := map[string]int{}
		for _, e := range c.identify(slices.DeleteFunc(slices.Clone(items), c.isBlank), startIdentity{}, "") {
			values := j.maskedBy(c.rules, c.trim(e.Item))
			switch times[e.id]++; {
			case e.rejected != nil && e.listed.Key != "":
				children.Listed = append(children.Listed, model.Record{Key: e.listed.Key})
			case e.rejected != nil:
				children.Listed = append(children.Listed, model.Record{Item: values})
			case len(c.Source.Key) == 0: // the nth of its kind keeps its row from run to run
				children.Records = append(children.Records, model.Record{Key: model.Key(e.id, strconv.Itoa(times[e.id])), Item: values})
			case times[e.id] == 1:
				children.Records = append(children.Records, model.Record{Key: e.Key, Item: values})
			}
		}
		if all == nil {
			all = map[string]model.Children{}
		}
		all[c.Name] = children
	}
	return all
}

// shownChildren leaves a tried item with the children that a run would store.
func (j *job) shownChildren(item model.Item) model.Item {
	for name, children := range j.childRecords(item) {
		items := make([]model.Item, len(children.Records))
		for i, record := range children.Records {
			items[i] = record.Item
		}
		item.SetChildren(name, items)
	}
	return item
}
