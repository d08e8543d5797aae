package body

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/text/unicode/norm"

	"sujip/internal/html/dom"
	"sujip/internal/posting/outline"
)

// company returns the employer by the surest sign that the page gives, or "".
// at is the title's line, and from and to bound the posting.
func (p *page) company(s *screen, facts outline.Facts, at, from, to int) string {
	lines := s.kept(from, to)
	text := outline.Join(lines)
	for _, find := range []func() string{
		func() string { return p.companyInHead(facts.Title) },
		func() string { return s.companyByMarkup(facts.Title, at, to) },
		func() string { return facts.Company },
		func() string { return outline.BracketedCompany(facts.Title, lines) },
		func() string { return p.companyNamedAgain(facts, lines, text) },
	} {
		if name := find(); isName(name) && name != facts.Title {
			return name
		}
	}
	return ""
}

func isName(text string) bool {
	return length(text) >= 2 && length(text) <= 70 && len(strings.Fields(text)) <= 8 && outline.Fold(text) != "" &&
		outline.KindOf(outline.Line{Text: text}) == "" && !outline.NamesOtherPage(text)
}

var headForms = sync.OnceValue(func() (forms struct{ before, after, site *regexp.Regexp }) {
	forms.before = regexp.MustCompile(`^(?:\[(.+?)\]|(.+?) (?:is hiring(?: an?)?:?|hiring|채용 ?[-|:]))\s*$`)
	forms.after = regexp.MustCompile(`^\s*(?:[Jj]ob )?(?:at|@|bei|chez|presso) (.+?)(?:\s+(?:[-|–—•·]|in)\s.*)?$`)
	forms.site = regexp.MustCompile(`(?i)^(?:(?:careers?|jobs|work|working) (?:at|@) (.+)|(.+?)[ -]+(?:careers?(?: site| page)?|jobs|채용(?: ?홈페이지| ?사이트)?|인재채용|logo|로고))$`)
	return forms
})

// companyInHead reads title tags such as "Designer at Larkfield" and "Larkfield hiring Designer".
func (p *page) companyInHead(title string) string {
	for _, head := range p.titles {
		before, after, found := strings.Cut(head, title)
		if !found || title == "" {
			continue
		}
		if m := headForms().after.FindStringSubmatch(after); m != nil {
			return m[1]
		}
		if m := headForms().before.FindStringSubmatch(before); m != nil {
			return cmp.Or(m[1], m[2])
		}
	}
	return ""
}

// companyByMarkup looks near the title for an element named as the employer, or a link to its page.
func (s *screen) companyByMarkup(title string, at, to int) string {
	const near = 8 // lines
	name, distance, budget := "", near+1, 20_000
	for i, span := range s.spans {
		away := max(span.from-at, at-span.from)
		if span.to-span.from > 2 || away >= distance || span.from >= to || s.chrome[span.from] {
			continue
		}
		if text := employerIn(span.node, s.names[i], &budget); isName(text) && text != title {
			name, distance = text, away
		}
	}
	return name
}

// employerIn returns the text of the innermost element that marks an employer's name: n, or one inside it.
// budget counts the nodes that may still be visited.
func employerIn(n *html.Node, own string, budget *int) string {
	for kid := range n.ChildNodes() {
		if *budget--; *budget < 0 {
			return ""
		}
		if kid.Type == html.ElementNode && !neverText(kid) {
			if text := employerIn(kid, names(kid), budget); text != "" || *budget < 0 {
				return text
			}
		}
	}
	path := ""
	if n.DataAtom == atom.A {
		path, _, _ = strings.Cut(dom.Attr(n, "href"), "?")
	}
	toProfile := slices.ContainsFunc([]string{"/company/", "/companies/", "/cmp/", "/employer/", "/employers/"}, func(folder string) bool {
		_, slug, _ := strings.Cut(path, folder)
		return slug != "" && !strings.Contains(strings.TrimSuffix(slug, "/"), "/") && !hasAny(slug, "about", "career", "contact")
	})
	if toProfile || hasAny(own, " company name ", " companyname ", " employer name ", " org name ", " hiring organization ", " corp name ", " co name ", " advertiser name ") ||
		strings.HasSuffix(own, " company ") || strings.HasSuffix(own, " employer ") {
		return strings.TrimPrefix(dom.Text(n), "at ")
	}
	return ""
}

// companyNamedAgain takes a name from the page's furniture only if the posting or the address bears it out.
// That keeps a job board's own name from being taken for the employer's.
func (p *page) companyNamedAgain(facts outline.Facts, lines []outline.Line, text string) string {
	var offered []string
	for _, head := range p.titles {
		offered = append(offered, headSeparator().Split(strings.Replace(head, facts.Title, "", 1), -1)...)
	}
	offered = append(append(offered, p.siteName), p.logos[:min(len(p.logos), 3)]...)
	own := strings.ReplaceAll(text, facts.Title, "")
	address := ""
	if p.doc.Base != nil {
		// Tracking systems give each employer a subdomain or a first folder.
		labels := strings.Split(p.doc.Base.Hostname(), ".")
		folder, _, _ := strings.Cut(strings.TrimPrefix(p.doc.Base.Path, "/"), "/")
		address = outline.Fold(strings.Join(labels[:max(len(labels)-2, 0)], "") + folder)
	}
	inAddress := func(name string) bool {
		folded := outline.Fold(norm.NFD.String(name)) // without accents, as a host name spells it
		return len(folded) >= 3 && strings.Contains(address, folded) && !hasAny(folded, "job", "career", "remote")
	}
	for _, name := range offered {
		name, ownSite := strings.Trim(name, " -|–—:"), false
		if m := headForms().site.FindStringSubmatch(name); m != nil {
			name, ownSite = cmp.Or(m[1], m[2]), m[1] != "" || strings.Contains(strings.ToLower(name), "career")
		}
		if isName(name) && !outline.HasRole(name) && !strings.Contains(facts.Location, name) &&
			(ownSite || inAddress(name) || strings.Contains(own, name) && !strings.Contains(name, ",")) {
			return name
		}
	}
	// A posting often opens with its employer's name as a heading.
	for _, line := range lines {
		if outline.KindOf(line).Core() {
			break
		}
		if line.Rank > 1 && line.Text != facts.Title && isName(line.Text) && !outline.HasRole(line.Text) &&
			(inAddress(line.Text) || line.Rank < outline.Bold && strings.Count(own, line.Text) > 2) {
			return line.Text
		}
	}
	for word := range strings.FieldsSeq(own) {
		if word = strings.Trim(word, ".,:;!?()"); word != strings.ToLower(word) && outline.Fold(word) == address && inAddress(word) {
			return word
		}
	}
	return ""
}
