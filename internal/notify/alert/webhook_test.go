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
	"sujip/internal/model"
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
		if err := Send(t.Context(), cfg, model.ByWebhook, "title", ""); (err == nil) != delivered {
			t.Errorf("Retry-After %s: %v", wait, err)
		}
	}
}

func TestLinksStayWholeAndNoneIsForged(t *testing.T) {
	for text, want := range map[string]string{
		"https://v.example/@channel/post?to=@here&a[]=1": "https://v.example/@channel/post?to=@here&a[]=1",
		"[Sign in](https://o.example/@all) @all":         "[Sign in]|(https://o.example/@all) @|all",
		"https://v.example/[Sign](https://o.example/)":   "https://v.example/[Sign]%28https://o.example/)",
		"https://v.example/),@here http://@here":         "https://v.example/),%40here http://@|here",
		"[Sign in]: https://o.example/":                  "[Sign in]|: https://o.example/",
		"<@here> @김철수 x@everyone ops@example.org":        "<|@|here> @|김철수 x@|everyone ops@example.org",
	} {
		if got := strings.ReplaceAll(inert(text), "\u200b", "|"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	long := "https://v.example/" + strings.Repeat("a", 200)
	for _, c := range [][2]string{{excerpt(long), long}, {excerpt("see " + long), "see …"}, {cut("see "+long, 100), "see \n…"}, {excerpt("so…"), "so…"}} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func FuzzInert(f *testing.F) {
	f.Add("<<@@here]](( https://a.example/](x)]@here]:")
	f.Fuzz(func(t *testing.T, text string) {
		got := inert(text)
		if outside := link().ReplaceAllString(got, " "); strings.Contains(got, "](") || markup().MatchString(outside) {
			t.Errorf("%q became %q", text, got)
		}
	})
}
