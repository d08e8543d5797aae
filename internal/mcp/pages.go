package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"sujip/internal/app"
	"sujip/internal/collect"
	"sujip/internal/fetch/gate"
	"sujip/internal/model"
	"sujip/internal/posting"
)

const (
	// patience is how long a tool works before it answers. Many clients give up after a minute.
	patience = 45 * time.Second
	// longestPart is the most characters of a page in one answer.
	longestPart = 40_000
)

type pageInput struct {
	URL    string `json:"url" jsonschema:"The page's address."`
	Offset uint   `json:"offset,omitempty" jsonschema:"Where to go on in a long page, as the last answer said."`
}

func readPage(ctx context.Context, a *app.App, in pageInput) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	article, err := a.Text(ctx, app.TextInput{URL: in.URL, Markdown: true})
	if err != nil {
		return "", withoutAddress(err)
	}
	text := []rune(article.Markdown)
	if in.Offset > uint(len(text)) {
		return "", fmt.Errorf("the page has only %d characters: give a lower offset", len(text))
	}
	if rest := text[in.Offset:]; len(rest) > longestPart {
		return fmt.Sprintf("%s\n\n[The page has %d characters. For more, call again with offset %d.]", string(rest[:longestPart]), len(text), in.Offset+longestPart), nil
	}
	return string(text[in.Offset:]), nil
}

// withoutAddress keeps back what a private name resolves to, since a page may have told the agent which name to ask for.
func withoutAddress(err error) error {
	if fault, ok := errors.AsType[*model.Fault](err); ok && fault.Reason == model.AddressDenied {
		return fmt.Errorf("%w; a private network of your own goes in `network.allow`", gate.Public(err))
	}
	return err
}

type postingInput struct {
	URL  string `json:"url,omitempty" jsonschema:"The posting's address."`
	Text string `json:"text,omitempty" jsonschema:"The posting's text, where its site refuses to be read."`
	Pick int    `json:"pick,omitempty" jsonschema:"Which of several candidates to read, from 1."`
}

func readPosting(ctx context.Context, a *app.App, in postingInput) (string, error) {
	result, err := a.RegisterPosting(ctx, posting.Request{URL: in.URL, Text: in.Text, Pick: in.Pick, DryRun: true})
	if err != nil {
		return "", err
	}
	return asJSON(result)
}

type proposalInput struct {
	URL  string `json:"url" jsonschema:"The address of a page with a list, a feed or an API."`
	Name string `json:"name,omitempty" jsonschema:"The source's name. By default it is made from the address."`
}

func proposeSource(ctx context.Context, a *app.App, in proposalInput) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	proposed, err := a.Add(ctx, app.AddInput{URL: in.URL, Name: in.Name, DryRun: true})
	if err != nil {
		return "", withoutAddress(err)
	}
	return asJSON(struct {
		YAML  string            `json:"yaml"`
		Items int               `json:"items"`
		Rows  []json.RawMessage `json:"first_rows"`
		Notes []string          `json:"notes,omitempty"`
		Next  string            `json:"next"`
	}{
		proposed.YAML, len(proposed.Items), sample(proposed.Items, collect.PlanOf(proposed.Source).Columns), proposed.Notes,
		"To collect it, put the YAML under `sources` in " + a.Config.Path + ", and call run_source.",
	})
}
