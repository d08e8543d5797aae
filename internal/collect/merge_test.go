package collect

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
)

// merged shows a merger one page after another, and returns its items. A row is "title" or
// "title:note", and "_" is a placeholder. Each item's position is checked on the way.
func merged(t *testing.T, key string, views ...string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "sujip.yaml")
	text := `sources: [{name: a, url: "http://a.example/", mode: snapshot, browser: true, key: ` + key +
		`, items: li, fields: {title: b, note: i, rank: {auto: position}}}]`
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	j, err := New(Options{Config: cfg}).prepare(t.Context(), cfg.Source("a"), Request{}, &model.Start{Started: time.Now()})
	if err != nil {
		t.Fatal(err)
	}
	m := &merger{startURL: j.startURL(0, nil)}
	for _, view := range views {
		var html strings.Builder
		for row := range strings.FieldsSeq(view) {
			title, note, _ := strings.Cut(strings.TrimPrefix(row, "_"), ":")
			fmt.Fprintf(&html, "<li><b>%s</b><i>%s</i></li>", title, note)
		}
		if _, err := m.Add(&model.Page{URL: &url.URL{}, Body: []byte(html.String()), Rendered: true}); err != nil {
			t.Fatal(err)
		}
	}
	var rows []string
	for i, item := range m.rowItems(m.rows, 10) {
		if got := item["rank"].Text; got != fmt.Sprint(11+i) {
			t.Errorf("item %d has position %s", 11+i, got)
		}
		rows = append(rows, strings.TrimSuffix(item["title"].Text+":"+item["note"].Text, ":"))
	}
	return strings.Join(rows, " ")
}

func TestLooksAtAPageBecomeOneList(t *testing.T) {
	for _, c := range []struct{ name, key, views, want string }{
		{"a list that grows", "[title]", "a b|a b c d", "a b c d"},
		{"pinned rows", "[title]", "top a b end|top c d end", "top a b c d end"},
		{"rows added at the top", "[title]", "c d|a b c d", "a b c d"},
		{"placeholders", "[title]", "a _ _|a b _|b c", "a b c"},
		{"a later value wins, and a lost one stays", "[title]", "a:1 b:1|a:2 b", "a:2 b:1"},
		{"a position as the key", "[rank]", "a b|c d", "a b c d"},
		{"twins shown together", "[]", "a a b|a a b b|b b c", "a a b b c"},
		{"a row that fills in", "[]", "a:1 b c|b:2 c:3 d", "a:1 b:2 c:3 d"},
		{"one value that changes", "[]", "a:1 b:1 c:1 d:1|a:1 b:2 c:1 d:1", "a:1 b:2 c:1 d:1"},
		{"another page of similar rows", "[]", "a:1 b:1|c:1 d:1", "a:1 b:1 c:1 d:1"},
	} {
		if got := merged(t, c.key, strings.Split(c.views, "|")...); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAnyWindowsOnAListGiveTheList(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 7))
	for range 40 {
		list := make([]string, 1+random.IntN(60))
		for i := range list {
			list[i] = fmt.Sprintf("r%d:%d", i, i)
		}
		var views []string
		for seen := 0; seen < len(list); {
			from := random.IntN(seen + 1)
			to := min(len(list), from+1+random.IntN(15))
			views, seen = append(views, strings.Join(list[from:to], " ")), max(seen, to)
		}
		for _, key := range []string{"[title]", "[]"} {
			if got, want := merged(t, key, views...), strings.Join(list, " "); got != want {
				t.Fatalf("key %s, views %q: got %q", key, views, got)
			}
		}
	}
}
