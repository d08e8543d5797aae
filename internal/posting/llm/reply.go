package llm

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	maxReply = 1 << 20
	// maxPause is the longest Retry-After that is waited out, as someone is waiting too.
	maxPause = 2 * time.Second

	contextAdvice = "give the model a longer context (Ollama's OLLAMA_CONTEXT_LENGTH, llama.cpp's --ctx-size, vLLM's --max-model-len), or lower postings.max_chars"
)

type reply struct {
	status int
	header http.Header
	body   []byte
}

func (r reply) says(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return bytes.Contains(r.body, []byte(phrase)) })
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
	return r.says(`"insufficient_quota"`, `"credit_balance_exhausted"`, `_spend_limit_exceeded"`, `_usage_limit_exceeded"`)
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
	case r.says("context_length_exceeded", "exceed_context_size_error", "context length"):
		advice = ": the text does not fit the model's context: " + contextAdvice
	case r.status == http.StatusBadRequest:
		advice = ": check that it supports response_format json_schema"
	}
	return fmt.Errorf("its server answered %d%s", r.status, advice)
}

// content returns the answer to a prompt of so many words.
func (r reply) content(words int) ([]byte, error) {
	var completion struct {
		Choices []struct {
			Message      message `json:"message"`
			FinishReason string  `json:"finish_reason"`
		} `json:"choices"`
		Usage struct {
			PromptTokens int `json:"prompt_tokens"`
		} `json:"usage"`
	}
	if len(r.body) > maxReply || json.Unmarshal(r.body, &completion) != nil || len(completion.Choices) == 0 {
		return nil, errors.New("its server's reply is not a chat completion")
	}
	choice := completion.Choices[0]
	switch {
	case promptWasCut(completion.Usage.PromptTokens, words):
		return nil, fmt.Errorf("its server cut the prompt to %d tokens: %s", completion.Usage.PromptTokens, contextAdvice)
	case choice.Message.Refusal != "", choice.FinishReason == "content_filter":
		return nil, errors.New("it refused to answer")
	case choice.FinishReason == "length":
		return nil, fmt.Errorf("its answer was cut short, at %d tokens or at the end of its context", maxAnswer)
	}
	// Servers that do not enforce the schema pass on a model's thinking and its code fence.
	text := choice.Message.Content
	if _, answer, found := strings.Cut(text, "</think>"); found {
		text = answer
	}
	return []byte(strings.TrimPrefix(strings.Trim(text, "` \r\n"), "json")), nil
}

// promptWasCut reads the only sign that Ollama gives of cutting a prompt: the count of the tokens that it kept.
// That is then fewer than the prompt has words, or its context's size, or half of it, give or take a few. Contexts are powers of two.
func promptWasCut(tokens, words int) bool {
	for size := 1024; size <= tokens+1; size *= 2 {
		if tokens <= size+3 {
			return true
		}
	}
	return tokens > 0 && tokens < words
}
