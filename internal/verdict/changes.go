package verdict

import (
	"math"
	"slices"
	"strings"

	"sujip/internal/model"
)

const (
	// sampled is the size of the sketches of a read's changes, and of the samples that tell whether values are distinct.
	sampled = 64
	// frequentSlots is how many of a field's new values are counted at once. A value in an eighth of the changes keeps its slot.
	frequentSlots = 8
	// jump is the factor from which a number has changed its scale.
	jump = 8
)

// Changes sums up what a read would do to the stored rows. Its size depends on the number of fields, and not of rows.
type Changes struct {
	New      int // items that have no row, or only a provisional one
	Compared int // items that have a row
	Changed  int // those of them that would change it
	Moves    Moves
	fields   map[string]*fieldChanges
}

// fieldChanges is about one field, in the rows where it had a value and would change.
type fieldChanges struct {
	changed int // to another value
	emptied occurrences
	// patterns counts the changes that are odd in themselves.
	patterns map[model.Finding]*occurrences
	frequent []*frequentValue // the commonest new values
	cutEnds  []*frequentValue // the commonest endings that were cut off
	// jumps holds the logarithms of the factors by which numbers jumped, upwards and downwards.
	jumps   [2]spread
	largest float64
	// fresh holds the first new values; before and after are sketches of all old and new ones.
	fresh         distinct
	before, after model.Sketch
	replaced      model.Sketch // of each row with its old value
	arrivals      []arrival    // a sketch of each row with its new value
	examples      []model.Example
	shortKeys     bool       // the rows are keyed by a rank or the like
	last          [2]float64 // the number in the row before, as it was and as it would be
}

type occurrences struct {
	count    int
	other    string // the second field that is involved
	examples []model.Example
}

func (o *occurrences) add(example model.Example) {
	if o.count++; len(o.examples) < model.MaxExamples {
		o.examples = append(o.examples, excerpt(example))
	}
}

func excerpt(e model.Example) model.Example {
	return model.Example{Row: strings.Clone(model.Excerpt(e.Row)), Before: strings.Clone(model.Excerpt(e.Before)), After: strings.Clone(model.Excerpt(e.After))}
}

// frequentValue is one new value, and what it would replace.
type frequentValue struct {
	occurrences
	hash     uint32
	old      distinct
	weighty  int // old values that are long texts, prices, fractions or large numbers
	backward int // old values that sort after it
}

// count returns the slot for a value, which it takes from the rarest one if it must.
func count(slots *[]*frequentValue, hash uint32) *frequentValue {
	if at := slices.IndexFunc(*slots, func(v *frequentValue) bool { return v.hash == hash }); at >= 0 {
		return (*slots)[at]
	}
	if len(*slots) < frequentSlots {
		*slots = append(*slots, &frequentValue{hash: hash})
		return (*slots)[len(*slots)-1]
	}
	rarest := slices.MinFunc(*slots, func(a, b *frequentValue) int { return a.count - b.count })
	*rarest = frequentValue{hash: hash, occurrences: occurrences{examples: rarest.examples[:0]}, old: distinct{hashes: rarest.old.hashes[:0]}}
	return rarest
}

func commonest(slots []*frequentValue) *frequentValue {
	if len(slots) == 0 {
		return &frequentValue{}
	}
	return slices.MaxFunc(slots, func(a, b *frequentValue) int { return a.count - b.count })
}

// distinct counts the different values among the first few.
type distinct struct {
	seen   int
	hashes model.Sketch
}

func (d *distinct) add(hash uint32) {
	if d.seen < sampled {
		d.seen, d.hashes = d.seen+1, d.hashes.With(hash, sampled)
	}
}

func (d *distinct) mostly() bool { return 5*len(d.hashes) >= 4*d.seen }

// spread gathers numbers for their standard deviation.
type spread struct {
	occurrences
	sum, squares float64
	exact        int // factors that are a power of ten
}

func (s *spread) deviation() float64 {
	mean := s.sum / float64(s.count)
	return math.Sqrt(max(0, s.squares/float64(s.count)-mean*mean))
}

// arrival is a row's new value.
type arrival struct {
	hash uint32
	move direction
	at   model.Example
}

// Add counts an item that has a row. Old holds the stored values of the fields that would change, and no others.
func (c *Changes) Add(plan *model.Plan, key string, old, now model.Item) {
	if c.Compared++; len(old) == 0 {
		return
	}
	c.Changed++
	row := RowLabel(plan, now)
	for _, column := range plan.Columns {
		was, ok := old[column.Name]
		if !ok || !was.IsSet() {
			continue
		}
		if c.fields == nil {
			c.fields = map[string]*fieldChanges{}
		}
		field := c.fields[column.Name]
		if field == nil {
			field = &fieldChanges{patterns: map[model.Finding]*occurrences{}, shortKeys: true}
			c.fields[column.Name] = field
		}
		example := model.Example{Row: row, Before: was.Text, After: now[column.Name].Text}
		if !now[column.Name].IsSet() {
			field.emptied.add(example)
			continue
		}
		field.add(column, key, example)
		if finding, other := involves(plan, column, old, now); finding != "" {
			field.note(finding, example).other = other
		}
	}
}

// RowLabel names a row for people, by the values of its key.
func RowLabel(plan *model.Plan, item model.Item) string {
	var parts []string
	for _, name := range plan.Key {
		if v := item[name]; v.IsSet() {
			parts = append(parts, v.Text)
		}
	}
	return strings.Join(parts, ", ")
}

func (f *fieldChanges) note(finding model.Finding, example model.Example) *occurrences {
	if f.patterns[finding] == nil {
		f.patterns[finding] = new(occurrences)
	}
	f.patterns[finding].add(example)
	return f.patterns[finding]
}

func (f *fieldChanges) add(column model.Column, key string, e model.Example) {
	if f.changed++; len(f.examples) < model.MaxExamples {
		f.examples = append(f.examples, excerpt(e))
	}
	before, after := model.Hash(e.Before), model.Hash(e.After)
	f.fresh.add(after)
	f.before, f.after = f.before.With(before, sampled), f.after.With(after, sampled)
	f.replaced = f.replaced.With(model.Hash(key, e.Before), rememberedChanges)
	f.shortKeys = f.shortKeys && e.Row != "" && len(e.Row) <= 3

	was, now, numeric := amounts(column.Type, e)
	slot := count(&f.frequent, after)
	slot.add(e)
	slot.old.add(before)
	if numeric && (math.Abs(was) >= 100 || column.Type == model.Price || was != math.Trunc(was)) || !numeric && len(e.Before) >= 10 {
		slot.weighty++
	}
	if e.After < e.Before {
		slot.backward++
	}

	move := sideways
	switch {
	case numeric:
		if move = down; now > was {
			move = up
		}
		f.addNumber(was, now, e)
	case column.Type == model.Text || column.Type == model.HTML:
		if strings.Contains(e.Before, e.After) || strings.Contains(e.After, e.Before) {
			move = up // a label has come or gone, as when a sale ends
		}
		f.addText(column.Type, e)
	}
	hash := model.Hash(key, e.After)
	if at, _ := slices.BinarySearchFunc(f.arrivals, hash, func(a arrival, hash uint32) int { return int(int64(a.hash) - int64(hash)) }); at < sampled {
		f.arrivals = slices.Insert(f.arrivals, at, arrival{hash, move, excerpt(e)})
		f.arrivals = f.arrivals[:min(len(f.arrivals), sampled)]
	}
}

func (f *fieldChanges) addNumber(was, now float64, e model.Example) {
	f.largest = max(f.largest, math.Abs(was), math.Abs(now))
	// Ranks and row numbers take their neighbours' values honestly, and so do evenly spaced prices that all rise by a step.
	if (now == f.last[0] || was == f.last[1]) && math.Abs(now-was) > enough && now-was != f.last[1]-f.last[0] {
		f.note(shuffled, e)
	}
	f.last = [2]float64{was, now}
	if was == 0 || now == 0 {
		return
	}
	if power := math.Log10(math.Abs(now / was)); math.Abs(power) >= math.Log10(jump) {
		s := &f.jumps[0]
		if power < 0 {
			s = &f.jumps[1]
		}
		s.add(e)
		s.sum, s.squares = s.sum+power, s.squares+power*power
		if math.Abs(power-math.Round(power)) < 0.001 && max(was, now) > 100 {
			s.exact++
		}
	}
}

func (f *fieldChanges) addText(of model.Type, e model.Example) {
	switch end, isCut := cutOff(e.Before, e.After); {
	case turnsGarbled(of, e.Before, e.After):
		f.note(garbled, e)
	case isCut:
		f.note(truncated, e)
		count(&f.cutEnds, model.Hash(end)).count++
	case of == model.Text && changesScript(e.Before, e.After):
		f.note(otherScript, e)
	}
}
