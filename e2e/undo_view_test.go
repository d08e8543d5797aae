package e2e

import (
	"net/http"
	"strings"
	"testing"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

func TestAnUndoIsListedAndIsNoSignOfHealth(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t).Page("/", testkit.Shop(1, 2))
	p.config("reports: [{name: daily, queries: [{sql: SELECT 1}]}]\nsources:\n" + shopAt("shop", site.URL+"/", `after_sql: ["SELECT 1"]`))
	contains(t, p.sujip(1, "undo", "shop").err, "nothing is stored yet")
	p.run(model.OK)
	site.Page("/", strings.Replace(testkit.Shop(1, 2, 3), "200", "250", 1))
	p.run(model.OK)
	site.Handle("/", testkit.Status(http.StatusForbidden))
	p.run(model.Blocked)

	preview := p.sujip(0, "undo", "shop")
	contains(t, strings.Join(strings.Fields(preview.out), " "), "Would take back run 2 of shop: 1 row removed, 1 changed back, 0 returned.", "price 250 200")
	contains(t, preview.err, "sujip undo shop --run 2 --write", "`after_sql` did is not taken back")
	same(t, "rows after the preview", p.sql("SELECT sum(price) FROM shop"), "650")
	p.sujip(2, "undo", "shop", "--run", "0", "--write")
	same(t, "what it undoes", decoded[model.Run](t, p.sujip(0, "undo", "shop", "--write", "--json").out).Undoes, 2)
	same(t, "rows", p.sql("SELECT sum(price) FROM shop"), "300")

	contains(t, p.sujip(0, "runs").out, " undo ", "back to before run 2", "403")
	contains(t, p.sujip(0, "report", "daily").out, "Sources that need attention: 1 of 1")
	s := p.serve()
	same(t, "the last run", s.source("shop").LastRun.Status, model.Blocked)
	contains(t, s.want(http.StatusOK, "GET /sources/shop", ""), `class="undo"`, "Back to before run 2", "The site refused access")
}

func TestAWarningShowsAmber(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t).Handle("/", testkit.PagedShop(10, testkit.Span(30, 1)...))
	p.config("reports: [{name: daily, queries: [{sql: SELECT 1}]}]\nsources:\n" + shopAt("shop", site.URL+"/?page={page}", "mode: new", "pages: {max: 1}"))
	p.run(model.OK)
	site.Handle("/", testkit.PagedShop(10, testkit.Span(60, 1)...))
	contains(t, strings.Join(strings.Fields(p.sujip(0, "run").out), " "), "shop ok", "s gap shop:")
	contains(t, p.sujip(0, "report", "daily").out, "Sources that need attention: 1 of 1", "#b45309", "gap")
	s := p.serve()
	contains(t, s.want(http.StatusOK, "GET /", ""), "1 source needs attention", `class="pill warn"`, `<a class="warn" href="/runs/2"`, `<a class="ok" href="/runs/1"`)
	contains(t, s.want(http.StatusOK, "GET /metrics", ""), `sujip_source_warning{reason="gap",source="shop"} 1`, `sujip_source_warning{reason="stale",source="shop"} 0`)
}
