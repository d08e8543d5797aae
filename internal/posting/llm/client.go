// Package llm asks an OpenAI-compatible server about a posting. The server answers only with line numbers,
// which are checked, so neither a model nor the text that it reads can put words into a result.
package llm

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"sujip/internal/config"
	"sujip/internal/html/dom"
)

const (
	defaultTimeout = 30 * time.Second
	maxReply       = 1 << 20
	// maxPause is the longest Retry-After that is waited out, as someone is waiting too.
	maxPause = 2 * time.Second
)

//go:embed prompts
var prompts embed.FS

// Client is safe for concurrent use. Its errors are fit to show to any caller:
// they hold neither the server's address nor its words, which may quote the key.
type Client struct {
	model               config.Model
	http                http.Client
	structure, strategy string
}

// New returns a Client. A prompt in the folder replaces the built-in one of its name.
func New(model config.Model, folder string) (*Client, error) {
	c := &Client{model: model}
	// A redirect would send the posting and the profile to a server that the config does not name.
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	replaced := false
	for name, prompt := range map[string]*string{"structure.txt": &c.structure, "strategy.txt": &c.strategy} {
		raw, err := prompts.ReadFile("prompts/" + name)
		if folder != "" {
			if own, ownErr := os.ReadFile(filepath.Join(folder, name)); !errors.Is(ownErr, fs.ErrNotExist) {
				raw, err, replaced = own, ownErr, true
			}
		}
		if err != nil {
			return nil, fmt.Errorf("postings.prompts: %w", err)
		}
		text, err := dom.Decode(raw, "", "utf-8")
		if *prompt = strings.TrimSpace(string(text)); err != nil || *prompt == "" {
			return nil, fmt.Errorf("postings.prompts: %s is empty or is not text: save it as UTF-8", name)
		}
	}
	if folder != "" && !replaced {
		return nil, fmt.Errorf("postings.prompts: %s has neither structure.txt nor strategy.txt", folder)
	}
	return c, nil
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
	Refusal string `json:"refusal,omitempty"`
}

type request struct {
	Model          string    `json:"model"`
	Messages       []message `json:"messages"`
	Temperature    *int      `json:"temperature,omitempty"`
	ResponseFormat struct {
		Type       string `json:"type"`
		JSONSchema struct {
			Name   string  `json:"name"`
			Strict bool    `json:"strict"`
			Schema *schema `json:"schema"`
		} `json:"json_schema"`
	} `json:"response_format"`
}

type reply struct {
	status int
	header http.Header
	body   []byte
}

// ask returns the JSON text of the model's answer.
func (c *Client) ask(ctx context.Context, name, prompt, material string, shape *schema) ([]byte, error) {
	timeout := cmp.Or(c.model.Timeout, defaultTimeout)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	// Temperature 0 keeps a split the same between offering candidates and picking one.
	r := request{Model: c.model.Name, Messages: []message{{Role: "system", Content: prompt}, {Role: "user", Content: material}}, Temperature: new(0)}
	r.ResponseFormat.Type = "json_schema"
	format := &r.ResponseFormat.JSONSchema
	format.Name, format.Strict, format.Schema = name, true, shape

	got, err := c.post(ctx, r)
	if err == nil && got.status == http.StatusBadRequest && bytes.Contains(got.body, []byte("temperature")) {
		r.Temperature = nil // reasoning models take only their default
		got, err = c.post(ctx, r)
	}
	if pause, brief := got.briefLimit(); err == nil && brief {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
		got, err = c.post(ctx, r)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, fmt.Errorf("it gave no answer within %s", timeout)
	case err != nil:
		return nil, errors.New("its server could not be reached")
	case got.status != http.StatusOK:
		return nil, got.failure()
	}
	return got.content()
}

func (c *Client) post(ctx context.Context, r request) (reply, error) {
	payload, err := json.Marshal(r)
	if err != nil {
		return reply{}, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.model.URL, bytes.NewReader(payload))
	if err != nil {
		return reply{}, err
	}
	const route = "/chat/completions"
	req.URL.Path = strings.TrimSuffix(strings.TrimRight(req.URL.Path, "/"), route) + route
	req.Header.Set("Content-Type", "application/json")
	if key := c.model.Key.Reveal(); key != "" {
		req.Header.Set("Authorization", "Bearer "+key)
	}
	response, err := c.http.Do(req)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	return reply{response.StatusCode, response.Header, body}, err
}

// briefLimit reports a rate limit or an overload that says it will soon pass. A spent quota is a 429 too, and does not pass.
func (r reply) briefLimit() (time.Duration, bool) {
	if r.status != http.StatusTooManyRequests && r.status != http.StatusServiceUnavailable || r.outOfQuota() {
		return 0, false
	}
	seconds, err := strconv.ParseFloat(r.header.Get("Retry-After"), 64)
	return time.Duration(seconds * float64(time.Second)), err == nil && seconds >= 0 && seconds <= maxPause.Seconds()
}

// outOfQuota goes by the error's type and by its code, since a billing error need not have that type.
func (r reply) outOfQuota() bool {
	return slices.ContainsFunc([]string{`"insufficient_quota"`, `"credit_balance_exhausted"`, `_spend_limit_exceeded"`, `_usage_limit_exceeded"`},
		func(code string) bool { return bytes.Contains(r.body, []byte(code)) })
}

func (r reply) failure() error {
	advice := ""
	switch {
	case r.outOfQuota():
		advice = ": the account's quota is spent"
	case r.status == http.StatusTooManyRequests:
		advice = ": a rate limit"
	case r.status == http.StatusUnauthorized, r.status == http.StatusForbidden:
		advice = ": check postings.model.key"
	case r.status == http.StatusNotFound, r.status < http.StatusBadRequest:
		advice = ": check postings.model.url and name"
	case bytes.Contains(r.body, []byte(`"context_length_exceeded"`)):
		advice = ": lower postings.max_chars"
	case r.status == http.StatusBadRequest:
		advice = ": check that it supports response_format json_schema"
	}
	return fmt.Errorf("its server answered %d%s", r.status, advice)
}

func (r reply) content() ([]byte, error) {
	var completion struct {
		Choices []struct {
			Message      message `json:"message"`
			FinishReason string  `json:"finish_reason"`
		} `json:"choices"`
	}
	if len(r.body) > maxReply || json.Unmarshal(r.body, &completion) != nil || len(completion.Choices) == 0 {
		return nil, errors.New("its server's reply is not a chat completion")
	}
	choice := completion.Choices[0]
	switch {
	case choice.Message.Refusal != "", choice.FinishReason == "content_filter":
		return nil, errors.New("it refused to answer")
	case choice.FinishReason == "length":
		return nil, errors.New("its answer was cut short")
	}
	// Servers that do not enforce the schema pass on a model's thinking and its code fence.
	text := choice.Message.Content
	if _, answer, found := strings.Cut(text, "</think>"); found {
		text = answer
	}
	return []byte(strings.TrimPrefix(strings.Trim(text, "` \r\n"), "json")), nil
}
