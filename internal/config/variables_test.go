package config

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestWrongVariables(t *testing.T) {
	const search = "url: 'https://a.example/?q={kw}', " + links
	thousand := "[" + strings.Join(strings.Split("abcdefghijklmnopqrstuvwxyz", ""), ", ") + "]"
	for keys, want := range map[string]string{
		search:                                                                                  "{kw} is not a variable",
		search + "each: {kw: []}":                                                               "needs a list of values",
		search + "each: {kw: [go, go]}":                                                         "already given on line 1",
		search + "each: {kw: [go], region: [a]}":                                                "no request holds {region}",
		search + "each: {kw: [go], page: [1]}":                                                  "a meaning of its own",
		search + "each: {kw: ['{today}']}":                                                      "put the date in the URL",
		search + "each: {kw: [go]}, json: {q: {kw}}":                                            "in quotes",
		search + "each: {kw: [go]}, headers: {X-Area: '{regoin}'}":                              "{regoin} is not a variable",
		search + `each: {kw: ["a\nb"]}, headers: {X-Word: '{kw}'}`:                              "line break",
		"url: 'https://a.example/?q={{kw}}', " + links + "each: {kw: [go]}":                     "two pairs of braces",
		"url: 'https://{kw}.a.example/', " + links + "each: {kw: [b.example/x]}":                "a part of the host",
		"url: 'https://a.example/v1/{kw}/list', " + links + "each: {kw: ['..']}":                "another folder",
		"url: 'https://a.example/?d={today-1w}', " + links:                                      "moves by whole days",
		"url: 'https://a.example/?d={today:YYYYMMDD}', " + links:                                "strftime",
		"url: 'https://a.example/?d={today:%Q}', " + links:                                      "followed by one of",
		"url: 'https://a.example/?d={todya}', " + links:                                         "write {today}",
		"command: [a], fields: {url: a}, each: {kw: [go]}":                                      "this source has none",
		paged + links + "pages: {cursor: 'header:Link'}":                                        "write `next: header:Link`",
		site + links + "browser: true, pages: {next: 'header:Link'}":                            "no headers to read",
		paged + links + "pages: {step: rows}":                                                   "`items` or a whole number",
		links + "url: [{url: 'https://a.example/{a}', set: {a: x}}, 'https://a.example/b/{a}']": "has no `set: {a: ...}`",
		links + "url: 'https://a.example/{a}/{b}/{c}', each: {a: " + thousand + ", b: " + thousand + ", c: " + thousand + "}": "more than 10000",
	} {
		wantOneProblem(t, "sources: [{name: s, "+keys+"}]", want)
	}
}

func TestEachMakesEveryCombinationInOrder(t *testing.T) {
	s := oneSource(t, links+"url: 'https://a.example/?q={kw}', form: {at: '{region}'}, each: {kw: [C++, 007], region: [서울, a b]}")
	var labels []string
	for _, start := range s.URLs {
		labels = append(labels, strings.TrimPrefix(s.Label(start), "https://a.example/"))
	}
	equal(t, "labels", labels, []string{"?q=C%2B%2B#region=서울", "?q=C%2B%2B#region=a%20b", "?q=007#region=서울", "?q=007#region=a%20b"})
	more := oneSource(t, links+"url: 'https://a.example/?q={kw}', form: {at: '{region}'}, each: {kw: [go], region: [busan]}")
	equal(t, "the definition under other values", more.Definition, s.Definition)
}

func TestAVariableMayBeOnlyInABrowsersGoto(t *testing.T) {
	s := oneSource(t, site+links+"browser: {steps: [{goto: '/find/{kw}'}]}, each: {kw: [a/b]}")
	equal(t, "label", s.Label(s.URLs[0]), "https://a.example/#kw=a/b")
	equal(t, "goto", Values{Set: s.URLs[0].Set}.URL(s.Browser.Steps[0].Goto), "/find/a%2Fb")
	wantOneProblem(t, "sources: [{name: s, "+site+links+"before: 'https://a.example/?d={today}'}]", "cannot hold {today}")
}

func TestFillingABody(t *testing.T) {
	set := map[string]string{"kw": `a "b"`, "id": "7", "next": "{kw}"}
	for _, test := range []struct {
		template, page string
		paging         Paging
		want           string
	}{
		{`{"q":"{kw}","id":"{id}","x":"{other}","y":"{next}"}`, "", NoPaging, `{"q":"a \"b\"","id":"7","x":"{other}","y":"{kw}"}`},
		{`{"id":{id},"q":{kw}}`, "", NoPaging, `{"id":7,"q":"a \"b\""}`},
		{`{"page":"{page}","tag":"p{page}"}`, "2", Counted, `{"page":2,"tag":"p2"}`},
		{`{"after":"{page}"}`, "", ByCursor, `{"after":""}`},
		{`{"query":"{rows {id}}","variables":{"after":"{page}"}}`, "", ByCursor, `{"query":"{rows {id}}","variables":{"after":null}}`},
		{`{"variables":{"input":{"after":"{page}"}}}`, "12", ByCursor, `{"variables":{"input":{"after":"12"}}}`},
		{`{"variables":"{\"after\":\"{page}\"}"}`, "", ByCursor, `{"variables":"{\"after\":null}"}`},
		{`{"query":"{rows(q: \"{kw}\", id: {id}) {id}}"}`, "", NoPaging, `{"query":"{rows(q: \"a \\\"b\\\"\", id: 7) {id}}"}`},
	} {
		equal(t, test.template, string(Values{Set: set, Page: test.page, Paging: test.paging}.JSON([]byte(test.template))), test.want)
	}
}

func TestAnyValueArrivesAsItIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune(`{}"\&=+%#/? kw`)))).Draw(t, "text")
		values := Values{Set: map[string]string{"kw": text}}
		address, err := url.Parse(values.URL(`https://a.example/s/{kw}?q={kw}&filter={"q":"{kw}"}`))
		if err != nil {
			t.Fatal(err)
		}
		var inURL, inBody struct{ Q string }
		if err := json.Unmarshal([]byte(address.Query().Get("filter")), &inURL); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal(values.JSON([]byte(`{"q":"{kw}"}`)), &inBody); err != nil {
			t.Fatal(err)
		}
		for place, got := range map[string]string{"path": strings.TrimPrefix(address.Path, "/s/"), "query": address.Query().Get("q"),
			"JSON in the query": inURL.Q, "body": inBody.Q, "form": values.Text("q", "{kw}")} {
			if got != text {
				t.Fatalf("the %s has %q", place, got)
			}
		}
	})
}

func TestMovingDates(t *testing.T) {
	zone, err := time.LoadLocation("America/Santiago") // which skipped the first hour of 2025-09-07
	if err != nil {
		t.Fatal(err)
	}
	values := Values{Now: time.Date(2025, 9, 8, 23, 30, 0, 0, zone)}
	for template, want := range map[string]string{
		"?d={today}":                  "?d=2025-09-08",
		"?d={today-1d}&e={today+30d}": "?d=2025-09-07&e=2025-10-08",
		"{today-8d:%Y/%m/%d}":         "2025/08/31",
		"?d={today:%-m/%-d/%y}":       "?d=9%2F8%2F25",
		"?d={today:%FT%T%z}":          "?d=2025-09-08T00%3A00%3A00-0300",
		"?d={today:%s}":               "?d=1757300400",
	} {
		equal(t, template, values.URL("https://a.example/"+template), "https://a.example/"+want)
	}
}

func TestASecretInAVariableIsHiddenAndItsNameIsNot(t *testing.T) {
	t.Setenv("TOKEN", "5be0c41a93d1f07c")
	c := mustParse(t, "sources: [{name: s, "+links+"headers: {Authorization: 'Bearer {account}'}, "+
		"url: [{url: 'https://a.example/?token={currency}', set: {account: '${TOKEN}', currency: won}}]}]")
	equal(t, "label", c.Hide(c.Sources[0].Label(c.Sources[0].URLs[0])), "https://a.example/?token=won#account="+hidden)
	equal(t, "an echo", c.Mask("for 5be0c41a93d1f07c"), "for "+hidden)
	equal(t, "literal secrets", len(c.LiteralSecrets), 0)
}

func FuzzPlaceholders(f *testing.F) {
	f.Add(`{"query":"{a(b: {kw}) {id}} # {kw}","variables":"{\"c\":\"{page}\"}"}`, `"`)
	f.Add(`https://{kw}@{kw}/{today}?variables=%7B%22a%22:%22{page}%22%7D`, "{kw}")
	f.Fuzz(func(t *testing.T, template, text string) {
		values := Values{Set: map[string]string{"kw": text}, Page: text, Paging: ByCursor, Now: time.Unix(0, 0)}
		if filled := values.JSON([]byte(template)); json.Valid([]byte(template)) && !json.Valid(filled) {
			t.Errorf("no longer JSON: %s", filled)
		}
		if left := (Values{}).URL(template); left != template {
			t.Errorf("changed with no values: %s", left)
		}
		values.URL(template)
	})
}
