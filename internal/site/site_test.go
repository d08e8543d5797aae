package site

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sujip/internal/model"
)

func TestSpellingsOfOnePageShareAnIdentity(t *testing.T) {
	scope, owners := NewScope("https://www.docs.example/", "/", Rules{DropParams: []string{"from"}}), map[string]int{}
	for page, spellings := range [][]string{
		{"", "/", "/index.html", "/#top", "/?", "/?utm_source=x&fbclid=1", ":443/"},
		{"/a", "/a/", "/a/index.htm", "//a", "/%61", "/a;jsessionid=AB12", "/a?PHPSESSID=1&from=menu", "/a?sid=" + strings.Repeat("f0", 16)},
		{"/A"}, {"/a.html"}, {"/a?sid=101"}, {"/a%3Fsid=101"}, {":8443/a"},
		{"/a?x=1&y=%20", "/a/?y=+&x=1", "/a/index.php?x=1&&y=%20&utm_medium=mail"},
		{"/안내", "/%EC%95%88%EB%82%B4", "/%ec%95%88%eb%82%b4/"},
		{"/a?q=%BE%C8", "/a?q=%be%c8"}, {"/a?q=%BE%C9"},
	} {
		for _, spelling := range spellings {
			identity := Identity(scope.Clean("https://Docs.example" + spelling))
			if owner, taken := owners[identity]; taken != (spelling != spellings[0]) || taken && owner != page {
				t.Errorf("%q has the identity %q", spelling, identity)
			}
			owners[identity] = page
		}
	}
	// Stored rows are found by this text.
	if got := Identity("http://www.docs.example:80/a/index.html?z=1&b=%ec%95%88"); got != "docs.example/a?b=%EC%95%88&z=1" {
		t.Errorf("the identity has changed to %q", got)
	}
}

func TestTheFolderOfAStartURL(t *testing.T) {
	for _, c := range [][4]string{
		{"", "/", "", "/"},
		{"/docs", "/docs/", "", "/docs/"},
		{"/docs/", "/docs", "", "/docs/"},
		{"/docs/index.html", "/docs/index.html", "", "/docs/"},
		{"/docs/intro", "/docs/intro", "/docs/intro/more", "/docs/"},
		{"/docs", "/docs", "/docs/intro", "/docs/"},
		{"/welcome", "/welcome", "/docs/intro", "/"},
		{"/", "/en/latest/", "/en/latest/intro", "/en/latest/"},
		{"/docs/", "/docs/intro/", "/docs/install/", "/docs/"},
	} {
		const origin = "https://docs.example"
		if got := Folder(origin+c[0], origin+c[1], []string{origin + c[2]}); got != c[3] {
			t.Errorf("%q: got %q", c, got)
		}
	}
}

func TestWhichLinksAreFollowed(t *testing.T) {
	for _, c := range []struct {
		rules   Rules
		yes, no string
	}{
		{Rules{}, "/docs /docs/a /docs/chart.js /docs/v1.2 /docs/configure-logout-urls /docs/design-outline /docs/a.pdf/ http://www.docs.example/docs/a",
			"/ /docs-old/ /docs/../blog /docs/%2e%2e/blog /docs/a.PDF /docs/a.tar.gz?v=1 /docs/logout /docs/sign_out/ /docs/memberLogout.do /docs/?act=dispMemberLogout " +
				"https://docs.example:8443/docs/ https://api.docs.example/docs/ ftp://docs.example/docs/ /docs/" + strings.Repeat("a", maxAddress)},
		{Rules{Exclude: []string{"/docs/old/", "*/print$", "lang=ko", "/docs/안내"}}, "/docs/older /docs/print/a /docs/a?lang=en",
			"/docs/old /docs/old/a /docs/a/print /docs/a/print/ /docs/a?x=1&lang=ko /docs/%EC%95%88%EB%82%B4"},
		{Rules{Include: []string{"/blog/**", "https://api.docs.example/v*/"}}, "/blog/a/b https://api.docs.example/v2/a",
			"/docs/a /v2/a https://api.docs.example/blog/a https://other.example/blog/a /blog/a.zip"},
	} {
		scope := NewScope("https://docs.example/docs/", "/docs/", c.rules)
		for _, link := range strings.Fields(c.yes + " " + c.no) {
			whole := link
			if link[0] == '/' {
				whole = "https://docs.example" + link
			}
			if got := scope.Admit(whole); got != "" != slices.Contains(strings.Fields(c.yes), link) || strings.HasPrefix(got, "http:") {
				t.Errorf("%+v: %.60s gives %q", c.rules, link, got)
			}
		}
	}
}

func TestWhichPagesSayNothingNew(t *testing.T) {
	prose := strings.Repeat("Each page says enough about its subject to count as its main text. ", 4)
	for name, c := range map[string]struct {
		page func(n int) (address, text string)
		trap bool
	}{
		"a calendar": {func(n int) (string, string) {
			year, month := 2025+n/12, 1+n%12
			return fmt.Sprintf("h/at/%d/%02d", year, month), fmt.Sprintf("%d년 %d월\n| %d | [%d](/day/%d) |\n%s", year, month, n%7, n%28, n, prose)
		}, true},
		"filters": {func(n int) (string, string) {
			return fmt.Sprintf("h/shop?a=%d&b=%d", n%5, n/5), fmt.Sprintf("Chair %d\nTable %d\n%s", n%5, n%7, prose)
		}, true},
		"pages past the end": {func(n int) (string, string) {
			return fmt.Sprint("h/list?page=", n), fmt.Sprint("Nothing is on page ", n)
		}, true},
		"numbered pages": {func(n int) (string, string) { return fmt.Sprint("h/p/", n), fmt.Sprint("Page ", n) }, false},
		"numbered posts": {func(n int) (string, string) { return fmt.Sprint("h/view?id=", n), fmt.Sprint("Post ", n, prose) }, false},
		"daily figures": {func(n int) (string, string) {
			return fmt.Sprintf("h/rates/2025-%02d-%02d", 1+n/28%12, 1+n%28), fmt.Sprintf("USD 1,%d.50", 100+n)
		}, false},
		"pictures": {func(n int) (string, string) {
			return fmt.Sprint("h/view?id=", n), fmt.Sprintf("![](/i/%d.jpg)", 9000+n)
		}, false},
		"versions that read the same": {func(n int) (string, string) { return fmt.Sprintf("h/v%d/intro", n), prose }, false},
	} {
		traps := NewTraps()
		for n := range 300 {
			traps.Step("trail", traps.IsNew(c.page(n)))
		}
		if traps.Left("trail") != c.trap {
			t.Errorf("%s: left is %v", name, !c.trap)
		}
	}
}

func TestCopiesDifferOnlyInTheirQuery(t *testing.T) {
	var copies Copies
	for _, c := range []struct {
		address, text string
		copied        bool
	}{
		{"http://h/a", "[Top](http://h/a#top) [Next](http://h/b?id=1)", false},
		{"http://h/a?sort=1", "[Top](http://h/a?sort=1#top) [Next](http://h/b?id=1)", true},
		{"http://h/a?page=2", "[Top](http://h/a?page=2#top) [Next](http://h/b?id=2)", false},
		{"http://h/b", "Moved", false},
		{"http://h/c", "Moved", false},
	} {
		if got := copies.Add(c.address, model.Item{"url": model.Of(c.address), "markdown": model.Of(c.text)}); got != c.copied {
			t.Errorf("%s: got %v", c.address, got)
		}
	}
}

func TestWorkBehavesAsASetAndAQueueWhateverIsInTheStore(t *testing.T) {
	ctx, random, store := t.Context(), rand.New(rand.NewPCG(1, 2)), Scratch{}
	work, _ := NewWork(ctx, store, "docs", "start", "run")
	queue, added := work.Queue("links"), map[string]bool{}
	var waiting []string
	for range 500 {
		names := make([]string, 100)
		for i := range names {
			names[i] = strconv.Itoa(random.IntN(3 * heldNames))
		}
		seen, err := work.Add(ctx, names)
		for i, name := range names {
			if err != nil || seen[i] != added[name] {
				t.Fatalf("%s: seen is %v, %v", name, seen[i], err)
			}
			if added[name] = true; !seen[i] {
				waiting, err = append(waiting, name), queue.Push(ctx, Link{URL: name})
			}
		}
		links, _ := queue.Pop(ctx, random.IntN(100))
		for _, link := range links {
			if link.URL != waiting[0] {
				t.Fatalf("got %s, want %s", link.URL, waiting[0])
			}
			waiting = waiting[1:]
		}
		if held := len(queue.head) + len(queue.tail); len(work.names) >= heldNames || held > 2*heldLinks || queue.Empty() != (len(waiting) == 0) {
			t.Fatalf("%d names and %d links are held, and %d wait", len(work.names), held, len(waiting))
		}
	}
	if !work.spilled || queue.first == 0 {
		t.Error("the store was not used")
	}
}

func FuzzAddresses(f *testing.F) {
	f.Add("https://docs.example/docs/a/../b/index.html?b=%zz&utm_x=1;jsessionid=1#f", "/docs/*.html$", "![a](b) [c](d\n12x")
	f.Fuzz(func(t *testing.T, link, pattern, text string) {
		scope := NewScope("https://docs.example/docs/", "/docs/", Rules{Exclude: []string{pattern}})
		address := scope.Admit(link)
		if address != "" && !strings.HasPrefix(address, "https://docs.example/") {
			t.Errorf("%q leaves the host as %q", link, address)
		}
		traps := NewTraps()
		for range 2 + len(text)/mostLearned {
			traps.IsNew(Identity(address), text)
		}
		if traps.IsNew(Identity(address), text) || Loops("") || !Alike(text, text) {
			t.Errorf("%q is not like itself", text)
		}
	})
}
