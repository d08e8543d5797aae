package config

import (
	"errors"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"sujip/internal/model"
)

func mustParse(t *testing.T, text string) *Config {
	t.Helper()
	c, err := Parse("sujip.yaml", []byte(text))
	if err != nil {
		t.Fatalf("%v\nin:\n%s", err, text)
	}
	return c
}

// oneSource loads a source called s, given as the inside of a flow mapping.
func oneSource(t *testing.T, keys string) *Source {
	t.Helper()
	return mustParse(t, "sources: [{name: s, "+keys+"}]").Sources[0]
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestEveryKeyIsRead(t *testing.T) {
	c, err := Load("testdata/whole.yaml")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "warnings", c.Warnings, nil)
	equal(t, "variables", c.Variables, []string{"MODEL_KEY", "SERVER_TOKEN"})
	equal(t, "database", c.Database.Reveal(), filepath.Join(c.Dir, "data", "rows.db"))
	equal(t, "archive", c.Archive.URL, filepath.Join(c.Dir, "out"))
	equal(t, "profile", c.Postings.Profile, filepath.Join(c.Dir, "me.txt"))
	equal(t, "alerts.to", c.Alerts.To, []string{"ops@example.org"})
	equal(t, "retention", c.Retention, Retention{30 * 24 * time.Hour, 365 * 24 * time.Hour})
	delay := Delay{time.Second, 1500 * time.Millisecond}
	equal(t, "network", c.Network, Network{
		Allow: []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16"), netip.MustParsePrefix("fd00::1/128")},
		Delay: delay, PerHost: 2, Concurrency: 64, ConnectTimeout: 3 * time.Second, ReadTimeout: 20 * time.Second,
		PageTimeout: 90 * time.Second, MaxBody: 3 << 19, Memory: 512 << 20, Backoff: 250 * time.Millisecond, MaxWait: 36 * time.Hour,
		Hosts: map[string]Host{
			"slow.example":        {Delay{10 * time.Second, 10 * time.Second}, 2, false},
			"xn--9p4b84l.example": {delay, 4, false},
		},
	})

	notices := c.Source("city-notices")
	equal(t, "start URL", notices.URLs[1], StartURL{"https://city.example/bids?page={page}", map[string]string{"board": "bids"}})
	equal(t, "pages", *notices.Pages, Pages{Start: 0, Step: 10, Max: 5, MaxGiven: true})
	equal(t, "since", *notices.Since, Since{"closes", Window{Month: true}})
	equal(t, "terms", *notices.Terms, Terms{"https://city.example/terms", "2025-09-03", true})
	equal(t, "zones", []string{notices.Timezone.String(), c.Source("app").Timezone.String()}, []string{"UTC", "Asia/Seoul"})
	equal(t, "timeout", notices.Timeout, 30*time.Minute)
	equal(t, "body", string(c.Source("search").JSON), `{"query":"차","page":"{page}","size":50,"exact":true,"zip":"01234","after":null}`)
	equal(t, "methods", []string{notices.Method, c.Source("search").Method, c.Source("form").Method}, []string{"GET", "POST", "POST"})
	equal(t, "step", c.Source("app").Browser.Steps[2], Step{Click: "button.go", Times: 2})
	equal(t, "formats", []Format{c.Source("script").Format, c.Source("pushed").Format}, []Format{JSON, JSON})
}

func TestDefaultValues(t *testing.T) {
	for _, text := range []string{"", "# nothing yet\n", "---\n", "sources:\n", "sources: []\nnetwork:\n", "{}"} {
		c := mustParse(t, text)
		equal(t, "agent", c.Agent, "sujip")
		equal(t, "zone", c.Timezone, time.UTC)
		equal(t, "database", c.Database.Reveal(), filepath.Join(c.Dir, "sujip.db"))
		equal(t, "listen", c.Server.Listen, "127.0.0.1:8080")
		equal(t, "postings", c.Postings, Postings{MinChars: 500, MaxChars: 10_000})
		equal(t, "retention", c.Retention, Retention{Runs: 90 * 24 * time.Hour})
		equal(t, "network", c.Network, DefaultNetwork())
		if len(c.Warnings) != 1 || !strings.Contains(c.Warnings[0], "contact") {
			t.Errorf("warnings of %q: %q", text, c.Warnings)
		}
	}
	equal(t, "network", DefaultNetwork(), Network{
		Delay: Delay{2 * time.Second, 4 * time.Second}, PerHost: 1, Concurrency: 256, ConnectTimeout: 5 * time.Second,
		ReadTimeout: 10 * time.Second, PageTimeout: 45 * time.Second, MaxBody: 10 << 20, Memory: 512 << 20, Retries: 3, Backoff: time.Second,
		MaxWait: 5 * time.Minute, Cooldown: time.Hour,
	})

	s := mustParse(t, `sources: [{name: a-b, url: "https://a.example/{page}", pages: {}, items: li, fields: {url: a@href},
                        terms: {}, detail: {fields: {body: p}}}]`).Sources[0]
	equal(t, "table", s.Table, "a_b")
	equal(t, "key", s.Key, []string{"url"})
	equal(t, "mode", s.Mode, model.Upsert)
	equal(t, "pages", *s.Pages, Pages{Start: 1, Step: 1, Max: 100})
	equal(t, "limits", [2]int{s.Expect.MinItems, int(s.Timeout.Hours())}, [2]int{1, 2})
	equal(t, "switches", [4]bool{s.CatchUp, s.Evidence, s.Terms.Allowed, s.Detail.Required}, [4]bool{true, true, true, true})
	equal(t, "detail", [2]string{s.Detail.From, string(s.Detail.Format)}, [2]string{"url", "html"})
}

func TestAFileAsPeopleSaveIt(t *testing.T) {
	const clean = "contact: a@example.org\nsources:\n  - {name: s, url: [http://host:80/x?a=1], items: li,\n     fields: {title: [h3, li:first-child], url: a@href}}\n"
	want := mustParse(t, clean).Sources[0]
	equal(t, "URL", want.URLs[0].URL, "http://host:80/x?a=1")
	equal(t, "fallback", want.Fields[0].Forms[1].Select, "li:first-child")

	utf16 := "\xff\xfe"
	for _, r := range clean {
		utf16 += string(r) + "\x00"
	}
	for name, text := range map[string]string{
		"BOM and CRLF":     "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"no last newline":  strings.TrimSpace(clean),
		"document markers": "---\n" + clean + "...\n",
		"UTF-16":           utf16,
	} {
		got := mustParse(t, text).Sources[0]
		equal(t, name, [2]string{got.Definition, got.URLs[0].URL}, [2]string{want.Definition, want.URLs[0].URL})
	}
}

func TestVariables(t *testing.T) {
	t.Setenv("HOST", "a.example")
	t.Setenv("EMPTY", "")
	t.Setenv("TRICKY", "${HOST}\nagent: other # {x: [")
	for written, want := range map[string]string{
		"${HOST}/${HOST}":           "a.example/a.example",
		"${UNSET:-b}":               "b",
		"${UNSET:-}":                "",
		"${EMPTY}":                  "",
		"${EMPTY:-b}":               "b",
		"${HOST:-b}":                "a.example",
		"${UNSET:-${HOST}}":         "a.example",
		"${UNSET:-/x?p={page}}&y=1": "/x?p={page}&y=1",
		"$${HOST} $HOST $$ ${HOST}": "${HOST} $HOST $$ a.example",
		"${TRICKY}":                 "${HOST}\nagent: other # {x: [",
	} {
		s := oneSource(t, "url: 'https://a.example/', fields: {v: {value: '"+written+"'}}")
		equal(t, written, *s.Fields[0].Forms[0].Value, want)
	}

	t.Setenv("N", "7")
	c := mustParse(t, "# ${UNSET}\nnetwork:\n  retries: ${N}\n  backoff: ${N}s\nsources:\n- name: s\n  url: https://a.example/\n"+
		"  fields: {a: b}\n  json:\n    ${N}: ${N}\n    text: '${N}'\n")
	equal(t, "number", c.Network.Retries, 7)
	equal(t, "duration", c.Network.Backoff, 7*time.Second)
	equal(t, "only values", string(c.Sources[0].JSON), `{"${N}":7,"text":"7"}`)
}

func TestAnchorsAndMergeKeys(t *testing.T) {
	c := mustParse(t, `
sources:
  - &first
    name: a
    url: https://a.example/
    items: li
    fields: &fields {title: h3, url: a@href}
  - name: b
    <<: *first
    fields: {<<: [*fields, {title: h9, price: .price}], title: h4}
`)
	b := c.Sources[1]
	equal(t, "merged", [3]string{b.Name, b.Items, b.Fields[0].Forms[0].Select}, [3]string{"b", "li", "h4"})
	equal(t, "fields", len(b.Fields), 3)
}

func TestDefaultsMergeByKey(t *testing.T) {
	c := mustParse(t, `
defaults:
  url: https://a.example/?p={page}
  headers: {Accept-Language: ko, Referer: "https://a.example/"}
  items: li
  key: [id]
  pages: {max: 3}
  schedule: "@daily"
  browser: true
  since: {within: 7d}
  fields: {id: {select: "@data-id", type: int}, day: {select: time, type: date}}
sources:
  - {name: plain, since: {field: day}}
  - {name: own, headers: {accept-language: en}, fields: {id: {value: x}, day: null}, pages: {step: 5}, since: null, schedule: null, browser: false}
  - {name: log, mode: append, url: "https://a.example/one", since: null}
  - {name: script, command: [run], fields: {id: id, day: null}, since: null}
`)
	plain, own, log, script := c.Sources[0], c.Sources[1], c.Sources[2], c.Sources[3]
	equal(t, "since", *plain.Since, Since{"day", Window{Days: 7}})
	equal(t, "browser", [2]bool{plain.Browser != nil, own.Browser != nil}, [2]bool{true, false})
	equal(t, "headers", own.Headers, map[string]Secret{"accept-language": "en", "Referer": "https://a.example/"})
	equal(t, "pages", *own.Pages, Pages{Start: 1, Step: 5, Max: 3, MaxGiven: true})
	equal(t, "a field is replaced whole", own.Fields, Fields{{Name: "id", Store: true, Forms: []Form{{Value: new("x"), Type: model.Text}}}})
	equal(t, "null takes a default away", own.Schedule, "")
	if log.Key != nil || log.Pages != nil || script.URLs != nil || script.Items != "" || script.Browser != nil {
		t.Errorf("defaults that cannot apply were kept:\n%+v\n%+v", log, script)
	}
}

func TestInclude(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd [1]")
	feed := func(name string) string { return "{name: " + name + ", url: 'https://a.example/'}" }
	writeFiles(t, dir, map[string]string{
		"sujip.yaml":         "include: ['*.yaml', sources/*.yaml, sources/a.yaml]\ndefaults: {format: feed}\nsources: [" + feed("main") + "]",
		"sources/a.yaml":     "\n" + feed("a"),
		"sources/b.yaml":     "- " + feed("b1") + "\n- " + feed("b2"),
		"sources/empty.yaml": "# later",
		"sources/.#a.yaml":   "[",
	})
	c, err := Load(filepath.Join(dir, "sujip.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "sources", names(c.Sources), "main a b1 b2")
	equal(t, "files", len(c.Files), 4)
	equal(t, "file", c.Source("a").File, filepath.Join(dir, "sources", "a.yaml"))
	equal(t, "line", c.Source("a").Line, 2)

	writeFiles(t, dir, map[string]string{"sources/b.yaml": "- " + feed("b1") + "\n- " + feed("a"), "sources/c.yaml": "name: [\n"})
	_, err = Load(filepath.Join(dir, "sujip.yaml"))
	for _, want := range []string{"b.yaml:2: name:", "a.yaml:2", "c.yaml:"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q in %v", want, err)
		}
	}
}

func names(sources []*Source) string {
	var all []string
	for _, source := range sources {
		all = append(all, source.Name)
	}
	return strings.Join(all, " ")
}

func TestMissingFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "sujip.yaml")
	if _, err := Load(path); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "sujip add") {
		t.Errorf("Load: %v", err)
	}
	c, err := LoadOptional(path)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "path", c.Path, "")
	equal(t, "database", c.Database.Reveal(), filepath.Join(filepath.Dir(path), "sujip.db"))

	writeFiles(t, filepath.Dir(path), map[string]string{"sujip.yaml": "include: gone.yaml"})
	if _, err := LoadOptional(path); err == nil {
		t.Error("a missing included file passed for a missing config")
	}
}

func TestSelect(t *testing.T) {
	c := mustParse(t, "defaults: {format: feed, url: 'https://a.example/'}\nsources: [{name: news-a}, {name: news-b}, {name: shop}]")
	for _, test := range []struct{ globs, exclude, want string }{
		{"", "", "news-a news-b shop"},
		{"shop news-* news-a", "", "news-a news-b shop"},
		{"news-?", "*-b nothing", "news-a"},
		{"shop shpo", "", "no source matches \"shpo\"; did you mean `shop`?"},
		{"", "*", "--exclude leaves no source"},
		{"[", "", `"[" is not a source's name, or a glob such as news-*`},
	} {
		chosen, err := c.Select(strings.Fields(test.globs), strings.Fields(test.exclude))
		got := names(chosen)
		if err != nil {
			got = err.Error()
		}
		equal(t, test.globs, got, test.want)
	}
	if _, err := mustParse(t, "").Select(nil, nil); err == nil {
		t.Error("no sources were chosen, with no error")
	}
}

func FuzzParse(f *testing.F) {
	whole, err := os.ReadFile("testdata/whole.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(whole))
	for _, test := range badConfigs {
		f.Add(test.text)
	}
	for _, test := range badSources {
		f.Add("sources: [{name: s, " + test.keys + "}]")
	}
	path := filepath.Join(f.TempDir(), "sujip.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(strings.ReplaceAll(text, "include: []", ""), "include") {
			t.Skip("it could name any file")
		}
		_, err := Parse(path, []byte(text))
		problems, ok := errors.AsType[Problems](err)
		if err != nil && !ok {
			t.Fatalf("not a list of problems: %v", err)
		}
		for _, problem := range problems {
			if problem.File != path || problem.Line < 1 {
				t.Errorf("no place: %v", problem)
			}
		}
	})
}
