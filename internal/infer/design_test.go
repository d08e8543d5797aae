package infer

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// good is one thing that a generated site lists.
type good struct {
	id           int
	title, maker string
	day          time.Time
	price, was   int // was is 0 unless the page strikes out an older price
	pinned       bool
}

func newGood(r *rand.Rand, id int) good {
	nouns := strings.Fields("harbour bridge library orchard tramway festival museum bakery 도서관 축제 시장 공원")
	return good{
		id:    id,
		title: fmt.Sprintf("The %s and the %s, edition %d", pick(r, nouns...), pick(r, nouns...), id),
		maker: pick(r, "Kim", "Lee & Sons", "Park Works", "Choi", "한빛상사"),
		day:   time.Date(2025, 1, 1+r.IntN(250), 0, 0, 0, 0, time.UTC),
		price: 1000 * (10 + r.IntN(400)),
	}
}

func (g good) String() string {
	return fmt.Sprintf("%s|/goods/%d|%s|%d|%s", g.title, g.id, g.day.Format(time.DateOnly), g.price, g.maker)
}

var goodFields = []string{"title", "url", "published", "price", "maker"}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// design is one look of the site.
type design struct {
	layout, classInfo, box  string
	classes                 map[string]string
	order                   []string
	wrappers                int
	heading, dates, caption string
	boxFirst, adverts       bool
}

func newDesign(r *rand.Rand) *design {
	d := &design{
		layout:    pick(r, "table", "list", "cards", "links", "grid"),
		classInfo: pick(r, "words", "words", "hashed", "modules", "utility", "none"),
		box:       pick(r, "", "", "aside", "named", "captioned", "twin"),
		order:     []string{"title", "date", "price", "maker", "badge", "views"},
		wrappers:  r.IntN(3),
		heading:   pick(r, "h2", "h3", "strong", "span"),
		dates:     pick(r, "2006-01-02", "2006.01.02", "Jan 2, 2006", "2006년 1월 2일"),
		caption:   pick(r, "Popular posts", "많이 본 상품", "Staff picks"),
		boxFirst:  r.IntN(2) == 0,
		adverts:   r.IntN(4) == 0,
		classes:   map[string]string{},
	}
	r.Shuffle(len(d.order), func(i, j int) { d.order[i], d.order[j] = d.order[j], d.order[i] })
	prefix := pick(r, "", "shop-", "c-", "goods__")
	for i, part := range []string{"list", "item", "row", "wrap", "title", "date", "price", "maker", "badge", "views", "advert"} {
		hash := fmt.Sprintf("%c%d%c%d", 'a'+r.IntN(26), r.IntN(10), 'a'+r.IntN(26), r.IntN(1000))
		class := map[string]string{
			"words": prefix + part, "hashed": "css-" + hash, "modules": "Shop_" + part + "__" + hash + "x",
			"utility": fmt.Sprintf("flex mt-%d text-%s", i, pick(r, "sm", "lg")),
		}[d.classInfo]
		if class != "" {
			d.classes[part] = ` class="` + class + `"`
		}
	}
	return d
}

func (d *design) element(tag, part, inside string) string {
	return "<" + tag + d.classes[part] + ">" + inside + "</" + tag + ">"
}

func won(amount int) string { return fmt.Sprintf("%d,000원", amount/1000) }

func (d *design) item(g good) string {
	link := fmt.Sprintf(`<a href="/goods/%d">`, g.id)
	var parts strings.Builder
	for _, part := range d.order {
		tag, text := "span", ""
		switch part {
		case "title":
			if tag, text = d.heading, g.title; d.layout != "links" {
				text = link + text + "</a>"
			}
		case "date":
			text = g.day.Format(d.dates)
		case "price":
			if text = won(g.price); g.was > 0 {
				text = "<del>" + won(g.was) + "</del> <ins>" + text + "</ins>"
			}
		case "maker":
			text = strings.ReplaceAll(g.maker, "&", "&amp;")
		case "views":
			text = fmt.Sprint(g.id * 37 % 900)
		case "badge":
			if g.pinned {
				text = "공지"
			} else if d.layout != "table" && d.classInfo != "none" {
				continue
			}
		}
		if d.layout == "table" {
			tag = "td"
		}
		parts.WriteString(d.element(tag, part, text) + " ")
	}
	inside := parts.String()
	for i := 0; i < d.wrappers && d.layout != "table"; i++ {
		inside = d.element("div", "wrap", inside)
	}
	if d.layout == "links" {
		return strings.TrimSuffix(link, ">") + d.classes["item"] + ">" + inside + "</a>"
	}
	return d.element(map[string]string{"table": "tr", "list": "li", "cards": "article", "grid": "div"}[d.layout], "item", inside)
}

func (d *design) list(goods []good, adverts bool) string {
	var items []string
	for i, g := range goods {
		if items = append(items, d.item(g)); adverts && i == 2 && d.layout == "list" {
			items = append(items, d.element("li", "advert", "Advertisement"))
		}
	}
	switch d.layout {
	case "table":
		return d.element("table", "list", "<tr><th>"+strings.Join(d.order, "</th><th>")+"</th></tr>"+strings.Join(items, ""))
	case "list":
		return d.element("ul", "list", strings.Join(items, ""))
	case "grid":
		var rows string
		for row := range slices.Chunk(items, 3) {
			rows += d.element("div", "row", strings.Join(row, ""))
		}
		return d.element("div", "list", rows)
	default:
		return d.element("div", "list", strings.Join(items, ""))
	}
}

// page lists the goods, with the popular ones in a box if the design has one.
func (d *design) page(goods, popular []good) string {
	var links, box string
	for _, g := range popular {
		links += fmt.Sprintf(`<li><a href="/goods/%d">%s</a></li>`, g.id, g.title)
	}
	switch d.box {
	case "aside":
		box = "<aside><ul>" + links + "</ul></aside>"
	case "named":
		box = `<div class="popular-posts"><ol>` + links + "</ol></div>"
	case "captioned":
		box = "<div><h4>Editor's choice</h4><ul>" + links + "</ul></div>"
	case "twin": // built just like the list
		box = "<div><h4>" + d.caption + "</h4>" + d.list(popular, false) + "</div>"
	}
	content := "<div><h1>Goods</h1>" + d.list(goods, d.adverts) + "</div>"
	if d.boxFirst {
		return framed(box + content)
	}
	return framed(content + box)
}

func newGoods(r *rand.Rand, first, count int) []good {
	goods := make([]good, count)
	for i := range goods {
		goods[i] = newGood(r, first+i)
	}
	return goods
}

func truth(goods []good) string {
	lines := make([]string, len(goods))
	for i, g := range goods {
		lines[i] = g.String()
	}
	return strings.Join(lines, "\n")
}
