package gate

import (
	"bytes"
	"math/bits"
	"sync"
)

// largestReused is the size of the largest buffer that is kept, as a power of two. A rare larger one is not held for small pages.
const largestReused = 21

// buffers reuses room for bodies whose length is not known yet.
type buffers struct{ pool sync.Pool }

type buffer struct {
	bytes.Buffer
	owner *buffers
}

func (b *buffers) get() *buffer {
	if buf, ok := b.pool.Get().(*buffer); ok {
		return buf
	}
	return &buffer{owner: b}
}

func (buf *buffer) release() {
	if buf != nil && buf.Cap() <= 1<<largestReused {
		buf.Reset()
		buf.owner.pool.Put(buf)
	}
}

// sizedBuffers reuses room for bodies of a known length. Many of those wait at once, so each gets at most twice what it needs.
type sizedBuffers [largestReused + 1]buffers

// get returns room for so many bytes, and the buffer that it lies in, if any.
func (s *sizedBuffers) get(length int64) ([]byte, *buffer) {
	power := bits.Len64(uint64(length))
	if power >= len(s) {
		return make([]byte, length), nil
	}
	buf := s[power].get()
	buf.Grow(1 << power)
	return buf.AvailableBuffer()[:length], buf
}
