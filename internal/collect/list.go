package collect

import (
	"context"
	"slices"

	"sujip/internal/config"
	"sujip/internal/model"
)

// maxHeld is how many items wait for their details at most. Those that wait together are read
// unknown first, so a run that is stopped has done what mattered most.
const maxHeld = 10_000

// startURL is what stays the same while one start URL is read.
type startURL struct {
	*job
	index    int
	from     config.StartURL // with its values and dates filled in
	identity startIdentity
	history  model.History
	current  bool        // values are made as they were at its last ok read
	inParts  bool        // its reader takes the rest of a large file from listPage.rest
	queue    *batchQueue // nil if nothing is stored
	branch   *branch     // nil without `via`
}

func (j *job) startURL(index int, queue *batchQueue) *startURL {
	history := j.histories.Of(j.start.Targets[index])
	return &startURL{job: j, index: index, from: j.filled(j.starts[index]), identity: j.identities[index].on(j, j.starts[index]),
		history: history, current: history.Reading.Current(&j.start.Plan), queue: queue}
}

// listReader reads one start URL. A frontier gives it pages, listEnd says whether each is one of the list,
// itemStage sorts its items, detailStage fills them, and the report counts.
type listReader struct {
	*startURL
	report  *report
	end     *listEnd
	items   *itemStage
	details *detailStage
	begun   bool // it counts among admission's lists
}

func newListReader(s *startURL) *listReader {
	r := &report{startURL: s}
	details := &detailStage{startURL: s, report: r}
	items := newItemStage(s, r, details)
	return &listReader{startURL: s, report: r, items: items, details: details, end: &listEnd{startURL: s, report: r, seen: items.seen}}
}

func (l *listReader) run(ctx context.Context) *report {
	read := &l.report.read
	l.inParts = true
	pages := l.newFrontier(l.report)
	read.Ending = l.readPages(ctx, pages)
	pages.close()
	if l.details.readAll(ctx, l.items.order); l.begun {
		l.admission.lists.Add(-1)
	}
	if read.Fault != nil || read.Interrupted {
		read.Ending = ""
	}
	read.Order = l.items.order.shown(read.Ending)
	if l.branch == nil {
		l.report.attachEvidence(ctx)
	}
	return l.report
}

// readPages reads until the list ends, and returns how it did. A read that broke off has no ending.
func (l *listReader) readPages(ctx context.Context, pages frontier) model.Ending {
	read := &l.report.read
	for stepsCapped := false; !l.report.stopped(ctx); l.Progress.Due.Add(1) {
		page, err := pages.next(ctx, read.Tally.Items)
		l.keepList(page, read.Tally.Items)
		l.Progress.Done.Add(1)
		if err != nil && l.report.stopped(ctx) {
			break
		}
		if err == nil && page.page != nil && page.page.NotModified {
			read.Pages++
			return model.NotModified
		}
		stepsCapped = stepsCapped || page.stepsCapped

		var ending model.Ending
		listItems, end, err := l.end.examine(page, err)
		if err == nil && end == nil {
			ending, end = l.take(ctx, page, listItems)
		}
		switch {
		case err != nil:
			if l.report.fail(page.address, err); !page.part || !page.more || page.capped {
				return ""
			}
		case end != nil && end.Kind == model.OverLimit:
			read.End = end
			return model.Capped
		case end != nil && l.end.askAgain(end, page, pages):
		case stepsCapped && (end != nil || ending == model.Whole):
			return model.Capped
		case end != nil:
			read.End = end
			return model.Whole
		case ending != "":
			return ending
		}
	}
	return ""
}

// take reads a page's items. It returns how the list ends there, or what stands at its end, or neither if it goes on.
func (l *listReader) take(ctx context.Context, page *listPage, listItems []listItem) (model.Ending, *model.End) {
	read := &l.report.read
	isFirst := read.Pages == 0
	// The end of a command's output is no page, and a page that was asked for again is not another.
	if (page.page != nil || len(listItems) > 0) && !page.repeated {
		read.Pages++
	}
	if !l.begun {
		l.begun = true
		l.admission.lists.Add(1)
	}
	if isFirst {
		l.report.first, read.Hint = page.page, l.hint(page)
		l.report.noteEmptyFields(page)
		// An index of sitemaps stays the same while they change.
		if page.page != nil && !page.part && l.conditional() {
			read.Validators = page.page.Validators
		}
		if page.parsed != nil && l.source.Detail != nil && len(listItems) > 0 {
			l.details.listOutline = page.parsed.Outline()
		}
	}
	more := l.end.saysMore(page, !page.more)
	page.parsed = nil // the tree must not wait for the database or the details
	if isFirst && len(listItems) == 0 && !page.part {
		return model.Whole, nil
	}

	held := len(l.details.held)
	found := l.items.admit(ctx, page, listItems)
	l.takeRest(ctx, page)
	l.report.saveFiles(ctx)
	if isFirst {
		read.FirstPage = read.Tally.Items
	}
	datedLater := slices.ContainsFunc(l.details.held[held:], func(e listItem) bool { return l.rules.datedByDetail(e.Item) })
	if len(l.details.held) >= maxHeld || datedLater && page.more && !page.part {
		waiting := len(l.details.held) - held
		// Earlier pages that were held with this one had dates, none of them older.
		older := min(l.details.readAll(ctx, l.items.order), waiting)
		found.older, found.unknown = found.older+older, max(0, found.unknown-older)
	}

	if end := l.end.after(page, found.repeats, more); end != nil {
		return "", end
	}
	switch {
	case !page.more:
		return model.Whole, nil
	case page.part:
	case found.older > 0 && found.older == found.items && l.items.order.stopsAtOlder():
		return model.Stopped, nil
	case found.items > 0 && found.unknown == 0 && l.items.order.stopsAtKnown(read.Pages):
		read.Resumed = true
		return model.Stopped, nil
	}
	if page.capped {
		return model.Capped, nil
	}
	return "", nil
}
