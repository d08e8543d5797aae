package model

// MaxHeld is how many changes and removals a Held names.
const MaxHeld = 10

// Held is what a doubtful run would have done to its table, had it been accepted.
type Held struct {
	// Definition is that of the source as it was read. Under another, the site may read quite differently.
	Definition string `json:"definition"`
	New        int    `json:"new"` // provisional rows included
	Updated    int    `json:"updated"`
	Moved      int    `json:"moved"` // to new keys
	Removed    int    `json:"removed"`
	// Uncounted says that a snapshot was not read far enough to tell which rows it would remove.
	Uncounted bool `json:"uncounted,omitempty"`
	// Changes and RemovedRows are the first few. The latter holds values of _id.
	Changes     []HeldChange `json:"changes,omitempty"`
	RemovedRows []int64      `json:"removed_rows,omitempty"`
}

// HeldChange is one value that would change.
type HeldChange struct {
	Field string `json:"field"`
	Example
}

// Acceptable reports whether `--accept` is an answer to the run's verdict.
func (r *Run) Acceptable() bool { return r.Status == Suspect || r.Reason == CutShort }

// Held returns what the run held back, or nil.
func (r *Run) Held() *Held {
	for _, problem := range r.Problems {
		if problem.Held != nil {
			return problem.Held
		}
	}
	return nil
}
