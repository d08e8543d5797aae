package tree

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

func TestRarePagesGoToTheFullParser(t *testing.T) {
	for _, page := range []string{
		`<b>bold<p>moved</b>plain`,
		`<table>stray<tr><td>cell</table>`,
		`<svg><foreignObject><p>in</p></foreignObject></svg>`,
		`<math><mi>x</mi></math>`,
		`<frameset><frame src=a></frameset>`,
		"<p>a\x00b",
		`<p>cut<a href="x`,
	} {
		if build(page, new(Blocks)) != nil {
			t.Errorf("%q took the fast path", page)
		}
		got, err := Parse(page)
		if err != nil {
			t.Fatalf("%q: %v", page, err)
		}
		want, _ := html.Parse(strings.NewReader(page))
		if where := difference(got, want); where != "" {
			t.Errorf("%q: %s", page, where)
		}
	}
}

func numbered(format string, count int) string {
	var page strings.Builder
	for i := range count {
		fmt.Fprintf(&page, format, i)
	}
	return page.String()
}

func TestPagesThatWouldHurtAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		page string
		want error
	}{
		"nested blocks":          {strings.Repeat("<div>", 100_000), ErrTooDeep},
		"formatting left open":   {"<p>" + numbered("<b id=%d>", 400) + strings.Repeat("<p>x", 10_000), ErrTangled},
		"behind a stray cell":    {"<p>" + numbered("<b id=%d>", 400) + "<td>" + strings.Repeat("<p>x", 10_000), ErrTangled},
		"a link left open":       {"<p><a" + numbered(" a%d", 2000) + ">" + strings.Repeat("<p>x", 10_000), ErrTangled},
		"a body for every value": {numbered("<body a%d>", 20_000), ErrTangled},
		"end tags deep inside":   {"<math/>" + strings.Repeat("<span>", 500) + strings.Repeat("</div>", 200_000), ErrTangled},
		"tiny elements":          {"<math/>" + strings.Repeat("<br>", MaxElements), ErrTooLarge},
	} {
		if _, err := Parse(c.page); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestTheDepthLimitIsTheFullParsers(t *testing.T) {
	for depth := MaxDepth - 5; depth <= MaxDepth; depth++ {
		page := strings.Repeat("<div>", depth)
		_, want := html.Parse(strings.NewReader(page))
		if _, got := Parse(page); (got == nil) != (want == nil) {
			t.Errorf("at depth %d: got %v, want %v", depth, got, want)
		}
	}
}

func TestASloppyOldTableIsNotTangled(t *testing.T) {
	page := "<table>stray" + numbered(`<tr><td><font color="#%d"><b>a<p>b<td><a href=x>c`, 20_000) + "</table>"
	if err := checkCost(page); err != nil {
		t.Error(err)
	}
}
