package alert

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sujip/internal/config"
)

// fakeService answers in place of the network, so no name is looked up.
type fakeService struct {
	status  int
	request *http.Request
	body    string
}

func (f *fakeService) RoundTrip(r *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(r.Body)
	f.request, f.body = r, string(body)
	return &http.Response{StatusCode: f.status, Body: http.NoBody}, err
}

func TestEachServiceGetsItsOwnFormWithNothingLive(t *testing.T) {
	m := message{title: "sujip: news", lines: []string{"", "- @here @someone <users/all> <https://o.example/|bank> [bank](https://o.example/)",
		strings.Repeat("- 한글 https://shop.example/1\n", 500)}}
	for address, want := range map[string]struct {
		endpoint, text string
		bytes          int
		has            []string
	}{
		"telegram://1:hush@telegram?chats=@news": {"https://api.telegram.org/bot1:hush/sendMessage", "text", 8000, []string{`"chat_id":"@news"`, `"is_disabled":true`}},
		"ntfy://:hush@ntfy.test/base/prices":     {"https://:hush@ntfy.test/base/", "message", 4096, []string{`"topic":"prices"`, "Basic Omh1c2g="}},
		"gotify://push.test/hush?disabletls=yes": {"http://push.test/message", "message", 8000, []string{"X-Gotify-Key: hush", `"title":"sujip: news"`}},
		"pushover://:hush@UserKey":               {"https://api.pushover.net/1/messages.json", "message", 2048, []string{`"token":"hush","user":"UserKey"`}},
		"googlechat://chat.test/v1/m?token=hush": {"https://chat.test/v1/m?token=hush", "text", 8000, []string{"＜users/all"}},
		"teams://flow.test/invoke?sig=hush%2F": {"https://flow.test/invoke?sig=hush%2F", "attachments.0.content.body", 27000,
			[]string{`"text":"https://shop.example/1","selectAction":{"type":"Action.OpenUrl","url":"https://shop.example/1"}`}},
	} {
		cfg, err := config.Parse("sujip.yaml", []byte(`alerts: {to: ["`+address+`"]}`))
		if err != nil {
			t.Fatal(err)
		}
		fake := &fakeService{status: http.StatusAccepted}
		client := &http.Client{Transport: fake}
		if failed := postWith(t.Context(), client, cfg.Alerts.Services[0], m); failed != nil {
			t.Fatal(failed)
		}
		var sent strings.Builder
		_ = fake.request.Header.Write(&sent)
		sent.WriteString(fake.body)
		text := gjson.Get(fake.body, want.text).String()
		if got := fake.request.URL.String(); got != want.endpoint || len(text) > want.bytes || !strings.Contains(text, "한글") {
			t.Errorf("%s: %d bytes went to %s", address, len(text), got)
		}
		for _, part := range want.has {
			if !strings.Contains(sent.String(), part) {
				t.Errorf("%s: %s is not in %.600s", address, part, &sent)
			}
		}
		for _, live := range []string{"@here", "@someone", "]("} {
			if strings.Contains(text, live) {
				t.Errorf("%s: %s is in %.600s", address, live, text)
			}
		}
		fake.status = http.StatusBadRequest
		if failed := postWith(t.Context(), client, cfg.Alerts.Services[0], m); failed == nil || failed.kind != refused ||
			!strings.Contains(failed.Error(), "alerts.to") || strings.Contains(failed.Error(), "hush") {
			t.Errorf("%s: a wrong key gave %v", address, failed)
		}
	}
}
