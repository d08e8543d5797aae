package gate

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// smallBody is the most that a body may take before it has to wait among the large ones.
const smallBody = 256 << 10

// budget divides `network.memory` among the bodies that are being received or wait for their reader.
//
// A body reserves from small, then from large if it outgrows smallBody, then from decoded if it is
// compressed. It asks each pool at most once, in that order, and for all that it may need there, so
// bodies never wait for each other in a circle. Large bodies that come slowly hold up no small one.
type budget struct {
	total                 int64
	small, large, decoded pool
}

func newBudget(total int64) *budget {
	return &budget{total: total, small: newPool(total / 4), large: newPool(total / 2), decoded: newPool(total / 4)}
}

// pool is a number of bytes, handed out in the order in which they are asked for.
type pool struct {
	size     int64
	free     *semaphore.Weighted
	awaiting chan struct{} // held by the one caller of awaitRoom that is in free's queue
}

func newPool(size int64) pool {
	return pool{size: size, free: semaphore.NewWeighted(size), awaiting: make(chan struct{}, 1)}
}

// tryReserve takes n bytes if that needs no wait. A body that is larger than the pool gets all of it.
func (p pool) tryReserve(n int64) (reservation, bool) {
	if n = min(n, p.size); p.free.TryAcquire(n) {
		return reservation{from: p.free, bytes: n}, true
	}
	return reservation{}, false
}

// reserve waits for n bytes.
func (p pool) reserve(ctx context.Context, n int64) (reservation, error) {
	// What needs no wait is given even if ctx has ended, so that a run which is stopped keeps the page in hand.
	if r, ok := p.tryReserve(n); ok {
		return r, nil
	}
	n = min(n, p.size)
	if err := p.free.Acquire(ctx, n); err != nil {
		return reservation{}, err
	}
	return reservation{from: p.free, bytes: n}, nil
}

// awaitRoom waits until n bytes are free, and takes none. Callers wait one at a time, or they could
// hand the room to each other for ever.
func (p pool) awaitRoom(ctx context.Context, n int64) error {
	if !acquire(ctx, p.awaiting) {
		return ctx.Err()
	}
	defer func() { <-p.awaiting }()
	room, err := p.reserve(ctx, n)
	room.shrink(0)
	return err
}

// reservation is bytes of a pool. The zero value holds none.
type reservation struct {
	from  *semaphore.Weighted
	bytes int64
}

// shrink gives back all but n bytes.
func (r *reservation) shrink(n int64) {
	if n < r.bytes {
		r.from.Release(r.bytes - n)
		r.bytes = n
	}
}

// replace gives back what r holds, and makes it hold next.
func (r *reservation) replace(next reservation) {
	r.shrink(0)
	*r = next
}
