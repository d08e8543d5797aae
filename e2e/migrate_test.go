package e2e

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

const (
	teaKeys = "key: [sku], fields: {sku: sku, title: title, price: price}"
	green   = "'sku': '007', 'title': 'Green tea', 'price': '1,200.5 won'"
	dearer  = "'sku': '007', 'title': 'Green tea', 'price': '1,300.25 won'"
	black   = "'sku': '012', 'title': 'Black tea', 'price': '900 won'"
	white   = "'sku': '031', 'title': 'White tea', 'price': '2,000 won'"
)

func TestEverythingAboutASourceChangesAtOnce(t *testing.T) {
	eachStored(t, func(t *testing.T, s *stored) {
		s.sources("name: shop, mode: snapshot, " + teaKeys)
		s.serve("/items", green, black, white)
		s.collect(model.Counts{New: 3})
		s.serve("/items", dearer, black)
		s.collect(model.Counts{Updated: 1, Unchanged: 1, Removed: 1})
		s.exec("CREATE INDEX by_run ON shop (_first_run)")
		before := s.everything("shop")

		s.sources("name: market, was: shop, mode: snapshot, key: [code], fields: {code: {select: sku, type: int, was: sku}, title: title, " +
			"won: {select: price, type: price, was: price}}")
		s.refusedRun()
		contains(t, s.sujip(0, "migrate").out, "Rename source shop to market (2 rows)", "Rename table shop to market", "from text to price", "1,300.25 won")
		same(t, "the table after a preview", s.everything("shop"), before)
		s.migrate()
		contains(t, s.sujip(0, "export", "market").out, `{"code":7,"title":"Green tea","won":1300.25,"_id":1,"_source":"market"`)
		contains(t, s.sujip(0, "changes", "market", "--json").out, `"source":"market","key":"`+model.Key("7")+`","label":"7","field":"won","old":1200.5,"new":1300.25`)
		s.has("SELECT DISTINCT source FROM sujip_runs", "market")

		s.serve("/items", dearer, black, white)
		s.collect(model.Counts{New: 1, Unchanged: 2})
		s.has("SELECT _id, code FROM market ORDER BY _id", "1|7 2|12 3|31")
		s.sujip(0, "undo", "market", "--run", "2", "--write")
		s.has("SELECT COUNT(*) FROM market WHERE won IN (1200.5, 900, 2000)", "3")
		if s.is("mysql") {
			s.exec("DROP INDEX by_run ON market")
		} else if s.is("postgres") {
			s.has("SELECT COUNT(*), COUNT(*) FILTER (WHERE indexname = 'by_run') FROM pg_indexes WHERE tablename = 'market'", "5|1")
		}
	})
}

func TestWhatWouldBeLostIsNamedAndRefused(t *testing.T) {
	eachStored(t, func(t *testing.T, s *stored) {
		s.sources("name: shop, " + teaKeys)
		s.serve("/items", green, "'sku': '7', 'title': 'Oolong', 'price': '300 won'", "'sku': '8', 'title': 'Puer', 'price': 'ask us'")
		s.collect(model.Counts{New: 3})
		before := s.everything("shop")

		s.sources("name: shop, key: [sku], fields: {sku: {select: sku, type: int}, title: title, price: {select: price, type: price}}")
		s.refusedRun()
		got := s.sujip(1, "migrate", "--write")
		contains(t, got.out+got.err, "1 value would be dropped", "ask us", "1 row would be merged", "shop 2  shop 1", "--drop")
		same(t, "the table", s.everything("shop"), before)

		s.migrate("--drop")
		s.has("SELECT _id, sku, title FROM shop WHERE price = 1200.5 OR price IS NULL ORDER BY _id", "1|7|Green tea 3|8|Puer")
	})
}

func TestAUsersIndexesAndViewsSurviveOrAreNamed(t *testing.T) {
	eachStored(t, func(t *testing.T, s *stored) {
		s.sources("name: shop, key: [sku], fields: {sku: sku, price: {select: price, type: int}}")
		s.serve("/items", black, white)
		s.collect(model.Counts{New: 2})
		s.exec("CREATE INDEX by_price ON shop (price)", "CREATE VIEW cheap AS SELECT sku, price AS cost FROM shop WHERE price < 1000",
			"CREATE VIEW cheap_count AS SELECT COUNT(*) AS n FROM cheap")
		dropViews := []string{"DROP VIEW cheap_count", "DROP VIEW cheap"}

		s.sources("name: shop, key: [sku], fields: {sku: sku, price: {select: price, type: number}}")
		switch {
		case s.is("postgres"):
			contains(t, s.sujip(1, "migrate", "--write", "--drop").out, "your view `cheap`")
			s.exec(dropViews...)
			s.migrate()
			s.exec("CREATE VIEW cheap AS SELECT sku FROM shop WHERE price < 1000", "CREATE VIEW cheap_count AS SELECT COUNT(*) AS n FROM cheap")
		case s.is("mysql"):
			contains(t, s.sujip(1, "migrate", "--write", "--drop").out, "your index `by_price`")
			s.exec("DROP INDEX by_price ON shop")
			s.migrate()
			s.exec("CREATE INDEX by_price ON shop (price)")
		default:
			s.migrate()
		}
		s.has("SELECT n FROM cheap_count", "1")

		s.sources("name: shop, table: teas, key: [sku], fields: {sku: sku, won: {select: price, type: number, was: price}}")
		s.refusedRun()
		if s.is("mysql") {
			contains(t, s.sujip(1, "migrate", "--write").out, "your view `cheap` uses table `shop`", "uses column `price`")
			s.exec(dropViews...)
			s.migrate()
			s.exec("DROP INDEX by_price ON teas")
		} else {
			s.migrate()
			s.has("SELECT n FROM cheap_count", "1")
			s.exec("DROP INDEX by_price")
		}
		s.collect(model.Counts{Unchanged: 2})
	})
}

func TestSourcesJoinAndLeaveASharedTable(t *testing.T) {
	eachStored(t, func(t *testing.T, s *stored) {
		const other = "name: b, url: SITE/b, "
		s.sources("name: a, "+teaKeys, other+"key: [sku], fields: {sku: sku, price: price, note: title}")
		s.serve("/items", green, black)
		s.serve("/b", green, white)
		s.sujip(0, "run")
		s.serve("/b", dearer, white)
		s.collect(model.Counts{Updated: 1, Unchanged: 1}, "b")

		const typed = "key: [sku], fields: {sku: sku, price: {select: price, type: price}}"
		s.sources("name: a, table: teas, "+typed, other+"table: teas, "+typed)
		s.refusedRun("b")
		contains(t, s.migrate(), "Rename table a to teas", "Move source b from table b to teas", "rises by 2")
		s.has("SELECT _id, _source, sku, note FROM teas WHERE price > 1000 ORDER BY _id", "1|a|007| 3|b|007|Green tea 4|b|031|White tea")
		s.has("SELECT table_name, row_id, new_value FROM sujip_changes", "teas|3|1300.25")
		s.serve("/b", dearer, white, black)
		s.collect(model.Counts{New: 1, Unchanged: 2}, "b")

		// One source renames a field that the other still has.
		const renamed = "key: [sku], fields: {sku: sku, won: {select: price, type: price, was: price}}"
		s.sources("name: a, table: teas, "+typed, other+"table: teas, "+renamed)
		s.refusedRun("b")
		s.migrate()
		s.has("SELECT _source, COUNT(price), COUNT(won) FROM teas GROUP BY _source ORDER BY _source", "a|2|0 b|0|3")
		s.sujip(0, "run")

		ids := s.ask("SELECT _id FROM teas WHERE _source = 'b' ORDER BY _id")
		s.sources("name: a, table: teas, "+typed, other+"table: leaves, "+renamed)
		s.migrate()
		s.has("SELECT _id FROM leaves ORDER BY _id", ids)
		s.has("SELECT DISTINCT _source FROM teas", "a")
		s.serve("/b", dearer, white, black, "'sku': '1', 'price': '5'")
		s.collect(model.Counts{New: 1, Unchanged: 3}, "b")
	})
}

func TestASourceRenamedWithoutWasStoresNothing(t *testing.T) {
	eachStored(t, func(t *testing.T, s *stored) {
		s.sources("name: shop, " + teaKeys)
		s.serve("/items", green, black)
		s.collect(model.Counts{New: 2})
		s.serve("/items", white, green, black)
		s.sources("name: Market, " + teaKeys)
		contains(t, s.refusedRun(), "`was: shop`")
		same(t, "rows", s.sujip(0, "export", "Market").out, "")

		s.sources("name: Market, was: shop, " + teaKeys)
		s.migrate()
		s.collect(model.Counts{New: 1, Unchanged: 2})

		s.sources("name: market, was: Market, " + teaKeys)
		s.migrate()
		s.collect(model.Counts{Unchanged: 3})
	})
}

func TestAnotherSiteWithTheSameIDsIsNoRenamedSource(t *testing.T) {
	s := onSQLite(t)
	s.sources("name: shop, " + teaKeys)
	s.serve("/items", green, black)
	s.collect(model.Counts{New: 2})
	s.serve("/bikes", "'sku': '007', 'title': 'Racer', 'price': '5'", "'sku': '012', 'title': 'Tandem', 'price': '6'")
	s.sources("name: bikes, url: SITE/bikes, " + teaKeys)
	s.collect(model.Counts{New: 2})
}

func TestRowsThatWereDoubledAreJoined(t *testing.T) {
	s := onSQLite(t)
	s.sources("name: shop, " + teaKeys)
	s.serve("/items", green, black)
	s.collect(model.Counts{New: 2})
	s.serve("/items", black, white)
	s.sources("name: market, key: [sku], fields: {sku: sku, title: title, cost: price}")
	s.collect(model.Counts{New: 2}, "--accept")

	s.sources("name: market, was: shop, key: [sku], fields: {sku: sku, title: title, cost: {select: price, was: price}}")
	contains(t, s.sujip(1, "migrate", "--write").out, "1 row would be merged")
	s.migrate("--drop")
	s.has("SELECT sku, cost FROM market ORDER BY sku", "007|1,200.5 won 012|900 won 031|2,000 won")
	s.collect(model.Counts{Unchanged: 2})
}

func TestAFieldRenamedWithoutWasIsJoinedLater(t *testing.T) {
	eachStored(t, func(t *testing.T, s *stored) {
		s.sources("name: shop, " + teaKeys)
		s.serve("/items", green, black)
		s.collect(model.Counts{New: 2})
		s.serve("/items", black, white)
		s.sources("name: shop, key: [sku], fields: {sku: sku, title: title, cost: price}")
		s.collect(model.Counts{New: 1, Updated: 1})

		s.sources("name: shop, key: [sku], fields: {sku: sku, title: title, cost: {select: price, was: price}}")
		s.refusedRun()
		s.migrate()
		s.has("SELECT cost FROM shop ORDER BY _id", "1,200.5 won 900 won 2,000 won")
		same(t, "the old column is left", strings.Contains(s.sujip(0, "export", "shop").out, `"price"`), false)
	})
}

func TestNoChangeOfKeyDoublesARow(t *testing.T) {
	s := onSQLite(t)
	// One row's new key is the other's old one.
	s.serve("/items", "'a': 'left', 'b': 'right', 'c': 'x1', 'title': 'Green tea'", "'a': 'right', 'b': 'left', 'c': 'x2', 'title': 'Black tea'")
	s.sources("name: shop, key: [a], fields: {a: a, b: b, title: title}")
	s.collect(model.Counts{New: 2})
	for _, keys := range []string{
		"key: [b], fields: {a: a, b: b, title: title}",
		"key: [c], fields: {a: a, b: b, c: c, title: title}",
		"key: [], fields: {a: a, b: b, c: c, title: title}",
		"key: [], mode: snapshot, fields: {a: a, b: b, c: c, name: {select: title, was: title}}",
		"key: [d], fields: {a: a, b: b, c: c, d: {select: a, store: false}, name: title}",
		"key: [a, b], fields: {a: a, b: b, c: c, name: title}",
	} {
		s.sources("name: shop, " + keys)
		s.refusedRun()
		s.migrate()
		same(t, "new rows under "+keys, s.run(model.OK).New, 0)
		s.has("SELECT _id, a FROM shop ORDER BY _id", "1|left 2|right")
	}
	s.sources("name: shop, mode: append, fields: {a: a, b: b}")
	s.migrate()
	s.collect(model.Counts{New: 2})
	latest := s.ask("SELECT _id FROM shop WHERE _id > 2 ORDER BY _id")
	s.sources("name: shop, key: [a], fields: {a: a, b: b}")
	s.migrate("--drop")
	s.has("SELECT _id FROM shop ORDER BY _id", latest)
}

func TestStoredDataIsLeftAloneWhileARunIsUnderWay(t *testing.T) {
	s := onSQLite(t)
	s.sources("name: shop, " + teaKeys)
	s.serve("/items", green)
	s.collect(model.Counts{New: 1})
	s.site.Forget()
	s.site.Handle("/items", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	running := s.start("run")
	testkit.Until(t, "the request", func() bool { return len(s.site.Requests()) > 0 })
	s.sources("name: market, was: shop, " + teaKeys)
	for _, args := range [][]string{{"migrate", "--write"}, {"forget", "shop", "--write"}, {"copy", "other.db"}} {
		contains(t, s.sujip(1, args...).err, "a run of shop is under way")
	}
	_ = running.Process.Kill()
	running.wait()
	s.migrate()
	s.has("SELECT source, status FROM sujip_runs ORDER BY id", "market|ok market|interrupted")
	s.has("SELECT source, lease FROM sujip_sources", "market|")
}

func TestARunThatWaitsInRedisIsStoredBeforeAMigration(t *testing.T) {
	t.Parallel()
	c, site := newCluster(t), testkit.NewSite(t).Page("/", testkit.Shop(1, 2))
	const shop, market = "sources: [{name: shop, url: SITE/, FIELDS}]", "sources: [{name: market, was: shop, url: SITE/, FIELDS}]"
	c.config(shop, "SITE", site.URL)
	c.sujip(0, "crawl")
	c.loadOne(model.OK)
	c.sujip(0, "crawl")
	c.config(market, "SITE", site.URL)
	contains(t, c.sujip(1, "migrate", "--write").err, "waits in Redis")
	c.config(shop, "SITE", site.URL)
	c.loadOne(model.OK)
	c.config(market, "SITE", site.URL)
	c.sujip(0, "crawl")
	c.sujip(0, "migrate", "--write")
	same(t, "counts", c.loadOne(model.OK).Counts, model.Counts{Unchanged: 2})
}

func TestAForgottenSourceLeavesNoTrace(t *testing.T) {
	eachStored(t, func(t *testing.T, s *stored) {
		const keys = ", table: teas, mode: snapshot, " + teaKeys
		s.sources("name: kept"+keys, "name: gone"+keys)
		s.serve("/items", green, black, white)
		s.sujip(0, "run")
		s.serve("/items", dearer, black)
		s.sujip(0, "run")
		s.sources("name: kept" + keys)
		contains(t, s.sujip(0, "forget", "gone").out, "Would remove all of gone: 2 rows, 1 removed row, 1 change, 2 runs", "Green tea")
		s.has("SELECT COUNT(*) FROM teas", "4")
		s.sujip(0, "forget", "gone", "--write")
		s.has("SELECT DISTINCT _source FROM teas", "kept")
		for _, table := range []string{"runs", "changes", "removals", "urls", "keys", "sources"} {
			s.has("SELECT DISTINCT source FROM sujip_"+table, "kept")
		}
		contains(t, s.sujip(2, "forget", "gone").err, "the database has kept")
		s.collect(model.Counts{Unchanged: 2})
	})
}

func TestChildrenFollowTheirParents(t *testing.T) {
	eachStored(t, func(t *testing.T, s *stored) {
		const (
			parts    = "'sizes': [{'g': '050', 'n': 1}, {'g': '100', 'n': 2}], 'notes': [{'t': 'good'}, {'t': 'good'}]"
			children = teaKeys + ", children: {sizes: {items: sizes, key: [g], fields: {g: g, n: n}}, notes: {items: notes, fields: {t: t}}}"
			changed  = teaKeys + ", children: {sizes: {items: sizes, key: [grams], fields: {grams: {select: g, type: int, was: g}, n: n}}, " +
				"notes: {items: notes, fields: {note: {select: t, was: t}}}}"
		)
		s.serve("/items", green+", "+parts)
		s.serve("/b", black+", "+parts)
		s.sources("name: a, "+children, "name: b, url: SITE/b, "+children)
		s.sujip(0, "run")

		s.sources("name: a, table: teas, "+changed, "name: c, was: b, url: SITE/b, table: teas, "+changed)
		s.refusedRun("a")
		s.migrate()
		s.sujip(0, "run")
		const sizes = "SELECT c._id, c._source, p.sku, c.grams FROM teas_sizes c JOIN teas p ON p._id = c._parent ORDER BY c._id"
		s.has(sizes, "1|a|007|50 2|a|007|100 3|c|012|50 4|c|012|100")
		s.has("SELECT _id, _parent, note FROM teas_notes ORDER BY _id", "1|1|good 2|1|good 3|2|good 4|2|good")
		s.has("SELECT COUNT(*) FROM sujip_removals", "0")

		renamed := strings.NewReplacer("note: {select: t, was: t}", "words: {select: t, was: note}", "notes: {", "reviews: {was: notes, ").Replace(changed)
		s.sources("name: a, table: teas, " + renamed)
		s.refusedRun()
		s.sujip(0, "forget", "c", "--write")
		s.migrate()
		other := filepath.Join(t.TempDir(), "other.db")
		s.sujip(0, "copy", other)
		s.use(other)
		s.sources("name: a, table: teas, " + renamed)
		s.collect(model.Counts{Unchanged: 1})
		s.has(sizes, "1|a|007|50 2|a|007|100")
		s.has("SELECT _id, words FROM teas_reviews ORDER BY _id", "1|good 2|good")
	})
}
