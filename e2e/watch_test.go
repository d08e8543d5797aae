package e2e

import (
	"net/http"
	"strings"
	"testing"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

const watchingShop = `sources: [{name: shop, url: SITE/, FIELDS, watch: [{when: price < 95, to: [SITE/hush-hush-1234, "telegram://1:hush@telegram?chats=7&apiurl=SITE"]}]}]`

// watchedSite returns a shop, with a webhook and a Telegram of its own.
func watchedSite(t *testing.T) (site *testkit.Site, hook, chat *webhook) {
	site, hook, chat = testkit.NewSite(t), new(webhook), new(webhook)
	site.Page("/", testkit.Shop(testkit.Span(1, 12)...)).Handle("/hush-hush-1234", hook.serve).Handle("/bot1:hush/sendMessage", chat.serve)
	return site, hook, chat
}

func cutPrice(site *testkit.Site) {
	site.Page("/", strings.Replace(testkit.Shop(testkit.Span(1, 12)...), "100원", "90원", 1))
}

func TestAWatchsMessageWaitsForTheRecipientThatIsDown(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	site, hook, chat := watchedSite(t)
	p.config(watchingShop, "SITE", site.URL, "FIELDS", testkit.ShopFields)
	p.run(model.OK)
	cutPrice(site)
	chat.take(http.StatusBadRequest)
	log := p.sujip(0, "run").err
	contains(t, log, "watch[0].to[1]` answered 400")
	if stored := p.sql("SELECT notice FROM sujip_outbox"); strings.Contains(log+stored, "hush") || stored == "" {
		t.Errorf("the log: %s\nthe outbox: %s", log, stored)
	}
	same(t, "messages to the webhook", len(hook.take(0)), 1)

	chat.take(0)
	p.run(model.OK)
	p.run(model.OK)
	messages := chat.take(0)
	if len(messages) != 1 || len(hook.take(0)) != 0 {
		t.Fatalf("got %+v", messages)
	}
	contains(t, messages[0].Text, "sujip: in shop, 1 row meets price < 95", "- Good 1 · price: 100 → 90 "+site.URL+"/good/1")
	same(t, "waiting", p.count("sujip_outbox"), 0)
}

func TestALoaderTellsWatches(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	site, hook, chat := watchedSite(t)
	c.config(watchingShop, "SITE", site.URL)
	c.sujip(0, "crawl")
	cutPrice(site)
	c.sujip(0, "crawl")
	c.load(0)
	same(t, "messages", [2]int{len(hook.take(0)), len(chat.take(0))}, [2]int{1, 1})
}

func TestServeTellsWatches(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	site, hook, _ := watchedSite(t)
	p.config(watchingShop, "SITE", site.URL, "FIELDS", testkit.ShopFields)
	p.run(model.OK)
	cutPrice(site)
	p.serve().want(http.StatusAccepted, "POST /api/sources/shop/runs", "")
	testkit.Until(t, "the message", func() bool { return len(hook.take(0)) == 1 })
}
