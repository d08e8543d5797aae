package collect

import (
	"context"
	"iter"

	"sujip/internal/extract"
	"sujip/internal/model"
)

// takeRest reads the later parts of a large file. Each waits for the sink, so that few items are in memory at once.
// They are one page with the first, and no early stop lies between them.
func (l *listReader) takeRest(ctx context.Context, page *listPage) {
	if page.rest == nil {
		return
	}
	next, stop := iter.Pull2(page.rest)
	defer stop()
	for page.items, page.rest = nil, nil; !l.report.stopped(ctx); {
		slot := l.newSlot()
		slot.Take(ctx)
		items, err, more := next()
		slot.Leave()
		if err != nil {
			l.report.fail(page.address, err)
		}
		if err != nil || !more {
			return
		}
		l.items.admit(ctx, page, l.rules.identify(items, l.identity, page.address))
		l.report.saveFiles(ctx)
		if len(l.details.held) >= maxHeld {
			l.details.readAll(ctx, l.items.order)
		}
	}
}

// gather adds the later parts of a large file to its items, as many as one page may have.
func (p *listPage) gather() error {
	list := extract.List{Items: p.items, Rest: p.rest}
	err := list.Gather()
	p.items, p.rest = list.Items, nil
	return err
}

// noteEmptyFields lists what a page shows of why a field is empty in all its items.
func (r *report) noteEmptyFields(page *listPage) {
	if page.parsed == nil {
		return
	}
	for _, why := range page.parsed.EmptyFields {
		r.note(page.address, model.Faultf(model.FieldEmpty, "%s", why))
	}
}
