package dashboard

import (
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"sujip/internal/app"
	"sujip/internal/model"
	"sujip/internal/posting"
)

const postingsPerPage = 20

func postingPages() map[string]func(*visit) error {
	return map[string]func(*visit) error{
		"GET /postings":      (*visit).postings,
		"POST /postings":     (*visit).register,
		"GET /postings/{id}": (*visit).posting,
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
	Stored          []*model.Posting
	Pager           pager
}

type candidate struct {
	posting.Candidate
	Preview string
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
	if form.Stored, err = v.Daemon.Postings(v.ctx, form.Workspace, cursor, postingsPerPage+1); err != nil {
		return err
	}
	var next int64
	if len(form.Stored) > postingsPerPage {
		form.Stored = form.Stored[:postingsPerPage]
		next = *form.Stored[postingsPerPage-1].ID
	}
	form.Pager = v.pager(cursor, next)
	for _, address := range v.Samples {
		form.Samples = append(form.Samples, sample{address[strings.LastIndex(address, "/"):], v.with("url", address, "cursor", "")})
	}
	return show(v, status, "postings", v.say("Job postings"), form)
}

func (v *visit) register() error {
	if err := v.readForm(); err != nil {
		return err
	}
	// A browser sends every line break as CRLF.
	lines := func(name string) string { return strings.ReplaceAll(v.r.FormValue(name), "\r\n", "\n") }
	form := postingForm{Request: posting.Request{
		URL: v.r.FormValue("url"), Text: lines("text"), Profile: lines("profile"), Workspace: v.r.FormValue("workspace"),
	}}
	form.Paste = strings.TrimSpace(form.Text) != ""
	result, err := v.Daemon.RegisterPosting(v.ctx, form.Request)
	if err != nil {
		return v.refuse(form, err)
	}
	if result.Posting != nil {
		address := url.URL{Path: "/postings/" + strconv.FormatInt(*result.Posting.ID, 10)}
		if form.Workspace != "" {
			address.RawQuery = url.Values{"workspace": {form.Workspace}}.Encode()
		}
		return v.redirect(address.String())
	}
	for _, c := range result.Candidates {
		form.Candidates = append(form.Candidates, candidate{c, clip(strings.TrimSpace(strings.TrimPrefix(c.Body, c.Title)), inTable)})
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

type postingPage struct {
	*model.Posting
	Facts []fact
	Parts []part
}

type fact struct {
	Label string
	Value *string
}

type part struct {
	Heading string
	Lines   []string
}

func (v *visit) posting() error {
	id, err := v.id()
	if err != nil || !app.IsName(v.r.FormValue("workspace")) {
		return errNoPage
	}
	p, err := v.Daemon.Posting(v.ctx, v.r.FormValue("workspace"), id)
	if err != nil {
		return err
	}
	return show(v, http.StatusOK, "posting", p.Title, postingPage{
		Posting: p,
		Facts:   []fact{{"Company", p.Company}, {"Location", p.Location}, {"Employment", p.EmploymentType}, {"Salary", p.Salary}, {"Deadline", p.Deadline}},
		Parts: []part{
			{"Responsibilities", p.Responsibilities}, {"Requirements", p.Requirements}, {"Preferred", p.Preferred},
			{"Hiring process", p.HiringProcess}, {"Benefits", p.Benefits},
		},
	})
}
