package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

const shopMenu = `<!doctype html><title>Shop</title><nav class="categories"><a href="/c/chairs">의자</a><a href="/c/lamps">조명</a></nav>`

func shopList(next string, numbers ...int) string {
	page := `<!doctype html><title>Shop</title><ul class="products">`
	for _, n := range numbers {
		page += fmt.Sprintf(`<li><a href="/p/%[1]d?from=list"><b class="name">Product %[1]d</b></a><span class="price">%[1]d9,000원</span></li>`, n)
	}
	return page + "</ul>" + next
}

func shopSite(t *testing.T) *testkit.Site {
	return testkit.NewSite(t).Page("/", shopMenu).Page("/c/chairs", shopList(`<a class="next" href="/c/chairs/2">다음</a>`, 1, 2)).
		Page("/c/chairs/2", shopList("", 3)).Page("/c/lamps", shopList("", 4, 1)).
		Handle("*", func(w http.ResponseWriter, r *http.Request) {
			testkit.Body(strings.ReplaceAll(`<h1>Product N</h1><table class="options"><tr><th>Size<th>Price<tr><td>S<td><tr><td>L<td>N5,000원</table>
				<div class="review" data-id="rN"><span class="stars">별점 N</span><time>2025. 9. 3.</time><p>좋아요</p></div>`, "N", r.URL.Path[len("/p/"):]))(w, r)
		})
}

func TestTheShopRecipe(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), shopSite(t)
	p.write("sujip.yaml", example(t, "shop.yaml", "https://shop.example", site.URL))
	out := p.shell(recipe(t, "shop")[0])
	contains(t, out, "Level 1 of `via`", "조명", "The list, "+site.URL+"/c/chairs", "Table shop_reviews")
	contains(t, fileText(t, p.dir, "reviews.csv"), "_parent,id,stars", "r4,4,2025-09-03,좋아요")
	_, query, _ := strings.Cut(fileText(t, "..", "docs", "recipes", "shop.md"), "```sql\n")
	query, _, _ = strings.Cut(query, "```")
	same(t, "the recipe's query", p.sql(query), "의자|3|2\n조명|1|4")
	same(t, "options", p.sql("SELECT size, price FROM shop_options WHERE _parent = 1"), "S|\nL|15000")
	contains(t, p.sujip(0, "try", "shop", "--json").out, `"category":"의자"`, `"options":[{"size":"S","price":null},`)

	site.Page("/", strings.Replace(shopMenu, `<a href="/c/lamps">조명</a>`, "", 1))
	contains(t, fmt.Sprint(p.run(model.Suspect).Problems), "/c/lamps")
	same(t, "removed", p.run(model.OK, "--accept").Removed, 1)
	same(t, "reviews", p.count("shop_reviews"), 3)
	contains(t, p.sujip(0, "undo", "shop", "--write").out, "In shop_reviews: 0 rows removed, 0 changed back, 1 returned.")

	p.write("sujip.yaml", strings.Replace(fileText(t, p.dir, "sujip.yaml"), "schedule:", "#", 1))
	s := p.serve()
	rows := decoded[struct{ Rows []struct{ ID string } }](t, s.want(http.StatusOK, "GET /api/tables/shop_reviews/rows?parent=4", ""))
	same(t, "one product's reviews", fmt.Sprint(rows.Rows), "[{r4}]")
	s.want(http.StatusBadRequest, "GET /api/tables/shop_reviews/rows?parent=x", "")
	contains(t, s.want(http.StatusOK, "GET /tables", ""), "shop_options", "shop_reviews")
	contains(t, s.want(http.StatusOK, "GET /tables/shop/rows/4", ""), "/tables/shop_reviews/rows/4", "좋아요")
	contains(t, s.want(http.StatusOK, "GET /tables/shop_reviews/rows/4", ""), "/tables/shop/rows/4")
}

func TestLevelsAndChildrenGoThroughRedis(t *testing.T) {
	t.Parallel()
	c, site := newCluster(t), shopSite(t)
	c.write("sujip.yaml", "redis: "+c.redis.URL+"\n"+example(t, "shop.yaml", "https://shop.example", site.URL))
	c.sujip(0, "crawl")
	same(t, "new", c.loadOne(model.OK).New, 4)
	same(t, "children", [2]int{c.count("shop_reviews"), c.count("shop_options")}, [2]int{4, 8})
	site.Page("/c/lamps", shopList(""))
	c.sujip(0, "crawl")
	c.loadOne(model.Suspect)
	same(t, "reviews", c.count("shop_reviews"), 4)
}
