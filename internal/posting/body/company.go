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
func (p *page) company(s *screen, facts outline.Facts, top employerHeading, at, from, to int) string {
	lines := s.kept(from, to)
	text := outline.Join(lines)
	for _, find := range []func() string{
		func() string { return p.companyInHead(facts.Title) },
		top.ifSure,
		func() string { return s.companyByMarkup(facts.Title, at, to) },
		func() string { return facts.Company },
		func() string { return outline.CompanyInTitle(facts.Title, lines) },
		func() string { return s.companyByLabel() },
		func() string { return top.name },
		func() string { return p.companyInData() },
		func() string { return outline.IntroducedCompany(lines) },
		func() string { return p.companyNamedAgain(facts, lines, text) },
	} {
		if name := find(); isName(name) && (name != facts.Title || name == top.name) {
			return name
		}
	}
	return ""
}

// employerHeading is a Korean notice's first heading, where that is the employer's name and not the job's.
type employerHeading struct {
	name string
	at   int
	sure bool // its form or the text shows that it is an employer's
}

func (m employerHeading) is(text string) bool {
	return m.name != "" && outline.Fold(outline.BareName(text)) == outline.Fold(outline.BareName(m.name))
}

func (m employerHeading) ifSure() string {
	if !m.sure {
		return ""
	}
	return m.name
}

// employerHeading finds an h1 that names no job. A site's own name is a link or a logo, and is not taken.
func (p *page) employerHeading(s *screen, lines []outline.Line, to int) employerHeading {
	at := slices.IndexFunc(s.lines[:to], func(line outline.Line) bool { return line.Rank == 1 })
	if at < 0 || s.boilerplate[at] || s.linked[at] > 0 || !outline.Korean(lines) && !outline.IsSiteHeading(p.headTitle()) || !slices.ContainsFunc(s.kinds[at:to], outline.Kind.Core) {
		return employerHeading{}
	}
	name := s.lines[at].Text
	if !isName(name) || outline.Recruits(name) || outline.IsSiteHeading(name) || outline.Fold(name) == outline.Fold(p.siteName) {
		return employerHeading{}
	}
	bare := outline.BareName(name)
	switch {
	case outline.HasRole(bare) && strings.Contains(bare, " "):
		return employerHeading{}
	case outline.IsOrganisation(name), slices.ContainsFunc(lines, func(line outline.Line) bool { return outline.IsSubject(bare, line) }):
		return employerHeading{name, at, true}
	}
	// A job's title is in the page's title tag too, and seldom is one word.
	before, _, _ := strings.Cut(name, "(")
	generic := len(p.titles) > 0 && outline.IsSiteHeading(p.headTitle())
	if generic && len(strings.Fields(before)) <= 3 && !outline.NamesWork(before) {
		return employerHeading{name: name, at: at}
	}
	return employerHeading{}
}

// companyByLabel reads a label such as 기업명 outside the posting's own text, where a board describes the employer.
func (s *screen) companyByLabel() string {
	name := ""
	for i, kind := range s.kinds {
		if kind != outline.Company || s.boilerplate[i] {
			continue
		}
		// Several are a list of other employers.
		found := outline.Read(s.lines[i:min(i+2, len(s.lines))]).Company
		if name != "" && found != name {
			return ""
		}
		name = found
	}
	return name
}

// companyInData returns the employer that the page's scripts name, if they name only one.
func (p *page) companyInData() string {
	name := ""
	for _, code := range p.scripts {
		if !hasAny(code, "company", "corp", "coName", "co_name", "employer") {
			continue
		}
		for _, m := range headForms().data.FindAllStringSubmatch(code, maxJobs) {
			if name != "" && m[1] != name {
				return ""
			}
			name = m[1]
		}
	}
	return outline.Clean(name)
}

func isName(text string) bool {
	return length(text) >= 2 && length(text) <= 70 && len(strings.Fields(text)) <= 8 && outline.Fold(text) != "" &&
		outline.KindOf(outline.Line{Text: text}) == "" && !outline.NamesOtherPage(text)
}

var headForms = sync.OnceValue(func() (forms struct{ before, after, site, data *regexp.Regexp }) {
	forms.data = regexp.MustCompile(`(?:company_?[Nn](?:ame|m)|corp_?[Nn](?:ame|m)|co_?[Nn]ame|employer_?[Nn]ame)\\?["']?\s*[:=]\s*\\?["']([^"'\\<>{}+]{2,70})\\?["']`)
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
		// A board titles its page "㈜물결해운 채용 - 서버 개발자".
		if name := outline.CompanyInTitle(before, nil); name != "" {
			return name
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
		if span.to-span.from > 2 || away >= distance || span.from >= to || s.boilerplate[span.from] {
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
