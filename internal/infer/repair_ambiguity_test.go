package infer

import (
	"strings"
	"testing"
)

// Each page lists new items and then stored ones, with no names to go by.
func TestARepairIsRightOrRefused(t *testing.T) {
	t.Parallel()
	const (
		link  = `<a href="/n/#">` + headline + `</a>`
		photo = `<p><img src="/photo/#.jpg"></p>`
		icon  = `<img src="/icon.gif">`
		text  = "items: ul.news > li, fields: {url: a@href, x: .x}"
		image = "items: ul.news > li, fields: {url: a@href, x: p img@src}"
	)
	old := func(inside string) string {
		return `<ul class="news">` + repeat(1, 8, `<li>`+link+inside+`</li>`) + `</ul>`
	}
	items := func(first, last int, inside string) string {
		return repeat(first, last, `<article>`+link+inside+`</article>`)
	}
	list := func(parts ...string) string { return `<div>` + strings.Join(parts, "") + `</div>` }
	author := old(`<b class="x">Writer #</b>`)
	for name, c := range map[string]struct {
		keys, before, after string
		first               string // the first item's x
		refusal, note       string
	}{
		"an icon stands before a new item's picture": {
			keys: image, before: old(photo), after: list(items(9, 9, icon+photo), items(1, 7, photo)), first: "/photo/9.jpg",
		},
		"a new item has an icon and no picture": {
			keys: image, before: old(photo), after: list(items(9, 9, icon), items(1, 7, photo)), first: "",
		},
		"only the first pictures load at once": {
			keys:   "items: ul.news > li, fields: {url: a@href, x: {select: [img@data-src, img@src], type: url}}",
			before: old(photo), after: list(items(9, 9, photo), items(1, 7, strings.Replace(photo, "src", "data-src", 1))), first: "/photo/9.jpg",
		},
		"a tag stands where the price does": {
			keys: "items: ul.news > li, fields: {url: a@href, x: {select: b, type: price}}", before: old(`<b>$#00</b>`),
			after: list(items(9, 9, `<p><span>+3</span><span>$#00</span></p>`), items(1, 7, `<p><span>$#00</span></p>`)), first: "900",
		},
		"two positions fit the stored rows": {
			keys: text, before: author, refusal: "for a new item",
			after: list(items(9, 9, `<p><span>Ad</span><span>Hot</span><span>Writer #</span><span>Top</span></p>`), items(1, 7, `<p><span>Ad</span><span>Writer #</span><span>Top</span></p>`)),
		},
		"a stored value is where no selector gets it": {
			keys: text, before: author, refusal: `still shows "Writer 8"`,
			after: list(items(1, 6, `<i>Writer #</i><i>Desk</i>`), items(7, 7, `<i>Writer #</i><i>Desk</i>`), items(8, 8, `<i>Desk</i><i>Writer #</i>`)),
		},
		"a stored value has been edited": {
			keys: text, before: author, after: list(items(1, 1, `<i>Someone else</i>`), items(2, 8, `<i>Writer #</i>`)), first: "Someone else",
		},
		"far more items than usual": {keys: text, before: author, after: list(items(1, 40, `<i>Writer #</i>`)), refusal: "has 40 items, where the page used to give 8"},
		"far fewer":                 {keys: text, before: author, after: list(items(1, 2, `<i>Writer #</i>`)), refusal: "has 2 items"},
		"a few more":                {keys: text, before: author, after: list(items(1, 10, `<i>Writer #</i>`)), first: "Writer 1", note: "used to give 8 items and now gives 10"},
		"a part of the list": {
			keys: text, before: author, refusal: "2 like them stand elsewhere",
			after: `<section><header>` + strings.Repeat("Words between. ", 20) + `</header><div>` + list(items(9, 10, `<i>Writer #</i>`)) + `</div></section>` + list(items(1, 6, `<i>Writer #</i>`)),
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config, after := sourceWith(c.keys), framed(c.after)
			input := RepairInput{Source: load(t, config), Page: pageAt("/list", after), Rows: read(t, load(t, config), c.before), Usual: 8}
			repair, err := FindRepair(t.Context(), input)
			if c.refusal != "" && err != nil {
				contains(t, err.Error(), c.refusal)
				return
			}
			repaired, err := repairedConfig(t, config, input)
			if err != nil || c.refusal != "" {
				t.Fatalf("%v\n%s", err, repaired)
			}
			if got := brief(read(t, load(t, repaired), after)[:1], "x"); got != c.first {
				t.Errorf("got %q, want %q:\n%s", got, c.first, repaired)
			}
			contains(t, strings.Join(repair.Notes, "\n"), c.note)
		})
	}
}
