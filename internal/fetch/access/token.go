package access

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"sujip/internal/fetch"
	"sujip/internal/fetch/gate"
	"sujip/internal/model"
)

// renewEarly is how long before its end a token is renewed, or a tenth of its life if that is less.
const renewEarly = 30 * time.Second

// authorised adds the token, if there is one. The gate sends this header only to the start URL's origin.
func (s *Session) authorised(r fetch.Request) fetch.Request {
	if s.token != nil {
		header := http.Header{"Authorization": {s.token.Type() + " " + s.token.AccessToken}}
		for name, values := range r.Header {
			header[name] = values
		}
		r.Header = header
	}
	return r
}

// fetchToken asks for a token by the client credentials grant (RFC 6749, 4.4).
func (s *Session) fetchToken(ctx context.Context) error {
	login := s.options.Source.Login
	secret, err := newPassword(s.options)
	if err != nil {
		return err
	}
	// Servers do not lock a client as they do an account, so a memory that is out of reach holds no token up.
	tries, _ := s.options.Memory.LoginTries(ctx, secret.id)
	if err := secret.held(tries); err != nil {
		return err
	}
	if s.client == nil { // it learns whether the server takes the secret in a header or in the body
		s.client = &clientcredentials.Config{TokenURL: login.OAuth2, ClientID: login.ClientID, ClientSecret: login.ClientSecret.Reveal(), Scopes: login.Scope}
	}
	transport := &tokenTransport{session: s.Session}
	token, err := s.client.Token(context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: transport}))
	refusal, isRefusal := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case transport.failure != nil:
		return during("`login.oauth2` gave no token", transport.failure)
	case isRefusal:
		said := model.Excerpt(s.options.Config.Hide(cmp.Or(strings.TrimSpace(refusal.ErrorCode+" "+refusal.ErrorDescription), refusal.Response.Status)))
		if refusal.ErrorCode != "invalid_client" && refusal.Response.StatusCode != http.StatusUnauthorized {
			return model.Faultf(model.LoginFailed, "`login.oauth2` gave no token (%s): check `scope`, and that the client may use the client credentials grant", said)
		}
		// If this fails, the next run asks once more.
		_, _ = secret.swap(ctx, tries, model.LoginTries{Count: 1, Refused: true, At: time.Now().UnixMilli()})
		return secret.fault("the server refused `client_id` and `client_secret` (" + said + ")")
	case err != nil || !httpguts.ValidHeaderFieldValue(token.Type()+token.AccessToken): // the error may quote a token
		return model.Faultf(model.LoginFailed, "the reply of `login.oauth2` holds no `access_token`: check that it is the server's token URL")
	case tries.Refused:
		_, _ = secret.swap(ctx, tries, model.LoginTries{}) // if this fails, it takes another --accept
	}
	s.options.Config.MaskToken(s.options.Source.Name, token.AccessToken)
	if s.token, s.renewAt = token, token.Expiry; !token.Expiry.IsZero() {
		s.renewAt = token.Expiry.Add(-min(renewEarly, time.Until(token.Expiry)/10))
	}
	return nil
}

// tokenTransport sends the library's requests through the gate.
type tokenTransport struct {
	session *gate.Session
	// failure is what kept the server from judging a request. The library's second way of sending the secret is then not tried.
	failure error
}

func (t *tokenTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	defer req.Body.Close()
	body, err := io.ReadAll(req.Body)
	if err = cmp.Or(t.failure, err); err != nil {
		return nil, err
	}
	header := req.Header.Clone()
	header.Set("Accept", "application/json")
	response, err := t.session.Fetch(req.Context(), fetch.Request{Method: req.Method, URL: req.URL.String(), Header: header, Body: body, Login: fetch.LoginStep})
	reply := &http.Response{Header: http.Header{}, Request: req}
	fault, _ := errors.AsType[*model.Fault](err)
	switch {
	case err == nil:
		response.Release()
		reply.StatusCode, body = response.Status, response.Page.Body
		reply.Header.Set("Content-Type", response.Page.ContentType)
	case fault != nil && !errors.Is(err, model.ErrChallenge) &&
		(fault.HTTPStatus == http.StatusBadRequest || fault.HTTPStatus == http.StatusUnauthorized || fault.HTTPStatus == http.StatusForbidden):
		reply.StatusCode, body = fault.HTTPStatus, []byte(fault.Body)
	default:
		t.failure = err
		return nil, err
	}
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) { // the library takes text/plain for a form
		reply.Header.Set("Content-Type", "application/json")
	}
	reply.Status, reply.Body = http.StatusText(reply.StatusCode), io.NopCloser(bytes.NewReader(body))
	return reply, nil
}
