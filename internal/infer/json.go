package infer

import (
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/value"
)

const (
	pictureWords = "image thumbnail thumb img photo picture cover poster"
	othersWords  = "author user writer category categories tag tags brand company seller logo avatar icon"
)

var pictureEnding = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\.(jpe?g|png|gif|webp|avif|svg)($|\?)`) })

// dataList is an array, judged as the page's main list.
type dataList struct {
	draft    *Draft
	score    float64
	recorded bool // its items have dates or prices
}

// bestArray returns the array that is most like a list of things to collect, or nil. The document is nil if the page is JSON.
func bestArray(arrays []array, doc *document, context value.Context) *dataList {
	var best *dataList
	for _, a := range arrays {
		if l := a.rate(doc, context); l != nil && (best == nil || l.score > best.score) {
			best = l
		}
	}
	return best
}

func (a array) rate(doc *document, context value.Context) *dataList {
	leaves := leavesOf(sample(a.elements, sampleSize))
	d := &Draft{Format: config.JSON, JSONIn: a.jsonIn, Items: a.path}
	add := func(name string, as model.Type, score func(*leaf) float64) *leaf {
		best := bestLeaf(leaves, score)
		if best != nil {
			if as == model.Date && (best.number && len(best.texts[0]) > len("20250903") || best.share(valuePattern().clock.MatchString) > 0.5) {
				as = model.DateTime
			}
			d.Fields = append(d.Fields, Field{Name: name, Select: []string{best.path}, Type: as})
			leaves = slices.DeleteFunc(leaves, func(l *leaf) bool { return l == best })
		}
		return best
	}
	reads := func(l *leaf, as model.Type) float64 {
		return l.share(func(text string) bool {
			v := value.Read(as, text, context)
			return v.IsSet() || value.Needs(v) != ""
		})
	}
	when := func(condition bool, score float64) float64 {
		if condition {
			return score
		}
		return 0
	}

	title := add("title", model.Text, func(l *leaf) float64 {
		named := l.named("title headline subject name tit ttl sj nm") * (1 - 0.8*l.named(othersWords))
		return when(named > 0 && !l.number && l.distinct() > 0.5, named*l.distinct()*l.share(isTitle))
	})
	if title == nil || len(a.elements) < 2 && doc != nil {
		return nil
	}
	add("url", model.URL, func(l *leaf) float64 {
		return when(l.share(isLink) > 0.8 && l.distinct() > 0.8 && l.named(pictureWords+" "+othersWords) == 0 && l.share(pictureEnding().MatchString) == 0,
			0.2+l.named("url link permalink href path"))
	})
	if !d.has("url") && !doc.linkByID(d, title, leaves) {
		add("id", model.Text, func(l *leaf) float64 { return when(l.distinct() == 1, l.named("id no seq idx uuid slug code")) })
	}
	dated := add("published", model.Date, func(l *leaf) float64 {
		named := l.named("published publish posted created reg date pub time dt at") * (1 - 0.7*l.named("updated modified end expires deadline"))
		if named == 0 && l.share(valuePattern().date.MatchString) < 0.8 || l.share(func(text string) bool { return len(text) >= 8 && len(text) <= shortText }) < 0.5 {
			return 0
		}
		return when(reads(l, model.Date) >= 0.5, 0.1+named)
	})
	priced := add("price", model.Price, func(l *leaf) float64 {
		named := l.named("price cost") * (1 - 0.7*l.named("old original origin regular list compare consumer")) * (1 + 0.5*l.named("sale final current"))
		return when(named > 0 && l.named("id rate percent currency") == 0 && reads(l, model.Price) >= 0.5, named)
	})
	add("image", model.URL, func(l *leaf) float64 {
		return when(l.share(isLink) >= 0.5 && l.distinct() >= 0.5 && l.named(othersWords) == 0, l.named(pictureWords)+0.3*l.share(pictureEnding().MatchString))
	})
	add("summary", model.Text, func(l *leaf) float64 {
		plain := l.share(func(text string) bool { return !strings.Contains(text, "</") })
		return when(!l.number && l.distinct() >= 0.5 && plain >= 0.5, l.named("summary excerpt description desc teaser intro snippet subtitle"))
	})

	l := &dataList{draft: d, recorded: dated != nil || priced != nil}
	fit := 0.0
	for _, text := range title.texts {
		fit += lengthFit(width(text)) / float64(len(title.texts))
	}
	l.score = math.Pow(min(float64(len(a.elements)), 100), 0.7) * (0.3 + 0.7*fit) * float64(len(d.Fields)*len(d.Fields))
	region := rolesOf(a.path) & (menu | aside)
	if region != 0 || strings.Contains(a.data.Get(`\@type`).Str, "Breadcrumb") {
		l.score *= 0.1
	}
	// A page's scripts are full of arrays of named things: languages, categories, experiments.
	if doc != nil && (region&menu != 0 || !l.recorded && (fit < 0.6 && len(d.Fields) < 4 || !d.has("url") && len(d.Fields) < 3)) {
		return nil
	}
	return l
}

func bestLeaf(leaves []*leaf, score func(*leaf) float64) *leaf {
	var best *leaf
	highest := 0.0
	for _, l := range leaves {
		if s := score(l); s > highest {
			best, highest = l, s
		}
	}
	return best
}

func isTitle(text string) bool {
	return len(text) <= 2*longestTitle && !isLink(text) && strings.ContainsFunc(text, unicode.IsLetter)
}

func isLink(text string) bool {
	return strings.HasPrefix(text, "/") || strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://")
}

// linkByID gives the draft a url field, if the page's links are made from an id or a slug in its data.
func (doc *document) linkByID(d *Draft, title *leaf, leaves []*leaf) bool {
	if doc == nil {
		return false
	}
	const mostLinks = 2000
	var links, titled []string
	for _, n := range doc.nodes {
		if n.link == n && len(links) < mostLinks {
			links = append(links, n.attr("href"))
			if title.texts[0] != "" && n.width < 1000 && strings.Contains(n.text(), title.texts[0]) {
				titled = append(titled, n.attr("href"))
			}
		}
	}
	for _, l := range leaves {
		if l.named("id no seq idx uuid slug code handle") == 0 || l.distinct() < 1 {
			continue
		}
		ids := l.texts[:min(len(l.texts), 5)]
		// A short number is in many links by chance.
		tried := links
		if len(ids[0]) < 5 {
			tried = titled
		}
		for _, link := range tried {
			at := strings.LastIndex(link, ids[0])
			if at < 0 || strings.ContainsAny(link, "{}") {
				continue
			}
			before, after := link[:at], link[at+len(ids[0]):]
			if !slices.ContainsFunc(ids, func(id string) bool { return !slices.Contains(links, before+id+after) }) {
				d.Fields = append(d.Fields, Field{Name: "url", Select: []string{l.path}, Template: before + "{url}" + after, Type: model.URL})
				return true
			}
		}
	}
	return false
}

// dataPaging finds the way to a JSON reply's later pages: a link in it, or a page number in its URL.
func dataPaging(d *Draft, leaves []*leaf, address *url.URL) {
	if next := bestLeaf(leaves, func(l *leaf) float64 { return l.named("next") * l.share(isLink) }); next != nil && !strings.HasPrefix(next.path, d.Items+".0") {
		d.Next = next.path
		return
	}
	for _, name := range []string{"page", "pageNo", "pageIndex", "pageNum", "page_no"} {
		written := name + "=" + address.Query().Get(name)
		for _, before := range []string{"?", "&"} {
			if start, err := strconv.Atoi(address.Query().Get(name)); err == nil && strings.Contains(d.URL, before+written) {
				d.URL, d.Counted = strings.Replace(d.URL, before+written, before+name+"={page}", 1), &Counter{Start: start, Step: 1}
				return
			}
		}
	}
}
