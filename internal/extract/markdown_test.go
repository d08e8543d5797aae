package extract

import (
	"strings"
	"testing"
)

func TestAFieldIsReadAsMarkdown(t *testing.T) {
	got := list(t, `items: li, fields: {note: [.new, {select: .old, type: markdown, redact: true}]}`,
		`<li><p class=new><b>Read</b> <a href="../rules">this</a><script>run()</script><li><p class=old>*not bold* kim_a@site.example<li>`)
	column(t, got.Items[:1], "note", "**Read** [this](https://site.example/rules)")
	if second := got.Items[1]["note"].Text; !strings.HasPrefix(second, `\*not bold\* `) || strings.Contains(second, "kim") {
		t.Errorf("got %q", second)
	}
	got = list(t, `format: json, fields: {note: {select: html, type: markdown}}`, `{"html": "<h2>Plan</h2><ol><li>One</ol>"}`)
	column(t, got.Items, "note", "## Plan\n\n1. One")
}

func TestThePagesMainContentIsAnInput(t *testing.T) {
	got := list(t, `fields: {a: {auto: markdown}, b: {auto: markdown, type: markdown}}`,
		`<nav><a href="/">Home</a></nav><main><h1>Guide</h1><p>Start with <code>run</code>, and read what it says.</p></main>`)
	for _, name := range []string{"a", "b"} {
		column(t, got.Items, name, "# Guide\n\nStart with `run`, and read what it says.")
	}
}
