package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

const everyType = "name: shop, mode: snapshot, key: [id], fields: {id: {select: id, type: int}, 이름: name, price: {select: price, type: price}, " +
	"day: {select: day, type: date}, at: {select: at, type: datetime}, sold: {select: sold, type: bool}, tags: {select: tags, all: true}, " +
	"note: {select: note, may_be_empty: true}}"

func typedItem(id, price string) string {
	return "'id': " + id + ", 'name': '녹차 🍵 ', 'price': " + price + ", 'day': '2025-09-03', 'at': '2025-09-03T05:05:00Z', 'sold': false, 'tags': ['a', 'b']"
}

func TestACopyGoesOnWhereTheOriginalStopped(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, fresh func(*testing.T) string) {
		s := newStored(t, filepath.Join(t.TempDir(), "sujip.db"))
		s.sources(everyType)
		s.serve("/items", typedItem("1", "0.125"), typedItem("2", "20"), typedItem("3", "30"))
		s.collect(model.Counts{New: 3})
		s.serve("/items", typedItem("1", "0.125"), typedItem("2", "21"))
		s.collect(model.Counts{Updated: 1, Unchanged: 1, Removed: 1})
		s.exec("CREATE VIEW cheap AS SELECT * FROM shop")
		everything := func() string { return s.everything("shop") + s.sujip(0, "runs", "--json").out }
		original := everything()

		there := fresh(t)
		contains(t, s.sujip(0, "copy", there).err, "view `cheap`")
		contains(t, s.sujip(1, "copy", there).err, "name an empty one")
		s.use(there)
		s.sources(everyType)
		same(t, "the copy", everything(), original)

		back := filepath.Join(t.TempDir(), "back.db")
		s.sujip(0, "copy", back)
		s.serve("/items", typedItem("1", "0.125"), typedItem("2", "22"), typedItem("4", "40"))
		s.collect(model.Counts{New: 1, Updated: 1, Unchanged: 1})
		s.serve("/items", typedItem("1", "0.125"), typedItem("2", "22"), typedItem("3", "30"), typedItem("4", "40"))
		s.collect(model.Counts{New: 1, Unchanged: 3})
		s.has("SELECT id FROM shop WHERE _id <= 3 ORDER BY _id", "1 2 3")
		s.has("SELECT MAX(id) FROM sujip_runs", "4")

		s.use(back)
		s.sources(everyType)
		same(t, "the copy of the copy", everything(), original)
	})
}

func TestACopyNamesWhatStopsIt(t *testing.T) {
	s := onSQLite(t)
	s.sources(everyType)
	contains(t, s.sujip(1, "copy", "other.db").err, "nothing is stored yet")
	s.serve("/items", typedItem("1", "5"))
	s.collect(model.Counts{New: 1})
	got := s.sujip(2, "copy", "oracle://user:planted@127.0.0.1/db")
	same(t, "the password shows", strings.Contains(got.err, "planted"), false)
	contains(t, s.sujip(1, "copy", s.database).err, "name an empty one")
	s.exec("UPDATE shop SET id = 'one'")
	contains(t, s.sujip(1, "copy", "other.db").err, "`id` of row 1 is \"one\"")
	s.exec("UPDATE shop SET id = 1")
	s.sujip(0, "copy", "other.db")
}
