package collect

import (
	"slices"
	"strings"

	"sujip/internal/config"
	"sujip/internal/model"
)

// sampledKeys is how many of a branch's rows are remembered, by which to tell whether other branches have taken its place.
const sampledKeys = 12

// branch is one list that `via` leads to. Its methods take nil for the list of a source that has no levels.
type branch struct {
	model.Branch
	via    *viaReader
	number int32
	passed model.Item // by the levels above
	// links is what a level's items lead to, and repeats counts the items that gave one of them again.
	links   []levelLink
	repeats int
}

// levelLink is where an item of a level leads, with the values that it passes down.
type levelLink struct {
	url    string
	passed model.Item
}

// origin returns the start URL, which decides where secrets may go wherever the levels lead.
func (s *startURL) origin() string {
	if s.branch != nil {
		return s.branch.via.from.URL
	}
	return s.from.URL
}

// sendsBody reports whether the list is the one that the source's method and body are meant for.
func (b *branch) sendsBody() bool {
	if b == nil {
		return true
	}
	if b.via.source.BodyBelow {
		return b.Level == len(b.via.levels)
	}
	return b.Level == 0
}

// claim marks a page's items as the branch's. Passed values come as plain texts, and get back what else is known of them.
func (b *branch) claim(listItems []listItem) {
	if b == nil {
		return
	}
	for i := range listItems {
		e := &listItems[i]
		e.branch = b.number
		for name, v := range b.passed {
			if got := e.Item[name]; v.State == model.Invalid && got.State == model.Null || v.Relative && got.Text == v.Text {
				e.Item[name] = v
			}
		}
	}
}

// follows keeps the link of a level's item. It reports false in a list that gives rows.
func (b *branch) follows(page *listPage, item model.Item) bool {
	if b == nil || b.Level == len(b.via.levels) {
		return false
	}
	link := levelLink{url: strings.ReplaceAll(detailURL(page.page, item["url"]), config.PageMark, placeholder), passed: model.Item{}}
	for _, output := range b.via.source.Via[b.Level].Passes() {
		link.passed[output.Name] = item[output.Name]
	}
	b.links = append(b.links, link)
	return true
}

// takenBefore reports whether an earlier branch has given the item, which then costs no second detail.
func (b *branch) takenBefore(e *listItem) bool {
	return b != nil && !b.via.source.Mode.KeepsIdentical(b.via.source.Key) && !b.via.taken.Add(e.id)
}

// itemsBefore counts the items of the earlier branches.
func (b *branch) itemsBefore() int {
	if b == nil {
		return 0
	}
	return b.via.report.read.Tally.Items
}

// sending samples a batch's keys, and makes its tally that of the whole start URL so far.
func (b *branch) sending(batch *model.Batch) {
	if b == nil {
		return
	}
	if batch.Tally = b.via.report.read.Tally.Plus(batch.Tally); !b.via.source.Mode.Removes() {
		return
	}
	for _, record := range batch.Records {
		short := record.Key[:len(record.Key)/2] // all that a KeySet looks at
		if at, known := slices.BinarySearch(b.Keys, short); !known && at < sampledKeys {
			b.Keys = slices.Insert(b.Keys, at, short)
			b.Keys = b.Keys[:min(len(b.Keys), sampledKeys)]
		}
	}
}
