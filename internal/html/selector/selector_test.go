package selector

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

func parsed(tb testing.TB, page string) *html.Node {
	tb.Helper()
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		tb.Fatal(err)
	}
	return root
}

func compile(t *testing.T, text string) *Selector {
	t.Helper()
	s, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

const rows = `<dl id=list><dt id=before></dt><dd id=item class="md:wide"><a id=mail href="mailto:a@b"></a><p id=p><a id=inner title="x, y > z"></a></p></dd><dt id=after></dt></dl>`

func TestMatchesInsideAnItem(t *testing.T) {
	item := compile(t, "#item").All(parsed(t, rows))[0]
	for text, want := range map[string]string{
		".":                         "item",
		"@ID":                       "item@id",
		"dd":                        "item",
		"dt":                        "",
		"A":                         "mail inner",
		"dl a@href":                 "mail inner@href",
		"> a":                       "mail",
		":scope > p a":              "inner",
		"p, a":                      "mail p inner",
		`.md\:wide`:                 "item",
		`a[href$="a@b"]`:            "mail",
		`[title="x, y > z"] @title`: "inner@title",
		"p:has(a)":                  "p",
		"//a":                       "mail inner",
		"//dt":                      "",
		"/dd/a/@href":               "mail@href",
		"(//a)[2]":                  "inner",
		"./following-sibling::dt":   "after",
		"../dt[1]":                  "before",
	} {
		s := compile(t, text)
		var ids []string
		for _, n := range s.All(item) {
			ids = append(ids, n.Attr[slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "id" })].Val)
		}
		if got := strings.TrimSuffix(strings.Join(ids, " ")+"@"+s.Attr(), "@"); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestMistakesAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		" ":               "empty",
		"a,":              "empty",
		"a >":             "nothing follows",
		"+ dd":            "following-sibling",
		"a::text":         "leave out the ::",
		"li:nth-child(x)": "not a position",
		"a:not(b":         "do not pair",
		"a[href":          "not a valid CSS",
		"//a[":            "not valid XPath",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	for path, want := range map[string]string{"": "@this", "$.a": "JSONPath", "a[0].b": "items.0", "a.#(b==1": "closing )"} {
		if err := CheckJSON(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", path, err, want)
		}
	}
	for _, path := range []string{"@this", `a.#(b=="(")#.c`, "a.[b,c]", `a\[0]`, "{a,b}"} {
		if err := CheckJSON(path); err != nil {
			t.Error(err)
		}
	}
}

func TestCSSMatchesWhatCascadiaDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	matches := 0
	for range 3000 {
		var page strings.Builder
		for range 40 {
			page.WriteString(pick("<div>", "<div class=a>", "<span>", "<span class=a>", "<br>", "</div>", "</div>", "</span>", "text"))
		}
		text := "body"
		for range 1 + random.IntN(3) {
			text += pick(" ", " ", ">", " + ", " ~ ", ", body ") + pick("div", "span", "br", "*") +
				pick("", "", ".a", ":first-child", ":last-of-type", ":only-child", ":nth-child(2n+1)", ":nth-last-child(-n + 2)", ":nth-of-type(2)", ":not(.a, :last-child)", ":empty")
		}
		root := parsed(t, page.String())
		got, want := compile(t, text).All(root), cascadia.MustCompile(text).MatchAll(root)
		if !slices.Equal(got, want) {
			t.Fatalf("%s on %s: got %d matches, want %d", text, &page, len(got), len(want))
		}
		matches += len(got)
	}
	if matches < 1000 {
		t.Errorf("only %d matches, so the comparison says little", matches)
	}
}

func TestStepsGrowInLineWithTheList(t *testing.T) {
	const count = 5000
	root := parsed(t, "<ul>"+strings.Repeat("<li>", count))
	for text, want := range map[string]int{"li:nth-last-child(odd)": count / 2, "h1 ~ li": 0, "li ~ li ~ li": count - 2} {
		search := NewSearch(10 * count)
		if got := len(slices.Collect(search.Matches(compile(t, text), root))); got != want || search.Err() != nil {
			t.Errorf("%s: got %d, %v", text, got, search.Err())
		}
	}
	search := NewSearch(10 * count)
	if got := slices.Collect(search.Matches(compile(t, "//li[count(preceding-sibling::li) > 1]"), root)); got != nil || !errors.Is(search.Err(), ErrTooCostly) {
		t.Errorf("got %d, %v", len(got), search.Err())
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`dl > dd:not(.a, [b="c"]):nth-child(2n+1) ~ dt@id`, `.md\:wide a:has(b)`, `//a[contains(@href, "b")]/@id`, `a.#(b=="c").d`} {
		f.Add(seed)
	}
	root := parsed(f, rows)
	f.Fuzz(func(t *testing.T, text string) {
		_ = CheckJSON(text) // it must not panic
		s, err := Parse(text)
		if err != nil {
			return
		}
		for n := range NewSearch(100_000).Matches(s, root) {
			if n == nil {
				t.Fatal("a match is nil")
			}
		}
	})
}

func TestATimedSearchEndsWithItsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		search := NewTimedSearch(allSteps)
		if !search.Spend(2 * stepsPerLook) {
			t.Fatal("the search ended at once")
		}
		time.Sleep(MaxTime + time.Second)
		if search.Spend(2*stepsPerLook) || !errors.Is(search.Err(), ErrTooCostly) {
			t.Errorf("past its time: got %v", search.Err())
		}
	})
}
