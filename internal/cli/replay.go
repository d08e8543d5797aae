package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"sujip/internal/app"
	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/model"
)

type replayCmd struct {
	Source string `arg:"" help:"The source's name."`
	Since  string `placeholder:"DATE" help:"Only the pages of runs from this day on, such as 2025-09-03, or from a time such as 2025-09-03T05:00:00Z."`
	Write  bool   `help:"Do it. Without this, replay only shows what it would do."`
	Accept bool   `help:"Write what the pages give, although it raises doubt or empties a field."`
	JSON   bool   `help:"Print the replay's own run as a line of JSON. In a preview, its number is 0."`
}

func (*replayCmd) Help() string {
	return `Reads the pages that warc has kept under today's fields, and makes no request. Each row takes its newest page, items that were missed are added, and no row is removed or returns. It is judged like any read, and undo takes it back.

Examples:

    sujip replay news
    sujip replay news --since 2025-09-03 --write`
}

func (c *replayCmd) Run(ctx context.Context, e *env) error {
	a, source, err := e.loadSource(c.Source)
	if err != nil {
		return err
	}
	in := app.ReplayInput{Source: source, Write: c.Write, Accept: c.Accept, Progress: new(collect.Progress)}
	if c.Since != "" {
		if in.Since, err = time.ParseInLocation(time.DateOnly, c.Since, a.Config.Timezone); err != nil {
			in.Since, err = time.Parse(time.RFC3339, c.Since)
		}
		if err != nil {
			return app.Invalidf("--since takes a day such as 2025-09-03, or a time such as 2025-09-03T05:00:00Z")
		}
	}
	stop := e.showProgress(a, source.Name, in.Progress)
	result, err := a.Replay(ctx, in)
	if stop(); err != nil {
		return err
	}
	if c.JSON {
		err = printJSON(e.out, result.Run)
	} else {
		c.print(e, a.Config, result)
	}
	if err := cmp.Or(err, e.out.Flush()); err != nil {
		return err
	}
	c.advise(e, source, result)
	if !result.Run.Status.Good() {
		return errShort
	}
	return nil
}

// showProgress draws a bar on a terminal. Elsewhere it logs a line now and then.
func (e *env) showProgress(a *app.App, source string, progress *collect.Progress) (stop func()) {
	if bars := e.newBars(); bars != nil {
		ended := bars.watch(source, progress)
		return func() {
			ended(model.Run{})
			bars.close()
		}
	}
	done := make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(10 * time.Second):
				a.Log.Info("replaying", "source", source, "pages", progress.Done.Load(), "items", progress.Items.Load())
			}
		}
	}()
	return func() { close(done) }
}

func (c *replayCmd) print(e *env, cfg *config.Config, result app.ReplayResult) {
	run, day := result.Run, func(at time.Time) string { return at.In(cfg.Timezone).Format(time.DateOnly) }
	fmt.Fprintf(e.out, "Read %s of %s, kept by %s from %s to %s.\n",
		counted(result.Pages, "page"), run.Source, counted(result.Runs, "run"), day(result.First), day(result.Last))
	counts, verbs := result.Would, [2]string{"would change", "would be added"}
	if c.Write && run.Counts != (model.Counts{}) {
		counts, verbs = run.Counts, [2]string{"changed", "added"}
	}
	fmt.Fprintf(e.out, "%s: %s %s, %d %s, %d unchanged.\n", run.Status, counted(counts.Updated, "row"), verbs[0], counts.New, verbs[1], counts.Unchanged)
	for _, name := range slices.Sorted(maps.Keys(result.Children)) {
		fmt.Fprintf(e.out, "Children `%s`: %s to add, change or remove.\n", name, counted(result.Children[name], "row"))
	}
	if len(result.Examples) > 0 {
		t := newTable("FIELD", ">ROWS", "SUCH AS", "BEFORE", "AFTER")
		for _, field := range slices.Sorted(maps.Keys(result.Changed)) {
			name, rows := field, strconv.Itoa(result.Changed[field])
			for _, change := range result.Examples {
				if change.Column.Name == field {
					t.add(name, rows, change.Label, cfg.Hide(shown(change.Old)), shown(change.New))
					name, rows = "", ""
				}
			}
		}
		fmt.Fprintln(e.out)
		t.print(e.out)
	}
	if len(result.Added) > 0 {
		fmt.Fprintln(e.out, "\nNew, among others:")
	}
	for _, label := range result.Added {
		fmt.Fprintln(e.out, " ", printable(label))
	}
	printProblems(e.out, run)
}

func (c *replayCmd) advise(e *env, source *config.Source, result app.ReplayResult) {
	if result.Empty > 0 {
		e.say("Today's fields find no item on %s. That is usual past a list's end, and before a redesign.", counted(result.Empty, "list page"))
	}
	for _, field := range slices.Sorted(maps.Keys(result.Unblanked)) {
		e.say("Field `%s` keeps its value in %s: today's selector finds nothing on the pages of those days, which may have had another design. "+
			"Add a fallback selector for them, or empty it with --accept.", field, counted(result.Unblanked[field], "row"))
	}
	if result.Unadded > 0 {
		e.say("Not added for want of a kept detail: %s. With `required: false` in `detail` they are added, and `%s` then fetches the details.",
			counted(result.Unadded, "item"), e.command("run", "--refresh", source.Name))
	}
	args := []string{"replay", source.Name}
	if c.Since != "" {
		args = append(args, "--since", c.Since)
	}
	if c.Accept {
		args = append(args, "--accept")
	}
	switch run := result.Run; {
	case run.Status == model.Suspect:
		e.say("The replay is in doubt, and nothing was changed.")
	case !c.Write:
		e.say("This is a preview, and nothing was changed. Do it with: %s", e.command(append(args, "--write")...))
	case run.New+run.Updated+len(result.Children) > 0:
		e.say("Recorded as run %d. Take it back with: %s", run.ID, e.command("undo", source.Name, "--run", strconv.FormatInt(run.ID, 10), "--write"))
	default:
		e.say("Recorded as run %d.", run.ID)
	}
}

// offerReplay says how to recover what a source missed while it was broken, if its pages were kept.
func (e *env) offerReplay(ctx context.Context, a *app.App, source *config.Source) {
	since, kept := a.MissedDays(ctx, source)
	if !kept {
		return
	}
	args := []string{"replay", source.Name}
	if !since.IsZero() {
		args = append(args, "--since", since.In(a.Config.Timezone).Format(time.DateOnly))
	}
	fmt.Fprintf(e.out, "Recover the days that were missed from the kept pages with: %s\n", e.command(args...))
}
