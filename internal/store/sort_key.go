package store

import (
	"fmt"
	"strconv"
	"time"

	"sujip/internal/model"
)

// sortEntry is the entry in which a sorted row has its SortKey. No field's name starts with an underscore.
const sortEntry = "_sort"

// SortKey is a row's place in a sorted list, as the database gave it: a letter for its kind, and then its text.
// A value's canonical text would not do, since a user's SQL can store what that rounds. It is empty for null.
type SortKey string

// SortKeyOf returns the key of a row that a sorted query gave.
func SortKeyOf(row model.Item) SortKey { return SortKey(row[sortEntry].Text) }

// Scan implements sql.Scanner.
func (k *SortKey) Scan(src any) error {
	var text string
	switch v := src.(type) {
	case nil:
	case int64:
		text = "i" + strconv.FormatInt(v, 10)
	case float64:
		text = "f" + strconv.FormatFloat(v, 'g', -1, 64)
	case bool:
		text = "b" + strconv.FormatBool(v)
	case time.Time:
		text = "t" + v.UTC().Format(time.RFC3339Nano)
	case []byte:
		text = "x" + string(v)
	default:
		text = "s" + fmt.Sprint(v)
	}
	*k = SortKey(text)
	return nil
}

// bindKey returns the parameter for a key that is not empty.
func (d *dialect) bindKey(key SortKey) (any, error) {
	text := string(key[1:])
	switch key[0] {
	case 'i':
		return strconv.ParseInt(text, 10, 64)
	case 'f':
		return strconv.ParseFloat(text, 64)
	case 'b':
		return strconv.ParseBool(text)
	case 't':
		at, err := time.Parse(time.RFC3339Nano, text)
		return d.bindTime(at, text), err
	case 'x':
		if d.untyped { // Other drivers give texts and decimals as bytes.
			return []byte(text), nil
		}
	}
	return text, nil
}
