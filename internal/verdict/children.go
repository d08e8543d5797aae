package verdict

import (
	"slices"

	"sujip/internal/model"
)

// ChildCase is the case of one kind of children. Their doubts are their start URL's.
type ChildCase struct {
	Case
	Name string
	// Loss is about this start URL, and RunLoss about all of the run's.
	Loss, RunLoss ChildLoss
}

// ChildLoss compares the items that have stored children with what they show now. It is only counted where children are removed.
type ChildLoss struct {
	Parents, Emptied int
	Stored, Now      int
}

// Add counts an item that has stored children.
func (l *ChildLoss) Add(stored, now int) {
	if l.Parents, l.Stored, l.Now = l.Parents+1, l.Stored+stored, l.Now+now; now == 0 {
		l.Emptied++
	}
}

// NewChildCase returns the case of a start URL's children, before their changes are known.
func NewChildCase(parent *Case, plan *model.ChildPlan) ChildCase {
	tally := parent.Read.Tally.Children[plan.Name]
	return ChildCase{Name: plan.Name, Case: Case{Plan: &plan.Plan, History: parent.History.Children[plan.Name], Accept: parent.Accept,
		Read: &model.Read{Tally: tally.Tally, Ending: model.Whole, Collision: tally.Collision}, part: "children `" + plan.Name + "`"}}
}

func (c *Case) childDoubts() (doubts []model.Problem) {
	for i := range c.Children {
		child := &c.Children[i]
		own := child.Case
		own.Read = new(*child.Read)
		own.Read.Tally = child.Read.Tally.Clone()
		delete(own.Read.Tally.Fields, model.ParentColumn)
		doubts = slices.Concat(doubts, child.countDoubts(), own.fieldDoubts(), own.rejectDoubts(), own.keyDoubts(), own.valueDoubts(), own.textDoubts())
	}
	return doubts
}

// countDoubts goes by the stored rows and by the share of items that have children, since each read may see other items.
func (c *ChildCase) countDoubts() []model.Problem {
	if c.Plan.CountMayVary {
		return nil
	}
	loss, all := c.Loss, c.RunLoss
	if loss.Emptied >= running && 2*loss.Emptied > loss.Parents || loss.Stored >= enough && 2*loss.Now < loss.Stored ||
		loss.Parents > 0 && loss.Now == 0 && (loss.Stored >= running || all.Now == 0 && all.Stored >= running) {
		return []model.Problem{c.problem(childrenLost, model.Facts{Count: loss.Now, Usual: loss.Stored, Of: loss.Parents})}
	}
	parents, past := c.Read.Tally.Fields[model.ParentColumn], c.History.Baseline.Fields[model.ParentColumn]
	if parents.Filled > 0 || parents.Read == 0 || past.EmptyAccepted {
		return nil
	}
	read, filled := 0, 0
	for _, fill := range past.Fills {
		read, filled = read+fill.Read, filled+fill.Filled
	}
	// So many items with children were due that chance would hardly leave none.
	const due = 5
	if read == 0 && parents.Read >= running || read > 0 && parents.Read*filled >= due*read ||
		!past.Optional && past.Streak >= running && past.Gap+parents.Read >= running {
		return []model.Problem{c.problem(noChildren, model.Facts{Of: parents.Read})}
	}
	return nil
}

func (c *Case) childrenChange() bool {
	return slices.ContainsFunc(c.Children, func(child ChildCase) bool { return child.Changes.New+child.Changes.Changed > 0 })
}

func (c *Case) learnChildren() map[string]model.History {
	if len(c.Children) == 0 {
		return nil
	}
	next := make(map[string]model.History, len(c.Children))
	for i := range c.Children {
		next[c.Children[i].Name] = Learn(&c.Children[i].Case, Verdict{Status: model.OK})
	}
	return next
}
