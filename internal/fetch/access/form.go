package access

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"sujip/internal/fetch"
	"sujip/internal/html/dom"
	"sujip/internal/html/form"
	"sujip/internal/model"
)

// sendForm opens the login page, fills its form and submits it.
func (s *Session) sendForm(ctx context.Context, visit fetch.Request) (answer, error) {
	page, err := fetch.Page(ctx, s.Session, visit)
	if err != nil {
		return unsent, err
	}
	doc, err := dom.Parse(page, s.options.Source.Encoding)
	if err != nil {
		return unsent, err
	}
	s.seenAsGuest(doc)
	f := s.loginForm(doc, page)
	switch {
	case doc.IsChallenge():
		return unsent, challengeFault()
	case f == nil && s.logins > 0:
		return accepted, nil // a site shows a member no form, so the session has not ended
	case f == nil:
		return unsent, s.noFormFault(doc, page)
	case hasCaptcha(f):
		return unsent, captchaFault()
	}
	typed := map[string]string{}
	for name, text := range s.options.Source.Login.Form {
		typed[name] = text.Reveal()
	}
	submission, err := f.Submit(loginButton(f, typed), typed)
	switch {
	case err != nil || submission.Method != http.MethodPost:
		// By GET the password would stand in the URL, and so in the site's logs.
		return unsent, model.Faultf(model.LoginFailed, "the form is sent by a script, and not by POST: log in with `login.steps` in the browser")
	case strings.HasPrefix(submission.URL, "http:") && (page.URL.Scheme == "https" || strings.HasPrefix(strings.ToLower(visit.URL), "https:")):
		return unsent, model.Faultf(model.LoginFailed, "the form would take the password from https down to http, so it was not sent: tell the site")
	}

	post := visit
	post.Method, post.URL, post.Body, post.Login, post.Header = http.MethodPost, submission.URL, submission.Body, fetch.LoginPassword, visit.Header.Clone()
	post.Header.Set("Content-Type", submission.ContentType)
	// Sites check these two against forged logins. As in a browser, another host learns only the origin.
	origin := page.URL.Scheme + "://" + page.URL.Host
	post.Header.Set("Origin", origin)
	if post.Header.Set("Referer", origin+"/"); strings.HasPrefix(post.URL, origin+"/") {
		post.Header.Set("Referer", origin+page.URL.RequestURI())
	}
	cookies := s.Cookies()
	reply, err := fetch.Page(ctx, s.Session, post)
	if err != nil {
		return answerTo(err)
	}
	s.password.gotCookie = !maps.Equal(cookies, s.Cookies())
	return s.readReply(reply)
}

// loginForm returns the form that has every input of `login.form`, or nil. Of several, as where a page also
// has one for signing up, it is the first that asks for the fewest other things.
func (s *Session) loginForm(doc *dom.Document, page *model.Page) (best *form.Form) {
	typed, least := s.options.Source.Login.Form, 0
	for _, f := range form.All(doc, page.URL) {
		found, others := map[string]bool{}, 0
		for _, control := range f.Controls {
			name := dom.Attr(control, "name")
			if _, isTyped := typed[name]; isTyped {
				found[name] = true
			} else if slices.Contains([]string{"text", "email", "tel", "password"}, form.Type(control)) {
				others++
			}
		}
		if len(typed) > 0 && len(found) == len(typed) && (best == nil || others < least) {
			best, least = f, others
		}
	}
	return best
}

// loginButton returns what a person would press, or nil: the button that `login.form` names, or else the first
// after the password. A form round the whole page has the search box's button before that.
func loginButton(f *form.Form, typed map[string]string) *html.Node {
	var first, after *html.Node
	passed := false
	for _, n := range f.Members {
		passed = passed || form.Type(n) == "password"
		_, _, postsBack := form.PostBack(n)
		if !form.IsSubmitButton(n) && (!postsBack || !passed) {
			continue
		}
		if _, named := typed[dom.Attr(n, "name")]; named {
			return n
		}
		if first == nil {
			first = n
		}
		if passed && (after == nil || !form.IsSubmitButton(after) && form.IsSubmitButton(n)) {
			after = n
		}
	}
	if after != nil {
		return after
	}
	return first
}

func (s *Session) noFormFault(doc *dom.Document, page *model.Page) error {
	wanted := strings.Join(slices.Sorted(maps.Keys(s.options.Source.Login.Form)), ", ")
	for _, f := range form.All(doc, page.URL) {
		if !hasPassword(f) {
			continue
		}
		var names []string
		for _, control := range f.Controls {
			if name, kind := dom.Attr(control, "name"), form.Type(control); name != "" && kind != "hidden" && kind != "submit" {
				names = append(names, name)
			}
		}
		if len(names) > 0 {
			return model.Faultf(model.LoginFailed, "no form has the inputs %s; the page's login form has %.300s: use those names in `login.form`", wanted, strings.Join(names, ", "))
		}
	}
	return model.Faultf(model.LoginFailed, "no form has the inputs %s: check `login.url`, or if a script draws or sends the form, use `login.steps`", wanted)
}
