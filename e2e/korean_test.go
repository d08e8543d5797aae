package e2e

import (
	"net/http"
	"strings"
	"testing"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

func TestTheDashboardGivesItsAdviceInKorean(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t)
	p.config("sources: [{name: shop, url: SITE/, FIELDS}]", "SITE", site.URL, "FIELDS", testkit.ShopFields)
	goods := testkit.Shop(testkit.Span(1, 12)...)
	site.Page("/", goods)
	p.run(model.OK)
	site.Page("/", strings.ReplaceAll(goods, "goods", "wares"))
	p.run(model.Suspect)
	s := p.serve()
	contains(t, s.want(http.StatusOK, "GET /runs/2?lang=ko", ""), "선택자 <code>ul.goods &gt; li</code>에 일치하는 것이 없습니다", "12개를 재현합니다")
	contains(t, s.want(http.StatusOK, "GET /runs/2?lang=en", ""), "selector <code>ul.goods &gt; li</code> matches nothing")
}
