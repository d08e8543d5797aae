package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sujip/internal/testkit"
)

// shownAs turns the output that a page shows into a pattern: "..." is anything, and spaces may vary.
func shownAs(shown string) *regexp.Regexp {
	var parts []string
	for part := range strings.SplitSeq(shown, "...") {
		parts = append(parts, regexp.QuoteMeta(strings.Join(strings.Fields(part), " ")))
	}
	return regexp.MustCompile(strings.Join(parts, ".*"))
}

func TestTheTutorialWorksAsWritten(t *testing.T) {
	t.Parallel()
	p, address := newProject(t), fmt.Sprint("127.0.0.1:", testkit.FreePort(t))
	page := strings.ReplaceAll(fileText(t, "..", "docs", "tutorial.md"), "127.0.0.1:8081", address)
	var site *process
	var dashboard *served
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(page, -1) {
		switch kind, text := block[1], block[2]; {
		case kind == "yaml":
			before, _ := os.ReadFile(filepath.Join(p.dir, "sujip.yaml")) // there is none at first
			// The pace is the only change, so that the test does not wait between requests.
			p.write("sujip.yaml", string(before)+strings.Replace(text, "network:\n", "network:\n  delay: 0s\n", 1))
		case strings.HasPrefix(text, "sujip demo"):
			if site != nil {
				_ = site.Process.Kill()
				site.wait()
			}
			site = p.start(append(strings.Fields(text)[1:], "--listen", address)...)
			testkit.Until(t, "the practice site", func() bool { return testkit.Listens(address) })
		case text == "sujip serve\n":
			dashboard = p.serve()
		case kind == "console":
			for _, step := range strings.Split("\n"+text, "\n$ sujip ")[1:] {
				command, shown, _ := strings.Cut(step, "\n")
				got := p.start(strings.Fields(command)...).wait()
				printed := strings.Join(strings.Fields(got.out+got.err), " ")
				if !shownAs(shown).MatchString(printed) || (got.code != 0) != strings.Contains(shown, "suspect") {
					t.Fatalf("sujip %s exits %d, and prints:\n%s%s\nThe tutorial shows:\n%s", command, got.code, got.out, got.err, shown)
				}
			}
		default:
			t.Fatalf("the test cannot follow this block:\n%s", text)
		}
	}
	if dashboard == nil {
		t.Fatal("the tutorial never starts the dashboard")
	}
	contains(t, dashboard.want(200, "GET /", ""), "concerts")
	same(t, "rows", p.sql("SELECT count(*), count(venue) FROM concerts"), "12|12")
}
