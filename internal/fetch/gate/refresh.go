package gate

import (
	"net/http"

	"sujip/internal/html/dom"
	"sujip/internal/model"
)

// asRedirect returns the redirect that a page with a prompt refresh stands for, and gives that page up.
// Any other reply is returned as it is.
func (s *Session) asRedirect(c *call, reply *Reply) *Reply {
	if c.robots || reply.Status != http.StatusOK {
		return reply
	}
	page := &model.Page{URL: c.url.URL, ContentType: contentType(reply.Header), Body: reply.Body}
	to := dom.Refresh(page, reply.Header.Get("Refresh"), s.options.Encoding)
	if to == "" {
		return reply
	}
	reply.Release()
	c.parser.Leave()
	c.refreshed, c.validators = true, model.Validators{}
	return &Reply{Status: http.StatusSeeOther, Header: http.Header{"Location": {to}}}
}
