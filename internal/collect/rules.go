package collect

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
)

// stage is how much of an item has been read.
type stage bool

const (
	listed   stage = false
	detailed stage = true
)

// rules decide which of a source's items are rejected or left out.
type rules struct {
	source   *config.Source
	inDetail map[string]bool // the fields that a detail may still change
	textual  map[string]bool // the fields whose values may be any text
	needed   []string        // required fields, and those of the key
	helpers  []string        // `store: false`
	// oldest is the canonical text of the first value inside `since`, or "". Such texts sort as their times do.
	oldest   string
	children []childRules
}

func newRules(source *config.Source, now time.Time, backfill bool) *rules {
	r := &rules{source: source, inDetail: map[string]bool{}, textual: map[string]bool{}, children: newChildRules(source)}
	for _, output := range source.Outputs {
		r.inDetail[output.Name] = output.InDetail
		r.textual[output.Name] = slices.Contains([]model.Type{model.Text, model.HTML, model.URL, model.List}, output.Type)
		if output.Required || slices.Contains(source.Key, output.Name) && !keyedByLink(source) {
			r.needed = append(r.needed, output.Name)
		}
		if !output.Stored {
			r.helpers = append(r.helpers, output.Name)
		}
		if since := source.Since; since != nil && since.Field == output.Name && !backfill {
			start := since.Within.Start(now.In(source.Timezone))
			if r.oldest = start.UTC().Format(time.RFC3339); output.Type == model.Date {
				r.oldest = start.Format(time.DateOnly)
			}
		}
	}
	return r
}

// settled reports whether a field has its last value at this stage.
func (r *rules) settled(name string, at stage) bool { return at == detailed || !r.inDetail[name] }

// lacks returns why an item is rejected, or nil.
func (r *rules) lacks(item model.Item, at stage) *model.Fault {
	for _, name := range r.needed {
		switch v := item[name]; {
		case v.IsSet() || !r.settled(name, at):
		case v.State == model.Invalid:
			return model.Faultf(model.InvalidValues, "%s is rejected: it needs `%s`, and %q cannot be read: %s",
				r.label(item), name, model.Excerpt(v.Text), v.Why)
		default:
			return model.Faultf(model.FieldEmpty, "%s is rejected: it needs `%s`, which is empty: check that field, or narrow `items`",
				r.label(item), name)
		}
	}
	return nil
}

// label names an item for a message, by the first text that it has.
func (r *rules) label(item model.Item) string {
	for _, output := range r.source.Outputs {
		if v := item[output.Name]; v.IsSet() && output.Stored && (output.Type == model.Text || output.Type == model.URL) {
			return fmt.Sprintf("the item %q", model.Excerpt(v.Text))
		}
	}
	return "an item"
}

// unwanted reports whether `keep` leaves the item out.
func (r *rules) unwanted(item model.Item, at stage) bool {
	for name, pattern := range r.source.Keep {
		var text string
		if v := item[name]; v.IsSet() {
			text = v.Text
		}
		if r.settled(name, at) && !pattern.MatchString(text) {
			return true
		}
	}
	return false
}

// older reports whether `since` leaves the item out.
func (r *rules) older(item model.Item) bool {
	if r.oldest == "" {
		return false
	}
	v := item[r.source.Since.Field]
	return v.IsSet() && v.Text < r.oldest
}

// datedByDetail reports whether only its detail can tell that an item is older.
func (r *rules) datedByDetail(item model.Item) bool {
	return r.oldest != "" && r.inDetail[r.source.Since.Field] && !item[r.source.Since.Field].IsSet()
}

// trim drops from an item what its row has no use for.
func (r *rules) trim(item model.Item) model.Item {
	for _, name := range r.helpers {
		delete(item, name)
	}
	for name, v := range item {
		switch v.State {
		case model.Null:
			delete(item, name)
		case model.Invalid, model.Unread:
			item[name] = model.Value{State: v.State}
		}
	}
	return item
}

// renumber closes the gap that dropped items leave in `auto: position`.
func (r *rules) renumber(item model.Item, was, now int) {
	for _, output := range r.source.Outputs {
		if output.Position && item[output.Name].Text == strconv.Itoa(was) {
			item[output.Name] = model.Of(strconv.Itoa(now))
		}
	}
}

// filtersDetails reports whether the item's detail could be what leaves it out.
func (r *rules) filtersDetails(item model.Item) bool {
	return r.keepsByDetail() || r.datedByDetail(item)
}

func (r *rules) keepsByDetail() bool {
	for name := range r.source.Keep {
		if r.inDetail[name] {
			return true
		}
	}
	return false
}
