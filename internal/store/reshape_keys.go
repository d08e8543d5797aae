package store

import (
	"slices"
	"strconv"
	"strings"

	"sujip/internal/config"
	"sujip/internal/model"
)

// keyChange is a part's key as it will be.
type keyChange struct {
	key       string // as sujip_keys will have it
	keyFields []string
	// otherFields says that the key is made of other fields than before, their names aside.
	otherFields bool
	// remakesKeys says that each row's _key is made again from its values.
	remakesKeys bool
	// awaitsRun says that the key is all of an item's values, some of which no row may hold. So only a run can remake it.
	awaitsRun bool
}

func (p *part) planKey() {
	carried, converted := p.oldKey, false
	if p.oldKey != appendKey && p.oldKey != "" {
		p.keyFields = strings.FieldsFunc(p.oldKey, func(r rune) bool { return strings.ContainsRune("[], ", r) })
		for i, name := range p.keyFields {
			if at := slices.IndexFunc(p.flows, func(f flow) bool { return f.from.Name == name }); at >= 0 {
				f := p.flows[at]
				p.keyFields[i], converted = f.to.Name, converted || f.from.Type != f.to.Type
			}
		}
		carried = keyText(&model.Plan{Key: p.keyFields})
	}
	if p.key = carried; p.target != nil {
		p.key, p.keyFields = keyText(&p.target.Plan), p.target.Key
	}
	p.otherFields = p.key != carried && p.oldKey != ""
	switch {
	case p.key == appendKey || p.key == "":
	case p.state.holdsChildren() && p.parent == nil: // children that the config no longer has
	case len(p.keyFields) > 0:
		p.remakesKeys = p.otherFields || converted || p.parentsShift()
	case p.parent != nil:
		// A run replaces the children whose keys it does not find, so a key that lacks a helper's value doubles nothing.
		p.remakesKeys = p.otherFields || p.changesValues() || p.parentsShift()
	default:
		p.awaitsRun = p.otherFields || p.changesValues()
	}
}

// parentsShift reports whether the rows are children whose parents get other ids.
func (p *part) parentsShift() bool { return p.parent != nil && p.parent.idOffset != 0 }

func (t *Target) has(field string) bool {
	return slices.ContainsFunc(t.Columns, func(c model.Column) bool { return c.Name == field })
}

// keyValues returns the values of a converted row's key, or nil if the row does not hold them all as they were read.
func (p *part) keyValues(after model.Item) []string {
	values := make([]string, len(p.keyFields))
	for i, name := range p.keyFields {
		// A helper, or the page's address, may share its name with a column that something else filled.
		stored := p.target == nil || p.target.has(name) && !p.target.OpaqueKey
		if v := after[name]; !stored || !v.IsSet() || config.IsMasked(v.Text) {
			return nil
		}
		values[i] = after[name].Text
	}
	return values
}

// newKey returns a row's _key, and whether that is the one which its item will have.
func (p *part) newKey(row, after model.Item) (key string, known bool) {
	if !p.remakesKeys {
		return row["_key"].Text, true
	}
	switch values, parent := p.keyValues(after), after[model.ParentColumn]; {
	case values == nil || p.ambiguous[integer(row["_id"])]:
	case p.parent == nil:
		return model.Key(values...), true
	case !parent.IsSet():
	case len(values) > 0:
		return model.ChildKey(integer(parent), model.Key(values...)), true
	default:
		content := model.ContentKey(after, func(name string) bool {
			return name == model.ParentColumn || !p.target.has(name) || slices.Contains(p.target.Positions, name)
		})
		p.twins[parent.Text+content]++
		return model.ChildKey(integer(parent), model.Key(content, strconv.Itoa(p.twins[parent.Text+content]))), true
	}
	if !p.otherFields && !p.parentsShift() {
		return row["_key"].Text, false
	}
	// Under its old key, the row could be taken for that of an item whose new key has the same text.
	return model.Key("unkeyed", p.source, row["_key"].Text), false
}
