package cli

import (
	"context"
	"fmt"
	"strings"

	"sujip/internal/app"
)

// givesURL reports whether the argument has a sign that no source's name can have.
func (c *tryCmd) givesURL() bool { return strings.ContainsAny(c.Source, ".:/") }

func (c *tryCmd) tryURL(ctx context.Context, e *env) error {
	if c.Screenshot != "" {
		return app.Invalidf("--screenshot is for a source: write one with `sujip add --browser URL`")
	}
	if namesFile(c.Source) {
		return app.Invalidf("%s is a file, not a URL: its links need the address that it came from, so use `sujip try URL --file %[1]s`", c.Source)
	}
	a, err := e.loadOptional()
	if err != nil {
		return err
	}
	in := app.TryURLInput{URL: c.Source, Encoding: c.Encoding, Browser: c.Browser, Items: c.Items, Fields: c.Field}
	if in.Saved, err = e.savedPage(c.File); err != nil {
		return err
	}
	trial, err := a.TryURL(ctx, in)
	if err != nil {
		return fmt.Errorf("%w%s", err, strings.Replace(flagFor(err), "sujip add", "sujip try", 1))
	}
	if err = e.showTrial(trial, c.JSON); err == nil && c.Items == "" && len(c.Field) == 0 && trial.Source.Items != "" {
		e.say("The items are `%s`. To collect all their pages, use `sujip add`.", trial.Source.Items)
	}
	return err
}
