package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"sujip/internal/app"
	"sujip/internal/ingest"
)

type undoCmd struct {
	Source string `arg:"" help:"The source's name."`
	From   *int64 `name:"run" placeholder:"N" help:"Take back this run and all later ones (default: the latest that changed rows)."`
	Write  bool   `help:"Do it. Without this, undo only shows what it would do."`
	JSON   bool   `help:"Print the undo's own run as a line of JSON. In a preview, its number is 0."`
}

func (*undoCmd) Help() string {
	return `Rows that were added go, and values and removed rows return. What after_sql did is not taken back. The next run reads the site again, so mend the source first.

Examples:

    sujip undo prices
    sujip undo prices --run 42 --write`
}

func (c *undoCmd) Run(ctx context.Context, e *env) error {
	if c.From != nil && *c.From < 1 {
		return app.Invalidf("--run takes a run's number, as `sujip runs` lists them")
	}
	a, source, err := e.loadSource(c.Source)
	if err != nil {
		return err
	}
	undone, err := a.Undo(ctx, app.UndoInput{Source: source, Run: orZero(c.From), Write: c.Write})
	if err != nil {
		return err
	}
	if c.JSON {
		err = printJSON(e.out, undone.Run)
	} else {
		c.print(e, undone)
	}
	if err := cmp.Or(err, e.out.Flush()); err != nil {
		return err
	}
	if len(source.AfterSQL) > 0 {
		e.say("What `after_sql` did is not taken back: correct your own tables by hand.")
	}
	if c.Write {
		e.say("Recorded as run %d.", undone.Run.ID)
	} else {
		// The run is named, so that one which lands meanwhile cannot take its place.
		e.say("This is a preview, and nothing was changed. Do it with: %s",
			e.command("undo", source.Name, "--run", strconv.FormatInt(undone.Run.Undoes, 10), "--write"))
	}
	return nil
}

func (c *undoCmd) print(e *env, undone ingest.Undone) {
	verb, runs := "Would take back", "run"
	if c.Write {
		verb = "Took back"
	}
	var numbers []string
	for _, id := range undone.Taken {
		numbers = append(numbers, strconv.FormatInt(id, 10))
	}
	if len(numbers) > 1 {
		runs = "runs"
	}
	run := undone.Run
	fmt.Fprintf(e.out, "%s %s %s of %s: %s removed, %d changed back, %d returned.\n",
		verb, runs, app.List(numbers), run.Source, counted(run.Removed, "row"), run.Updated, run.New)
	for _, table := range slices.Sorted(maps.Keys(undone.Children)) {
		child := undone.Children[table]
		fmt.Fprintf(e.out, "In %s: %s removed, %d changed back, %d returned.\n", table, counted(child.Removed, "row"), child.Reverted, child.Returned)
	}
	if len(undone.Examples) > 0 {
		t := newTable("KEY", "FIELD", "FROM", "BACK TO")
		for _, change := range undone.Examples {
			t.add(cmp.Or(change.Label, change.Key), change.Column.Name, shown(change.Old), shown(change.New))
		}
		fmt.Fprintln(e.out)
		t.print(e.out)
	}
}
