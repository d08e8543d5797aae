package extract

import "sync"

// scratch is the room that reading a field needs. It is reused from one field to the next, and from one detail to the next.
type scratch struct {
	inputs []input
	array  []byte
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// release lets a rare large one go, so that it is not held for small pages.
func (s *scratch) release() {
	const mostInputs, mostBytes = 2000, 256 << 10
	if cap(s.inputs) <= mostInputs && cap(s.array) <= mostBytes {
		clear(s.inputs[:cap(s.inputs)]) // they would keep their page in memory
		scratches.Put(s)
	}
}
