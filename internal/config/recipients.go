package config

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"sujip/internal/model"
)

// ServiceKind is the protocol of a chat or push service.
type ServiceKind string

// The kinds of service. All but Webhook are the schemes of their URLs.
const (
	Webhook    ServiceKind = "webhook"
	Telegram   ServiceKind = "telegram"
	Ntfy       ServiceKind = "ntfy"
	Teams      ServiceKind = "teams"
	GoogleChat ServiceKind = "googlechat"
	Gotify     ServiceKind = "gotify"
	Pushover   ServiceKind = "pushover"
)

// Service is a recipient that is reached over HTTP.
type Service struct {
	Kind ServiceKind
	// Name tells it from other recipients in the outbox and the log, and gives no secret away.
	Name string
	// Setting is where the config gives it, such as alerts.to[1].
	Setting string
	// Endpoint is the URL to post to.
	Endpoint Secret
	// Target is the chat, topic or user, and Token the key, where the service takes them outside the URL.
	Target, Token Secret
}

// Channels returns the ways in which an alert reaches somebody.
func (a Alerts) Channels() (channels []model.Channel) {
	if a.Webhook != "" {
		channels = append(channels, model.ByWebhook)
	}
	if len(a.Services) > 0 {
		channels = append(channels, model.ByService)
	}
	if len(a.To) > 0 {
		channels = append(channels, model.ByMail)
	}
	return channels
}

const needsMail = "sending mail needs `mail: {url: smtp://..., from: ...}` at the top of the config"

// sortRecipients checks a `to`, and parts its mail addresses from its URLs. It never quotes what may be a URL.
func (l *loader) sortRecipients(to *node, setting string) (addresses []string, services []Service) {
	for i, entry := range to.entries() {
		if entry.broken {
			continue
		}
		if !strings.ContainsAny(entry.text, ":/") {
			l.checkAddresses(entry)
			if l.config.Mail == nil && len(addresses) == 0 {
				l.fail(to, needsMail)
			}
			if !slices.Contains(addresses, entry.text) {
				addresses = append(addresses, entry.text)
			}
			continue
		}
		l.serviceURLs = append(l.serviceURLs, entry)
		if !strings.Contains(withoutVariables(entry.written), pagePlaceholder) {
			l.noteLiteral(entry)
		}
		found, err := parseService(strings.TrimSpace(entry.text))
		if err != nil {
			l.reject(entry, "%v", err)
		}
		for _, s := range found {
			sum := sha256.Sum256([]byte(s.Endpoint + " " + s.Target + " " + s.Token))
			s.Name, s.Setting = fmt.Sprintf("%s-%x", s.Kind, sum[:4]), fmt.Sprintf("%s[%d]", setting, i)
			if !slices.ContainsFunc(services, func(other Service) bool { return other.Name == s.Name }) {
				services = append(services, s)
			}
		}
	}
	return addresses, services
}

// parseService reads a service's URL, in the forms that Shoutrrr made common. A URL may name several chats.
func parseService(text string) ([]Service, error) {
	u, err := url.Parse(text)
	if err != nil || u.Port() != "" && !isPort(u.Port()) {
		return nil, errors.New("is not a valid URL; in a password, write characters such as @ # / ? % in their %XX form")
	}
	s, query := Service{Kind: ServiceKind(u.Scheme)}, u.Query()
	password, _ := u.User.Password()
	folder, last := path.Split(strings.TrimSuffix(u.Path, "/"))
	server := url.URL{Scheme: "https", User: u.User, Host: u.Host, Path: folder}
	if plain := strings.ToLower(query.Get("disabletls")); plain == "yes" || plain == "true" || query.Get("scheme") == "http" {
		server.Scheme = "http"
	}
	var (
		form    string
		options []string
		whole   = u.Hostname() != ""
		targets = []string{""}
	)
	switch s.Kind {
	case "http", "https":
		s.Kind, s.Endpoint, form, query = Webhook, Secret(text), "https://HOST/PATH", nil
	case Teams, GoogleChat:
		form, query = u.Scheme+"://HOST/PATH, which is its webhook's URL with "+u.Scheme+" in place of https", nil
		s.Endpoint, whole = Secret("https"+text[len(u.Scheme):]), whole && last != ""
	case Telegram:
		form, options = "telegram://BOT_ID:TOKEN@telegram?chats=CHAT", []string{"chats", "apiurl"}
		api := strings.TrimSuffix(cmp.Or(query.Get("apiurl"), "https://api.telegram.org"), "/")
		s.Endpoint = Secret(api + "/bot" + url.PathEscape(u.User.Username()+":"+password) + "/sendMessage")
		targets = strings.FieldsFunc(strings.Join(query["chats"], ","), func(r rune) bool { return r == ',' || r == ' ' })
		whole = u.Host == "telegram" && password != "" && len(targets) > 0 && (strings.HasPrefix(api, "https://") || strings.HasPrefix(api, "http://"))
	case Ntfy:
		form, options = "ntfy://HOST/TOPIC", []string{"disabletls", "scheme"}
		s.Endpoint, targets, whole = Secret(server.String()), []string{last}, whole && last != "" && !cutsPassword(u)
	case Gotify:
		form, options = "gotify://HOST/TOKEN", []string{"disabletls"}
		s.Endpoint, s.Token, whole = Secret(server.JoinPath("message").String()), Secret(last), whole && last != "" && !cutsPassword(u)
	case Pushover:
		form = "pushover://:TOKEN@USER_KEY"
		s.Endpoint, s.Token, targets, whole = "https://api.pushover.net/1/messages.json", Secret(password), []string{u.Host}, whole && password != ""
	default:
		return nil, errors.New("must be a mail address, or a URL that starts with https://, http://, telegram://, ntfy://, teams://, " +
			"googlechat://, gotify:// or pushover://; for Slack and Discord, give the webhook's https:// URL")
	}
	if !whole {
		return nil, errors.New("must have the form " + form)
	}
	for name := range query {
		if !slices.Contains(options, name) {
			return nil, fmt.Errorf("has an option that sujip does not know; %s:// takes %s", u.Scheme, cmp.Or(strings.Join(options, " and "), "none"))
		}
	}
	services := make([]Service, len(targets))
	for i, target := range targets {
		s.Target = Secret(target)
		services[i] = s
	}
	return services, nil
}
