package infer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// filters tells items from the strays that a selector matches with them, such as a table's heading or an advertisement.
type filters struct {
	items []*node
	top   *node // the innermost element that holds them all
	// counts has each test that some item passes, with how many do. It is made when the first stray is met.
	counts map[css]int
}

func newFilters(items []*node) *filters {
	return &filters{items: sample(items, 5*sampleSize), top: holder(items)}
}

// testsPassed returns tests that hold for an element, each as it would follow a selector.
func testsPassed(n *node) map[css]bool {
	tests := map[css]bool{}
	for _, class := range n.classes {
		if isIdentifier(class) {
			tests[css{"." + class, n.doc.risk(class)}] = true
		}
	}
	if id := n.attr("id"); isIdentifier(id) {
		tests[css{"#" + id, nameRisk(id)}] = true
	}
	if n.nth == 1 {
		tests[css{":first-child", riskVarying}] = true
	}
	if n.nth == len(n.up.children) {
		tests[css{":last-child", riskVarying}] = true
	}
	for _, inner := range n.leading()[1:] {
		if inner.link == inner && inner.DataAtom == atom.A {
			tests[css{":has(a)", riskMeaningful}] = true
		}
		for _, d := range inner.descriptions() {
			// What every item has today, such as a picture, tomorrow's may lack. Its title it will have.
			if inner.link == nil && !inner.isHeading() {
				d.risk += riskTag
			}
			tests[css{":has(" + d.text + ")", d.risk + 1}] = true
		}
		if inner.up != n {
			tests[css{":has(" + inner.up.tag().text + " > " + inner.tag().text + ")", riskPosition + 2}] = true
		}
	}
	return tests
}

// narrow adds to a selector up to three tests that all the items pass, and returns how many strays pass them too.
func (f *filters) narrow(base css, strays []*node) (css, int) {
	const mostTests = 3
	// Another list is told from this one by where it is. What its items happen to hold today is no guide.
	if len(strays) == 0 || slices.ContainsFunc(strays, func(n *node) bool { return !f.top.holds(n) && n.links > 0 }) {
		return base, len(strays)
	}
	if f.counts == nil {
		f.counts = map[css]int{}
		for _, item := range f.items {
			for test := range testsPassed(item) {
				f.counts[test]++
			}
		}
	}
	var left []map[css]bool
	for _, stray := range sample(strays, 5*sampleSize) {
		left = append(left, testsPassed(stray))
	}
	for range mostTests {
		// A test that all the items pass drops the strays that fail it, and one that none does drops those that pass.
		dropped := map[css]int{}
		for _, passed := range left {
			for test := range passed {
				// To leave out whatever holds some element would silently drop the first item that gains one.
				if f.counts[test] > 0 || !strings.HasPrefix(test.text, ":has") {
					dropped[test]++
				}
			}
		}
		for test, count := range f.counts {
			if dropped[test] = len(left) - dropped[test]; count < len(f.items) || dropped[test] == 0 {
				delete(dropped, test)
			}
		}
		if len(dropped) == 0 {
			break
		}
		risk := func(test css) int {
			if f.counts[test] == 0 {
				return test.risk + riskTag // the next stray may be another
			}
			return test.risk
		}
		test := slices.MinFunc(slices.Collect(maps.Keys(dropped)), func(a, b css) int {
			return cmp.Or(dropped[b]-dropped[a], risk(a)-risk(b), cmp.Compare(a.text, b.text))
		})
		wanted := f.counts[test] > 0
		left = slices.DeleteFunc(left, func(passed map[css]bool) bool { return passed[test] != wanted })
		if test.risk = risk(test) + riskTag; !wanted {
			test.text = ":not(" + test.text + ")"
		}
		if base = base.then("", test); len(left) == 0 {
			break
		}
	}
	return base, len(left)
}
