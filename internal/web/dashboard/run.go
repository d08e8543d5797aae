package dashboard

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"sujip/internal/app"
	"sujip/internal/config"
	"sujip/internal/model"
)

type runPage struct {
	model.Run
	Definition *config.Source // nil if the source has left the config
	Evidence   []model.Evidence
	Repairs    []repair
	Cut        bool // there may have been more problems than a run lists

	Doubtful bool        // it could be accepted
	Pending  *model.Held // what that would change

	Repairable bool // some problem may be mended by new selectors

	// Current says that the run is the last word on its source. If it is not, Later is the run that is, or Changed is set.
	Current, Changed bool
	Later            int64
	Undoable, Undone bool
	MayEdit          bool

	RepairCommand string
	AcceptCommand string // for a run that the dashboard cannot repeat
}

// repair is a diff, and the sentence after it that says what it has been checked against.
type repair struct {
	Lines []diffLine
	Proof string
}

type diffLine struct{ Kind, Text string }

func (v *visit) run() error {
	id, err := v.id()
	if err != nil {
		return err
	}
	run, err := v.app.PastRun(v.ctx, id)
	if err != nil {
		return err
	}
	evidence, err := v.app.Evidence(v.ctx, id)
	if err != nil {
		return err
	}
	p := runPage{
		Run: run, Definition: v.config.Source(run.Source), Cut: len(run.Problems) >= model.MaxProblems,
		Doubtful: run.Acceptable(), Pending: run.Held(),
		RepairCommand: v.Command("repair", run.Source, "--write"),
		Repairable:    slices.ContainsFunc(run.Problems, func(p model.Problem) bool { return p.Advice == model.AdviseRepair }),
	}
	if p.Definition != nil {
		state, err := v.Daemon.Source(v.ctx, run.Source)
		if err != nil {
			return err
		}
		p.relate(state)
		p.MayEdit = v.config.Server.Edit && app.Editable(state.Source)
		if run.Replay {
			p.AcceptCommand = v.Command("replay", run.Source, "--accept")
		} else if state.External {
			p.AcceptCommand = v.Command("load", "--accept", run.Source)
		}
	}
	for _, e := range evidence {
		if e.Text != "" {
			p.Evidence = append(p.Evidence, e)
		}
		if e.Repair != "" && p.Current {
			p.Repairs = append(p.Repairs, readRepair(v.config.Hide(e.Repair)))
		}
	}
	return show(v, http.StatusOK, "run", v.say("Run {0}", strconv.FormatInt(id, 10)), p)
}

// relate sets what depends on the source as it now stands.
func (p *runPage) relate(state app.SourceState) {
	run := &p.Run
	p.Undoable, p.Undone = undoable(state, run), undone(state, run)
	p.Current = isCurrent(state, run) || run.Replay && len(state.Recent) > 0 && state.Recent[0].ID == run.ID
	if len(state.Recent) > 0 && state.Recent[0].ID > run.ID && !p.Current {
		p.Later = state.Recent[0].ID
	}
	p.Changed = p.Later == 0 && changedSince(state, run)
}

func readRepair(text string) (r repair) {
	diff := text
	if end := strings.LastIndex(text, "\n\n"); end >= 0 { // even an empty line of a diff has its mark
		diff, r.Proof = text[:end], strings.TrimSpace(text[end:])
	}
	r.Lines = diffLines(diff)
	return r
}

func diffLines(diff string) (lines []diffLine) {
	for text := range strings.SplitSeq(strings.TrimSpace(diff), "\n") {
		line := diffLine{Text: text}
		switch {
		case strings.HasPrefix(text, "+++ "), strings.HasPrefix(text, "--- "), strings.HasPrefix(text, "@@"):
			line.Kind = "place"
		case strings.HasPrefix(text, "+"):
			line.Kind = "added"
		case strings.HasPrefix(text, "-"):
			line.Kind = "removed"
		}
		lines = append(lines, line)
	}
	return lines
}
