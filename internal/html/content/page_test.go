package content

import (
	"net/url"
	"testing"

	"sujip/internal/html/dom"
	"sujip/internal/model"
	"sujip/internal/value"
)

func TestAManualsNameIsNoPagesTitle(t *testing.T) {
	for markup, want := range map[string]string{
		`<title>Assert | Acme 2.0 Documentation</title><h1>Acme 2.0 documentation</h1><h2>Assert<a href="#a">#</a></h2>`: "Assert",
		`<title>Acme | How to assert things</title><h2>Acme</h2><h1>How to assert things</h1><h2>First steps</h2>`:       "How to assert things",
	} {
		doc, err := dom.Parse(&model.Page{URL: &url.URL{Scheme: "https", Host: "docs.example"}, Body: []byte(markup)}, "")
		if err != nil {
			t.Fatal(err)
		}
		if page, err := ReadPage(doc, value.Context{}); err != nil || page.Title != want {
			t.Errorf("got %q, %v, want %q", page.Title, err, want)
		}
		if title := Title(doc); title != want {
			t.Errorf("the title alone: got %q, want %q", title, want)
		}
	}
}
