package posting

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"sujip/internal/model"
	"sujip/internal/store"
)

// Sort is an order of postings. Among equals, the last registered comes first.
type Sort string

// The orders.
const (
	Latest Sort = "latest"
	ByName Sort = "name" // by title
	// ByDeadline puts the soonest first, then those with no deadline, then those that have closed.
	ByDeadline Sort = "deadline"
)

// MaxSearch is the most characters of a search.
const MaxSearch = 200

// Query chooses postings of one workspace. Its zero fields choose all.
type Query struct {
	Workspace string
	Status    Status
	Search    string // words that the posting or its notes hold, in any order and case
	// ClosesWithin keeps those whose deadline is today or at most so many days later.
	ClosesWithin *int
	Sort         Sort
	After        int64 // the id of the posting to go on after
	Limit        int
	// Now is in the zone whose today the deadlines are counted from.
	Now time.Time
}

func (q Query) check() error {
	switch {
	case q.Status != "" && !q.Status.valid():
		return errBadStatus()
	case !slices.Contains([]Sort{"", Latest, ByName, ByDeadline}, q.Sort):
		return errorf(InvalidArguments, "sort must be %s, %s or %s", Latest, ByName, ByDeadline)
	case utf8.RuneCountInString(q.Search) > MaxSearch:
		return errorf(InvalidArguments, "a search has at most %d characters", MaxSearch)
	case q.ClosesWithin != nil && *q.ClosesWithin < 0:
		return errorf(InvalidArguments, "closes_within is a number of days, from 0")
	}
	return nil
}

// rank is a posting's place in an order.
type rank struct {
	key string
	id  int64
}

func (r rank) compare(other rank) int {
	return cmp.Or(cmp.Compare(r.key, other.key), cmp.Compare(other.id, r.id))
}

func (q Query) rank(p *Posting) rank {
	r := rank{id: *p.ID}
	switch days := p.DaysLeft(q.Now); {
	case q.Sort == ByName:
		r.key = strings.ToLower(p.Title)
	case q.Sort != ByDeadline:
	case days == nil:
		r.key = "2"
	case *days >= 0:
		r.key = "1" + *p.Deadline
	default:
		r.key = "3" + *p.Deadline
	}
	return r
}

func (q Query) matches(p *Posting, words []string) bool {
	if days := p.DaysLeft(q.Now); q.Status != "" && p.Status != q.Status || q.ClosesWithin != nil && (days == nil || *days < 0 || *days > *q.ClosesWithin) {
		return false
	}
	texts := slices.Concat([]string{p.Title, p.Body}, p.Responsibilities, p.Requirements, p.Preferred, p.HiringProcess, p.Benefits, p.Skills)
	for _, text := range []*string{p.Company, p.CompanyIntro, p.Location, p.EmploymentType, p.Salary, p.Notes} {
		if text != nil {
			texts = append(texts, *text)
		}
	}
	all := strings.ToLower(strings.Join(texts, "\n"))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(all, word) })
}

// List calls fn with each posting that a query chooses, in its order, and returns the After of the next page or 0.
// Searching and sorting are done here, because every database has its own idea of case and order.
func (s Store) List(ctx context.Context, q Query, fn func(*Posting)) (next int64, err error) {
	ids, err := s.choose(ctx, q)
	if err != nil {
		return 0, err
	}
	if q.Limit > 0 && len(ids) > q.Limit {
		ids, next = ids[:q.Limit], ids[q.Limit-1]
	}
	const atOnce = 100
	for chunk := range slices.Chunk(ids, atOnce) {
		byID := map[int64]*Posting{}
		err := s.each(ctx, q.Workspace, store.Selection{IDs: chunk}, columns(), func(p *Posting) error {
			byID[*p.ID] = p
			return nil
		})
		if err != nil {
			return 0, err
		}
		for _, id := range chunk {
			if p := byID[id]; p != nil {
				fn(p)
			}
		}
	}
	return next, nil
}

// choose returns the ids of all that a query chooses, in its order, whatever its limit.
func (s Store) choose(ctx context.Context, q Query) ([]int64, error) {
	if err := q.check(); err != nil {
		return nil, err
	}
	words := strings.Fields(strings.ToLower(tidy(q.Search)))
	needed := slices.DeleteFunc(columns(), func(column model.Column) bool {
		return len(words) == 0 && column.Name != "title" && column.Name != "deadline" && column.Name != "status"
	})
	var ranks []rank
	after, placed := rank{id: q.After}, q.After == 0 || cmp.Or(q.Sort, Latest) == Latest
	err := s.each(ctx, q.Workspace, store.Selection{}, needed, func(p *Posting) error {
		if *p.ID == q.After {
			after, placed = q.rank(p), true
		}
		if q.matches(p, words) {
			ranks = append(ranks, q.rank(p))
		}
		return nil
	})
	if err == nil && !placed {
		err = errorf(InvalidArguments, "the posting that this page starts after has been deleted: start again from the first page")
	}
	slices.SortFunc(ranks, rank.compare)
	var ids []int64
	for _, r := range ranks {
		if q.After == 0 || r.compare(after) > 0 {
			ids = append(ids, r.id)
		}
	}
	return ids, err
}
