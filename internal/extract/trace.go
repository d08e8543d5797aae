package extract

import (
	"slices"
	"sync"

	"sujip/internal/model"
)

// tracedItems is how many of a page's items a Trace looks at.
const tracedItems = 200

// Trace records the values on their way through the steps of the fields that have some besides `type`.
type Trace struct {
	mu       sync.Mutex
	readings []*reading
	byPlace  map[place]*reading
}

// place is where a form was read. A page may be read twice, and then the later reading counts.
type place struct {
	page     *model.Page
	position int
	form     *form
}

type reading struct {
	field string
	steps []model.Step
}

// Traced returns a reader that records in a Trace what it reads.
func (r *Reader) Traced() (*Reader, *Trace) {
	traced := *r
	traced.trace = &Trace{byPlace: map[place]*reading{}}
	return &traced, traced.trace
}

// Examples returns a field's first reading that ended with a value, and its first that lost one.
func (t *Trace) Examples(field string) [][]model.Step {
	t.mu.Lock()
	defer t.mu.Unlock()
	var examples [][]model.Step
	for _, set := range []bool{true, false} {
		if at := slices.IndexFunc(t.readings, func(r *reading) bool {
			return r.field == field && len(r.steps) > 0 && r.steps[len(r.steps)-1].Value.IsSet() == set
		}); at >= 0 {
			examples = append(examples, t.readings[at].steps)
		}
	}
	return examples
}

// traces reports whether a form's steps are recorded for this item.
func (at *scope) traces(f *form) bool {
	return at.opened.trace != nil && at.position <= tracedItems && (f.Regex != nil || f.Rewrites() || f.template != nil || f.Expr != nil)
}

// keepSteps ends the reading of a form.
func (at *scope) keepSteps(f *form) {
	t, where := at.opened.trace, place{at.opened.page, at.position, f}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byPlace[where] == nil {
		t.byPlace[where] = &reading{field: f.name}
		t.readings = append(t.readings, t.byPlace[where])
	}
	t.byPlace[where].steps = at.steps
}

// note records the value after a step. Of a list's elements, it keeps the first that came so far.
func (at *scope) note(f *form, step string, v model.Value) {
	if at.traces(f) && v.State != model.Unread && !slices.ContainsFunc(at.steps, func(s model.Step) bool { return s.Name == step }) {
		v.Text = f.masked(v.Text)
		at.steps = append(at.steps, model.Step{Name: step, Value: v})
	}
}

func (at *scope) noteText(f *form, step, text string) {
	if at.traces(f) {
		at.note(f, step, textValue(text))
	}
}

// noteInputs records the first of a form's inputs, which is null if none is left.
func (at *scope) noteInputs(f *form, step string, inputs []input) {
	text := ""
	if len(inputs) > 0 {
		text = inputs[0].text
	}
	at.noteText(f, step, text)
}
