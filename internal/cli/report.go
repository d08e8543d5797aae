package cli

import (
	"context"
	"errors"

	"sujip/internal/app"
)

type reportCmd struct {
	Name string `arg:"" name:"report" help:"The report's name."`
	Send bool   `help:"Mail it, and print nothing."`
}

func (*reportCmd) Help() string {
	return `A report with a query that failed is still printed or sent, and the exit status is 1.

Examples:

    sujip report morning > morning.html
    sujip report morning --send`
}

func (c *reportCmd) Run(ctx context.Context, e *env) error {
	a, err := e.load()
	if err != nil {
		return err
	}
	definition, err := a.FindReport(c.Name)
	if err != nil {
		return err
	}
	if c.Send && len(definition.To) == 0 {
		return app.Invalidf("the report %s goes to nobody: give it `to`", c.Name)
	}
	built, err := a.Report(ctx, definition)
	if err != nil {
		return err
	}
	if !c.Send {
		return errors.Join(built.WriteHTML(e.out), built.Err())
	}
	if err := built.Send(ctx); err != nil {
		return err
	}
	e.say("Sent to %s.", app.List(definition.To))
	return built.Err()
}
