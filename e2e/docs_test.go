package e2e

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	fencedCode = regexp.MustCompile("(?s)```.*?```")
	inlineCode = regexp.MustCompile("`[^`]+`")
)

// manual returns the text of the pages at the root and under docs, by path.
func manual(t *testing.T) map[string]string {
	t.Helper()
	pages := map[string]string{}
	for _, name := range []string{"README.md", "CONTRIBUTING.md", "CHANGELOG.md"} {
		pages[filepath.Join("..", name)] = fileText(t, "..", name)
	}
	err := filepath.WalkDir(filepath.Join("..", "docs"), func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			pages[path] = fileText(t, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

// wholeConfig puts an example that shows only a source, some of its keys or some fields where it belongs.
func wholeConfig(example string) string {
	const source = "sources:\n- name: example\n  url: https://site.example/\n"
	indented := func(by string) string { return regexp.MustCompile(`(?m)^(.)`).ReplaceAllString(example, by+"$1") }
	has := func(keys string) bool { return regexp.MustCompile(`(?m)^(` + keys + `):`).MatchString(example) }
	switch {
	case strings.HasPrefix(example, "- "):
		return "sources:\n" + example
	case has("contact|network|database|sources|server|redis|archive|warc|files|mail|alerts|reports|postings|retention"):
		return example
	case has("fields"):
		return source + indented("  ")
	case has("items|detail|headers|pages|login|before|browser|watch|schedule|via|children|each"):
		return source + "  fields: {url: a@href, title: a, price: {select: b, type: price}}\n" + indented("  ")
	}
	return source + "  key: []\n  fields:\n" + indented("    ")
}

func TestEveryConfigInTheManualIsValid(t *testing.T) {
	t.Parallel()
	examples := 0
	for path, text := range manual(t) {
		if filepath.Base(path) == "tutorial.md" {
			continue // its own test builds its config, line by line
		}
		for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(text, -1) {
			examples++
			p := newProject(t)
			p.write("sujip.yaml", wholeConfig(block[1]))
			for _, variable := range regexp.MustCompile(`\$\{(\w+)\}`).FindAllStringSubmatch(block[1], -1) {
				p.env = append(p.env, variable[1]+"="+standIn(variable[1]))
			}
			if got := p.start("check", "--offline").wait(); got.code != 0 {
				t.Errorf("%s has an example that is refused:\n%s\n%s", path, block[1], got.err)
			}
		}
	}
	if examples < 20 {
		t.Errorf("only %d examples were found", examples)
	}
}
