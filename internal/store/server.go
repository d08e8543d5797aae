package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	connectTimeout = 10 * time.Second
	// lockWait is how long a statement waits for another transaction's lock.
	lockWait = 60 * time.Second
	// deadWriter is how long a server lets a silent transaction hold its locks. It is under a lease's
	// life, so that a machine which vanished in the middle of a write frees its source on time.
	deadWriter = 40 * time.Second
	// idleLife is under deadWriter, which MySQL applies to idle connections too.
	idleLife = 30 * time.Second

	defaultConnections = 16
)

// address is a server's URL, less the options that are sujip's own.
type address struct {
	*url.URL
	options     url.Values
	connections int
	isPublic    func(netip.Addr) bool
}

// parseAddress quotes no part of the URL in an error, since a password may be anywhere in a wrong one.
func parseAddress(database string) (address, error) {
	parsed, err := url.Parse(strings.TrimSpace(database)) // a secret made from a file often ends in a line break
	if err != nil || parsed.Fragment != "" {
		return address{}, errors.New("`database` is not a valid URL: percent-encode any of @ : / ? # % in the password")
	}
	a := address{URL: parsed, connections: defaultConnections, isPublic: isPublic}
	if a.options, err = url.ParseQuery(parsed.RawQuery); err != nil {
		return a, errors.New("the options of `database` cannot be read: write them as ?name=value&name=value")
	}
	if text := a.take("max_connections"); text != "" {
		if a.connections, err = strconv.Atoi(text); err != nil || a.connections < 4 {
			return a, errors.New("`max_connections` in `database` must be a number from 4")
		}
	}
	return a, nil
}

// onServer makes a dialect's open of a function that takes the parsed URL.
func onServer(open func(address) (pools, error)) func(context.Context, string, bool) (pools, error) {
	return func(_ context.Context, database string, _ bool) (pools, error) {
		at, err := parseAddress(database)
		if err != nil {
			return pools{}, err
		}
		return open(at)
	}
}

// take removes an option, and returns its value.
func (a address) take(name string) string {
	value := a.options.Get(name)
	if a.options.Has(name) {
		a.options.Del(name)
		// Encode writes a space as +, which only some drivers read back.
		a.RawQuery = strings.ReplaceAll(a.options.Encode(), "+", "%20")
	}
	return value
}

// with returns a copy that has one more option, and the others as they were written.
func (a address) with(name, value string) address {
	a.URL, a.options = new(*a.URL), maps.Clone(a.options)
	a.options.Set(name, value)
	a.RawQuery = strings.TrimPrefix(a.RawQuery+"&"+name+"="+value, "&")
	return a
}

func parseTimeout(name, value string) (time.Duration, error) {
	n, err := strconv.Atoi(strings.TrimSuffix(value, "s"))
	if err != nil || n < 1 {
		return 0, fmt.Errorf("`%s` in `database` must be a number of seconds", name)
	}
	return time.Duration(n) * time.Second, nil
}

// pools keeps readers and writers apart, so that slow exports cannot starve a run of the renewal of its lease.
func (a address) pools(reader, writer driver.Connector) pools {
	p := pools{
		reader: sql.OpenDB(reader), writer: sql.OpenDB(writer),
		// A lock is named after its run, so all databases can share the folder. A home folder
		// would not do: it may be mounted on machines that cannot see each other's locks.
		lockDir: filepath.Join(os.TempDir(), "sujip-locks-"+strconv.Itoa(os.Getuid())),
	}
	for _, db := range []*sql.DB{p.reader, p.writer} {
		db.SetMaxOpenConns(a.connections / 2)
		db.SetMaxIdleConns(a.connections / 2)
		db.SetConnMaxIdleTime(idleLife)
		// A failover leaves old connections on what is now a replica.
		db.SetConnMaxLifetime(30 * time.Minute)
	}
	return p
}

func seconds(d time.Duration) string { return strconv.Itoa(int(d.Seconds())) }
