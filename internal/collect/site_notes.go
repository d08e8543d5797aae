package collect

import (
	"sync/atomic"

	"sujip/internal/model"
)

// listedLinks is how many broken links, refused pages and traps a crawl lists. That leaves room for what decides its verdict.
const listedLinks = model.MaxProblems - 20

// siteNotes lists what a crawl did not read.
type siteNotes struct {
	report *report
	listed int
	// These are summed up at the end.
	unlisted, disallowed, looping, sitemaps linkCount
	// unasked says that a host took no more requests before all its pages were read.
	unasked    bool
	challenges atomic.Int32 // running
}

// linkCount counts links of one kind, and keeps the first.
type linkCount struct {
	count int
	first string
}

func (l *linkCount) add(address string) {
	if l.count++; l.count == 1 {
		l.first = address
	}
}

// broken lists a link that leads to no page. A page that has left the site together with the links to it is no problem.
func (n *siteNotes) broken(v *visit, problem *model.Problem) {
	if v.From != "" {
		n.list("a broken link on "+n.report.Config.Hide(v.From)+": ", problem)
	}
}

// refused counts the page as a rejected item, so that a site which turns out to be mostly closed raises doubt.
func (n *siteNotes) refused(v *visit, problem *model.Problem) {
	if tally := &n.report.read.Tally; !v.Sitemap && v.Trail == "" {
		tally.Items++
		tally.Rejected++
	}
	n.list("", problem)
}

func (n *siteNotes) list(before string, problem *model.Problem) {
	if n.listed++; n.listed > listedLinks {
		n.unlisted.add(problem.URL)
		return
	}
	n.report.list(&model.Problem{URL: problem.URL, Reason: problem.Reason, Message: before + problem.Message})
}

func (n *siteNotes) sumUp() {
	for _, kind := range []struct {
		linkCount
		reason model.Reason
		words  string
	}{
		{n.unlisted, model.HTTPError, "further links are broken, refused or lead into traps, starting with this one (%d in all)"},
		{n.disallowed, model.RobotsDenied, "robots.txt disallows links such as this one (%d in all), so they are left out"},
		{n.looping, model.PageLimit, "links such as this one repeat a part of their path (%d in all), and are not followed: a relative link on the site is wrong"},
		{n.sitemaps, model.PageLimit, "the site has too many sitemaps, so those from this one on (%d in all) are not read: a page that only they list is missed"},
	} {
		if kind.count > 0 {
			n.report.note(kind.first, model.Faultf(kind.reason, kind.words, kind.count))
		}
	}
}
