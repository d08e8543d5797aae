package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sujip/internal/app"
	"sujip/internal/collect"
	"sujip/internal/config"
)

type checkCmd struct {
	Sources []string `arg:"" optional:"" name:"source" help:"Names or globs. None means all."`
	Offline bool     `help:"Only validate the config."`
	JSON    bool     `help:"Print a line of JSON for each start URL."`
}

func (*checkCmd) Help() string {
	return `Reads nothing but robots.txt. Exits 2 if the config is wrong, and 1 if a start URL is not allowed.

Examples:

    sujip check
    sujip check --offline`
}

func (c *checkCmd) Run(ctx context.Context, e *env) error {
	a, err := e.load()
	if err != nil {
		return err
	}
	lines, err := a.Check(ctx, app.CheckInput{Sources: c.Sources, Offline: c.Offline})
	if err != nil {
		return err
	}
	if lines == nil && !c.JSON {
		fmt.Fprintf(e.out, "%s is valid: %s.\n", e.configPath(), counted(len(a.Config.Sources), "source"))
		return nil
	}
	if err := c.print(e, lines); err != nil {
		return err
	}
	if slices.ContainsFunc(lines, func(line collect.Clearance) bool { return !line.Allowed }) {
		return errShort
	}
	return nil
}

func (c *checkCmd) print(e *env, lines []collect.Clearance) error {
	if c.JSON {
		for _, line := range lines {
			if err := printJSON(e.out, line); err != nil {
				return err
			}
		}
		return nil
	}
	t := newTable("SOURCE", "URL", "ALLOWED", ">CRAWL-DELAY", "TERMS", "FIELDS")
	var notes []string
	for _, line := range lines {
		allowed, delay := "yes", "-"
		if !line.Allowed {
			allowed, notes = "no", append(notes, strings.TrimSuffix(line.Source+": "+line.URL, ": ")+": "+line.Message)
		}
		if line.IgnoreRobots != "" {
			notes = append(notes, fmt.Sprintf("%s ignores robots.txt: %s", line.Source, line.IgnoreRobots))
		}
		if line.CrawlDelay != nil {
			delay = fmt.Sprintf("%gs", *line.CrawlDelay)
		}
		t.add(line.Source, line.URL, allowed, delay, describeTerms(line.Terms), strings.Join(line.Fields, ", "))
	}
	t.print(e.out)
	if len(notes) > 0 {
		fmt.Fprintf(e.out, "\n%s\n", printable(strings.Join(slices.Compact(notes), "\n")))
	}
	return nil
}

func describeTerms(terms *config.Terms) string {
	if terms == nil {
		return "not reviewed"
	}
	verdict := "forbid it"
	if terms.Allowed {
		verdict = "allow it"
	}
	return strings.Join(strings.Fields(verdict+" "+terms.Reviewed+" "+terms.URL), " ")
}
