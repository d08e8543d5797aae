package infer

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"sujip/internal/config"
	"sujip/internal/edit"
	"sujip/internal/model"
)

const site = "https://example.org"

func pageAt(path, body string) *model.Page {
	address, _ := url.Parse(site + path)
	return &model.Page{URL: address, Body: []byte(body), Fetched: time.Date(2025, 10, 1, 12, 0, 0, 0, time.UTC)}
}

func fetchFrom(pages map[string]string) Fetch {
	return func(_ context.Context, address string) (*model.Page, error) {
		path := strings.TrimPrefix(address, site)
		if body, ok := pages[path]; ok {
			return pageAt(path, body), nil
		}
		return nil, errors.New("no such page")
	}
}

func load(t testing.TB, text string) *config.Source {
	t.Helper()
	cfg, err := config.Parse("sujip.yaml", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return cfg.Sources[0]
}

func read(t testing.TB, source *config.Source, body string) []model.Item {
	t.Helper()
	items, err := Items(source, pageAt("/list", body))
	if err != nil {
		t.Fatal(err)
	}
	return items
}

// propose returns the config that `add` would write for a page.
func propose(t testing.TB, path, body string, fetch Fetch) (string, error) {
	t.Helper()
	draft, _, err := Propose(t.Context(), Site{URL: site + path, Page: pageAt(path, body), Fetch: fetch})
	if err != nil {
		return "", err
	}
	return configOf(t, draft), nil
}

func configOf(t testing.TB, draft *Draft) string {
	t.Helper()
	text, err := edit.AppendSource(nil, draft.Entry("x", config.HTML))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// repairedConfig returns the config as `repair --write` would leave it.
func repairedConfig(t testing.TB, text string, c RepairInput) (string, error) {
	t.Helper()
	c.Source = load(t, text)
	repair, err := FindRepair(t.Context(), c)
	if err != nil {
		return "", err
	}
	edited, err := edit.Apply([]byte(text), c.Source.Line, c.Source.Name, repair.Changes)
	if err == nil {
		_, err = repair.Check(load(t, string(edited)))
	}
	return string(edited), err
}

// repeat writes a template once for each number from first to last, with the number for # and its day of the month for §.
func repeat(first, last int, template string) string {
	var out strings.Builder
	for n := first; n <= last; n++ {
		out.WriteString(strings.NewReplacer("#", fmt.Sprint(n), "§", fmt.Sprintf("%02d", n%28+1)).Replace(template))
	}
	return out.String()
}

// framed puts content between a long menu and a footer.
func framed(content string) string {
	return `<html><head><title>Site</title></head><body><ul class="menu">` + repeat(1, 25, `<li><a href="/section/#">Section #</a></li>`) +
		`</ul>` + content + `<footer>` + repeat(1, 8, `<p><a href="/legal/#">Terms and conditions of service, part #</a></p>`) + `</footer></body></html>`
}

// brief returns some fields of items, a line for each.
func brief(items []model.Item, fields ...string) string {
	lines := make([]string, len(items))
	for i, item := range items {
		values := make([]string, len(fields))
		for j, name := range fields {
			values[j] = strings.TrimPrefix(item[name].Text, site)
		}
		lines[i] = strings.Join(values, "|")
	}
	return strings.Join(lines, "\n")
}

func contains(t testing.TB, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}
