package store

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"time"
)

// These methods make a Store the memory of crawls. An entry's id is stored after the name of its set.

func addSiteEntries(ctx context.Context, tx *Tx) error {
	return tx.create(ctx, tableDef{name: "sujip_site_entries", columns: `source {name} NOT NULL, entry_id {key} NOT NULL,
		at_ms {int} NOT NULL, content {blob} NOT NULL, PRIMARY KEY (source, entry_id)`})
}

var siteKeys = keyIndex{table: "sujip_site_entries", source: "source", key: "entry_id"}

// pastHex sorts after every hexadecimal digit.
const pastHex = "g"

// inSet sorts the ids, since an index takes them fastest in order.
func inSet(set string, ids []string) []string {
	whole := make([]string, len(ids))
	for i, id := range ids {
		whole[i] = set + id
	}
	slices.Sort(whole)
	return slices.Compact(whole)
}

// LoadEntries returns those of a set's entries that exist.
func (s *Store) LoadEntries(ctx context.Context, source, set string, ids []string) (map[string][]byte, error) {
	entries := map[string][]byte{}
	return entries, s.withKeys(siteKeys, source, inSet(set, ids), func(condition string, args []any) error {
		return s.each(ctx, func(rows *sql.Rows) error {
			var id string
			var content []byte
			if err := rows.Scan(&id, &content); err != nil {
				return err
			}
			entries[id[len(set):]] = content
			return nil
		}, "SELECT entry_id, content FROM sujip_site_entries WHERE "+condition, args...)
	})
}

// SaveEntries adds or replaces entries, and deletes those that are nil.
func (s *Store) SaveEntries(ctx context.Context, source, set string, entries map[string][]byte) error {
	ids, now := inSet(set, slices.Collect(maps.Keys(entries))), time.Now().UnixMilli()
	var rows [][]any
	for _, id := range ids {
		if content := entries[id[len(set):]]; content != nil {
			rows = append(rows, []any{source, id, now, content})
		}
	}
	return s.upsert(ctx, func(tx *Tx) error {
		if err := tx.forget(ctx, siteKeys, source, ids); err != nil {
			return err
		}
		return tx.insert(ctx, siteKeys.table, []string{"source", "entry_id", "at_ms", "content"}, rows)
	})
}

// EachEntry calls fn with a set's ids. It holds no cursor in between, so fn may write.
func (s *Store) EachEntry(ctx context.Context, source, set string, fn func(ids []string) error) error {
	const atOnce = 500
	for after := set; ; {
		var ids []string
		err := s.each(ctx, func(rows *sql.Rows) error {
			if err := rows.Scan(&after); err != nil {
				return err
			}
			ids = append(ids, after[len(set):])
			return nil
		}, "SELECT entry_id FROM sujip_site_entries WHERE source = ? AND entry_id > ? AND entry_id < ? ORDER BY entry_id"+s.d.limit(atOnce),
			source, after, set+pastHex)
		if err != nil || len(ids) == 0 {
			return err
		}
		if err := fn(ids); err != nil {
			return err
		}
	}
}

// ClearEntries deletes a set.
func (s *Store) ClearEntries(ctx context.Context, source, set string) error {
	return s.Write(ctx, func(tx *Tx) error {
		return tx.do(ctx, "DELETE FROM sujip_site_entries WHERE source = ? AND entry_id > ? AND entry_id < ?", source, set, set+pastHex)
	})
}
