package e2e

import (
	"strings"
	"testing"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

func TestAReplayTakesARenamedFieldForTheSameOne(t *testing.T) {
	t.Parallel()
	const shop = `sources: [{name: shop, url: SITE/, items: "ul.goods > li", key: [KEY], fields: {title: a, NAMES}}]`
	p, site := newProject(t), testkit.NewSite(t).Page("/", testkit.Shop(1, 2))
	p.keeping(site, shop, "KEY", "url", "NAMES", "url: a@href, price: b")
	p.run(model.OK)
	site.Page("/", strings.Replace(testkit.Shop(1, 2), "200", "999", 1))
	same(t, "changed rows", p.run(model.OK).Updated, 1)
	p.sujip(0, "undo", "shop", "--write")
	p.sql("DELETE FROM shop WHERE title = 'Good 1'")

	p.keeping(site, shop, "KEY", "link", "NAMES", "link: {select: a@href, type: url, was: url}, won: {select: b, was: price}")
	p.sujip(0, "migrate", "--write")
	p.replay(model.OK, 0, 0, "shop", "--write")
	same(t, "rows", p.sql("SELECT title, won FROM shop"), "Good 2|200원")
}

func TestAReplayFollowsRenamedAndRetypedFieldsOfALevel(t *testing.T) {
	t.Parallel()
	const shop = `sources: [{name: shop, url: SITE/, key: [NAME, title], items: "ul.goods > li",
  via: [{items: li, fields: {url: a@href, NAME: SHELF, floor: FLOOR, day: {select: u, type: date}}}],
  fields: {title: a, url: a@href, low: {from: NAME, case: lower}}, detail: {fields: {writer: .by}}}]`
	p, site := newProject(t), storySite(t).Page("/", `<li><a href="/left">Left</a> <i>Floor 3</i> <u>2025-09-03</u>`).Page("/left", testkit.Shop(1, 2))
	p.keeping(site, shop, "NAME", "shelf", "SHELF", "a", "FLOOR", "i")
	p.run(model.OK)
	p.keeping(site, shop, "NAME", "rack", "SHELF", "{select: a, was: shelf}", "FLOOR", "{select: i, type: int}")
	p.sujip(0, "migrate", "--write")
	p.replay(model.OK, 0, 0, "shop", "--write", "--accept")
	same(t, "rows", p.sql("SELECT rack, low, floor FROM shop"), "Left|left|3\nLeft|left|3")

	p.sql("UPDATE shop SET day = NULL")
	p.replay(model.OK, 0, 2, "shop", "--write")
	same(t, "days", p.column("shop", "day"), "2025-09-03,2025-09-03")
}
