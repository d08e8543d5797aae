package content

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// hint is what an element's tag, role and names say about its purpose.
type hint uint16

const (
	furniture hint = 1 << iota // the site's frame: menus, footers, dialogs
	aside                      // beside the content: sidebars, adverts, other stories
	control                    // buttons and labels
	hidden
	comments
	credit  // about the content: bylines, captions, tags
	banner  // the head of the page or of an article
	body    // an article's own text
	primary // the main element
	panel   // hidden only until a click, or only on some screens
	tabular // a table with a row of headers, or part of one
	certain // it is furniture or an aside by a tag, a role or a whole name, not by part of a name

	clutter = furniture | aside | control | hidden
)

func hintOf(n *html.Node) hint {
	if n.DataAtom == atom.Body || n.DataAtom == atom.Html {
		return 0
	}
	var h hint
	for key, value := range attributes(n) {
		switch key {
		case "class":
			h |= classHint(value)
		case "id":
			if !idIsTopic(n, value) {
				h |= nameHint(value)
			}
		case "role":
			h |= roleHint(value)
		case "itemprop":
			h |= propertyHint(value)
		case "hidden":
			h |= hidden
		case "style":
			if containsAny(value, "display:none", "display: none", "visibility:hidden", "visibility: hidden") {
				h |= hidden
			}
		}
	}
	h |= tagHint(n.DataAtom)
	if h&(furniture|aside|comments) != 0 {
		h &^= body
	}
	if h&panel != 0 {
		h &^= hidden
	}
	switch {
	case n.DataAtom == atom.Td || n.DataAtom == atom.Th:
		h &^= credit | comments // a column of dates or authors is data
	case n.DataAtom == atom.Header && n.Parent.DataAtom == atom.Body, n.DataAtom == atom.H1 && isLogo(n):
		h |= furniture
	case n.DataAtom == atom.Button && isHeading(n.Parent.DataAtom):
		h &^= control // the question of a folded answer
	}
	return h
}

// idIsTopic reports whether an id was made from a heading's words, as "related-work" is in a manual.
func idIsTopic(n *html.Node, id string) bool {
	return isHeading(n.DataAtom) || n.DataAtom == atom.Section && len(n.Attr) == 1 && id != "comments" || strings.Count(id, "-") > 2
}

func isHeading(tag atom.Atom) bool {
	switch tag {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return true
	default:
		return false
	}
}

func tagHint(tag atom.Atom) hint {
	switch tag {
	case atom.Nav, atom.Footer, atom.Dialog:
		return furniture | certain
	case atom.Aside:
		return aside | certain
	case atom.Button, atom.Label:
		return control
	case atom.Figcaption, atom.Time:
		return credit
	case atom.Header:
		return banner
	case atom.Main:
		return primary
	default:
		return 0
	}
}

func roleHint(role string) hint {
	switch role {
	case "navigation", "contentinfo", "dialog", "alertdialog", "menu", "menubar", "search", "banner", "toolbar", "tooltip":
		return furniture | certain
	case "complementary":
		return aside | certain
	case "main":
		return primary
	case "tabpanel", "region":
		return panel
	default:
		return 0
	}
}

func propertyHint(property string) hint {
	switch property {
	case "articleBody":
		return body
	case "author", "datePublished", "dateModified":
		return credit
	default:
		return 0
	}
}

func classHint(names string) hint {
	var h hint
	for name := range strings.FieldsSeq(names) {
		switch name {
		case "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "blind", "sound_only", "hidden", "hide", "d-none":
			h |= hidden
		case "d-sm-block", "d-md-block", "d-lg-block", "d-md-flex", "d-lg-flex":
			h |= panel
		default:
			// Names with a colon or a bracket are styles, such as md:block.
			if !strings.ContainsAny(name, ":[") {
				h |= nameHint(name)
			} else if containsAny(name, ":block", ":flex", ":grid", ":inline") {
				h |= panel
			}
		}
	}
	return h
}

// nameHint reads one name, such as "site-footer", "shareBox" or "reply_list2", word by word.
func nameHint(name string) hint {
	var h hint
	var buffer [24]byte
	word, afterPiece, afterPicture := buffer[:0], false, false
	for i := 0; i <= len(name); i++ {
		var c byte
		if i < len(name) {
			c = name[i]
		}
		if ended := !isLower(c) && (!isUpper(c) || i > 0 && isLower(name[i-1])); ended && len(word) > 0 {
			start, last := i-len(word), i == len(name)
			switch {
			case describesOther(word, start == 0):
				return h
			case start > 0 && isDigit(name[start-1]): // part of a generated name
			case afterPiece && last && isBodyWord(word):
				h |= body
			case afterPicture && (string(word) == "desc" || string(word) == "description"):
				h |= credit
			case start == 0 && last && wordHint(word)&(furniture|aside) != 0:
				return wordHint(word) | certain
			default:
				h |= wordHint(word)
			}
			word, afterPiece, afterPicture = word[:0], isPieceWord(word), isPictureWord(word)
		}
		if isLower(c) || isUpper(c) {
			word = append(word, c|('a'-'A'))
		}
	}
	return h
}

// describesOther reports whether the rest of a name is about something other than
// the element itself, as in "has-sidebar" and "category-social".
func describesOther(word []byte, first bool) bool {
	switch string(word) {
	case "has", "with", "no", "not", "is", "without":
		return true
	case "tag", "category":
		return first
	default:
		return false
	}
}

func isPieceWord(word []byte) bool {
	switch string(word) {
	case "article", "entry", "post", "story", "news", "view":
		return true
	default:
		return false
	}
}

func isPictureWord(word []byte) bool {
	return string(word) == "img" || string(word) == "image" || string(word) == "photo"
}

func isBodyWord(word []byte) bool {
	switch string(word) {
	case "body", "content", "contents", "cont", "con", "text", "txt", "view":
		return true
	default:
		return false
	}
}

func wordHint(word []byte) hint {
	switch string(word) {
	case "nav", "navbar", "navigation", "menu", "megamenu", "submenu", "gnb", "lnb", "snb", "footer", "breadcrumb", "breadcrumbs",
		"cookie", "cookies", "consent", "gdpr", "modal", "popup", "popover", "drawer", "masthead", "topbar", "toolbar", "skip",
		"pagination", "pager", "paging", "copyright", "login", "tooltip", "dropdown", "minicart":
		return furniture
	case "sidebar", "aside", "rail", "related", "relatedposts", "recommend", "recommended", "recommendations", "popular", "trending",
		"ad", "ads", "advert", "advertisement", "advertising", "sponsored", "promo", "outbrain", "taboola", "upsell", "upsells",
		"newsletter", "subscribe", "signup", "share", "sharing", "sharedaddy", "social", "sns",
		"toc", "filter", "filters", "facet", "facets", "signature", "feedback", "nocontent", "noprint":
		return aside
	case "btn", "button":
		return control
	case "comment", "comments", "commentlist", "cmt", "disqus", "respond", "reply", "replies", "reviews":
		return comments
	case "byline", "author", "writer", "reporter", "bio", "caption", "credit", "credits", "tags", "meta", "date", "timestamp",
		"dateline", "gallery", "slideshow", "disclaimer", "cta":
		return credit
	case "header":
		return banner
	case "accordion", "tab", "tabs", "faq", "collapse":
		return panel
	default:
		return 0
	}
}
