package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"sujip/internal/app"
	"sujip/internal/store"
)

type migrateCmd struct {
	Write bool `help:"Do it. Without this, migrate only shows what it would do."`
	Drop  bool `help:"Allow values to be lost, and rows that would share a key to be merged."`
	JSON  bool `help:"Print the steps, losses and merges as a line of JSON."`
}

func (*migrateCmd) Help() string {
	return `A source or a field with "was: OLD" is renamed, and a changed type, key or table is converted. Rows keep their _id and history. If a value would be lost or two rows would merge, it names them, changes nothing and exits 1.

Examples:

    sujip migrate
    sujip migrate --write`
}

func (c *migrateCmd) Run(ctx context.Context, e *env) error {
	a, err := e.load()
	if err != nil {
		return err
	}
	report, err := a.Migrate(ctx, app.MigrateInput{Write: c.Write, Drop: c.Drop})
	if err != nil {
		return err
	}
	if c.JSON {
		err = printJSON(e.out, report)
	} else {
		printReshaping(e, report)
	}
	if err := cmp.Or(err, e.out.Flush()); err != nil {
		return err
	}
	switch {
	case len(report.Obstacles) > 0:
		e.say("Nothing was changed.")
		return errShort
	case report.Refused(c.Drop):
		e.say("Nothing was changed. Mend the config, or let them go with: %s", e.command("migrate", "--write", "--drop"))
		return errShort
	case len(report.Steps) == 0:
	case report.Written:
		e.say("Done. Check that `after_sql`, `url_sql`, reports and your own queries use today's names.")
	case c.Drop:
		e.say("This is a preview, and nothing was changed. Do it with: %s", e.command("migrate", "--write", "--drop"))
	default:
		e.say("This is a preview, and nothing was changed. Do it with: %s", e.command("migrate", "--write"))
	}
	return nil
}

func printReshaping(e *env, report *store.Reshaping) {
	if len(report.Steps)+len(report.Obstacles) == 0 {
		fmt.Fprintln(e.out, "The stored data is in line with the config.")
	}
	for _, step := range report.Steps {
		fmt.Fprintln(e.out, printable(describeStep(step)))
	}
	if len(report.Examples) > 0 {
		t := newTable("TABLE", ">_ID", "FIELD", "BEFORE", "AFTER")
		for _, v := range report.Examples {
			t.add(valueCells(v)...)
		}
		fmt.Fprintln(e.out)
		t.print(e.out)
	}
	verb := "would be"
	if report.Written {
		verb = "had to be"
	}
	if report.Lost > 0 {
		fmt.Fprintf(e.out, "\n%s %s dropped, in whole or in part%s:\n", counted(report.Lost, "value"), verb, firstOf(len(report.Losses), report.Lost))
		t := newTable("TABLE", ">_ID", "FIELD", "BEFORE", "AFTER", "WHY")
		for _, v := range report.Losses {
			t.add(append(valueCells(v), v.Why)...)
		}
		t.print(e.out)
	}
	if report.Merged > 0 {
		fmt.Fprintf(e.out, "\n%s %s merged into another with the same key%s:\n", counted(report.Merged, "row"), verb, firstOf(len(report.Merges), report.Merged))
		t := newTable("KEY", "GOES", "STAYS")
		for _, m := range report.Merges {
			t.add(m.Key, fmt.Sprint(m.Table, " ", m.ID), fmt.Sprint(m.KeptTable, " ", m.KeptID))
		}
		t.print(e.out)
	}
	if len(report.Obstacles) > 0 {
		fmt.Fprintln(e.out, "\nIn the way:")
	}
	for _, obstacle := range report.Obstacles {
		fmt.Fprintln(e.out, "-", printable(obstacle))
	}
}

func valueCells(v store.RowValue) []string {
	id, after := strconv.FormatInt(v.ID, 10), "-"
	if v.Removed {
		id = "(removed) " + id
	}
	if v.After != nil {
		after = *v.After
	}
	return []string{v.Table, id, v.Field, v.Before, after}
}

func firstOf(listed, all int) string {
	if listed == all {
		return ""
	}
	return fmt.Sprintf(". These are the first %d", listed)
}

func describeStep(step store.Step) string {
	var text string
	switch step.Kind {
	case store.Finish:
		return "Finish the migration that was cut short."
	case store.RenameSource:
		text = fmt.Sprintf("Rename source %s to %s", step.From, step.To)
	case store.RenameTable:
		text = fmt.Sprintf("Rename table %s to %s", step.From, step.To)
	case store.MoveRows:
		text = fmt.Sprintf("Move source %s from table %s to %s", step.Source, step.From, step.To)
	case store.RenameField:
		text = fmt.Sprintf("Rename field %s of table %s to %s", step.From, step.Table, step.To)
	case store.ChangeType:
		text = fmt.Sprintf("Convert field %s of table %s from %s to %s", step.Field, step.Table, step.From, step.To)
	case store.ChangeKey:
		text = fmt.Sprintf("Change the key of source %s in table %s from %s to %s", step.Source, step.Table, step.From, step.To)
	}
	text += " (" + counted(step.Rows, "row") + ")."
	if step.IDOffset != 0 {
		text += fmt.Sprintf(" Other rows there have their _id, so each _id rises by %d.", step.IDOffset)
	}
	if step.Unkeyed > 0 {
		text += fmt.Sprintf(" For %s the key cannot be made from what is stored: the next run finds those that the site still lists by their values.",
			counted(step.Unkeyed, "row"))
	}
	return text
}
