package store

import (
	"context"
	"fmt"
)

// sqliteRoom is what SQLite's writer may use: its cache, and the size at which the log is moved into the file.
// The log is also cut back to that, once a slow reader no longer makes it grow.
type sqliteRoom struct{ cacheKB, logBytes int }

var (
	usualRoom = sqliteRoom{2000, 8 << 20}
	// Thousands of new keys fall on as many pages of an index. In the usual room each is written to the log several
	// times, and moved to the file after every transaction. The driver takes twice the cache's size in memory.
	largeRoom = sqliteRoom{9000, 64 << 20}
)

// ManyRows is from how many rows a transaction gains from MakeRoom.
const ManyRows = 1500

func (r sqliteRoom) pragmas() []string {
	const pageBytes = 4200 // with its header in the log, and a little to spare
	return []string{
		fmt.Sprintf("cache_size(-%d)", r.cacheKB),
		fmt.Sprintf("wal_autocheckpoint(%d)", r.logBytes/pageBytes),
		fmt.Sprintf("journal_size_limit(%d)", r.logBytes),
	}
}

// MakeRoom prepares the transaction for work on many pages. The room is given back by the next one that does not ask for it.
func (t *Tx) MakeRoom(ctx context.Context) error {
	t.wantsRoom = true
	return t.setRoom(ctx, largeRoom)
}

func (t *Tx) setRoom(ctx context.Context, room sqliteRoom) error {
	if t.room == nil || *t.room == room {
		return nil
	}
	for _, pragma := range room.pragmas() {
		if err := t.do(ctx, "PRAGMA "+pragma); err != nil {
			return err
		}
	}
	*t.room = room
	return nil
}
