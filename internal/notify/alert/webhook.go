package alert

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf16"

	"sujip/internal/config"
	"sujip/internal/model"
)

const (
	// Slack splits a longer text into several messages, and Discord refuses one.
	slackLimit, discordLimit = 4000, 2000
	suppressEmbeds           = 1 << 2 // Discord's flag against previews of links

	webhookTimeout = 15 * time.Second
	// shortWait is the longest Retry-After that is waited out on the spot. Both services ask
	// for a second or two when many sources break at once.
	shortWait = 5 * time.Second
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

// live matches the start of what a chat would act on: a mention, or a link that hides its address.
var live = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(@)(everyone|here|channel|all)\b|(<)([@!#])|(\])(\()`)
})

func newWebhookBody(m message, run *model.Run) webhookBody {
	text := live().ReplaceAllString(m.String(), "${1}${3}${5}\u200b${2}${4}${6}")
	return webhookBody{Run: run, Flags: suppressEmbeds, Content: cut(text, discordLimit),
		Text: cut(strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text), slackLimit)}
}

// cut shortens text to a limit in UTF-16 units, the stricter way to count, and at a line's end where it can.
func cut(text string, limit int) string {
	if len(utf16.Encode([]rune(text))) <= limit {
		return text
	}
	const mark = "\n…"
	end, room := 0, limit-2
	for at, r := range text {
		if end, room = at, room-utf16.RuneLen(r); room < 0 {
			break
		}
	}
	if line := strings.LastIndexByte(text[:end], '\n'); line > end/2 {
		end = line
	}
	return text[:end] + mark
}

func postWebhook(ctx context.Context, cfg *config.Config, m message, run *model.Run) error {
	body, err := json.Marshal(newWebhookBody(m, run))
	if err != nil {
		return err
	}
	roots, err := cfg.Network.TrustedRoots()
	if err != nil {
		return err
	}
	client := &http.Client{Timeout: webhookTimeout,
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true},
		// A redirect may turn the POST into a GET, whose 200 would pass for delivery.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	wait, err := post(ctx, client, cfg.Alerts.Webhook, body)
	if err != nil && wait > 0 && wait <= shortWait {
		select {
		case <-ctx.Done():
		case <-time.After(wait):
			_, err = post(ctx, client, cfg.Alerts.Webhook, body)
		}
	}
	return err
}

// post also returns how long a service that is busy has asked to be left alone.
func post(ctx context.Context, client *http.Client, address config.Secret, body []byte) (time.Duration, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.Reveal(), bytes.NewReader(body))
	if err != nil {
		return 0, errors.New("`alerts.webhook` is not a URL")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "sujip")
	reply, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // the URL is the webhook's password
	}
	if err != nil {
		return 0, fmt.Errorf("reach `alerts.webhook`: %w", err)
	}
	defer reply.Body.Close()
	if reply.StatusCode/100 == 2 {
		return 0, nil
	}
	seconds, _ := strconv.ParseFloat(reply.Header.Get("Retry-After"), 64)
	return time.Duration(min(seconds, 3600) * float64(time.Second)), fmt.Errorf("`alerts.webhook` answered %d: check its URL", reply.StatusCode)
}
