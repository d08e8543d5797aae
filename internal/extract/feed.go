package extract

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"sujip/internal/model"
	"sujip/internal/value"
)

// feedItem is a feed's item in any dialect, before its values are read.
type feedItem struct {
	title, guid, author string
	link                link
	dates               []string // best first
	summary, content    fragment
	pictures            []link // best first
	tags                []string
	// The item as it was written, in one form or the other.
	element *element
	json    gjson.Result
}

type link struct {
	href string
	base *url.URL
}

func (s *openPage) feed() ([]model.Item, error) {
	read := s.xmlFeed
	if strings.HasPrefix(strings.TrimSpace(s.text), "{") {
		read = s.jsonFeed
	}
	entries, err := read()
	if err != nil {
		return nil, err
	}
	items := make([]model.Item, len(entries))
	s.titles, s.entries = make([]string, len(entries)), entries
	for i := range entries {
		items[i], s.titles[i] = entries[i].item(), entries[i].title
		for _, v := range items[i] {
			s.spend(len(v.Text))
		}
		if err := s.err(); err != nil {
			return nil, err
		}
	}
	return items, s.readSettled(func() error {
		for i := range entries {
			items[i]["published"] = s.firstDate("published", entries[i].dates...)
		}
		return nil
	})
}

// firstDate reads the first of the texts that is a date, as the named field of a feed or a sitemap.
func (s *openPage) firstDate(name string, texts ...string) (date model.Value) {
	c := s.context
	c.Column = s.column(name)
	for _, text := range texts {
		// A time that only lacks its zone is reported, and the date of some later edit does not stand in for it.
		if date = either(date, value.Read(model.DateTime, text, c)); date.IsSet() || value.Needs(date) != "" {
			break
		}
	}
	return date
}

func (e *feedItem) item() model.Item {
	item := model.Item{
		"title":  textValue(e.title),
		"url":    e.link.read(),
		"guid":   textValue(value.DropParams(e.guid, nil)),
		"author": textValue(authorName(e.author)),
		"tags":   tagList(e.tags),
	}
	summary, body := e.summary.show(), e.content.show()
	pictures := append(e.pictures, body.picture, summary.picture)
	if len(summary.text.Text) > len(body.text.Text) || body.html == "" {
		body = summary
	}
	item["summary"], item["text"], item["content"] = summary.text, body.text, body.text
	if summary.text.IsSet() {
		item["summary"] = model.Of(value.Collapse(summary.text.Text))
	}
	if body.text.State != model.Invalid {
		item["content"] = value.Read(model.HTML, body.html, value.Context{Base: body.base})
	}
	item["image"] = model.Value{}
	for _, picture := range pictures {
		if v := picture.read(); v.IsSet() {
			item["image"] = v
			break
		}
	}
	return item
}

// read makes the link absolute, and takes session ids out of it.
func (l link) read() model.Value {
	v := value.Read(model.URL, l.href, value.Context{Base: l.base})
	if v.IsSet() {
		v.Text = value.DropParams(v.Text, nil)
	}
	return v
}

// authorName takes the name out of RSS's "kim@example.org (Kim)" and of "Kim <kim@example.org>".
func authorName(text string) string {
	text = value.Collapse(text)
	for _, brackets := range [...]string{"()", "<>"} {
		before, inside, found := strings.Cut(text, brackets[:1])
		inside, closed := strings.CutSuffix(inside, brackets[1:])
		switch before = strings.TrimSpace(before); {
		case found && closed && isAddress(before):
			return cmp.Or(inside, before)
		case found && closed && isAddress(inside):
			return cmp.Or(before, inside)
		}
	}
	return text
}

func isAddress(text string) bool { return strings.Index(text, "@") > 0 && !strings.Contains(text, " ") }

func tagList(tags []string) model.Value {
	var array []byte
	seen := map[string]bool{}
	for _, tag := range tags {
		if tag = value.Collapse(unescape(tag)); tag != "" && !seen[tag] {
			seen[tag] = true
			array = textValue(tag).AppendJSON(append(array, ','), model.Text)
		}
	}
	return closeArray(array)
}
