package site

import (
	"context"
	"errors"
	"strconv"
)

// A run holds so many names and twice so many links of each queue in memory. The rest is in the Store.
const heldNames, heldLinks = 16_000, 500

// Work is what one run keeps track of: the names that it has seen and the links that wait. None of it has to outlive the
// run, since the next walks the site again from its start, and takes from Pages what this one has read.
type Work struct {
	set
	// run goes into every id, so that a run which was taken for dead cannot mislead the one that replaced it.
	run     string
	names   map[digest]bool // true once it is in the Store
	spilled bool
}

// NewWork returns the empty Work of a run. It clears what a killed one has left.
func NewWork(ctx context.Context, store Store, source, target, run string) (*Work, error) {
	w := &Work{set: set{store, source, setName(target, "2")}, run: run, names: map[digest]bool{}}
	return w, w.Clear(ctx)
}

// Clear takes the work out of the Store.
func (w *Work) Clear(ctx context.Context) error { return w.store.ClearEntries(ctx, w.source, w.name) }

// Seen reports for each name whether it has been added.
func (w *Work) Seen(ctx context.Context, names []string) ([]bool, error) {
	return w.look(ctx, names, false)
}

// Add adds names, and reports for each whether it had been added before.
func (w *Work) Add(ctx context.Context, names []string) ([]bool, error) {
	seen, err := w.look(ctx, names, true)
	if err != nil || len(w.names) < heldNames {
		return seen, err
	}
	entries := make(map[string][]byte, len(w.names))
	for name, saved := range w.names {
		if !saved {
			entries[name.String()] = []byte{1}
		}
	}
	w.names, w.spilled = map[digest]bool{}, true
	return seen, w.save(ctx, entries)
}

func (w *Work) look(ctx context.Context, names []string, add bool) ([]bool, error) {
	digests := make([]digest, len(names))
	var unknown []string
	for i, name := range names {
		digests[i] = digestOf(w.run + name)
		if _, held := w.names[digests[i]]; !held && w.spilled {
			unknown = append(unknown, digests[i].String())
		}
	}
	saved, err := w.load(ctx, unknown)
	if err != nil {
		return nil, err
	}
	seen := make([]bool, len(names))
	for i, name := range digests {
		if _, seen[i] = w.names[name]; !seen[i] {
			if seen[i] = len(saved) > 0 && saved[name.String()] != nil; add {
				w.names[name] = seen[i]
			}
		}
	}
	return seen, nil
}

// Link is an address that waits to be read, and how it was found.
type Link struct {
	URL   string `json:"url"`
	From  string `json:"from,omitempty"` // the page that has the link
	Depth int    `json:"depth,omitempty"`
	Hops  int    `json:"hops,omitempty"` // the redirects or canonical links that led here
	// Trail is as in Traps, and After is the Wording of the page that has the link.
	Trail string `json:"trail,omitempty"`
	After uint64 `json:"after,omitempty"`
	// Guessed marks a Sitemap that the site has not named.
	Sitemap bool `json:"sitemap,omitempty"`
	Guessed bool `json:"guessed,omitempty"`
	// Canonical, where set, says that the page has been read, and waits to be compared with the one that it calls canonical.
	Canonical string `json:"canonical,omitempty"`
}

// Queue holds links in the order in which they came.
type Queue struct {
	work        *Work
	name        string
	head, tail  []Link
	first, next int // the numbers of the chunks between the two, which are in the Store
}

// Queue returns an empty queue.
func (w *Work) Queue(name string) *Queue { return &Queue{work: w, name: name} }

func (q *Queue) chunkID(number int) string {
	return digestOf(q.work.run + " queue " + q.name + strconv.Itoa(number)).String()
}

// Empty reports whether no link waits.
func (q *Queue) Empty() bool { return len(q.head)+len(q.tail) == 0 && q.first == q.next }

// Push adds a link at the end.
func (q *Queue) Push(ctx context.Context, link Link) error {
	if q.tail = append(q.tail, link); len(q.tail) < heldLinks {
		return nil
	}
	chunk := map[string][]byte{q.chunkID(q.next): pack(&q.tail)}
	q.tail, q.next = nil, q.next+1
	return q.work.save(ctx, chunk)
}

// Pop takes up to so many links from the start.
func (q *Queue) Pop(ctx context.Context, most int) ([]Link, error) {
	switch {
	case len(q.head) > 0:
	case q.first == q.next:
		q.head, q.tail = q.tail, nil
	default:
		id := q.chunkID(q.first)
		entries, err := q.work.load(ctx, []string{id})
		if err != nil {
			return nil, err
		}
		chunk := unpack[[]Link](entries[id])
		if chunk == nil {
			return nil, errors.New("a part of the crawl's queue has been deleted: run it again")
		}
		q.head, q.first = *chunk, q.first+1
	}
	count := min(most, len(q.head))
	links := q.head[:count:count]
	q.head = q.head[count:]
	return links, nil
}
