package robots

import "testing"

func TestWhatAPageAsksOfRobots(t *testing.T) {
	for text, want := range map[string]Directives{
		"index, follow":                   {},
		"NOINDEX,NOFOLLOW":                {true, true},
		"noindex nofollow":                {true, true},
		"none":                            {true, true},
		"max-image-preview:none, noindex": {NoIndex: true},
		"otherbot: noindex, nofollow":     {},
		"otherbot: none, sujip: nofollow": {NoFollow: true},
		"unavailable_after: Sunday, 25 Jun 2045 15:00:00 PST, nofollow": {NoFollow: true},
	} {
		if got := ParseDirectives([]string{text}, "sujip"); got != want {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}
