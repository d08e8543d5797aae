package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"sujip/internal/app"
	"sujip/internal/html/content"
)

type textCmd struct {
	URL      string `arg:"" help:"The page's address."`
	File     string `placeholder:"PAGE" help:"A saved page that stands for the URL, or - for stdin. No request is made."`
	JSON     bool   `help:"Print title, text, published and image as a line of JSON."`
	Markdown bool   `help:"Print the content as Markdown, or with --json add it as markdown."`
	Timezone string `placeholder:"ZONE" help:"The zone of a time that names none, such as Asia/Seoul (default: the config's). Without one, only the day is kept."`
	Locale   string `help:"Settles dates such as 03/04/2025: en-US, en-GB, de."`
	Encoding string `placeholder:"CHARSET" help:"The page's charset, if it declares a wrong one or none."`
}

func (*textCmd) Help() string {
	return `Leaves out menus, adverts and other stories. Needs no config. Exits 1 if the page cannot be fetched or has no text.

Examples:

    sujip text https://news.example/articles/7 --timezone Asia/Seoul
    sujip text https://docs.example/guide --markdown
    sujip text https://news.example/articles/7 --file saved.html --json`
}

func (c *textCmd) Run(ctx context.Context, e *env) error {
	a, err := e.loadOptional()
	if err != nil {
		return err
	}
	saved, err := e.savedPage(c.File)
	if err != nil {
		return err
	}
	article, err := a.Text(ctx, app.TextInput{URL: c.URL, Saved: saved, Timezone: c.Timezone, Locale: c.Locale, Encoding: c.Encoding, Markdown: c.Markdown})
	if app.IsInvalid(err) || errors.Is(err, context.Canceled) {
		return err
	} else if err != nil {
		return errors.New(withTextFlags(err.Error()))
	}
	if article.Doubt != "" {
		e.say("sujip: %s", withTextFlags(article.Doubt))
	}
	if c.JSON {
		return printJSON(e.out, article)
	}
	_, err = fmt.Fprintln(e.out, printable(cmp.Or(article.Markdown, plainArticle(article))))
	return err
}

// withTextFlags turns advice about a source's keys into advice about this command's flags.
func withTextFlags(message string) string {
	return strings.NewReplacer(
		"`encoding:", "`--encoding", "`locale:", "`--locale", "`timezone:", "`--timezone",
		"read the JSON behind it, or set `browser: true`", "save it from a browser and give it with `--file`",
		"give the source a `login`", "save the page from a browser and give it with `--file`",
	).Replace(message)
}

// plainArticle lays an article out as a mail is: labelled lines, a blank one, then the text.
func plainArticle(article content.Article) string {
	var head strings.Builder
	for _, line := range []struct {
		label string
		text  *string
	}{{"Title", &article.Title}, {"Published", article.Published}, {"Image", article.Image}} {
		if line.text != nil && *line.text != "" {
			fmt.Fprintf(&head, "%-11s%s\n", line.label+":", *line.text)
		}
	}
	if head.Len() > 0 {
		head.WriteByte('\n')
	}
	return head.String() + article.Text
}
