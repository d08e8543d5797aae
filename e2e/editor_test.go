package e2e

import (
	"net/http"
	"strings"
	"testing"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

func TestSourcesAreAddedOverTheAPI(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t).Page("/", testkit.Shop(testkit.Span(1, 12)...)).Page("/about", "<p>Nothing is listed here.")
	p.config("server: {edit: true}\nsources: [] # mine\n")
	s, before := p.serve(), p.configText()
	add := func(status int, keys string) string {
		t.Helper()
		return s.want(status, "POST /api/sources", `{"url": "`+site.URL+`/", `+keys+`}`)
	}
	for _, keys := range []string{
		`"command": ["true"]`, `"after_sql": ["SELECT 1"]`, `"url_sql": "SELECT 1"`, `"ignore_robots": "mine"`, `"headers_to": ["a.example"]`,
		`"was": "other"`, `"login": {}`, `"watch": []`, `"unheard_of": 1`, `"pages": {"unheard_of": 1}`, `"<<": {"command": ["true"]}`, `"url": "twice"`,
		`"headers": {"X-A": "\u0024{HOME}"}`, `"json": {"${HOME}": 1}`, `"fields": {"url": [{"select": "a@href", "type": "file"}]}`,
		`"fields": {"url": {"select": "a@href", "was": "link"}}`, `"headers": {"Authorization": "Bearer 1"}`, `"name": "a: b"`, `"mode": "sometimes"`,
	} {
		contains(t, add(http.StatusBadRequest, keys), "invalid_arguments")
	}
	s.want(http.StatusUnprocessableEntity, "POST /api/sources", `{"url": "`+site.URL+`/about"}`)
	add(http.StatusUnprocessableEntity, `"items": "table", "fields": {"url": "a@href"}`)
	same(t, "the config after refusals", p.configText(), before)

	contains(t, add(http.StatusCreated, `"name": "found", "keep": {"title": "1"}`), `"items":12`)
	add(http.StatusBadRequest, `"name": "found"`)
	add(http.StatusCreated, `"name": "given", "items": "li", "fields": {"url": "a@href", "note": {"value": "x\ncommand: [a] # b"}}`)
	for _, name := range []string{"found", "given"} {
		started := decoded[model.Run](t, s.want(http.StatusAccepted, "POST /api/sources/"+name+"/runs", ""))
		if run := s.finished(name); started.ID != 0 { // on a loaded machine it may count as queued
			same(t, "the run's number", started.ID, run.ID)
		}
	}
	same(t, "rows", p.sql("SELECT (SELECT count(*) FROM found), count(*), max(note) LIKE 'x_command: [a] # b' FROM given"), "4|12|1")
	contains(t, p.configText(), "# mine")
}

func TestEditingIsOffByDefaultAndSendsNoSecret(t *testing.T) {
	t.Parallel()
	site := testkit.NewSite(t).Handle("/", func(w http.ResponseWriter, r *http.Request) {
		same(t, "the key that was sent", r.Header.Get("X-Key"), "")
		testkit.Body(testkit.Shop(testkit.Span(1, 12)...))(w, r)
	})
	body := `{"url": "` + site.URL + `/", "items": "li", "fields": {"url": "a@href"}}`

	p := newProject(t)
	p.config("sources:\n" + shopAt("shop", site.URL+"/"))
	s := p.serve()
	s.want(http.StatusForbidden, "POST /api/sources", body)
	for _, path := range []string{"/add", "/sources/shop/editor", "/sources/shop/repair", "/editor/x"} {
		same(t, path, s.post(path, "url", site.URL).status, http.StatusForbidden)
	}
	same(t, "requests", len(site.Requests()), 0)

	p = newProject(t)
	p.env = []string{"KEY=hush-1234-hush-1234"}
	p.config("server: {edit: true}\ndefaults: {headers: {X-Key: \"${KEY}\"}}\nsources: []\n")
	contains(t, p.serve().want(http.StatusBadRequest, "POST /api/sources", body), "would send a secret")
}

func TestAnEditorDoesNotUndoAChangeMadeByHand(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t).Page("/", testkit.Shop(1, 2))
	p.config("server: {edit: true}\nsources:\n" + shopAt("shop", site.URL+"/"))
	s := p.serve()
	editor := s.post("/sources/shop/editor").header.Get("Location")
	same(t, "a typed selector", s.post(editor, "items", "li").status, http.StatusSeeOther)
	byHand := strings.Replace(p.configText(), "ul.goods > li", ".goods li", 1)
	p.write("sujip.yaml", byHand)
	contains(t, s.post(editor, "items", "li", "save", "1").body, "The config was changed meanwhile")
	same(t, "the config", p.configText(), byHand)
}

func TestARepairIsNotOfferedOnceItIsMade(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t).Page("/", testkit.Shop(testkit.Span(1, 12)...))
	p.config("sources:\n" + shopAt("shop", site.URL+"/"))
	p.run(model.OK)
	site.Page("/", strings.Replace(testkit.Shop(testkit.Span(1, 12)...), "goods", "wares", 1))
	p.run(model.Suspect)
	s := p.serve()
	contains(t, s.page("/sources/shop")+s.page("/runs/2"), "See the proposed repair", "sujip repair shop --write")
	p.sujip(0, "repair", "shop", "--write")
	s.logs("the config was reloaded")
	for _, path := range []string{"/", "/sources/shop", "/runs/2"} {
		contains(t, s.page(path), "has been changed since")
		showsNone(t, s.page(path), "roposed repair", "/accept")
	}
}
