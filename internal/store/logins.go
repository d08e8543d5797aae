package store

import (
	"context"
	"time"
)

// LoginExpiry returns when a login to the dashboard ends, or the zero time if there is no such login.
func (s *Store) LoginExpiry(ctx context.Context, id string) (expires time.Time, err error) {
	_, err = found(s.row(ctx, "SELECT expires_ms FROM sujip_logins WHERE login_id = ?", id).Scan(instant{&expires}))
	return expires, err
}

// AddLogin keeps a login, and drops those that have ended.
func (s *Store) AddLogin(ctx context.Context, id string, expires time.Time) error {
	return s.Write(ctx, func(tx *Tx) error {
		if err := tx.do(ctx, "DELETE FROM sujip_logins WHERE expires_ms < ?", time.Now().UnixMilli()); err != nil {
			return err
		}
		return tx.do(ctx, "INSERT INTO sujip_logins (login_id, expires_ms) VALUES (?, ?)", id, expires.UnixMilli())
	})
}

// RemoveLogin ends a login.
func (s *Store) RemoveLogin(ctx context.Context, id string) error {
	return s.Write(ctx, func(tx *Tx) error { return tx.do(ctx, "DELETE FROM sujip_logins WHERE login_id = ?", id) })
}
