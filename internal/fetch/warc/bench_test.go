package warc

import (
	"encoding/binary"
	"math/rand/v2"
	"testing"
)

// BenchmarkAdd keeps new pages of 180 KB that were sent in 40 KB of gzip.
func BenchmarkAdd(b *testing.B) {
	a, _ := newArchive(b, 0)
	page := &Page{URL: "http://shop.test/", Asked: "http://shop.test/", Body: make([]byte, 180<<10), Gzip: make([]byte, 40<<10)}
	_, _ = rand.NewChaCha8([32]byte{}).Read(page.Gzip)
	r := begin(b, a, 0)
	for n := uint64(0); b.Loop(); n++ {
		binary.LittleEndian.PutUint64(page.Body, n)
		r.Add(page)
	}
	if unkept, _ := r.Close(); unkept != nil {
		b.Fatal(unkept)
	}
}
