package markdown

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"
)

var base = &url.URL{Scheme: "https", Host: "docs.example", Path: "/guide/start"}

func TestStructureIsKept(t *testing.T) {
	for name, c := range map[string][2]string{
		"a heading's own link": {`<h2>Use<a href="#use">¶</a></h2>`, "## Use"},
		"links and pictures":   {`<a href="../api(2)">API</a> <img src="a.png" alt="[A]">`, `[API](https://docs.example/api%282%29) ![\[A\]](https://docs.example/guide/a.png)`},
		"a link to a script":   {`<a href="javascript:run()">Run</a>`, "Run"},
		"text like markup":     {`<p>1. &lt;b&gt; *a* snake_case 9~18시</p><p># no`, "1\\. \\<b> \\*a\\* snake_case 9~18시\n\n\\# no"},
		"nested lists":         {`<ol start=3><li>One<ul><li>Inner</ul><li>Two</ol>`, "3. One\n   - Inner\n4. Two"},
		"definitions":          {`<dl><dt>key<dd>What it does.</dl>`, "- **key**\n\n  What it does."},
		"a note":               {`<div class="admonition note"><p>Mind this.</div>`, "> Mind this."},
		"code with a fence":    {"<div class=highlight-python><pre><button>Copy</button>  x = '```'\n</pre></div>", "````python\n  x = '```'\n````"},
		"line numbers inline":  {"<pre><code class=language-go><span class=linenos>1</span>a\n<span class=linenos>2</span>b</code></pre>", "```go\na\nb\n```"},
		"line numbers beside":  {"<table><tr><td><pre>1\n2</pre><td><pre>a\nb</pre></table>", "```\na\nb\n```"},
		"a table":              {`<table><tr><th>Op<th>Use<tr><td><code>a|b</code><td>or<br>else<tr><td colspan=2>Both</table>`, "| Op | Use |\n| --- | --- |\n| `a\\|b` | or<br>else |\n| Both | |"},
		"a table of blocks":    {`<table><tr><td>Before<td><pre>code</pre></table>`, "Before\n\n```\ncode\n```"},
		"tabs": {`<div><div role=tablist><button role=tab>Linux</button><button role=tab>Mac</button></div><div role=tabpanel>apt</div><div role=tabpanel hidden>brew</div></div>`,
			"**Linux**\n\napt\n\n**Mac**\n\nbrew"},
		"numbers that touch": {`<span>$145</span><span>19% off</span> <b>1</b><b>2</b>`, "$145 19% off **12**"},
		"what is hidden":     {`<p>Shown<span hidden>label</span><template>no</template>`, "Shown"},
	} {
		if got, err := FromString(c[0], base); err != nil || got != c[1] {
			t.Errorf("%s: got %q, %v, want %q", name, got, err, c[1])
		}
	}
}

func TestPlainTextKeepsItsLines(t *testing.T) {
	if got := FromText("- one\n<b>two\n\nthree"); got != "\\- one\\\n\\<b>two\n\nthree" {
		t.Errorf("got %q", got)
	}
}

func TestMarkupThatWouldGrowWithoutBoundIsRefused(t *testing.T) {
	long := &url.URL{Scheme: "https", Host: "docs.example", Path: "/" + strings.Repeat("a", 2000) + "/"}
	if _, err := FromString(strings.Repeat("<a href=b>c</a> ", 5000), long); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestWhatEveryPageHasAtItsEndsIsTrimmed(t *testing.T) {
	own := func(n int) string {
		return fmt.Sprintf("# Function %d\n\nIt does thing %[1]d.\n\n## Parameters\n\n```\nf(%[1]d)\n```", n)
	}
	var pages []string
	for n := range RepeatedSample {
		pages = append(pages, "Try our new course!\n\n"+own(n)+"\n\nWas this page helpful?")
	}
	if got := FindRepeated(pages).Trim(pages[3]); got != own(3) {
		t.Errorf("got %q", got)
	}
	if got := FindRepeated(pages[:2]).Trim(pages[0]); got != pages[0] {
		t.Errorf("two pages were taken as proof: %q", got)
	}
}
