package dashboard

import (
	"errors"
	"net/http"
	"strings"
	"unicode"

	"sujip/internal/web"
)

type loginPage struct {
	Next    string
	Wrong   bool
	TooMany bool // wrong tokens
}

// localPath returns a path of this server, or else the fallback. Browsers read a backslash as a slash
// and skip tabs, so that /\host leads to another site as //host does.
func localPath(path, fallback string) string {
	if !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.Contains(path, `\`) || strings.ContainsFunc(path, unicode.IsControl) {
		return fallback
	}
	return path
}

func (v *visit) loginForm() error {
	next := localPath(v.r.FormValue("next"), "/")
	if v.config.Server.Token == "" {
		return v.redirect(next)
	}
	return show(v, http.StatusOK, "login", v.say("Log in"), loginPage{Next: next})
}

func (v *visit) logIn() error {
	if err := v.readForm(); err != nil {
		return err
	}
	next := localPath(v.r.FormValue("next"), "/")
	if v.config.Server.Token == "" {
		return v.redirect(next)
	}
	switch err := v.Guard.LogIn(v.w, v.r, v.r.PostFormValue("token")); {
	case err == nil:
		return v.redirect(next)
	case errors.Is(err, web.ErrTooManyTries):
		return show(v, http.StatusTooManyRequests, "login", v.say("Log in"), loginPage{Next: next, TooMany: true})
	default:
		return show(v, http.StatusUnauthorized, "login", v.say("Log in"), loginPage{Next: next, Wrong: true})
	}
}

func (v *visit) logOut() error {
	if err := v.Guard.LogOut(v.w, v.r); err != nil {
		return err
	}
	return v.redirect(web.LoginPath)
}
