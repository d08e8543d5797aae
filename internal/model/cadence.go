package model

import (
	"math"
	"time"
)

const (
	// readsPerChange is how many times a start URL is read in the usual time between two of its changes.
	readsPerChange = 4
	// cadenceFading is what each change leaves of the weight of all before it, so that about the last eight count.
	cadenceFading = 7.0 / 8
)

// Bounds are the shortest and the longest time between two reads under an `@auto` schedule.
// The source runs every Min, and each run reads the start URLs that are due.
type Bounds struct {
	Min time.Duration `json:"min"`
	Max time.Duration `json:"max"`
}

// Cadence is how often a start URL changes, and the verdict that stands until it is next read.
// It is part of a History, and so a stored format.
type Cadence struct {
	// Read is when the last run that read it began.
	Read time.Time `json:"read"`
	// Changes is how many were seen in Span. Both fade with each change.
	Changes float64       `json:"changes,omitempty"`
	Span    time.Duration `json:"span,omitempty"`
	// Failing is when its reads stopped being ok, or zero.
	Failing time.Time `json:"failing,omitzero"`

	Status Status `json:"status"`
	Reason Reason `json:"reason,omitempty"`
	// Problem is what decided the status, or the warning of an ok read.
	Problem *Problem `json:"problem,omitempty"`
}

// AfterRead returns the cadence after an ok read that found so many changes.
func (c Cadence) AfterRead(at time.Time, changes int, bounds Bounds) Cadence {
	next := Cadence{Read: at, Status: OK}
	if c.Read.IsZero() {
		return next
	}
	kept := math.Pow(cadenceFading, float64(changes))
	next.Changes = c.Changes*kept + (1-kept)/(1-cadenceFading)
	span := float64(c.Span)*kept + float64(max(at.Sub(c.Read), 0))
	// A silence of years counts for no more than one that earns twice the longest wait, or it would take long to outweigh.
	next.Span = time.Duration(min(span, 2*readsPerChange*float64(bounds.Max)*(next.Changes+1), math.MaxInt64/2))
	return next
}

// AfterFailure returns the cadence after a read that was not ok, which says nothing of how often the list changes.
func (c Cadence) AfterFailure(at time.Time, status Status, reason Reason) Cadence {
	if c.Failing.IsZero() {
		c.Failing = at
	}
	c.Read, c.Status, c.Reason, c.Problem = at, status, reason, nil
	return c
}

// Due reports whether a run that begins now reads the start URL.
func (c Cadence) Due(now time.Time, bounds Bounds) bool {
	// The change that is yet to come is counted too, so that the wait grows with the silence of a list that never had one.
	wait := time.Duration(float64(c.Span) / (c.Changes + 1) / readsPerChange)
	if !c.Failing.IsZero() {
		wait = c.Read.Sub(c.Failing) // which doubles with each failure
	}
	wait = min(max(wait, bounds.Min), bounds.Max.Truncate(bounds.Min))
	// Runs never begin exactly on time, so the nearest one reads it. A read in the future was made under a wrong clock.
	since := now.Sub(c.Read)
	return since >= wait-bounds.Min/2 || since < 0
}

// RunsLeftOut returns how many runs have passed the start URL over since its last read.
func (c Cadence) RunsLeftOut(now time.Time, bounds Bounds) int {
	if c.Read.IsZero() || bounds.Min == 0 {
		return 0
	}
	return max(int(min(now.Sub(c.Read), bounds.Max).Round(bounds.Min)/bounds.Min)-1, 0)
}
