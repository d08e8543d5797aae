package dashboard

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"sujip/internal/config"
	"sujip/internal/model"
)

type runPage struct {
	model.Run
	Definition *config.Source // nil if the source has left the config
	Evidence   []model.Evidence
	Repairs    []repair
	Cut        bool // there may have been more problems than a run lists

	Repairable bool // some problem may be mended by new selectors

	// AcceptCommand and UndoCommand are empty where they do not apply.
	RepairCommand, AcceptCommand, UndoCommand string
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
		RepairCommand: v.Command("repair", run.Source, "--write"),
		Repairable:    slices.ContainsFunc(run.Problems, func(p model.Problem) bool { return p.Advice == model.AdviseRepair }),
	}
	if run.Status == model.Suspect && run.Replay {
		p.AcceptCommand = v.Command("replay", run.Source, "--accept")
	} else if run.Status == model.Suspect || run.Reason == model.CutShort {
		p.AcceptCommand = v.Command("run", "--accept", run.Source)
	} else if run.Undoes == 0 && run.Updated+run.Removed > 0 {
		p.UndoCommand = v.Command("undo", run.Source, "--run", strconv.FormatInt(id, 10))
	}
	for _, e := range evidence {
		if e.Text != "" {
			p.Evidence = append(p.Evidence, e)
		}
		if e.Repair != "" {
			p.Repairs = append(p.Repairs, readRepair(v.config.Hide(e.Repair)))
		}
	}
	return show(v, http.StatusOK, "run", v.say("Run {0}", strconv.FormatInt(id, 10)), p)
}

func readRepair(text string) (r repair) {
	diff := text
	if end := strings.LastIndex(text, "\n\n"); end >= 0 { // even an empty line of a diff has its mark
		diff, r.Proof = text[:end], strings.TrimSpace(text[end:])
	}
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
		r.Lines = append(r.Lines, line)
	}
	return r
}
