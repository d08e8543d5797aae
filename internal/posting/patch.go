package posting

import (
	"encoding/json"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxTitle is the most characters of a corrected title.
const maxTitle = 500

// Optional is a value that a patch may leave out. JSON's null gives the zero value, which clears a field.
type Optional[T any] struct {
	Given bool
	Value T
}

// Some returns a value that is given.
func Some[T any](value T) Optional[T] { return Optional[T]{true, value} }

// UnmarshalJSON is called only for a key that is there.
func (o *Optional[T]) UnmarshalJSON(data []byte) error {
	o.Given = true
	return json.Unmarshal(data, &o.Value)
}

// Patch is a change to a stored posting. A field that it changes, other than the status and notes, becomes a corrected one.
type Patch struct {
	Status Optional[Status] `json:"status,omitzero"`
	Notes  Optional[string] `json:"notes,omitzero"`

	SourceURL      Optional[string] `json:"source_url,omitzero"`
	Title          Optional[string] `json:"title,omitzero"`
	Company        Optional[string] `json:"company,omitzero"`
	CompanyIntro   Optional[string] `json:"company_intro,omitzero"`
	Location       Optional[string] `json:"location,omitzero"`
	EmploymentType Optional[string] `json:"employment_type,omitzero"`
	Salary         Optional[string] `json:"salary,omitzero"`
	Deadline       Optional[string] `json:"deadline,omitzero" jsonschema:"A day, such as 2031-03-31."`
	Body           Optional[string] `json:"body,omitzero"`

	Responsibilities Optional[[]string] `json:"responsibilities,omitzero"`
	Requirements     Optional[[]string] `json:"requirements,omitzero"`
	Preferred        Optional[[]string] `json:"preferred,omitzero"`
	HiringProcess    Optional[[]string] `json:"hiring_process,omitzero"`
	Benefits         Optional[[]string] `json:"benefits,omitzero"`
	Skills           Optional[[]string] `json:"skills,omitzero"`

	Corrected Optional[[]string] `json:"corrected,omitzero" jsonschema:"The earlier corrections to keep. The others are read again at the next registration."`
}

// apply changes the posting, or returns an *Error and leaves it in no useful state.
func (patch Patch) apply(p *Posting) error {
	if err := patch.check(); err != nil {
		return err
	}
	before := p.item()
	if patch.Status.Given {
		p.Status = patch.Status.Value
	}
	if patch.Corrected.Given {
		p.Corrected = slices.DeleteFunc(p.Corrected, func(name string) bool { return !slices.Contains(patch.Corrected.Value, name) })
	}
	for at, change := range map[*string]Optional[string]{&p.Title: patch.Title, &p.Body: patch.Body} {
		if change.Given {
			*at = tidy(change.Value)
		}
	}
	for at, change := range map[**string]Optional[string]{
		&p.Notes: patch.Notes, &p.SourceURL: patch.SourceURL, &p.Company: patch.Company, &p.CompanyIntro: patch.CompanyIntro,
		&p.Location: patch.Location, &p.EmploymentType: patch.EmploymentType, &p.Salary: patch.Salary, &p.Deadline: patch.Deadline,
	} {
		if change.Given {
			*at = optional(tidy(change.Value))
		}
	}
	for at, change := range map[*[]string]Optional[[]string]{
		&p.Responsibilities: patch.Responsibilities, &p.Requirements: patch.Requirements, &p.Preferred: patch.Preferred,
		&p.HiringProcess: patch.HiringProcess, &p.Benefits: patch.Benefits, &p.Skills: patch.Skills,
	} {
		if change.Given {
			*at = []string{}
		}
		for _, item := range change.Value {
			if item = tidy(item); item != "" {
				*at = append(*at, item)
			}
		}
	}
	after := p.item()
	for _, column := range columns() {
		switch name := column.Name; {
		case after[name].Text == before[name].Text:
		case utf8.RuneCountInString(after[name].Text) > MaxText:
			return errorf(InvalidArguments, "%s has more than %d characters: shorten it", name, MaxText)
		case name != "status" && name != "notes" && name != "corrected" && !slices.Contains(p.Corrected, name):
			p.Corrected = append(p.Corrected, name)
		}
	}
	return nil
}

// check also takes the password out of a URL.
func (patch *Patch) check() error {
	day, notADay := time.Parse(time.DateOnly, tidy(patch.Deadline.Value))
	switch title := tidy(patch.Title.Value); {
	case patch.Status.Given && !patch.Status.Value.valid():
		return errBadStatus()
	case patch.Title.Given && (title == "" || utf8.RuneCountInString(title) > maxTitle):
		return errorf(InvalidArguments, "title must have 1 to %d characters", maxTitle)
	case patch.Body.Given && tidy(patch.Body.Value) == "":
		return errorf(InvalidArguments, "body cannot be empty")
	case tidy(patch.Deadline.Value) != "" && (notADay != nil || day.Year() < 1900):
		return errorf(InvalidArguments, "deadline must be a day such as 2031-03-31, or null")
	}
	if link := strings.TrimSpace(patch.SourceURL.Value); link != "" {
		u, err := parseURL(link)
		if err != nil {
			return err
		}
		patch.SourceURL.Value = withoutPassword(u, link)
	}
	return nil
}

// tidy gives typed text the form that read text has.
func tidy(text string) string {
	return norm.NFC.String(strings.TrimSpace(strings.ToValidUTF8(strings.NewReplacer("\r\n", "\n", "\x00", "").Replace(text), "\ufffd")))
}
