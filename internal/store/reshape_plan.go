package store

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sujip/internal/model"
)

// reshape is the plan of a reshape.
type reshape struct {
	conn
	targets []*Target
	objects []object
	// renames holds the sources that get a new name, in the order of the targets.
	renames []rename
	tables  []*tableChange
	// parts has parents before their children.
	parts     []*part
	obstacles []string
}

type rename struct{ from, to string }

// tableChange is a table as it will be.
type tableChange struct {
	name string
	// now is its name until the alterations, and state what it has under that name.
	now   string
	state tableState
	// replacesEmpty says that an empty table of sujip's has the name, and makes way.
	replacesEmpty bool
	targets       []*Target
	columns       []*columnChange
	// highestID is the highest _id that it or its journal will have, if rows move into it.
	highestID int64
}

func (t *tableChange) isNew() bool { return len(t.state.physical) == 0 }

// part is one source's rows in one table.
type part struct {
	table, source string
	state         tableState
	rows          int
	lastRun       int64
	oldKey        string // as sujip_keys has it, or empty

	// target is nil for rows that the config no longer fills. They stay, and follow what is done to their table.
	target   *Target
	parent   *part
	into     *tableChange
	name     string // the source's, at the end
	flows    []flow
	idOffset int64
	keyChange

	// The survey finds these.
	dropped map[int64]bool
	unkeyed int
	// ambiguous holds the rows that rightly share the values of their key with another.
	ambiguous map[int64]bool
	// twins counts the identical children of each parent so far, in one pass over the rows.
	twins map[string]int
}

// moves reports whether the rows go into another table, as opposed to staying in one that may be renamed.
func (p *part) moves() bool { return p.table != p.into.now }

// changesValues reports whether a field gets another name or type.
func (p *part) changesValues() bool { return slices.ContainsFunc(p.flows, flow.changes) }

// changes reports whether anything about the rows differs from the config.
func (p *part) changes() bool {
	return p.table != p.into.name || p.source != p.name || p.changesValues() || p.key != p.oldKey || p.remakesKeys ||
		len(p.dropped) > 0 || p.parent != nil && (p.parent.moves() || len(p.parent.dropped) > 0)
}

func (c conn) planReshape(ctx context.Context, targets []*Target) (r *reshape, err error) {
	r = &reshape{conn: c, targets: targets}
	if r.objects, err = c.userObjects(ctx); err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{r.findParts, r.findRenames, r.placeTables, r.planColumns} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	if err := r.placeIDs(ctx); err != nil {
		return nil, err
	}
	for _, p := range r.parts {
		p.planKey()
	}
	return r, r.findObstacles(ctx)
}

func (r *reshape) obstruct(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.obstacles, text) {
		r.obstacles = append(r.obstacles, text)
	}
}

// sources returns the names of all sources that share a table with rows that change.
func (r *reshape) sources() []string {
	touched, names := map[string]bool{}, map[string]bool{}
	for _, p := range r.parts {
		if p.changes() {
			touched[p.table], touched[p.into.now], touched[p.into.name] = true, true, true
		}
	}
	for _, p := range r.parts {
		if touched[p.table] || slices.ContainsFunc(p.into.columns, (*columnChange).changes) {
			names[p.source], names[p.name] = true, true
		}
	}
	for _, name := range r.renames {
		names[name.from], names[name.to] = true, true
	}
	return slices.Sorted(maps.Keys(names))
}

func (r *reshape) findParts(ctx context.Context) error {
	tables, err := r.TableNames(ctx)
	if err != nil {
		return err
	}
	var children []*part
	for _, table := range tables {
		parts, err := r.partsOf(ctx, table)
		if err != nil {
			return fmt.Errorf("read table %s: %w", table, err)
		}
		if len(parts) > 0 && parts[0].state.holdsChildren() {
			children = append(children, parts...)
		} else {
			r.parts = append(r.parts, parts...)
		}
	}
	r.parts = append(r.parts, children...)
	for _, target := range r.targets {
		r.claimParts(target)
	}
	return nil
}

func (s tableState) holdsChildren() bool { return s.has(model.ParentColumn) }

// partsOf returns a part for each source that has rows in a table, or has had.
func (c conn) partsOf(ctx context.Context, table string) (parts []*part, err error) {
	state, err := c.inspect(ctx, table)
	if err != nil || !state.ours() {
		return nil, err
	}
	bySource := map[string]*part{}
	of := func(source string) *part {
		if bySource[source] == nil {
			bySource[source] = &part{table: table, source: source, name: source, state: state}
			parts = append(parts, bySource[source])
		}
		return bySource[source]
	}
	if err := c.each(ctx, func(rows *sql.Rows) error {
		var source, key string
		err := rows.Scan(&source, &key)
		of(source).oldKey = key
		return err
	}, "SELECT source, key_fields FROM sujip_keys WHERE table_name = ? ORDER BY source", table); err != nil {
		return nil, err
	}
	err = c.each(ctx, func(rows *sql.Rows) error {
		var counted part
		err := rows.Scan(&counted.source, &counted.rows, &counted.lastRun)
		of(counted.source).rows, of(counted.source).lastRun = counted.rows, counted.lastRun
		return err
	}, "SELECT _source, COUNT(*), MAX(_run) FROM "+c.d.quote(table)+" GROUP BY _source ORDER BY _source")
	return parts, err
}

func (r *reshape) part(table, source string) *part {
	if i := slices.IndexFunc(r.parts, func(p *part) bool { return p.table == table && p.source == source }); i >= 0 {
		return r.parts[i]
	}
	return nil
}

func (t *Target) childName() string { return strings.TrimPrefix(t.Table, t.Parent+"_") }

// claimParts finds the rows of a target, under each of its source's names.
func (r *reshape) claimParts(target *Target) {
	if target.Above != nil {
		for _, parent := range r.parts {
			if parent.target != target.Above {
				continue
			}
			for _, name := range []string{target.childName(), target.Was} {
				if p := r.part(parent.table+"_"+name, parent.source); name != "" && p != nil && p.state.holdsChildren() {
					p.target, p.parent = target, parent
				}
			}
		}
		return
	}
	for _, source := range []string{target.Source, target.Was} {
		claimed := r.part(target.Table, source)
		if claimed == nil {
			// A source could once be given a new table and leave its rows behind, so it may have several.
			for _, p := range r.parts {
				if p.source == source && p.rows > 0 && !p.state.holdsChildren() && (claimed == nil || p.lastRun > claimed.lastRun) {
					claimed = p
				}
			}
		}
		if claimed != nil {
			claimed.target = target
		}
	}
}

func (r *reshape) findRenames(ctx context.Context) error {
	for _, target := range r.targets {
		if target.Was == "" || target.Above != nil {
			continue
		}
		state, err := r.SourceState(ctx, target.Was)
		if err != nil {
			return err
		}
		stored := state.Source != ""
		for _, p := range r.parts {
			if p.source == target.Was {
				p.name, stored = target.Source, true
			}
		}
		if stored {
			r.renames = append(r.renames, rename{target.Was, target.Source})
		}
	}
	return nil
}

// placeTables gives each part the table that it ends in.
func (r *reshape) placeTables(ctx context.Context) error {
	byName := map[string]*tableChange{}
	for _, target := range r.targets {
		if byName[target.Table] == nil {
			t, err := r.placeTable(ctx, target.Table)
			if err != nil {
				return err
			}
			byName[t.name], byName[t.now], r.tables = t, t, append(r.tables, t)
		}
		byName[target.Table].targets = append(byName[target.Table].targets, target)
	}
	r.parts = slices.DeleteFunc(r.parts, func(p *part) bool {
		t := byName[p.table]
		return t != nil && t.replacesEmpty && p.table == t.name
	})
	for _, p := range r.parts {
		name := p.table
		if p.target != nil {
			name = p.target.Table
		}
		if byName[name] == nil {
			byName[name] = &tableChange{name: name, now: name, state: p.state}
			r.tables = append(r.tables, byName[name])
		}
		p.into = byName[name]
	}
	// A table that no stored row goes into is made, or refused, by its first run.
	r.tables = slices.DeleteFunc(r.tables, func(t *tableChange) bool {
		return !t.state.ours() && !slices.ContainsFunc(r.parts, func(p *part) bool { return p.into == t })
	})
	return nil
}

// placeTable prefers renaming a table to moving its rows, since the table keeps what its user has added to it.
func (r *reshape) placeTable(ctx context.Context, name string) (*tableChange, error) {
	state, err := r.inspect(ctx, name)
	if err != nil {
		return nil, err
	}
	t := &tableChange{name: name, now: name, state: state}
	at := slices.IndexFunc(r.parts, func(p *part) bool {
		return p.target != nil && p.target.Table == name && p.table != name && p.rows > 0 && r.goesWhole(p.table, name)
	})
	if at < 0 {
		return t, nil
	}
	whole := r.parts[at]
	free := t.isNew() || !state.owned && strings.EqualFold(whole.table, name)
	empty := state.ours() && len(state.userColumns()) == 0 &&
		!slices.ContainsFunc(r.parts, func(p *part) bool { return p.table == name && p.rows > 0 }) &&
		!slices.ContainsFunc(r.objects, func(o object) bool { return o.uses(name, "") })
	journalled, err := r.journalIDs(ctx, name, "")
	if (free || empty) && len(journalled) == 0 {
		t.now, t.state, t.replacesEmpty = whole.table, whole.state, empty
	}
	return t, err
}

// goesWhole reports whether all of a table's rows go into another, and no source has a use for it afterwards.
func (r *reshape) goesWhole(table, into string) bool {
	return !slices.ContainsFunc(r.targets, func(target *Target) bool { return target.Table == table }) &&
		!slices.ContainsFunc(r.parts, func(p *part) bool {
			return p.table == table && p.rows > 0 && (p.target == nil || p.target.Table != into)
		})
}

// journalIDs returns the ids of the rows that a table's journal refers to. An empty source means all.
func (c conn) journalIDs(ctx context.Context, table, source string) ([]int64, error) {
	var where filter
	if where.add("table_name = ?", table); source != "" {
		where.add("source = ?", source)
	}
	return c.integers(ctx, "SELECT row_id FROM sujip_removals"+where.sql+" UNION SELECT row_id FROM sujip_changes"+where.sql,
		slices.Concat(where.args, where.args)...)
}

// storedColumns returns the fields that a table has.
func (s tableState) storedColumns() []model.Column {
	return slices.DeleteFunc(slices.Clone(s.recorded), func(column model.Column) bool { return !s.has(column.Name) })
}
