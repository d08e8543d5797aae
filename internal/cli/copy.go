package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
)

type copyCmd struct {
	URL  string `arg:"" help:"The empty database: a postgres://, mysql:// or sqlserver:// URL, or a SQLite file."`
	JSON bool   `help:"Print the counts as a line of JSON."`
}

func (*copyCmd) Help() string {
	return `Rows keep their _id and history, and runs their numbers. The database of the config stays as it is. Your own tables, views and indexes are named, and not copied. Stop serve and the loaders first, since what they store later stays behind.

Example:

    sujip copy postgres://sujip@db.internal/news`
}

func (c *copyCmd) Run(ctx context.Context, e *env) error {
	a, err := e.loadOptional() // `posting` stores rows with none
	if err != nil {
		return err
	}
	copied, err := a.Copy(ctx, c.URL)
	if err != nil {
		return err
	}
	if c.JSON {
		err = printJSON(e.out, copied)
	} else {
		fmt.Fprintf(e.out, "Copied %s, with %s and %s.\n\n", counted(len(copied.Tables), "table"), counted(copied.Runs, "run"), counted(copied.Changes, "change"))
		t := newTable("TABLE", ">ROWS")
		for _, table := range copied.Tables {
			t.add(table.Table, strconv.Itoa(table.Rows))
		}
		t.print(e.out)
	}
	if err := cmp.Or(err, e.out.Flush()); err != nil {
		return err
	}
	if len(copied.LeftBehind) > 0 {
		e.say("These are your own, and were not copied: %s.", strings.Join(copied.LeftBehind, ", "))
	}
	e.say("Now point `database` in the config at the copy.")
	return nil
}
