package markdown

import (
	"hash/fnv"
	"slices"
	"strings"
)

// RepeatedSample is how many of a site's pages FindRepeated should be given.
const RepeatedSample = 12

// Repeated is the blocks that most pages of a site have before or after their own text, as sorted hashes.
// It is kept with the site, so that a page reads the same whichever pages are read with it.
type Repeated []uint64

// FindRepeated compares pages of one site. Fewer than five show nothing.
func FindRepeated(pages []string) Repeated {
	const fewest, mostBlocks = 5, 500
	pages = slices.Compact(slices.Sorted(slices.Values(pages)))
	if len(pages) < fewest {
		return nil
	}
	counts := map[uint64]int{}
	for _, page := range pages {
		var hashes []uint64
		for _, b := range blocksOf(page) {
			hashes = append(hashes, b.hash)
		}
		slices.Sort(hashes)
		for _, hash := range slices.Compact(hashes) {
			counts[hash]++
		}
	}
	var repeated Repeated
	for hash, count := range counts {
		if count*4 >= len(pages)*3 {
			repeated = append(repeated, hash)
		}
	}
	slices.Sort(repeated)
	return repeated[:min(len(repeated), mostBlocks)]
}

// Trim takes the repeated blocks off both ends of a page. Those within its own text stay, such as the
// heading "Parameters" of every page in a reference. A page that has nothing of its own stays whole.
func (r Repeated) Trim(page string) string {
	if len(r) == 0 {
		return page
	}
	blocks := blocksOf(page)
	first, last := -1, -1 // of its own text
	for i, b := range blocks {
		if !r.has(b) && b.substantial() {
			if last = i; first < 0 {
				first = i
			}
		}
	}
	if first < 0 {
		return page
	}
	var kept []string
	for i, b := range blocks {
		// A heading stays with what it heads, and the words that open a section stay with it.
		heads := b.isHeading() && i+1 < len(blocks) && !r.has(blocks[i+1]) && (i > last || !blocks[i+1].isHeading())
		if first <= i && i <= last || !r.has(b) || heads || i == last+1 && blocks[last].isHeading() {
			kept = append(kept, b.text)
		}
	}
	return strings.Join(kept, "\n\n")
}

func (r Repeated) has(b textBlock) bool {
	_, found := slices.BinarySearch(r, b.hash)
	return found
}

// textBlock is what stands between blank lines, with the lines that are indented under it.
type textBlock struct {
	text string
	hash uint64
}

func (b textBlock) isHeading() bool { return strings.HasPrefix(b.text, "#") }

// substantial tells a page's text from its breadcrumbs and dates, which differ on every page too.
func (b textBlock) substantial() bool {
	const shortest = 80
	size := 0
	for part := range strings.SplitSeq(b.text, "](") {
		_, after, closed := strings.Cut(part, ")")
		if !closed || size == 0 {
			after = part
		}
		size += len(after) + 1
	}
	return b.isHeading() || strings.HasPrefix(b.text, "```") || size > shortest
}

func blocksOf(page string) []textBlock {
	var blocks []textBlock
	add := func(text string) {
		hash := fnv.New64a()
		hash.Write([]byte(text))
		blocks = append(blocks, textBlock{text, hash.Sum64()})
	}
	start, at, fence, blank := 0, 0, "", false
	for line := range strings.Lines(page) {
		if blank && fence == "" && line[0] != ' ' && line[0] != '\n' && at > start+1 {
			add(page[start : at-2])
			start = at
		}
		ticks := line[:len(line)-len(strings.TrimLeft(line, "`"))]
		switch rest := strings.TrimSpace(line[len(ticks):]); {
		case fence == "" && len(ticks) >= 3 && !strings.Contains(rest, "`"):
			fence = ticks
		case ticks == fence && rest == "":
			fence = ""
		}
		blank, at = line == "\n", at+len(line)
	}
	add(page[start:])
	return blocks
}
