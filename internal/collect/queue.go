package collect

import (
	"sync"
	"time"

	"sujip/internal/model"
)

const (
	batchRecords = 200
	batchBytes   = 1 << 20
	// sendBytes is about the most that one call to the sink carries. Half as much is sent at once.
	sendBytes = 4 << 20
	// recordBytes is what a record or a mark counts for, at least. It keeps a call to 4,000 of them.
	recordBytes = sendBytes / 4000
	// linger lets what comes close together share a transaction. It bounds the work that a crash loses.
	// All queues wait for the same moments, since on SQLite different sources share transactions too.
	linger = 200 * time.Millisecond
)

// batchQueue gathers all start URLs' records into batches, and sends them from one goroutine.
// Adding never waits: what it holds counts as backlog, and admission then lets no more pages in.
type batchQueue struct {
	admission *admission
	send      func([]model.Batch) error
	wake      chan struct{} // there is something to send
	rush      chan struct{} // do not linger
	done      chan struct{}

	mu      sync.Mutex
	waiting []*openBatch
	open    map[int]*openBatch // the batch of each target that has room
	bytes   int
	seq     int
	closed  bool
	err     error
}

type openBatch struct {
	model.Batch
	size, bytes int
}

func newBatchQueue(a *admission, firstSeq int, send func([]model.Batch) error) *batchQueue {
	q := &batchQueue{admission: a, send: send, seq: firstSeq, open: map[int]*openBatch{},
		wake: make(chan struct{}, 1), rush: make(chan struct{}, 1), done: make(chan struct{})}
	go q.loop()
	return q
}

// add queues the records, listed items and marks of a batch of any size. After a failed send it drops them.
func (q *batchQueue) add(content model.Batch) {
	tally := content.Tally.Clone()
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.err != nil {
		return
	}
	before := q.bytes
	for _, record := range content.Records {
		batch := q.place(content.Target, record.Size(), tally)
		batch.Records = append(batch.Records, record)
	}
	for _, record := range content.Listed {
		batch := q.place(content.Target, record.Size(), tally)
		batch.Listed = append(batch.Listed, record)
	}
	for _, mark := range content.Marks {
		batch := q.place(content.Target, 0, tally)
		batch.Marks = append(batch.Marks, mark)
	}
	if q.admission.addBacklog(q, q.bytes-before); 2*q.bytes >= sendBytes {
		signal(q.rush)
	}
}

// place returns the batch in which one more item goes.
func (q *batchQueue) place(target, bytes int, tally model.Tally) *openBatch {
	bytes = max(bytes, recordBytes)
	batch := q.open[target]
	if batch == nil || batch.size >= batchRecords || batch.bytes+bytes > batchBytes {
		batch = &openBatch{Batch: model.Batch{Seq: q.seq, Target: target}}
		q.open[target], q.waiting = batch, append(q.waiting, batch)
		q.seq++
		signal(q.wake)
	}
	batch.size, batch.bytes, batch.Tally = batch.size+1, batch.bytes+bytes, tally
	q.bytes += bytes
	return batch
}

func signal(to chan struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}

func (q *batchQueue) loop() {
	defer close(q.done)
	for range q.wake {
		select {
		case <-q.rush:
		case <-time.After(time.Until(time.Now().Truncate(linger).Add(linger))):
		}
		batches, bytes, last := q.take()
		if len(batches) > 0 {
			err := q.send(batches)
			if q.admission.addBacklog(q, -bytes); err != nil {
				q.mu.Lock()
				q.err = err
				q.admission.addBacklog(q, -q.bytes)
				q.mu.Unlock()
				return
			}
		}
		if last {
			return
		}
	}
}

// take returns the batches for one call to the sink, and whether nothing will follow them.
func (q *batchQueue) take() (batches []model.Batch, bytes int, last bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.waiting) > 0 && bytes < sendBytes {
		batch := q.waiting[0]
		if q.open[batch.Target] == batch {
			delete(q.open, batch.Target)
		}
		batches, bytes = append(batches, batch.Batch), bytes+batch.bytes
		q.waiting[0], q.waiting = nil, q.waiting[1:]
	}
	if q.bytes -= bytes; len(q.waiting) > 0 {
		signal(q.wake)
		signal(q.rush)
	}
	return batches, bytes, q.closed && len(q.waiting) == 0
}

// close sends what is left, and returns the number that the next batch would have had.
func (q *batchQueue) close() (int, error) {
	q.mu.Lock()
	q.closed = true
	q.mu.Unlock()
	signal(q.wake)
	signal(q.rush)
	<-q.done
	return q.seq, q.err
}
