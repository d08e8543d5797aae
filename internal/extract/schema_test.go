package extract

import "testing"

func jsonLD(data string) string { return `<script type="application/ld+json">` + data + `</script>` }

func card(name, link, price string) string {
	return `<div itemscope itemtype="https://schema.org/Product"><a itemprop="url" href="` + link + `"><b itemprop="name">` + name +
		`</b></a><p itemprop="offers" itemscope itemtype="https://schema.org/Offer"><i itemprop="price">` + price + `</i></p></div>`
}

const (
	stool       = `{"@type":"Product","name":"Stool","offers":{"price":"58.000"}}`
	productTags = `<meta property="og:type" content="product"><meta property="og:site_name" content="Stool World">` +
		`<meta property="og:title" content="Stool | Stool World"><meta property="product:price:amount" content="58.00">`
)

func TestSchemaKeepsToThePagesMainThing(t *testing.T) {
	bench := `{"@type":"Product","name":"Bench","offers":{"price":99}}`
	for want, bodies := range map[string][]string{
		"Stool 58": {
			jsonLD(`{"@graph":[{"@type":"Organization","name":"Stool World"},` + stool + `]}`),
			jsonLD(`{"broken`) + jsonLD(`//<![CDATA[`+"\n"+`{"@type":["http://schema.org/Product"],"name":"St&#111;ol","Offers":[{"price":5.8e1,},],}`+"\n//]]>"),
			jsonLD(`{"@type":"ItemList","itemListElement":[{"item":`+bench+`}]}`) + jsonLD(stool),
			jsonLD(`[`+bench+`,`+stool+`]`) + "<h1>Stool</h1>",
			jsonLD(`[` + bench + `,{"@type":"WebPage","mainEntity":` + stool + `}]`),
			jsonLD(`[` + bench + `,{"@type":"Product","name":"Stool","url":"https://www.site.example/news/list/","offers":{"@id":"#o"}},{"@id":"#o","@type":"Offer","price":58}]`),
			jsonLD(`{"@type":"ProductGroup","name":"Stool","hasVariant":[{"@type":"Product","name":"Stool, red","offers":{"price":58}}]}`),
			jsonLD(`{"@type":"Product","name":"Stool","offers":{"@type":"AggregateOffer","lowPrice":58,"highPrice":70}}`),
			jsonLD(`{"@type":"Product","name":"Stool","offers":{"priceSpecification":[{"price":70,"priceType":"https://schema.org/ListPrice"},{"price":58}]}}`),
			jsonLD(`{"@type":"Product","name":"Stool","review":{"name":"Sturdy"}}`) + jsonLD(stool),
			card("Bench", "/bench", "$99") + card("Stool", "/news/list", "$58"),
			card("Bench", "/bench", "$99") + jsonLD(stool),
			"<title>Stool</title>" + productTags + card("Bench", "/bench", "$99"),
			productTags,
		},
		"<null> <null>": {
			jsonLD(`{"@type":"Organization","name":"Stool World"}`) + `<meta property="og:title" content="Stool World">`,
			jsonLD(`[` + bench + `,` + stool + `]`),
			jsonLD(`{"@type":"ItemList","itemListElement":[` + stool + `]}`),
			jsonLD(`{"@type":"CollectionPage","offers":[{"@type":"Offer","itemOffered":[` + stool + `,` + bench + `]}]}`),
			jsonLD(`[`+bench+`,`+stool+`]`) + "<h1>A stool or a bench?</h1>",
			"<h1>Seats</h1>" + card("Bench", "/bench", "$99") + card("Stool", "/stool", "$58"),
			`<meta property="og:type" content="product.group"><meta property="og:title" content="Seats">`,
		},
		"Stool <null>": {jsonLD(`{"@type":"Product","name":"Stool","isRelatedTo":`+bench+`}`) + card("Bench", "/bench", "$99")},
	} {
		for _, body := range bodies {
			item := list(t, "fields: {name: {schema: Product.name}, price: {schema: Product.offers.price, type: price}}", body).Items[0]
			if got := show(item["name"]) + " " + show(item["price"]); got != want {
				t.Errorf("%s: got %q, want %q", body, got, want)
			}
		}
	}
}

func TestSchemaPaths(t *testing.T) {
	body := jsonLD(`[{"@type":"Product","name":"Stool","brand":"Oakly","manufacturer":{"name":"Oak & Co"},"sku":9007199254740993,
		"image":[{"url":"/a.jpg?w=1&copy=2"},"/b.jpg"],"weight":{"value":"1.250"},"aggregateRating":{"@type":"AggregateRating","ratingValue":4.5},
		"offers":[{"price":58,"availability":"https://schema.org/OutOfStock"},{"price":70,"url":"?size=L"}]},
		{"@type":"NewsArticle","datePublished":"2025-09-03T05:05:00Z"}]`)
	for field, want := range map[string]string{
		"Product.brand.name":                         "Oakly",
		"Product.manufacturer":                       "Oak & Co",
		"Product.sku":                                "9007199254740993",
		"Product.image":                              "https://site.example/a.jpg?w=1&copy=2",
		"Product.image.1, type: url":                 "https://site.example/b.jpg",
		"Product.weight, type: number":               "1.25",
		"Product.offers.price, type: int, all: true": "[58,70]",
		"Product.offers.availability, type: bool":    "false",
		"Product.offers, type: price":                invalid,
		"Product.color":                              null,
		"AggregateRating.ratingValue":                "4.5",
		"Article.datePublished, type: datetime":      "2025-09-03T05:05:00Z",
	} {
		if got := valueOf(t, "v: {schema: "+field+"}", body); got != want {
			t.Errorf("%s: got %q, want %q", field, got, want)
		}
	}
	large := page(body)
	large.URL.RawQuery = "size=L"
	got, err := reader(t, "fields: {v: {schema: Product.offers.price}}").List(large, nil)
	if err != nil {
		t.Fatal(err)
	}
	column(t, got.Items, "v", "70")
}

func TestSchemaStaysInsideItsItem(t *testing.T) {
	items := list(t, "items: li, fields: {v: {schema: Product.offers.price, type: price}}",
		productTags+"<li>"+card("Bench", "/bench", "1.299,00 €")+"<li>Advert<li>"+jsonLD(stool)).Items
	column(t, items, "v", "1299", null, "58")
}
