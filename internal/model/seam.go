package model

import (
	"strings"
	"time"
)

// The types in this file cross from collecting to ingesting. They are staged in the database
// and sent through Redis as JSON, so their field names are a stored format: only add to them.

// Start announces a run.
type Start struct {
	UID     string    `json:"uid"` // made by the collector; also the token of the source's lease
	Plan    Plan      `json:"plan"`
	Targets []Target  `json:"targets"`
	Started time.Time `json:"started"`
	Accept  bool      `json:"accept,omitempty"`
	// Refresh says that it fetches the details of stored rows again.
	Refresh bool `json:"refresh,omitempty"`
	// Auto is set for a source with an `@auto` schedule, and NotDue holds the start URLs that are left out of Targets by it.
	Auto   Bounds   `json:"auto,omitzero"`
	NotDue []Target `json:"not_due,omitempty"`
}

// HasURLs reports whether the source has any start URL, due or not.
func (s *Start) HasURLs() bool { return len(s.Targets)+len(s.NotDue) > 0 }

// StreamedPrefix begins the UID under which a run that came through Redis is stored.
const StreamedPrefix = "stream:"

// IsStreamed reports whether the run of that UID came through Redis.
func IsStreamed(uid string) bool { return strings.HasPrefix(uid, StreamedPrefix) }

// Plan is how a run's items become rows. It travels with the run, so that a run which died can
// be settled under the rules that it started with, whatever the config says by then.
type Plan struct {
	Source     string   `json:"source"`
	Table      string   `json:"table"`
	Definition string   `json:"definition"`
	Mode       Mode     `json:"mode"`
	Key        []string `json:"key"`
	Columns    []Column `json:"columns"`
	MinItems   int      `json:"min_items"`
	// Expected names the fields whose being empty raises doubt.
	Expected []string `json:"expected"`
	// Fields has an entry for each of Columns, except in a plan of format 1.
	Fields map[string]FieldPlan `json:"fields,omitempty"`
	// Reader is the ReaderVersion of the collector.
	Reader int `json:"reader,omitempty"`
	// CountMayVary is `expect.may_vary`.
	CountMayVary bool `json:"count_may_vary,omitempty"`
	// Was is the source's former name, under which nothing may be stored any more.
	Was string `json:"was,omitempty"`
	// Feed says that the list only ever shows its latest items.
	Feed bool `json:"feed,omitempty"`
	// Levels is `via`.
	Levels   []LevelPlan `json:"levels,omitempty"`
	Children []ChildPlan `json:"children,omitempty"`
	// Parent is the table of the parents, in the plan of children.
	Parent string `json:"parent,omitempty"`
}

// ReaderVersion is raised when sujip comes to read the same page differently. Stored values are then
// expected to change, and the next read corrects them.
const ReaderVersion = 2

// FieldPlan is what the verdict needs to know of a field.
type FieldPlan struct {
	Definition string `json:"definition"`
	// MayVary is set by `may_vary`, and for a position, which any new sort order changes.
	MayVary bool `json:"may_vary,omitempty"`
	// Was is the field's former name.
	Was string `json:"was,omitempty"`
	// Constant says that the config gives the value, and not the page.
	Constant bool `json:"constant,omitempty"`
}

// Target is a start URL, without its secrets.
type Target struct {
	ID  string `json:"id"`
	URL string `json:"url"`
	// Former is the ID under which its history may still be stored, where that differs.
	Former string `json:"former,omitempty"`
}

// Batch is some items of one start URL.
type Batch struct {
	Seq     int      `json:"seq"`    // from 0 within the run
	Target  int      `json:"target"` // an index into Start.Targets
	Records []Record `json:"records,omitempty"`
	Marks   []Mark   `json:"marks,omitempty"`
	// Listed holds items that are on the site and bring no values, so that their rows stay as they are.
	// One whose key is not known has an Item instead, by which its row may be found.
	Listed []Record `json:"listed,omitempty"`
	// Tally covers the start URL so far, so that a run with no Outcome can still be judged.
	Tally Tally `json:"tally"`
}

// Record is an item with its identity.
type Record struct {
	Key string `json:"key"`
	// Alt is a feed item's key where its link alone does not tell it apart.
	Alt string `json:"alt,omitempty"`
	// Shared says that another item on the same page has this one's link.
	Shared bool `json:"shared,omitempty"`
	Item   Item `json:"item,omitempty"`
	// Former is the key that the item had under its start URL's former identity, where that differs.
	Former string `json:"former,omitempty"`
	// Refill lets the item write to its stored row in `mode: new`, by field.
	Refill map[string]Refill `json:"refill,omitempty"`
	// Children holds its parts by their name. Those whose page was not read have no entry.
	Children map[string]Children `json:"children,omitempty"`
}

// Refill says which stored value a field may replace in `mode: new`.
type Refill string

// The kinds of Refill.
const (
	RefillEmpty   Refill = "empty"
	RefillMisread Refill = "misread" // an empty one, or an earlier reader's version of the same text
	RefillAny     Refill = "any"
)

// ID tells the record from all others of its start URL.
func (r Record) ID() string {
	if r.Alt != "" {
		return r.Alt
	}
	return r.Key
}

// Mark is a note on an item that its row, if it has one, does not hold.
type Mark struct {
	ID   string    `json:"id"`
	Kind MarkKind  `json:"kind"`
	At   time.Time `json:"at"`
}

// MarkKind is what a Mark notes.
type MarkKind string

// The kinds of mark.
const (
	Fetched MarkKind = "fetched"  // its detail was read
	Gone    MarkKind = "gone"     // its detail is gone or forbidden
	LeftOut MarkKind = "left_out" // by `keep` or `since`
	Missed  MarkKind = "missed"   // its detail could not be read, and is asked for last
	// Flawed is for a row that was stored with an invalid value. It only shows under another definition, which may read it.
	Flawed MarkKind = "flawed"
)

// Known is what earlier runs remember of an item.
type Known struct {
	Stored bool // it has a row that is not provisional
	Mark   Mark
}

// Outcome ends a run.
type Outcome struct {
	Reads    []Read    `json:"reads"` // one for each of Start.Targets, unless there is a Fault
	Batches  int       `json:"batches"`
	Attempts int       `json:"attempts"`
	Retries  int       `json:"retries,omitempty"` // how many are left
	Requests int       `json:"requests"`
	Finished time.Time `json:"finished"`
	// Fault is what stopped the source as a whole. Nothing that was staged is applied.
	Fault *Problem `json:"fault,omitempty"`
	// Unarchived is why the items are not in the archive. They are stored all the same.
	Unarchived *Problem `json:"unarchived,omitempty"`
}

// Record returns the run as far as the collector can tell it: with no verdict, unless there is a Fault.
func (o *Outcome) Record(start *Start) Run {
	run := Run{
		Source: start.Plan.Source, Attempts: o.Attempts, Requests: o.Requests,
		Started: start.Started.UTC().Truncate(time.Second), DurationMS: max(0, o.Finished.Sub(start.Started).Milliseconds()),
		URLs: []URLRun{}, Problems: []Problem{}, Replay: IsReplay(start.UID),
	}
	if o.Fault != nil {
		run.Fail(*o.Fault)
		for _, target := range start.Targets {
			run.URLs = append(run.URLs, URLRun{URL: target.URL, Status: run.Status, Reason: run.Reason})
		}
	}
	return run
}

// Ending is how the reading of a list ended.
type Ending string

// The endings. A read that broke off has none.
const (
	Whole       Ending = "whole"
	Stopped     Ending = "stopped" // early, at known or older items
	Capped      Ending = "capped"  // by pages.max, or a browser step's limit
	NotModified Ending = "not_modified"
)

// Read is what was seen at one start URL.
type Read struct {
	Tally        Tally        `json:"tally"`
	Pages        int          `json:"pages"` // list pages that were read
	FirstPage    int          `json:"first_page"`
	Ending       Ending       `json:"ending,omitempty"`
	Resumed      bool         `json:"resumed,omitempty"` // it stopped at known items, trusting the read before it
	Interrupted  bool         `json:"interrupted,omitempty"`
	Fault        *Problem     `json:"fault,omitempty"`    // the first page that could not be read
	Problems     []Problem    `json:"problems,omitempty"` // later faults, rejected items and invalid values
	Interstitial Interstitial `json:"wall,omitempty"`     // what a first page with no items was
	Hint         string       `json:"hint,omitempty"`     // why else there may be no items
	Validators   Validators   `json:"validators,omitzero"`
	Evidence     *Sample      `json:"evidence,omitempty"`
	// End is how the pages ran out. It is nil for a list that has no pages, and for a read that did not get there.
	End *End `json:"end,omitempty"`
	// Closed says that the list's pages end with a closing tag, so that one without it has been cut.
	Closed bool `json:"closed,omitempty"`
	// Frame is the Outline of the list's page. It is only sent for a list that may be empty.
	Frame Sketch `json:"frame,omitempty"`
	Order Order  `json:"order,omitempty"`
	// MissedTo is the last page with a stored row whose detail is still to be read.
	MissedTo  int         `json:"missed_to,omitempty"`
	Details   DetailShape `json:"details,omitzero"`
	Collision *Collision  `json:"collision,omitempty"`
	// Branches holds the lists that `via` has read. All else is then the sum of those that give rows.
	Branches []Branch `json:"branches,omitempty"`
	// Refreshed says that a refresh has asked for the detail of every stored row.
	Refreshed bool `json:"refreshed,omitempty"`
}

// Order is where a list puts its new items.
type Order string

// The orders. The zero Order is one that has not shown itself.
const (
	NewestFirst Order = "newest_first"
	OldestFirst Order = "oldest_first"
)

// DetailShape is what a start URL's details have in common.
type DetailShape struct {
	Host     string `json:"host"`
	Elements Sketch `json:"elements"`         // those that the list's own page lacks
	Titled   bool   `json:"titled,omitempty"` // each shows its item's title
}

// Collision is different items under one key.
type Collision struct {
	Items    int       `json:"items"` // how many would be lost
	Field    string    `json:"field"` // one that tells them apart
	Examples []Example `json:"examples"`
}
