package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sujip/internal/app"
	"sujip/internal/collect"
)

func (c *addCmd) checkArguments() error {
	switch {
	case c.OPML != "" && (c.URL != "" || c.File != "" || c.Browser || c.Site):
		return app.Invalidf("--opml takes the place of the URL, and goes only with --name, --encoding and --json")
	case c.OPML != "":
		return nil
	case c.URL == "":
		return app.Invalidf("give the URL of a page, such as `sujip add https://example.org/news`, or a list of feeds with --opml FILE")
	case !namesFile(c.URL):
		return nil
	case strings.EqualFold(filepath.Ext(c.URL), ".opml"):
		return app.Invalidf("%s is a file, not a URL: add its feeds with `sujip add --opml %[1]s`", c.URL)
	}
	return app.Invalidf("%s is a file, not a URL: a source needs the address that it came from, so use `sujip add URL --file %[1]s`", c.URL)
}

// namesFile tells a path from a URL that was typed without its scheme. A folder may be named after its site.
func namesFile(argument string) bool {
	if strings.Contains(argument, "://") {
		return strings.HasPrefix(argument, "file:")
	}
	if info, err := os.Stat(argument); err == nil && !info.IsDir() {
		return true
	}
	host, _, _ := strings.Cut(argument, "/")
	return host == "" || strings.ContainsAny(host[:1], ".~") || strings.Contains(host, `\`) ||
		slices.Contains([]string{".html", ".htm", ".xml", ".json", ".jsonl", ".csv", ".tsv", ".xlsx", ".opml", ".txt", ".pdf"}, strings.ToLower(filepath.Ext(host)))
}

func (c *addCmd) addFeeds(a *app.App, e *env) error {
	file, err := e.savedPage(c.OPML)
	if err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	added, err := a.AddOPML(app.AddInput{Name: c.Name, Saved: file, Encoding: c.Encoding})
	if err != nil {
		return fmt.Errorf("%w%s", err, flagFor(err))
	}
	if c.JSON {
		return printAdded(e, added)
	}
	fmt.Fprintf(e.out, "Added to %s:\n\n%s\n\n%s", e.configPath(), printable(added.YAML), app.Notes(added.Notes))
	fmt.Fprintf(e.out, "%s. Next: %s\n", counted(len(added.Source.URLs), "feed"), e.command("run", added.Source.Name))
	return nil
}

func printAdded(e *env, added *app.AddResult) error {
	columns, rows := collect.PlanOf(added.Source).Columns, []json.RawMessage{}
	for _, item := range added.Items[:min(len(added.Items), previewRows)] {
		rows = append(rows, item.AppendJSON(nil, columns))
	}
	line := json.NewEncoder(e.out)
	line.SetEscapeHTML(false)
	return line.Encode(struct {
		Source  string            `json:"source"`
		Config  string            `json:"config"`
		Format  string            `json:"format"`
		YAML    string            `json:"yaml"`
		Items   int               `json:"items"`
		Preview []json.RawMessage `json:"preview"`
		Notes   []string          `json:"notes"`
	}{added.Source.Name, e.configPath(), string(added.Source.Format), added.YAML, len(added.Items), rows, append([]string{}, added.Notes...)})
}
