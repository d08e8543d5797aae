package access

import (
	"context"
	"errors"
	"maps"
	"slices"

	"sujip/internal/fetch"
	"sujip/internal/html/dom"
	"sujip/internal/html/form"
	"sujip/internal/model"
)

// errStillIn ends the steps on a page that shows that the session has not ended.
var errStillIn = model.Faultf(model.LoginFailed, "the session has not ended")

// takeSteps logs in on a page in the browser, whose cookies the gate session then has.
func (s *Session) takeSteps(ctx context.Context, visit fetch.Request) (answer, error) {
	request := s.tabRequest(visit)
	request.Recipe.Steps = s.options.Source.Login.Steps
	typed := false
	request.BeforeFill = func(page *model.Page) error {
		doc, err := dom.Parse(page, "")
		switch {
		case err != nil:
			return err
		case doc.IsChallenge():
			return challengeFault()
		case slices.ContainsFunc(form.All(doc, page.URL), func(f *form.Form) bool { return hasPassword(f) && hasCaptcha(f) }):
			return captchaFault()
		}
		s.seenAsGuest(doc)
		typed = true
		return nil
	}
	opening := s.logins > 0
	request.Inspect = func(doc *dom.Document) error {
		first := opening
		if opening = false; first && s.showsMember(doc) && !doc.HasPasswordInput() {
			return errStillIn
		}
		return nil
	}
	// With this, a call that the form's script made and that failed becomes the error.
	request.Lacking = s.asksForPassword
	cookies := s.Cookies()
	tab, err := s.options.Browser.Open(ctx, s.Session, request)
	if err != nil {
		return unsent, err
	}
	defer tab.Close()
	reply, err := tab.Read(ctx, nil)
	switch {
	case errors.Is(err, errStillIn):
		return accepted, nil
	case err == nil:
		s.password.gotCookie = !maps.Equal(cookies, s.Cookies())
		return s.readReply(reply)
	case !typed || !tab.Clicked():
		return unsent, err
	}
	// A `wait` for what only members see runs out on the page that refuses the password.
	if fault := model.AsFault(err, model.Browser); fault.Reason == model.Timeout && tab.Last() != nil {
		if got, why := s.readReply(tab.Last()); got == refused {
			return got, why
		}
	}
	return answerTo(err)
}

func (s *Session) asksForPassword(page *model.Page) bool {
	doc, err := dom.Parse(page, "")
	return err == nil && doc.HasPasswordInput() && !s.showsMember(doc)
}
