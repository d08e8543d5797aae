package model

import (
	"strings"
	"time"
)

// ReplayPrefix begins the UID of a run that reads kept pages, and not the site.
const ReplayPrefix = "replay:"

// IsReplay reports whether the run of that UID is a replay.
func IsReplay(uid string) bool { return strings.HasPrefix(uid, ReplayPrefix) }

// ReadSite reports whether the run says something of its site's health, which an undo or a replay does not.
func (r Run) ReadSite() bool { return r.Undoes == 0 && !r.Replay }

// KeptRun is a run whose pages were kept, and how it read them. Its JSON is in the kept files: only add to it.
type KeptRun struct {
	Started time.Time `json:"-"` // to the millisecond
	UID     string    `json:"-"`
	// Selection is a hash of the keys that decide which items a page gives, and under which keys.
	Selection string `json:"selection"`
	// Fields holds the definition of each stored field.
	Fields map[string]string `json:"fields"`
}

// Replayed is an item as today's fields read it from the newest kept pages that have it.
type Replayed struct {
	Record
	// List and Detail are the runs that kept its pages. Either may be nil.
	List, Detail *KeptRun
	// Reselected says that today's keys choose or identify items otherwise than the run that kept its list page.
	Reselected bool
	// LeftOut is set for an item that `keep` or `since` leaves out, and Incomplete for one that lacks a detail which it needs.
	// Neither may become a new row.
	LeftOut, Incomplete bool
}

// StoredRow is a row that is not provisional, for reading its detail again.
type StoredRow struct {
	ID     int64
	Key    string
	Values Item
}
