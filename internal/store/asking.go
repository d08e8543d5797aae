package store

import (
	"database/sql/driver"
	"regexp"
	"strings"
	"unicode"

	modernc "modernc.org/sqlite"

	"sujip/internal/condition"
	"sujip/internal/model"
)

// askingRules is how a dialect filters and sorts rows.
type askingRules struct {
	// textKey is the format of what a text column is sorted by. That is only its start, since an index and a cursor
	// must be able to hold it, and it goes by code points, so that the server's locale does not matter.
	textKey string
	// compared has the formats of what a column is compared and sorted by, for the types where that is not the column itself.
	compared map[model.Type]string
	// decimalMark, where set, is the mark of a decimal parameter, which the server would otherwise compare as a float.
	decimalMark string
	// mayContain returns a test that passes every text which, once folded, has a folded phrase in it. It may pass others.
	mayContain func(text, phrase string) (test string, arg string)
	// amongIDs, where set, tests whether _id is among the numbers of a parameter, which has commas between them.
	amongIDs string
	// unindexed is the format of a test that must not decide which index is used.
	unindexed string
	// indexes is nil where sujip makes no index for questions.
	indexes *indexRules
}

func sqliteAsking() askingRules {
	return askingRules{
		textKey: "lower(substr(%s, 1, 100))",
		// A user's own SQL writes times in other forms, such as that of datetime('now').
		compared: map[model.Type]string{
			model.Date:     "coalesce(date(%[1]s), %[1]s)",
			model.DateTime: "coalesce(strftime('%%Y-%%m-%%dT%%H:%%M:%%SZ', %[1]s), %[1]s)",
		},
		mayContain: func(text, phrase string) (string, string) {
			return "sujip_contains_folded(CAST(" + text + " AS TEXT), ?)", phrase
		},
		amongIDs:  "_id IN (SELECT value FROM json_each('[' || ? || ']'))",
		unindexed: "+(%s)",
		indexes:   sqliteIndexes(),
	}
}

// SQLite knows the cases of A to Z alone, and its instr is slow in a long text.
// No index or trigger uses these functions, so other programs do not need them.
func init() {
	register := func(name string, holds func(text, phrase string) bool) {
		modernc.MustRegisterFunction(name, &modernc.FunctionImpl{
			NArgs: 2, Deterministic: true, VolatileArgs: true,
			Scalar: func(_ *modernc.FunctionContext, args []driver.Value) (driver.Value, error) {
				text, _ := args[0].(string)
				phrase, _ := args[1].(string)
				return holds(text, phrase), nil
			},
		})
	}
	register("sujip_contains", strings.Contains)
	register("sujip_contains_folded", func(text, phrase string) bool { return strings.Contains(condition.Fold(text), phrase) })
}

func postgresAsking() askingRules {
	return askingRules{
		textKey: `lower(substr(%s, 1, 100) COLLATE "C")`,
		mayContain: func(text, phrase string) (string, string) {
			return text + ` COLLATE "C" ~ ?`, patternOf(phrase)
		},
		amongIDs:  "_id = ANY (string_to_array(?, ',')::bigint[])",
		unindexed: "%s",
		indexes:   postgresIndexes(),
	}
}

func mysqlAsking() askingRules {
	return askingRules{
		textKey: "LOWER(LEFT(%s, 100))", decimalMark: "CAST(? AS DECIMAL(65, 30))",
		mayContain: func(text, phrase string) (string, string) { return text + " REGEXP ?", patternOf(phrase) },
	}
}

func sqlserverAsking() askingRules {
	return askingRules{
		textKey: "CAST(LOWER(LEFT(%s, 100)) AS NVARCHAR(200)) COLLATE Latin1_General_100_BIN2", decimalMark: "CAST(? AS DECIMAL(38, 18))",
		mayContain: func(text, phrase string) (string, string) {
			text += " COLLATE Latin1_General_100_BIN2"
			pattern := spell(phrase, func(r rune) string {
				if r > 0xffff { // This collation counts such a character as two.
					return "__"
				}
				return "_"
			})
			return "(" + text + " LIKE ? OR " + text + " LIKE N'%[" + condition.Decomposing + "]%')", "%" + pattern + "%"
		},
	}
}

// patternOf returns a regular expression for a phrase in any case, or for any text that must be composed before it can be judged.
func patternOf(phrase string) string {
	return spell(phrase, func(r rune) string {
		if r < unicode.MaxASCII {
			return regexp.QuoteMeta(string(r))
		}
		return "."
	}) + "|[" + condition.Decomposing + "]"
}

// spell writes the start of a phrase with a class of its cases for each letter, so that no server's own idea of case counts.
func spell(phrase string, other func(rune) string) string {
	var pattern strings.Builder
	for i, r := range []rune(phrase) {
		switch {
		case i == 40:
			return pattern.String()
		case r <= 0xffff && (unicode.IsLetter(r) || unicode.IsDigit(r)):
			pattern.WriteString("[" + string(condition.Cases(r)) + "]")
		default:
			pattern.WriteString(other(r))
		}
	}
	return pattern.String()
}
