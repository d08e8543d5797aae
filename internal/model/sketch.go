package model

import "slices"

// Sketch stands for a set of any size by its smallest hashes, in order. Two sketches sample their
// sets alike, so the share that they have in common estimates that of the sets.
type Sketch []uint32

// Hash returns the FNV-1a hash of the parts, mixed so that its order is random. Histories store it, so it must not change.
func Hash(parts ...string) uint32 {
	hash := uint32(2166136261)
	for _, part := range parts {
		for i := range len(part) {
			hash = (hash ^ uint32(part[i])) * 16777619
		}
		hash = (hash ^ 0xff) * 16777619
	}
	hash = (hash ^ hash>>16) * 0x85ebca6b
	return hash ^ hash>>13
}

// With returns the sketch with a hash added, cut to the given size.
func (s Sketch) With(hash uint32, size int) Sketch {
	if len(s) >= size && hash > s[len(s)-1] {
		return s
	}
	at, found := slices.BinarySearch(s, hash)
	if !found {
		s = slices.Insert(s, at, hash)
	}
	return s[:min(len(s), size)]
}

// Has reports whether the sketch holds the hash.
func (s Sketch) Has(hash uint32) bool {
	_, found := slices.BinarySearch(s, hash)
	return found
}

// Shared counts the hashes that both hold.
func (s Sketch) Shared(other Sketch) (count int) {
	for _, hash := range s {
		if other.Has(hash) {
			count++
		}
	}
	return count
}

// Covers reports whether a sketch that was cut to size would hold the hash if its set did.
func (s Sketch) Covers(hash uint32, size int) bool { return len(s) < size || hash <= s[len(s)-1] }
