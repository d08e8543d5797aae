package e2e

import (
	"strings"
	"testing"

	"sujip/internal/testkit"
)

func TestTheShopProductsRecipe(t *testing.T) {
	t.Parallel()
	flour := func(name, price string) string {
		return `<title>Oat flour – Pantry</title><script type="application/ld+json">{"@graph": [{"@type": "Organization", "name": "Pantry"},
			{"@type": "Product", "name": "` + name + `", "offers": {"price": ` + price + `, "priceCurrency": "USD", "availability": "https://schema.org/InStock"}}]}</script>
			<h1>Oat flour</h1><table><tr><th>Shipping weight<td>2,000 g<tr><th>Weight<td>1,500 g<tr><th>Storage<td>Cool and dry</table>`
	}
	const butter = `<main itemscope itemtype="https://schema.org/Product"><h1 itemprop="name">Butter</h1>
		<p itemprop="offers" itemscope itemtype="https://schema.org/Offer"><b itemprop="price">$4.10</b><meta itemprop="priceCurrency" content="USD"></p>
		<dl><dt>Net weight<dd>250g<dt>Storage<dd>Keep Chilled</dl></main>`
	const peas = `<meta property="og:type" content="product"><meta property="og:title" content="Peas"><meta property="product:price:amount" content="2.00">
		<meta property="product:price:currency" content="USD"><main><h1>Peas</h1><ul><li>Weight:<li>Storage: KEEP FROZEN</ul></main>`
	card := func(name string) string {
		return `<div class="product-card"><a href="/products/` + name + `">` + name + `</a></div>`
	}
	site := testkit.NewSite(t).Page("/products/oat-flour", flour("[NEW] Oat flour", "5.99")).Page("/products/butter", butter).Page("/products/peas", peas).
		Page("/collections/pantry", card("oat-flour")+card("butter")+`<a rel="next" href="/collections/pantry/2">Next</a>`).Page("/collections/pantry/2", card("peas"))
	p := newProject(t)
	p.write("scratch.yaml", configHead)
	p.write("sujip.yaml", example(t, "shop-products.yaml", "https://shop.example", site.URL))
	steps := recipe(t, "shop-products", "https://shop.example", site.URL)

	contains(t, p.shell(steps[0]), "price: {schema: Product.offers.price, type: price}", "weight: {label: Weight}")
	p.shell("sujip run -c scratch.yaml && rm -r sujip.db*")
	contains(t, p.shell("exec 2>&1\n"+steps[1]), "steps of `storage`: input \"Cool and dry\" → case \"cool and dry\" → map \"shelf\"")
	contains(t, fileText(t, p.dir, "products.csv"),
		"Oat flour,5.99,USD,true,shelf,1500,3.99", "Butter,4.1,USD,,fridge,250,16.4", "Peas,2,USD,,freezer,,")

	site.Page("/products/oat-flour", flour("[SALE] Oat flour", "4.50"))
	p.shell(steps[2])
	changes := p.shell("sujip changes products --json")
	contains(t, changes, `"field":"price"`, `"field":"per_kg"`)
	same(t, "changes", strings.Count(changes, "\n"), 2)
}
