package api

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	defaultLimit = 100
	maxLimit     = 1000
)

// readJSON reads the body, whatever its Content-Type says. A key that T lacks is refused, so that
// a misspelt "dry_run" does not store a posting.
func readJSON[T any](r *http.Request) (value T, err error) {
	body, err := io.ReadAll(r.Body)
	switch body = bytes.TrimPrefix(body, []byte("\ufeff")); {
	case err != nil:
		return value, err
	case len(bytes.TrimSpace(body)) == 0:
		return value, invalid("the request has no body: send a JSON object")
	case !utf8.Valid(body):
		return value, invalid("the request's body is not UTF-8: send it as UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&value)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return value, invalid("the request's body must be a JSON object")
		}
		return value, invalid("%s must be %s", wrong.Field, jsonKind(wrong.Type))
	}
	if err != nil {
		return value, invalid("the request's body is not the JSON that this route takes (%.200s): see /openapi.json", strings.TrimPrefix(err.Error(), "json: "))
	}
	if len(bytes.TrimSpace(body[decoder.InputOffset():])) > 0 {
		return value, invalid("the request's body goes on after its JSON object: send one object")
	}
	return value, nil
}

func jsonKind(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Slice:
		return "a list"
	}
	return "an object"
}

// listing is the query of a route that gives a list a page at a time.
type listing struct {
	url.Values
	limit int
}

// readListing refuses a query that cannot be read whole: a filter that was dropped would give the wrong rows.
func readListing(r *http.Request, usual int) (listing, error) {
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return listing{}, invalid("the query cannot be read (%.100v): percent-encode its values", err)
	}
	text := values.Get("limit")
	if text == "" {
		return listing{values, usual}, nil
	}
	limit, err := strconv.ParseUint(text, 10, 64)
	if limit == 0 || err != nil && !errors.Is(err, strconv.ErrRange) {
		return listing{}, invalid("limit must be a whole number from 1 to %d", maxLimit)
	}
	return listing{values, int(min(limit, maxLimit))}, nil
}

// cursor returns the id that the page starts after, or 0. A cursor names its list, so that one
// from another list or order is refused, and does not silently skip rows.
func (l listing) cursor(list string) (int64, error) {
	text := l.Get("cursor")
	if text == "" {
		return 0, nil
	}
	plain, _ := base64.RawURLEncoding.DecodeString(text)
	id, _ := strconv.ParseInt(strings.TrimPrefix(string(plain), list+":"), 10, 64)
	if id <= 0 || *cursorAfter(list, id) != text {
		return 0, invalid("cursor is not the `next` of a page of this list: pass that on as it is, or leave it out to start again")
	}
	return id, nil
}

// cursorAfter returns the cursor of the page that follows an id, or nil for 0.
func cursorAfter(list string, id int64) *string {
	if id == 0 {
		return nil
	}
	return new(base64.RawURLEncoding.EncodeToString([]byte(list + ":" + strconv.FormatInt(id, 10))))
}
