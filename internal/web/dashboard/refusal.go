package dashboard

import (
	"context"
	"errors"
	"net/http"

	"sujip/internal/app"
	"sujip/internal/model"
	"sujip/internal/store"
)

// refusal is why something that a visitor asked for was not done.
type refusal struct {
	Title, Advice string // in the visitor's language
	Detail        string // as the use case words it
}

// refusal words an error that the visitor can act on, and is nil for one that has a page of its own.
// The phrase is the title of an error that is not known here.
func (v *visit) refusal(err error, otherwise string) *refusal {
	for _, own := range []error{app.ErrEditOff, app.ErrNoEditor, app.ErrNoSource, app.ErrBusy, app.ErrStopping} {
		if errors.Is(err, own) {
			return nil
		}
	}
	for known, words := range map[error][2]string{
		app.ErrConfigChanged:     {"The config was changed meanwhile", "Nothing was written. Open the source again, to start from the config as it is now."},
		app.ErrConfigRefused:     {"The config on disk has a mistake", "Nothing was written. Correct the file first."},
		app.ErrCredentials:       {"This source would send a secret", "The config's defaults hold one. Add the source in the file, or with sujip add."},
		app.ErrNotEditable:       {"This source has no list page to point at", "Change it in the config's file."},
		app.ErrNotListed:         {"That is not part of a list", "Click one of several entries that look alike, or type a selector."},
		app.ErrOutsideItem:       {"That is outside the items", "Click inside one of the outlined items, or choose the list again."},
		app.ErrNoValue:           {"There is no such value there", "Click the text, link or picture itself."},
		app.ErrFieldName:         {"A field cannot have that name", "Use letters, digits and _, and a name that no other field has."},
		app.ErrNoRows:            {"This source would store no rows", "Each item needs the fields of its key. Point at those that are empty."},
		context.DeadlineExceeded: {"Time ran out", "Try again in a moment."},
	} {
		if errors.Is(err, known) {
			return &refusal{Title: v.say(words[0]), Advice: v.say(words[1])}
		}
	}
	r := &refusal{Title: v.say(otherwise), Detail: v.config.Hide(err.Error())}
	if input, ok := errors.AsType[*app.InputError](err); ok && input.Field == "url" {
		return &refusal{Title: v.say("That is not a web address"), Advice: v.say("Give one such as {0}.", "https://example.org/news")}
	} else if ok && input.Field == "name" {
		r.Title = v.say("A source cannot have that name")
	} else if fault, ok := errors.AsType[*model.Fault](err); ok {
		r.Title = v.reason(fault.Reason)
	} else if store.OutageOf(err) != "" {
		return nil
	}
	return r
}

type refusalPage struct {
	Refusal *refusal
	Source  string
}

// showRefusal makes a refusal a page, which leads back to its source.
func (v *visit) showRefusal(err error, otherwise, source string) error {
	r := v.refusal(err, otherwise)
	if r == nil {
		return err
	}
	return show(v, http.StatusUnprocessableEntity, "refusal", r.Title, refusalPage{r, source})
}
