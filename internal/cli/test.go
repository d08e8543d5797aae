package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"sujip/internal/app"
	"sujip/internal/model"
)

type testCmd struct {
	Sources []string `arg:"" optional:"" name:"source" help:"Names or globs. None means all."`
	Record  bool     `xor:"how" help:"Fetch a few pages, and save them and their items under tests/."`
	Update  bool     `xor:"how" help:"Accept the differences: expect what the saved pages give today."`
	JSON    bool     `help:"Print a line of JSON for each source."`
}

func (*testCmd) Help() string {
	return `Reads the saved pages under tests/ with today's config, with no network and no database, and prints each difference from the items that were saved with them. Exits 1 if there is one, or if no source was tested.

Examples:

    sujip test --record news
    sujip test
    sujip test --update news`
}

func (c *testCmd) Run(ctx context.Context, e *env) error {
	a, err := e.load()
	if err != nil {
		return err
	}
	differs := false
	good, err := a.Test(ctx, app.TestInput{Sources: c.Sources, Record: c.Record, Update: c.Update}, func(result app.Tested) {
		// The writer keeps a failed write, for the command's last flush to report.
		if differs = differs || result.Status == app.TestDiffers; c.JSON {
			_ = printJSON(e.out, result)
		} else {
			printTested(e, result)
		}
		_ = e.out.Flush()
	})
	if differs {
		e.say("If the differences are what you meant, accept them with: %s", e.command(append([]string{"test", "--update"}, c.Sources...)...))
	}
	if err == nil && !good {
		return errShort
	}
	return err
}

func printTested(e *env, result app.Tested) {
	about := cmp.Or(result.Message, counted(result.Pages, "page")+", "+counted(result.Items, "item"))
	if len(result.Differences) > 0 {
		about += ", " + counted(len(result.Differences), "difference")
	}
	fmt.Fprintf(e.out, "%s: %s: %s\n", result.Source, result.Status, printable(about))
	for _, d := range result.Differences {
		was, now := aroundDifference(d.Was, d.Now)
		fmt.Fprintf(e.out, "  %s: %s: was %s, now %s\n", printable(cmp.Or(d.Item, d.URL)), cmp.Or(d.Field, "(item)"), was, now)
	}
}

// aroundDifference quotes two texts from shortly before where they part, since long ones often begin alike.
func aroundDifference(a, b *string) (string, string) {
	const lead = 40
	skip := 0
	if a != nil && b != nil {
		x, y := []rune(*a), []rune(*b)
		for skip < min(len(x), len(y)) && x[skip] == y[skip] {
			skip++
		}
		if skip -= lead; skip < lead {
			skip = 0
		}
	}
	quote := func(text *string) string {
		if text == nil {
			return "nothing"
		} else if skip > 0 {
			return strconv.Quote("…" + model.Excerpt(string([]rune(*text)[skip:])))
		}
		return strconv.Quote(model.Excerpt(*text))
	}
	return quote(a), quote(b)
}
