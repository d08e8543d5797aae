package store

import (
	"context"
	"crypto/tls"
	"database/sql/driver"
	"errors"
	"io"
	"net"

	"sujip/internal/model"
)

// errorKind is a kind of error that every database has under its own code. Its text is the next step.
type errorKind string

const (
	// These two mean that another transaction got there first.
	deadlock  errorKind = "another transaction took the same locks in another order; run again"
	duplicate errorKind = "a row with that key is there already"

	down          errorKind = "check that the server is up, and the host and port in `database`"
	badLogin      errorKind = "check the user and password in `database`, where any of @ : / ? # % must be percent-encoded"
	noDatabase    errorKind = "create the database, or correct its name in `database`"
	denied        errorKind = "grant the user in `database` the right to create, alter, index, read and write tables there"
	full          errorKind = "free some space on the database's disk, then run again; what was stored is safe"
	readOnly      errorKind = "the server takes no writes: point `database` at the primary"
	noConnections errorKind = "the server has no connection to spare: lower `max_connections` in `database`, or raise the server's limit"
	busy          errorKind = "another program has held a lock for too long; end its transaction, then run again"
	untrusted     errorKind = "name the server's CA in `database` with `sslrootcert` (MySQL: `ssl-ca`; SQL Server: `certificate`), " +
		"and use the host name that its certificate has"
	tooWide         errorKind = "the table has more columns than this database can hold in a row: store fewer fields, or split the source"
	tooPrecise      errorKind = "a number has more digits than its column holds: give the field `type: text`"
	tooLarge        errorKind = "raise the server's max_allowed_packet"
	tooNarrow       errorKind = "a value is longer than its column, whose type was changed: change that back"
	mixedCollations errorKind = "write COLLATE DATABASE_DEFAULT after `_source` or `_key` where it meets a column of yours"
	unwritableFile  errorKind = "give this user write access to the `database` file and its folder"
	damagedFile     errorKind = "point `database` at a SQLite file or a new name, or restore the file from a backup"
	fileGone        errorKind = "put it back or restore a backup, or start sujip again for an empty database"
	tablesDropped   errorKind = "restore a backup, or start sujip again on an empty database"
	clearPassword   errorKind = "the server asks for the password in clear: give it a certificate or use scram-sha-256; " +
		"on a network that you trust, `database` may say `sslmode=disable`"
	noTLS errorKind = "give the server a certificate; on a network that you trust, `database` may say `sslmode=disable` " +
		"(MySQL: `ssl-mode=disabled`; SQL Server: `encrypt=disable`)"
	wrongEncoding errorKind = "the database's encoding cannot hold this text: use a database that was created as UTF8"
)

// ofData reports whether the error came of what was being stored, so that waiting will not end it.
func (t errorKind) ofData() bool {
	return t == duplicate || t == tooWide || t == tooPrecise || t == tooLarge || t == wrongEncoding || t == tooNarrow || t == mixedCollations
}

func (t errorKind) outage() Outage {
	switch t {
	case down, badLogin, noConnections, untrusted, noTLS, clearPassword, damagedFile:
		return Down
	case busy:
		return Locked
	case full:
		return Full
	case readOnly, denied, unwritableFile:
		return ReadOnly
	case noDatabase, fileGone, tablesDropped:
		return Deleted
	}
	return ""
}

// kindError is an error of this package's own, with its kind.
type kindError struct {
	text string
	kind errorKind
}

func (e kindError) Error() string { return e.text }

var (
	errNoAnswer      = kindError{"the server did not answer in time", down}
	errLockWait      = kindError{"the database is locked", busy}
	errOvertaken     = kindError{"another transaction added the row first", deadlock}
	errFileGone      = kindError{"the database's file was deleted, moved or replaced while sujip had it open", fileGone}
	errTablesDropped = kindError{"sujip's own tables were dropped", tablesDropped}
)

// diagnose returns the kind of an error, or "".
func (d *dialect) diagnose(err error) errorKind {
	if own, ok := errors.AsType[kindError](err); ok {
		return own.kind
	}
	if kind := d.classify(err); kind != "" || errors.Is(err, context.Canceled) {
		return kind
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return untrusted
	}
	_, network := errors.AsType[*net.OpError](err)
	_, name := errors.AsType[*net.DNSError](err)
	if network || name || errors.Is(err, driver.ErrBadConn) ||
		errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return down
	}
	return ""
}

// fault gives an error its reason and, where there is one, the next step.
func (d *dialect) fault(err error) error {
	if _, ok := errors.AsType[*model.Fault](err); ok {
		return err
	}
	message, kind := err.Error(), d.diagnose(err)
	if kind != "" {
		message += ": " + string(kind)
	}
	return &model.Fault{Reason: model.Database, Message: message, Cause: outageError{err, kind.outage()}}
}
