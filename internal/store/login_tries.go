package store

import (
	"context"

	"sujip/internal/model"
)

// addLoginTries adds the table of passwords that sites have refused, or not yet accepted.
func addLoginTries(ctx context.Context, tx *Tx) error {
	return tx.create(ctx, tableDef{name: "sujip_login_tries", columns: `login_id {key} NOT NULL PRIMARY KEY, tries {int} NOT NULL,
		refused {int} NOT NULL, at_ms {int} NOT NULL, until_ms {int} NOT NULL`})
}

// LoginTries returns what is remembered of a password for a site.
func (s *Store) LoginTries(ctx context.Context, id string) (model.LoginTries, error) {
	return s.loginTries(ctx, id)
}

func (c conn) loginTries(ctx context.Context, id string) (tries model.LoginTries, err error) {
	var refused int
	_, err = found(c.row(ctx, "SELECT tries, refused, at_ms, until_ms FROM sujip_login_tries WHERE login_id = ?", id).
		Scan(&tries.Count, &refused, &tries.At, &tries.Until))
	tries.Refused = refused != 0
	return tries, err
}

// SwapLoginTries stores next if old is what is stored, and reports whether it was. The zero value has no row.
func (s *Store) SwapLoginTries(ctx context.Context, id string, old, next model.LoginTries) (swapped bool, err error) {
	// Of two processes that insert at once, one fails on the key, tries again, and then finds the other's row.
	err = s.upsert(ctx, func(tx *Tx) error {
		if old == (model.LoginTries{}) {
			stored, err := tx.loginTries(ctx, id)
			if swapped = stored == old; err != nil {
				return err
			}
		} else {
			n, err := tx.exec(ctx, "DELETE FROM sujip_login_tries WHERE login_id = ? AND tries = ? AND refused = ? AND at_ms = ? AND until_ms = ?",
				id, old.Count, flag(old.Refused), old.At, old.Until)
			if swapped = n > 0; err != nil {
				return err
			}
		}
		if !swapped || next == (model.LoginTries{}) {
			return nil
		}
		return tx.do(ctx, "INSERT INTO sujip_login_tries (login_id, tries, refused, at_ms, until_ms) VALUES (?, ?, ?, ?, ?)",
			id, next.Count, flag(next.Refused), next.At, next.Until)
	})
	return swapped && err == nil, err
}
