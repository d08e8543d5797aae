// Package dashboard is sujip's pages for people. They are rendered here, and work without script.
package dashboard

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"strconv"
	"time"

	"sujip/internal/app"
	"sujip/internal/config"
	"sujip/internal/web"
)

// Options is what the dashboard is made of.
type Options struct {
	Daemon  *app.Daemon
	Guard   *web.Guard
	Version string
	// Command returns the command line with which the owner runs sujip on this config.
	Command func(args ...string) string
	// Samples is the URLs of practice postings, which the form offers.
	Samples []string
}

type dashboard struct {
	Options
	templates templates
	presses   presses
}

// visit is one request, with the config that was in force when it came.
type visit struct {
	*dashboard
	locale
	w      http.ResponseWriter
	r      *http.Request
	ctx    context.Context
	app    *app.App
	config *config.Config
}

// New returns the pages. It leaves the decision on who may see them to the guard in front of it.
func New(o Options) http.Handler {
	d := &dashboard{Options: o, presses: presses{last: map[string]time.Time{}}}
	mux := http.NewServeMux()
	pages := map[string]func(*visit) error{
		"GET /{$}":                         (*visit).overview,
		"GET /sources/{name}":              (*visit).source,
		"POST /sources/{name}/runs":        (*visit).runNow,
		"GET /runs/{id}":                   (*visit).run,
		"GET /tables":                      (*visit).tables,
		"GET /tables/{table}":              (*visit).rows,
		"GET /tables/{table}/download":     (*visit).download,
		"GET /tables/{table}/rows/{id}":    (*visit).row,
		"GET /reports":                     (*visit).reports,
		"GET /reports/{name}":              (*visit).report,
		"POST /reports/{name}":             (*visit).sendReport,
		"GET /reports/{name}/mail":         (*visit).reportAsMail,
		"GET " + web.LoginPath:             (*visit).loginForm,
		"POST " + web.LoginPath:            (*visit).logIn,
		"POST /logout":                     (*visit).logOut,
		"GET " + web.AssetsPath + "{name}": (*visit).asset,
		"/":                                func(*visit) error { return errNoPage },
	}
	maps.Copy(pages, postingPages())
	maps.Copy(pages, editingPages())
	for pattern, handle := range pages {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			current := d.Daemon.App()
			v := &visit{dashboard: d, w: w, r: r, ctx: r.Context(), app: current, config: current.Config}
			v.locale = locale{Language: languageOf(w, r), zone: v.config.Timezone}
			if err := handle(v); err != nil && v.ctx.Err() == nil {
				v.fail(err)
			}
		})
	}
	return mux
}

// id returns the number in the path.
func (v *visit) id() (int64, error) {
	id, err := strconv.ParseInt(v.r.PathValue("id"), 10, 64)
	if err != nil || id < 1 {
		return 0, errNoPage
	}
	return id, nil
}

// cursor returns where a list goes on, or 0 for its start.
func (v *visit) cursor() (int64, error) {
	text := v.r.FormValue("cursor")
	if text == "" {
		return 0, nil
	}
	cursor, err := strconv.ParseInt(text, 10, 64)
	if err != nil || cursor < 0 {
		return 0, errBadLink
	}
	return cursor, nil
}

// readForm reads a posted form. Without it, a body that was cut short would pass for an empty one.
func (v *visit) readForm() error {
	if err := v.r.ParseForm(); err != nil {
		return errors.Join(errBadLink, err)
	}
	return nil
}

func (v *visit) redirect(path string) error {
	http.Redirect(v.w, v.r, path, http.StatusSeeOther)
	return nil
}
