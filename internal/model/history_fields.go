package model

// RenameField keeps what is known of a field under its new name, unless something is known under that already.
func (h *History) RenameField(from, to string) {
	renameKey(h.Reading.Fields, from, to)
	renameKey(h.Baseline.Fields, from, to)
	renameKey(h.Baseline.Changes, from, to)
}

func renameKey[T any](byField map[string]T, from, to string) {
	known, ok := byField[from]
	if _, taken := byField[to]; ok && !taken {
		byField[to] = known
	}
	delete(byField, from)
}

// OutdateKey has the next read take the fields of the key for edited, so that it finds stored rows by their
// other values and gives them their new keys. With no fields, the key is all of an item's values.
func (r Reading) OutdateKey(key []string) {
	const outdated = "outdated"
	if r.Fields == nil {
		return // the reader has changed since, which has the same effect
	}
	for _, name := range key {
		r.Fields[name] = outdated
	}
	if len(key) == 0 {
		r.Fields["_key"] = outdated
	}
}
