package dashboard

import (
	"embed"
	"encoding/json"
	"io/fs"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/language"
)

const (
	english, korean = "en", "ko"

	languageParameter = "lang"
	languageCookie    = "sujip_language"
	languageLife      = 365 * 24 * time.Hour
)

//go:embed korean/*.json
var koreanFiles embed.FS

// koreanPhrases is the translation of each English phrase, layouts of dates among them.
// The files are part of the program, so an error in one is a bug.
var koreanPhrases = sync.OnceValue(func() (phrases map[string]string) {
	names, _ := fs.Glob(koreanFiles, "korean/*.json")
	for _, name := range names {
		data, _ := koreanFiles.ReadFile(name)
		if err := json.Unmarshal(data, &phrases); err != nil {
			panic(err)
		}
	}
	return phrases
})

// languageOf goes by the visitor's choice, which it remembers, and else by the browser's languages.
func languageOf(w http.ResponseWriter, r *http.Request) string {
	known := func(name string) bool { return name == english || name == korean }
	if chosen := r.URL.Query().Get(languageParameter); known(chosen) {
		http.SetCookie(w, &http.Cookie{
			Name: languageCookie, Value: chosen, Path: "/", MaxAge: int(languageLife.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		})
		return chosen
	}
	if cookie, err := r.Cookie(languageCookie); err == nil && known(cookie.Value) {
		return cookie.Value
	}
	wanted, _, _ := language.ParseAcceptLanguage(r.Header.Get("Accept-Language")) // none, if it cannot be read
	for _, tag := range wanted {
		if base, _, _ := tag.Raw(); known(base.String()) {
			return base.String()
		}
	}
	return english
}

// locale is how words and times are written for a visitor.
type locale struct {
	Language string
	zone     *time.Location
}

func (l locale) other() string {
	if l.Language == korean {
		return english
	}
	return korean
}

// say translates a phrase, and puts the values in place of its {0}, {1} and so on.
func (l locale) say(phrase string, values ...string) string {
	if l.Language == korean {
		if translated, ok := koreanPhrases()[phrase]; ok {
			phrase = translated
		}
	}
	for i, value := range values {
		phrase = strings.Replace(phrase, "{"+strconv.Itoa(i)+"}", value, 1)
	}
	return phrase
}

// count says a phrase about a number. Korean has no plural, so only the second form has a translation.
func (l locale) count(n int, one, many string) string {
	if n == 1 && l.Language == english {
		many = one
	}
	return l.say(many, number(n))
}

func (l locale) clock(at time.Time) string { return at.In(l.zone).Format(time.DateTime) }

// when is a moment in short. It has a year only if that is not the present one.
func (l locale) when(at time.Time) string {
	if at = at.In(l.zone); at.Year() != time.Now().In(l.zone).Year() {
		return at.Format(l.say("Jan 2, 2006, 15:04"))
	}
	return at.Format(l.say("Jan 2, 15:04"))
}

// relative says how long ago a moment was, or how long it is until then.
func (l locale) relative(at time.Time) string {
	distance := time.Until(at)
	var span string
	switch length := distance.Abs().Round(time.Minute); {
	case length == 0 && distance > 0:
		return l.say("In a moment")
	case length == 0:
		return l.say("Just now")
	case length < time.Hour:
		span = l.count(int(length.Minutes()), "{0} minute", "{0} minutes")
	case length < 36*time.Hour:
		span = l.count(int(length.Round(time.Hour).Hours()), "{0} hour", "{0} hours")
	default:
		span = l.say("{0} days", number(int(length.Round(24*time.Hour).Hours()/24)))
	}
	if distance > 0 {
		return l.say("In {0}", span)
	}
	return l.say("{0} ago", span)
}

func (l locale) took(ms int64) string {
	switch length := time.Duration(ms) * time.Millisecond; {
	case length < time.Second:
		return strconv.FormatInt(ms, 10) + " ms"
	case length < time.Minute:
		return l.say("{0} s", strconv.FormatFloat(length.Seconds(), 'f', 1, 64))
	default:
		return l.say("{0} min {1} s", number(int(length.Minutes())), strconv.Itoa(int(length.Seconds())%60))
	}
}
