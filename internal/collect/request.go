package collect

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"sujip/internal/fetch"
)

const placeholder = "{page}"

// follow returns a GET of an address that the start URL led to.
func (s *startURL) follow(address string) fetch.Request {
	header := make(http.Header, len(s.source.Headers)+1)
	for name, text := range s.source.Headers {
		header.Set(name, text.Reveal())
	}
	return fetch.Request{Method: http.MethodGet, URL: address, Header: header, Origin: s.from.URL}
}

// fill returns the source's own request to an address, with {page} filled in.
func (s *startURL) fill(address, page string, counted bool) fetch.Request {
	// %20 means a space in a path too, which + does not.
	escaped := strings.ReplaceAll(url.QueryEscape(page), "+", "%20")
	request := s.follow(strings.ReplaceAll(address, placeholder, escaped))
	request.Method = s.source.Method
	var contentType string
	switch {
	case s.source.Form != nil:
		form := url.Values{}
		for name, text := range s.source.Form {
			form.Set(name, strings.ReplaceAll(text, placeholder, page))
		}
		request.Body, contentType = []byte(form.Encode()), "application/x-www-form-urlencoded"
	case s.source.JSON != nil:
		request.Body, contentType = fillJSON(s.source.JSON, page, counted), "application/json"
	}
	if contentType != "" && request.Header.Get("Content-Type") == "" {
		request.Header.Set("Content-Type", contentType)
	}
	return request
}

func fillJSON(body []byte, page string, counted bool) []byte {
	if counted {
		// A quote after a backslash is inside a string, and no value's start.
		const inner = `\"` + placeholder
		body = bytes.ReplaceAll(body, []byte(inner), []byte(`\"`+page))
		body = bytes.ReplaceAll(body, []byte(`"`+placeholder+`"`), []byte(page))
	}
	quoted, _ := json.Marshal(page) // a string always has a JSON form
	return bytes.ReplaceAll(body, []byte(placeholder), quoted[1:len(quoted)-1])
}
