package edit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sujip/internal/config"
)

// spellings calls fn with each way in which an editor may save a text.
func spellings(fn func(spell func(string) string)) {
	fn(func(text string) string { return text })
	fn(func(text string) string { return bom + strings.ReplaceAll(text, "\n", "\r\n") })
}

func TestAppendSource(t *testing.T) {
	source := Block{{"name", Text("b")}, {"fields", Block{{"url", Text("@href")}}}}
	const block, flow = "- name: b\n  fields:\n    url: \"@href\"", `{name: b, fields: {url: "@href"}}`
	two := "  " + strings.ReplaceAll(block, "\n", "\n  ")
	for before, after := range map[string]string{
		"# 메모\n":                          "# 메모\nsources:\n" + two + "\n",
		"---\n":                           "---\nsources:\n" + two + "\n",
		"contact: ${WHO} # me\n\n# end\n": "contact: ${WHO} # me\nsources:\n" + two + "\n\n# end\n",
		"agent: a\n...\n":                 "agent: a\nsources:\n" + two + "\n...\n",
		"sources:\nagent: a\n":            "sources:\n" + two + "\nagent: a\n",
		"sources: [] # none\nagent: a\n":  "sources: # none\n" + two + "\nagent: a\n",
		"sources: ~\n":                    "sources:\n" + two + "\n",
		"sources:\n- name: a\n  key:":     "sources:\n- name: a\n  key:\n" + block + "\n",
		"sources:\n  - name: a\n    after_sql: |\n      x\n\n      # y\n    # mode: new\n\n# mail\nagent: a\n": "sources:\n  - name: a\n    after_sql: |\n      x\n\n      # y\n    # mode: new\n" +
			two + "\n\n# mail\nagent: a\n",
		"sources: &all\n  - {name: a,\n  }\n": "sources: &all\n  - {name: a,\n  }\n" + two + "\n",
		"sources: [{name: '가''}'}, ] # c\n":   "sources: [{name: '가''}'}, " + flow + ", ] # c\n",
		"{\"agent\": \"a\\\"\"}\n":            "{\"agent\": \"a\\\"\", sources: [" + flow + "]}\n",
		"{sources: []}\n":                     "{sources: [" + flow + "]}\n",
	} {
		spellings(func(spell func(string) string) {
			got, err := AppendSource([]byte(spell(before)), source)
			if err != nil || string(got) != spell(after) {
				t.Errorf("%q: %v\ngot  %q\nwant %q", spell(before), err, got, spell(after))
			}
		})
	}
	for _, before := range []string{"- a\n", "sources: {name: a}\n", "a: [\n", "\xff\xfea\x00"} {
		if got, err := AppendSource([]byte(before), source); err == nil {
			t.Errorf("%q became %q", before, got)
		}
	}
}

func TestApply(t *testing.T) {
	one := Change{Path: []string{"fields", "a"}, Selectors: []string{"#new"}, Whole: Text("whole")}
	two := Change{Path: one.Path, Selectors: []string{"b", "i[x]"}, Type: "url"}
	for _, c := range []struct {
		change        Change
		before, after string
	}{
		{one, "fields:\n  제목: x\n  a:   h3  # why\n", "fields:\n  제목: x\n  a:   \"#new\"  # why\n"},
		{one, "fields: {제목: '가', a: \"h\\\"3\", b: \"${B}\"}\n", "fields: {제목: '가', a: \"#new\", b: \"${B}\"}\n"},
		{one, "fields:\n  a: ul\n    li\n  b: x\n", "fields:\n  a: \"#new\"\n  b: x\n"},
		{one, "fields:\n  a: >- # why\n    ul\n    li\n  b: x\n", "fields:\n  a: \"#new\" # why\n  b: x\n"},
		{one, "fields:\n  a: &t h3\n", "fields:\n  a: &t \"#new\"\n"},
		{one, "fields:\n  a: [h3, h4] # why\n", "fields:\n  a: \"#new\" # why\n"},
		{one, "fields:\n  a: [{select: h3, regex: x}, {value: y}]\n", "fields:\n  a: [{select: \"#new\", regex: x}, {value: y}]\n"},
		{one, "table: &t x\nfields:\n  a: *t\n", "table: &t x\nfields:\n  a: whole\n"},
		{one, "set: &f {a: x}\nfields: *f\n", "set: &f {a: x}\nfields: {<<: *f , a: whole}\n"},
		{one, "fields:\n    b: x # why\nmode: new\n", "fields:\n    b: x # why\n    a: whole\nmode: new\n"},
		{one, "mode: new\n", "mode: new\nfields: {a: whole}\n"},
		{two, "fields:\n  a: img@src\n", "fields:\n  a: {select: [b, \"i[x]\"], type: url}\n"},
		{two, "fields:\n  a:\n    select: img@src\n    required: true\n", "fields:\n  a:\n    type: url\n    select: [b, \"i[x]\"]\n    required: true\n"},
		{two, "fields:\n  a: {select: x, type: url}\n", "fields:\n  a: {select: [b, \"i[x]\"], type: url}\n"},
		{two, "fields:\n  a:\n    type: url\n    select:\n    - x # one\n    - y\n", "fields:\n  a:\n    type: url\n    select:\n    - b\n    - i[x] # one\n    - y\n"},
	} {
		spellings(func(spell func(string) string) {
			const head = "name: ${NAME}\n"
			got, err := Apply([]byte(spell(head+c.before)), 1, "x", []Change{c.change})
			if want := spell(head + c.after); err != nil || string(got) != want {
				t.Errorf("%v\ngot  %q\nwant %q", err, got, want)
			}
		})
	}
}

func TestApplyChangesOnlyTheNamedSource(t *testing.T) {
	before := "\ufeff{sources: [{name: a, items: li}, {name: b, items: li}]}"
	got, err := Apply([]byte(before), 1, "b", []Change{{Path: []string{"items"}, Selectors: []string{"a, b"}}})
	if want := strings.Replace(before, "li}]", `"a, b"}]`, 1); err != nil || string(got) != want {
		t.Errorf("%v: %q", err, got)
	}
}

func TestAnyTextReadsBackAsItself(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"${HOME}", "$", "{", "}", "[", "#", " ", ": ", ":", ",", "\n", "'", `"`, `\`, "&", "*", "!", "-", "?", "null", "1", "가", "\u2028", "a", "|", "%", "@"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 1, 6).Draw(t, "pieces"), "")
		source := Block{{"name", Text("a")}, {"url", Text("https://example.org/")}, {"fields", Block{{"a", Block{{"value", Text(text)}}}}}}
		data, err := AppendSource([]byte(rapid.SampledFrom([]string{"", "{}"}).Draw(t, "file")), source)
		if err != nil {
			t.Fatal(err)
		}
		cfg, err := config.Parse("sujip.yaml", data)
		if err != nil || *cfg.Sources[0].Fields[0].Forms[0].Value != text {
			t.Fatalf("%v\n%s", err, data)
		}
	})
}

func TestSaveKeepsLinksAndModesAndRefusesAChangedFile(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "real.yaml"), filepath.Join(dir, "link.yaml")
	if err := os.WriteFile(file, []byte("a"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod(file, 0o644); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(file, link); err != nil {
		t.Skip(err)
	}
	if err := Save(link, []byte("a"), []byte("b")); err != nil {
		t.Fatal(err)
	}
	if err := Save(link, []byte("a"), []byte("c")); err == nil {
		t.Error("a changed file was overwritten")
	}
	data, _ := os.ReadFile(file)
	info, _ := os.Stat(file)
	left, _ := os.ReadDir(dir)
	if string(data) != "b" || info.Mode().Perm() != 0o644 || len(left) != 2 {
		t.Errorf("%q, %v, %v", data, info.Mode(), left)
	}
}

func TestANewFileAndItsFolderAreTheirOwnersAlone(t *testing.T) {
	file := filepath.Join(t.TempDir(), "new", "sujip.yaml")
	if err := Save(file, nil, []byte("a")); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]os.FileMode{file: 0o600, filepath.Dir(file): 0o700} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: want %v: %v, %v", path, want, info, err)
		}
	}
}

// An edit may fail, or give what the loader then refuses, but it never crashes and an addition never drops a line.
func FuzzEdit(f *testing.F) {
	f.Add("sources:\n  - name: a # b\n    items: >\n      li\n    fields: {a: [x, {select: 'y'}]}\n")
	f.Add("{sources: [&a {name: a, fields: }, *a]}")
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = Apply([]byte(text), 1, "a", []Change{{Path: []string{"fields", "a"}, Selectors: []string{"x", "y"}, Type: "url", Whole: Text("z")}})
		if got, err := AppendSource([]byte(text), Block{{"name", Text("b")}}); err == nil && strings.Count(string(got), "#") != strings.Count(text, "#") {
			t.Errorf("%q became %q", text, got)
		}
	})
}
