package config

import (
	"net"
	"net/mail"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/net/idna"
)

// checkSettings checks and completes everything but the sources.
func (l *loader) checkSettings(root *node) {
	c := l.config
	l.secrets.ofSettings(root)
	l.config.TimezoneGiven = root.get("timezone") != nil
	if c.Contact = strings.TrimSpace(c.Contact); c.Contact == "" {
		l.warn(root, "no `contact`: add an address or URL at which a site can reach you")
	} else if strings.ContainsFunc(c.Contact, unicode.IsControl) {
		l.fail(root.at("contact"), "must be one line, because it goes into the User-Agent")
	}
	if c.Agent == "" || strings.ContainsFunc(c.Agent, func(r rune) bool { return r > unicode.MaxASCII || !isNameRune(r) }) {
		l.fail(root.at("agent"), "a product token is one word of ASCII letters, digits, - and _, such as acme-bot")
	}
	l.checkDatabase(root.at("database"))
	l.checkNetwork(root.at("network"))
	if c.Redis != "" {
		l.checkURL(root.get("redis"), "redis", "rediss", "unix")
	}

	c.Postings.Profile, c.Postings.Prompts = c.resolve(c.Postings.Profile), c.resolve(c.Postings.Prompts)
	l.checkURL(root.get("postings").get("model").get("url"), "http", "https")
	if _, port, err := net.SplitHostPort(c.Server.Listen); err != nil || !isPort(port) {
		l.fail(root.at("server", "listen"), "must be a host and a port, such as 127.0.0.1:8080")
	}

	l.checkURL(root.get("mail").get("url"), "smtp", "smtps")
	l.checkAddresses(root.get("mail").get("from"))
	c.Alerts.To, c.Alerts.Services = l.sortRecipients(root.get("alerts").get("to"), "alerts.to")
	if c.Alerts.Heartbeat != "" {
		l.checkURL(root.get("alerts").get("heartbeat"), "http", "https")
	}
	if c.Alerts.Webhook != "" {
		l.checkURL(root.get("alerts").get("webhook"), "http", "https")
	}
	l.checkReports(root)
	l.checkDownloads(root.get("files"))
	l.checkWARC(root.get("warc"))
	if c.Archive != nil {
		if strings.Contains(c.Archive.URL, "://") {
			l.checkURL(root.get("archive").get("url"), "s3")
		} else {
			c.Archive.URL = c.resolve(c.Archive.URL)
		}
	}
}

// resolve makes a path absolute, from the config's folder.
func (c *Config) resolve(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.Dir, path)
}

func (l *loader) checkDatabase(n *node) {
	switch text := l.config.Database.Reveal(); {
	case strings.Contains(text, "://"):
		l.checkURL(n, "postgres", "postgresql", "mysql", "mariadb", "sqlserver")
	case text == "" || text == ":memory:" || strings.Contains(text, "@tcp(") || strings.Contains(strings.ToLower(text), "password="):
		// Taken for a file's name, a driver's connection string would quietly make a SQLite database.
		l.fail(n, "must be the path of a SQLite file, or a postgres://, mysql:// or sqlserver:// URL")
	default:
		l.config.Database = Secret(l.config.resolve(text))
	}
}

func (l *loader) checkNetwork(n *node) {
	network := &l.config.Network
	if network.CAFile = l.config.resolve(network.CAFile); network.CAFile != "" {
		if _, err := os.Stat(network.CAFile); err != nil {
			l.fail(n.at("ca_file"), "%v", err)
		}
	}
	if memory := n.get("memory"); memory != nil && network.Memory < network.MaxBody {
		l.fail(memory, "is less than `max_body`, so the largest body would not fit: raise it, or lower `max_body`")
	}
	l.checkProxy(n)
	written := network.Hosts
	if len(written) == 0 {
		return
	}
	network.Hosts = map[string]Host{}
	for _, entry := range n.get("hosts").children {
		name, ok := hostName(entry.key)
		if _, twice := network.Hosts[name]; !ok || twice {
			l.fail(entry, "must be a host name such as example.org, given once, with no scheme, port or *")
		}
		host := written[entry.key]
		if entry.get("delay") == nil {
			host.Delay = network.Delay
		}
		if entry.get("per_host") == nil {
			host.PerHost = network.PerHost
		}
		network.Hosts[name] = host
	}
}

func hostName(text string) (string, bool) {
	if address, err := netip.ParseAddr(strings.Trim(text, "[]")); err == nil {
		return address.String(), true
	}
	name, err := idna.ToASCII(strings.ToLower(strings.TrimSuffix(text, ".")))
	return name, err == nil && name != "" && !strings.ContainsAny(name, ":/* ")
}

func isPort(text string) bool {
	_, err := strconv.ParseUint(text, 10, 16)
	return err == nil
}

// checkURL never quotes the URL, which may hold a password.
func (l *loader) checkURL(n *node, schemes ...string) {
	if n == nil {
		return
	}
	scheme, _, found := strings.Cut(strings.TrimSpace(n.text), "://")
	if scheme = strings.ToLower(scheme); !found || !slices.Contains(schemes, scheme) {
		l.reject(n, "must be a URL that starts with %s://", strings.Join(schemes, ":// or "))
		return
	}
	parsed, err := url.Parse(withOnes(strings.TrimSpace(n.text)))
	switch {
	case err != nil || !strings.HasPrefix(scheme, "http") && scheme != "unix" && scheme != "s3" && cutsPassword(parsed):
		l.reject(n, "is not a valid URL; in a password, write characters such as @ # / ? %% in their %%XX form")
	case parsed.Hostname() == "" && scheme != "unix" && !strings.HasPrefix(scheme, "postgres"): // these may name a socket
		l.reject(n, "the URL has no host")
	case parsed.Port() != "" && !isPort(parsed.Port()):
		l.reject(n, "the URL's port is over 65535")
	}
}

// cutsPassword reports whether a / ? or # in a password has ended the host early. Such a URL parses,
// but a piece of the password would be looked up as the host, and quoted in the error.
func cutsPassword(server *url.URL) bool {
	firstOption, _, _ := strings.Cut(server.RawQuery, "=")
	return strings.Contains(server.EscapedPath()+firstOption+server.Fragment, "@")
}

func (l *loader) checkAddresses(n *node) {
	for _, entry := range n.entries() {
		if strings.Contains(entry.text, "://") {
			l.fail(entry, "must be a mail address: only alerts and watches also take URLs")
		} else if _, err := mail.ParseAddress(entry.text); err != nil {
			l.fail(entry, "%s is not one mail address such as ops@example.org", entry.shown())
		}
	}
}

func (l *loader) checkRecipients(to, root *node) {
	l.checkAddresses(to)
	if len(to.entries()) > 0 && root.get("mail") == nil {
		l.fail(to, needsMail)
	}
}

func (l *loader) checkReports(root *node) {
	lines := map[string]int{}
	for i, report := range l.config.Reports {
		n := root.get("reports").entries()[i]
		l.checkName(n.get("name"))
		if line, twice := lines[report.Name]; twice && report.Name != "" {
			l.fail(n.at("name"), "the report on line %d has this name too", line)
		}
		lines[report.Name] = n.line
		if isAuto(report.Schedule) {
			l.fail(n.at("schedule"), "`@auto` is for sources: give a report `@every` or cron")
		} else {
			l.checkSchedule(n.get("schedule"))
		}
		l.checkRecipients(n.get("to"), root)
		if report.Schedule != "" && len(report.To) == 0 {
			l.warn(n.at("schedule"), "the report has no `to`, so it goes to nobody")
		}
	}
}

func (l *loader) checkSchedule(n *node) {
	if n == nil || n.text == "" {
		return
	}
	if _, err := ParseSchedule(n.text, time.UTC); err != nil {
		l.fail(n, "%s: %v", n.shown(), err)
	}
}
