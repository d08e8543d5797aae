package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sujip/internal/model"
)

// AfterSQL runs a source's statements, after which the transaction can go on. The parameters go in as literals,
// which every database can type in any position; they are a number and a name that the config has checked.
func (t *Tx) AfterSQL(ctx context.Context, entries []string, source string, lastRun int64) error {
	t.dirty = true
	literals := map[string]string{
		":source":   t.d.textPrefix + "'" + strings.ReplaceAll(source, "'", "''") + "'",
		":last_run": strconv.FormatInt(lastRun, 10),
	}
	for i, entry := range entries {
		if err := t.runEntry(ctx, entry, literals); err != nil {
			return t.d.afterSQLFault(fmt.Errorf("statement %d: %w", i+1, err))
		}
	}
	if t.d.resetSQL != "" {
		if _, err := t.tx.ExecContext(ctx, t.d.resetSQL+t.d.settingsSQL); err != nil {
			return t.d.afterSQLFault(err)
		}
	}
	return nil
}

// afterSQLFault gives no advice on `database`: what to do is a matter of the user's statements.
func (d *dialect) afterSQLFault(err error) error {
	message := err.Error()
	if d.diagnose(err) == mixedCollations {
		message += ": " + string(mixedCollations)
	}
	return &model.Fault{Reason: model.AfterSQL, Message: message, Cause: err}
}

// CommitsEarly reports whether one of a source's statements would commit the transaction that it runs in, as DDL does on MySQL.
func (c conn) CommitsEarly(entries []string) bool {
	return c.d.ddlCommits && slices.ContainsFunc(entries, func(entry string) bool {
		return slices.ContainsFunc(c.d.syntax.split(entry), func(s statement) bool {
			switch s.words[0] {
			case "CREATE", "DROP":
				return !slices.Contains(s.words[:min(4, len(s.words))], "TEMPORARY")
			case "INSERT", "REPLACE", "UPDATE", "DELETE", "SELECT", "WITH", "SET", "DO", "SAVEPOINT", "ROLLBACK", "RELEASE":
				return false
			}
			return true // CALL too, since a procedure may
		})
	})
}

func (t *Tx) runEntry(ctx context.Context, entry string, literals map[string]string) error {
	statements := t.d.syntax.split(entry)
	if word := t.d.transactionControl(statements); word != "" {
		return fmt.Errorf("leave out %s: all the statements run in one transaction, which sujip begins and commits", word)
	}
	texts := make([]string, len(statements))
	for i, statement := range statements {
		var text strings.Builder
		for _, token := range statement.tokens {
			text.WriteString(cmp.Or(literals[token], token))
		}
		texts[i] = text.String()
	}
	if !t.d.oneStatement && len(texts) > 0 {
		// A trigger's or a block's body has semicolons of its own, and SQL Server's MERGE needs the last one.
		_, err := t.tx.ExecContext(ctx, strings.Join(texts, ";")+"\n;")
		return err
	}
	for i, text := range texts {
		if err := t.checkEngines(ctx, statements[i]); err != nil {
			return err
		}
		if _, err := t.tx.ExecContext(ctx, text); err != nil {
			return err
		}
	}
	return nil
}

// transactionControl returns the first word of the statements that would begin or end a transaction, or "".
func (d *dialect) transactionControl(statements []statement) string {
	inBlock := false
	for _, s := range statements {
		starts := s.words[:1]
		if d.writeWords != nil { // a statement needs no semicolon before it, so one may start at any word
			starts = s.words
		}
		for i, word := range starts {
			rest := s.words[i+1:]
			switch word {
			case "COMMIT":
				return word
			case "END", "ABORT": // synonyms of COMMIT and ROLLBACK, unless END closes the body of a trigger or a function
				if !inBlock && d.writeWords == nil {
					return word
				}
			case "ROLLBACK":
				if !slices.Contains(rest[:min(2, len(rest))], "TO") {
					return word
				}
			case "BEGIN", "START":
				if len(rest) == 0 || slices.Contains(transactionWords, rest[0]) {
					return word
				}
			case "SET":
				if d.ddlCommits && slices.Contains(rest, "AUTOCOMMIT") {
					return "SET autocommit"
				}
			}
		}
		inBlock = inBlock || slices.Contains(s.words, "BEGIN")
	}
	return ""
}

// transactionWords follow a BEGIN that starts a transaction, and not a block.
var transactionWords = []string{"TRANSACTION", "TRAN", "DISTRIBUTED", "WORK", "ISOLATION", "IMMEDIATE", "DEFERRED", "EXCLUSIVE"}

// checkEngines refuses a write to a table that cannot roll back. After a fault or a crash, the next run would write the same rows again.
func (t *Tx) checkEngines(ctx context.Context, s statement) error {
	if t.d.untransactedSQL == "" {
		return nil
	}
	for _, table := range s.writtenTables() {
		var schema any
		if table.schema != "" {
			schema = table.schema
		}
		var engine string
		untransacted, err := found(t.row(ctx, t.d.untransactedSQL, schema, table.name).Scan(&engine))
		if err != nil {
			return err
		}
		if untransacted {
			return fmt.Errorf("table `%s` is %s, which has no transactions, so a failed run would leave rows in it that the next one repeats: "+
				"run `ALTER TABLE %s ENGINE=InnoDB`", table.name, engine, table.name)
		}
	}
	return nil
}

type tableName struct{ schema, name string }

// writtenTables returns the names in the part of a MySQL statement that says where it writes.
// Keywords and aliases may be among them, which name no table.
func (s statement) writtenTables() (tables []tableName) {
	ends, writes := map[string][]string{
		"INSERT":  {"(", "SELECT", "WITH", "VALUES", "VALUE", "SET", "PARTITION"},
		"REPLACE": {"(", "SELECT", "WITH", "VALUES", "VALUE", "SET", "PARTITION"},
		"UPDATE":  {"(", "SET"},
		"DELETE":  {"(", "WHERE", "USING", "JOIN", "ORDER"},
	}[s.words[0]]
	if !writes {
		return nil
	}
	qualified, digits := false, ""
	for _, token := range s.tokens {
		// Each digit at the start of a name is a token.
		if token = digits + token; strings.Trim(token, "0123456789") == "" {
			digits = token
			continue
		}
		digits = ""
		switch upper := strings.ToUpper(token); {
		case slices.Contains(ends, upper):
			return tables
		case token == ".":
			qualified = len(tables) > 0
		case upper == s.words[0] || upper == "INTO" || upper == "FROM":
		case token[0] == '`' || token[0] == '"' || wordSize(token, "_$") == len(token):
			name := strings.Trim(token, "`\"")
			if last := len(tables) - 1; qualified {
				tables[last], qualified = tableName{tables[last].name, name}, false
			} else {
				tables = append(tables, tableName{name: name})
			}
		}
	}
	return tables
}
