package collect

import (
	"maps"
	"slices"
	"strings"

	"sujip/internal/config"
	"sujip/internal/model"
)

// How keys are made is part of the stored format: a change would bring every stored row again as new.

// listItem is an item on its way to becoming a record.
type listItem struct {
	model.Record
	// id is the same for an item that its start URL gives again.
	id string
	// late says that the key needs the detail. Until then, Key stands for the detail's URL.
	late     bool
	rejected *model.Fault
	// listed stands for a rejected item: it has the key that the item's row would have, if that can be told.
	listed model.Record
	known  model.Known
	detail string // the URL of its own page
	// page is the number of its list page, and place its index among the items whose details are read together.
	page, place int
	branch      int32 // the number of its list, among those that `via` leads to
}

// asListed is listed for an item that its detail has rejected.
func (e *listItem) asListed() model.Record {
	if e.late {
		return model.Record{Item: e.Item}
	}
	return e.Record
}

func detailKey(link model.Value) string { return model.Key("detail", link.Text) }

// keyedByLink reports whether a source has a feed's own key: the link, and the guid where that is not enough.
func keyedByLink(source *config.Source) bool {
	return source.Format == config.Feed && slices.Equal(source.Key, []string{"url"})
}

// identify gives each of a page's items its key. The page's address stands for a missing url field.
func (r *rules) identify(items []model.Item, identity startIdentity, address string) []listItem {
	current, former := identity.of(address), identity.former(address)
	listItems := make([]listItem, len(items))
	for i, item := range items {
		e := &listItems[i]
		e.Item, e.rejected = item, r.lacks(item, listed)
		switch {
		case e.rejected != nil:
			e.Key, e.listed = r.contentKey(item), model.Record{Item: item}
			if len(r.source.Key) > 0 && !slices.ContainsFunc(r.source.Key, func(name string) bool { _, declared := r.inDetail[name]; return declared && !item[name].IsSet() }) {
				e.listed.Key = r.fieldKey(item, current)
			}
		case len(r.source.Key) == 0:
			e.Key = r.contentKey(item)
		case keyedByLink(r.source):
		default:
			if e.Key = r.fieldKey(item, current); e.Key == "" {
				e.Key, e.late = detailKey(item[r.source.Detail.From]), true
			} else if former != "" {
				if key := r.fieldKey(item, former); key != e.Key {
					e.Former = key
				}
			}
		}
	}
	if keyedByLink(r.source) {
		keyByLink(listItems)
	}
	for i := range listItems {
		listItems[i].id = listItems[i].ID()
	}
	return listItems
}

// fieldKey returns "" while a field of the key waits for the detail.
func (r *rules) fieldKey(item model.Item, address string) string {
	parts := make([]string, len(r.source.Key))
	for i, name := range r.source.Key {
		inDetail, declared := r.inDetail[name]
		switch v := item[name]; {
		case v.IsSet():
			parts[i] = v.Text
		case inDetail:
			return ""
		case !declared:
			parts[i] = address
		}
	}
	return model.Key(parts...)
}

// contentKey hashes an item's values, less those that change while the item stays the same.
func (r *rules) contentKey(item model.Item) string {
	return model.ContentKey(item, func(name string) bool {
		return slices.ContainsFunc(r.source.Outputs, func(o config.Output) bool { return o.Position && o.Name == name })
	})
}

func keyByLink(listItems []listItem) {
	text := func(e *listItem, name string) string {
		if v := e.Item[name]; v.IsSet() {
			return v.Text
		}
		return ""
	}
	links, titles := map[string]int{}, map[[2]string]int{}
	for i := range listItems {
		e := &listItems[i]
		links[text(e, "url")]++
		titles[[2]string{text(e, "url"), text(e, "title")}]++
	}
	for i := range listItems {
		e := &listItems[i]
		if e.rejected != nil {
			continue
		}
		link, title := text(e, "url"), text(e, "title")
		parts := []string{link, text(e, "guid")}
		if parts[1] == "" {
			parts = append(parts, title)
			// Some feeds stamp their items anew at each fetch, so the date counts only where nothing else tells them apart.
			if title == "" || titles[[2]string{link, title}] > 1 {
				parts = append(parts, text(e, "published"), text(e, "summary"))
			}
		}
		if link == "" {
			e.Key = model.Key(parts...)
		} else {
			e.Key, e.Alt, e.Shared = model.Key(link), model.Key(parts...), links[link] > 1
		}
	}
}

// startIdentity makes the stored forms of one start URL, and of the addresses of its pages.
type startIdentity struct {
	config.Identity
	// apart tells it from other start URLs that are the same without their secrets.
	apart string
	// heir says that it is the first of those that format 1 took for one, and so inherits their rows.
	heir bool
	// sent stands for the values that only its headers or body hold, and fragment shows them to people.
	sent, fragment string
	// dated says that its requests hold a moving date, which undated takes out of an address.
	dated   bool
	undated *strings.Replacer
}

func (i startIdentity) of(address string) string {
	if i.undated != nil {
		address = i.undated.Replace(address)
	}
	return i.Of(address) + i.apart + i.sent
}

// former returns "" where the identity is what it was.
func (i startIdentity) former(address string) string {
	if former := i.Former(address); i.heir && former != i.of(address) {
		return former
	}
	return ""
}

// identifyStarts names start URLs without their secrets, so that a new token keeps a history. Those that only
// differ in what looks like a secret are told apart by that part, which goes into hashes and is never shown.
func (c *Collector) identifyStarts(source *config.Source, starts []config.StartURL) ([]startIdentity, []model.Target) {
	id := func(address string, start config.StartURL) string {
		parts := []string{address}
		for _, name := range slices.Sorted(maps.Keys(start.Set)) {
			parts = append(parts, name, start.Set[name])
		}
		return model.Key(parts...)
	}
	alike := map[string][]string{}
	for _, start := range starts {
		masked := source.Identity.Of(start.URL)
		if masked != start.URL && !slices.Contains(alike[masked], start.URL) {
			alike[masked] = append(alike[masked], start.URL)
		}
	}
	identities, targets := make([]startIdentity, len(starts)), make([]model.Target, len(starts))
	heirs := model.KeySet{}
	for i, start := range starts {
		identity := startIdentity{Identity: source.Identity, apart: difference(start.URL, alike[source.Identity.Of(start.URL)]),
			heir: heirs.Add(id(source.Identity.Former(start.URL), start))}
		targets[i] = model.Target{ID: id(identity.of(config.Values{Set: start.Set}.URL(start.URL)), start), URL: c.Config.Hide(source.Label(start))}
		identity = identity.withVariables(source, start)
		identities[i] = identity
		if former := identity.former(start.URL); former != "" {
			targets[i].Former = id(former, start)
		}
	}
	return identities, targets
}

// difference returns the parts of a URL that not all of its group have.
func difference(address string, group []string) (parts string) {
	split := func(address string) []string {
		return strings.FieldsFunc(address, func(r rune) bool { return strings.ContainsRune("/?&@", r) })
	}
	for _, part := range split(address) {
		if slices.ContainsFunc(group, func(other string) bool { return !slices.Contains(split(other), part) }) {
			parts += " " + part
		}
	}
	return parts
}
