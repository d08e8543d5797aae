package cli

import (
	"context"
	"fmt"

	"sujip/internal/app"
)

type repairCmd struct {
	Source string `arg:"" help:"The source's name."`
	Write  bool   `help:"Apply the change to the file that defines the source."`
	File   string `placeholder:"PAGE" help:"A saved page that stands for the start URL. No request is made."`
}

func (*repairCmd) Help() string {
	return `Looks on today's page for the rows that the source stored, derives selectors that give them again, and prints the change as a diff. Without that evidence it changes nothing and exits 1.

Examples:

    sujip repair news
    sujip repair news --write`
}

func (c *repairCmd) Run(ctx context.Context, e *env) error {
	a, source, err := e.loadSource(c.Source)
	if err != nil {
		return err
	}
	saved, err := e.savedPage(c.File)
	if err != nil {
		return err
	}
	repair, err := a.FindRepair(ctx, app.RepairInput{Source: source, Saved: saved})
	if err != nil {
		return fmt.Errorf("no repair for %s, and nothing was changed: %w", source.Name, err)
	}
	if !repair.Needed() {
		fmt.Fprintf(e.out, "Nothing to repair: %s %s.\n%s", source.Name, repair.Proof, app.Notes(repair.Notes))
		return nil
	}
	fmt.Fprint(e.out, printable(repair.Describe(3)))
	if !c.Write {
		fmt.Fprintf(e.out, "Nothing was changed. Apply it with: %s\n", e.command("repair", source.Name, "--write"))
		return nil
	}
	if err := repair.Apply(); err != nil {
		return err
	}
	fmt.Fprintf(e.out, "Wrote %s. Next: %s\n", repair.File, e.command("run", source.Name))
	e.offerReplay(ctx, a, source)
	return nil
}
