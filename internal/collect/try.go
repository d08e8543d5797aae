package collect

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"sujip/internal/config"
	"sujip/internal/extract"
	"sujip/internal/fetch"
	"sujip/internal/model"
	"sujip/internal/verdict"
)

// triedDetails is how many details a trial reads.
const triedDetails = 3

// Trial is a look at a source's first page. Nothing of it is stored.
type Trial struct {
	Source *config.Source // with the columns that `url_sql` adds
	Page   *model.Page    // nil for a command
	// Items is what a run would store, and the Repeated ones, of which it would keep the first.
	Items    []model.Item
	Repeated int
	LeftOut  int // by `keep` or `since`
	Details  int // how many items have theirs
	// Read has the tally of every field, the rejected items and the invalid values.
	Read model.Read

	// With `via`: the URL of the list, and the trials of the levels that led to it. Level counts from 1, and is 0 for a list that gives rows.
	URL   string
	Level int
	Above []*Trial
	list  *startURL
	// Steps has, by field, a value or two on the way through its steps.
	Steps map[string][][]model.Step
	Notes []string // what else the user should know
}

// Try reads the first page of a source's first start URL, and a few details. If saved is not nil it
// stands for that page, or for the command's output, and nothing is fetched or run.
func (c *Collector) Try(ctx context.Context, source *config.Source, saved []byte) (*Trial, error) {
	j, err := c.prepareLook(ctx, source, saved == nil)
	if err != nil && saved != nil && source.URLSQL != "" {
		c.Log.Warn("`url_sql` gave no start URL, so the file is read without its columns, as the page at "+standInURL, "error", err)
		j, err = c.prepareLook(ctx, withoutQuery(source), false)
	}
	if err != nil {
		return nil, err
	}
	if source.Format == config.WholeSite {
		return j.startURL(0, nil).trySite(ctx, saved)
	}
	return j.startURL(0, nil).tryLevels(ctx, saved)
}

func (s *startURL) tryFirstPage(ctx context.Context, saved []byte) (*Trial, error) {
	var trace *extract.Trace
	s.reader, trace = s.reader.Traced()
	c, l := s.Collector, newListReader(s)
	l.inParts = true
	page, err := l.firstPage(ctx, l.report, saved)
	if err == nil {
		err = page.gather()
	}
	if err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		_, err = l.end.failed(page, err, false)
		problem := c.problem(page.address, err, model.Unreadable)
		return nil, model.Faultf(problem.Reason, "%s: %s", problem.URL, problem.Message)
	}
	trial := l.try(ctx, page, saved == nil)
	trial.Steps = s.maskedSteps(trace)
	return trial, ctx.Err()
}

func (j *job) maskedSteps(trace *extract.Trace) map[string][][]model.Step {
	all := map[string][][]model.Step{}
	for _, output := range j.source.Outputs {
		all[output.Name] = trace.Examples(output.Name)
		for _, steps := range all[output.Name] {
			// A later step may have changed a secret so that it cannot be recognised.
			secret := false
			for i := range steps {
				v := &steps[i].Value
				if masked := j.Config.Mask(v.Text); secret || masked != v.Text {
					v.Text, secret = "[hidden]", true
				}
			}
		}
	}
	return all
}

// standInURL is the address of a saved page whose own is not known. RFC 2606 keeps the name from ever resolving.
const standInURL = "https://site.invalid/"

// withoutQuery returns a source that needs no database for its start URLs.
func withoutQuery(source *config.Source) *config.Source {
	plain := *source
	plain.URLSQL, plain.URLs = "", []config.StartURL{{URL: standInURL}}
	plain.Key = slices.DeleteFunc(slices.Clone(source.Key), func(name string) bool {
		return name != "url" && !slices.ContainsFunc(source.Outputs, func(o config.Output) bool { return o.Name == name })
	})
	return &plain
}

// prepareLook makes a source ready for a look that stores nothing.
func (c *Collector) prepareLook(ctx context.Context, source *config.Source, online bool) (*job, error) {
	if source.Terms != nil && !source.Terms.Allowed && online {
		return nil, model.Faultf(model.Terms, "`terms.allowed` is false, so nothing is fetched: give a saved page with --file")
	}
	j, err := c.prepare(ctx, source, Request{Progress: new(Progress)}, &model.Start{Started: time.Now()})
	if err != nil {
		return nil, err
	}
	if len(j.starts) == 0 {
		return nil, errors.New("`url_sql` gave no start URLs: check the query")
	}
	j.openSession()
	return j, nil
}

// firstPage returns the first page, or enough of the parts that stand for it.
func (s *startURL) firstPage(ctx context.Context, r *report, saved []byte) (*listPage, error) {
	var pages frontier
	switch isCommand := len(s.source.Command) > 0 || s.source.External; {
	case saved == nil && s.source.External:
		return &listPage{address: s.from.URL}, errors.New("its records come from another program: give some with --file, a JSON object a line")
	case saved == nil:
		pages = s.newFrontier(r)
	case isCommand:
		command := &commandFrontier{startURL: s}
		command.begin(ctx, func(ctx context.Context) error { return command.scan(ctx, bytes.NewReader(saved)) })
		pages = command
	default:
		pages = s.newWebFrontier(s.listFrom(fetch.File(saved)))
	}
	defer pages.close()

	page, err := pages.next(ctx, 0)
	for err == nil && page.part && page.more && !page.capped && wantsMore(page, saved != nil) {
		items := page.items
		page, err = pages.next(ctx, len(items))
		page.items = append(items, page.items...)
	}
	return page, err
}

// wantsMore reports whether a trial goes on to another part: a sitemap's only after an index, and only on the web.
func wantsMore(page *listPage, fromFile bool) bool {
	if page.page == nil {
		return fromFile || len(page.items) < commandPage
	}
	return !fromFile && len(page.items) == 0
}

func (l *listReader) try(ctx context.Context, page *listPage, online bool) *Trial {
	trial, r := &Trial{Source: l.source, Page: page.page}, l.report
	if page.flaw != nil {
		r.fail(page.address, page.flaw)
	}
	listItems := l.rules.identify(page.items, l.identity, page.address)
	if interstitial, empty := l.emptiness(page, listItems); empty {
		r.read.Interstitial, listItems = interstitial, nil
	}
	r.read.Hint, r.read.Tally.Items = l.hint(page), len(listItems)
	r.noteEmptyFields(page)
	asked := 0
	for _, e := range listItems {
		unwanted := l.rules.older(e.Item) || l.rules.unwanted(e.Item, listed)
		r.count(page.address, e.Item, listed, unwanted)
		if l.source.Detail != nil && online && asked < triedDetails && !unwanted && e.rejected == nil {
			asked++
			if l.tryDetail(ctx, page, &e) {
				trial.Details++
				unwanted = l.rules.older(e.Item) || l.rules.unwanted(e.Item, detailed)
				r.count(e.detail, e.Item, detailed, unwanted)
				e.rejected = l.rules.lacks(e.Item, detailed)
			}
		}
		switch {
		case unwanted:
			trial.LeftOut++
		case e.rejected != nil:
			r.reject(page.address, e.rejected)
		default:
			if !l.items.seen.Add(e.id) && !l.source.Mode.KeepsIdentical(l.source.Key) {
				trial.Repeated++
			} else {
				l.branch.follows(page, e.Item)
			}
			trial.Items = append(trial.Items, l.shownChildren(l.masked(e.Item)))
		}
	}
	if garbled := verdict.Garbled(&l.start.Plan, r.read.Tally); garbled != nil {
		r.list(garbled)
	}
	trial.Read = r.read
	return trial
}

func (l *listReader) tryDetail(ctx context.Context, page *listPage, e *listItem) bool {
	if e.detail = detailURL(page.page, e.Item[l.source.Detail.From]); e.detail == "" {
		return false
	}
	got, _ := l.readDetail(ctx, e, nil)
	if got.err != nil {
		l.report.note(e.detail, got.err)
		return false
	}
	e.Item = got.item
	return true
}
