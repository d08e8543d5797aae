package dashboard

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"sujip/internal/app"
	"sujip/internal/model"
)

const (
	sourcesPerPage = 100
	// repairsSought bounds the evidence that one overview reads.
	repairsSought = 10
)

// condition is how a source stands. The overview lists them in this order.
type condition int

const (
	needsAttention condition = iota
	notRun
	healthy
)

func conditionOf(state app.SourceState) condition {
	switch {
	case state.Overdue:
		return needsAttention
	case state.LastRun == nil:
		return notRun
	case state.LastRun.Status.Good() && state.LastRun.Warning() == nil:
		return healthy
	}
	return needsAttention
}

type overview struct {
	Outage                    bool // sujip itself cannot work, whatever the last runs say
	Today                     string
	Total, Ill, Well, Running int
	Items, New, Updated       int // over each source's last run
	Next                      *app.SourceState
	Search, Show              string
	Filters                   []filter
	Sources                   []sourceLine
	Pager                     pager
	AddCommand                string // empty where the dashboard can add a source itself
}

// filter is one of the ways to narrow the list.
type filter struct {
	Label, Link string
	Count       int
	Chosen      bool
}

func (v *visit) overview() error {
	skip, err := v.cursor()
	if err != nil {
		return err
	}
	states, err := v.Daemon.Sources(v.ctx)
	if err != nil {
		return err
	}
	o := overview{
		Today: v.today(), Search: strings.TrimSpace(v.r.FormValue("q")), Show: v.r.FormValue("show"),
		Outage: !v.Daemon.Health().Well(),
	}
	if !v.config.Server.Edit {
		o.AddCommand = v.Command("add", "URL")
	}
	o.sum(states)
	states = v.narrow(&o, states)
	slices.SortStableFunc(states, func(a, b app.SourceState) int { return cmp.Compare(conditionOf(a), conditionOf(b)) })

	states, o.Pager = paged(v, states, skip, sourcesPerPage)
	for i, state := range states {
		line, err := v.lineOf(state, i < repairsSought)
		if err != nil {
			return err
		}
		o.Sources = append(o.Sources, line)
	}
	title := v.say("Health")
	if o.Outage {
		title = "(!) " + title
	} else if o.Ill > 0 {
		title = "(" + number(o.Ill) + ") " + title // a tab that was left open shows it
	}
	return show(v, http.StatusOK, "overview", title, o)
}

func (l locale) today() string {
	now := time.Now().In(l.zone)
	if l.Language == korean {
		return now.Format("1월 2일 ") + string([]rune("일월화수목금토")[now.Weekday()]) + "요일"
	}
	return now.Weekday().String() + now.Format(", January 2")
}

func (o *overview) sum(states []app.SourceState) {
	o.Total = len(states)
	for _, state := range states {
		switch conditionOf(state) {
		case needsAttention:
			o.Ill++
		case healthy:
			o.Well++
		}
		if state.Running {
			o.Running++
		}
		run := cmp.Or(state.LastRun, &model.Run{})
		o.Items, o.New, o.Updated = o.Items+run.Items, o.New+run.New, o.Updated+run.Updated
		if !state.NextRun.IsZero() && (o.Next == nil || state.NextRun.Before(o.Next.NextRun)) {
			o.Next = &state
		}
	}
}

// narrow returns the sources that the search and the chosen filter leave, and lists the filters.
func (v *visit) narrow(o *overview, states []app.SourceState) []app.SourceState {
	is := func(c condition) func(app.SourceState) bool {
		return func(state app.SourceState) bool { return conditionOf(state) == c }
	}
	phrase := strings.ToLower(o.Search)
	found := slices.DeleteFunc(states, func(state app.SourceState) bool {
		return phrase != "" && !strings.Contains(strings.ToLower(state.Name+"\n"+strings.Join(state.Tables(), "\n")+"\n"+v.origin(state.Source)), phrase)
	})
	chosen := found
	for _, choice := range []struct {
		name, label string
		keeps       func(app.SourceState) bool
	}{
		{"", "All", func(app.SourceState) bool { return true }},
		{"attention", "Needs attention", is(needsAttention)},
		{"healthy", "Healthy", is(healthy)},
		{"unrun", "Not run yet", is(notRun)},
		{"running", "Running", func(state app.SourceState) bool { return state.Running }},
	} {
		kept := slices.DeleteFunc(slices.Clone(found), func(state app.SourceState) bool { return !choice.keeps(state) })
		if choice.name == o.Show {
			chosen = kept
		} else if len(kept) == 0 && choice.name != "" {
			continue
		}
		o.Filters = append(o.Filters, filter{v.say(choice.label), v.with("show", choice.name, "cursor", ""), len(kept), choice.name == o.Show})
	}
	return chosen
}
