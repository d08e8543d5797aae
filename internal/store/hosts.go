package store

import (
	"context"
	"time"

	"sujip/internal/model"
)

// longestPause is how far from now a host's pause may end.
const longestPause = 7 * 24 * time.Hour

// Robots returns the robots.txt that was last fetched from an origin.
func (s *Store) Robots(ctx context.Context, origin string) (robots model.Robots, ok bool, err error) {
	ok, err = found(s.row(ctx, "SELECT body, fetched_ms FROM sujip_robots WHERE origin_id = ?", model.Key(origin)).
		Scan(&robots.Body, instant{&robots.Fetched}))
	return robots, ok, err
}

// SaveRobots keeps an origin's robots.txt.
func (s *Store) SaveRobots(ctx context.Context, origin string, robots model.Robots) error {
	return s.upsertTogether(ctx, func(tx *Tx) error {
		id := model.Key(origin)
		if err := tx.do(ctx, "DELETE FROM sujip_robots WHERE origin_id = ?", id); err != nil {
			return err
		}
		return tx.do(ctx, "INSERT INTO sujip_robots (origin_id, fetched_ms, origin, body) VALUES (?, ?, ?, ?)",
			id, robots.Fetched.UnixMilli(), origin, append([]byte{}, robots.Body...))
	})
}

// PausedUntil returns when a host may be asked again: a past or zero time, if it may be now.
func (s *Store) PausedUntil(ctx context.Context, host string) (until time.Time, err error) {
	_, err = found(s.row(ctx, "SELECT paused_until_ms FROM sujip_hosts WHERE host_id = ?", model.Key(host)).Scan(instant{&until}))
	if latest := time.Now().Add(longestPause); err == nil && until.After(latest) {
		// A clock that was ahead saved it. If it stayed, every day would see another 7 days of it.
		_ = s.Write(ctx, func(tx *Tx) error { // a process that can only read leaves it to one that can write
			return tx.do(ctx, "UPDATE sujip_hosts SET paused_until_ms = ? WHERE host_id = ?", latest.UnixMilli(), model.Key(host))
		})
		until = latest
	}
	return until, err
}

// Pause records that a host must be left alone. It never shortens a pause.
func (s *Store) Pause(ctx context.Context, host string, until time.Time) error {
	return s.upsert(ctx, func(tx *Tx) error {
		id, ms := model.Key(host), until.UnixMilli()
		n, err := tx.exec(ctx, "UPDATE sujip_hosts SET paused_until_ms = CASE WHEN paused_until_ms < ? THEN ? ELSE paused_until_ms END WHERE host_id = ?",
			ms, ms, id)
		if err != nil || n > 0 {
			return err
		}
		return tx.do(ctx, "INSERT INTO sujip_hosts (host_id, host, paused_until_ms) VALUES (?, ?, ?)", id, host, ms)
	})
}

// claimID names the row that holds when a host's Crawl-delay next allows a request. The host's pause has a row of its own.
func claimID(host string) string { return model.Key("crawl-delay", host) }

// ClaimHost takes a host until the given time, if no other process has it. Otherwise it returns when the host is due to be free.
func (s *Store) ClaimHost(ctx context.Context, host string, until time.Time) (claimed bool, free time.Time, err error) {
	id := claimID(host)
	var freeMS int64
	exists, err := found(s.row(ctx, "SELECT paused_until_ms FROM sujip_hosts WHERE host_id = ?", id).Scan(&freeMS))
	// All claims of a host are about as long, so one that ends far later was made by a wrong clock.
	if free = time.UnixMilli(freeMS); err != nil || free.After(time.Now()) && free.Before(until.Add(time.Until(until))) {
		return false, free, err
	}
	err = s.upsert(ctx, func(tx *Tx) error {
		if !exists {
			// Another process may have added the row since it was looked for.
			taken, err := found(tx.row(ctx, "SELECT 1 FROM sujip_hosts WHERE host_id = ?", id).Scan(new(int)))
			if claimed = !taken; taken || err != nil {
				return err
			}
			return tx.do(ctx, "INSERT INTO sujip_hosts (host_id, host, paused_until_ms) VALUES (?, ?, ?)", id, host, until.UnixMilli())
		}
		n, err := tx.exec(ctx, "UPDATE sujip_hosts SET paused_until_ms = ? WHERE host_id = ? AND paused_until_ms = ?", until.UnixMilli(), id, freeMS)
		claimed = n > 0
		return err
	})
	return claimed && err == nil, free, err
}

// ReleaseHost moves the end of the claim that was to last until the given time, unless another has replaced it.
func (s *Store) ReleaseHost(ctx context.Context, host string, until, free time.Time) error {
	return s.Write(ctx, func(tx *Tx) error {
		// The millisecond makes up for rounding down.
		return tx.do(ctx, "UPDATE sujip_hosts SET paused_until_ms = ? WHERE host_id = ? AND paused_until_ms = ?",
			free.UnixMilli()+1, claimID(host), until.UnixMilli())
	})
}
