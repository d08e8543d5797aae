package export

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v4"

	"sujip/internal/model"
)

func exportPages(dir string, rows ...model.Item) error {
	columns := []model.Column{{Name: "url", Type: model.URL}, {Name: "title", Type: model.Text}, {Name: "depth", Type: model.Int}, {Name: "markdown", Type: model.Text}}
	w, err := NewFolder(dir, "docs", columns, Body{"markdown", func(text string) (string, error) { return text, nil }})
	if err != nil {
		return err
	}
	for i, row := range rows {
		row["_id"] = model.Of(strconv.Itoa(i + 1))
		if err := w.Write(row); err != nil {
			return err
		}
	}
	return w.Close()
}

func pageAt(path string) model.Item {
	return model.Item{"url": model.Of("https://docs.example" + path), "markdown": model.Of("# " + path)}
}

func markdownFiles(t *testing.T, dir string) []string {
	t.Helper()
	var names []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasSuffix(name, ".md") {
			names = append(names, strings.TrimPrefix(name, "docs.example/"))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func TestEveryRowGetsAFileOfItsOwnInsideTheFolder(t *testing.T) {
	dir := t.TempDir()
	var rows []model.Item
	var want []string
	for _, c := range [][2]string{
		{"/", "index.md"}, {"/a", "a.md"}, {"/a/b", "a/b.md"}, {"/A.html", "A~4.md"}, {"/a.md/c", "a.md_/c.md"},
		{"/%2e%2e/%2e%2e/up", "up.md"}, {"/..%5Cback", "back.md"}, {"/view.do?id=7&q=%ED%95%9C", "view-id-7-q-한.md"},
		{"/nul", "_nul.md"}, {"/.git/config", "git/config.md"}, {"/" + strings.Repeat("가", 300), strings.Repeat("가", 26) + ".md"},
	} {
		rows, want = append(rows, pageAt(c[0])), append(want, c[1])
	}
	rows, want = append(rows, model.Item{}), append(want, "12.md")
	if err := exportPages(dir, rows...); err != nil {
		t.Fatal(err)
	}
	if got := markdownFiles(t, dir); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFrontMatterHoldsAnyTextAsText(t *testing.T) {
	dir, row := t.TempDir(), pageAt("/a")
	title := "yes: \"no\"\n---\n\u2028\x7f\\ # 한글"
	row["title"], row["depth"] = model.Of(title), model.Of("2")
	if err := exportPages(dir, row); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(filepath.Join(dir, "docs.example", "a.md"))
	front, body, _ := strings.Cut(strings.TrimPrefix(string(text), "---\n"), "\n---\n")
	var got struct {
		Title string
		Depth int
	}
	if err := yaml.Unmarshal([]byte(front), &got); err != nil || got.Title != title || got.Depth != 2 || body != "\n# /a\n" {
		t.Errorf("%v: %+v from\n%s", err, got, text)
	}
}

func TestASecondExportTouchesOnlyItsOwnFilesThatChanged(t *testing.T) {
	dir := t.TempDir()
	if err := exportPages(dir, pageAt("/stays"), pageAt("/old/goes")); err != nil {
		t.Fatal(err)
	}
	stays, notes, past := filepath.Join(dir, "docs.example", "stays.md"), filepath.Join(dir, "docs.example", "notes.md"), time.Unix(1e9, 0)
	if err := os.Chtimes(stays, past, past); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(notes, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := exportPages(dir, pageAt("/stays"), pageAt("/new")); err != nil {
		t.Fatal(err)
	}
	if got := markdownFiles(t, dir); !slices.Equal(got, []string{"new.md", "notes.md", "stays.md"}) {
		t.Errorf("got %q", got)
	}
	if info, err := os.Stat(stays); err != nil || !info.ModTime().Equal(past) {
		t.Errorf("the unchanged file was written again: %v", err)
	}
	err := exportPages(dir, pageAt("/notes"))
	if text, _ := os.ReadFile(notes); err == nil || !strings.Contains(err.Error(), "notes.md") || string(text) != "mine" {
		t.Errorf("the user's file now has %q, with the error %v", text, err)
	}
}
