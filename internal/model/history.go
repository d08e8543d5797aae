package model

import "time"

// History is what a start URL carries from run to run. It is stored as JSON, and its size is bounded:
// every list in it keeps a fixed number of entries.
type History struct {
	// Resumable says that the source's last run read it well and left no gap, so the next may take shortcuts.
	Resumable  bool       `json:"-"`
	Definition string     `json:"definition,omitempty"`
	Validators Validators `json:"validators,omitzero"`
	Validated  time.Time  `json:"validated,omitzero"`
	Broken     bool       `json:"broken,omitempty"` // its last verdict was not ok
	Baseline   Baseline   `json:"baseline,omitzero"`
	// Reading is how its last ok read made its values.
	Reading Reading `json:"reading,omitzero"`
	// Fewer holds the counts of the latest reads running whose only doubt was `fewer_items`.
	Fewer  []int    `json:"fewer,omitempty"`
	Quiet  Quiet    `json:"quiet,omitzero"`
	Warned []Reason `json:"warned,omitempty"` // the warnings of its last ok read
	Order  Order    `json:"order,omitempty"`
	// Shortcuts counts the reads running that stopped at known items or a 304.
	Shortcuts int `json:"shortcuts,omitempty"`
	MissedTo  int `json:"missed_to,omitempty"` // as in Read
	// Cadence is only kept under an `@auto` schedule.
	Cadence Cadence `json:"cadence,omitzero"`

	// Rows is how many rows the source had. It is only kept under SourceHistory, and only where a run may take shortcuts.
	Rows int `json:"rows,omitempty"`
	// Refreshing is when a refresh began that has not come to its end. It is only kept under SourceHistory.
	Refreshing time.Time `json:"refreshing,omitzero"`
	// Children is by their name.
	Children map[string]History `json:"children,omitempty"`
	// Branch is set in the history of a list that `via` leads to.
	Branch *BranchPlace `json:"branch,omitempty"`
	// RowsLost says that someone has deleted rows since then, and ColumnsLost names the columns that someone dropped.
	RowsLost    bool     `json:"-"`
	ColumnsLost []string `json:"-"`
}

// SourceHistory is the ID under which a source's histories hold what concerns all its start URLs together.
const SourceHistory = "source"

// Histories holds a source's histories by the IDs of their start URLs.
type Histories map[string]History

// Of returns a start URL's history. One that is new to the source makes its values as the others did.
func (h Histories) Of(target Target) History {
	history, ok := h[target.ID]
	if !ok && target.Former != "" {
		// Its rows have yet to move, so nothing may be skipped.
		history, ok = h[target.Former]
		history.Resumable = false
	}
	if !ok {
		history.Reading = h[SourceHistory].Reading
	}
	return history
}

// Reading is how values are made: by which reader, and by which definition of each field.
// The zero Reading is that of format 1, which recorded neither.
type Reading struct {
	Reader int               `json:"reader"`
	Fields map[string]string `json:"fields"`
}

// Reading returns how the plan makes its values.
func (p *Plan) Reading() Reading {
	reading := Reading{Reader: p.Reader, Fields: make(map[string]string, len(p.Fields))}
	for name, field := range p.Fields {
		reading.Fields[name] = field.Definition
	}
	return reading
}

// Outdated reports whether the plan has another reader, so that any value may now be read better.
func (r Reading) Outdated(plan *Plan) bool { return r.Reader != plan.Reader }

// Edited reports whether the user has since added the field or changed its definition.
func (r Reading) Edited(plan *Plan, field string) bool {
	return r.Fields != nil && r.Fields[field] != plan.Fields[field].Definition
}

// Current reports whether the plan makes all its values in this way still.
func (r Reading) Current(plan *Plan) bool {
	for name := range plan.Fields {
		if r.Edited(plan, name) {
			return false
		}
	}
	return !r.Outdated(plan) && len(r.Fields) == len(plan.Fields)
}

// Quiet is how long a start URL has gone without change, counted in reads.
type Quiet struct {
	Digest  uint32 `json:"digest"`
	Reads   int    `json:"reads,omitempty"`
	Longest int    `json:"longest,omitempty"` // the longest spell that a change has ended
	Changes int    `json:"changes,omitempty"` // how many reads have seen a change
}

// Baseline is what a start URL's ok reads looked like.
type Baseline struct {
	Reads           []PastRead               `json:"reads,omitempty"`
	Fields          map[string]FieldBaseline `json:"fields,omitempty"`
	RejectsAccepted bool                     `json:"rejects_accepted,omitempty"`
	// Counts holds the usual count at every fifth whole read, and Whole how many such reads there have been.
	Counts  []int                     `json:"counts,omitempty"`
	Whole   int                       `json:"whole,omitempty"`
	End     EndBaseline               `json:"end,omitzero"`
	Changes map[string]ChangeBaseline `json:"changes,omitempty"`
	Details DetailShape               `json:"details,omitzero"`
	// Accepted holds the lasting findings that `--accept` took as normal, for as long as they last.
	Accepted []Finding `json:"accepted,omitempty"`
}

// PastRead is the size of one ok read.
type PastRead struct {
	Items     int    `json:"items"`
	FirstPage int    `json:"first_page"`
	Ending    Ending `json:"ending"`
	// Sorted is nil for a read of format 1.
	Sorted *Sorted `json:"sorted,omitempty"`
}

// Sorted is what became of a read's items.
type Sorted struct {
	Rejected int `json:"rejected,omitempty"`
	Unwanted int `json:"unwanted,omitempty"`
}

// FieldBaseline is how one field has been filled.
type FieldBaseline struct {
	Fills           []Fill `json:"fills,omitempty"`
	Streak          int    `json:"streak,omitempty"` // items running that had it, before Gap
	Gap             int    `json:"gap,omitempty"`    // the latest items running that lacked it
	Optional        bool   `json:"optional,omitempty"`
	EmptyAccepted   bool   `json:"empty_accepted,omitempty"`
	InvalidAccepted bool   `json:"invalid_accepted,omitempty"`
	Zero            bool   `json:"zero,omitempty"` // 0 is one of its real values
}

// Fill is how many of one read's items had a field.
type Fill struct {
	Read   int `json:"read"`
	Filled int `json:"filled"`
}

// EndBaseline is how a start URL's list has ended.
type EndBaseline struct {
	Answers []Answer `json:"answers,omitempty"` // the latest few that differ
	// Items and Pages are the list's size when its end was last reached.
	Items    int `json:"items,omitempty"`
	Pages    int `json:"pages,omitempty"`
	PageSize int `json:"page_size,omitempty"`
	// Even counts the reads running in which all pages before the last had the same size.
	Even   int    `json:"even,omitempty"`
	Closed bool   `json:"closed,omitempty"` // as in Read
	Frame  Sketch `json:"frame,omitempty"`  // as in Read
}

// ChangeBaseline is how one field's stored values have changed in the latest reads.
type ChangeBaseline struct {
	// Rates holds the percentage of rows in which it changed, for each read.
	Rates []int `json:"rates,omitempty"`
	// Replaced holds a sketch, for each read, of the rows and values that were overwritten.
	Replaced []Sketch `json:"replaced,omitempty"`
	// Common holds the hashes of values that several rows have changed to at once, such as "closed".
	Common []uint32 `json:"common,omitempty"`
	// Usual says for how many more reads a finding that an ok read showed raises no doubt.
	Usual map[Finding]int `json:"usual,omitempty"`
}
