package ingest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"sujip/internal/model"
	"sujip/internal/store"
)

// payload is a staged batch. A later version may have to settle it, so its JSON is a stored format.
type payload struct {
	Records []stagedRecord `json:"entries,omitempty"`
	Listed  []model.Record `json:"listed,omitempty"`
	Marks   []model.Mark   `json:"marks,omitempty"`
	Tally   model.Tally    `json:"tally"`
	// TooLong holds the decimals that the database would have changed, by field.
	TooLong map[string][]string `json:"too_long,omitempty"`

	target, size int
}

// stagedRecord has its item only if the table does not hold those values already.
type stagedRecord struct {
	Key    string     `json:"key"`
	Origin origin     `json:"origin,omitempty"`
	Item   model.Item `json:"item,omitzero"`
	// Old holds the stored values that the item would change, so that the verdict need not look them up again.
	Old    model.Item `json:"old,omitempty"`
	Former string     `json:"former,omitempty"`
	// RowID is that of its row from an earlier run.
	RowID int64 `json:"row,omitempty"`
	// Children are always there: they are compared and written once the verdict is known.
	Children map[string]model.Children `json:"children,omitempty"`
}

// origin says where a record's row came from, if it has none that is believed.
type origin string

const (
	inserted origin = "inserted" // this record
	twin     origin = "twin"     // another start URL in this run
	leftover origin = "leftover" // an earlier run
)

// isNew reports whether the record has no row from an earlier run that is believed.
func (r *stagedRecord) isNew() bool { return r.Origin != "" || r.Item != nil && r.Old == nil }

// encode leaves markup as it is. Escaped, a large `html` value would be several times its size.
func (p *payload) encode() ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(p)
	return text.Bytes(), err
}

func (p *payload) decode(text []byte, withTally bool) error {
	if withTally {
		return json.Unmarshal(text, p)
	}
	return json.Unmarshal(text, &struct {
		*payload
		Tally struct{} `json:"tally"` // it hides the payload's own
	}{payload: p})
}

// keptBytes is the size up to which a run's batches stay in memory between the passes over them.
const keptBytes = 2 << 20

// stagedRun reads a run's batches, in the order of start URL, page and item.
type stagedRun struct {
	tx      *store.Tx
	run     int64
	targets int
	kept    []*payload
	whole   bool // kept has them all
	// withTallies is for a run that has no outcome. A small batch is mostly its tally.
	withTallies bool
	// spooled, if set, gives the batches in place of the database.
	spooled func(fn func(*payload) error) error
}

func (s *stagedRun) each(ctx context.Context, fn func(*payload) error) error {
	if s.spooled != nil {
		return s.spooled(fn)
	}
	if s.whole {
		for _, content := range s.kept {
			if err := fn(content); err != nil {
				return err
			}
		}
		return nil
	}
	s.kept = nil
	total := 0
	err := s.tx.EachStaged(ctx, s.run, func(batch store.Staged) error {
		content := &payload{target: batch.Target, size: len(batch.Payload)}
		if err := content.decode(batch.Payload, s.withTallies); err != nil {
			return fmt.Errorf("read staged batch %d: %w", batch.Seq, err)
		}
		if batch.Target < 0 || batch.Target >= s.targets {
			return fmt.Errorf("staged batch %d belongs to no start URL", batch.Seq)
		}
		if total += content.size; total <= keptBytes {
			s.kept = append(s.kept, content)
		} else {
			s.kept = nil
		}
		return fn(content)
	})
	s.whole = err == nil && total <= keptBytes
	return err
}
