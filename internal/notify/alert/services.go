package alert

import (
	"net/http"
	"strings"

	"sujip/internal/config"
)

// The longest texts, in UTF-16 units. ntfy counts 4,096 bytes, and Teams 28 KB for the whole card.
const chatLimit, teamsLimit, ntfyLimit, pushoverLimit, titleLimit = 4000, 3000, 1300, 1024, 250

// serviceBody returns the JSON body and the headers that a service takes. Each is asked for plain text, where it has such a
// thing, and still gets inert text, since its apps find mentions in that too.
func serviceBody(s config.Service, m message) (body any, header http.Header) {
	whole, title := inert(m.String()), cut(inert(m.title), titleLimit)
	rest := strings.TrimSpace(inert(strings.Join(m.lines, "\n")))
	if rest == "" {
		rest = title
	}
	switch s.Kind {
	case config.Telegram:
		body := telegramBody{Chat: s.Target.Reveal(), Text: cut(whole, chatLimit)}
		body.Preview.Disabled = true
		return body, nil
	case config.Ntfy:
		return pushBody{Topic: s.Target.Reveal(), Title: title, Message: cut(rest, ntfyLimit)}, nil
	case config.Gotify:
		// Below priority 4, its app makes no sound.
		return pushBody{Title: title, Message: cut(rest, chatLimit), Priority: 5}, http.Header{"X-Gotify-Key": {s.Token.Reveal()}}
	case config.Pushover:
		return pushBody{Token: s.Token.Reveal(), User: s.Target.Reveal(), Title: title, Message: cut(rest, pushoverLimit)}, nil
	case config.GoogleChat:
		// It has no escape for its <users/all> and <URL|words>, so the bracket becomes its full-width twin.
		return map[string]string{"text": cut(strings.ReplaceAll(whole, "<", "＜"), chatLimit)}, nil
	case config.Teams:
		return newTeamsBody(cut(whole, teamsLimit)), nil
	default:
		return newWebhookBody(m), nil
	}
}

type telegramBody struct {
	Chat    string `json:"chat_id"`
	Text    string `json:"text"`
	Preview struct {
		Disabled bool `json:"is_disabled"`
	} `json:"link_preview_options"`
}

// pushBody has the fields of ntfy, Gotify and Pushover.
type pushBody struct {
	Topic    string `json:"topic,omitempty"`
	Token    string `json:"token,omitempty"`
	User     string `json:"user,omitempty"`
	Title    string `json:"title"`
	Message  string `json:"message"`
	Priority int    `json:"priority,omitempty"`
}

type teamsBody struct {
	Type        string            `json:"type"`
	Attachments []teamsAttachment `json:"attachments"`
}

type teamsAttachment struct {
	ContentType string      `json:"contentType"`
	Content     cardElement `json:"content"`
}

// cardElement is an Adaptive Card, or any part of one.
type cardElement struct {
	Type    string        `json:"type"`
	Version string        `json:"version,omitempty"`
	Body    []cardElement `json:"body,omitempty"`
	Inlines []cardElement `json:"inlines,omitempty"`
	Text    string        `json:"text,omitempty"`
	Action  *cardElement  `json:"selectAction,omitempty"`
	URL     string        `json:"url,omitempty"`
}

// newTeamsBody uses TextRun, because a TextBlock is read as Markdown. A link opens the address that it shows.
func newTeamsBody(text string) teamsBody {
	card := cardElement{Type: "AdaptiveCard", Version: "1.2"}
	for _, line := range strings.FieldsFunc(text, func(r rune) bool { return r == '\n' }) {
		block, end := cardElement{Type: "RichTextBlock"}, 0
		add := func(text string, action *cardElement) {
			if text != "" {
				block.Inlines = append(block.Inlines, cardElement{Type: "TextRun", Text: text, Action: action})
			}
		}
		for _, at := range link().FindAllStringIndex(line, -1) {
			add(line[end:at[0]], nil)
			add(line[at[0]:at[1]], &cardElement{Type: "Action.OpenUrl", URL: line[at[0]:at[1]]})
			end = at[1]
		}
		add(line[end:], nil)
		card.Body = append(card.Body, block)
	}
	return teamsBody{"message", []teamsAttachment{{"application/vnd.microsoft.card.adaptive", card}}}
}
