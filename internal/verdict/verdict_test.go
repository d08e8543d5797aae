package verdict

import (
	"strings"
	"testing"

	"sujip/internal/model"
)

// read returns a whole read with an item for each letter, whose price is filled (x), empty (.) or invalid (?).
// An r is a rejected item.
func read(items string) *model.Read {
	r := &model.Read{Pages: 1, FirstPage: len(items), Ending: model.Whole, Tally: model.Tally{Items: len(items), Rejected: strings.Count(items, "r")}}
	for _, letter := range items {
		r.Tally.Count("price", map[rune]model.Value{'x': model.Of("1"), 'r': model.Of("1"), '?': model.Bad("soon", "no amount")}[letter])
	}
	return r
}

func full(n int) string { return strings.Repeat("x", n) }

func TestTheLastOfAStartURLsReads(t *testing.T) {
	for name, test := range map[string]struct {
		reads []string // all but the last are ok; one that starts with + is accepted
		want  model.Reason
	}{
		"a first read":                       {[]string{"x"}, ""},
		"nothing":                            {[]string{""}, model.NoItems},
		"empty from the start":               {[]string{".."}, model.FieldEmpty},
		"mostly invalid from the start":      {[]string{"??x"}, model.InvalidValues},
		"half invalid":                       {[]string{"??xx"}, ""},
		"mostly rejected":                    {[]string{"rrx"}, model.InvalidValues},
		"half the usual":                     {[]string{full(20), full(10)}, ""},
		"under half":                         {[]string{full(20), full(9)}, model.FewerItems},
		"under half of a small list":         {[]string{full(9), "x"}, ""},
		"one large read is not the usual":    {[]string{full(12), full(12), full(90), full(12)}, ""},
		"only five reads are remembered":     {[]string{full(30), full(30), full(30), full(20), full(20), full(20), full(11)}, ""},
		"was full, and is under half":        {[]string{full(10), "xxxx......"}, model.FieldEmpty},
		"was never full":                     {[]string{"xxxxxxxx..", "xx........"}, ""},
		"invalid is not empty":               {[]string{full(10), "xxxx??????"}, model.InvalidValues},
		"two running in a small read":        {[]string{"xxx", "x..x."}, ""},
		"three running in a small read":      {[]string{"xxx", "x...x"}, model.FieldEmpty},
		"three running across reads":         {[]string{"xxx", ".", ".", "."}, model.FieldEmpty},
		"one sold out for days":              {[]string{"xxx", "xx.", "xx.", "xx."}, ""},
		"a field that has had gaps":          {[]string{"x.x", "..."}, ""},
		"a gap long ago":                     {[]string{"x.x", full(9), full(9), full(9), full(9), full(9), full(9), "..."}, model.FieldEmpty},
		"rejects in a small read":            {[]string{"xxx", "rrx"}, ""},
		"an accepted drop":                   {[]string{full(30), "+xxx", "xx"}, ""},
		"an accepted blank":                  {[]string{full(10), "+..........", ".........."}, ""},
		"an accepted blank lapses once full": {[]string{"+..........", full(10), ".........."}, model.FieldEmpty},
	} {
		t.Run(name, func(t *testing.T) {
			plan, history := &model.Plan{Source: "shop", MinItems: 1, Expected: []string{"price"}}, model.History{}
			for i, items := range test.reads {
				items, accept := strings.CutPrefix(items, "+")
				var want model.Reason
				if i == len(test.reads)-1 {
					want = test.want
				}
				c := &Case{Plan: plan, Read: read(items), History: history, Accept: accept}
				got := Judge(c)
				if got.Reason != want || (got.Status == model.OK) != (want == "") {
					t.Fatalf("read %d: got %+v, want %q", i+1, got, want)
				}
				history = Learn(c, got)
			}
		})
	}
}

func TestLikeIsComparedWithLike(t *testing.T) {
	plan, whole := &model.Plan{MinItems: 1}, read(full(200))
	whole.FirstPage = 20
	history := Learn(&Case{Plan: plan, Read: whole}, Verdict{Status: model.OK})
	for items, want := range map[int]model.Status{20: model.OK, 9: model.Suspect} {
		stopped := read(full(items))
		stopped.Ending = model.Stopped
		if got := Judge(&Case{Plan: plan, Read: stopped, History: history}); got.Status != want {
			t.Errorf("an early stop after %d items: got %+v", items, got)
		}
	}
	if got := Judge(&Case{Plan: plan, Read: &model.Read{Pages: 1, Ending: model.NotModified}, History: history}); got.Status != model.OK {
		t.Errorf("a 304: got %+v", got)
	}
}

func TestOverall(t *testing.T) {
	ok, suspect := Verdict{Status: model.OK}, Verdict{Status: model.Suspect, Reason: model.NoItems}
	blocked, failed := Verdict{Status: model.Blocked, Reason: model.RobotsDenied}, Verdict{Status: model.Failed, Reason: model.TLS}
	for want, verdicts := range map[string][]Verdict{
		"ok ":                   {ok, ok},
		"failed tls":            {failed, failed},
		"suspect no_items":      {ok, suspect},
		"partial tls":           {suspect, failed, ok},
		"partial robots_denied": {blocked, failed},
		"interrupted ":          {failed, {Status: model.Interrupted}},
	} {
		if status, reason := Overall(verdicts); string(status)+" "+string(reason) != want {
			t.Errorf("got %s %s, want %s", status, reason, want)
		}
	}
}
