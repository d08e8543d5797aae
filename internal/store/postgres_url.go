package store

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

func openPostgres(at address) (pools, error) {
	if at.take("requiressl") == "1" && !at.options.Has("sslmode") {
		at = at.with("sslmode", "require")
	}
	config, searchPath, err := postgresConfig(at)
	if err != nil {
		return pools{}, err
	}
	// The driver gives each of several hosts the whole of its timeout.
	c := connector{Connector: stdlib.GetConnector(*config), isPublic: at.isPublic, timeout: config.ConnectTimeout * 8}
	// "prefer", the default, is the only mode that tries TLS and then goes without.
	preferred := slices.ContainsFunc(config.Fallbacks, func(f *pgconn.FallbackConfig) bool { return f.TLSConfig == nil })
	if preferred && !at.options.Has("sslmode") && os.Getenv("PGSSLMODE") == "" {
		verified, _, err := postgresConfig(at.with("sslmode", "verify-full"))
		if err != nil {
			return pools{}, err
		}
		c.verified = stdlib.GetConnector(*verified)
	}
	p := at.pools(c, c)
	if searchPath != "" {
		p.settingsSQL = "SELECT set_config('search_path', E'" + strings.NewReplacer(`\`, `\\`, "'", "''").Replace(searchPath) + "', true)"
	}
	return p, nil
}

var searchPathOption = regexp.MustCompile(`(?:-c\s*|--)search[_-]path=([^\s\\]+)(?:\s|$)`)

// postgresConfig also returns the URL's search path, which each transaction must set: PgBouncer refuses or drops it at a login.
func postgresConfig(at address) (config *pgx.ConnConfig, searchPath string, err error) {
	if config, err = pgx.ParseConfig(at.String()); err != nil {
		// The driver's message starts by quoting the URL.
		_, why, _ := strings.Cut(err.Error(), "`: ")
		return nil, "", fmt.Errorf("correct the options of `database`: %s", why)
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	// Nothing is prepared: a plan made for an empty table is wrong a second later, and poolers lose track of them.
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	if err := applyLibpqOptions(&config.Config); err != nil {
		return nil, "", err
	}
	settings := config.RuntimeParams
	settings["timezone"], settings["datestyle"], settings["client_encoding"] = "UTC", "ISO", "UTF8"
	if match := searchPathOption.FindStringSubmatch(settings["options"]); match != nil {
		searchPath = match[1]
	}
	searchPath = cmp.Or(settings["search_path"], searchPath)
	delete(settings, "search_path")
	if config.RequireAuth == "" && at.options.Get("sslmode") != "disable" {
		config.AfterNetConnect = refuseClearPassword
	}
	return config, searchPath, nil
}

// refuseClearPassword keeps the password from a server that asks for it as it is, on a connection that others can read.
// The config is this connection's own copy.
func refuseClearPassword(_ context.Context, config *pgconn.Config, socket net.Conn) (net.Conn, error) {
	config.RequireAuth = "!password"
	switch socket.(type) {
	case *tls.Conn, *net.UnixConn:
		config.RequireAuth = ""
	}
	return socket, nil
}

// applyLibpqOptions acts on the options of libpq that the driver does not know. It would send them to the server as settings.
func applyLibpqOptions(config *pgconn.Config) error {
	take := func(name string) string {
		defer delete(config.RuntimeParams, name)
		return config.RuntimeParams[name]
	}
	var wrong []error
	number := func(name string) int {
		n, err := strconv.Atoi(cmp.Or(take(name), "0"))
		if err != nil {
			wrong = append(wrong, fmt.Errorf("`%s` in `database` must be a number", name))
		}
		return n
	}
	tlsVersion := func(name string) uint16 {
		version, ok := map[string]uint16{"": 0, "tlsv1": tls.VersionTLS10, "tlsv1.1": tls.VersionTLS11,
			"tlsv1.2": tls.VersionTLS12, "tlsv1.3": tls.VersionTLS13}[strings.ToLower(take(name))]
		if !ok {
			wrong = append(wrong, fmt.Errorf("`%s` in `database` must be TLSv1.2 or TLSv1.3", name))
		}
		return version
	}

	var d dialer
	d.KeepAliveConfig = net.KeepAliveConfig{Enable: take("keepalives") != "0", Count: number("keepalives_count"),
		Idle: time.Duration(number("keepalives_idle")) * time.Second, Interval: time.Duration(number("keepalives_interval")) * time.Second}
	if !d.KeepAliveConfig.Enable {
		d.KeepAlive = -1
	}
	config.DialFunc = d.DialContext
	config.RuntimeParams["application_name"] = cmp.Or(take("application_name"), take("fallback_application_name"), "sujip")

	lowest, highest := tlsVersion("ssl_min_protocol_version"), tlsVersion("ssl_max_protocol_version")
	hosts := []string{config.Host}
	for _, host := range append([]*pgconn.FallbackConfig{{Host: config.Host, TLSConfig: config.TLSConfig}}, config.Fallbacks...) {
		if hosts = slices.Compact(append(hosts, host.Host)); host.TLSConfig != nil {
			host.TLSConfig.MinVersion, host.TLSConfig.MaxVersion = lowest, highest
		}
	}
	if ip := take("hostaddr"); ip != "" {
		if len(hosts) > 1 || net.ParseIP(ip) == nil || strings.HasPrefix(config.Host, "/") {
			wrong = append(wrong, errors.New("`hostaddr` in `database` must be one IP address, beside one host name"))
		}
		config.LookupFunc = func(context.Context, string) ([]string, error) { return []string{ip}, nil }
	}

	// To pass over one of these would give less safety than the URL asks for.
	for _, name := range []string{"gssencmode", "sslcrl", "sslcrldir", "requirepeer"} {
		if value := take(name); value != "" && value != "disable" && value != "prefer" {
			wrong = append(wrong, fmt.Errorf("sujip cannot do what `%s` in `database` asks: take it out, and use `sslmode=verify-full`", name))
		}
	}
	for _, tuning := range []string{"sslcompression", "gsslib", "gssdelegation", "load_balance_hosts", "tcp_user_timeout"} {
		take(tuning)
	}
	return errors.Join(wrong...)
}
