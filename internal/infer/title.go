package infer

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"
)

const (
	shortText    = 60  // the widest date or price, with its label
	longestTitle = 300 // wider text is never a title
)

// listItem is an item, with the elements that name it.
type listItem struct {
	item, title *node
	link        *node // nil in a list without links
}

// titleOf returns the text that an element offers as a title, and the attribute that has it, if one does.
func titleOf(n *node) (text, attr string) {
	switch {
	case n.DataAtom == atom.Img:
		attr = "alt"
	case n.width == 0 && n.link == n:
		attr = "title"
	case n.width > longestTitle:
		return "", ""
	default:
		return n.text(), ""
	}
	return strings.Join(strings.Fields(n.attr(attr)), " "), attr
}

// lengthFit is 1 for a width that titles usually have, and less for what is more like a label or a paragraph.
func lengthFit(w int) float64 {
	const label, title, paragraph = 3, 24, 110
	if w > paragraph {
		return float64(paragraph*paragraph) / float64(w*w)
	}
	return max(0.05, min(1, float64(w-label)/(title-label)))
}

// titleScore says how much a cell looks like its item's title.
func titleScore(at cell) (string, float64) {
	n := at.node
	if n.innermost() != n || n.width == 0 && n.link == nil {
		return "", 0
	}
	text, attr := titleOf(n)
	if !strings.ContainsFunc(text, unicode.IsLetter) || attr != "" && pictureEnding().MatchString(text) {
		return "", 0
	}
	score := 0.25 + 0.75*lengthFit(width(text))
	if n.width > 110 {
		score = lengthFit(n.width)
	}
	if attr != "" {
		return text, score * 0.6
	}
	var roles role
	heading := false
	for up, steps := n, 0; steps < 4; up, steps = up.up, steps+1 {
		if up.width < 2*n.width+10 {
			roles, heading = roles|up.roles, heading || up.isHeading()
		}
		if up == at.item {
			break
		}
	}
	outer := n.wrappers(at.item)
	for _, factor := range []struct {
		when bool
		by   float64
	}{
		{heading, 2},
		{roles&titleRole != 0, 1.6},
		{n.link != nil, 2.5},
		{n.link == nil && n.links > 0, 0.7},
		{(roles&^at.item.roles)&(bylineRole|summaryRole|dateRole|priceRole) != 0 && !heading, 0.5},
		{slices.Contains(at.item.captionsInside(), text), 1.5},
		{n.link != nil && leadsToByline(n.link), 0.4},
		{n.ownWidth == 0, 0.5}, // several things side by side
		{n.link != n && n.ownWidth > 0 && n.ownWidth < n.width/3, 0.6},
		{isFragment(outer[len(outer)-1], at.item), 0.4},
		{n.region&^at.item.region&hidden != 0, 0.3},
		{mostlyFigures(n), 0.2},
		{roles&^at.item.roles&codeRole != 0, 0.3},
		{strings.HasPrefix(text, "http") || strings.HasPrefix(text, "www."), 0.3},
	} {
		if factor.when {
			score *= factor.by
		}
	}
	return text, score
}

// badgePattern returns a regex that takes off the titles what comes and goes, such as "New" or a count of comments, or "".
// Only an element of its own shows that such a text is no part of the title.
func badgePattern(items []listItem) string {
	const count = `\[\d+\]`
	badge, counted := regexp.MustCompile(`(?i)^(new|new listing|hot|sale|sold out|새 ?글|품절)$`), regexp.MustCompile("^"+count+"$")
	var before, after []string
	for _, e := range items {
		for _, child := range e.title.children {
			text := child.text()
			pattern := regexp.QuoteMeta(text)
			if counted.MatchString(text) {
				pattern = count
			} else if !badge.MatchString(text) {
				continue
			}
			// A word as short as "New" may start a title in its own right.
			switch {
			case child.leftOut || e.title.ownWidth == 0:
			case strings.HasPrefix(e.title.text(), text) && len(text) > len("Sale"):
				before = append(before, pattern)
			case strings.HasSuffix(e.title.text(), text):
				after = append(after, pattern)
			}
		}
	}
	if before == nil && after == nil {
		return ""
	}
	anyOf := func(patterns []string) string {
		if slices.Sort(patterns); len(patterns) == 0 {
			return ""
		}
		return `(?:\s*(?:` + strings.Join(slices.Compact(patterns), "|") + `))*`
	}
	return "^" + anyOf(before) + "(.+?)" + anyOf(after) + "$"
}

// captionsInside returns the first texts that stand for an item's pictures. They often repeat its title.
func (n *node) captionsInside() []string {
	const most = 6
	if n.captions == nil {
		n.captions = []string{}
		for _, inner := range n.leading() {
			if alt := inner.attr("alt"); alt != "" && len(n.captions) < most && (inner.link == nil || !leadsToByline(inner.link)) {
				n.captions = append(n.captions, strings.TrimSpace(alt))
			}
		}
	}
	return n.captions
}

// leadsToByline reports whether a link is to a person's page or a tag's, as /users/kim and /tag?id=3 are.
func leadsToByline(link *node) bool {
	path, _, _ := strings.Cut(link.attr("href"), "?")
	parts := strings.Split(strings.Trim(path, "/"), "/")
	return slices.ContainsFunc(parts[max(0, len(parts)-2):], func(part string) bool {
		switch strings.TrimSuffix(strings.TrimSuffix(part, ".php"), "s") {
		case "user", "member", "memberlist", "profile", "author", "tag", "tagged":
			return true
		default:
			return false
		}
	})
}

// isFragment reports whether n is a few words within a longer run of text.
func isFragment(n, item *node) bool { return n != item && n.up.ownWidth > n.width }

func mostlyFigures(n *node) bool {
	return n.width < 24 && hasDigit(n.text()) && (looksLikeDate(n) || looksLikePrice(n))
}

// listItems picks each item's title and link. It leaves out items that have none, such as a table's heading or an advertisement.
func listItems(items []*node, aligned *alignment) []listItem {
	titles := aligned.best(func(c *column) float64 {
		score := c.sum(titleScore)
		if score > 0 && c.labelled() {
			score *= 0.3
		}
		return score
	})
	if titles == nil {
		return nil
	}
	uses := map[string]int{} // by how many items a link's target is shared
	for _, c := range aligned.columns {
		for _, at := range c.cells {
			if at.node.link == at.node {
				uses[at.node.href()]++
			}
		}
	}
	var regular []listItem
	usual := 0.0
	for _, at := range titles.cells {
		_, score := titleScore(at)
		usual += score / float64(len(titles.cells))
		if link := linkFor(at, uses); link != nil {
			regular = append(regular, listItem{at.item, at.node, link})
		}
	}
	linked := 2*len(regular) >= len(titles.cells)
	shape, _ := commonest(regular, listItem.shape)

	var found []listItem
	for _, item := range items {
		e := listItem{item: item, title: aligned.find(item, titles)}
		if e.title != nil && linked {
			e.link = linkFor(cell{item, e.title}, uses)
		}
		if linked && e.link == nil {
			e = variant(item, shape, usual/2, uses)
		}
		if e.title != nil {
			found = append(found, e)
		}
	}
	return found
}

// withoutPromotions leaves out the tiles that a shop puts among its goods: they have no price, and lead to another part of the site.
func withoutPromotions(all []listItem) []listItem {
	section := func(e listItem) string {
		u, err := url.Parse(e.link.url())
		if err != nil {
			return ""
		}
		first, _, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
		return first
	}
	unpriced := func(e listItem) bool { return !slices.ContainsFunc(e.item.leading(), looksLikePrice) }
	goods := slices.DeleteFunc(slices.Clone(all), unpriced)
	if len(goods) == 0 || goods[0].link == nil || 10*len(goods) < 8*len(all) {
		return all
	}
	usual, count := commonest(goods, section)
	return slices.DeleteFunc(all, func(e listItem) bool { return count == len(goods) && unpriced(e) && section(e) != usual })
}

// variant finds the title of an item that is built otherwise than the rest, such as a pinned notice.
func variant(item *node, shape string, least float64, uses map[string]int) listItem {
	var best listItem
	for _, n := range item.leading() {
		if _, score := titleScore(cell{item, n}); score > least {
			if e := (listItem{item, n, linkFor(cell{item, n}, uses)}); e.link != nil && e.shape() == shape {
				best, least = e, score
			}
		}
	}
	return best
}

// linkFor returns the link that goes with a title: its own, or else the one that the item repeats most and others lack.
func linkFor(title cell, uses map[string]int) *node {
	if link := title.node.link; link != nil && title.item.holds(link) {
		return link
	}
	var links []*node
	for _, n := range title.item.leading() {
		if n.link == n {
			links = append(links, n)
		}
	}
	var own []*node
	for _, same := range splitBy(links, (*node).href) {
		better := len(own) == 0 || !same[0].scripted() && (own[0].scripted() || len(same) > len(own))
		if uses[same[0].href()] <= 2*len(same) && same[0].roles&bylineRole == 0 && better {
			own = same
		}
	}
	if len(own) == 0 {
		return nil
	}
	return own[0]
}

func (e listItem) shape() string { return e.link.shape() }

// shape is what the links of one list have in common: the host, the depth of the path and the names in the query.
func (n *node) shape() string {
	if n.scripted() {
		return n.handler.attribute
	}
	u, err := url.Parse(n.url())
	if err != nil {
		return ""
	}
	var names []string
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		name, _, _ := strings.Cut(pair, "=")
		names = append(names, name)
	}
	slices.Sort(names)
	return u.Host + strings.Repeat("/", strings.Count(strings.TrimSuffix(u.Path, "/"), "/")) + strings.Join(names, "&")
}
