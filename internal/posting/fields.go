package posting

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"sujip/internal/model"
	"sujip/internal/posting/body"
	"sujip/internal/posting/outline"
)

// posting returns the job in its public form, with no strategy yet.
func (j job) posting(method body.Method, zone *time.Location) *Posting {
	f, now := j.fields, time.Now().UTC().Truncate(time.Second)
	list := func(kind outline.Kind) []string { return append([]string{}, f.Lists[kind]...) }
	p := &Posting{
		Method:           string(method),
		StructuredBy:     "rules",
		Title:            f.Title,
		Company:          optional(cmp.Or(f.Company, outline.CompanyInTitle(f.Title, j.lines), outline.IntroducedCompany(j.lines))),
		CompanyIntro:     optional(f.Intro),
		Location:         optional(f.Location),
		EmploymentType:   optional(f.Employment),
		Salary:           optional(f.Salary),
		Responsibilities: list(outline.Responsibilities),
		Requirements:     list(outline.Requirements),
		Preferred:        list(outline.Preferred),
		HiringProcess:    list(outline.Process),
		Benefits:         list(outline.Benefits),
		Skills:           list(outline.Skills),
		Body:             outline.Join(j.lines),
		Status:           InProgress,
		Corrected:        []string{},
		Warnings:         []string{},
		Created:          now,
		Updated:          now,
	}
	asked := slices.Concat(p.Requirements, p.Preferred, p.Responsibilities)
	if len(asked) == 0 {
		p.Warnings = append(p.Warnings, "no duties or requirements were found under a heading: they are only in the body")
		asked = []string{p.Body}
	}
	if len(p.Skills) == 0 {
		p.Skills = append(p.Skills, outline.NamedSkills(strings.Join(asked, "\n"))...)
	}
	switch deadline := readDeadline(f.Deadline, outline.Korean(j.lines), zone, now); deadline.State {
	case model.Set:
		p.Deadline = &deadline.Text
	case model.Invalid:
		p.Warnings = append(p.Warnings, fmt.Sprintf("the deadline %q is not one clear date", f.Deadline))
	}
	return p
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
