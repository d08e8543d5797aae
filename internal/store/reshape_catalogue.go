package store

import (
	"context"
	"strings"

	"sujip/internal/model"
)

// recordTable enters a table in the catalogue as it will be after its alterations.
func (t *Tx) recordTable(ctx context.Context, table *tableChange) error {
	if err := t.reserveIDs(ctx, table.now, table.highestID); err != nil {
		return err
	}
	const ofColumn = " WHERE table_name = ? AND column_name = ?"
	for _, c := range table.columns {
		if !c.changes() {
			continue
		}
		// The catalogue remembers a column that its user has dropped, and that may have had the new name.
		if c.retired || c.Name != c.was.Name {
			if err := t.do(ctx, "DELETE FROM sujip_columns"+ofColumn, table.now, c.Name); err != nil {
				return err
			}
		}
		if err := t.do(ctx, "UPDATE sujip_columns SET column_name = ?, column_type = ?"+ofColumn, c.Name, string(c.Type), table.now, c.was.Name); err != nil {
			return err
		}
	}
	if table.now == table.name {
		return nil
	}
	return t.renameInOwnTables(ctx, table.now, table.name)
}

func (t *tableChange) alterations() (list []alteration) {
	for _, c := range t.columns {
		if c.hasSpare() {
			list = append(list, alteration{replaceColumn, t.now, c.slot, c.was.Name})
		}
		if c.retired {
			list = append(list, alteration{dropColumn, t.now, c.was.Name, ""})
		} else if !c.isAdded() && c.Name != c.was.Name {
			list = append(list, alteration{renameColumn, t.now, c.was.Name, c.Name})
		}
	}
	if t.replacesEmpty {
		list = append(list, alteration{dropTable, t.name, "", ""})
	}
	switch {
	case t.now == t.name:
	case strings.EqualFold(t.now, t.name): // some databases take the two names for one
		between := "sujip_renamed_" + model.Key(t.name)[:8]
		list = append(list, alteration{renameTable, t.now, "", between}, alteration{renameTable, between, "", t.name})
	default:
		list = append(list, alteration{renameTable, t.now, "", t.name})
	}
	return list
}

func (t *Tx) recordParents(ctx context.Context, tables []*tableChange) error {
	for _, table := range tables {
		if len(table.targets) == 0 || table.targets[0].Parent == "" {
			continue
		}
		if err := t.do(ctx, "DELETE FROM sujip_children WHERE table_name = ?", table.name); err != nil {
			return err
		}
		if err := t.do(ctx, "INSERT INTO sujip_children (table_name, parent_name) VALUES (?, ?)", table.name, table.targets[0].Parent); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tx) recordKeys(ctx context.Context, parts []*part) error {
	const forget = "DELETE FROM sujip_keys WHERE table_name = ? AND source IN (?, ?)"
	for _, p := range parts {
		if p.moves() {
			if err := t.do(ctx, forget, p.table, p.source, p.source); err != nil {
				return err
			}
		}
		if err := t.do(ctx, forget, p.into.name, p.source, p.name); err != nil {
			return err
		}
		if p.key == "" {
			continue // someone put these rows in by hand
		}
		if err := t.do(ctx, "INSERT INTO sujip_keys (table_name, source, key_fields) VALUES (?, ?, ?)", p.into.name, p.name, p.key); err != nil {
			return err
		}
	}
	return nil
}
