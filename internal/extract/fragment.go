package extract

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
	"sujip/internal/html/tree"
	"sujip/internal/model"
	"sujip/internal/value"
)

// fragment is a piece of HTML inside a feed.
type fragment struct {
	html string
	base *url.URL
}

// shown is a fragment as a reader sees it.
type shown struct {
	fragment
	text    model.Value
	picture link
}

func (p fragment) show() shown {
	s := shown{fragment: p}
	if !strings.Contains(p.html, "<") {
		s.text = textValue(value.Collapse(unescape(p.html)))
		return s
	}
	var blocks tree.Blocks
	defer blocks.Release()
	root, err := blocks.Parse("<body>" + p.html)
	if err != nil {
		s.text = model.Bad(clean(p.html[:min(len(p.html), 200)]), err.Error())
		return s
	}
	s.text = textValue(dom.Lines(root))
	for n := range root.Descendants() {
		if n.DataAtom != atom.Img {
			continue
		}
		href := dom.Picture(n)
		if href != "" && !dom.Hidden(n) && !speckStyle().MatchString(dom.Attr(n, "style")) && !isDecoration(href, dom.Attr(n, "width"), dom.Attr(n, "height")) {
			s.picture = link{clean(href), p.base}
			break
		}
	}
	return s
}

var (
	// Only a closing tag or a tag that has none is sure to be markup: "Vec<T>" and "the <div> element" are words.
	sureMarkup = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)</[a-z][a-z0-9]*>|<br\s*/?>|<(img|font|a|span) [^<>]*=`)
	})
	decoration = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)/(pixel|beacon|spacer|blank|1x1|track(er|ing)?|stat)(\.(gif|png|php))?(\?|$)|/(emoji|smilies|emoticons?|avatar)/|/~(r|f|ff)/|//(pixel|stats)\.`)
	})
	speckStyle = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(^|[;\s])(width|height):\s*[01]px`)
	})
)

// plainTitle returns a title, which may or may not be HTML, as plain text.
func plainTitle(title string) string {
	if strings.Contains(title, "<") && sureMarkup().MatchString(title) {
		if text := (fragment{html: title}).show().text; text.State != model.Invalid {
			return value.Collapse(text.Text)
		}
	}
	return value.Collapse(unescape(title))
}

// asHTML rewrites XHTML for an HTML parser, to which <script/> would open a script that never ends.
func asHTML(xhtml string) string {
	xhtml = strings.ReplaceAll(strings.ReplaceAll(xhtml, "<xhtml:", "<"), "</xhtml:", "</")
	return tree.FromXHTML(xhtml)
}

// isDecoration reports whether a picture is a tracker, an emoji, an avatar or a sharing button.
func isDecoration(href, width, height string) bool {
	tiny := func(size string) bool { return pixels(size) >= 0 && pixels(size) <= 2 }
	return tiny(width) || tiny(height) || decoration().MatchString(href)
}

// pixels returns a width or a height, or -1.
func pixels(size string) int {
	n, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSpace(size), "px"))
	if err != nil {
		return -1
	}
	return n
}

// isPicture judges an attachment by its type, else its file name, else by whether it has a size.
func isPicture(href, kind string, sized bool) bool {
	if kind != "" {
		return strings.HasPrefix(strings.ToLower(kind), "image")
	}
	file, _, _ := strings.Cut(strings.ToLower(href), "?")
	switch file[strings.LastIndexByte(file, '.')+1:] {
	case "jpg", "jpeg", "png", "gif", "webp", "avif":
		return true
	case "mp4", "webm", "mov", "m3u8", "flv", "swf":
		return false
	default:
		return sized
	}
}
