package model

// WatchNews is what one watch found in one run. It waits in the outbox as JSON, and names no recipient,
// since their URLs are secrets.
type WatchNews struct {
	When  string `json:"when"`
	Count int    `json:"count"`
	// Rows holds the first MaxWatchedRows.
	Rows []WatchedRow `json:"rows"`
}

// MaxWatchedRows is how many rows the message of a watch lists.
const MaxWatchedRows = 20

// WatchedRow is a row that has come to meet a condition. All its values are excerpts.
type WatchedRow struct {
	// Label holds a few values by which a person knows the row.
	Label []string `json:"label,omitempty"`
	// Fields holds those that the condition names.
	Fields  []WatchedField `json:"fields,omitempty"`
	Link    string         `json:"link,omitempty"`
	New     bool           `json:"new,omitempty"`
	Removed bool           `json:"removed,omitempty"`
}

// WatchedField is a field's value, and the one before it if it has changed. An empty text is null.
type WatchedField struct {
	Name    string `json:"name"`
	Value   string `json:"value"`
	Changed bool   `json:"changed,omitempty"`
	Was     string `json:"was,omitempty"`
}
