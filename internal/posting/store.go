package posting

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"sujip/internal/model"
	"sujip/internal/posting/body"
	"sujip/internal/posting/outline"
	"sujip/internal/store"
)

// Table holds the postings.
const Table = "job_postings"

// maxNamesakes is how many different postings may share a workspace, a URL and a title.
const maxNamesakes = 100

// Store keeps postings in a database. What is the caller's to act on is an *Error.
type Store struct{ DB *store.Store }

// records makes each workspace a source, which gives it an exact and indexed lookup.
// No configured source has a colon in its name.
func (s Store) records(workspace string) store.Records {
	return s.DB.Records(&model.Plan{Source: "posting:" + workspace, Table: Table, Mode: model.Upsert, Columns: columns()})
}

func (s Store) each(ctx context.Context, workspace string, chosen store.Selection, columns []model.Column, fn func(*Posting) error) error {
	if !isWorkspace(workspace) {
		return nil
	}
	return s.records(workspace).Each(ctx, chosen, columns, func(item model.Item) error {
		p, err := fromItem(item)
		if err != nil {
			return err
		}
		return fn(p)
	})
}

// Get returns a workspace's posting.
func (s Store) Get(ctx context.Context, workspace string, id int64) (found *Posting, err error) {
	err = s.each(ctx, workspace, store.Selection{IDs: []int64{id}}, columns(), func(p *Posting) error {
		found = p
		return nil
	})
	if err == nil && found == nil {
		err = notFound(id)
	}
	return found, err
}

func notFound(id int64) *Error { return errorf(NotFound, "this workspace has no posting %d", id) }

// Change applies a patch to a posting, and returns it as it then is.
func (s Store) Change(ctx context.Context, workspace string, id int64, patch Patch) (changed *Posting, err error) {
	if _, err := s.Get(ctx, workspace, id); err != nil {
		return nil, err
	}
	var refusal error // kept apart, since the database words the errors of a transaction as its own
	err = s.records(workspace).Write(ctx, func(tx store.RecordsTx) error {
		chosen := store.Selection{IDs: []int64{id}}
		if changed, err = lockOne(ctx, tx, chosen); err != nil {
			return err
		}
		if refusal = notFound(id); changed == nil {
			return nil
		}
		if refusal = patch.apply(changed); refusal != nil {
			return nil
		}
		if err := tx.Update(ctx, id, changed.item()); err != nil {
			return err
		}
		changed, err = lockOne(ctx, tx, chosen)
		return err
	})
	if err == nil {
		err = refusal
	}
	if err != nil {
		return nil, err
	}
	return changed, nil
}

// Delete removes a posting for good.
func (s Store) Delete(ctx context.Context, workspace string, id int64) error {
	if _, err := s.Get(ctx, workspace, id); err != nil {
		return err
	}
	return s.records(workspace).Write(ctx, func(tx store.RecordsTx) error { return tx.Delete(ctx, id) })
}

// lockOne returns nil if no posting is chosen.
func lockOne(ctx context.Context, tx store.RecordsTx, chosen store.Selection) (*Posting, error) {
	items, err := tx.Lock(ctx, chosen)
	if err != nil || len(items) == 0 {
		return nil, err
	}
	return fromItem(items[0])
}

// keys returns the keys that a posting, as it was read, may be stored under. They are stored, so their encoding must never change.
func keys(p *Posting) []string {
	if p.SourceURL == nil {
		return []string{model.Key(p.Workspace, "", p.Body)}
	}
	all := []string{model.Key(p.Workspace, *p.SourceURL, p.Title)}
	for n := 2; n <= maxNamesakes; n++ {
		all = append(all, model.Key(p.Workspace, *p.SourceURL, p.Title, strconv.Itoa(n)))
	}
	return all
}

// earlier returns which of the rows under a posting's keys is the same posting, or nil. One careers link and one title
// often serve several jobs, so pasted text must also share half of its lines with the stored body.
func earlier(p *Posting, rows []model.Item) (same model.Item) {
	lines := lineSet(p.Body)
	best := -1
	for _, row := range rows {
		stored, shared := lineSet(row["body"].Text), 0
		for line := range lines {
			if stored[line] {
				shared++
			}
		}
		if shared > best && (shared*2 >= len(lines) || p.Method != string(body.Paste) || p.SourceURL == nil) {
			same, best = row, shared
		}
	}
	return same
}

// lineSet leaves out bullets, spaces and case, which differ between a page and a copy of it.
func lineSet(text string) map[string]bool {
	set := map[string]bool{}
	for _, line := range outline.Lines(text) {
		text, _ := outline.Unbullet(line.Text)
		set[outline.Fold(text)] = true
	}
	delete(set, "")
	return set
}

// requirements returns those that a posting will have once it is saved: its own, unless a person has corrected them.
func (s Store) requirements(ctx context.Context, p *Posting) ([]string, error) {
	var rows []model.Item
	err := s.records(p.Workspace).Each(ctx, store.Selection{Keys: keys(p)}, columns(), func(item model.Item) error {
		rows = append(rows, item)
		return nil
	})
	if row := earlier(p, rows); row != nil {
		stored, err := fromItem(row)
		if err != nil {
			return nil, err
		}
		if slices.Contains(stored.Corrected, "requirements") {
			return stored.Requirements, nil
		}
	}
	return p.Requirements, err
}

// save adds a posting or updates its row, and returns it as it is stored.
func (s Store) save(ctx context.Context, p *Posting) (saved *Posting, err error) {
	keys := keys(p)
	err = s.records(p.Workspace).Write(ctx, func(tx store.RecordsTx) error {
		rows, err := tx.Lock(ctx, store.Selection{Keys: keys})
		if err != nil {
			return err
		}
		var key string
		if row := earlier(p, rows); row != nil {
			key, err = row["_key"].Text, update(ctx, tx, p, row)
		} else if free := slices.IndexFunc(keys, func(key string) bool {
			return !slices.ContainsFunc(rows, func(row model.Item) bool { return row["_key"].Text == key })
		}); free >= 0 {
			key, err = keys[free], tx.Insert(ctx, keys[free], p.item())
		}
		if err == nil && key != "" {
			saved, err = lockOne(ctx, tx, store.Selection{Keys: []string{key}})
		}
		return err
	})
	if err == nil && saved == nil {
		err = errorf(InvalidArguments, "%d other postings have this link and title: give this one another first line, or delete some", maxNamesakes)
	}
	return saved, err
}

// update writes a new reading over a row, and keeps what a person has added to it.
func update(ctx context.Context, tx store.RecordsTx, p *Posting, row model.Item) error {
	stored, err := fromItem(row)
	if err != nil {
		return err
	}
	kept := append(stored.Corrected, "status", "notes", "corrected")
	if p.Strategy == nil {
		kept = append(kept, "strategy_summary", "strategy_matches", "strategy_gaps")
	}
	item := stored.item()
	maps.DeleteFunc(item, func(name string, _ model.Value) bool { return !slices.Contains(kept, name) })
	for name, value := range p.item() {
		if !slices.Contains(kept, name) {
			item[name] = value
		}
	}
	return tx.Update(ctx, *stored.ID, item)
}
