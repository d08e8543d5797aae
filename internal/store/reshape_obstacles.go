package store

import (
	"context"
	"slices"
	"strings"
)

// findObstacles names what of the user's own a reshape would break or lose.
func (r *reshape) findObstacles(ctx context.Context) error {
	rules := r.d.ddlRules
	for _, t := range r.tables {
		if !t.isNew() && !t.state.ours() {
			r.obstruct("table `%s` exists, and sujip did not create it: give the source another `table`", t.name)
			continue
		}
		if len(t.targets) > 0 && !t.isNew() && t.state.holdsChildren() != (t.targets[0].Above != nil) {
			r.obstruct("table `%s` cannot hold both children and a source's own rows: choose another name", t.name)
		}
		for _, o := range r.objects {
			if t.now != t.name && o.uses(t.now, "") && mentions(o.definition, t.now) && !slices.Contains(rules.surviveRename, o.kind) {
				r.obstructBy(o, "uses table `"+t.now+"`, which is renamed")
			}
		}
		for _, c := range t.columns {
			r.checkColumn(t, c)
		}
	}
	for _, p := range r.parts {
		if !p.moves() {
			continue
		}
		for _, o := range r.objects {
			if o.kind == foreignKeyObject && o.uses(p.table, "") {
				r.obstructBy(o, "refers to table `"+p.table+"`, which the rows of "+p.source+" leave")
			}
		}
		for _, column := range p.state.userColumns() {
			if filled, err := r.filled(ctx, p.table, p.source, column); err != nil {
				return err
			} else if filled {
				r.obstruct("your column `%s` of table `%s` has values in the rows of %s, which leave that table: "+
					"keep them elsewhere, and set them to null", column, p.table, p.source)
			}
		}
	}
	return nil
}

func (r *reshape) obstructBy(o object, why string) {
	r.obstruct("your %s %s: drop it, migrate, and create it again", o, why)
}

func (r *reshape) checkColumn(t *tableChange, c *columnChange) {
	rules, lower := r.d.ddlRules, strings.ToLower(c.Name)
	switch named := c.Name != c.was.Name; {
	case named && t.state.has(c.Name) && !strings.EqualFold(c.Name, c.was.Name):
		r.obstruct("table `%s` has a column `%s` that sujip did not add under that name: give the field another name", t.now, c.Name)
	case named && (slices.Contains(r.d.reservedColumns, lower) || !t.isNew() && slices.Contains(r.d.rowidNames, lower)):
		r.obstruct("this database keeps the name `%s` for itself: give the field another name", c.Name)
	}
	if !c.changes() {
		return
	}
	uses := "uses column `" + c.was.Name + "` of table `" + t.now + "`, which "
	for _, o := range r.objects {
		switch {
		case !o.uses(t.now, c.was.Name):
		case c.retired:
			r.obstructBy(o, uses+"is dropped")
		case c.hasSpare() && !slices.Contains(rules.surviveReplace, o.kind):
			r.obstructBy(o, uses+"changes its type")
		case c.Name != c.was.Name && !slices.Contains(rules.surviveRename, o.kind):
			r.obstructBy(o, uses+"is renamed")
		}
	}
}
