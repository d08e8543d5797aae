// Package posting turns a job posting's URL or text into fields and an application strategy, and keeps them.
// Every way in shares one pipeline: body, split, structure, strategy, store.
package posting

import (
	"time"

	"sujip/internal/posting/match"
)

// Posting is a job posting, in the form that `posting --json` prints.
// What the posting does not say is null, or an empty list.
type Posting struct {
	ID           *int64  `json:"id"` // null in a dry run
	Workspace    string  `json:"workspace"`
	SourceURL    *string `json:"source_url"`
	Method       string  `json:"method"`        // next_data, json_ld, microdata, dom or paste
	StructuredBy string  `json:"structured_by"` // rules or model

	Title          string  `json:"title"`
	Company        *string `json:"company"`
	CompanyIntro   *string `json:"company_intro"`
	Location       *string `json:"location"`
	EmploymentType *string `json:"employment_type"`
	Salary         *string `json:"salary"`
	Deadline       *string `json:"deadline"` // 2025-09-03

	Responsibilities []string `json:"responsibilities"`
	Requirements     []string `json:"requirements"`
	Preferred        []string `json:"preferred"`
	HiringProcess    []string `json:"hiring_process"`
	Benefits         []string `json:"benefits"`
	Skills           []string `json:"skills"`

	Body     string          `json:"body"`
	Strategy *match.Strategy `json:"strategy"` // null without a profile
	Warnings []string        `json:"warnings"`

	Status Status  `json:"status"`
	Notes  *string `json:"notes"`
	// Corrected names the fields that a person has changed, which registering again leaves as they are.
	Corrected []string `json:"corrected"`

	Created time.Time `json:"created_at"`
	Updated time.Time `json:"updated_at"`
}

// Status says whether a person is still applying.
type Status string

// The statuses.
const (
	InProgress Status = "in_progress"
	Completed  Status = "completed"
)

func (s Status) valid() bool { return s == InProgress || s == Completed }

func errBadStatus() *Error {
	return errorf(InvalidArguments, "status must be %s or %s", InProgress, Completed)
}

// DaysLeft counts from the day of now, in its own zone, to the deadline. It is 0 on the last day, and nil without a deadline.
func (p *Posting) DaysLeft(now time.Time) *int {
	if p.Deadline == nil {
		return nil
	}
	day, err := time.Parse(time.DateOnly, *p.Deadline)
	if err != nil {
		return nil
	}
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.UTC)
	return new(int((day.Unix() - today.Unix()) / (24 * 60 * 60)))
}
