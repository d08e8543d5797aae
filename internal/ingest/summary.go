package ingest

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"sujip/internal/model"
	"sujip/internal/verdict"
)

// summarise goes through what the run has staged, and gives each start URL's case the changes that it would make.
func (s *settlement) summarise(ctx context.Context) error {
	plan := s.stamp.Plan
	// Keys are only needed to find the rows that the run did not see, and the first of each key among several start URLs.
	s.seen = model.KeySet{}
	err := s.staged.each(ctx, func(content *payload) error {
		c := &s.cases[content.target]
		noteTooLong(c.Read, s.start.Targets[content.target].URL, content.TooLong)
		if !plan.Mode.FindsRows() {
			return nil
		}
		for i := range content.Records {
			record := &content.Records[i]
			switch first := s.seen.Add(record.Key); {
			case record.isNew():
				c.Changes.New++
				s.hasFormer = s.hasFormer || record.Former != ""
			case !first:
				c.Changes.Compared++
			default:
				if c.Changes.Add(plan, record.Key, record.Old, record.Item); verdict.Small(c.Read.Tally) {
					s.together.Changes.Add(plan, record.Key, record.Old, record.Item)
				}
			}
		}
		s.listed = append(s.listed, content.Listed...)
		return nil
	})
	s.listed = slices.DeleteFunc(s.listed, func(record model.Record) bool {
		for _, key := range []string{record.Key, record.Alt, record.Former} {
			if key != "" {
				s.seen.Add(key)
			}
		}
		return record.Key != ""
	})
	return err
}

// noteTooLong counts the decimals that the database could not hold as the invalid values that they became.
func noteTooLong(read *model.Read, url string, tooLong map[string][]string) {
	const why = "the database cannot hold so many digits: use `type: text`, or PostgreSQL"
	for _, name := range slices.Sorted(maps.Keys(tooLong)) {
		read.Tally = read.Tally.Clone()
		field, ok := read.Tally.Fields[name]
		if !ok {
			continue
		}
		for _, text := range tooLong[name] {
			if field.Filled, field.Invalid = field.Filled-1, field.Invalid+1; field.Seen == "" {
				field.Seen, field.Why = model.Excerpt(text), why
			}
			if len(read.Problems) < model.MaxProblems {
				read.Problems = append(slices.Clip(read.Problems), model.Problem{URL: url, Reason: model.InvalidValues,
					Message: fmt.Sprintf("field `%s`: %q cannot be stored: %s", name, model.Excerpt(text), why)})
			}
		}
		read.Tally.Fields[name] = field
	}
}

// judgeTogether judges the changes of the small reads as one, and gives the doubts to those that take part in them.
func (s *settlement) judgeTogether() {
	var small []*verdict.Case
	tally := model.Tally{Fields: map[string]model.FieldTally{}}
	for i := range s.cases {
		if c := &s.cases[i]; verdict.Small(c.Read.Tally) {
			small = append(small, c)
			for name, field := range c.Read.Tally.Fields {
				sum := tally.Fields[name]
				tally.Fields[name] = model.FieldTally{Filled: sum.Filled + field.Filled, Zero: sum.Zero || field.Zero}
			}
		}
	}
	if len(small) < 2 {
		return
	}
	s.together.Read = &model.Read{Tally: tally}
	doubts, history := verdict.Together(&s.together)
	s.together.History = history
	for _, c := range small {
		for _, doubt := range doubts {
			if c.Changes.Touches(doubt.Facts.Field) {
				c.Shared = append(c.Shared, doubt)
			}
		}
	}
}
