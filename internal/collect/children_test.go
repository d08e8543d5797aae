package collect_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"sujip/internal/testkit"
)

const (
	reviewFields = `items: .review, fields: {id: "@data-id", stars: {select: i, type: number}, text: p}`
	reviewed     = `url: "http://shop.test/", SHOP, detail: {fields: {heading: h1}, children: {reviews: {` + reviewFields + `, key: [id]}}}`
	joined       = "SELECT s.title, r.id, r.stars FROM shop_reviews r LEFT JOIN shop s ON s._id = r._parent ORDER BY s.title, r.id"
)

// reviews serves a shop with a good for each text, from 1. "a5 b3" is the reviews a and b, with their stars, and "-" is no such good.
func (r *rig) reviews(goods ...string) {
	var numbers []int
	for i, reviews := range goods {
		page := fmt.Sprintf("<h1>Good %d</h1>", i+1)
		for review := range strings.FieldsSeq(reviews) {
			page += fmt.Sprintf(`<div class="review" data-id="%s"><i>%s</i><p>The opinion of %[1]s</p></div>`, review[:1], review[1:])
		}
		if r.Page(fmt.Sprint("/good/", i+1), page); reviews != "-" {
			numbers = append(numbers, i+1)
		}
	}
	r.Page("/", testkit.Shop(numbers...))
}

func TestChildrenFollowTheMode(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, fresh func(*testing.T) string) {
		for mode, want := range map[string]string{
			"upsert":   "Good 1|a|4.25 Good 1|b|3 Good 1|d|2 Good 2|c|1 Good 3|a|2",
			"new":      "Good 1|a|5 Good 1|b|3 Good 2|c|1 Good 3|a|2",
			"snapshot": "Good 1|a|4.25 Good 1|d|2 Good 3|a|2",
		} {
			r := newRigOn(t, fresh(t), reviewed+", mode: "+mode)
			r.reviews("a5 b3", "c1")
			same(t, "the new parents", r.run("ok").New, 2)
			r.reviews("a4.25 d2", "-", "a2")
			r.run("ok")
			r.has(joined, want)
		}
		r := newRigOn(t, fresh(t), reviewed+", mode: append")
		r.reviews("a5 a5")
		r.run("ok")
		r.run("ok")
		r.has("SELECT COUNT(*) FROM shop_reviews GROUP BY _parent", "2 2")
	})
}

func TestChildrenWithoutAKeyAreReplaced(t *testing.T) {
	r := newRig(t, `url: "http://shop.test/", format: json, items: goods, fields: {id: id}, key: [id],
		children: {sizes: {items: sizes, fields: {size: name, price: {select: won, type: int}}}}`)
	r.Page("/", `{"goods": [{"id": 1, "sizes": [{"name": "S"}, {"name": "M", "won": 9}, {"name": "M", "won": 9}]}, {"id": 2}]}`)
	r.run("ok")
	r.has("SELECT _id, _parent, size, price FROM shop_sizes", "1|1|S| 2|1|M|9 3|1|M|9")
	r.Page("/", `{"goods": [{"id": 1, "sizes": [{"name": "S", "won": 7}, {"name": "M", "won": 9}]}, {"id": 2}]}`)
	same(t, "the unchanged parents", r.run("ok").Unchanged, 2)
	r.has("SELECT _id, size, price FROM shop_sizes ORDER BY _id", "2|M|9 4|S|7")
}

func TestABadReadDestroysNoChildren(t *testing.T) {
	const before = "Good 1|a|5 Good 1|b|3 Good 2|c|1 Good 2|d|2 Good 3|e|4 Good 3|f|5"
	rewrite := func(old, replacement string) func(*rig) {
		return func(r *rig) {
			for i, pair := range []string{"ab", "cd", "ef"} {
				page := fmt.Sprintf("<h1>Good %d</h1>", i+1)
				for _, id := range pair {
					page += fmt.Sprintf(`<div class="review" data-id="%c"><i>7</i><p>The opinion of %[1]c</p></div>`, id)
				}
				r.Page(fmt.Sprint("/good/", i+1), strings.ReplaceAll(page, old, replacement))
			}
		}
	}
	for _, c := range []struct {
		verdict, says string
		incident      func(*rig)
	}{
		{"suspect fewer_items", "0 are left of the 6", rewrite(`class="review"`, `class="opinion"`)},
		{"suspect field_empty", "children `reviews`: field `stars`", rewrite("i>", "em>")},
		{"suspect keys_changed", "new keys", rewrite(`data-id="`, `data-id="x`)},
		{"suspect values_changed", "would become", rewrite("", "")},
		{"partial http_error", "500", func(r *rig) { r.Handle("/good/2", testkit.Status(http.StatusInternalServerError)) }},
	} {
		r := newRig(t, reviewed+", mode: snapshot")
		r.reviews("a5 b3", "c1 d2", "e4 f5")
		r.run("ok")
		c.incident(r)
		says(t, r.run(c.verdict), c.says)
		if r.has(joined, before); c.verdict == "suspect keys_changed" {
			r.accept("ok")
			r.has("SELECT _id, id FROM shop_reviews WHERE _id < 3 ORDER BY _id", "1|xa 2|xb")
		}
	}
}

func TestChildrenOfAnUnreadDetailStay(t *testing.T) {
	r := newRig(t, strings.Replace(reviewed, "detail: {", "detail: {required: false, ", 1)+", mode: snapshot")
	r.reviews("a5", "b3")
	r.run("ok")
	r.Handle("/good/2", testkit.Status(http.StatusInternalServerError))
	r.run("ok")
	r.has(joined, "Good 1|a|5 Good 2|b|3")
}

func TestChildrenAreProvisionalWithTheirParents(t *testing.T) {
	r := newRig(t, reviewed+", expect: {min_items: 2}")
	r.reviews("a1 z1")
	r.run("suspect fewer_items")
	r.has("SELECT id, _first_run FROM shop_reviews", "a| z|")
	r.reviews("a5", "b3")
	r.run("ok")
	r.has("SELECT id, stars, _first_run FROM shop_reviews ORDER BY id", "a|5|2 b|3|2")
	r.has("SELECT COUNT(*) FROM sujip_changes", "0")
}

func TestChildrenThatNeverShowOrShareAKeyRaiseDoubt(t *testing.T) {
	r := newRig(t, reviewed)
	r.reviews("", "", "")
	says(t, r.run("suspect field_empty"), "none in 3 items")
	r.accept("ok")
	r.run("ok")
	r.Page("/good/1", `<h1>Good 1</h1><div class="review" data-id="a"><i>1</i><p>Fine</p></div><div class="review" data-id="a"><i>1</i><p>Poor</p></div>`)
	says(t, r.run("suspect keys_collide"), "key: [id, text]")
}

func TestChildrenNeverPassToAnotherParent(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, fresh func(*testing.T) string) {
		r := newRigOn(t, fresh(t), reviewed)
		r.reviews("a5", "b3")
		r.run("ok")
		r.exec("DELETE FROM shop WHERE title = 'Good 1'")
		r.run("ok")
		r.has(joined, "Good 1|a|5 Good 2|b|3")
		r.exec("DROP TABLE shop")
		r.reviews("-", "-", "c1", "d2")
		r.run("ok")
		r.has(joined, "Good 3|c|1 Good 4|d|2")
		r.exec("DROP TABLE shop_reviews")
		r.run("ok")
		r.has(joined, "Good 3|c|1 Good 4|d|2")
	})
}

// TestUndoBringsBackEveryEarlierFamily lets goods and reviews come, go, change and return at random, and walks back through the runs.
func TestUndoBringsBackEveryEarlierFamily(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, fresh func(*testing.T) string) {
		for _, mode := range []string{"upsert", "snapshot", "append"} {
			r, random := newRigOn(t, fresh(t), reviewed+", mode: "+mode), rand.New(rand.NewPCG(5, uint64(len(mode))))
			tables := func() string {
				return strings.Join(slices.Concat(r.rows("SELECT _id, title FROM shop ORDER BY _id"),
					r.rows("SELECT _id, _parent, _first_run, id, stars FROM shop_reviews ORDER BY _id")), " ")
			}
			past := []string{""}
			for day := range 6 {
				// The first good's review changes every day, so some runs change nothing but children.
				goods, want := []string{fmt.Sprint("z", day), "", ""}, []string{fmt.Sprint("Good 1|z|", day)}
				for n := 1; n < len(goods); n++ {
					if random.IntN(4) == 0 {
						goods[n] = "-"
						continue
					}
					for _, id := range "abc" {
						if stars := random.IntN(3); stars > 0 {
							goods[n] += fmt.Sprintf(" %c%d", id, stars)
							want = append(want, fmt.Sprintf("Good %d|%c|%d", n+1, id, stars))
						}
					}
				}
				r.reviews(goods...)
				if r.accept("ok"); mode == "snapshot" {
					r.has(joined, strings.Join(want, " "))
				}
				past = append(past, tables())
			}
			for left := 5; left >= 0; left-- {
				r.undo(0)
				same(t, fmt.Sprint(mode, " with ", left, " runs left"), tables(), past[left])
			}
		}
	})
}
