package collect

import (
	"context"
	"net/url"
	"strconv"
	"time"

	"sujip/internal/model"
)

// goneRetry is how long a detail that was gone or forbidden is left alone.
const goneRetry = 7 * 24 * time.Hour

// itemStage sorts a list's items: it drops those that came before, counts the rest, and sends each on,
// leaves it out, or holds it for its detail.
type itemStage struct {
	*startURL
	report  *report
	details *detailStage
	order   *order
	seen    model.KeySet   // the ids of the items so far
	twins   map[string]int // how often each id came, in a snapshot with no key
}

func newItemStage(s *startURL, r *report, details *detailStage) *itemStage {
	return &itemStage{startURL: s, report: r, details: details, order: newOrder(s), seen: model.KeySet{}}
}

// pageCounts is what the early stops need to know of a page. Repeated and rejected items are not among its items.
type pageCounts struct{ items, older, unknown, repeats int }

func (s *itemStage) admit(ctx context.Context, page *listPage, listItems []listItem) pageCounts {
	if s.branch.claim(listItems); !page.repeated {
		s.collisions.add(s.index, s.report.read.Pages, listItems)
	}
	found := pageCounts{repeats: len(listItems)}
	listItems = s.distinct(listItems, page.repeated)
	if found.repeats -= len(listItems); s.branch != nil && !page.repeated {
		s.branch.repeats += found.repeats
	}

	var batch model.Batch
	candidates := make([]listItem, 0, len(listItems))
	for _, e := range listItems {
		s.order.addDates(e.Item)
		switch older, leftOut := s.count(page.address, &e); {
		case e.rejected != nil && !leftOut:
			s.keepRow(&batch, e.listed)
		case e.rejected != nil:
		case older:
			found.items++
			found.older++
		default:
			found.items++
			candidates = append(candidates, e)
		}
	}
	s.recall(ctx, candidates)
	for i := range candidates {
		e := &candidates[i]
		known := s.isStored(e) || s.isLeftOut(e) || isGone(e)
		if s.order.addItem(known, s.report.read.Pages); !known {
			found.unknown++
		}
		s.route(&batch, page, e)
	}
	s.report.send(batch)
	return found
}

// count tallies an item as the list gives it, and reports whether `since`, or either that or `keep`, leaves it out.
func (s *itemStage) count(address string, e *listItem) (older, leftOut bool) {
	tally := &s.report.read.Tally
	if older = s.rules.older(e.Item); older {
		tally.Older++
	} else if leftOut = s.rules.unwanted(e.Item, listed); leftOut {
		tally.Unwanted++
	}
	leftOut = leftOut || older
	s.report.count(address, e.Item, listed, leftOut)
	if e.rejected == nil && (older || s.source.Detail == nil) {
		s.copyItem(e.Item, listed)
	}
	if e.rejected != nil && !leftOut {
		s.report.reject(address, e.rejected)
	}
	return older, leftOut
}

func (s *itemStage) route(batch *model.Batch, page *listPage, e *listItem) {
	skips, needsDetail := s.source.Mode.SkipsKnown(), s.source.Detail != nil
	if s.rules.unwanted(e.Item, listed) {
		// Without a mark, a page of unwanted items could not be told from one that is new.
		if skips && s.source.Pages != nil && e.known.Mark.Kind != model.LeftOut {
			batch.Marks = append(batch.Marks, model.Mark{ID: e.ID(), Kind: model.LeftOut, At: time.Now()})
		}
		return
	}
	if s.branch.follows(page, e.Item) || s.branch.takenBefore(e) {
		return
	}
	if skips && s.isStored(e) {
		if needsDetail = s.planRefill(e); s.refresh.due(e) {
			s.refillDetail(e)
			needsDetail = true
		}
		if !needsDetail && s.source.Detail != nil {
			s.copyItem(e.Item, listed)
		}
		if e.Refill == nil {
			// Rows may be about to move to new keys, and one that is listed under its own must not be among them.
			if s.report.read.Tally.Known++; s.Accept || !s.current {
				batch.Listed = append(batch.Listed, model.Record{Key: e.Key, Alt: e.Alt})
			}
			return
		}
	} else if skips && s.isLeftOut(e) {
		if s.report.read.Tally.Older++; !s.rules.keepsByDetail() { // so it was `since` that left it out
			s.copyItem(e.Item, listed)
		}
		return
	}
	if !needsDetail {
		batch.Records = append(batch.Records, s.record(e, e.Item))
		return
	}
	e.detail, e.page = detailURL(page.page, e.Item[s.source.Detail.From]), s.report.read.Pages
	s.refresh.note(e.detail)
	s.details.held = append(s.details.held, *e)
	s.Progress.Due.Add(1)
}

// distinct drops the items that the start URL has already given, and numbers the rest.
func (s *itemStage) distinct(listItems []listItem, repeated bool) []listItem {
	tally, twins := &s.report.read.Tally, s.source.Mode.KeepsIdentical(s.source.Key)
	before := tally.Items
	// Rejected items often have no value at all, and so would all look like one.
	again := make([]bool, len(listItems))
	for i, e := range listItems {
		again[i] = (e.rejected != nil || repeated) && s.seen.Has(e.id)
	}
	kept := listItems[:0]
	for i, e := range listItems {
		if isNew := s.seen.Add(e.id); again[i] || !isNew && !twins && e.rejected == nil {
			continue
		}
		// Later pages are not read every time. Where every item is a row, no stored row can show a change in them.
		if tally.Items++; s.report.read.Pages <= 1 || !s.source.Mode.FindsRows() {
			tally.Digest += model.Hash(e.id)
		}
		if twins {
			s.keyTwin(&e)
		}
		if was, now := before+i+1, tally.Items; was != now {
			s.rules.renumber(e.Item, was, now)
		}
		kept = append(kept, e)
	}
	s.Progress.Items.Add(int64(len(kept)))
	return kept
}

// keyTwin gives a key of its own to an item that may have identical ones.
func (s *itemStage) keyTwin(e *listItem) {
	target := s.start.Targets[s.index]
	if !s.source.Mode.FindsRows() {
		e.Key = model.Key(s.start.UID, target.ID, strconv.Itoa(s.branch.itemsBefore()+s.report.read.Tally.Items))
		return
	}
	// The nth of its kind keeps its row from run to run.
	if s.twins == nil {
		s.twins = map[string]int{}
	}
	s.twins[e.id]++
	nth := strconv.Itoa(s.twins[e.id])
	if e.Key = model.Key(e.id, target.ID, nth); target.Former != "" {
		e.Former = model.Key(e.id, target.Former, nth)
	}
}

// recall asks what is known of a page's items, where that can save a request or settle their order.
func (s *itemStage) recall(ctx context.Context, listItems []listItem) {
	if !s.source.Mode.SkipsKnown() && s.source.Detail == nil {
		return
	}
	records := make([]model.Record, len(listItems))
	for i := range listItems {
		records[i] = listItems[i].Record
		records[i].Key = s.markID(&listItems[i], records[i].Key)
	}
	for i, known := range s.known(ctx, records) {
		listItems[i].known = known
	}
}

// markID returns the id under which an item is marked: its own, unless that is new at every run.
func (s *startURL) markID(e *listItem, own string) string {
	if s.source.Mode.FindsRows() {
		return own
	}
	return detailKey(e.Item[s.source.Detail.From])
}

// isStored goes by the mark for an item whose key, and so whose row, only its detail can tell.
func (s *startURL) isStored(e *listItem) bool {
	return e.known.Stored || e.late && e.known.Mark.Kind == model.Fetched && !s.histories[model.SourceHistory].RowsLost
}

func (s *itemStage) isLeftOut(e *listItem) bool {
	// A mark that the list's own values earned lapses when they change.
	return e.known.Mark.Kind == model.LeftOut && !s.Backfill &&
		(s.rules.unwanted(e.Item, listed) || s.rules.filtersDetails(e.Item))
}

func isGone(e *listItem) bool {
	return e.known.Mark.Kind == model.Gone && time.Since(e.known.Mark.At) < goneRetry
}

// keepRow tells a snapshot that an item which brings no values is still on the site.
func (s *startURL) keepRow(batch *model.Batch, listed model.Record) {
	if !s.source.Mode.Removes() {
		return
	}
	if listed.Key != "" {
		listed.Item = nil
	} else if listed.Item = s.masked(s.rules.trim(listed.Item)); len(listed.Item) == 0 {
		return
	}
	batch.Listed = append(batch.Listed, listed)
}

// record returns an item as it is stored. Its key was made before, so masking changes no row's identity.
func (s *startURL) record(e *listItem, item model.Item) model.Record {
	e.Children = s.childRecords(item)
	e.Item = s.masked(s.rules.trim(item))
	return e.Record
}

// masked hides the secrets that a site has echoed into an item's values.
func (j *job) masked(item model.Item) model.Item { return j.maskedBy(j.rules, item) }

func (j *job) maskedBy(rules *rules, item model.Item) model.Item {
	for name, v := range item {
		if text := j.Config.Mask(v.Text); text != v.Text {
			if v.Text = text; !rules.textual[name] {
				v = model.Value{State: model.Invalid} // a masked number is no number
			}
			item[name] = v
		}
	}
	return item
}

// detailURL resolves a field that may be plain text, as in JSON, against its page.
func detailURL(page *model.Page, link model.Value) string {
	if !link.IsSet() {
		return ""
	}
	if ref, err := url.Parse(link.Text); err == nil && !ref.IsAbs() && page != nil {
		return page.URL.ResolveReference(ref).String()
	}
	return link.Text
}
