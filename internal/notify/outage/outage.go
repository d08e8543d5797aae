// Package outage says when sujip itself cannot work, and again when it can. It needs no database.
package outage

import (
	"fmt"
	"strings"
	"time"
)

// Kind is what has gone wrong. The names are kept in the state file.
type Kind string

// The kinds.
const (
	Config      Kind = "config"
	Database    Kind = "database"
	Redis       Kind = "redis"
	Workers     Kind = "workers"
	Overdue     Kind = "overdue"
	Interrupted Kind = "interrupted"
)

// Outage is one thing that keeps sujip from its work.
type Outage struct {
	Kind Kind `json:"kind"`
	// Subject is the source that is overdue or interrupted, or the command that refuses the config.
	Subject string `json:"subject,omitempty"`
	// Detail names the cause and the next step. It holds no secret.
	Detail string `json:"-"`
	// Since is when it was first announced.
	Since time.Time `json:"since"`
}

func (o Outage) same(other Outage) bool { return o.Kind == other.Kind && o.Subject == other.Subject }

// Findings is the result of one look. An outage of a kind that was checked, and is not listed, is over.
type Findings struct {
	Checked []Kind
	Outages []Outage
}

// Check records that a kind was looked for, and with an error that it was found.
func (f *Findings) Check(kind Kind, subject string, err error) {
	if f.Checked = append(f.Checked, kind); err != nil {
		f.Outages = append(f.Outages, Outage{Kind: kind, Subject: subject, Detail: err.Error()})
	}
}

// headlines returns the words for the start and the end of an outage.
func (o Outage) headlines() (began, ended string) {
	switch o.Kind {
	case Config:
		return "`sujip " + o.Subject + "` refuses the config", "`sujip " + o.Subject + "` accepts the config again"
	case Database:
		return "the database cannot be written", "the database can be written again"
	case Redis:
		return "Redis cannot be used", "Redis can be used again"
	case Workers:
		return "no worker takes the tasks", "the tasks are being taken again"
	case Overdue:
		return o.Subject + " is overdue", o.Subject + " is no longer overdue"
	default:
		return o.Subject + " keeps being interrupted", o.Subject + " runs to its end again"
	}
}

// message is what goes to one channel.
type message struct {
	Title   string    `json:"title"`
	Text    string    `json:"text"`
	Created time.Time `json:"created"`
}

// listed is how many outages one message spells out.
const listed = 20

// compose makes one message of outages that began or ended together, however many they are.
func compose(outages []Outage, ended bool, configPath string, now time.Time) message {
	m := message{Created: now}
	var lines []string
	for i, o := range outages[:min(len(outages), listed)] {
		headline, recovered := o.headlines()
		detail := o.Detail
		if ended {
			headline, detail = recovered, "The alert was raised "+now.Sub(o.Since).Round(time.Second).String()+" ago."
		}
		if i == 0 {
			m.Title = headline
		}
		if len(outages) > 1 {
			detail = headline + ". " + detail
		}
		lines = append(lines, fmt.Sprintf("%.2000s", detail))
	}
	if more := len(outages) - 1; more > 0 {
		m.Title += fmt.Sprintf(", and %d more", more)
	}
	if ended {
		m.Title = "recovered: " + m.Title
	}
	m.Text = strings.Join(append(lines, "", "Config: "+configPath), "\n")
	return m
}
