package e2e

import (
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"sujip/internal/testkit"
)

// agent is a connected client of the Model Context Protocol.
type agent struct {
	t *testing.T
	*sdk.ClientSession
}

func connect(t *testing.T, transport sdk.Transport) agent {
	t.Helper()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return agent{t, session}
}

// call gives a tool its one argument, requires success or failure, and returns the answer.
func (a agent) call(succeeds bool, tool, name, value string) string {
	a.t.Helper()
	arguments := map[string]string{name: value}
	delete(arguments, "")
	result, err := a.CallTool(a.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		a.t.Fatal(err)
	}
	text := result.Content[0].(*sdk.TextContent).Text
	if result.IsError == succeeds {
		a.t.Fatalf("%s(%s) gave: %s", tool, value, text)
	}
	return text
}

func bookList(price string) string {
	var items strings.Builder
	for _, n := range strings.Fields("1 2 3 4 5 6") {
		items.WriteString(`<li><a href="/books/` + n + `">A book about the number ` + n + `</a> <b class="price">` + n + price + `원</b></li>`)
	}
	return `<main><ul class="books">` + items.String() + "</ul></main>"
}

func TestAnAgentGoesFromAPageToItsRows(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t).Page("/story", storyPage()).Page("/books", bookList(",000"))
	p.config("")
	command := exec.Command(binary, "mcp")
	command.Dir = p.dir
	a := connect(t, &sdk.CommandTransport{Command: command})

	var names []string
	for tool, err := range a.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	slices.Sort(names)
	same(t, "tools", strings.Join(names, " "), "changes describe_table list_sources propose_source query read_page read_posting run_source")
	contains(t, a.call(true, "read_page", "url", site.URL+"/story"), "# 도서관 운영 연장")
	contains(t, a.call(false, "read_page", "url", site.URL+"/gone"), "404")
	contains(t, a.call(false, "read_posting", "text", "Too short"), "characters")

	proposal := decoded[struct{ YAML string }](t, a.call(true, "propose_source", "url", site.URL+"/books"))
	same(t, "sources after a proposal", a.call(true, "list_sources", "", ""), "[]\n")
	p.config("sources:\n" + proposal.YAML)
	contains(t, a.call(true, "run_source", "name", "books"), `"status":"ok"`, `"new":6`)
	contains(t, a.call(true, "describe_table", "table", "books"), `{"name":"price","type":"price"}`, `"database":"sqlite"`)
	contains(t, a.call(true, "query", "sql", "SELECT sum(price), NULL FROM books"), `"rows":[["21000",null]]`)
	contains(t, a.call(true, "query", "sql", "SELECT 1 FROM books a, books b, books c, books d"), "at most 500 rows")
	for _, statement := range []string{"DELETE FROM books", "WITH x AS (SELECT 1) DELETE FROM books", "SELECT 1; DROP TABLE books"} {
		a.call(false, "query", "sql", statement)
	}
	same(t, "rows", p.sql("SELECT count(*) FROM books"), "6")

	site.Page("/books", bookList(",100"))
	a.call(true, "run_source", "name", "books")
	contains(t, a.call(true, "changes", "table", "books"), `"old":6000,"new":6100`)
	site.Page("/books", "<p>Closed for the holidays.</p>")
	contains(t, a.call(false, "run_source", "name", "books"), "suspect", "no_items")
	contains(t, a.call(false, "run_source", "name", "*"), "list_sources")
}

type withBearer string

func (token withBearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

func TestServeOffersTheToolsBehindItsToken(t *testing.T) {
	t.Parallel()
	const token = "a-long-token-for-the-agent"
	p, site := newProject(t), testkit.NewSite(t).Page("/books", bookList(",000"))
	p.config("server: {token: TOKEN}\nsources: [{name: books, url: SITE/books, items: li, fields: {url: a@href}}]", "SITE", site.URL, "TOKEN", token)
	s := p.serve()
	s.want(401, "POST /mcp", `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`)
	a := connect(t, &sdk.StreamableClientTransport{Endpoint: s.url + "/mcp", HTTPClient: &http.Client{Transport: withBearer(token)}})
	contains(t, a.call(true, "run_source", "name", "books"), `"new":6`)
	contains(t, a.call(true, "list_sources", "", ""), `"table":"books"`, `"status":"ok"`)
}
