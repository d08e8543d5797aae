package cli

import (
	"cmp"
	"context"
	"strconv"

	"sujip/internal/app"
	"sujip/internal/store"
)

type changesCmd struct {
	Table string `arg:"" help:"The table."`
	JSON  bool   `help:"Print a line of JSON for each change."`
}

func (*changesCmd) Help() string {
	return `Example:

    sujip changes prices --json`
}

func (c *changesCmd) Run(ctx context.Context, e *env) error {
	a, err := e.load()
	if err != nil {
		return err
	}
	t := newTable("AT", ">RUN", "SOURCE", "KEY", "FIELD", "OLD", "NEW")
	err = a.EachChange(ctx, c.Table, func(change store.Change) error {
		if c.JSON {
			return printJSON(e.out, app.ChangeOf(change))
		}
		t.add(change.At.In(a.Config.Timezone).Format("2006-01-02 15:04"), strconv.FormatInt(change.Run, 10), change.Source,
			cmp.Or(change.Label, change.Key), change.Column.Name, shown(change.Old), shown(change.New))
		return nil
	})
	switch {
	case err != nil || c.JSON:
	case len(t.rows) == 0:
		e.say("No stored value of %s has changed yet.", c.Table)
	default:
		t.print(e.out)
	}
	return err
}
