package collect

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	"sujip/internal/config"
	"sujip/internal/model"
)

const (
	// comparedFields and comparedBytes bound what is compared of two items that share a key.
	comparedFields, comparedBytes = 8, 160
	// quotedItems is how many of a run's items keep their texts. Of the others only hashes are kept.
	quotedItems = 1000
	// sharedKeys is how many keys must be shared before a difference in a number counts.
	sharedKeys = 3
)

// collisions finds different things under one key, within a start URL and between them. It is nil where none can be told.
type collisions struct {
	fields []config.Output
	key    []string
	// passedKey is a field that tells apart the lists which `via` leads to, or "".
	passedKey string

	mu    sync.Mutex
	first map[uint64]fingerprint
	found map[int]*collisionCounts // by start URL
}

// fingerprint stands for the first item of a key. A hash of 0 is no value.
type fingerprint struct {
	words, digits        [comparedFields]uint16
	target, branch, page int32
	shared, differed     bool
	texts                *[]string
}

type collisionCounts struct {
	// byText counts the items whose own text differs, and byNumber the keys whose items differ in a number.
	byText, byNumber model.Collision
	shared           int
	other            int // another start URL that is involved, or its own index
}

func newCollisions(source *config.Source, plan *model.Plan) *collisions {
	if len(source.Key) == 0 || keyedByLink(source) || source.External {
		return nil
	}
	c := &collisions{key: source.Key, first: map[uint64]fingerprint{}, found: map[int]*collisionCounts{}}
	for _, output := range source.Outputs {
		field := plan.Fields[output.Name]
		if output.InVia && output.Stored && !slices.Contains(source.Key, output.Name) {
			c.passedKey = output.Name
		}
		comparable := output.Type == model.Text || output.Type.Numeric()
		if comparable && output.Stored && !field.MayVary && !field.Constant && !slices.Contains(source.Key, output.Name) && len(c.fields) < comparedFields {
			c.fields = append(c.fields, output)
		}
	}
	if len(c.fields) == 0 {
		return nil
	}
	return c
}

func (c *collisions) add(target, page int, listItems []listItem) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range listItems {
		e := &listItems[i]
		if e.rejected != nil || e.late {
			continue
		}
		id := uint64(model.Hash(e.id[:len(e.id)/2]))<<32 | uint64(model.Hash(e.id[len(e.id)/2:]))
		first, seen := c.first[id]
		now := c.fingerprint(e.Item, seen || len(c.first) < quotedItems)
		if now.target, now.branch, now.page = int32(target), e.branch, int32(page); seen {
			c.compare(&first, &now, e.Item)
			now = first
		}
		c.first[id] = now
	}
}

func (c *collisions) fingerprint(item model.Item, quoted bool) (f fingerprint) {
	if quoted {
		f.texts = new(make([]string, len(c.fields)))
	}
	for i, field := range c.fields {
		v := item[field.Name]
		if !v.IsSet() {
			continue
		}
		text := v.Text[:min(len(v.Text), comparedBytes)]
		var words, digits uint32
		for _, r := range text {
			if r > unicode.MaxASCII || unicode.IsLetter(r) {
				words = words*16777619 ^ uint32(r) | 1<<31
			} else if r != ' ' {
				digits = digits*16777619 ^ uint32(r) | 1<<31
			}
		}
		if f.digits[i] = uint16(digits%65521) + 1; words != 0 {
			f.words[i] = uint16(words%65521) + 1
		}
		if quoted {
			(*f.texts)[i] = strings.ToValidUTF8(strings.Clone(text), "")
		}
	}
	return f
}

// compare counts an item whose key came before. A pinned row comes again on later pages with its counts moved on,
// with a label added, or with a word where its number was, and is the same thing.
func (c *collisions) compare(first, now *fingerprint, item model.Item) {
	samePage := first.target == now.target && first.branch == now.branch && first.page == now.page
	together := samePage || first.target != now.target || first.branch != now.branch
	text, number := -1, -1
	for i := range c.fields {
		switch {
		case first.digits[i] == 0 || now.digits[i] == 0 || (first.words[i] == 0) != (now.words[i] == 0):
		case first.words[i] != now.words[i]:
			if text < 0 && (first.texts == nil || !holds((*first.texts)[i], (*now.texts)[i])) {
				text = i
			}
		case first.digits[i] == now.digits[i] || !together:
		case samePage && first.words[i] != 0 && text < 0 && !startsWithDigit((*now.texts)[i]):
			text = i
		case number < 0:
			number = i
		}
	}
	var label []string
	for _, name := range c.key {
		label = append(label, item[name].Text)
	}
	note := func(collision *model.Collision, field int) {
		if collision.Items++; len(collision.Examples) < model.MaxExamples {
			example := model.Example{Row: model.Excerpt(strings.Join(label, ", ")), After: model.Excerpt((*now.texts)[field])}
			if first.texts != nil {
				example.Before = model.Excerpt((*first.texts)[field])
			}
			collision.Field, collision.Examples = c.fields[field].Name, append(collision.Examples, example)
		}
	}
	for _, target := range slices.Compact([]int32{first.target, now.target}) {
		counts := c.found[int(target)]
		if counts == nil {
			counts = &collisionCounts{other: int(target)}
			c.found[int(target)] = counts
		}
		// A third start URL that shares the key has yet to count it.
		isNew := !first.shared || target != first.target
		if together && isNew {
			counts.shared++
		}
		if text >= 0 {
			note(&counts.byText, text)
		} else if number >= 0 && (!first.differed || target != first.target) {
			note(&counts.byNumber, number)
		}
		if first.target != now.target && max(text, number) >= 0 {
			counts.other = int(first.target + now.target - target)
		}
	}
	first.shared, first.differed = first.shared || together, first.differed || number >= 0
}

// holds reports whether one text is the other with a label added or its end cut off.
func holds(a, b string) bool {
	a, b = strings.TrimRight(a, ".… "), strings.TrimRight(b, ".… ")
	return strings.Contains(a, b) || strings.Contains(b, a)
}

func startsWithDigit(text string) bool { return text != "" && text[0] >= '0' && text[0] <= '9' }

// of returns what collided at a start URL, once all have been read.
func (c *collisions) of(j *job, target int) *model.Collision {
	if c == nil || c.found[target] == nil {
		return nil
	}
	counts := c.found[target]
	collision := counts.byText
	if collision.Items == 0 {
		if collision = counts.byNumber; collision.Items < sharedKeys || 2*collision.Items <= counts.shared {
			return nil
		}
		if c.passedKey != "" {
			collision.Field = c.passedKey
		}
	}
	// What tells two start URLs apart is a better key than a price.
	own, other := j.starts[target].Set, j.starts[counts.other].Set
	for _, name := range slices.Sorted(maps.Keys(own)) {
		if own[name] != other[name] && !slices.Contains(c.key, name) {
			collision.Field = name
			break
		}
	}
	for i, e := range collision.Examples {
		collision.Examples[i] = model.Example{Row: j.Config.Hide(e.Row), Before: j.Config.Hide(e.Before), After: j.Config.Hide(e.After)}
	}
	return &collision
}
