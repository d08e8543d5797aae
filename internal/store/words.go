package store

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"

	"sujip/internal/condition"
	"sujip/internal/model"
)

// The word index of a table lists, for each block of rows, the distinct words of their text fields. A search looks
// through these lists, which are far shorter than the rows, and then reads only the blocks that have all its words.
//
// Triggers mark a block as stale in the transaction that changes one of its rows, whoever does so, and a search
// also reads every stale block. So the index can be late, and never wrong. Its id is in the names of its triggers:
// it follows a table that is renamed, and a table that was made again has none.

const (
	// blockBits makes a block of the 256 rows whose ids differ only in so many last bits.
	blockBits = 8
	// blocksAtOnce keeps the transactions that list words short, since runs may be waiting to write.
	blocksAtOnce = 8
)

// wordKind divides words, so that a search for a name need not look through every number.
type wordKind int

const (
	noWord wordKind = iota
	digitWord
	latinWord
	otherWord
)

func kindOf(r rune) wordKind {
	switch {
	case '0' <= r && r <= '9':
		return digitWord
	case 'a' <= r && r <= 'z':
		return latinWord
	case unicode.IsSpace(r):
		return noWord
	}
	return otherWord
}

// wordSets holds the runs of one kind of character in some texts. Where a text contains a phrase, each run
// of the phrase is within a run of the text.
type wordSets [otherWord + 1]map[string]bool

func (w *wordSets) add(folded string) {
	start, kind := 0, noWord
	for i, r := range folded + " " {
		next := kindOf(r)
		if next == kind {
			continue
		}
		if w[kind] == nil {
			w[kind] = map[string]bool{}
		}
		if word := folded[start:i]; kind != noWord && !w[kind][word] {
			w[kind][strings.Clone(word)] = true
		}
		start, kind = i, next
	}
}

// phrases returns folded texts that every row which the query wants has in a text field.
func (q RowQuery) phrases(table Table) []string {
	phrases := condition.ParseSearch(storable(q.Search))
	for _, part := range conjuncts(q.Where) {
		c, ok := part.(condition.Comparison)
		if ok && c.Value.IsSet() && c.Operator != condition.NotEqual && slices.Contains(table.textColumns(), c.Column) {
			phrases = append(phrases, condition.Fold(c.Value.Text))
		}
	}
	return phrases
}

// spansWith returns the ids of the rows that may have all the phrases. Without a word index, that is all ids.
func (c conn) spansWith(ctx context.Context, table string, phrases []string) ([]span, error) {
	var wanted wordSets
	for _, phrase := range phrases {
		wanted.add(phrase)
	}
	if len(wanted[digitWord])+len(wanted[latinWord])+len(wanted[otherWord]) == 0 {
		return []span{{}}, nil
	}
	index, err := c.wordIndex(ctx, table)
	if index == "" || err != nil {
		return []span{{}}, err
	}
	var selects []string
	var args []any
	for kind, words := range wanted {
		if len(words) == 0 {
			continue
		}
		query := "SELECT block FROM sujip_words WHERE index_id = ? AND kind = ?"
		args = append(args, index, kind)
		for _, word := range longest(slices.Sorted(maps.Keys(words)), 4) {
			query, args = query+" AND "+c.d.asking.indexes.hasWord, append(args, word)
		}
		selects = append(selects, query)
	}
	// One statement sees a block either while it is stale, or with its new words.
	blocks, err := c.integers(ctx, strings.Join(selects, " INTERSECT ")+
		" UNION SELECT block FROM sujip_stale_blocks WHERE index_id = ? ORDER BY 1", append(args, index)...)
	var spans []span
	for i, block := range blocks {
		if i > 0 && blocks[i-1] == block-1 {
			spans[len(spans)-1].last = spanOf(block).last
		} else {
			spans = append(spans, spanOf(block))
		}
	}
	return spans, err
}

func spanOf(block int64) span { return span{block << blockBits, block<<blockBits + 1<<blockBits - 1} }

// RefreshWords lists the words of the stale blocks in every table that has a word index.
func (s *Store) RefreshWords(ctx context.Context) error {
	if stale, err := found(s.row(ctx, "SELECT 1 FROM sujip_stale_blocks ORDER BY index_id"+s.d.limit(1)).Scan(new(int))); !stale {
		return err
	}
	names, err := s.TableNames(ctx)
	for _, name := range names {
		if err == nil {
			err = s.refreshWords(ctx, name)
		}
	}
	return err
}

func (s *Store) refreshWords(ctx context.Context, table string) error {
	index, err := s.wordIndex(ctx, table)
	if index == "" || err != nil {
		return err
	}
	stale, err := s.integers(ctx, "SELECT DISTINCT block FROM sujip_stale_blocks WHERE index_id = ? ORDER BY block", index)
	for blocks := range slices.Chunk(stale, blocksAtOnce) {
		if err == nil {
			// The schema's lock keeps another process from writing older words over these.
			err = s.alter(ctx, func(tx *Tx) error { return tx.listWords(ctx, table, index, blocks) })
		}
	}
	return err
}

// listWords takes the marks away before it reads the rows, so that a change which it does not see leaves its own mark.
func (t *Tx) listWords(ctx context.Context, name, index string, blocks []int64) error {
	if now, err := t.wordIndex(ctx, name); now != index || err != nil {
		return err
	}
	err := inLists(blocks, []any{index}, func(list string, args []any) error {
		if err := t.do(ctx, "DELETE FROM sujip_stale_blocks WHERE index_id = ? AND block IN "+list, args...); err != nil {
			return err
		}
		return t.do(ctx, "DELETE FROM sujip_words WHERE index_id = ? AND kind IN (1, 2, 3) AND block IN "+list, args...)
	})
	if err != nil {
		return err
	}
	table, err := t.Table(ctx, name)
	if err != nil || len(table.textColumns()) == 0 {
		return err
	}
	var rows [][]any
	for _, block := range blocks {
		var sets wordSets
		err := t.eachItem(ctx, name, table.textColumns(), func(row model.Item) error {
			for _, v := range row {
				// A search reads entities, and `~` does not.
				sets.add(condition.Fold(storable(v.Text)))
				if read := condition.Unescape(v.Text); read != v.Text {
					sets.add(condition.Fold(storable(read)))
				}
			}
			return nil
		}, " WHERE _id BETWEEN ? AND ?", spanOf(block).first, spanOf(block).last)
		if err != nil {
			return err
		}
		for kind, words := range sets {
			if len(words) > 0 {
				rows = append(rows, []any{index, int64(kind), block, strings.Join(slices.Collect(maps.Keys(words)), " ")})
			}
		}
	}
	return t.insert(ctx, "sujip_words", []string{"index_id", "kind", "block", "words"}, rows)
}
