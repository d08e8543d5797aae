package dashboard

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"sujip/internal/app"
	"sujip/internal/posting"
)

// postingPage is one posting, with the forms that change it.
type postingPage struct {
	listedPosting
	Facts, Parts []postingField
	// Editable is every field of the form for corrections.
	Editable        []postingField
	Editing         bool
	Refusal, Detail string
	Home, Delete    string // links
}

// postingField is a field as a page shows it, and as its form holds it. A list has an item on each line.
type postingField struct {
	Name, Label, Value string
	Input              string // the type of its input, or "" for a text area
	Corrected          bool
}

// Lines returns the items of a list.
func (f postingField) Lines() []string { return strings.Split(f.Value, "\n") }

func (v *visit) postingAt() (workspace string, id int64, err error) {
	id, err = v.id()
	if workspace = v.r.URL.Query().Get("workspace"); err != nil || !app.IsName(workspace) {
		return "", 0, errNoPage
	}
	return workspace, id, nil
}

func (v *visit) postingPage() (page postingPage, err error) {
	workspace, id, err := v.postingAt()
	if err != nil {
		return page, err
	}
	p, err := v.app.Posting(v.ctx, workspace, id)
	if err != nil {
		return page, err
	}
	text := func(name, label, input string, value *string) postingField {
		f := postingField{Name: name, Label: label, Input: input, Corrected: slices.Contains(p.Corrected, name)}
		if value != nil {
			f.Value = *value
		}
		return f
	}
	list := func(name, label string, items []string) postingField {
		return text(name, label, "", new(strings.Join(items, "\n")))
	}
	page = postingPage{listedPosting: v.listed(p), Home: postingLink(workspace, ""), Delete: postingLink(workspace, "/"+strconv.FormatInt(id, 10)+"/delete")}
	page.Facts = []postingField{
		text("company", "Company", "text", p.Company), text("location", "Location", "text", p.Location),
		text("employment_type", "Employment", "text", p.EmploymentType), text("salary", "Salary", "text", p.Salary), text("deadline", "Deadline", "date", p.Deadline),
	}
	page.Parts = []postingField{
		list("responsibilities", "Responsibilities", p.Responsibilities), list("requirements", "Requirements", p.Requirements),
		list("preferred", "Preferred", p.Preferred), list("hiring_process", "Hiring process", p.HiringProcess), list("benefits", "Benefits", p.Benefits),
	}
	page.Editable = slices.Concat(
		[]postingField{text("title", "Title of the job", "text", &p.Title)}, page.Facts, []postingField{text("source_url", "Link to the posting", "url", p.SourceURL)},
		page.Parts, []postingField{list("skills", "Skills", p.Skills), text("company_intro", "About the company", "", p.CompanyIntro)})
	return page, nil
}

func (v *visit) posting() error {
	page, err := v.postingPage()
	if err != nil {
		return err
	}
	return show(v, http.StatusOK, "posting", page.Title, page)
}

// changePosting takes any of the page's forms: each sends only its own fields.
func (v *visit) changePosting() error {
	if err := v.readForm(); err != nil {
		return err
	}
	page, err := v.postingPage()
	if err != nil {
		return err
	}
	text := func(name string) posting.Optional[string] {
		return posting.Optional[string]{Given: v.r.PostForm.Has(name), Value: v.r.PostForm.Get(name)}
	}
	list := func(name string) posting.Optional[[]string] {
		return posting.Optional[[]string]{Given: v.r.PostForm.Has(name), Value: strings.Split(v.r.PostForm.Get(name), "\n")}
	}
	_, err = v.app.ChangePosting(v.ctx, page.Workspace, *page.ID, posting.Patch{
		Status: posting.Optional[posting.Status]{Given: v.r.PostForm.Has("status"), Value: posting.Status(v.r.PostForm.Get("status"))},
		Notes:  text("notes"), Title: text("title"), SourceURL: text("source_url"), Company: text("company"), CompanyIntro: text("company_intro"),
		Location: text("location"), EmploymentType: text("employment_type"), Salary: text("salary"), Deadline: text("deadline"),
		Responsibilities: list("responsibilities"), Requirements: list("requirements"), Preferred: list("preferred"),
		HiringProcess: list("hiring_process"), Benefits: list("benefits"), Skills: list("skills"),
	})
	if err == nil {
		return v.redirect(page.Link)
	}
	// The form is shown again as it was sent, so that nothing which was typed is lost.
	status := http.StatusBadRequest
	if refusal, ok := errors.AsType[*posting.Error](err); ok {
		page.Refusal, page.Detail = v.say("Nothing was saved. Check what you entered."), refusal.Message
	} else {
		title, f := v.explain(err)
		status, page.Refusal, page.Detail = f.Status, title+". "+f.Advice, f.Detail
	}
	for i, f := range page.Editable {
		if sent := text(f.Name); sent.Given {
			page.Editable[i].Value, page.Editing = sent.Value, true
		}
	}
	if notes := text("notes"); notes.Given {
		page.Notes = &notes.Value
	}
	return show(v, status, "posting", page.Title, page)
}

func (v *visit) deletePosting() error {
	workspace, id, err := v.postingAt()
	if err == nil {
		err = v.app.DeletePosting(v.ctx, workspace, id)
	}
	if err != nil {
		return err
	}
	return v.redirect(postingLink(workspace, ""))
}
