package alert

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"pgregory.net/rapid"

	"sujip/internal/config"
	"sujip/internal/testkit"
)

func TestCollectedTextMentionsNobody(t *testing.T) {
	body := newWebhookBody(message{title: "@everyone @HERE <!channel> <@U123> [bank](http://x.example) R&D, url: a@href"})
	for _, live := range []string{"@everyone", "@HERE", "<!", "<@", "]("} {
		if strings.Contains(body.Text+body.Content, live) {
			t.Errorf("%q is in %+v", live, body)
		}
	}
	text, _ := json.Marshal(body)
	if !strings.HasSuffix(body.Text, "R&amp;D, url: a@href") || !strings.Contains(string(text), `"allowed_mentions":{"parse":[]}`) {
		t.Errorf("got %s", text)
	}
}

func TestAMessageFitsEachService(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line := rapid.StringOfN(rapid.RuneFrom([]rune("a한😀<\n")), 1, 40, -1).Draw(t, "line")
		body := newWebhookBody(message{title: "title", lines: []string{strings.Repeat(line, rapid.IntRange(1, 3000).Draw(t, "times"))}})
		for limit, text := range map[int]string{slackLimit: body.Text, discordLimit: body.Content} {
			if len(utf16.Encode([]rune(text))) > limit || !utf8.ValidString(text) || !strings.HasPrefix(text, "title\n") {
				t.Fatalf("over %d, or damaged: %q", limit, text)
			}
		}
	})
}

func TestAShortRetryAfterIsWaitedOut(t *testing.T) {
	for wait, delivered := range map[string]bool{"0.01": true, "60": false} {
		var calls atomic.Int32
		site := testkit.NewSite(t).Handle("/", func(w http.ResponseWriter, _ *http.Request) {
			if calls.Add(1) == 1 {
				w.Header().Set("Retry-After", wait)
				w.WriteHeader(http.StatusTooManyRequests)
			}
		})
		cfg := &config.Config{Alerts: config.Alerts{Webhook: config.Secret(site.URL + "/")}}
		if err := postWebhook(t.Context(), cfg, message{title: "title"}); (err == nil) != delivered {
			t.Errorf("Retry-After %s: %v", wait, err)
		}
	}
}
