package alert

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/service"
)

const (
	// Slack splits a longer text into several messages, and Discord refuses one.
	slackLimit, discordLimit = 4000, 2000
	// shortLimit is the text that is offered to a webhook which finds the whole too large.
	shortLimit     = 500
	suppressEmbeds = 1 << 2 // Discord's flag against previews of links

	webhookTimeout = 15 * time.Second
	// shortWait is the longest Retry-After that is waited out on the spot. Both services ask
	// for a second or two when many sources break at once.
	shortWait, longestWait = 5 * time.Second, time.Hour
)

// webhookBody suits Slack, Discord and a program of the user's at once: each ignores the others' fields.
type webhookBody struct {
	Text        string `json:"text"`
	Markdown    bool   `json:"mrkdwn"`
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`

	Content         string `json:"content"`
	Flags           int    `json:"flags"`
	AllowedMentions struct {
		Parse [0]string `json:"parse"`
	} `json:"allowed_mentions"`

	Run *model.Run `json:"run"`
}

func newWebhookBody(m message) webhookBody {
	text := inert(m.String())
	return webhookBody{Run: m.run, Flags: suppressEmbeds, Content: cut(text, discordLimit),
		Text: cut(strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text), slackLimit)}
}

// shortened returns the body with the start of its text, and its run without the lists.
func (b webhookBody) shortened() webhookBody {
	b.Text, b.Content = cut(b.Text, shortLimit), cut(b.Content, shortLimit)
	if b.Run != nil {
		b.Run = new(*b.Run)
		b.Run.URLs, b.Run.Problems = []model.URLRun{}, []model.Problem{}
	}
	return b
}

// postMessage sends a message to a webhook, or to a chat or push service.
func postMessage(ctx context.Context, cfg *config.Config, to config.Service, m message) *failure {
	client, err := service.HTTP(&cfg.Network)
	if err != nil {
		return &failure{error: err}
	}
	defer client.CloseIdleConnections()
	client.Timeout = webhookTimeout
	return postWith(ctx, client, to, m)
}

func postWith(ctx context.Context, client *http.Client, to config.Service, m message) *failure {
	body, header := serviceBody(to, m)
	failed := post(ctx, client, to, body, header)
	if failed != nil && failed.wait > 0 && failed.wait <= shortWait {
		select {
		case <-ctx.Done():
		case <-time.After(failed.wait):
			failed = post(ctx, client, to, body, header)
		}
	}
	if whole, ok := body.(webhookBody); ok && failed != nil && failed.kind == unacceptable {
		failed = post(ctx, client, to, whole.shortened(), header)
	}
	return failed
}

func post(ctx context.Context, client *http.Client, to config.Service, body any, header http.Header) *failure {
	text, err := json.Marshal(body)
	if err != nil {
		return &failure{error: err, kind: unacceptable}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.Endpoint.Reveal(), bytes.NewReader(text))
	if err != nil {
		return &failure{error: fmt.Errorf("`%s` is not a URL", to.Setting)}
	}
	maps.Copy(request.Header, header)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "sujip")
	reply, err := client.Do(request)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // the URL is the webhook's password
	}
	if err != nil {
		return &failure{error: fmt.Errorf("reach `%s`: %w", to.Setting, err)}
	}
	defer reply.Body.Close()
	return judge(to, reply)
}

func judge(to config.Service, reply *http.Response) *failure {
	var kind failureKind
	var advice string
	switch status := reply.StatusCode; {
	case status/100 == 2:
		return nil
	case status/100 == 3:
		advice = "give the URL that it redirects to"
	case status == http.StatusTooManyRequests:
		kind, advice = temporary, "it limits how many messages it takes, and no setting is wrong"
	case status == http.StatusRequestTimeout || status/100 == 5:
		kind, advice = temporary, "the service is in trouble"
	case status == http.StatusRequestEntityTooLarge:
		kind, advice = unacceptable, "raise its limit on the size of a request"
	case to.Kind != config.Webhook: // Telegram and Pushover answer 400 to a wrong chat or key
		kind, advice = refused, "check the token, and the chat, topic or user, in its URL"
	case status == http.StatusBadRequest || status == http.StatusUnprocessableEntity:
		kind, advice = unacceptable, "check that it takes JSON with `text` or `content`"
	default:
		kind, advice = refused, "check its URL"
	}
	return &failure{fmt.Errorf("`%s` answered %d: %s", to.Setting, reply.StatusCode, advice), kind, retryAfter(reply.Header.Get("Retry-After"))}
}

// retryAfter reads a date or seconds, which Discord gives with a fraction.
func retryAfter(text string) time.Duration {
	if at, err := http.ParseTime(text); err == nil {
		return min(time.Until(at), longestWait)
	}
	seconds, _ := strconv.ParseFloat(text, 64)
	return time.Duration(min(seconds, longestWait.Seconds()) * float64(time.Second))
}
