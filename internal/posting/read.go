package posting

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"sujip/internal/posting/body"
	"sujip/internal/posting/match"
	"sujip/internal/posting/outline"
)

// reading is a body that has been judged, split and structured.
type reading struct {
	jobs     []job
	byModel  bool
	warnings []string
}

type job struct {
	lines  []outline.Line
	fields outline.Fields
}

// read takes a body through split and structure.
func (s *Service) read(ctx context.Context, b *body.Body, pick int) (*Result, error) {
	var r reading
	// A table's merged cells settle what each position has, which lines in a row cannot show a model.
	divided := b.Parts != nil || outline.HasPositions(b.Lines)
	if s.model != nil && !divided {
		r = s.readByModel(ctx, b)
	}
	if !r.byModel {
		r.jobs = readByRules(b)
	}
	count := len(r.jobs)
	switch {
	case count == 0:
		return nil, notAPosting(b)
	case pick > count:
		return nil, errorf(InvalidArguments, "there is no posting %d to pick: the text has %d", pick, count)
	case count > 1:
		for i, j := range r.jobs {
			if utf8.RuneCountInString(outline.Join(j.lines)) < s.options.Config.MinChars {
				r.jobs[i].lines = outline.Part(j.lines).Marked(i+1, count)
			}
		}
	}
	if count > 1 && pick == 0 {
		result := &Result{Warnings: r.warnings}
		for _, j := range r.jobs {
			result.Candidates = append(result.Candidates, Candidate{Title: j.fields.Title, Body: outline.Join(j.lines)})
		}
		return result, nil
	}
	chosen := r.jobs[max(pick, 1)-1]
	p := chosen.posting(b.Method, s.options.Zone)
	if b.Pictured && !divided && len(p.Responsibilities) == 0 {
		p.Warnings = append(p.Warnings, "the page has a picture, and what the posting says in it is not read")
	}
	if p.Warnings = append(p.Warnings, r.warnings...); r.byModel {
		p.StructuredBy = "model"
	}
	return &Result{Posting: p, modelFailed: !r.byModel && !divided}, nil
}

// readByRules returns no jobs for a body that is not a posting.
func readByRules(b *body.Body) []job {
	parts := b.Parts
	if parts == nil && !b.Evidence().Unrelated() && (!outline.HasPositions(b.Lines) || b.IsPosting()) {
		parts = outline.Split(b.Lines)
	}
	var jobs []job
	for _, part := range parts {
		jobs = append(jobs, partJob(b, part, outline.Read(part)))
	}
	if parts == nil && (b.IsPosting() || b.Method == body.Paste && outline.IsMarked(b.Lines)) {
		jobs = []job{wholeJob(b, outline.Read(b.Lines))}
	}
	return jobs
}

// wholeJob lets what the page declares win over what its text seems to say.
func wholeJob(b *body.Body, fields outline.Fields) job {
	fields.Facts = b.Facts.Or(fields.Facts)
	if fields.Title == "" {
		fields.Title = outline.PastedTitle(b.Lines, "")
	}
	return job{b.Lines, fields}
}

// partJob gives a part only the employer from its page: the page's other facts may be those of another part.
func partJob(b *body.Body, part outline.Part, fields outline.Fields) job {
	fields.Title = part.Title()
	if b.Parts == nil && b.Method != body.Paste {
		fields.Company = cmp.Or(b.Facts.Company, fields.Company)
	}
	fields.Company = cmp.Or(fields.Company, outline.CompanyInTitle(fields.Title, part))
	// Text that was pasted together may be of several employers, unless this part has the first line too.
	if b.Method != body.Paste || slices.ContainsFunc(part[1:], func(line outline.Line) bool { return line.Text == b.Lines[0].Text }) {
		fields.Company = cmp.Or(fields.Company, b.Facts.Company, outline.CompanyInTitle(b.Facts.Title, part))
	}
	return job{part.WithCompany(fields.Company), fields}
}

func (s *Service) readByModel(ctx context.Context, b *body.Body) reading {
	var r reading
	most := s.options.Config.MaxChars
	seen := fit(b.Lines, most, func(line outline.Line) string { return line.Text })
	cut := len(seen) < len(b.Lines)
	if cut {
		r.warnings = append(r.warnings, fmt.Sprintf("the text is longer than the %d characters that the model sees (postings.max_chars), so the rules read the rest", most))
		if len(seen) == 0 || outline.Split(b.Lines) != nil {
			return r
		}
	}
	found, err := s.model.Structure(ctx, seen)
	if err == nil && len(found) == 0 && b.Declared {
		err = errors.New("it found no posting where the page declares one")
	}
	if err != nil {
		r.warnings = append(r.warnings, fmt.Sprintf("the model failed (%v), so the rules answered", err))
		return r
	}
	r.byModel = true
	for i, p := range found {
		unseen := 0
		if cut && i == len(found)-1 {
			p.To, unseen = len(b.Lines), len(b.Lines)-len(seen)
		}
		lines := b.Lines[p.From:p.To]
		if len(found) == 1 {
			lines = b.Lines
		}
		fields := mergeRules(p.Fields, lines, unseen)
		if len(found) == 1 {
			r.jobs = append(r.jobs, wholeJob(b, fields))
			break
		}
		title := cmp.Or(fields.Title, outline.PastedTitle(lines, ""))
		rest := slices.DeleteFunc(slices.Clone(lines), func(line outline.Line) bool { return outline.Value(line) == title })
		r.jobs = append(r.jobs, partJob(b, outline.NewPart(title, rest), fields))
	}
	return r
}

// mergeRules adds to the model's fields the labelled facts, and the items of the last lines if it did not see them.
func mergeRules(fields outline.Fields, lines []outline.Line, unseen int) outline.Fields {
	rules := outline.Read(lines)
	// A line often holds more than the one fact that the model points at, so a label is the more exact.
	fields.Facts = outline.Facts{Title: fields.Title}.Or(rules.Facts).Or(fields.Facts)
	if unseen == 0 {
		return fields
	}
	early := outline.Read(lines[:len(lines)-unseen])
	for kind, items := range rules.Lists {
		fields.Add(kind, items[min(len(early.Lists[kind]), len(items)):]...)
	}
	fields.Intro = cmp.Or(fields.Intro, rules.Intro)
	return fields
}

// pair matches requirements, and adds to the posting's warnings if the model could not.
func (s *Service) pair(ctx context.Context, p *Posting, requirements, experiences []string, useModel bool) []int {
	if !useModel || len(requirements) == 0 {
		return match.Pair(requirements, experiences)
	}
	most, same := s.options.Config.MaxChars, func(text string) string { return text }
	if len(fit(experiences, most, same)) < len(experiences) || len(fit(requirements, most, same)) < len(requirements) {
		p.Warnings = append(p.Warnings, fmt.Sprintf("the profile or the requirements are longer than the %d characters that the model sees (postings.max_chars), so the rules matched them", most))
		return match.Pair(requirements, experiences)
	}
	pairing, err := s.model.Pair(ctx, requirements, experiences)
	if err != nil {
		p.Warnings = append(p.Warnings, fmt.Sprintf("the model failed (%v), so the rules matched the profile", err))
		return match.Pair(requirements, experiences)
	}
	return pairing
}

// fit returns the first lines that together have at most so many characters.
func fit[T any](lines []T, most int, text func(T) string) []T {
	for i, line := range lines {
		if most -= utf8.RuneCountInString(text(line)); most < 0 {
			return lines[:i]
		}
		most-- // the line break
	}
	return lines
}
