package model

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
)

// Key returns the SHA-256, in hex, of parts each written as its length in bytes, a colon and itself.
// Stored rows are found by it, so the encoding must never change.
func Key(parts ...string) string {
	encoded := make([]byte, 0, 256)
	for _, part := range parts {
		encoded = strconv.AppendInt(encoded, int64(len(part)), 10)
		encoded = append(append(encoded, ':'), part...)
	}
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:])
}

// KeySet is a set of keys that keeps 128 bits of each, a quarter of their text's size.
type KeySet map[[16]byte]struct{}

// Add adds a key, and reports whether it was new.
func (s KeySet) Add(key string) bool {
	before := len(s)
	s[shorten(key)] = struct{}{}
	return len(s) > before
}

// Remove takes a key out.
func (s KeySet) Remove(key string) { delete(s, shorten(key)) }

// Has reports whether the key was added.
func (s KeySet) Has(key string) bool {
	_, ok := s[shorten(key)]
	return ok
}

func shorten(key string) (short [16]byte) {
	if len(key) < 2*len(short) {
		copy(short[:], key)
	} else if _, err := hex.Decode(short[:], []byte(key[:2*len(short)])); err != nil {
		// Only a row that a user put into the table has a key that is not hex.
		copy(short[:], key)
	}
	return short
}
