package alert

import (
	"cmp"
	"fmt"
	"strings"

	"sujip/internal/config"
	"sujip/internal/model"
)

// composeWatch words what a watch found.
func composeWatch(cfg *config.Config, run *model.Run, news model.WatchNews) message {
	rows := fmt.Sprintf("%d rows meet", news.Count)
	if news.Count == 1 {
		rows = "1 row meets"
	}
	m := message{title: cfg.Hide(fmt.Sprintf("sujip: in %s, %s %s", run.Source, rows, strings.Join(strings.Fields(news.When), " "))), run: run, lines: []string{""}}
	for _, row := range news.Rows {
		m.lines = append(m.lines, "- "+cfg.Hide(watchedLine(row)))
	}
	if more := news.Count - len(news.Rows); more > 0 {
		m.lines = append(m.lines, fmt.Sprintf("and %d more", more))
	}
	m.lines = append(m.lines, "", fmt.Sprintf("Run %d, %s.", run.ID, run.Started.In(cfg.Timezone).Format("2006-01-02 15:04 MST")))
	return m
}

func watchedLine(row model.WatchedRow) string {
	shown := func(excerpt string) string {
		if start, cut := strings.CutSuffix(excerpt, "…"); cut {
			return dropCutLink(start) + "…"
		}
		return cmp.Or(excerpt, "(none)")
	}
	var parts []string
	for _, text := range row.Label {
		parts = append(parts, shown(text))
	}
	for _, field := range row.Fields {
		if field.Changed {
			parts = append(parts, fmt.Sprintf("%s: %s → %s", field.Name, shown(field.Was), shown(field.Value)))
		} else {
			parts = append(parts, field.Name+": "+shown(field.Value))
		}
	}
	if row.New {
		parts = append(parts, "new")
	} else if row.Removed {
		parts = append(parts, "removed")
	}
	return strings.Join(strings.Fields(strings.Join(parts, " · ")+" "+row.Link), " ")
}
