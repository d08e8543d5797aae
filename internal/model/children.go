package model

import "strconv"

// ParentColumn holds the _id of a child row's parent. It is the first column of a child's Plan.
// In a child's Tally it counts the items in which children were looked for, and is filled by those that have any.
const ParentColumn = "_parent"

// ChildPlan is how the repeated parts of a run's items become rows. Its Mode says whether parts that have left their item are removed.
type ChildPlan struct {
	Name string `json:"name"`
	Plan
}

// Tables returns the plan's table, and then those of its children.
func (p *Plan) Tables() []string {
	tables := []string{p.Table}
	for i := range p.Children {
		tables = append(tables, p.Children[i].Table)
	}
	return tables
}

// ChildKey returns the _key of a child row. It rests on the parent's _id, which stays when the parent moves to a new key.
func ChildKey(parent int64, own string) string { return Key(strconv.FormatInt(parent, 10), own) }

// Children is one kind of parts of a record. Their keys only tell them apart within it.
type Children struct {
	Records []Record `json:"records,omitempty"`
	// Listed is as in Batch.
	Listed []Record `json:"listed,omitempty"`
}

// ChildTally counts one kind of children over a start URL's items.
type ChildTally struct {
	Tally
	Collision *Collision `json:"collision,omitempty"`
}

// Extra is what a value holds beside its text until its item becomes a record.
type Extra struct {
	Children []Item
	// Files are the links of a field of `type: file`, and Page is the address of the page that has them.
	Files []FileLink
	Page  string
}

// FileLink is a file to download. Its ID is the link without what changes from one visit to the next.
type FileLink struct{ URL, ID string }

// childrenField returns the name under which an item holds its children. No field can have it.
func childrenField(name string) string { return "_" + name }

// Children returns an item's parts of that name, and whether the page that has them was read.
func (item Item) Children(name string) (children []Item, read bool) {
	if v := item[childrenField(name)]; v.Extra != nil {
		return v.Extra.Children, true
	}
	return nil, false
}

// SetChildren gives an item its parts of that name, which may be none. As a value they are null.
func (item Item) SetChildren(name string, children []Item) {
	item[childrenField(name)] = Value{Extra: &Extra{Children: children}}
}

// DropChildren makes an item's parts of that name unread.
func (item Item) DropChildren(name string) { delete(item, childrenField(name)) }

// Size returns about how many bytes a record's values take, with those of its children.
func (r Record) Size() (bytes int) {
	const perChild = 100
	for name, v := range r.Item {
		bytes += len(name) + len(v.Text)
	}
	for _, children := range r.Children {
		for _, child := range children.Records {
			bytes += perChild + child.Size()
		}
	}
	return bytes
}
