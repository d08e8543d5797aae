package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"

	modernc "modernc.org/sqlite"
)

const (
	// maxCached is how many statements a connection keeps. When there are more, it starts afresh.
	maxCached = 128
	// maxCachedParams leaves out long IN lists, which seldom come twice with one length.
	maxCachedParams = 16
)

// openCaching opens a pool whose connections keep their prepared statements. A run that finds
// nothing new is some forty short statements, and SQLite takes longer to compile than to run them.
// The file is asked before each new connection.
func openCaching(name string, file *sqliteFile, writer bool) (*sql.DB, error) {
	connector, err := modernc.NewConnector(name)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(cachingConnector{connector, file, writer}), nil
}

type cachingConnector struct {
	driver.Connector
	file   *sqliteFile
	writer bool
}

func (c cachingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	if err := c.file.connecting(c.writer); err != nil {
		return nil, err
	}
	opened, err := c.Connector.Connect(ctx)
	if err != nil {
		c.file.disconnected()
		return nil, err
	}
	full, ok := opened.(sqliteConn)
	if !ok {
		defer c.file.disconnected()
		return nil, errors.Join(fmt.Errorf("the SQLite driver's %T lacks a method", opened), opened.Close())
	}
	return &cachingConn{sqliteConn: full, file: c.file, idle: map[string]sqliteStmt{}}, nil
}

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

type sqliteStmt interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// cachingConn needs no lock: database/sql makes one call at a time on a connection and its rows.
type cachingConn struct {
	sqliteConn
	file *sqliteFile
	idle map[string]sqliteStmt // by query; one that is in use is not here
}

// cacheable also leaves out DDL and the user's own SQL, which have no parameters.
func cacheable(args []driver.NamedValue) bool { return len(args) > 0 && len(args) <= maxCachedParams }

func (c *cachingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if !cacheable(args) {
		return c.sqliteConn.ExecContext(ctx, query, args)
	}
	statement, err := c.borrow(ctx, query)
	if err != nil {
		return nil, err
	}
	result, err := statement.ExecContext(ctx, args)
	c.giveBack(query, statement, err)
	return result, err
}

func (c *cachingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if !cacheable(args) {
		return c.sqliteConn.QueryContext(ctx, query, args)
	}
	statement, err := c.borrow(ctx, query)
	if err != nil {
		return nil, err
	}
	rows, err := statement.QueryContext(ctx, args)
	if err != nil {
		c.giveBack(query, statement, err)
		return nil, err
	}
	return &borrowedRows{Rows: rows, conn: c, query: query, statement: statement}, nil
}

func (c *cachingConn) borrow(ctx context.Context, query string) (sqliteStmt, error) {
	if statement, ok := c.idle[query]; ok {
		delete(c.idle, query)
		return statement, nil
	}
	prepared, err := c.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	statement, ok := prepared.(sqliteStmt)
	if !ok {
		return nil, errors.Join(fmt.Errorf("the SQLite driver's %T lacks a method", prepared), prepared.Close())
	}
	return statement, nil
}

// giveBack keeps a statement only if its last use ended well. Closing one only repeats its last error.
func (c *cachingConn) giveBack(query string, statement sqliteStmt, failure error) {
	if failure != nil || c.idle[query] != nil {
		_ = statement.Close()
		return
	}
	if len(c.idle) >= maxCached {
		c.forget()
	}
	c.idle[query] = statement
}

func (c *cachingConn) forget() {
	for _, statement := range c.idle {
		_ = statement.Close()
	}
	clear(c.idle)
}

func (c *cachingConn) Close() error {
	defer c.file.disconnected()
	c.forget()
	return c.sqliteConn.Close()
}

type borrowedRows struct {
	driver.Rows
	conn      *cachingConn
	query     string
	statement sqliteStmt
}

func (r *borrowedRows) Close() error {
	err := r.Rows.Close()
	r.conn.giveBack(r.query, r.statement, err)
	return err
}
