// Package body finds a job posting's text on a page: in Next.js data, in schema.org markup, or in the DOM. It is pure.
package body

import (
	"slices"
	"strings"

	"sujip/internal/html/dom"
	"sujip/internal/posting/outline"
)

// Method names where a body came from.
type Method string

// The methods. Those of a page are tried in this order.
const (
	NextData  Method = "next_data"
	JSONLD    Method = "json_ld"
	Microdata Method = "microdata"
	DOM       Method = "dom"
	Paste     Method = "paste"
)

// Body is the text of what may be a posting, and what its page says about it.
type Body struct {
	Method Method
	Lines  []outline.Line
	Facts  outline.Facts
	// Chars is the length of the posting's own text.
	Chars int
	// Declared is set when structured data says that this is a posting.
	Declared bool
	// Hints counts the signs of a posting that are not in its text.
	Hints int
	// Parts is set when structured data holds several postings and none is the page's own.
	Parts []outline.Part
	// OtherPage is set when the page has plenty of text and is plainly something else, such as a list of links.
	OtherPage bool
	// TooLarge is set, with no lines, when the page has too much text to be read at all.
	TooLarge bool
	// Scripted is set when the page has scripts, which might add to it in a browser.
	Scripted bool
	// Pictured is set when an image stands where the posting's text would.
	Pictured bool
	// Frames may hold the posting, the likeliest first. Only a DOM body has them.
	Frames []Frame
}

// Evidence weighs the body by the rules.
func (b *Body) Evidence() outline.Evidence { return outline.Weigh(b.Facts.Title, b.Lines) }

// IsPosting judges the body by the rules.
func (b *Body) IsPosting() bool { return b.Declared || !b.OtherPage && b.Evidence().IsPosting(b.Hints) }

// IsPlain reports whether the body is so plainly a posting that its length does not matter.
func (b *Body) IsPlain() bool { return !b.OtherPage && b.Evidence().IsPlain() }

// Read returns the first body that has minChars of text, or else whatever the DOM has.
// Short structured data that is plainly a posting is still better than a DOM that is not.
func Read(doc *dom.Document, minChars int) *Body {
	p := newPage(doc)
	next := p.nextData()
	var known outline.Facts // from structured data that is too short to be the body
	var short *Body
	listed := 0
	for _, source := range []struct {
		method Method
		roots  func() []*node
	}{
		{NextData, func() []*node { return next }},
		{JSONLD, func() []*node { return p.jsonLD(next) }},
		{Microdata, p.microdata},
	} {
		jobs := findJobs(source.roots(), source.method)
		if len(jobs) > 1 {
			if own := slices.IndexFunc(jobs, p.isAbout); own >= 0 && !slices.ContainsFunc(jobs[own+1:], p.isAbout) {
				jobs = jobs[own : own+1]
			}
		}
		var long []*Body
		for _, job := range jobs {
			if b := job.body(source.method); b.Chars >= minChars && (b.Declared || b.IsPosting()) {
				long = append(long, b)
			}
		}
		switch {
		case len(long) > 1:
			return several(long)
		case len(long) == 1 && (len(jobs) <= 2 || !outline.NamesOtherPage(p.headTitle())):
			return p.complete(long[0], known)
		case len(jobs) == 1 && jobs[0].declared && (source.method != NextData || p.isAbout(jobs[0])):
			known = known.Or(jobs[0].facts)
			if b := jobs[0].body(source.method); short == nil && b.IsPlain() {
				short = b
			}
		}
		listed = max(listed, len(jobs))
	}
	b := p.domBody(known, minChars)
	if known.Title != "" {
		b.Hints += 3
	}
	if short != nil && len(b.Frames) == 0 && !b.IsPlain() && (b.Chars < minChars || !b.IsPosting()) {
		return p.complete(short, known)
	}
	if listed > 4 && b.Evidence().Core < 2 && !outline.HasRole(b.Facts.Title) {
		b.OtherPage = true
	}
	return b
}

// complete fills in from the rest of the page what a structured body lacks.
func (p *page) complete(b *Body, known outline.Facts) *Body {
	b.Facts = b.Facts.Or(known)
	if b.Method == NextData {
		if jobs := findJobs(p.jsonLD(nil), JSONLD); len(jobs) == 1 && outline.Fold(jobs[0].facts.Title) == outline.Fold(b.Facts.Title) {
			b.Facts = b.Facts.Or(jobs[0].facts)
		}
	}
	if b.Facts.Title == "" || b.Facts.Company == "" {
		shown := p.domBody(b.Facts, 0).Facts
		b.Facts = b.Facts.Or(outline.Facts{Title: shown.Title, Company: shown.Company})
	}
	return b
}

func several(bodies []*Body) *Body {
	all := &Body{Method: bodies[0].Method, Declared: true}
	for _, b := range bodies {
		lines := b.Lines
		if b.Facts.Title != "" {
			lines = lines[2:] // the title and its label
		}
		part := outline.NewPart(outline.PastedTitle(b.Lines, b.Facts.Title), lines)
		all.Parts = append(all.Parts, part)
		all.Lines = append(all.Lines, part...)
		all.Chars = max(all.Chars, b.Chars)
	}
	return all
}

// isAbout reports whether the job is the page's own, and not one that it recommends.
func (p *page) isAbout(j *job) bool {
	if j.url != "" && p.doc.Base != nil {
		if u, err := p.doc.Base.Parse(j.url); err == nil && u.Fragment == "" && u.RequestURI() == p.doc.Base.RequestURI() {
			return true
		}
	}
	title := outline.Fold(j.facts.Title)
	if title == "" {
		return false
	}
	if len(p.h1) == 1 && outline.HasRole(p.h1[0]) {
		return outline.Fold(p.h1[0]) == title
	}
	return slices.ContainsFunc(p.titles, func(text string) bool { return strings.Contains(outline.Fold(text), title) }) ||
		len(p.h1) == 1 && outline.Fold(p.h1[0]) == title
}

// FromText returns the body of pasted text.
func FromText(text string) *Body {
	lines := outline.Lines(text)
	title := outline.PastedTitle(lines, outline.Read(lines).Title)
	// Someone chose this text, which is itself a sign.
	return &Body{Method: Paste, Lines: lines, Chars: outline.Chars(lines), Facts: outline.Facts{Title: title}, Hints: 2}
}

// InFrame returns the body of a frame as part of the page that holds it, which usually has the title.
func (b *Body) InFrame(outer *Body) *Body {
	merged := *b
	if b.Method != DOM {
		merged.Facts = b.Facts.Or(outer.Facts)
		return &merged
	}
	merged.Facts = outer.Facts.Or(b.Facts)
	if !outline.HasRole(outer.Facts.Title) && (outline.HasRole(b.Facts.Title) || outline.NamesOtherPage(outer.Facts.Title) && b.Facts.Title != "") {
		merged.Facts.Title = b.Facts.Title
	}
	merged.Lines = titled(merged.Facts.Title, b.Lines)
	merged.Hints = max(b.Hints, outer.Hints)
	return &merged
}

// titled returns lines that have the title, at their start if it was missing.
func titled(title string, lines []outline.Line) []outline.Line {
	if title == "" || slices.ContainsFunc(lines, func(line outline.Line) bool { return line.Text == title }) {
		return lines
	}
	return append([]outline.Line{{Text: title, Rank: 1}}, lines...)
}
