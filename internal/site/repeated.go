package site

import (
	"slices"

	"sujip/internal/html/markdown"
)

// Sample is how many of a crawl's first pages show what the site repeats.
const Sample = markdown.RepeatedSample

// Learn finds what the site repeats in a crawl's first pages, of which so many are new or have changed. Once it is known, it
// is only looked for again when most of them have changed, as after a new footer. An unchanged page so keeps its Markdown.
func (p *Progress) Learn(pages []string, changed int) {
	const fewestPages, mostBlocks = 5, 2000
	if p.Learned && 4*changed < 3*len(pages) {
		return
	}
	found := markdown.FindRepeated(pages)
	if p.Learned && len(p.Repeated)+len(found) <= mostBlocks {
		// Pages that have not changed may still have the old footer.
		found = slices.Compact(slices.Sorted(slices.Values(append(found, p.Repeated...))))
	}
	p.Repeated, p.Learned = found, p.Learned || len(pages) >= fewestPages
}
