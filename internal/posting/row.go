package posting

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"sujip/internal/model"
	"sujip/internal/posting/match"
)

// field ties a column to the field that holds its value: a *string, a **string or a pointer to a slice.
type field struct {
	model.Column
	at any
}

// fields lists the columns of the table, whose names are stored.
func (p *Posting) fields(s *match.Strategy) []field {
	of := func(name string, t model.Type, at any) field { return field{model.Column{Name: name, Type: t}, at} }
	return []field{
		of("workspace", model.Text, &p.Workspace),
		of("source_url", model.URL, &p.SourceURL),
		of("method", model.Text, &p.Method),
		of("structured_by", model.Text, &p.StructuredBy),
		of("title", model.Text, &p.Title),
		of("company", model.Text, &p.Company),
		of("company_intro", model.Text, &p.CompanyIntro),
		of("location", model.Text, &p.Location),
		of("employment_type", model.Text, &p.EmploymentType),
		of("salary", model.Text, &p.Salary),
		of("deadline", model.Date, &p.Deadline),
		of("responsibilities", model.List, &p.Responsibilities),
		of("requirements", model.List, &p.Requirements),
		of("preferred", model.List, &p.Preferred),
		of("hiring_process", model.List, &p.HiringProcess),
		of("benefits", model.List, &p.Benefits),
		of("skills", model.List, &p.Skills),
		of("body", model.Text, &p.Body),
		of("strategy_summary", model.Text, &s.Summary),
		of("strategy_matches", model.List, &s.Matches),
		of("strategy_gaps", model.List, &s.Gaps),
		of("warnings", model.List, &p.Warnings),
		of("status", model.Text, (*string)(&p.Status)),
		of("notes", model.Text, &p.Notes),
		of("corrected", model.List, &p.Corrected),
	}
}

func columns() []model.Column {
	var all []model.Column
	for _, f := range new(Posting).fields(&match.Strategy{}) {
		all = append(all, f.Column)
	}
	return all
}

// item returns the posting as a row.
func (p *Posting) item() model.Item {
	item := model.Item{}
	for _, f := range p.fields(cmp.Or(p.Strategy, &match.Strategy{})) {
		switch at := f.at.(type) {
		case *string:
			if *at != "" {
				item[f.Name] = model.Of(*at)
			}
		case **string:
			if *at != nil {
				item[f.Name] = model.Of(**at)
			}
		default:
			var text strings.Builder
			encoder := json.NewEncoder(&text)
			encoder.SetEscapeHTML(false) // so that SQL's LIKE finds "R&D"
			_ = encoder.Encode(at)       // lists of text cannot fail
			if list := strings.TrimSpace(text.String()); list != "null" {
				item[f.Name] = model.Of(list)
			}
		}
	}
	return item
}

// fromItem reads a stored row.
func fromItem(item model.Item) (*Posting, error) {
	p, strategy := &Posting{}, &match.Strategy{}
	id, err := strconv.ParseInt(item["_id"].Text, 10, 64)
	for _, f := range p.fields(strategy) {
		value := item[f.Name]
		switch at := f.at.(type) {
		case *string:
			*at = value.Text
		case **string:
			if value.IsSet() {
				*at = &value.Text
			}
		default:
			err = errors.Join(err, json.Unmarshal([]byte(cmp.Or(value.Text, "[]")), at))
		}
	}
	if p.ID = &id; strategy.Summary != "" {
		p.Strategy = strategy
	}
	if p.Status != Completed {
		p.Status = InProgress
	}
	var createdErr, updatedErr error
	p.Created, createdErr = time.Parse(time.RFC3339, item["_first_seen"].Text)
	p.Updated, updatedErr = time.Parse(time.RFC3339, item["_updated"].Text)
	if err := errors.Join(err, createdErr, updatedErr); err != nil {
		return nil, fmt.Errorf("row %d: %w", id, err)
	}
	return p, nil
}
