package e2e

import (
	"fmt"
	"testing"

	"sujip/internal/testkit"
)

func TestServeAndItsWorkersLeaveOutWhatIsNotDue(t *testing.T) {
	t.Parallel()
	testkit.Slow(t)
	const source = "sources: [{name: shop, url: SITE/, schedule: '@auto 1s..1h', FIELDS}]"
	check := func(t *testing.T, p *project, site *testkit.Site) {
		// The list has now been the same for a day.
		const aged = `UPDATE sujip_urls SET history = json_set(history, '$.cadence.span', 86400000000000)`
		p.sujip(0, "run")
		p.sql(aged)
		site.Forget()
		p.serve()
		testkit.Until(t, "two scheduled runs", func() bool {
			return p.sql("SELECT COUNT(*) >= 2 FROM sujip_runs WHERE status = 'ok' AND requests = 0") == "1"
		})
		same(t, "requests", fmt.Sprint(site.Requests()), "[]")
		same(t, "rows", p.count("shop"), 2)
	}
	t.Run("alone", func(t *testing.T) {
		p, site := newProject(t), testkit.NewSite(t).Page("/", testkit.Shop(1, 2))
		p.config(source, "SITE", site.URL, "FIELDS", testkit.ShopFields)
		check(t, p, site)
	})
	t.Run("with workers", func(t *testing.T) {
		c, site := newCluster(t), testkit.NewSite(t).Page("/", testkit.Shop(1, 2))
		c.config(source, "SITE", site.URL)
		c.sujip(0, "run")
		c.start("worker")
		c.start("load", "--follow")
		check(t, c.project, site)
	})
}
