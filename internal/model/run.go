package model

import "time"

// MaxProblems is how many problems a run lists.
const MaxProblems = 100

// Run is the record of one run of one source, in the form that `run --json` prints.
type Run struct {
	Source   string `json:"source"`
	ID       int64  `json:"run"`
	Status   Status `json:"status"`
	Reason   Reason `json:"reason"`
	Attempts int    `json:"attempts"`
	Requests int    `json:"requests"`
	Items    int    `json:"items"`
	Counts
	Rejected   int       `json:"rejected"`
	Started    time.Time `json:"started"`
	DurationMS int64     `json:"duration_ms"`
	URLs       []URLRun  `json:"urls"`
	Problems   []Problem `json:"problems"`
	// Undoes is set for a run of `undo`: it took back that run and all later ones.
	Undoes int64 `json:"undoes,omitempty"`
	// Replay is set for a run that read kept pages.
	Replay bool `json:"replay,omitempty"`
}

// AddProblem lists a problem, while there is room.
func (r *Run) AddProblem(problem Problem) {
	if len(r.Problems) < MaxProblems {
		r.Problems = append(r.Problems, problem)
	}
}

// Fail gives the run the status of a problem that concerns all of it, and lists that first.
func (r *Run) Fail(problem Problem) {
	r.Status, r.Reason = problem.Reason.Status(), problem.Reason
	r.Problems = append([]Problem{problem}, r.Problems[:min(len(r.Problems), MaxProblems-1)]...)
}

// Unarchived lists the archive's problem, if there is one. It fails a run that has no trouble of its own.
func (r *Run) Unarchived(problem *Problem) {
	if problem == nil {
		return
	}
	status, reason := r.Status, r.Reason
	if r.Fail(*problem); reason != "" {
		r.Status, r.Reason = status, reason
	}
}

// Counts is what a run did to its table.
type Counts struct {
	New       int `json:"new"`
	Updated   int `json:"updated"`
	Unchanged int `json:"unchanged"`
	Removed   int `json:"removed"`
}

// URLRun is the verdict on one start URL.
type URLRun struct {
	URL    string `json:"url"`
	Status Status `json:"status"`
	Reason Reason `json:"reason"`
	Items  int    `json:"items"`
	// NotDue says that the run did not read it, and that the verdict is that of its last read.
	NotDue bool `json:"not_due,omitempty"`
}
