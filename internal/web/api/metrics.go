package api

import (
	"bytes"
	"fmt"
	"net/http"
	"runtime"
	runtimemetrics "runtime/metrics"
	"strconv"
	"time"

	"sujip/internal/app"
	"sujip/internal/model"
)

// verdicts returns the statuses in which a run can end.
func verdicts() []model.Status {
	return []model.Status{model.OK, model.Suspect, model.Partial, model.Blocked, model.Failed, model.Skipped, model.Interrupted}
}

// gauges writes Prometheus's text format. Every value is read from the database at each scrape, so none
// is lost in a restart, and runs of other processes count too.
type gauges struct {
	bytes.Buffer
	name string
}

func (g *gauges) begin(name, help string) *gauges {
	g.name = "sujip_" + name
	fmt.Fprintf(g, "# HELP %s %s\n# TYPE %[1]s gauge\n", g.name, help)
	return g
}

// add takes labels as names and values in turn. The values are printable, so Go quotes them as Prometheus does.
func (g *gauges) add(value float64, labels ...string) {
	g.WriteString(g.name)
	for i, separator := 0, "{"; i < len(labels); i, separator = i+2, "," {
		fmt.Fprintf(g, "%s%s=%q", separator, labels[i], labels[i+1])
	}
	if len(labels) > 0 {
		g.WriteByte('}')
	}
	fmt.Fprintln(g, "", strconv.FormatFloat(value, 'f', -1, 64))
}

func (s *server) metrics(w http.ResponseWriter, r *http.Request) error {
	states, err := s.daemon.Sources(r.Context())
	if err != nil {
		return err
	}
	var g gauges
	memory := []runtimemetrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	runtimemetrics.Read(memory)
	g.begin("build_info", "Always 1.").add(1, "version", s.version)
	g.begin("start_timestamp_seconds", "When this process began to serve.").add(seconds(s.started))
	g.begin("config_ok", "0 while the config on disk is refused, and an older one is in force.").add(oneIf(s.daemon.ReloadError() == nil))
	g.begin("goroutines", "The goroutines of this process.").add(float64(runtime.NumGoroutine()))
	g.begin("heap_bytes", "The memory that objects take.").add(float64(memory[0].Value.Uint64()))
	g.ofSources(states)
	g.ofLastRuns(states)
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = g.WriteTo(w) // a caller who has gone cannot be told
	return nil
}

func (g *gauges) ofSources(states []app.SourceState) {
	g.begin("source_running", "1 while a run is under way or waits for its turn.")
	for _, state := range states {
		g.add(oneIf(state.Running), "source", state.Name)
	}
	g.begin("source_last_ok_timestamp_seconds", "When a run last ended ok, or 0 if none has.")
	for _, state := range states {
		g.add(seconds(state.LastOK), "source", state.Name)
	}
	g.begin("source_next_run_timestamp_seconds", "When a scheduled source is next due.")
	for _, state := range states {
		if !state.NextRun.IsZero() {
			g.add(seconds(state.NextRun), "source", state.Name)
		}
	}
	g.begin("source_status", "1 for the status of the last run that ended, and 0 for the others.")
	for _, state := range states {
		for _, status := range verdicts() {
			g.add(oneIf(state.LastRun != nil && state.LastRun.Status == status), "source", state.Name, "status", string(status))
		}
	}
}

func (g *gauges) ofLastRuns(states []app.SourceState) {
	for _, gauge := range []struct {
		name, help string
		of         func(*model.Run) float64
	}{
		{"timestamp_seconds", "When the last run that ended began.", func(r *model.Run) float64 { return seconds(r.Started) }},
		{"duration_seconds", "How long that run took.", func(r *model.Run) float64 { return float64(r.DurationMS) / 1000 }},
		{"requests", "The requests of that run.", func(r *model.Run) float64 { return float64(r.Requests) }},
		{"items", "The items of that run.", func(r *model.Run) float64 { return float64(r.Items) }},
		{"new_rows", "The rows that it added.", func(r *model.Run) float64 { return float64(r.New) }},
		{"updated_rows", "The rows that it changed.", func(r *model.Run) float64 { return float64(r.Updated) }},
		{"rejected_items", "The items that it rejected.", func(r *model.Run) float64 { return float64(r.Rejected) }},
	} {
		g.begin("source_last_run_"+gauge.name, gauge.help)
		for _, state := range states {
			if state.LastRun != nil {
				g.add(gauge.of(state.LastRun), "source", state.Name)
			}
		}
	}
}

func seconds(t time.Time) float64 { return float64(max(0, t.Unix())) }

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
