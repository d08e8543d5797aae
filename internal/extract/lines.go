package extract

import (
	"iter"
	"strings"

	"github.com/tidwall/gjson"

	"sujip/internal/loosejson"
	"sujip/internal/model"
)

// openJSON reads a reply. Of JSON Lines, the last stands for the reply where `pages` selects in it.
func (s *openPage) openJSON() (err error) {
	if !strings.Contains(s.text, "\n") { // a carriage return is never part of a value
		s.text = strings.ReplaceAll(s.text, "\r", "\n")
	}
	if !loosejson.IsLines(strings.TrimSpace(s.text)) {
		s.json, err = readJSON(s.text)
		return err
	}
	s.values = loosejson.Lines(s.text)
	// Every line is checked before any is used, so a file that was cut gives no items.
	for s.json, err = range s.values {
	}
	if err != nil {
		return model.Faultf(model.Unreadable, "the JSON Lines cannot be read (%v): the file was cut or is malformed, so try again or tell the site", err)
	}
	return nil
}

// valueScopes yields the items of each of several values. With no selector, each value is an item.
func (s *openPage) valueScopes(items *path) iter.Seq[scope] {
	return func(yield func(scope) bool) {
		for found, err := range s.values {
			if err != nil {
				s.failure = err
				return
			}
			if items != nil && items.json != "@this" {
				found = found.Get(items.json)
			}
			elements := jsonItems(found)
			if len(elements) > maxItems {
				s.failure = tooManyItems()
				return
			}
			for _, element := range elements {
				if s.search.Err() != nil || (s.passOver == nil || !s.passOver(element)) && !yield(scope{json: element}) {
					return
				}
			}
		}
	}
}

func gjsonValues(values []gjson.Result) iter.Seq2[gjson.Result, error] {
	return func(yield func(gjson.Result, error) bool) {
		for _, data := range values {
			if !yield(data, nil) {
				return
			}
		}
	}
}
