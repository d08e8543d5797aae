package infer

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"sujip/internal/config"
	"sujip/internal/model"
)

// namedFeeds returns the first few feeds that the page's head names.
func (doc *document) namedFeeds() []string {
	const most = 3
	var feeds []string
	for _, n := range doc.nodes {
		kind := strings.ToLower(n.attr("type"))
		if n.DataAtom != atom.Link || !slices.Contains(strings.Fields(strings.ToLower(n.attr("rel"))), "alternate") ||
			!strings.Contains(kind, "rss") && !strings.Contains(kind, "atom") && !strings.Contains(kind, "feed+json") {
			continue
		}
		if address := n.url(); address != "" && !strings.Contains(address, "comments") && !slices.Contains(feeds, address) && len(feeds) < most {
			feeds = append(feeds, address)
		}
	}
	return feeds
}

// coveringFeed returns a feed of the page that has the same items as its list. With no list, any feed with items will do.
func (doc *document) coveringFeed(ctx context.Context, listed []listItem, fetch Fetch) (string, *model.Page) {
	for _, address := range doc.namedFeeds() {
		page, err := fetch(ctx, address)
		if err != nil {
			continue // the page itself still serves
		}
		items, err := Items(&config.Source{Format: config.Feed, Timezone: doc.context.Zone}, page)
		if err == nil && len(items) > 0 && covers(items, listed) {
			return address, page
		}
	}
	return "", nil
}

// covers reports whether a feed has what is listed and little else. A whole site's feed does not stand for one of its sections.
func covers(feed []model.Item, listed []listItem) bool {
	places := map[string]int{}
	for i, item := range slices.Backward(feed) {
		places[item["url"].Text], places[item["title"].Text] = i+1, i+1
	}
	delete(places, "")
	found, early := 0, 0
	for _, e := range listed {
		place := places[e.title.text()]
		if e.link != nil && places[e.link.url()] > 0 {
			place = places[e.link.url()]
		}
		if place > 0 {
			found++
		}
		if place > 0 && place <= len(listed) {
			early++
		}
	}
	return 10*found >= 8*len(listed) && 10*early >= 7*len(listed)
}
