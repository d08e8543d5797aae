package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"sujip/internal/model"
)

// knownAnswers is how many different answers past its end a start URL is remembered to give.
const knownAnswers = 3

// unfinished returns why a read in which no page failed has still not shown the end of its list.
func (c *Case) unfinished() *model.Problem {
	end := c.Read.End
	var problem model.Problem
	switch finding, facts := c.endFinding(); {
	case finding != "" && (!c.Accept || finding == defaultLimit):
		problem = c.problem(finding, facts)
		problem.URL = end.URL
	case c.Read.Ending == model.Capped && c.Removes > 0 && !c.Accept:
		problem = c.problem(cappedRows, model.Facts{Count: c.Removes})
	default:
		return nil
	}
	return &problem
}

// EndShown reports whether an answer in place of a page is the list's end. The collector asks once more when it is not.
func EndShown(c *Case) bool {
	finding, _ := c.answerFinding()
	return finding == ""
}

func (c *Case) endFinding() (model.Finding, model.Facts) {
	if c.Read.End == nil {
		return "", model.Facts{}
	}
	if finding, facts := c.answerFinding(); finding != "" {
		return finding, facts
	}
	for finding, facts := range c.pagingFaults {
		if !c.accepted(finding) {
			return finding, facts
		}
	}
	return "", model.Facts{}
}

// pagingFaults yields the signs that items were missed, however the list ended. They last as long as the site or
// the config stays the same, so `--accept` waives them for that long.
func (c *Case) pagingFaults(yield func(model.Finding, model.Facts) bool) {
	end, past, items := c.Read.End, c.History.Baseline.End, c.Read.Tally.Items
	if end == nil {
		return
	}
	// Pages that a filter has thinned are uneven. With only one page to go by, it must be far from the step.
	step := max(end.Step, -end.Step)
	skips := end.Largest > 0 && end.Smallest == end.Largest && end.Largest < step && end.LastPage <= end.Largest &&
		(c.Read.Pages > 2 || end.LastPage == end.Largest || 2*end.Largest <= step)
	thin := !end.ByItems && past.Even >= running && past.PageSize >= enough && end.Smallest > 0 && 2*end.Smallest <= past.PageSize && end.Largest >= past.PageSize
	// An item that comes or goes during the read moves the pages by one.
	moved := max(2, end.Total/100) + min(end.Repeats, end.Largest)
	for _, fault := range []struct {
		holds   bool
		finding model.Finding
		facts   model.Facts
	}{
		{skips, stepsPast, model.Facts{Count: end.Largest, Usual: step}},
		{items < end.Total-moved, underTotal, model.Facts{Count: items, Usual: end.Total}},
		{end.More != "", saysMore, model.Facts{Count: items, Seen: end.More}},
		{thin, thinPage, model.Facts{Count: end.Smallest, Usual: past.PageSize}},
	} {
		if fault.holds && !yield(fault.finding, fault.facts) {
			return
		}
	}
}

// answerFinding weighs what the site gave in place of one more page.
func (c *Case) answerFinding() (model.Finding, model.Facts) {
	end, past, items := c.Read.End, c.pastEnd(), c.Read.Tally.Items
	facts := model.Facts{Count: items, Usual: past.Items, Seen: end.Seen, Why: describe(end)}
	size := cmp.Or(end.Smallest, past.PageSize)
	if past.PageSize > 0 {
		size = min(size, past.PageSize)
	}
	// Where a site chooses the size of each page, a short one need not be the last.
	short := end.LastPage > 0 && end.LastPage < size && (!end.ByItems || end.Smallest == end.Largest)
	loses := !c.Plan.CountMayVary && c.Read.Pages < past.Pages && past.Items-items >= max(size, end.LastPage, 1) && (end.Total == 0 || items < end.Total)
	known := slices.ContainsFunc(past.Answers, func(answer model.Answer) bool { return same(answer, end.Answer) })
	usual := slices.Contains([]model.AnswerKind{model.NoNext, model.EmptyList, model.NotFound, model.LastAgain}, end.Kind)

	switch {
	case end.Kind == model.TotalReached:
	case end.Kind == model.OverLimit:
		return defaultLimit, model.Facts{Count: c.Read.Pages}
	case end.Kind == model.BrokenOff, end.Kind == model.ErrorReply && !known:
		return strangeEnd, facts
	case end.Kind == model.Refused:
		// Pinned rows make a first page longer than the second, so two pages alone prove little.
		if !short || loses || past.PageSize == 0 && c.Read.Pages == 2 && 2*end.LastPage > size {
			return strangeEnd, facts
		}
	case items == 0:
		// A list that may be empty must still be the list. How many items it has lost is a question of counts.
		if !known && (!usual || len(end.Words) > 0 && slices.ContainsFunc(past.Answers, isNotice)) {
			return strangeEnd, facts
		}
	case short && (known || usual || !loses):
	case end.Kind == model.ScriptOnly && !known:
		return scriptLink, facts
	case !known && (!usual || c.unlikeKnown(end)):
		return strangeEnd, facts
	case end.Link != "" && c.Read.Pages < past.Pages && items < past.Items:
		return missedLink, model.Facts{Seen: end.Link}
	case loses:
		return earlyEnd, facts
	}
	return "", model.Facts{}
}

// pastEnd returns how the list has ended. A history of format 1 only has counts, which still tell how long it was.
func (c *Case) pastEnd() model.EndBaseline {
	past := c.History.Baseline.End
	for _, read := range c.History.Baseline.Reads {
		if read.Sorted == nil && read.Ending == model.Whole && read.FirstPage > 0 && len(past.Answers) == 0 && c.History.Baseline.End.Items == 0 {
			past.Items, past.Pages = read.Items, (read.Items+read.FirstPage-1)/read.FirstPage
		}
	}
	return past
}

// unlikeKnown reports whether a usual kind of answer is not the one that this start URL gives. A notice may be an
// error in the list's frame. An answer without words only counts when items would be lost.
func (c *Case) unlikeKnown(end *model.End) bool {
	past := c.History.Baseline.End
	// A list that has always ended by naming no next page has yet to show what lies past its end.
	if end.Kind == model.NoNext || !slices.ContainsFunc(past.Answers, func(answer model.Answer) bool { return answer.Kind != model.NoNext }) {
		return false
	}
	return isNotice(end.Answer) || c.Read.Tally.Items < past.Items
}

func isNotice(answer model.Answer) bool {
	return answer.Kind == model.EmptyList && len(answer.Words) > 0
}

// same allows for words that change from one request to the next, such as an advertisement beside a notice.
func same(a, b model.Answer) bool {
	return a.Kind == b.Kind && (len(a.Words)+len(b.Words) == 0 || a.Words.Shared(b.Words) > 0)
}

func describe(end *model.End) string {
	switch end.Kind {
	case model.NoNext:
		return "no next page"
	case model.NotFound, model.Refused:
		return end.Seen
	case model.LastAgain:
		return "the same page again"
	case model.EarlierAgain:
		return "an earlier page again"
	case model.Redirected:
		return "a redirect to " + end.Seen
	case model.ScriptOnly:
		return "a link that only calls a script"
	case model.ErrorReply:
		return fmt.Sprintf("GraphQL errors, %q", end.Seen)
	case model.BrokenOff:
		return "a page that breaks off in the middle"
	}
	if end.Seen != "" {
		return fmt.Sprintf("a page that says %q", end.Seen)
	}
	if end.Kind == model.EmptyList {
		return "an empty list"
	}
	return "an empty page"
}

func (c *Case) learnEnd(past *model.EndBaseline) {
	read := c.Read
	if read.Tally.Items > 0 {
		past.Closed = read.Closed
	}
	if len(read.Frame) > 0 {
		past.Frame = read.Frame
	}
	end := read.End
	if end == nil {
		return
	}
	past.Items, past.Pages = read.Tally.Items, read.Pages
	if end.Smallest > 0 {
		if past.Even++; end.Smallest != end.Largest || end.Smallest != past.PageSize {
			past.Even = 0
		}
		past.PageSize = end.Smallest
	}
	if end.Kind != model.Refused && end.Kind != model.TotalReached {
		others := slices.DeleteFunc(slices.Clone(past.Answers), func(answer model.Answer) bool { return same(answer, end.Answer) })
		past.Answers = latest(others, end.Answer, knownAnswers)
	}
}
