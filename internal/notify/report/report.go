// Package report makes the mails of health and query results.
package report

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"sujip/internal/config"
	"sujip/internal/notify/mail"
	"sujip/internal/store"
)

// Report is a report as of one moment.
type Report struct {
	Subject  string
	At       time.Time
	Health   []Health
	Sections []Section

	config *config.Config
	to     []string
}

// Build reads the sources' health, and runs the queries. One that fails is shown in its section; see Err.
func Build(ctx context.Context, cfg *config.Config, db *store.Store, definition *config.Report) (*Report, error) {
	now := time.Now().In(cfg.Timezone)
	r := &Report{At: now, config: cfg, to: definition.To,
		Subject: strings.ReplaceAll(cmp.Or(definition.Subject, "sujip: "+definition.Name+" {date}"), "{date}", now.Format(time.DateOnly))}
	var err error
	if r.Health, err = readHealth(ctx, cfg, db, now); err != nil {
		return nil, err
	}
	for i, query := range definition.Queries {
		section := runQuery(ctx, db, query)
		section.Title = cmp.Or(query.Title, fmt.Sprint("Query ", i+1))
		section.Fault = cfg.Hide(section.Fault)
		section.file = fmt.Sprint(definition.Name, "-", i+1)
		r.Sections = append(r.Sections, section)
	}
	return r, ctx.Err()
}

// Err says which queries failed, if any did.
func (r *Report) Err() error {
	var faults []error
	for _, section := range r.Sections {
		if section.Fault != "" {
			faults = append(faults, fmt.Errorf("%s: %s", section.Title, section.Fault))
		}
	}
	return errors.Join(faults...)
}

// Send mails the report, with its charts inline and each query's rows as a CSV file.
func (r *Report) Send(ctx context.Context) error {
	if len(r.to) == 0 {
		return errors.New("the report goes to nobody: give it `to`")
	}
	message := mail.Message{To: r.to, Subject: r.Subject}
	var page bytes.Buffer
	err := r.render(&page, func(s *Section) string {
		message.Images = append(message.Images, mail.File{Name: s.file + ".png", Type: "image/png", Data: s.Chart.PNG})
		return "cid:" + s.file + ".png"
	})
	if err != nil {
		return err
	}
	message.HTML = page.String()
	for _, section := range r.Sections {
		if section.Fault != "" {
			continue
		}
		data, err := section.csv()
		if err != nil {
			return err
		}
		name := section.file + "-" + r.At.Format(time.DateOnly) + ".csv"
		message.Attachments = append(message.Attachments, mail.File{Name: name, Type: "text/csv; charset=utf-8", Data: data})
	}
	return mail.Send(ctx, r.config, message)
}
