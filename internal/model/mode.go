package model

// Mode is how a source's items become rows. Code asks what a mode does, and not which one it is.
type Mode string

// The modes.
const (
	Upsert   Mode = "upsert"
	New      Mode = "new"
	Append   Mode = "append"
	Snapshot Mode = "snapshot"
)

// FindsRows reports whether an item may have a row from an earlier run. Otherwise every item is a new row.
func (m Mode) FindsRows() bool { return m != Append }

// StoresEarly reports whether new rows are stored as they come, and stay provisional until the verdict.
func (m Mode) StoresEarly() bool { return m == Upsert || m == New }

// SkipsKnown reports whether a stored item is left as it is, costs no detail request, and may end the read early.
func (m Mode) SkipsKnown() bool { return m == New }

// Removes reports whether rows that the run did not see are removed. Such a run lands whole or not at all.
func (m Mode) Removes() bool { return m == Snapshot }

// KeepsIdentical reports whether identical items are each a row, under the given key.
func (m Mode) KeepsIdentical(key []string) bool { return m == Append || m == Snapshot && len(key) == 0 }
