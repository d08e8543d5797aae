package dashboard

import (
	"errors"
	"net/http"
	"strconv"

	"sujip/internal/app"
	"sujip/internal/posting"
	"sujip/internal/store"
	"sujip/internal/web"
)

var (
	errNoPage  = errors.New("no such page")
	errBadLink = errors.New("a parameter cannot be read")
)

// failure is the page of an error.
type failure struct {
	Status         int
	Advice, Detail string
}

func (v *visit) fail(err error) {
	title, f := v.explain(err)
	if err := show(v, f.Status, "failure", title, f); err != nil {
		http.Error(v.w, title, f.Status)
	}
}

// explain words an error. One that is not the visitor's to act on is also logged.
func (v *visit) explain(err error) (title string, f failure) {
	refusal, _ := errors.AsType[*posting.Error](err)
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	_, badQuestion := errors.AsType[*app.BadQuestion](err)
	switch {
	case errors.Is(err, store.ErrNoRun):
		return v.say("There is no such run"), failure{Status: http.StatusNotFound, Advice: v.say("Old runs are removed when their retention ends.")}
	case errors.Is(err, errNoPage), errors.Is(err, app.ErrNoSource), errors.Is(err, store.ErrNoTable), errors.Is(err, store.ErrNoRow),
		refusal != nil && refusal.Code == posting.NotFound:
		return v.say("There is no such page"), failure{Status: http.StatusNotFound, Advice: v.say("It may have been renamed or removed.")}
	case tooLarge:
		return v.say("This request cannot be read"), failure{Status: http.StatusRequestEntityTooLarge,
			Advice: v.say("A form holds at most {0} MB. Go back, and send less.", strconv.Itoa(web.MaxBody>>20))}
	case errors.Is(err, errBadLink), badQuestion:
		return v.say("This request cannot be read"), failure{Status: http.StatusBadRequest, Advice: v.say("Check the link, or start again from the first page.")}
	case errors.Is(err, app.ErrBadSearch):
		return v.say("This request cannot be read"), failure{Status: http.StatusBadRequest,
			Advice: v.say("A search is one line, of at most {0} characters.", strconv.Itoa(app.MaxSearch))}
	case errors.Is(err, app.ErrEditOff):
		return v.say("Editing is off"), failure{Status: http.StatusForbidden, Advice: v.say("To add and mend sources here, put this in the config:"), Detail: "server: {edit: true}"}
	case errors.Is(err, app.ErrNoEditor):
		return v.say("This editor has been closed"), failure{Status: http.StatusNotFound, Advice: v.say("An editor stays open for two hours, or until sujip restarts. Open the source again.")}
	case errors.Is(err, app.ErrExternal):
		return v.say("This source cannot be run"), failure{Status: http.StatusUnprocessableEntity, Advice: v.say("Its rows come from another program.")}
	case errors.Is(err, app.ErrBusy), errors.Is(err, app.ErrStopping):
		return v.say("The server is busy"), failure{Status: http.StatusServiceUnavailable, Advice: v.say("Try again in a moment.")}
	case store.OutageOf(err) != "":
		return v.say("The database cannot be used"), failure{Status: http.StatusServiceUnavailable, Advice: v.say("Try again in a moment."), Detail: v.config.Hide(err.Error())}
	}
	detail := v.config.Hide(err.Error())
	v.Daemon.Log.Error("a page failed", "path", v.r.URL.Path, "error", detail)
	return v.say("Something went wrong"), failure{Status: http.StatusInternalServerError, Advice: v.say("Try again in a moment."), Detail: detail}
}
