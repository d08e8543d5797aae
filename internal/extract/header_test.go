package extract

import (
	"strings"
	"testing"
)

func TestNextLink(t *testing.T) {
	for header, want := range map[string]string{
		`</a?page=9>; rel="last", </a?page=2>; rel="next"`:         "/a?page=2",
		`<https://a.example/?ids=1,2;3>;REL=Next`:                  "https://a.example/?ids=1,2;3",
		"</1>; rel=prev\n</3>; rel='next'":                         "/3",
		`</2>; rel="prefetch next"`:                                "/2",
		`</9>; title="a, <b>; rel=next"; rel=last, </2>; rel=next`: "/2",
		`</2>; rel="next-archive"`:                                 "",
		`</2>; rel=next; anchor="#comments"`:                       "",
		`</2; rel=next`:                                            "",
	} {
		if got := NextLink(func(string) []string { return strings.Split(header, "\n") }); got != want {
			t.Errorf("%s: got %q, want %q", header, got, want)
		}
	}
}

func FuzzNextLink(f *testing.F) {
	f.Add(`</9>; title="a\", <b>"; rel=last, </2>; rel=next`)
	f.Fuzz(func(t *testing.T, header string) {
		if link := NextLink(func(string) []string { return []string{header} }); !strings.Contains(header, link) {
			t.Errorf("%q is not in the header", link)
		}
	})
}
