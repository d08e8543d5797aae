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
	"strings"
	"time"
	"unicode/utf8"

	"sujip/internal/config"
	"sujip/internal/html/dom"
	"sujip/internal/service"
)

const (
	defaultTimeout = 30 * time.Second
	// maxAnswer is in tokens. At temperature 0 a model can repeat itself without end.
	maxAnswer = 4096
)

//go:embed prompts
var prompts embed.FS

// Client is safe for concurrent use. Its errors are fit to show to any caller:
// they hold neither the server's address nor its words, which may quote the key.
type Client struct {
	model               config.Model
	http                *http.Client
	structure, strategy string
}

// New returns a Client. A prompt in the folder replaces the built-in one of its name.
func New(model config.Model, folder string, network *config.Network) (*Client, error) {
	client, err := service.HTTP(network)
	if err != nil {
		return nil, err
	}
	c := &Client{model: model, http: client}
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
		if *prompt = strings.TrimSpace(string(text)); err != nil || *prompt == "" || strings.ContainsRune(*prompt, utf8.RuneError) {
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
	Model       string    `json:"model"`
	Messages    []message `json:"messages"`
	Temperature *int      `json:"temperature,omitempty"`
	// Local servers know the first. OpenAI's reasoning models refuse it, and take the second.
	MaxTokens           int `json:"max_tokens,omitempty"`
	MaxCompletionTokens int `json:"max_completion_tokens,omitempty"`
	ResponseFormat      struct {
		Type       string `json:"type"`
		JSONSchema struct {
			Name   string  `json:"name"`
			Strict bool    `json:"strict"`
			Schema *schema `json:"schema"`
		} `json:"json_schema"`
	} `json:"response_format"`
}

// ask returns the JSON text of the model's answer.
func (c *Client) ask(ctx context.Context, name, prompt, material string, shape *schema) ([]byte, error) {
	timeout := cmp.Or(c.model.Timeout, defaultTimeout)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	// Local servers hold the answer to the schema, but do not show the schema to the model.
	written, err := json.Marshal(shape)
	if err != nil {
		return nil, err
	}
	prompt += "\n\nThe JSON schema of your answer:\n" + string(written)
	// Temperature 0 keeps a split the same between offering candidates and picking one.
	r := request{
		Model: c.model.Name, Messages: []message{{Role: "system", Content: prompt}, {Role: "user", Content: material}},
		Temperature: new(0), MaxTokens: maxAnswer,
	}
	r.ResponseFormat.Type = "json_schema"
	format := &r.ResponseFormat.JSONSchema
	format.Name, format.Strict, format.Schema = name, true, shape

	got, err := c.post(ctx, r)
	for err == nil && r.adapt(got) {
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
	return got.content(len(strings.Fields(prompt)) + len(strings.Fields(material)))
}

// adapt drops a setting that the server has refused, and reports whether there was one. Each goes at most once.
func (r *request) adapt(refusal reply) bool {
	switch {
	case refusal.status != http.StatusBadRequest:
		return false
	case r.Temperature != nil && refusal.says("temperature"):
		r.Temperature = nil // reasoning models take only their default
	case r.MaxTokens > 0 && refusal.says("maximum context length"):
		r.MaxTokens = 0 // vLLM wants room for the whole cap, and what its context leaves is a lower one
	case r.MaxTokens > 0 && refusal.says("max_completion_tokens"):
		r.MaxTokens, r.MaxCompletionTokens = 0, maxAnswer
	default:
		return false
	}
	return true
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
