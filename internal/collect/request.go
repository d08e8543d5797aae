package collect

import (
	"net/http"
	"net/url"
	"strings"

	"sujip/internal/config"
	"sujip/internal/fetch"
)

const placeholder = "{page}"

// follow returns a GET of an address that the start URL led to.
func (s *startURL) follow(address string) fetch.Request {
	return fetch.Request{Method: http.MethodGet, URL: address, Header: s.header(s.values(s.from)), Origin: s.origin()}
}

// header leaves out a header that holds {page} while there is nothing to fill that with.
func (s *startURL) header(values config.Values) http.Header {
	header := make(http.Header, len(s.source.Headers)+1)
	for name, text := range s.source.Headers {
		if values.Page != "" || !strings.Contains(text.Reveal(), placeholder) {
			header.Set(name, values.Header(name, text.Reveal()))
		}
	}
	return header
}

func (s *startURL) pagesByHeader() bool {
	for _, text := range s.source.Headers {
		if strings.Contains(text.Reveal(), placeholder) {
			return true
		}
	}
	return false
}

// firstAddress returns the URL of the first page, which may still hold {page}.
func (s *startURL) firstAddress() string {
	if pages := s.source.Pages; pages != nil && pages.First != "" {
		return s.values(s.from).URL(pages.First)
	}
	return s.from.URL
}

// fill returns the source's own request to an address, which has all but {page} filled in.
func (s *startURL) fill(address, page string, counted bool) fetch.Request {
	values := s.values(s.from)
	if values.Page, values.Paging = page, config.ByCursor; counted {
		values.Paging = config.Counted
	}
	request := s.follow(config.Values{Page: page, Paging: values.Paging}.URL(address))
	request.Method, request.Header = s.source.Method, s.header(values)
	var contentType string
	switch {
	case !s.branch.sendsBody():
		request.Method = http.MethodGet
	case s.source.Form != nil:
		form := url.Values{}
		for name, text := range s.source.Form {
			form.Set(name, values.Text(name, text))
		}
		request.Body, contentType = []byte(form.Encode()), "application/x-www-form-urlencoded"
	case s.source.JSON != nil:
		request.Body, contentType = values.JSON(s.source.JSON), "application/json"
	}
	if contentType != "" && request.Header.Get("Content-Type") == "" {
		request.Header.Set("Content-Type", contentType)
	}
	return request
}
