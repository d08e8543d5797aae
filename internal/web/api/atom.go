package api

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"sujip/internal/app"
	"sujip/internal/model"
	"sujip/internal/store"
	"sujip/internal/web"
)

const (
	atomSuffix  = ".atom"
	atomType    = "application/atom+xml"
	feedEntries = 50
)

// atomFeed follows RFC 4287.
type atomFeed struct {
	XMLName xml.Name    `xml:"http://www.w3.org/2005/Atom feed"`
	ID      string      `xml:"id"`
	Title   string      `xml:"title"`
	Updated string      `xml:"updated"`
	Self    atomLink    `xml:"link"`
	Author  string      `xml:"author>name"`
	Entries []atomEntry `xml:"entry"`
}

type atomEntry struct {
	ID        string    `xml:"id"`
	Title     string    `xml:"title"`
	Link      *atomLink `xml:"link"`
	Published string    `xml:"published"`
	Updated   string    `xml:"updated"`
	Author    string    `xml:"author>name"`
	Summary   string    `xml:"summary,omitempty"`
	Content   atomText  `xml:"content"`
}

type atomLink struct {
	Rel  string `xml:"rel,attr"`
	Href string `xml:"href,attr"`
}

type atomText struct {
	Type string `xml:"type,attr"`
	Text string `xml:",chardata"`
}

func (s *server) feed(w http.ResponseWriter, r *http.Request) error {
	table, isAtom := strings.CutSuffix(r.PathValue("table"), atomSuffix)
	if !isAtom {
		return noRoute()
	}
	query, err := readListing(r, feedEntries)
	if err != nil {
		return err
	}
	choice := app.Question{Source: query.Get("source"), Search: query.Get("q"), Newest: true, Limit: query.limit}
	page, err := s.daemon.Ask(r.Context(), table, choice)
	if err != nil {
		return err
	}
	self := url.URL{Scheme: "http", Host: r.Host, Path: r.URL.Path, RawQuery: query.Encode()}
	if web.IsHTTPS(r) {
		self.Scheme = "https"
	}
	feed := atomFeed{
		ID: atomID(table, choice.Source, choice.Search), Title: table, Self: atomLink{"self", self.String()}, Author: "sujip",
		Updated: time.Unix(0, 0).UTC().Format(time.RFC3339),
	}
	zone := s.daemon.Config().Timezone
	for _, row := range page.Rows {
		entry := entryOf(page.Table, row, zone)
		feed.Entries, feed.Updated = append(feed.Entries, entry), max(feed.Updated, entry.Updated)
	}
	body, err := xml.Marshal(feed)
	if err != nil {
		return err
	}
	sum := sha256.Sum256(body)
	w.Header().Set("Content-Type", atomType+"; charset=utf-8")
	w.Header().Set("Cache-Control", "private, no-cache")
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sum[:12]))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(slices.Concat([]byte(xml.Header), body, []byte("\n"))))
	return nil
}

// atomID is the same wherever the server is reached. Readers remember it, so it must never change.
func atomID(parts ...string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte("sujip:"+model.Key(parts...))).URN()
}

// fields is what an entry has not yet shown of a row.
type fields struct {
	row  model.Item
	left []model.Column
}

// take removes a field that has a value and fits: the first of the names, or with "" any.
func (f *fields) take(fits func(model.Type, string) bool, names ...string) (text string, of model.Type) {
	for _, name := range names {
		for i, column := range f.left {
			value := f.row[column.Name]
			if (name == "" || strings.EqualFold(name, column.Name)) && value.IsSet() && fits(column.Type, value.Text) {
				f.left = slices.Delete(f.left, i, i+1)
				return value.Text, column.Type
			}
		}
	}
	return "", ""
}

func (f *fields) lines() string {
	var lines []string
	for _, column := range f.left {
		if value := f.row[column.Name]; value.IsSet() && column.Type != model.HTML {
			lines = append(lines, column.Name+": "+shorten(value.Text))
		}
	}
	return strings.Join(lines, "\n")
}

func shorten(text string) string {
	if short := fmt.Sprintf("%.300s", text); short != text {
		return short + "…"
	}
	return text
}

// entryOf gives a row's fields their parts by name and type. Only a field of the type html, which
// was sanitised when it was read, is marked as HTML.
func entryOf(table store.Table, row model.Item, zone *time.Location) atomEntry {
	isText := func(t model.Type, _ string) bool { return t == model.Text }
	isLink := func(t model.Type, text string) bool {
		return (t == model.URL || t == model.Text) && (strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://"))
	}
	f, source := fields{row, slices.Clone(table.Columns)}, row["_source"].Text
	entry := atomEntry{ID: atomID(table.Name, source, row["_key"].Text), Published: row["_first_seen"].Text, Updated: row["_updated"].Text}

	if link, _ := f.take(isLink, "url", "link", "source_url", ""); link != "" {
		entry.Link = &atomLink{"alternate", link}
	}
	content, of := f.take(func(t model.Type, _ string) bool { return t == model.Text || t == model.HTML }, "content", "body", "text", "summary", "description")
	author, _ := f.take(isText, "author")
	title, _ := f.take(isText, "title", "name", "")
	entry.Title, entry.Author = cmp.Or(shorten(title), table.Name+" "+row["_id"].Text), cmp.Or(author, source)

	switch published, of := f.take(func(t model.Type, _ string) bool { return t == model.Date || t == model.DateTime }, "published", "date"); of {
	case model.DateTime:
		entry.Published = published
	case model.Date:
		if day, err := time.ParseInLocation(time.DateOnly, published, zone); err == nil {
			entry.Published = day.Format(time.RFC3339)
		}
	}
	switch of {
	case "":
		entry.Content = atomText{"text", f.lines()}
	case model.HTML:
		entry.Summary, entry.Content = f.lines(), atomText{"html", content}
	default:
		entry.Summary, entry.Content = f.lines(), atomText{"text", content}
	}
	return entry
}
