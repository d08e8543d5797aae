package schemaorg

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"sujip/internal/html/dom"
)

// Path is a type and then properties, all in lower case. A number among them picks one of several values, from 0.
type Path []string

// ParsePath reads a path such as Product.offers.price. Its error completes a sentence that starts with the text.
func ParsePath(text string) (Path, error) {
	text = strings.TrimSpace(text)
	path := Path(strings.Split(strings.ToLower(text), "."))
	odd := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(".@_-", r)
	}
	if len(path) < 2 || slices.Contains(path, "") || strings.ContainsFunc(text, odd) || !unicode.IsUpper(rune(text[0])) {
		return nil, errors.New("is not a schema.org type and its properties, such as Product.offers.price")
	}
	return path, nil
}

// Find returns the values at a path from the page's main thing of its type, or else those of its twin in OpenGraph.
func (p *Page) Find(path Path) []Value {
	things := p.main(path[0])
	var values []Value
	for _, t := range things {
		if values = p.Follow(t, path[1:]...); len(values) > 0 {
			break
		}
	}
	if len(values) == 0 && (p.hasTwin(path[0]) || len(things) > 0 && things[0].parent == nil) {
		values = p.twin(path)
	}
	if len(values) > 0 && len(path) == 2 && (path[1] == "name" || path[1] == "headline") && values[0].Text != "" {
		values[0].Text = p.withoutSiteName(values[0].Text)
	}
	return values
}

// Things returns all that the page describes, main or not.
func (p *Page) Things() []*Thing { return p.things }

// Follow returns the values that properties, named in lower case, lead to from a thing.
func (p *Page) Follow(from *Thing, properties ...string) []Value {
	values := []Value{{Thing: from}}
	for _, name := range properties {
		if index, err := strconv.Atoi(name); err == nil {
			if index < 0 || index >= len(values) {
				return nil
			}
			values = values[index : index+1]
			continue
		}
		values = gather(values, name, p.property)
	}
	return slices.DeleteFunc(values, func(v Value) bool { return v.Thing == nil && v.String() == "" })
}

// mostValues is more than a field may hold, so a list that stops here is refused and not cut.
const mostValues = 250_000

// gather returns a property of each of the values. It asks each thing once, or references could multiply without end.
func gather(values []Value, name string, property func(*Thing, string) []Value) []Value {
	var found []Value
	asked := map[*Thing]bool{}
	for _, v := range values {
		switch {
		case len(found) > mostValues:
			return found
		case v.Thing == nil && (name == "name" || name == "url"): // a brand or a picture may be plain text
			found = append(found, v)
		case v.Thing != nil && !asked[v.Thing]:
			asked[v.Thing] = true
			found = append(found, property(v.Thing, name)...)
		}
	}
	return found
}

// property also looks where else schema.org lets a shop put its offers and prices.
func (p *Page) property(t *Thing, name string) []Value {
	values := p.stated(t, name)
	if len(values) > 0 {
		return values
	}
	switch name {
	case "offers", "image":
		return gather(p.stated(t, "hasvariant"), name, p.stated)
	case "price":
		if lowest := p.stated(t, "lowprice"); len(lowest) > 0 {
			return lowest
		}
		fallthrough
	case "pricecurrency", "availability":
		if !t.is("offer") && t.via != "offers" {
			return nil
		}
		return gather(slices.Concat(p.stated(t, "pricespecification"), p.stated(t, "offers")), name, p.stated)
	default:
		return nil
	}
}

// stated returns a thing's own values of a property. Prices to pay come before former ones, and the variant that the address names before the others.
func (p *Page) stated(t *Thing, name string) []Value {
	var first, rest []Value
	for _, v := range t.properties[name] {
		var preferred bool
		switch name {
		case "offers", "hasvariant":
			preferred = v.Thing != nil && p.address.RawQuery != "" && p.isChosen(v.Thing)
		case "pricespecification":
			preferred = v.Thing != nil && v.Thing.Text("pricetype", "validformembertier") == "" && len(v.Thing.properties["referencequantity"]) == 0 ||
				v.Thing != nil && strings.HasSuffix(v.Thing.Text("pricetype"), "SalePrice")
		case "price":
			preferred = v.Shown == nil || !dom.Superseded(v.Shown) && !dom.Superseded(v.Shown.Parent)
		}
		if preferred {
			first = append(first, v)
		} else {
			rest = append(rest, v)
		}
	}
	return append(first, rest...)
}

func (p *Page) isChosen(variant *Thing) bool {
	link := variant.Text("url")
	if offers := variant.properties["offers"]; link == "" && len(offers) > 0 && offers[0].Thing != nil {
		link = offers[0].Thing.Text("url")
	}
	return strings.Contains(link, "?") && p.isHere(link)
}
