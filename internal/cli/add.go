package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sujip/internal/app"
	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/model"
)

// previewRows is how many of a new source's items are shown.
const previewRows = 5

type addCmd struct {
	URL      string `arg:"" optional:"" help:"A page that lists things, a feed, a JSON or XML endpoint, a CSV file or a workbook."`
	Name     string `placeholder:"NAME" help:"The source's name (default: made from the URL)."`
	File     string `placeholder:"PAGE" help:"A saved page that stands for the URL. No request is made."`
	Encoding string `placeholder:"CHARSET" help:"The page's charset, where it declares none or a wrong one."`
	Browser  bool   `help:"Render the page in Chromium first, for a list that JavaScript draws."`
	Site     bool   `help:"Read every page under the folder of the URL as Markdown, and not a list on it."`
	OPML     string `placeholder:"FILE" help:"In place of a URL, a feed reader's subscriptions. They become one source, with each feed's name in the column blog."`
	JSON     bool   `help:"Print the new source and its first items as a line of JSON."`
}

func (*addCmd) Help() string {
	return `Finds the page's feed, its embedded data or its main list, and appends a source for it to the config, which is created if need be. With no list it writes nothing and exits 1.

Examples:

    sujip add https://example.org/news
    sujip add https://example.org/news --name news --file saved.html
    sujip add https://example.org/docs/ --site
    sujip add --opml subscriptions.opml --name blogs`
}

func (c *addCmd) Run(ctx context.Context, e *env) error {
	a, err := e.adopt(app.LoadOrNewConfig(e.configPath()))
	if err != nil {
		return err
	}
	if err := c.checkArguments(); err != nil {
		return err
	}
	if c.OPML != "" {
		return c.addFeeds(a, e)
	}
	saved, err := e.savedPage(c.File)
	if err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	added, err := a.Add(ctx, app.AddInput{URL: c.URL, Name: c.Name, Saved: saved, Encoding: c.Encoding, Browser: c.Browser, Site: c.Site})
	if err != nil {
		return fmt.Errorf("%w%s", err, flagFor(err))
	}
	if c.JSON {
		return printAdded(e, added)
	}
	fmt.Fprintf(e.out, "Added to %s:\n\n%s\n\n", e.configPath(), printable(added.YAML))
	preview(e, added.Source, added.Items)
	fmt.Fprint(e.out, app.Notes(added.Notes))
	if c.Site {
		fmt.Fprintf(e.out, "Next: %s\n", e.command("run", added.Source.Name))
		return nil
	}
	fmt.Fprintf(e.out, "%s on the first page. Next: %s\n", counted(len(added.Items), "item"), e.command("run", added.Source.Name))
	return nil
}

// flagFor names the flag for a key that an error suggests, since there is no source yet to put it in.
func flagFor(err error) string {
	for _, key := range []string{"encoding", "browser"} {
		if strings.Contains(err.Error(), "`"+key) {
			return " (for `sujip add`, that is --" + key + ")"
		}
	}
	return ""
}

func preview(e *env, source *config.Source, items []model.Item) {
	if len(items) == 0 {
		return
	}
	columns := collect.PlanOf(source).Columns
	if source.Format == config.Feed {
		columns = slices.DeleteFunc(columns, func(c model.Column) bool { return !slices.Contains([]string{"title", "url", "published"}, c.Name) })
	}
	itemTable(columns, items[:min(len(items), previewRows)]).print(e.out)
	fmt.Fprintln(e.out)
}
