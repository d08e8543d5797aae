package verdict

import (
	"cmp"
	"maps"
	"slices"

	"sujip/internal/model"
)

// Learn returns a start URL's history after a read. Only an ok read changes what is normal.
// Whether the next read may take shortcuts is left to the caller, who knows what was stored.
func Learn(c *Case, v Verdict) model.History {
	next, read := c.History, c.Read
	next.Definition, next.Resumable, next.Validators = c.Plan.Definition, false, model.Validators{}
	if v.Status == model.Interrupted {
		return next
	}
	next.Broken, next.Fewer = v.Status != model.OK, nil
	if count, ok := onlyFewer(v.Doubts); ok {
		next.Fewer = latest(c.History.Fewer, count, running-1)
	}
	if v.Status != model.OK {
		// A source that is always partial stores its values too, and must not stay excused for changing them.
		if c.History.Definition == "" || v.Status == model.Partial && v.Trusted() && c.History.Broken {
			next.Reading = c.Plan.Reading()
		}
		return next
	}

	next.Quiet, next.Warned = c.quiet(), nil
	for _, warning := range v.Warnings {
		next.Warned = append(next.Warned, warning.Reason)
	}
	if next.Shortcuts++; read.Ending != model.NotModified && !read.Resumed {
		next.Shortcuts = 0
	}
	if read.Ending == model.NotModified {
		return next
	}
	next.Reading, next.Order, next.MissedTo = c.Plan.Reading(), cmp.Or(read.Order, next.Order), read.MissedTo
	base := &next.Baseline
	if c.Accept {
		// How the site pages, and how its values move, is still true.
		*base = model.Baseline{End: base.End, Changes: base.Changes, Accepted: base.Accepted}
	} else if v.Lifted {
		base.Reads, base.Counts, base.Whole = nil, nil, 0
	}
	c.learnCounts(base)
	c.learnEnd(&base.End)
	base.Changes, base.Accepted = c.learnChanges(), c.stillAccepted()
	if read.Details.Host != "" {
		base.Details = read.Details
	}
	fields := make(map[string]model.FieldBaseline, len(read.Tally.Fields))
	maps.Copy(fields, base.Fields)
	for name, field := range read.Tally.Fields {
		fields[name] = learnField(fields[name], field, c.Accept)
	}
	base.Fields, next.Children = fields, c.learnChildren()
	return next
}

// stillAccepted drops a waived finding once a read that could have shown it has not.
func (c *Case) stillAccepted() []model.Finding {
	var shown []model.Finding
	for finding := range c.pagingFaults {
		shown = append(shown, finding)
	}
	if c.Read.Collision != nil {
		shown = append(shown, collision)
	}
	if isGarbled(c.Read.Tally) {
		shown = append(shown, garbledPage)
	}
	switch was := c.History.Baseline.Accepted; {
	case c.Accept:
		return shown
	case c.Read.Ending == model.Stopped:
		return was
	default:
		return slices.DeleteFunc(shown, func(finding model.Finding) bool { return !slices.Contains(was, finding) })
	}
}
