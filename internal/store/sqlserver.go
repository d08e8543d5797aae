package store

import (
	"errors"
	"strconv"
	"strings"

	mssql "github.com/microsoft/go-mssqldb"
	"github.com/shopspring/decimal"

	"sujip/internal/model"
)

// sqlserverScale leaves 20 of a DECIMAL's 38 digits before the point.
const sqlserverScale = 18

func sqlserver() *dialect {
	const exact = " COLLATE Latin1_General_100_BIN2"
	// A decimal column gets all its places at once: ALTER COLUMN is refused for one that has an index.
	widest := "DECIMAL(38, " + strconv.Itoa(sqlserverScale) + ")"
	return &dialect{
		open:        onServer(openSQLServer),
		ddlRules:    sqlserverDDL(),
		classify:    sqlserverErrorKind,
		placeholder: func(n int) string { return "@p" + strconv.Itoa(n) },
		quote:       func(name string) string { return "[" + strings.ReplaceAll(name, "]", "]]") + "]" },
		limit:       func(n int) string { return " OFFSET 0 ROWS FETCH NEXT " + strconv.Itoa(n) + " ROWS ONLY" },
		syntax:      sqlserverSyntax,
		textPrefix:  "N",
		asking:      sqlserverAsking(),
		// There are no read-only transactions, and statements need no semicolon between them. These
		// words are reserved, so a query has them only where it writes or leaves its transaction.
		writeWords: strings.Fields(`ALTER BACKUP BEGIN COMMIT CREATE DBCC DELETE DENY DROP EXEC EXECUTE GRANT INSERT KILL MERGE
			OPENDATASOURCE OPENQUERY OPENROWSET RECONFIGURE RESTORE REVOKE ROLLBACK SAVE SET SHUTDOWN TRUNCATE UPDATE UPDATETEXT WRITETEXT`),
		// A request takes 2,100 parameters, and the driver uses two of them.
		insertParams: 2000,
		// Two names are 800 bytes, within the 900 of a clustered index's key.
		ddl: strings.NewReplacer("{id}", "BIGINT IDENTITY(1, 1) NOT NULL PRIMARY KEY", "{int}", "BIGINT", "{name}", "NVARCHAR(200)"+exact,
			"{key}", "NVARCHAR(64)"+exact, "{text}", "NVARCHAR(MAX)", "{blob}", "VARBINARY(MAX)", "{options}", ""),
		columnTypes: map[model.Type]string{model.Int: "BIGINT", model.Number: widest, model.Price: widest,
			model.Date: "DATE", model.DateTime: "DATETIME2(0)", model.Bool: "BIT"},
		nextColumn: ", ",
		// Its FLOAT is the others' DOUBLE, and it counts the length of a text in bytes, with -1 for MAX.
		columnsSQL: `SELECT name, CASE WHEN t.type_name = 'float' THEN 'double'
				WHEN t.type_name IN ('decimal', 'numeric') THEN CONCAT(t.type_name, '(', [precision], ',', [scale], ')')
				WHEN t.type_name LIKE 'n%char' AND max_length > 0 THEN CONCAT(t.type_name, '(', max_length / 2, ')')
				WHEN t.type_name LIKE '%char' AND max_length > 0 THEN CONCAT(t.type_name, '(', max_length, ')')
				ELSE t.type_name END, is_identity
			FROM sys.columns CROSS APPLY (SELECT COALESCE(TYPE_NAME(system_type_id), '') AS type_name) t
			WHERE object_id = OBJECT_ID(QUOTENAME(?))`,
		indexesSQL: `SELECT i.name, COL_NAME(c.object_id, c.column_id),
				CASE WHEN i.is_unique = 1 AND i.has_filter = 0 AND i.is_disabled = 0 THEN 1 ELSE 0 END
			FROM sys.indexes i JOIN sys.index_columns c ON c.object_id = i.object_id AND c.index_id = i.index_id
			WHERE i.object_id = OBJECT_ID(QUOTENAME(?)) AND c.key_ordinal > 0`,
		waitBriefly:    "SET LOCK_TIMEOUT " + seconds(alterWait) + "000",
		identityInsert: true,
		backupTool:     "`BACKUP DATABASE`",
		lockSchema: `DECLARE @result INT; EXEC @result = sp_getapplock @Resource = 'sujip', @LockMode = 'Exclusive', @LockOwner = 'Transaction';
			SELECT CASE WHEN @result >= 0 THEN 1 ELSE 0 END`,
		bindTime: zonelessTime,
		round: func(text string) string {
			number, err := decimal.NewFromString(text)
			if err != nil {
				return text
			}
			return number.Round(sqlserverScale).String()
		},
		wholeDigits: 38 - sqlserverScale,
		scales: &scales{
			steps:     []int{2, 4, 8, sqlserverScale},
			sql:       "SELECT name, scale FROM sys.columns WHERE object_id = OBJECT_ID(QUOTENAME(?)) AND TYPE_NAME(system_type_id) = 'decimal'",
			change:    "ALTER COLUMN",
			precision: func(int) int { return 38 },
		},
	}
}

func openSQLServer(at address) (pools, error) {
	c := connector{isPublic: at.isPublic, timeout: connectTimeout}
	var err error
	if text := at.take("connect_timeout"); text != "" {
		if c.timeout, err = parseTimeout("connect_timeout", text); err != nil {
			return pools{}, err
		}
	}
	given := map[string]bool{}
	for name := range at.options {
		given[strings.ReplaceAll(strings.ToLower(name), " ", "")] = true
	}
	if !given["database"] {
		// The path is the instance, so a URL in the form of the other databases would put tables into master.
		return pools{}, errors.New("`database` names no database: write sqlserver://user:password@host:1433?database=NAME")
	}
	if !given["encrypt"] {
		// Left to itself the driver encrypts only the login, and not even that if the server declines.
		at = at.with("encrypt", "true")
		if !given["trustservercertificate"] && !given["certificate"] && !given["servercertificate"] {
			if c.verified, err = sqlserverConnector(at); err != nil {
				return pools{}, err
			}
			at = at.with("trustservercertificate", "true")
		}
	}
	if c.Connector, err = sqlserverConnector(at); err != nil {
		return pools{}, err
	}
	return at.pools(c, c), nil
}

func sqlserverConnector(at address) (*mssql.Connector, error) {
	c, err := mssql.NewConnector(at.String())
	if err != nil {
		return nil, errors.New("correct the options of `database`: the SQL Server driver cannot read them")
	}
	c.Dialer = dialer{}
	// It runs again whenever the driver resets a connection. NOCOUNT would hide whether a lease was taken.
	c.SessionInitSQL = "SET XACT_ABORT ON; SET NOCOUNT OFF; SET ANSI_NULL_DFLT_ON ON; SET LOCK_TIMEOUT " + seconds(lockWait) + "000"
	return c, nil
}

func sqlserverErrorKind(err error) errorKind {
	cause, ok := errors.AsType[mssql.Error](err)
	if !ok {
		// The driver passes on only the text of a failure to connect.
		switch text := err.Error(); {
		case strings.Contains(text, "unable to open tcp connection"):
			return down
		case strings.Contains(text, "server does not support encryption"):
			return noTLS
		case strings.Contains(text, "failed to verify certificate"):
			return untrusted
		}
		return ""
	}
	switch cause.Number {
	case 1205:
		return deadlock
	case 2601, 2627:
		return duplicate
	case 18456:
		return badLogin
	case 4060, 4063:
		return noDatabase
	case 229, 262, 2760:
		return denied
	case 1101, 1105, 9002:
		return full
	case 3906:
		return readOnly
	case 17809:
		return noConnections
	case 1222:
		return busy
	case 511, 1702:
		return tooWide
	case 2628, 8152:
		return tooNarrow
	case 468:
		return mixedCollations
	case 4922, 5074:
		return "a decimal column needs more places: drop the index or view that depends on it, run again, and create that again"
	case 8115:
		return tooPrecise
	}
	return ""
}
