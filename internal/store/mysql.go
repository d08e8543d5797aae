package store

import (
	"errors"
	"strings"

	my "github.com/go-sql-driver/mysql"

	"sujip/internal/model"
)

// mysqlLock is the name of the schema's lock: one for each database, within the 64 characters allowed.
const mysqlLock = "CONCAT('sujip:', SHA2(DATABASE(), 224))"

// mysql is MySQL and MariaDB.
func mysql() *dialect {
	return &dialect{
		open:         onServer(openMySQL),
		ddlRules:     mysqlDDL(),
		classify:     mysqlErrorKind,
		quote:        func(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" },
		limit:        limitClause,
		syntax:       mysqlSyntax,
		oneStatement: true,
		asking:       mysqlAsking(),
		insertParams: 4000,
		// The server's defaults may be latin1 and blind to case. A binary collation also
		// joins with a user's utf8mb4 columns of any other.
		ddl: strings.NewReplacer("{id}", "BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY", "{int}", "BIGINT", "{name}", "VARCHAR(200)",
			"{key}", "VARCHAR(64)", "{text}", "LONGTEXT", "{blob}", "LONGBLOB",
			"{options}", "ENGINE=InnoDB ROW_FORMAT=DYNAMIC DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin"),
		columnTypes: map[model.Type]string{model.Int: "BIGINT", model.Number: "DECIMAL(35, 0)", model.Price: "DECIMAL(35, 0)",
			model.Date: "DATE", model.DateTime: "DATETIME", model.Bool: "BOOLEAN"},
		nextColumn: ", ADD ",
		columnsSQL: `SELECT column_name, column_type, extra LIKE '%auto_increment%' FROM information_schema.columns
			WHERE table_schema = DATABASE() AND table_name = ?`,
		indexesSQL: `SELECT index_name, column_name, non_unique = 0 FROM information_schema.statistics
			WHERE table_schema = DATABASE() AND table_name = ?`,
		untransactedSQL: `SELECT t.engine FROM information_schema.tables t JOIN information_schema.engines e ON e.engine = t.engine
			WHERE t.table_schema = COALESCE(?, DATABASE()) AND t.table_name = ? AND t.table_type = 'BASE TABLE' AND e.transactions <> 'YES'`,
		reservedColumns: []string{"db_row_id", "db_trx_id", "db_roll_ptr", "fts_doc_id"}, // InnoDB's
		ddlCommits:      true,
		backupTool:      "`mysqldump --single-transaction` or `mariadb-dump --single-transaction`",
		waitBriefly:     "SET lock_wait_timeout = " + seconds(alterWait),
		lockSchema:      "SELECT COALESCE(GET_LOCK(" + mysqlLock + ", " + seconds(lockWait) + "), 0)",
		unlockSchema:    "SET @released = RELEASE_LOCK(" + mysqlLock + "), lock_wait_timeout = " + seconds(lockWait),
		bindTime:        zonelessTime,
		wholeDigits:     35,
		scales: &scales{
			steps: []int{2, 4, 8, 18, 30},
			sql: `SELECT column_name, numeric_scale FROM information_schema.columns
				WHERE table_schema = DATABASE() AND table_name = ? AND data_type = 'decimal'`,
			change:    "MODIFY",
			precision: func(scale int) int { return 35 + scale },
		},
	}
}

func openMySQL(at address) (pools, error) {
	config, chosen, err := mysqlConfig(at)
	if err != nil {
		return pools{}, err
	}
	reader := connector{isPublic: at.isPublic, timeout: config.Timeout}
	if reader.Connector, err = my.NewConnector(config); err != nil {
		return pools{}, err
	}
	if !chosen {
		if config, _, err = mysqlConfig(at.with("ssl-mode", "verify_identity")); err == nil {
			reader.verified, err = my.NewConnector(config)
		}
		if err != nil {
			return pools{}, err
		}
	}
	writer := reader
	// Without a strict mode the server cuts what does not fit, and says nothing.
	common := "SET time_zone = '+00:00', sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES'), lock_wait_timeout = " +
		seconds(lockWait) + ", innodb_lock_wait_timeout = " + seconds(lockWait)
	reader.setup = []string{
		common + ", autocommit = 1, net_write_timeout = 3600", // an export may be read slowly
		"SET SESSION TRANSACTION READ ONLY",
	}
	writer.setup = []string{
		// DDL commits on its own. With autocommit off, what follows it is again one transaction.
		common + ", autocommit = 0, wait_timeout = " + seconds(deadWriter),
		// The default level locks the gaps between rows, so that sources would deadlock on their neighbours.
		"SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
	}
	return at.pools(reader, writer), nil
}

func mysqlErrorKind(err error) errorKind {
	switch {
	case errors.Is(err, my.ErrInvalidConn):
		return down
	case errors.Is(err, my.ErrPktTooLarge):
		return tooLarge
	case errors.Is(err, my.ErrNoTLS):
		return noTLS
	case errors.Is(err, my.ErrCleartextPassword):
		return "the server asks for the password in clear: if you trust it, add `allowCleartextPasswords=true` to `database`"
	}
	cause, ok := errors.AsType[*my.MySQLError](err)
	if !ok {
		return ""
	}
	switch cause.Number {
	case 1213:
		return deadlock
	case 1062:
		return duplicate
	case 1053, 1927:
		return down
	case 1045, 1130, 1698:
		return badLogin
	case 1049:
		return noDatabase
	case 1044, 1142, 1143, 1227:
		return denied
	case 1021, 1114:
		return full
	case 1036, 1290, 1792, 1836:
		return readOnly
	case 1040, 1203, 1226:
		return noConnections
	case 1205:
		return busy
	case 1117, 1118:
		return tooWide
	case 1264:
		return tooPrecise
	case 1406:
		return tooNarrow
	case 1153:
		return tooLarge
	case 1105: // any error that has no number of its own
		if strings.Contains(cause.Message, "max_allowed_packet") {
			return tooLarge
		}
	case 1665:
		return "set the server's binlog_format to ROW or MIXED"
	}
	return ""
}
