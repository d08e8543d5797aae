// Package content finds a page's main text, title, picture and date of publication.
// It never changes the tree that it is given.
package content

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"sync"
	"time"

	"sujip/internal/html/dom"
	"sujip/internal/model"
	"sujip/internal/value"
)

// Article is a page's main content.
type Article struct {
	Title string `json:"title"`
	Text  string `json:"text"`
	// Markdown is given only where it was asked for.
	Markdown string `json:"markdown,omitempty"`
	// Published is a time in UTC, or a date where the page gives no time of day.
	Published *string `json:"published"`
	Image     *string `json:"image"`
	// Doubt says why a date on the page was not taken, or not in full.
	Doubt string `json:"-"`
}

// Hints settle what a page leaves unsaid or says wrongly. The zero Hints are usable.
type Hints struct {
	Encoding string
	Locale   string
	Zone     *time.Location // for a time that states none
	Markdown bool           // the content is wanted as Markdown too
}

// Read returns the main content of an HTML page.
// The error is a *model.Fault: the page cannot be read, stands in place of the content, or has no text.
func Read(page *model.Page, hints Hints) (Article, error) {
	if format := otherFormat(page.Body); format != "" {
		return Article{}, model.Faultf(model.Unreadable, "the body is %s, and main text is read from HTML: check that the URL gives the page that you expect", format)
	}
	doc, err := dom.Parse(page, hints.Encoding)
	if err != nil {
		return Article{}, err
	}
	d := declarations(doc.Root)
	content, scriptless := text(doc, d)
	// An application that carries its content as data, or out of sight, only looks like a shell.
	if interstitial := doc.Interstitial(); interstitial == model.Challenge || interstitial != "" && !scriptless && sizeOf(content) < longText {
		return Article{}, model.Faultf(model.Unreadable, "%s", interstitial.Advice())
	}
	if content == "" {
		return Article{}, model.Faultf(model.Unreadable, "the page has no text outside its menus: its content may be a picture, or in a frame with a URL of its own")
	}
	if damaged, sound := model.Damage(content); damaged >= garbledCharacters && damaged > sound/8 {
		return Article{}, model.Faultf(model.Unreadable, "the text is garbled, so the page is not in the charset that it declares: set `encoding:` to its real one, such as utf-8 or euc-kr")
	}
	article := Article{Title: value.Compose(d.ownTitle(doc.Base)), Text: value.Compose(content)}
	whole := func() *selection { return anchoredSelection(doc.Root, d) }
	if hints.Markdown {
		if article.Markdown, err = markdownOf(doc, d, whole()); err != nil {
			return Article{}, model.Faultf(model.TooLarge, "%v: read it as text", err)
		}
	}
	if address := image(doc, d); address != "" {
		article.Image = &address
	}
	article.Published, article.Doubt = readDate(published(d, whole), value.Context{Lang: doc.Lang, DetectLang: doc.Language, Locale: hints.Locale, Zone: hints.Zone, Now: page.Fetched})
	return article, nil
}

// garbledCharacters is more than the stray bytes that a sound page has.
const garbledCharacters = 3

// otherFormat names what a body is, if it plainly is no HTML. The parser would make a page of anything.
func otherFormat(body []byte) string {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	start := body[:min(len(body), 1024)]
	switch {
	case len(body) == 0:
		return "empty"
	case bytes.HasPrefix(body, []byte("%PDF-")):
		return "a PDF"
	case bytes.Contains(start, []byte{0, 0, 0}): // UTF-16 has at most two in a row
		return "a binary file"
	case json.Valid(body):
		return "JSON"
	case !bytes.Contains(body, []byte("<")):
		return "text without markup"
	case feedStart().Match(start):
		return "a feed or a sitemap"
	default:
		return ""
	}
}

var feedStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:<[?!][^>]*>\s*)*<(?:rss|feed|rdf:RDF|urlset|sitemapindex)[\s>]`)
})

var timeOfDay = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\d:\d\d|\d\s*[시時时]|\d\s*[ap]m\b|\dT\d|^\d{10,}$`)
})

func readDate(text string, c value.Context) (date *string, doubt string) {
	as := model.Date
	if timeOfDay().MatchString(text) {
		as = model.DateTime
	}
	v := value.Read(as, text, c)
	if value.Needs(v) == "timezone" {
		doubt = fmt.Sprintf("only the day of %.80q was kept: %s", text, v.Why)
		v = value.Read(model.Date, text, c)
	}
	switch {
	case v.State == model.Invalid:
		return nil, fmt.Sprintf("the date %.80q was left out: %s", text, v.Why)
	case !v.IsSet() || v.Text < firstYear:
		return nil, ""
	}
	return &v.Text, doubt
}
