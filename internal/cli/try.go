package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"sujip/internal/app"
	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/model"
)

// triedRows is how many of a trial's items are shown to people.
const triedRows = 30

type tryCmd struct {
	Source     string   `arg:"" help:"The source's name, or a URL, which needs no config."`
	Items      string   `placeholder:"SELECTOR" help:"With a URL: the selector of each item."`
	Field      []string `placeholder:"NAME=SELECTOR" sep:"none" help:"With a URL: a field to read. Repeat it for more fields, or with one name for fallbacks."`
	Encoding   string   `placeholder:"CHARSET" help:"With a URL: the page's charset, where it declares none or a wrong one."`
	Browser    bool     `help:"With a URL: render the page in Chromium first."`
	File       string   `placeholder:"PAGE" help:"A saved page that stands for the first start URL. No request is made."`
	Screenshot string   `placeholder:"FILE" help:"Save a PNG of what the browser saw, even if the page could not be read."`
	JSON       bool     `help:"Print each item as a line of JSON."`
}

func (*tryCmd) Help() string {
	return `Reads the first page and three details, shows a value after each step of a field, and explains each field that is empty or invalid. Exits 1 if there are no items.

With a URL and no selector, it finds the list as add would. With --items alone it finds the fields, and with --field alone the page is the one item.

Examples:

    sujip try prices
    sujip try prices --file saved.html --json
    sujip try https://example.org/news --json
    sujip try https://example.org/news --items 'ul.news > li' --field title=h3 --field url=a@href`
}

func (c *tryCmd) Run(ctx context.Context, e *env) error {
	if c.givesURL() {
		return c.tryURL(ctx, e)
	}
	if c.Items != "" || len(c.Field) > 0 || c.Encoding != "" || c.Browser {
		return app.Invalidf("--items, --field, --encoding and --browser go with a URL: for the source %s, change its keys in the config", c.Source)
	}
	a, source, err := e.loadSource(c.Source)
	if err != nil {
		return err
	}
	in := app.TryInput{Source: source}
	var screenshot []byte
	var screenshotErr error
	switch {
	case c.Screenshot == "":
	case c.File != "":
		return app.Invalidf("--screenshot shows the browser's page, and with --file nothing is rendered: give one of them")
	case source.Browser == nil:
		return app.Invalidf("--screenshot shows the browser's page, and %s has no `browser`: set `browser: true`", source.Name)
	default:
		in.Screenshot = func(png []byte, err error) { screenshot, screenshotErr = png, err }
	}
	if in.Saved, err = e.savedPage(c.File); err != nil {
		return err
	}
	trial, err := a.Try(ctx, in)
	if err == nil {
		err = e.showTrial(trial, c.JSON)
	}
	// There is no picture if the page was never opened, which the trial's own error explains.
	if screenshot != nil && screenshotErr == nil {
		if screenshotErr = os.WriteFile(c.Screenshot, screenshot, 0o600); screenshotErr == nil {
			e.say("Saved what the browser saw in %s.", c.Screenshot)
		}
	}
	if screenshotErr != nil {
		e.say("sujip: no screenshot: %v", screenshotErr)
		return cmp.Or(err, errShort)
	}
	return err
}

// showTrial prints a trial's items, and explains them on stderr.
func (e *env) showTrial(trial *collect.Trial, asJSON bool) error {
	if err := e.showLevels(trial, asJSON); err != nil {
		return err
	}
	columns := collect.PlanOf(trial.Source).Columns
	switch {
	case asJSON:
		for _, item := range trial.Items {
			if _, err := e.out.Write(append(appendItem(e.out.AvailableBuffer(), trial.Source, columns, item), '\n')); err != nil {
				return err
			}
		}
	case len(trial.Items) > 0:
		itemTable(columns, trial.Items[:min(len(trial.Items), triedRows)]).print(e.out)
		if more := len(trial.Items) - triedRows; more > 0 {
			fmt.Fprintf(e.out, "and %d more: --json prints them all\n", more)
		}
		e.showChildren(trial)
	}
	if err := e.out.Flush(); err != nil {
		return err
	}
	for _, line := range slices.Concat(stepLines(trial), explain(trial)) {
		e.say("%s", line)
	}
	if len(trial.Items) == 0 {
		return errShort
	}
	return nil
}

// explain says what a trial left out, and why each field that is empty or invalid is so.
func explain(trial *collect.Trial) []string {
	read, source := &trial.Read, trial.Source
	switch {
	case read.Interstitial != "":
		return []string{"No items: " + read.Interstitial.Advice()}
	case read.Tally.Items == 0:
		return []string{"No items: " + read.Hint}
	}
	summary := counted(len(trial.Items), "item")
	if trial.LeftOut > 0 {
		summary += fmt.Sprintf(", and %d left out by `keep` or `since`", trial.LeftOut)
	}
	if read.Tally.Rejected > 0 {
		summary += fmt.Sprintf(", and %d rejected", read.Tally.Rejected)
	}
	if source.Detail != nil {
		summary += fmt.Sprintf("; %s read", counted(trial.Details, "detail"))
	}
	lines := []string{summary + ". Nothing was stored."}
	for _, note := range trial.Notes {
		lines = append(lines, "Note: "+note+".")
	}
	if trial.Repeated > 0 {
		lines = append(lines, fmt.Sprintf("%s with the key of an earlier one: a run keeps the first; to keep all, add a field to `key`",
			counted(trial.Repeated, "item")))
	}
	lines = slices.Concat(lines, explainFields(trial), explainParts(trial))
	if read.Fault != nil {
		lines = append(lines, describe(*read.Fault))
	}
	for _, problem := range read.Problems {
		if !strings.HasPrefix(problem.Message, "field ") { // those are above, with their counts
			lines = append(lines, describe(problem))
		}
	}
	return slices.Compact(lines)
}

func explainFields(trial *collect.Trial) (lines []string) {
	for _, output := range trial.Source.Outputs {
		field := trial.Read.Tally.Fields[output.Name]
		if field.Invalid > 0 {
			lines = append(lines, fmt.Sprintf("field `%s` is invalid in %d of %d, such as %q: %s", output.Name, field.Invalid, field.Read, field.Seen, field.Why))
		}
		if empty := field.Read - field.Filled - field.Invalid; empty > 0 && !output.MayBeEmpty && (!output.InVia || !output.Constant) {
			lines = append(lines, fmt.Sprintf("field `%s` is empty in %d of %d: %s", output.Name, empty, field.Read, whyEmpty(trial, output.Name)))
		}
	}
	return lines
}

func whyEmpty(trial *collect.Trial, name string) string {
	fields := trial.Source.Fields
	if trial.Source.Detail != nil {
		fields = slices.Concat(fields, trial.Source.Detail.Fields)
	}
	var causes []string
	for _, field := range fields {
		for _, form := range field.Forms {
			if field.Name == name {
				causes = append(causes, formCause(form))
			}
		}
	}
	if trial.Source.File == "" { // it was made from a URL, and has no keys to set
		return strings.Join(causes, "; ")
	}
	return strings.Join(causes, "; ") + ": correct that, or set `may_be_empty: true`"
}

func formCause(form config.Form) string {
	var cause string
	switch {
	case len(form.Column) > 0:
		cause = fmt.Sprintf("`column: %s` finds no text", strings.Join(form.Column, ", "))
	case form.Select != "":
		cause = fmt.Sprintf("`%s` finds no text", form.Select)
	case len(form.Label) > 0:
		cause = fmt.Sprintf("no value stands beside the label `%s`", strings.Join(form.Label, "` or `"))
	case len(form.Schema) > 0:
		cause = "its `schema` path is not stated, or several things of that type are and none is the main one"
	case form.From != "":
		cause = fmt.Sprintf("`%s` is empty", form.From)
	case form.Auto != "":
		cause = fmt.Sprintf("`auto: %s` finds nothing", form.Auto)
	case form.Value != nil:
		cause = "its `value` is empty"
	case form.Template == "" && form.Expr != nil:
		return fmt.Sprintf("a field in `%s` is empty", form.Expr)
	default:
		return fmt.Sprintf("a field in `%s` is empty", form.Template)
	}
	if form.Regex != nil {
		cause += fmt.Sprintf(", or `regex: %s` does not match it", form.Regex)
	}
	if len(form.Replace) > 0 || len(form.Map) > 0 || form.Expr != nil {
		cause += ", or a later step gives null"
	}
	if form.Type != model.Text && form.Type != model.HTML {
		cause += fmt.Sprintf(", or the text says that there is no %s", form.Type)
	}
	return cause
}
