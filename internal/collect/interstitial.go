package collect

import (
	"fmt"
	"slices"

	"sujip/internal/config"
	"sujip/internal/model"
)

// challengeSize is a size that bot challenges stay under. A larger page whose fields are there is not parsed again.
const challengeSize = 64 << 10

func interstitialFault(interstitial model.Interstitial) *model.Fault {
	if interstitial == model.Shell || interstitial == model.Blank {
		return model.Faultf(model.Unreadable, "%s", interstitial.Advice())
	}
	return model.Faultf(model.AccessDenied, "%s", interstitial.Advice())
}

// asRendered keeps a user who has set `browser` from being told to set it.
func asRendered(interstitial model.Interstitial, page *model.Page) model.Interstitial {
	if interstitial == model.Shell && page.Rendered {
		return model.Blank
	}
	return interstitial
}

func (s *startURL) interstitialOf(page *model.Page) model.Interstitial {
	interstitial, _ := parsing(s.Collector, func() (model.Interstitial, error) { return s.reader.Interstitial(page), nil })
	return asRendered(interstitial, page)
}

// emptiness reports whether a page has no real item, and what stands there instead.
func (s *startURL) emptiness(page *listPage, listItems []listItem) (interstitial model.Interstitial, empty bool) {
	if page.page == nil || s.source.Format != config.HTML {
		return "", false
	}
	// The selector of items may also match an interstitial's menu, and a page that is the one item always matches.
	blank := !slices.ContainsFunc(listItems, func(e listItem) bool { return e.rejected == nil && s.found(e.Item) > 0 })
	onePage := s.source.Items == ""
	if !blank && (!onePage || len(page.page.Body) > challengeSize) {
		return "", false
	}
	if interstitial = s.interstitialOf(page.page); interstitial == model.Challenge || interstitial != "" && blank {
		return interstitial, true
	}
	// One empty field may be a product that is sold out. Several, and nothing else, are not this page.
	return "", onePage && blank && len(s.pageFields(true)) > 1
}

// pageFields returns the names of the fields that are read from the list page itself.
func (s *startURL) pageFields(onlyExpected bool) []string {
	var names []string
	for _, field := range s.source.Fields {
		onPage := slices.ContainsFunc(field.Forms, func(f config.Form) bool {
			return f.Selects() || f.Auto != "" && f.Auto != config.AutoPosition
		})
		if onPage && (!onlyExpected || !field.MayBeEmpty) {
			names = append(names, field.Name)
		}
	}
	return names
}

// found counts the item's values that came from its page. An item that takes none from there counts as found.
func (s *startURL) found(item model.Item) int {
	names := s.pageFields(false)
	if len(names) == 0 {
		return 1
	}
	return len(slices.DeleteFunc(names, func(name string) bool { return item[name].State == model.Null }))
}

// hint says why a page that is no interstitial may have given no items.
func (s *startURL) hint(page *listPage) string {
	source := s.source
	const orEmpty = "; if the list may be empty, set `expect: {min_items: 0}`"
	switch {
	case len(source.Command) > 0:
		return "the command printed nothing" + orEmpty
	case source.Format == config.Feed || source.Format == config.Sitemap:
		return fmt.Sprintf("the %s lists nothing%s", source.Format, orEmpty)
	case source.Login == nil && len(page.items) == 0 && page.parsed.AsksForPassword():
		return fmt.Sprintf("selector `%s` matches nothing, and the page has a login form: if the list is for members, give the source a `login`, and else try `sujip repair %s`",
			source.Items, source.Name)
	case page.parsed != nil && page.parsed.NoItems != "":
		return s.Config.Hide(page.parsed.NoItems)
	case source.Items == "":
		return fmt.Sprintf("no field matches anything on the page: try `sujip repair %s`", source.Name)
	}
	return fmt.Sprintf("selector `%s` matches nothing: try `sujip repair %s`%s", source.Items, source.Name, orEmpty)
}
