package config

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

const (
	site     = "url: 'https://a.example/', "
	paged    = "url: 'https://a.example/?p={page}', "
	links    = "items: li, fields: {url: a@href}, "
	feedKeys = "format: feed, url: 'https://a.example/'"
)

// Each of these has exactly one problem.
var badConfigs = []struct{ text, want string }{
	{"- a", "1: a config is a mapping"},
	{"contact: a\n\tagent: b", "2: not valid YAML"},
	{"network: {delay: ${DELAY}}", "needs quotes"},
	{"contact: a\nagent: \xc7\xd1", "2: not valid YAML"},
	{"contact: *abc", "names no anchor"},
	{"contact: !abc d", "as a tag"},
	{"contact: a\n---\nagent: b", "3: a second YAML document"},
	{"contact: a\ncontact: b", "2: contact: this key is already given on line 1"},
	{"contact: a\nsorces: []", "2: sorces: unknown key; did you mean `sources`?"},
	{"default: {}", "did you mean `defaults`?"},
	{"network: {speed: 1}", "choose from allow, delay,"},
	{"contact: ${SUJIP_TEST_UNSET}", "SUJIP_TEST_UNSET is not set"},
	{"network:\n  retries: ${SUJIP_TEST_UNSET}", "2: network.retries: the environment variable"},
	{"contact: ${A B}", "write $${"},
	{"contact: ${A", "write $${"},
	{`contact: "a\nb"`, "one line"},
	{"agent: Mozilla/5.0 (X11)", "product token"},
	{"timezone: KST", "IANA"},
	{"database: oracle://db/x", "postgres://"},
	{"database: root:pw@tcp(db:3306)/x", "SQLite file"},
	{"database: 'postgres://u:a#b@db/x'", "%XX"},
	{"redis: localhost:6379", "redis://"},
	{"include: gone.yaml", "gone.yaml"},
	{"include: 'a/**/*.yaml'", "one level"},
	{"network: 3", "must be a mapping"},
	{"network: {allow: [intranet]}", "CIDR"},
	{"network: {delay: 2}", "2s..4s"},
	{"network: {delay: 4s..2s}", "shorter time first"},
	{"network: {backoff: -1s}", "not a duration"},
	{"network: {page_timeout: 0s}", "longer than 0s"},
	{"network: {per_host: 0}", "less than 1"},
	{"network: {retries: 1.5}", "whole number"},
	{"network: {retries: 99999999999}", "beyond"},
	{"network: {max_body: lots}", "10MB"},
	{"network: {ca_file: gone.pem}", "gone.pem"},
	{"network: {hosts: {'https://a.example': {}}}", "host name"},
	{"server: {listen: 8080}", "host and a port"},
	{"postings: {model: {name: m}}", "`url` is missing"},
	{"mail: {url: 'imap://m.example', from: a@example.org}", "smtp://"},
	{"mail: {url: 'smtp://m.example', from: nobody}", "mail address"},
	{"alerts: {to: a@example.org}", "needs `mail"},
	{"alerts: {webhook: chat.example}", "http://"},
	{"reports: [{name: r, to: a@example.org}]", "needs `mail"},
	{"reports:\n- {name: r}\n- {name: r}", "3: reports.name: the report on line 2"},
	{"reports: [{name: r, queries: [{title: t}]}]", "`sql` is missing"},
	{"reports: [{name: r, queries: [{sql: q, chart: pie}]}]", "line, bar"},
	{"reports: [null]", "empty"},
	{"archive: {url: 'gs://b'}", "s3://"},
	{"archive: {url: out, formats: [xml]}", "csv, tsv"},
	{"defaults: {name: a}", "name of its own"},
	{"defaults: {mdoe: new}", "defaults.mdoe: unknown key; did you mean `mode`?"},
	{"defaults: {mdoe: new, " + feedKeys + "}\nsources: [{name: a}, {name: b}]", "1: defaults.mdoe"},
	{"sources: [a]", "a source is a mapping"},
	{"sources: [{" + feedKeys + "}]", "`name` is missing"},
	{"sources: [{nam: a, " + feedKeys + "}]", "did you mean `name`?"},
	{"sources: [{name: a b, " + feedKeys + "}]", "letters, digits"},
	{"sources: [{name: sujip-runs, " + feedKeys + "}]", "set `table`"},
	{"sources:\n- name: a\n  url: https://a.example/\n  items: #list li\n  fields: {url: a@href}", "4: items: has no value"},
	{"sources:\n- {name: a, " + feedKeys + "}\n- {name: A, " + feedKeys + "}", "3: name: \"A\" is also the name of the source at sujip.yaml:2"},
	{"sources:\n- {name: a, " + feedKeys + "}\n- {name: b, table: A, " + feedKeys + "}", "only in case"},
	{"sources:\n- {name: a, " + feedKeys + "}\n- {name: b, table: a, " + site + "fields: {published: p}}", "has type text here and datetime in source a"},
	{"sources:\n- {name: a, " + feedKeys + "}\n- {name: b, table: a, " + site + "fields: {Title: p}}", "only in case"},
	{"contact: &a [*a]", "aliases"},
	{aliasBomb(), "aliases"},
}

// Each of these, as the keys of a source, has exactly one problem.
var badSources = []struct{ keys, want string }{
	{"fields: {a: b}", "needs one of `url`"},
	{"ulr: 'https://a.example/', fields: {a: b}", "did you mean `url`?"},
	{site + "command: [x], fields: {url: b}", "cannot go with `url`"},
	{"url: [], fields: {a: b}", "cannot be empty"},
	{"url: a.example, fields: {a: b}", "starts with http://"},
	{"url: 'https:///x', fields: {a: b}", "no host"},
	{"url: ['https://a.example/', 'https://a.example/'], fields: {a: b}", "already given"},
	{"url: [{set: {a: b}}], fields: {a: b}", "`url` is missing"},
	{"url: [{url: 'https://a.example/', set: {url: b}}], format: feed", "choose another name"},
	{"command: python3 crawl.py, fields: {url: u}", "no shell"},
	{"command: [x], items: rows, fields: {url: u}", "does not apply"},
	{"command: [x], fields: {a: b}", "told apart by `url`"},
	{site + links + "table: 'a;b'", "letters, digits and _"},
	{site + links + "table: Job_Postings", "sujip's own"},
	{site + links + "table: " + strings.Repeat("가", 22), "63 bytes"},
	{site + links + "method: DELETE", "GET, POST"},
	{site + links + "method: GET, form: {a: b}", "GET has no body"},
	{site + links + "form: {a: b}, json: {a: b}", "one body"},
	{site + links + "json: {p: {page}}", "in quotes"},
	{site + links + "json: nonsense", "valid JSON"},
	{site + links + "form: {a: b}, browser: true", "with GET"},
	{site + links + "headers: {user-agent: Chrome}", "says who it is"},
	{site + links + "headers: {'a b': c}", "name of a header"},
	{site + links + `headers: {A: "b\nC: d"}`, "one line"},
	{site + links + "headers: {A: b, a: c}", "given twice"},
	{site + links + "format: pdf", "html, feed, json, sitemap"},
	{site + links + "json_in: script", "`format: json`"},
	{site + links + "locale: nowhere at all", "locale"},
	{site + links + "encoding: klingon", "klingon"},
	{site + links + "mode: sometimes", "upsert, new, append, snapshot"},
	{site + links + "mode: append, key: [url]", "has no key"},
	{site + links + "key: [link]", `no field "link"`},
	{site + links + "key: [url, url]", "twice"},
	{site + links + "keep: {ulr: a}", "did you mean `url`?"},
	{site + links + "keep: {url: '(?=a)'}", "RE2"},
	{site + links + "since: {field: url, within: 1d}", "type: date"},
	{site + "fields: {d: {select: d, type: date}}, since: {field: d, within: 12h}", "30d, or month"},
	{site + links + "schedule: '0 4 * *'", "five fields"},
	{site + links + "schedule: '0 25 * * *'", "cron"},
	{site + links + "schedule: '0 0 31 2 *'", "never comes"},
	{site + links + "schedule: '@every 10ms'", "a second or more"},
	{site + links + "schedule: '@auto'", "the shortest and then the longest"},
	{site + links + "schedule: '@auto 15m'", "the shortest and then the longest"},
	{site + links + "schedule: '@auto 1d..15m'", "the shortest and then the longest"},
	{site + links + "schedule: '@auto 15m..1d', mode: snapshot", "which rows are gone"},
	{site + links + "schedule: '@auto 15m..1d', mode: append", "holes in the series"},
	{site + links + "ignore_robots: true", "written reason"},
	{site + links + "terms: {reviewed: last week}", "2025-09-03"},
	{site + links + "catch_up: maybe", "true or false"},
	{site + links + "pages: {start: 1}", "has no {page}"},
	{paged + links, "nothing fills it"},
	{paged + links + "pages: {next: a@href}", "does not fill"},
	{paged + links + "pages: {step: 0}", "cannot be 0"},
	{paged + links + "pages: {cursor: a, start: 2}", "for counted pages"},
	{site + links + "pages: {next: a, click: b}", "choose one"},
	{site + links + "pages: {click: b}, browser: false", "needs `browser: true`"},
	{site + links + "browser: {steps: [{click: a, scroll: 1}]}", "exactly one"},
	{site + links + "browser: {steps: [{fill: a}]}", "needs `text`"},
	{site + links + "browser: {steps: [{scroll: 1, times: 2}]}", "goes with `click`"},
	{site + links + "browser: {steps: [{goto: 'file:///etc'}]}", "http://"},
	{site + links + "browser: {wait: 'a['}", "browser.wait"},
	{site + links + "detail: {}", "reads nothing"},
	{site + links + "detail: {from: link, fields: {a: b}}", `no field "link"`},
	{site + links + "detail: {from: a, fields: {a: b}}", "the list must give it"},
	{site + links + "detail: {fields: {a: {auto: position}}}", "place in the list"},
	{site + "fields: {a: {select: b, type: int}}, detail: {from: a, fields: {a: {select: b, type: date}}}", "one type"},
	{feedKeys + ", items: li", "items of its own"},
	{feedKeys + ", fields: {a: {column: b}}", "use `select`"},
	{feedKeys + ", detail: {fields: {published: {select: b, type: date}}}", "gives published as datetime"},
	{site + "items: li", "stores nothing"},
	{site + "items: li, fields: {title: h3}", "told apart by `url`"},
	{site + "items: 'li[', fields: {url: a@href}", "items: "},
	{site + "feilds: {a: b}", "did you mean `fields`?"},
	{site + "fields: [a]", "must be a mapping"},
	{site + "fields: {a: }", "needs a selector"},
	{site + "fields: {a: ''}", "fields.a: "},
	{site + "fields: {a: [b, [c]]}", "a fallback is"},
	{site + "fields: {a: {selector: b}}", "did you mean `select`?"},
	{site + "fields: {a: {type: int}}", "needs one of `select`"},
	{site + "fields: {a: {select: b, value: c}}", "one input"},
	{site + "fields: {a: {select: b, type: integer}}", "did you mean `int`?"},
	{site + "fields: {a: {template: {b}}}", "in quotes"},
	{site + "fields: {a: [{select: b, type: int}, {select: c, type: date}]}", "one type"},
	{site + "fields: {a: {from: b}}", `no field "b"`},
	{site + "fields: {a: {template: '/x/{id}'}}", `no field "id"`},
	{site + "fields: {a: {template: '{a}'}}", "a → a"},
	{site + "fields: {a: {from: b}, b: {template: '{c}'}, c: {from: a}}", "a → b → c → a"},
	{site + "fields: {_id: a}", "cannot start with _"},
	{site + "fields: {'a-b': a}", "letters, digits and _"},
	{site + "fields: {xmin: a}", "PostgreSQL"},
	{site + "fields: {a: b, A: c}", "only in case"},
}

func aliasBomb() string {
	text := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := range 20 {
		text += fmt.Sprintf("a%d: &a%d [%s]\n", i+1, i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8))
	}
	return text
}

func wantOneProblem(t *testing.T, text, want string) {
	t.Helper()
	_, err := Parse("sujip.yaml", []byte(text))
	if problems, _ := errors.AsType[Problems](err); len(problems) != 1 || !strings.Contains(err.Error(), want) {
		t.Errorf("%.300s\nwant one problem with %q, got: %v", text, want, err)
	}
}

func TestBadConfigs(t *testing.T) {
	for _, test := range badConfigs {
		wantOneProblem(t, test.text, test.want)
	}
	for _, test := range badSources {
		wantOneProblem(t, "sources: [{name: s, "+test.keys+"}]", test.want)
	}
}

func TestAllProblemsComeAtOnceInOrder(t *testing.T) {
	_, err := Parse("sujip.yaml", []byte(`sources:
  - name: board
    url: https://a.example/
    key: [nmuber]
    fields:
      number: {select: td, type: integer}
    schedule: daily
network:
  dealy: 1s
`))
	problems, _ := errors.AsType[Problems](err)
	var lines []int
	for _, problem := range problems {
		lines = append(lines, problem.Line)
	}
	equal(t, fmt.Sprint(err), lines, []int{4, 6, 7, 9})
}

func TestASelectorCutByACommentIsWarnedOf(t *testing.T) {
	c := mustParse(t, "contact: a\nsources:\n- name: s\n  url: https://a.example/\n  fields:\n    a: main #price\n    b: h1 # the title\n")
	if len(c.Warnings) != 1 || !strings.HasPrefix(c.Warnings[0], `sujip.yaml:6: fields.a: YAML reads "#price"`) {
		t.Errorf("warnings: %q", c.Warnings)
	}
}
