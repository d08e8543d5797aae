// Package config turns YAML into validated, read-only settings and sources.
//
// The struct tags drive both the loader and the JSON Schema: `yaml` is the key, `default` its value
// when left out, `need` marks a key that must be given, `min` and `enum` bound it, and `doc` describes it.
package config

import (
	"log/slog"
	"net/netip"
	"reflect"
	"time"
)

// Config is a loaded config. Defaults are filled in, and paths are absolute.
type Config struct {
	Contact  string         `yaml:"contact" doc:"An address or URL at which a site can reach you. It goes into the User-Agent."`
	Agent    string         `yaml:"agent" default:"sujip" doc:"The product token in the User-Agent, and the name looked up in robots.txt."`
	Timezone *time.Location `yaml:"timezone" default:"UTC" doc:"The IANA zone of schedules. If you write it, it is also the zone of times that state none."`
	Database Secret         `yaml:"database" default:"sujip.db" doc:"A SQLite file, or a postgres://, mysql:// or sqlserver:// URL."`
	Include  []string       `yaml:"include" doc:"Files or globs. Each file holds one source, or a list of them."`
	Network  Network        `yaml:"network" doc:"Addresses, pace, retries and limits of every request."`
	// Sources includes those of included files.
	Sources   []*Source  `yaml:"sources" doc:"What to collect."`
	Retention Retention  `yaml:"retention" doc:"How long bookkeeping is kept."`
	Postings  Postings   `yaml:"postings" doc:"How job postings are read."`
	Server    Server     `yaml:"server" doc:"Where the dashboard and API listen."`
	Mail      *Mail      `yaml:"mail" doc:"The SMTP server for reports and alerts."`
	Alerts    Alerts     `yaml:"alerts" doc:"Who is told when a source breaks or recovers."`
	Reports   []*Report  `yaml:"reports" doc:"Mails of health and query results."`
	Redis     Secret     `yaml:"redis" doc:"A redis:// or rediss:// URL, for work on several machines."`
	Archive   *Archive   `yaml:"archive" doc:"Where the items of each run are also written as files."`
	Downloads *Downloads `yaml:"files" doc:"Where fields of type file are saved."`
	WARC      *WARC      `yaml:"warc" doc:"Where the pages that are read are kept, for replay."`

	Path     string   `yaml:"-"` // the main file; empty when there is none
	Dir      string   `yaml:"-"` // what paths are relative to
	Files    []string `yaml:"-"` // the main file and those that it includes
	Warnings []string `yaml:"-"`
	// Variables is the names of the environment variables that the files use, sorted.
	Variables []string `yaml:"-"`
	// LiteralSecrets says where the files hold a secret itself, and not a variable for it, as "file:line: key".
	LiteralSecrets []string `yaml:"-"`
	// Loaded is when Load began to read the files.
	Loaded time.Time `yaml:"-"`

	// TimezoneGiven says that `timezone` is written.
	TimezoneGiven bool `yaml:"-"`
	// DefaultFormat is the format of a source that states none.
	DefaultFormat Format `yaml:"-"`

	byName      map[string]*Source
	masks       masks
	credentials map[string]Credentials // by source
}

// Source returns the source of that name, or nil.
func (c *Config) Source(name string) *Source { return c.byName[name] }

// Secret is text that cannot print itself.
type Secret string

const hidden = "[hidden]"

// Reveal returns the text, for the one call that needs it.
func (s Secret) Reveal() string { return string(s) }

func (Secret) String() string { return hidden }

// GoString keeps the text out of %#v.
func (Secret) GoString() string { return hidden }

// LogValue keeps the text out of logs.
func (Secret) LogValue() slog.Value { return slog.StringValue(hidden) }

// MarshalText keeps the text out of JSON.
func (Secret) MarshalText() ([]byte, error) { return []byte(hidden), nil }

// Network is the gate's settings.
type Network struct {
	Allow          []netip.Prefix `yaml:"allow" doc:"Private CIDRs or addresses that may be fetched."`
	Delay          Delay          `yaml:"delay" default:"2s..4s" doc:"The pause between two pages of one host: a duration, or a range to draw from."`
	PerHost        int            `yaml:"per_host" default:"1" min:"1" doc:"Requests in flight to one host name."`
	Concurrency    int            `yaml:"concurrency" default:"256" min:"1" doc:"Requests in flight in all."`
	ConnectTimeout time.Duration  `yaml:"connect_timeout" default:"5s" min:"1" doc:"The longest wait for a connection."`
	ReadTimeout    time.Duration  `yaml:"read_timeout" default:"10s" min:"1" doc:"The longest silence within a response."`
	PageTimeout    time.Duration  `yaml:"page_timeout" default:"45s" min:"1" doc:"The longest time for one whole response."`
	MaxBody        Size           `yaml:"max_body" default:"10MB" doc:"The largest body, after decompression."`
	Memory         Size           `yaml:"memory" default:"512MB" doc:"What all bodies in flight and waiting may take together. Past it, reading waits."`
	Retries        int            `yaml:"retries" default:"3" min:"0" doc:"Further tries of a request that failed for a passing reason."`
	Backoff        time.Duration  `yaml:"backoff" default:"1s" doc:"The pause before the first retry. It doubles each time."`
	MaxWait        time.Duration  `yaml:"max_wait" default:"5m" doc:"A longer Retry-After or Crawl-delay ends the run for that host."`
	Cooldown       time.Duration  `yaml:"cooldown" default:"1h" doc:"The pause for a host that still answers 429 or 503 after the retries."`
	CAFile         string         `yaml:"ca_file" doc:"A PEM file of further trusted certificate authorities."`
	Proxy          Secret         `yaml:"proxy" doc:"One http://, https:// or socks5:// proxy for all that the gate fetches. It is asked for the addresses that sujip has judged."`
	ProxyResolves  bool           `yaml:"proxy_resolves" doc:"Ask the proxy for names, where only it can resolve them. It must then keep private addresses out itself."`
	// Hosts is keyed by lower-case ASCII host name, with no port.
	Hosts map[string]Host `yaml:"hosts" doc:"The pace and TLS of single host names."`
}

// DefaultNetwork returns the settings of a config that has no `network`.
func DefaultNetwork() Network {
	var network Network
	new(loader).setDefaults(reflect.ValueOf(&network).Elem())
	return network
}

// Host is the pace of one host name. What its entry leaves out is filled in from Network.
type Host struct {
	Delay     Delay `yaml:"delay" doc:"The pause between two pages of this host."`
	PerHost   int   `yaml:"per_host" min:"1" doc:"Requests in flight to this host."`
	LegacyTLS bool  `yaml:"legacy_tls" doc:"Allow TLS 1.0 and 1.1, RSA key exchange and CBC for this host. Certificates are still checked."`
}

// Pace returns the pace of a host name.
func (n *Network) Pace(host string) Host {
	if pace, ok := n.Hosts[host]; ok {
		return pace
	}
	return Host{Delay: n.Delay, PerHost: n.PerHost}
}

// Delay is a range such as 2s..4s.
type Delay struct{ Min, Max time.Duration }

// Size is a number of bytes, written as 10MB.
type Size int64

// Retention is how long bookkeeping is kept. Zero keeps it for ever.
type Retention struct {
	Runs    time.Duration `yaml:"runs" default:"90d" doc:"How long runs are kept. 0 is for ever."`
	Changes time.Duration `yaml:"changes" default:"0" doc:"How long field history and removed rows are kept. 0 is for ever."`
}
