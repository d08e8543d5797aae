package robots

import (
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestAllows(t *testing.T) {
	const all = "User-agent: *\n"
	cases := []struct{ name, file, allowed, denied string }{
		{"empty", "", "/ /a", ""},
		{"empty rule", all + "Disallow:", "/ /a", ""},
		{"the file itself", all + "Disallow: /", "/robots.txt", "/ /robots.txt.bak"},
		{"prefix", all + "Disallow: /cart", "/car /Cart /my/cart", "/cart /cart/1 /cartoon /cart?x"},
		{"longest wins", all + "Allow: /shop/open\nDisallow: /shop\nDisallow: /shop/open/till", "/shop/open", "/shop /shop/open/till"},
		{"allow wins a tie", all + "Disallow: /a\nAllow: /a", "/a", ""},
		{"stars", all + "Disallow: /*/edit*draft", "/edit/draft /a/draft/edit", "/a/edit?draft //editdraft"},
		{"anchor", all + "Disallow: /*.pdf$\nDisallow: /top$", "/a.pdf?x /top/ /a.pdfs", "/a.pdf /a.pdf.pdf /top"},
		{"literal star and dollar", all + "Disallow: /a%2Ab\nDisallow: /c$d", "/axb /c", "/a*b /a%2ab /c$d /c%24d"},
		{"escapes", all + "Disallow: /검색\nDisallow: /%7euser\nDisallow: /a%2Fb", "/a/b", "/%EA%B2%80%EC%83%89 /%ea%b2%80%ec%83%89 /~user /a%2fb"},
		{"a URL in a query", all + "Disallow: /go?to=https://a", "/go?to=http", "/go?to=https%3A%2F%2Fa.example"},
		{"our group replaces the general one", all + "Disallow: /a\n\nUser-agent: SUJIP/2.0\nDisallow: /b", "/a", "/b"},
		{"our empty group", all + "Disallow: /\nUser-agent: sujip", "/a", ""},
		{"other tokens", "User-agent: sujip-news\nUser-agent: suji\nDisallow: /", "/a", ""},
		{"groups merge", "User-agent: sujip\nDisallow: /a\nUser-agent: x\nDisallow: /b\nUser-agent: y\nUser-agent: sujip\nDisallow: /c", "/b", "/a /c"},
		{"other records end no group", "User-agent: sujip\nSitemap: /s.xml\nCrawl-delay: 1\n\nUser-agent: x\nDisallow: /a", "/b", "/a"},
		{"rules before any group", "Disallow: /a\n" + all + "Disallow: /b", "/a", "/b"},
		{"as people save it", "\ufeffUSER-AGENT : *  # all\r\n\tdisallow:/a # why\rDisallow /b", "/c", "/a /b"},
		{"a rule cut by the size limit", all + "Disallow: /\n" + strings.Repeat("#", MaxSize-36) + "\nAllow: /public\n", "", "/p /public"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			rules := Parse([]byte(c.file), "sujip")
			for want, targets := range map[bool]string{true: c.allowed, false: c.denied} {
				for _, target := range strings.Fields(targets) {
					if rules.Allows(target) != want {
						t.Errorf("Allows(%q) = %v", target, !want)
					}
				}
			}
		})
	}
}

func TestCrawlDelay(t *testing.T) {
	const none = -1
	for file, want := range map[string]time.Duration{
		"User-agent: *\nCrawl-delay: 0.25":                                    250 * time.Millisecond,
		"User-agent: *\nCrawl-delay: 0":                                       0,
		"User-agent: *\nCrawl-delay: 1e30":                                    365 * 24 * time.Hour,
		"User-agent: *\nCrawl-delay: soon\nCrawl-delay: -1\nCrawl-delay: NaN": none,
		"User-agent: *\nCrawl-delay: 1\nUser-agent: x\nCrawl-delay: 60":       time.Second,
		"User-agent: x\nCrawl-delay: 60\nUser-agent: *\nDisallow: /a":         none,
		"User-agent: *\nCrawl-delay: 9\nUser-agent: sujip\nCrawl-delay: 2":    2 * time.Second,
	} {
		got := time.Duration(none)
		if delay := Parse([]byte(file), "sujip").CrawlDelay; delay != nil {
			got = *delay
		}
		if got != want {
			t.Errorf("%q: got %v, want %v", file, got, want)
		}
	}
}

// FuzzRules checks that no file makes the parser panic, and the matcher against a regular expression.
func FuzzRules(f *testing.F) {
	f.Add("User-agent: *\nDisallow: /a", "/a*b$", "/a/b")
	f.Add("\ufeffuser-agent:sujip\rcrawl-delay:1", "/*%2f*?%", "/검색%2F?%")
	f.Fuzz(func(t *testing.T, file, pattern, target string) {
		Parse([]byte(file), "sujip").Allows(target)

		rule, target := newRule(pattern, false), normalise(target, false)
		if again := normalise(target, false); again != target {
			t.Fatalf("normalising %q again gives %q", target, again)
		}
		expr := "^" + strings.ReplaceAll(regexp.QuoteMeta(rule.pattern), `\*`, ".*")
		if rule.anchored {
			expr += "$"
		}
		if want := regexp.MustCompile(expr).MatchString(target); matches(rule.pattern, target, rule.anchored) != want {
			t.Fatalf("%q against %q: want %v", pattern, target, want)
		}
	})
}
