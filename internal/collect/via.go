package collect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"sujip/internal/config"
	"sujip/internal/extract"
	"sujip/internal/model"
	"sujip/internal/verdict"
)

const (
	// maxBranches bounds the lists that one start URL may lead to.
	maxBranches = 10_000
	// listedEmpty is how many of them are listed as problems for being empty when first seen.
	listedEmpty = 3
)

func levelPlans(source *config.Source) (plans []model.LevelPlan) {
	for _, level := range source.Via {
		plans = append(plans, model.LevelPlan{Expected: PlanOf(level.Source).Expected, MayVary: level.MayVary || source.Expect.MayVary})
	}
	return plans
}

// prepareLevels makes each level of `via` ready to read, as a source that stores nothing.
func (j *job) prepareLevels() error {
	for _, level := range j.source.Via {
		reader, err := extract.New(level.Source)
		if err != nil {
			return err
		}
		start := *j.start
		start.Plan = PlanOf(level.Source)
		own := &job{Collector: j.Collector, Request: j.Request, source: level.Source, start: &start, starts: j.starts, identities: j.identities, levelOf: j,
			reader: reader, rules: newRules(level.Source, start.Started, false)}
		own.Progress = new(Progress)
		own.repairSought.Store(true)
		j.levels = append(j.levels, own)
	}
	return nil
}

// viaReader reads the lists that one start URL leads to, one after another and in the order of their links,
// so that an item in two categories has the same one at every run. Its report is their sum.
type viaReader struct {
	*startURL
	report  *report
	visited model.KeySet // the IDs of the branches so far
	// What the lists that give rows share: the ids of the items that have been sent on, and what itemStage and detailStage know.
	taken    model.KeySet
	twins    map[string]int
	siblings map[string]*siblings

	empty int
	// sample is the list whose page becomes the evidence: the first that is in trouble, or else the first that has items.
	sample   *report
	troubled bool
}

func newViaReader(s *startURL) *viaReader {
	return &viaReader{startURL: s, report: &report{startURL: s}, visited: model.KeySet{}, taken: model.KeySet{},
		twins: map[string]int{}, siblings: map[string]*siblings{}}
}

func (v *viaReader) run(ctx context.Context) *report {
	read := &v.report.read
	read.Ending = model.Whole
	v.readBranch(ctx, v.open(0, levelLink{url: v.from.URL}))
	if read.Fault != nil || read.Interrupted {
		read.Ending = ""
	}
	if v.sample != nil {
		v.sample.attachEvidence(ctx)
		read.Evidence = v.sample.read.Evidence
	}
	return v.report
}

// open returns the list of that level which a link leads to.
func (v *viaReader) open(level int, link levelLink) *startURL {
	s := *v.startURL
	s.from = config.StartURL{URL: link.url, Set: maps.Clone(v.from.Set)}
	if s.from.Set == nil {
		s.from.Set = map[string]string{}
	}
	for name, value := range link.passed {
		if s.from.Set[name] = ""; value.IsSet() {
			s.from.Set[name] = value.Text
		}
	}
	start := v.start.Targets[v.index].ID
	s.branch = &branch{via: v, passed: link.passed, number: int32(len(v.visited)),
		Branch: model.Branch{ID: model.Key(start), Level: level, BranchPlace: model.BranchPlace{Start: start, URL: v.Config.Hide(link.url)}}}
	if level > 0 {
		s.branch.ID = model.Key(start, fmt.Sprint(level), v.identity.of(link.url))
	}
	if level < len(v.levels) {
		if s.job, s.queue = v.levels[level], nil; v.source.Via[level].Counted {
			s.from.Set["page"] = config.PageMark
		}
	}
	s.history = v.histories.Of(model.Target{ID: s.branch.ID})
	s.current = s.history.Reading.Current(&v.start.Plan)
	return &s
}

func (v *viaReader) readBranch(ctx context.Context, s *startURL) {
	b := s.branch
	if v.report.stopped(ctx) || !v.visited.Add(b.ID) {
		return
	}
	if len(v.visited) > maxBranches {
		if len(v.visited) == maxBranches+1 {
			v.report.fail(v.from.URL, model.Faultf(model.PageLimit, "`via` leads to more than %d lists: narrow its `items`, or give several start URLs", maxBranches))
		}
		return
	}
	if s.job == v.job {
		v.Progress.Due.Add(1)
	} else if b.Level == 0 {
		defer v.Progress.Done.Add(1)
	}
	list := newListReader(s)
	list.items.twins, list.details.siblings = v.twins, v.siblings
	v.add(list.run(ctx))
	for _, link := range b.links {
		v.readBranch(ctx, v.open(b.Level+1, link))
	}
}

// add takes a list that has been read into the start URL's read.
func (v *viaReader) add(list *report) {
	sum, read, b := &v.report.read, &list.read, list.branch
	switch {
	case b.Level == 0 && read.Interstitial != "":
		sum.Interstitial = read.Interstitial
	case read.Interstitial != "":
		list.fail(list.from.URL, interstitialFault(read.Interstitial))
	case b.Level > 0 && read.Pages > 0 && read.Tally.Items == 0 && len(list.history.Baseline.Reads) == 0:
		if v.empty++; v.empty <= listedEmpty {
			list.note(list.from.URL, model.Faultf(model.NoItems, "this list has no items: if its page shows some, `items` must match them too"))
		}
	case len(b.links) == 1 && b.repeats >= 2 && strings.HasPrefix(list.first.URL.String()+"#", strings.TrimSuffix(b.links[0].url, "#")+"#"):
		list.fail(list.from.URL, model.Faultf(model.Unreadable, "every link of level %d of `via` leads to this same page: build its `url` with `regex` and `template`", b.Level+1))
	}
	if b.Level == len(v.levels) {
		sum.Tally, sum.FirstPage, sum.Hint = sum.Tally.Plus(read.Tally), sum.FirstPage+read.FirstPage, cmp.Or(read.Hint, sum.Hint)
	} else {
		// An item without a link leads nowhere, so it counts as one that has gone.
		read.Tally.Items -= read.Tally.Rejected
		if read.Hint = levelHint(list.source, b.Level); sum.Hint == "" || len(b.links) == 0 && sum.Tally.Items == 0 {
			sum.Hint = read.Hint
		}
	}
	sum.Pages, sum.Resumed, sum.Interrupted = sum.Pages+read.Pages, sum.Resumed || read.Resumed, sum.Interrupted || read.Interrupted
	if read.Ending == model.Capped || read.Ending == model.Stopped && sum.Ending == model.Whole {
		sum.Ending = read.Ending
	}
	if sum.Fault == nil {
		sum.Fault = read.Fault
	} else if read.Fault != nil && *read.Fault != *sum.Fault {
		v.report.list(read.Fault)
	}
	for i := range read.Problems {
		v.report.list(&read.Problems[i])
	}

	b.Read = *read
	b.Read.Problems, b.Read.Tally.Children = nil, nil
	sum.Branches = append(sum.Branches, b.Branch)
	if !v.troubled {
		c := verdict.NewBranchCase(&verdict.Case{Plan: &v.start.Plan, Accept: v.Accept}, &b.Branch, list.history)
		if v.troubled = c.Judge().Status != model.OK; v.troubled || v.sample == nil || v.sample.job != v.job || v.sample.read.Tally.Items == 0 {
			v.sample = list
		}
	}
}

func levelHint(level *config.Source, index int) string {
	if level.Items == "" {
		return fmt.Sprintf("level %d of `via` gives no link: correct its `url`", index+1)
	}
	return fmt.Sprintf("level %d of `via` gives no link: correct its `url`, or its selector `%s`", index+1, level.Items)
}
