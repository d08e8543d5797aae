package app

import (
	"context"
	"time"
)

// LoginExpiry returns when a login to the dashboard ends, or the zero time if there is no such login.
func (d *Daemon) LoginExpiry(ctx context.Context, id string) (time.Time, error) {
	return d.db.LoginExpiry(ctx, id)
}

// AddLogin keeps a login across restarts.
func (d *Daemon) AddLogin(ctx context.Context, id string, expires time.Time) error {
	return d.db.AddLogin(ctx, id, expires)
}

// RemoveLogin ends a login.
func (d *Daemon) RemoveLogin(ctx context.Context, id string) error { return d.db.RemoveLogin(ctx, id) }
