package model

import "slices"

// Warning returns the first warning of an `ok` run, or nil.
func (r Run) Warning() *Problem {
	at := slices.IndexFunc(r.Problems, func(problem Problem) bool { return problem.Reason.IsWarning() })
	if at < 0 || r.Status != OK {
		return nil
	}
	return &r.Problems[at]
}
