package alert

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/store"
)

// listed is how many start URLs, rows or changes a message lists of each kind.
const listed = 20

// message is a notice in words. What matters most comes first, since a chat cuts off the end.
type message struct {
	title string
	lines []string
	run   *model.Run // nil in a message about sujip itself
}

func (m message) String() string { return strings.Join(append([]string{m.title}, m.lines...), "\n") }

// section adds a heading and the first of so many lines.
func (m *message) section(heading string, lines []string, total int) {
	if len(lines) == 0 {
		return
	}
	m.lines = append(m.lines, "", heading)
	lines = lines[:min(len(lines), listed)]
	for _, line := range lines {
		m.lines = append(m.lines, "- "+strings.Join(strings.Fields(line), " "))
	}
	if total > len(lines) {
		m.lines = append(m.lines, fmt.Sprintf("and %d more", total-len(lines)))
	}
}

// compose words a notice. It goes without whatever the database cannot add, since the news must still get out.
func (n *Notifier) compose(ctx context.Context, cfg *config.Config, notice *model.Notice) message {
	run := &notice.Run
	if len(notice.Watched) > 0 {
		return composeWatch(cfg, run, notice.Watched[0])
	}
	m := message{title: "sujip: " + headline(notice), run: run}
	m.section("Broke:", brokenLines(notice), len(notice.Broke))
	if len(notice.Broke) > 0 {
		evidence, _ := n.store.Evidence(ctx, run.ID)
		if at := slices.IndexFunc(evidence, func(e model.Evidence) bool { return e.Repair != "" }); at >= 0 {
			m.lines = append(m.lines, "", "A repair was found. `sujip repair "+run.Source+" --write` applies it:", strings.TrimRight(evidence[at].Repair, "\n"))
		}
	}
	var recovered, warned []string
	for _, url := range notice.Recovered {
		if slices.Contains(notice.Lifted, url) {
			url += " still lists fewer items than it did. Three reads running agree, so that count is now its normal one."
		}
		if url != "" {
			recovered = append(recovered, url)
		}
	}
	for _, warning := range notice.Warned {
		warned = append(warned, fmt.Sprintf("%s (%s): %s", warning.URL, warning.Reason, warning.Message))
	}
	m.section("Recovered:", recovered, len(recovered))
	m.section("Warnings:", warned, len(warned))
	if notice.Rows {
		if table, err := n.store.Table(ctx, notice.Table); err == nil {
			rows, _ := n.store.AddedRows(ctx, table, run, listed)
			m.section("New:", rowLines(table, rows), run.New)
		}
		changes, _ := n.store.RunChanges(ctx, run, listed)
		m.section("Changed:", changeLines(changes), run.Updated)
	}
	m.lines = append(m.lines, "", fmt.Sprintf("Run %d, %s: %d items, %d new, %d updated, %d removed, %d rejected.", run.ID,
		run.Started.In(cfg.Timezone).Format("2006-01-02 15:04 MST"), run.Items, run.New, run.Updated, run.Removed, run.Rejected))
	for i, line := range m.lines {
		m.lines[i] = cfg.Hide(line)
	}
	return m
}

func headline(notice *model.Notice) string {
	run := &notice.Run
	switch verdict := verdictOf(run.Status, run.Reason); {
	case len(notice.Broke) > 0:
		return run.Source + " needs attention: " + verdict
	case len(notice.Lifted) > 0 && run.Status == model.OK:
		return run.Source + " has recovered: its smaller list is now taken as normal"
	case len(notice.Recovered) > 0 && run.Status == model.OK:
		return run.Source + " has recovered, and is ok"
	case len(notice.Recovered) > 0:
		return run.Source + " has recovered in part, and is still " + verdict
	case len(notice.Warned) > 0:
		return fmt.Sprintf("%s has a warning: %s", run.Source, notice.Warned[0].Reason)
	}
	return fmt.Sprintf("%s has %d new and %d changed rows", run.Source, run.New, run.Updated)
}

func verdictOf(status model.Status, reason model.Reason) string {
	if reason == "" {
		return string(status)
	}
	return fmt.Sprintf("%s (%s)", status, reason)
}

// brokenLines gives each start URL that broke its verdict, and the problem that decided it.
func brokenLines(notice *model.Notice) []string {
	run := &notice.Run
	var lines []string
	for _, url := range notice.Broke[:min(len(notice.Broke), listed)] {
		line, reason := "", run.Reason
		if at := slices.IndexFunc(run.URLs, func(u model.URLRun) bool { return u.URL == url }); at >= 0 {
			line, reason = url+" is "+verdictOf(run.URLs[at].Status, run.URLs[at].Reason), run.URLs[at].Reason
		}
		// A fault on a later page or a detail has that page's URL.
		at := slices.IndexFunc(run.Problems, func(p model.Problem) bool { return p.URL == url && p.Reason == reason })
		if at < 0 {
			at = slices.IndexFunc(run.Problems, func(p model.Problem) bool {
				return p.Reason == reason && !slices.ContainsFunc(run.URLs, func(u model.URLRun) bool { return u.URL == p.URL })
			})
		}
		if at < 0 {
			at = slices.IndexFunc(run.Problems, func(p model.Problem) bool { return p.URL == url })
		}
		if at >= 0 {
			if problem := run.Problems[at]; problem.URL == url {
				line += ": " + problem.Message
			} else {
				line += ": " + problem.URL + ": " + problem.Message
			}
		}
		lines = append(lines, cmp.Or(strings.TrimPrefix(line, ": "), verdictOf(run.Status, run.Reason)))
	}
	return lines
}

// rowLines shows each row by its first few values, and its link.
func rowLines(table store.Table, rows []model.Item) []string {
	const values = 4
	lines := make([]string, len(rows))
	for i, row := range rows {
		var parts []string
		var link string
		for _, column := range table.Columns {
			switch v := row[column.Name]; {
			case !v.IsSet() || column.Type == model.HTML || column.Name == "guid":
			case column.Type == model.URL:
				link = cmp.Or(link, v.Text)
			case len(parts) < values && (len(parts) == 0 || model.Excerpt(v.Text) == v.Text):
				parts = append(parts, excerpt(v.Text))
			}
		}
		lines[i] = strings.Join(parts, " · ") + " " + link
	}
	return lines
}

func changeLines(changes []store.Change) []string {
	shown := func(v model.Value) string { return cmp.Or(excerpt(v.Text), "(none)") }
	lines := make([]string, len(changes))
	for i, change := range changes {
		lines[i] = fmt.Sprintf("%s %s: %s → %s", change.Label, change.Column.Name, shown(change.Old), shown(change.New))
	}
	return lines
}

// excerpt shortens a value, but leaves no half of a link.
func excerpt(text string) string {
	if link().FindString(text) == text {
		return text
	}
	if short := model.Excerpt(text); strings.HasSuffix(short, "…") {
		return dropCutLink(strings.TrimSuffix(short, "…")) + "…"
	}
	return text
}
