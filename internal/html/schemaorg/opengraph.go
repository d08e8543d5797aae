package schemaorg

import (
	"slices"
	"strings"
)

// twins gives the OpenGraph tags that say the same as a path, the best first. A path with no type holds for all that have twins.
var twins = map[string]string{
	"name":        "og:title",
	"description": "og:description",
	"image":       "og:image og:image:secure_url og:image:url",
	"image.url":   "og:image og:image:secure_url og:image:url",
	"url":         "og:url",

	"product.offers.price":         "product:sale_price:amount product:price:amount og:price:amount",
	"product.offers.pricecurrency": "product:sale_price:currency product:price:currency og:price:currency",
	"product.offers.availability":  "product:availability og:availability",
	"product.brand":                "product:brand og:brand",
	"product.brand.name":           "product:brand og:brand",
	"product.sku":                  "product:retailer_item_id",
	"product.category":             "product:category",

	"article.headline":       "og:title",
	"article.datepublished":  "article:published_time",
	"article.datemodified":   "article:modified_time",
	"article.articlesection": "article:section",
	"article.keywords":       "article:tag",
	"article.author":         "article:author",
	"article.publisher.name": "og:site_name",
}

// twinType returns OpenGraph's name for a type, or "" if it has none.
func twinType(wanted string) string {
	switch wanted {
	case "product", "productgroup":
		return "product"
	case "article", "newsarticle", "blogposting":
		return "article"
	default:
		return ""
	}
}

func (p *Page) tag(name string) string {
	if contents := p.meta[name]; len(contents) > 0 {
		return contents[0]
	}
	return ""
}

// hasTwin reports whether OpenGraph says that the page is of that type. Shops that give a price often leave the type as "website".
func (p *Page) hasTwin(wanted string) bool {
	kind := strings.TrimSuffix(localName(strings.ToLower(p.tag("og:type"))), ".item")
	if kind == "product.group" { // a category
		return false
	}
	return kind != "" && kind == twinType(wanted) || twinType(wanted) == "product" && len(p.twin(Path{"product", "offers", "price"})) > 0
}

func (p *Page) twin(path Path) []Value {
	kind, properties := twinType(path[0]), strings.Join(path[1:], ".")
	if kind == "" {
		return nil
	}
	for name := range strings.FieldsSeq(twins[kind+"."+properties] + " " + twins[properties]) {
		// A shop may give all its pages its own name as their title, and a sale price of 0 to what is not on sale.
		if first := p.tag(name); first == "" || name == "og:title" && first == p.tag("og:site_name") ||
			name == "product:sale_price:amount" && strings.Trim(first, "0.,") == "" {
			continue
		}
		var values []Value
		for _, content := range slices.Compact(slices.Clone(p.meta[name])) {
			values = append(values, Value{Text: content})
		}
		return values
	}
	return nil
}

// withoutSiteName makes "Stool" of "Stool | Stool World", where the page says that its site is Stool World.
func (p *Page) withoutSiteName(name string) string {
	site := p.tag("og:site_name")
	if site == "" {
		return name
	}
	for _, separator := range []string{" | ", " — ", " – ", " - ", " · ", " : ", " :: "} {
		if own, found := strings.CutSuffix(name, separator+site); found {
			return own
		}
		if at := strings.LastIndex(name, separator); at > 0 && wordsOf(site) != "" && wordsOf(name[at:]) == wordsOf(site) {
			return name[:at]
		}
	}
	if own, found := strings.CutPrefix(name, site+" | "); found {
		return own
	}
	return name
}
