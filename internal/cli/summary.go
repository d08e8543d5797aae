package cli

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"sujip/internal/model"
)

// shownProblems is how many of a run's problems are printed for people.
const shownProblems = 5

// printSummary prints the runs that have just ended, and their problems.
func printSummary(out io.Writer, runs []model.Run) {
	printRuns(out, runs, nil)
	for _, run := range runs {
		printProblems(out, run)
	}
}

// printRuns prints a table of runs. With a zone, it shows when each started.
func printRuns(out io.Writer, runs []model.Run, zone *time.Location) {
	header := []string{"SOURCE", "STATUS", ">ITEMS", ">NEW", ">UPDATED", ">REMOVED", ">REJECTED", ">REQUESTS", ">TIME", "REASON"}
	if zone != nil {
		header = append([]string{">RUN", "STARTED"}, header...)
	}
	t := newTable(header...)
	for _, run := range runs {
		var cells []string
		if zone != nil {
			cells = []string{strconv.FormatInt(run.ID, 10), run.Started.In(zone).Format("2006-01-02 15:04")}
		}
		status, reason := string(run.Status), string(run.Reason)
		if warning := run.Warning(); warning != nil {
			reason = string(warning.Reason)
		} else if run.Undoes != 0 {
			status, reason = "undo", fmt.Sprint("back to before run ", run.Undoes)
		} else if run.Replay {
			reason = strings.TrimSuffix("replay: "+reason, ": ")
		}
		cells = append(cells, run.Source, status)
		for _, count := range []int{run.Items, run.New, run.Updated, run.Removed, run.Rejected, run.Requests} {
			cells = append(cells, strconv.Itoa(count))
		}
		t.add(append(cells, took(run), reason)...)
	}
	t.print(out)
}

func took(run model.Run) string {
	duration := time.Duration(run.DurationMS) * time.Millisecond
	if duration < time.Minute {
		return fmt.Sprintf("%.1fs", duration.Seconds())
	}
	return duration.Round(time.Second).String()
}

// printProblems prints the first of a run's problems, whole, since they say what to do.
func printProblems(out io.Writer, run model.Run) {
	if len(run.Problems) == 0 {
		return
	}
	fmt.Fprintf(out, "\n%s:\n", run.Source)
	// Warnings come first, so that rejected items do not crowd them out.
	warnings := slices.DeleteFunc(slices.Clone(run.Problems), func(p model.Problem) bool { return !p.Reason.IsWarning() || run.Status != model.OK })
	others := slices.DeleteFunc(slices.Clone(run.Problems), func(p model.Problem) bool { return p.Reason.IsWarning() && run.Status == model.OK })
	for _, problem := range slices.Concat(warnings, others)[:min(len(run.Problems), shownProblems)] {
		fmt.Fprintf(out, "  %s\n", printable(describe(problem)))
	}
	if more := len(run.Problems) - shownProblems; more > 0 {
		fmt.Fprintf(out, "  and %d more: `sujip runs %s --json` lists them\n", more, run.Source)
	}
}

func describe(problem model.Problem) string {
	if problem.URL == "" {
		return problem.Message
	}
	return problem.URL + ": " + problem.Message
}
