package dashboard

import (
	"cmp"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sujip/internal/app"
	"sujip/internal/config"
	"sujip/internal/model"
)

const runsPerPage = 30

// sourceLine is a source's health, as the overview and its own page show it.
type sourceLine struct {
	app.SourceState
	Origin     string
	Ill        bool
	Repairable bool // its last run came with a proposed repair
	Changed    bool // since its last run, which raised doubt
	Work       *work
	Back       string // the page to return to after "run now"
}

// work is a run's progress at one moment.
type work struct{ Items, Done, Due int }

func (v *visit) lineOf(state app.SourceState, seekRepair bool) (sourceLine, error) {
	line := sourceLine{SourceState: state, Origin: v.origin(state.Source), Ill: conditionOf(state) == needsAttention, Back: v.with()}
	if p := state.Progress; p != nil {
		line.Work = &work{int(p.Items.Load()), int(p.Done.Load()), int(p.Due.Load())}
	}
	line.Changed = state.LastRun != nil && changedSince(state, state.LastRun)
	if !line.Ill || !seekRepair || state.LastRun == nil || line.Changed {
		return line, nil
	}
	evidence, err := v.app.Evidence(v.ctx, state.LastRun.ID)
	line.Repairable = slices.ContainsFunc(evidence, func(e model.Evidence) bool { return e.Repair != "" })
	return line, err
}

// origin says in a few words where a source's rows come from.
func (v *visit) origin(source *config.Source) string {
	switch {
	case source.External:
		return v.say("Another program")
	case len(source.Command) > 0:
		return v.config.Hide(filepath.Base(source.Command[0]))
	case len(source.URLs) == 0:
		return v.say("URLs from a query")
	}
	// A secret is hidden before anything is cut from it.
	text := v.config.Hide(source.URLs[0].URL)
	if _, rest, ok := strings.Cut(text, "://"); ok {
		text, _, _ = strings.Cut(rest, "?")
		host, _, _ := strings.Cut(text, "/")
		text = strings.TrimSuffix(text[strings.LastIndex(host, "@")+1:], "/")
	}
	if more := len(source.URLs) - 1; more > 0 {
		return v.say("{0} and {1} more", text, number(more))
	}
	return text
}

type sourcePage struct {
	sourceLine
	StartURLs []string
	TermsURL  string
	DefinedAt string
	Editable  bool
	Runs      []model.Run
	Pager     pager
}

func (v *visit) source() error {
	cursor, err := v.cursor()
	if err != nil {
		return err
	}
	state, err := v.Daemon.Source(v.ctx, v.r.PathValue("name"))
	if err != nil {
		return err
	}
	var p sourcePage
	if p.sourceLine, err = v.lineOf(state, true); err != nil {
		return err
	}
	runs, next, err := v.app.Runs(v.ctx, state.Name, cursor, runsPerPage)
	if err != nil {
		return err
	}
	p.Runs, p.Pager = runs, v.pager(cursor, next)
	p.Editable = v.config.Server.Edit && app.Editable(state.Source)
	for _, start := range state.URLs {
		p.StartURLs = append(p.StartURLs, v.config.Hide(start.URL))
	}
	if state.Terms != nil {
		p.TermsURL = v.config.Hide(state.Terms.URL)
	}
	file, _ := filepath.Rel(v.config.Dir, state.File) // empty if there is no such path
	p.DefinedAt = filepath.ToSlash(cmp.Or(file, state.File)) + ":" + strconv.Itoa(state.Line)
	return show(v, http.StatusOK, "source", state.Name, p)
}
