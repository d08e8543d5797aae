package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"sujip/internal/app"
)

type exportCmd struct {
	Table    string   `arg:"" help:"The table."`
	Format   string   `enum:"jsonl,csv,tsv,xlsx,parquet,markdown" default:"jsonl" help:"One of ${enum}."`
	Out      string   `placeholder:"DIR" help:"For markdown: the folder that gets a file a row."`
	Source   string   `placeholder:"NAME" help:"Only this source's rows."`
	Where    []string `sep:"none" placeholder:"CONDITION" help:"Only rows that meet a condition, such as 'price < 50000'."`
	Sort     sortFlag `placeholder:"FIELD" help:"Sort by a field, or with -FIELD put the greatest first."`
	AfterRun uint32   `placeholder:"N" help:"Only rows that a run after this one added or changed."`
	JSON     bool     `hidden:"" help:"The default: every command that prints results takes this flag."`
}

// sortFlag takes a value that starts with a minus, which the parser would otherwise read as a flag.
type sortFlag string

func (s *sortFlag) Decode(ctx *kong.DecodeContext) error {
	token := ctx.Scan.Pop()
	if token.IsEOL() || strings.HasPrefix(token.String(), "--") {
		return errors.New("name a field, such as price or -price")
	}
	*s = sortFlag(token.String())
	return nil
}

func (*exportCmd) Help() string {
	return `Rows come in the order first stored, unless they are sorted.

Examples:

    sujip export prices
    sujip export prices --where 'price < 50000' --sort -price
    sujip export prices --format xlsx > prices.xlsx
    sujip export prices --format parquet > prices.parquet
    sujip export docs --format markdown --out manual`
}

func (c *exportCmd) Run(ctx context.Context, e *env) error {
	if c.JSON && c.Format != "jsonl" {
		return app.Invalidf("--json cannot go with --format %s", c.Format)
	}
	if (c.Format == "xlsx" || c.Format == "parquet") && term.IsTerminal(int(os.Stdout.Fd())) {
		return app.Invalidf("%s is not text: send it to a file, with `> %s.%[1]s`", c.Format, c.Table)
	}
	if (c.Format == "markdown") != (c.Out != "") {
		return app.Invalidf("--format markdown and --out DIR go together, and the other formats go to stdout")
	}
	a, err := e.loadOptional() // `posting` stores rows with none
	if err != nil {
		return err
	}
	question := app.Question{Source: c.Source, Where: c.Where, Sort: string(c.Sort), AfterRun: int64(c.AfterRun)}
	return a.Export(ctx, app.ExportInput{Table: c.Table, Format: c.Format, Question: question, Folder: c.Out}, e.out)
}
