package dashboard

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"sujip/internal/app"
	"sujip/internal/posting"
	"sujip/internal/web"
)

const postingsPerPage = 20

func postingPages() map[string]func(*visit) error {
	return map[string]func(*visit) error{
		"GET /postings":              (*visit).postings,
		"POST /postings":             (*visit).register,
		"GET /postings/{id}":         (*visit).posting,
		"POST /postings/{id}":        (*visit).changePosting,
		"POST /postings/{id}/delete": (*visit).deletePosting,
	}
}

// postingForm is the form as it was filled in, what came of that, and the stored postings.
type postingForm struct {
	posting.Request
	Paste           bool // the paste box is open
	Refusal, Detail string
	Candidates      []candidate
	Warnings        []string
	Samples         []sample
	Query           posting.Query
	Stored          []listedPosting
	Pager           pager
}

type candidate struct {
	posting.Candidate
	Preview string
}

// listedPosting is a stored posting, with the days to its deadline.
type listedPosting struct {
	*posting.Posting
	Link string
	Due  *due
}

// due is a deadline in words, and the class that colours it.
type due struct{ Text, Tone string }

// soon is the days that "closing this week" looks ahead.
const soon = 7

func (v *visit) listed(p *posting.Posting) listedPosting {
	l := listedPosting{Posting: p, Link: postingLink(p.Workspace, "/"+strconv.FormatInt(*p.ID, 10))}
	switch days := p.DaysLeft(time.Now().In(v.zone)); {
	case days == nil:
	case *days < 0:
		l.Due = &due{Text: v.say("Closed")}
	case *days == 0:
		l.Due = &due{v.say("Closes today"), "bad"}
	case *days == 1:
		l.Due = &due{v.say("Closes tomorrow"), "warn"}
	case *days <= soon:
		l.Due = &due{v.say("{0} days left", strconv.Itoa(*days)), "warn"}
	default:
		l.Due = &due{v.say("{0} days left", strconv.Itoa(*days)), "running"}
	}
	return l
}

// postingLink returns the address of a page under /postings, in a workspace.
func postingLink(workspace, path string) string {
	address := url.URL{Path: "/postings" + path}
	if workspace != "" {
		address.RawQuery = url.Values{"workspace": {workspace}}.Encode()
	}
	return address.String()
}

type sample struct{ Label, Link string }

func (v *visit) postings() error {
	return v.showForm(http.StatusOK, postingForm{Request: posting.Request{URL: v.r.FormValue("url"), Workspace: v.r.FormValue("workspace")}})
}

func (v *visit) showForm(status int, form postingForm) error {
	cursor, err := v.cursor()
	if err != nil || !app.IsName(form.Workspace) {
		return errBadLink
	}
	query := v.r.URL.Query()
	form.Query = posting.Query{
		Workspace: form.Workspace, Status: posting.Status(query.Get("status")), Search: query.Get("q"), Sort: posting.Sort(query.Get("sort")),
		After: cursor, Limit: postingsPerPage,
	}
	if query.Has("soon") {
		form.Query.ClosesWithin = new(soon)
	}
	next, err := v.app.EachPosting(v.ctx, form.Query, func(p *posting.Posting) { form.Stored = append(form.Stored, v.listed(p)) })
	if _, wrong := errors.AsType[*posting.Error](err); wrong {
		return errBadLink
	} else if err != nil {
		return err
	}
	form.Pager = v.pager(cursor, next)
	for _, address := range v.Samples {
		form.Samples = append(form.Samples, sample{address[strings.LastIndex(address, "/"):], v.with("url", address, "cursor", "")})
	}
	return show(v, status, "postings", v.say("Job postings"), form)
}

// readPostingForm keeps what has arrived of a form that is too large, so that it can be shown again.
func (v *visit) readPostingForm() (form postingForm, tooLarge bool, err error) {
	raw, err := io.ReadAll(v.r.Body)
	_, tooLarge = errors.AsType[*http.MaxBytesError](err)
	sent := string(raw)
	if tooLarge {
		err = nil
		if i := strings.LastIndexByte(sent, '%'); i >= 0 && i+3 > len(sent) {
			sent = sent[:i] // it ends inside an escape
		}
	}
	values, syntax := url.ParseQuery(sent)
	if err = errors.Join(err, syntax); err != nil {
		return form, false, errors.Join(errBadLink, err)
	}
	// A browser sends every line break as CRLF.
	lines := func(name string) string { return strings.ReplaceAll(values.Get(name), "\r\n", "\n") }
	form.Request = posting.Request{URL: values.Get("url"), Text: lines("text"), Profile: lines("profile"), Workspace: cmp.Or(values.Get("workspace"), v.r.URL.Query().Get("workspace"))}
	form.Paste = strings.TrimSpace(form.Text) != ""
	return form, tooLarge, nil
}

func (v *visit) register() error {
	form, tooLarge, err := v.readPostingForm()
	if err != nil {
		return err
	}
	if tooLarge {
		form.Text, form.Profile = strings.ToValidUTF8(form.Text, ""), strings.ToValidUTF8(form.Profile, "")
		form.Refusal = v.say("This is too much text, and only its first {0} MB arrived. Paste one posting, of at most {1} characters.",
			strconv.Itoa(web.MaxBody>>20), number(posting.MaxText))
		return v.showForm(http.StatusRequestEntityTooLarge, form)
	}
	result, err := v.Daemon.RegisterPosting(v.ctx, form.Request)
	if err != nil {
		return v.refuse(form, err)
	}
	if result.Posting != nil {
		return v.redirect(v.listed(result.Posting).Link)
	}
	for i, c := range result.Candidates {
		// What the notice says of every job does not help to choose one.
		other := map[string]bool{}
		for line := range strings.SplitSeq(result.Candidates[(i+1)%len(result.Candidates)].Body, "\n") {
			other[line] = true
		}
		own := slices.DeleteFunc(strings.Split(c.Body, "\n")[1:], func(line string) bool { return other[line] })
		form.Candidates = append(form.Candidates, candidate{c, clip(strings.Join(own, " "), inTable)})
	}
	form.Warnings = result.Warnings
	return v.showForm(http.StatusOK, form)
}

// refuse shows the form again, so that nothing which was typed is lost.
func (v *visit) refuse(form postingForm, err error) error {
	refusal, ok := errors.AsType[*posting.Error](err)
	if !ok {
		title, f := v.explain(err)
		form.Refusal, form.Detail = title+". "+f.Advice, f.Detail
		return v.showForm(f.Status, form)
	}
	switch form.Detail = refusal.Message; {
	case refusal.Code == posting.InvalidURL:
		form.Refusal = v.say("This is not a public web address. Check the link.")
	case refusal.Code == posting.InvalidArguments && form.Paste:
		form.Refusal = v.say("This text cannot be used. Paste one whole posting.")
	case refusal.Code == posting.InvalidArguments:
		form.Refusal = v.say("Check what you entered. A posting needs its link or its text.")
	case refusal.Code == posting.AccessDenied:
		form.Refusal = v.say("The site does not let sujip read this page. Open it yourself, and paste its text below.")
	case refusal.Code == posting.NotAPosting:
		form.Refusal = v.say("This does not look like a job posting. If it is one, paste its own text below.")
	default:
		form.Refusal = v.say("The posting could not be read. Open it yourself, and paste its text below.")
	}
	form.Paste = form.Paste || refusal.Status() == http.StatusUnprocessableEntity
	return v.showForm(refusal.Status(), form)
}
