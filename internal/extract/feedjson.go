package extract

import (
	"cmp"

	"github.com/tidwall/gjson"

	"sujip/internal/model"
)

// jsonFeed reads JSON Feed 1 and 1.1.
func (s *openPage) jsonFeed() (entries []feedItem, err error) {
	if s.json, err = readJSON(s.text); err != nil {
		return nil, err
	}
	items := s.json.Get("items")
	if !items.IsArray() || !s.json.Get("version").Exists() && !s.json.Get("title").Exists() {
		return nil, model.Faultf(model.Unreadable, "the body is JSON, but not a JSON Feed: read it with `format: json`")
	}
	s.context.Lang = s.json.Get("language").String()
	base, author := s.context.Base, jsonAuthor(s.json)
	found := jsonItems(items)
	if len(found) > maxItems {
		return nil, tooManyItems()
	}
	for _, item := range found {
		text := func(key string) string { return (&form{}).jsonInput(item.Get(key), false).text }
		e := feedItem{
			title:    plainTitle(text("title")),
			guid:     text("id"),
			author:   cmp.Or(jsonAuthor(item), author),
			link:     link{cmp.Or(text("url"), text("external_url")), base},
			dates:    []string{text("date_published"), text("date_modified")},
			summary:  fragment{textAsHTML(text("summary")), base},
			content:  fragment{text("content_html"), base},
			pictures: []link{{text("image"), base}, {text("banner_image"), base}},
			json:     item,
		}
		if e.link.href == "" && isWebURL(e.guid) {
			e.link.href = e.guid
		}
		if e.content.html == "" {
			e.content.html = textAsHTML(text("content_text"))
		}
		for _, attachment := range item.Get("attachments").Array() {
			if href := jsonInput(attachment.Get("url")).text; isPicture(href, attachment.Get("mime_type").String(), false) {
				e.pictures = append(e.pictures, link{href, base})
			}
		}
		for _, tag := range item.Get("tags").Array() {
			e.tags = append(e.tags, jsonInput(tag).text)
		}
		entries = append(entries, e)
	}
	return entries, nil
}

func jsonAuthor(owner gjson.Result) string {
	return clean(cmp.Or(owner.Get("authors.0.name").String(), owner.Get("author.name").String()))
}
