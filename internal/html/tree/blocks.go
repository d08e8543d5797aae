package tree

import (
	"sync"

	"golang.org/x/net/html"
)

const blockSize = 128

// blockPool holds empty blocks of one kind.
type blockPool[T any] struct{ pool sync.Pool }

var (
	nodePool blockPool[html.Node]
	attrPool blockPool[html.Attribute]
)

// take returns room for so many, and adds it to taken if it is a whole block. A small text wastes none.
func (p *blockPool[T]) take(size int, taken *[]*[blockSize]T) []T {
	if size != blockSize {
		return make([]T, size)
	}
	block, ok := p.pool.Get().(*[blockSize]T)
	if !ok {
		block = new([blockSize]T)
	}
	*taken = append(*taken, block)
	return block[:]
}

func (p *blockPool[T]) giveBack(blocks []*[blockSize]T) {
	for _, block := range blocks {
		clear(block[:])
		p.pool.Put(block)
	}
}

// Blocks is the memory of a tree. Nodes are most of what reading a page allocates, so a caller that reads
// page after page gives them back. Any other leaves them to the garbage collector.
type Blocks struct {
	nodes []*[blockSize]html.Node
	attrs []*[blockSize]html.Attribute
}

// Release empties the nodes for other trees to use. None may be touched again, but their strings stay valid.
func (b *Blocks) Release() {
	nodePool.giveBack(b.nodes)
	attrPool.giveBack(b.attrs)
	*b = Blocks{}
}
