package site

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"

	"github.com/klauspost/compress/snappy"
)

// Store keeps a source's crawls between pages and between runs, as named sets of entries. Names and ids are
// hexadecimal digits, at most 64 together. An entry that has not been saved for 90 days may be dropped.
type Store interface {
	// LoadEntries returns those of the entries that exist.
	LoadEntries(ctx context.Context, source, set string, ids []string) (map[string][]byte, error)
	// SaveEntries adds or replaces entries, and deletes those that are nil.
	SaveEntries(ctx context.Context, source, set string, entries map[string][]byte) error
	// EachEntry calls fn with a set's ids, a few hundred at a time. An id may come twice, and fn may write.
	EachEntry(ctx context.Context, source, set string, fn func(ids []string) error) error
	ClearEntries(ctx context.Context, source, set string) error
}

// set is one set of a Store.
type set struct {
	store        Store
	source, name string
}

func (s set) load(ctx context.Context, ids []string) (map[string][]byte, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return s.store.LoadEntries(ctx, s.source, s.name, ids)
}

func (s set) save(ctx context.Context, entries map[string][]byte) error {
	if len(entries) == 0 {
		return nil
	}
	return s.store.SaveEntries(ctx, s.source, s.name, entries)
}

// digest stands for a text. Its 96 bits keep a billion texts apart.
type digest [12]byte

func digestOf(text string) digest {
	sum := sha256.Sum256([]byte(text))
	return digest(sum[:len(digest{})])
}

func (d digest) String() string { return hex.EncodeToString(d[:]) }

// pack uses Snappy, which halves a page at a fraction of the CPU time of Zstandard.
func pack[T Page | Progress | []Link](v *T) []byte {
	text, _ := json.Marshal(v) // these types always have a JSON form
	return snappy.Encode(nil, text)
}

// unpack returns nil for an entry that is missing or damaged.
func unpack[T Page | Progress | []Link](packed []byte) *T {
	if len(packed) == 0 {
		return nil
	}
	v := new(T)
	if text, err := snappy.Decode(nil, packed); err != nil || json.Unmarshal(text, v) != nil {
		return nil
	}
	return v
}

// Scratch is a Store in memory, for one goroutine's look at a few pages.
type Scratch map[[2]string]map[string][]byte

// LoadEntries makes Scratch a Store.
func (s Scratch) LoadEntries(_ context.Context, source, set string, ids []string) (map[string][]byte, error) {
	found := map[string][]byte{}
	for _, id := range ids {
		if entry, ok := s[[2]string{source, set}][id]; ok {
			found[id] = entry
		}
	}
	return found, nil
}

// SaveEntries makes Scratch a Store.
func (s Scratch) SaveEntries(_ context.Context, source, set string, entries map[string][]byte) error {
	name := [2]string{source, set}
	if s[name] == nil {
		s[name] = map[string][]byte{}
	}
	for id, entry := range entries {
		if s[name][id] = entry; entry == nil {
			delete(s[name], id)
		}
	}
	return nil
}

// EachEntry makes Scratch a Store.
func (s Scratch) EachEntry(_ context.Context, source, set string, fn func(ids []string) error) error {
	return fn(slices.Sorted(maps.Keys(s[[2]string{source, set}])))
}

// ClearEntries makes Scratch a Store.
func (s Scratch) ClearEntries(_ context.Context, source, set string) error {
	delete(s, [2]string{source, set})
	return nil
}
