package extract

import (
	"cmp"
	"net/url"
	"strings"

	"sujip/internal/model"
	"sujip/internal/value"
)

// xmlFeed reads RSS, RDF and Atom. Publishers mix their elements, so one reading serves all three.
func (s *openPage) xmlFeed() ([]feedItem, error) {
	var children []*element
	root, err := s.xmlRoot("a feed", func(child *element) { children = append(children, child) })
	if err != nil {
		return nil, err
	}
	root.children = children
	if root.name != "rss" && root.name != "feed" && root.name != "rdf" && !strings.HasSuffix(root.name, ":rdf") {
		return nil, model.Faultf(model.Unreadable, "the XML is a <%.40s>, not an RSS or Atom feed: check the URL and `format`", root.name)
	}
	s.context.Lang = cmp.Or(root.child("channel").child("language", "dc:language").text(), root.attr("xml:lang"))
	author := root.child("author").child("name").text() // Atom's entries inherit it
	items := findItems(nil, root, root.rebase(s.context.Base))
	if len(items) > maxItems {
		return nil, tooManyItems()
	}
	size := 0
	for _, item := range items {
		size += len(item.inner)
	}
	if size > maxOverlap*len(s.text) {
		return nil, model.Faultf(model.Unreadable, "the feed's items lie inside each other, because their tags are never closed: tell the site")
	}
	entries := make([]feedItem, len(items))
	for i, item := range items {
		entries[i] = xmlFeedItem(item.element, item.base)
		entries[i].author = cmp.Or(entries[i].author, author)
	}
	return entries, nil
}

// maxOverlap is how many times over a feed's items may hold its text.
const maxOverlap = 8

type xmlItem struct {
	*element
	base *url.URL
}

func findItems(items []xmlItem, parent *element, base *url.URL) []xmlItem {
	for _, child := range parent.children {
		if child.name == "item" || child.name == "entry" {
			items = append(items, xmlItem{child, child.rebase(base)})
		}
		// After a tag that was left open, the later items lie deeper than they should.
		if len(child.children) > 0 && child.attr("type") != "xhtml" && !strings.Contains(child.name, ":") {
			items = findItems(items, child, child.rebase(base))
		}
	}
	return items
}

func xmlFeedItem(item *element, base *url.URL) feedItem {
	media := item.child("media:group")
	e := feedItem{
		title:    xmlTitle(item.child("title", "dc:title", "atom:title")),
		guid:     cmp.Or(item.child("guid", "id", "atom:id").text(), item.attr("rdf:about")),
		link:     xmlLink(item, base),
		summary:  xmlFragment(cmp.Or(item.child("description", "summary", "atom:summary", "dc:description", "itunes:summary", "media:description"), media.child("media:description")), base),
		content:  xmlFragment(item.child("content:encoded", "content", "atom:content", "xhtml:body", "body"), base),
		pictures: xmlPictures(item, base),
		element:  item,
	}
	if author := item.child("dc:creator", "author", "atom:author", "itunes:author"); author != nil {
		e.author = unescape(cmp.Or(author.child("name", "atom:name", "email"), author).text())
		if len(author.children) > 0 && author.child("name", "atom:name", "email") == nil {
			e.author = xmlTitle(author)
		}
	}
	for _, name := range [...]string{"pubdate", "published", "atom:published", "issued", "dc:issued", "dc:date", "updated", "atom:updated", "modified", "dc:modified", "created", "dc:created"} {
		if date := item.child(name); date != nil {
			e.dates = append(e.dates, date.text())
		}
	}
	for _, child := range item.children {
		if child.name == "category" || child.name == "atom:category" || child.name == "dc:subject" {
			e.tags = append(e.tags, cmp.Or(child.text(), child.attr("term"), child.attr("label")))
		}
	}
	return e
}

func xmlTitle(title *element) string {
	switch {
	case title == nil:
		return ""
	case title.attr("type") == "text" && len(title.children) == 0:
		return value.Collapse(title.text())
	case title.attr("type") == "xhtml":
		return value.Collapse(xmlFragment(title, nil).show().text.Text)
	default:
		return plainTitle(title.text())
	}
}

func xmlLink(item *element, base *url.URL) link {
	if own := item.child("link"); own != nil && own.attr("href") == "" && own.text() != "" {
		return link{own.text(), own.rebase(base)}
	}
	var other *element
	for _, child := range item.children {
		if child.name != "link" && child.name != "atom:link" || child.attr("href") == "" {
			continue
		}
		if rel := child.attr("rel"); rel != "" && rel != "alternate" {
			continue
		}
		if kind := child.attr("type"); kind == "" || strings.Contains(kind, "html") {
			return link{child.attr("href"), child.rebase(base)}
		}
		other = cmp.Or(other, child)
	}
	if other != nil {
		return link{other.attr("href"), other.rebase(base)}
	}
	guid := item.child("guid", "id")
	permalink, text := strings.ToLower(guid.attr("isPermaLink")), cmp.Or(guid.text(), item.attr("rdf:about"))
	// A guid is a permalink unless it says otherwise, but many that say nothing are mere numbers.
	if permalink != "false" && (isWebURL(text) || strings.HasPrefix(text, "/")) || permalink == "true" && strings.Contains(text, "/") {
		return link{text, base}
	}
	return link{}
}

func xmlFragment(e *element, base *url.URL) fragment {
	if e == nil {
		return fragment{}
	}
	p := fragment{base: e.rebase(base)}
	switch kind := e.attr("type"); {
	case len(e.children) > 0 && (strings.Contains(kind, "xhtml") || !strings.Contains(e.inner, "&lt;/")):
		p.html = asHTML(e.content(func(markup string) string { return markup }))
	case kind == "text" || kind == "text/plain" || kind == "plain":
		p.html = textAsHTML(e.text())
	default:
		p.html = e.text()
	}
	return p
}

func xmlPictures(item *element, base *url.URL) []link {
	var pictures, thumbnails []link
	widest := 0
	var gather func(parent *element)
	gather = func(parent *element) {
		for _, e := range parent.children {
			switch e.name {
			case "media:thumbnail", "itunes:image", "image", "thumbnail":
				href := cmp.Or(e.attr("url"), e.attr("href"), cmp.Or(e.child("url"), e).text())
				if href != "" && !strings.Contains(href, "<") && !isDecoration(href, e.attr("width"), e.attr("height")) {
					thumbnails = append(thumbnails, link{href, e.rebase(base)})
				}
			case "media:group", "media:content", "enclosure", "link", "atom:link":
				if href := enclosedPicture(e); href != "" {
					pictures = append(pictures, link{href, e.rebase(base)})
					if width := pixels(e.attr("width")); width > widest {
						last := len(pictures) - 1
						widest, pictures[0], pictures[last] = width, pictures[last], pictures[0]
					}
				}
				gather(e)
			}
		}
	}
	gather(item)
	return append(pictures, thumbnails...)
}

func enclosedPicture(e *element) string {
	href := e.attr("url")
	if e.attr("rel") == "enclosure" {
		href = e.attr("href")
	}
	if href == "" || isDecoration(href, e.attr("width"), e.attr("height")) || !isPicture(href, cmp.Or(e.attr("medium"), e.attr("type")), e.name == "media:content" && e.attr("width") != "") {
		return ""
	}
	return href
}
