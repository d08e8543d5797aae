package cli

import (
	"cmp"
	"context"
	"fmt"

	"sujip/internal/app"
)

type forgetCmd struct {
	Source string `arg:"" help:"The source's name. It need not be in the config any more."`
	Write  bool   `help:"Do it. Without this, forget only shows what it would remove."`
	JSON   bool   `help:"Print the counts as a line of JSON."`
}

func (*forgetCmd) Help() string {
	return `This cannot be undone. Its tables stay, with the rows of any other source. So do downloaded files, the archive, and what after_sql wrote.

Examples:

    sujip forget prices
    sujip forget prices --write`
}

func (c *forgetCmd) Run(ctx context.Context, e *env) error {
	a, err := e.load()
	if err != nil {
		return err
	}
	forgotten, err := a.Forget(ctx, app.ForgetInput{Source: c.Source, Write: c.Write})
	if err != nil {
		return err
	}
	if c.JSON {
		err = printJSON(e.out, forgotten)
	} else {
		printForgotten(e, forgotten)
	}
	if err := cmp.Or(err, e.out.Flush()); err != nil || forgotten.IsEmpty() {
		return err
	}
	if !c.Write {
		e.say("This is a preview, and nothing was changed. Do it with: %s", e.command("forget", c.Source, "--write"))
	} else if a.Config.Source(c.Source) != nil {
		e.say("The source is still in the config, so its next run starts afresh.")
	}
	return nil
}

func printForgotten(e *env, f app.Forgotten) {
	if f.IsEmpty() {
		fmt.Fprintf(e.out, "Nothing is stored of %s.\n", f.Source)
		return
	}
	verb, rows := "Would remove", 0
	if f.Written {
		verb = "Removed"
	}
	for _, table := range f.Tables {
		rows += table.Rows
	}
	fmt.Fprintf(e.out, "%s all of %s: %s, %s, %s, %s and %s of kept pages.\n", verb, f.Source, counted(rows, "row"),
		counted(f.Removed, "removed row"), counted(f.Changes, "change"), counted(f.Runs, "run"), counted(f.KeptFiles, "file"))
	for _, table := range f.Tables {
		fmt.Fprintf(e.out, "\n%s of table %s:\n", counted(table.Rows, "row"), table.Table)
		itemTable(table.Columns, table.Examples).print(e.out)
	}
}
