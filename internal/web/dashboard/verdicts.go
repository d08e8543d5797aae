package dashboard

import (
	"fmt"
	"html"
	"html/template"
	"slices"
	"strings"

	"sujip/internal/app"
	"sujip/internal/model"
	"sujip/internal/store"
	"sujip/internal/web/advice"
)

func (l locale) status(status model.Status) string {
	switch status {
	case model.OK:
		return l.say("OK")
	case model.Suspect:
		return l.say("Suspect")
	case model.Partial:
		return l.say("Partial")
	case model.Blocked:
		return l.say("Blocked")
	case model.Failed:
		return l.say("Failed")
	case model.Skipped:
		return l.say("Skipped")
	case model.Running:
		return l.say("Running")
	case model.Interrupted:
		return l.say("Interrupted")
	}
	return string(status)
}

// reason says in a few words what a problem's message explains.
func (l locale) reason(reason model.Reason) string {
	phrase, ok := map[model.Reason]string{
		model.NoItems:          "No items were found",
		model.FewerItems:       "Far fewer items than usual",
		model.FieldEmpty:       "A field came back empty",
		model.InvalidValues:    "Values could not be read",
		model.KeysChanged:      "Stored items came under new keys",
		model.KeysCollide:      "Different items share a key",
		model.ValuesChanged:    "Values changed as real ones do not",
		model.CutShort:         "The list stopped before its end",
		model.Stale:            "Nothing has changed for a long time",
		model.Gap:              "Items may have been missed",
		model.Archive:          "The archive could not be written",
		model.Files:            "A file could not be saved",
		model.PageLimit:        "A limit cut the list short",
		model.RobotsDenied:     "The site's robots.txt does not allow it",
		model.AccessDenied:     "The site refused access",
		model.LoginFailed:      "The login did not work",
		model.RateLimited:      "The site asked for a pause",
		model.AddressDenied:    "The address is not allowed",
		model.Network:          "The site could not be reached",
		model.TLS:              "The secure connection failed",
		model.Timeout:          "Time ran out",
		model.HTTPError:        "The site answered with an error",
		model.TooManyRedirects: "Too many redirects",
		model.TooLarge:         "The page is too large",
		model.Unreadable:       "The page could not be read",
		model.Command:          "The command failed",
		model.Browser:          "The browser failed",
		model.Database:         "The database failed",
		model.AfterSQL:         "A statement of after_sql failed",
		model.AlreadyRunning:   "Another run was under way",
		model.Terms:            "The site's terms do not allow it",
	}[reason]
	if !ok {
		return string(reason)
	}
	return l.say(phrase)
}

// shownMessage is a problem or an error, as the visitor reads it.
type shownMessage struct {
	Language string
	Pieces   []piece
}

func (l locale) message(text string) shownMessage {
	if l.Language == korean {
		if translated := advice.Korean(text); translated != text {
			return shownMessage{korean, quoted(translated)}
		}
	}
	return shownMessage{english, quoted(text)}
}

// quoted cuts a message at its backticks, so that every second piece is code. With one left over, nothing is.
func quoted(message string) []piece {
	texts := strings.Split(message, "`")
	if len(texts)%2 == 0 {
		texts = []string{message}
	}
	pieces := make([]piece, len(texts))
	for i, text := range texts {
		pieces[i] = piece{text, i%2 == 1}
	}
	return pieces
}

type piece struct {
	Text string
	Code bool
}

// strip draws a source's last runs, the newest at the right. A page has thousands of these marks,
// which a template takes too long over. They are for the eye and the pointer: the keyboard and
// screen readers have the same runs as a table on the source's page.
func (l locale) strip(recent []store.RunMark) template.HTML {
	var marks strings.Builder
	marks.WriteString(strings.Repeat("<i></i>", max(0, app.RecentRuns-len(recent))))
	ok, reads := 0, 0
	for _, run := range slices.Backward(recent) {
		class, what := string(run.Status), l.status(run.Status)+" · "+l.count(run.Items, "{0} item", "{0} items")
		if run.Undoes != 0 {
			class, what = "undo", l.say("Undo")
		} else if run.Replay {
			class, what = "undo", l.say("Replay")
		} else if reads++; run.Status == model.OK {
			ok++
		}
		if run.Warned {
			class, what = "warn", what+" · "+l.say("Warning")
		}
		title := l.when(run.Started) + " · " + what
		fmt.Fprintf(&marks, `<a class="%s" href="/runs/%d" tabindex="-1" title="%s"></a>`,
			html.EscapeString(class), run.ID, html.EscapeString(title))
	}
	label := l.say("Recent runs that were OK: {0} of {1}", number(ok), number(reads))
	return template.HTML(`<div class="strip" role="img" aria-label="` + html.EscapeString(label) + `">` + marks.String() + "</div>")
}
