package config

import (
	"path/filepath"
	"testing"
)

func sourceOf(t *testing.T, keys string) *Source {
	t.Helper()
	c, err := Parse(filepath.Join(t.TempDir(), "sujip.yaml"), []byte("sources: [{name: shop, "+keys+"}]"))
	if err != nil {
		t.Fatal(err)
	}
	return c.Sources[0]
}

// Stored rows are found by these forms, so they must never change.
func TestIdentitiesAreFrozen(t *testing.T) {
	t.Setenv("KEY", "k-5be0c41a")
	t.Setenv("REGION", "seoul")
	for url, want := range map[string][2]string{
		"https://a.example/?api_key=${KEY}":      {"https://a.example/?api_key=${KEY}"},
		"https://a.example/${REGION}?key=17":     {"https://a.example/seoul?key=17"},
		"https://a.example/?token=93d1f07c55":    {"https://a.example/?token=[hidden]"},
		"https://me:pw-93d1f07c@a.example/":      {"https://me:[hidden]@a.example/"},
		"https://a.example/?token=bitcoin&n=100": {"https://a.example/?token=bitcoin&n=100", "https://a.example/?token=[hidden]&n=100"},
	} {
		if want[1] == "" {
			want[1] = want[0]
		}
		source := sourceOf(t, `url: "`+url+`", fields: {title: h1}`)
		if got := [2]string{source.Identity.Of(source.URLs[0].URL), source.Identity.Former(source.URLs[0].URL)}; got != want {
			t.Errorf("%s: got %q, want %q", url, got, want)
		}
	}
}

func TestAFieldsHashFollowsWhatDecidesItsValue(t *testing.T) {
	const start = `url: "https://a.example/", items: li, `
	before := sourceOf(t, start+`fields: {id: "@data-id", url: {template: "/{id}"}, title: a}`)
	for keys, want := range map[string]string{
		`fields: {id: "@data-id", url: {template: "/{id}"}, title: {select: a, required: true}, more: b}, mode: new`: "",
		`fields: {id: "@data-id", url: {template: "/{id}"}, title: h3}`:                                              "title ",
		`fields: {id: "@id", url: {template: "/{id}"}, title: a}`:                                                    "id url ",
		`fields: {id: "@data-id", url: {template: "/{id}"}, title: a}, detail: {fields: {title: h1}}`:                "title ",
		`fields: {id: "@data-id", url: {template: "/{id}"}, title: a}, timezone: UTC`:                                "id url title ",
	} {
		after, changed := sourceOf(t, start+keys), ""
		for _, output := range before.Outputs {
			if after.findOutput(output.Name).Definition != output.Definition {
				changed += output.Name + " "
			}
		}
		if changed != want {
			t.Errorf("%s: %q changed, want %q", keys, changed, want)
		}
	}
}
