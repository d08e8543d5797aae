package api

import (
	"context"
	"net/http"
	"runtime"
	runtimemetrics "runtime/metrics"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"sujip/internal/app"
	"sujip/internal/model"
)

// scrapeLimit is well within the 10 s that Prometheus waits by default.
const scrapeLimit = 5 * time.Second

// verdicts returns the statuses in which a run can end.
func verdicts() []model.Status {
	return []model.Status{model.OK, model.Suspect, model.Partial, model.Blocked, model.Failed, model.Skipped, model.Interrupted}
}

// gauges is one scrape. The sources' values are read from the database each time, so none is lost
// in a restart, and runs of other processes count too.
type gauges struct{ *prometheus.Registry }

func (g gauges) add(name, help string, labels ...string) *prometheus.GaugeVec {
	gauge := prometheus.NewGaugeVec(prometheus.GaugeOpts{Namespace: "sujip", Name: name, Help: help}, labels)
	g.MustRegister(gauge)
	return gauge
}

func (g gauges) set(name, help string, value float64) { g.add(name, help).WithLabelValues().Set(value) }

func (s *server) metrics(w http.ResponseWriter, r *http.Request) error {
	// A database that cannot be read costs the scrape its sources, and not the gauge that says so.
	ctx, cancel := context.WithTimeout(r.Context(), scrapeLimit)
	defer cancel()
	states, err := s.daemon.Sources(ctx)
	health := s.daemon.Health()
	g := gauges{prometheus.NewRegistry()}
	memory := []runtimemetrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	runtimemetrics.Read(memory)
	g.add("build_info", "Always 1.", "version").WithLabelValues(s.version).Set(1)
	g.set("start_timestamp_seconds", "When this process began to serve.", seconds(s.started))
	g.set("config_ok", "0 while the config on disk is refused, and an older one is in force.", oneIf(s.daemon.ReloadError() == nil))
	g.set("database_ok", "0 while the database cannot be written.", oneIf(err == nil && health.Database == nil))
	if s.daemon.Config().Redis != "" {
		g.set("redis_ok", "0 while Redis cannot be used.", oneIf(health.Redis == nil))
		g.set("workers_ok", "0 while tasks wait that no worker takes.", oneIf(health.Workers == nil))
	}
	g.set("goroutines", "The goroutines of this process.", float64(runtime.NumGoroutine()))
	g.set("heap_bytes", "The memory that objects take.", float64(memory[0].Value.Uint64()))
	g.ofSources(states)
	g.ofLastRuns(states)
	promhttp.HandlerFor(g, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	return nil
}

func (g gauges) ofSources(states []app.SourceState) {
	running := g.add("source_running", "1 while a run is under way or waits in the queue.", "source")
	overdue := g.add("source_overdue", "1 if a scheduled time has long gone by with no run.", "source")
	warning := g.add("source_warning", "1 if the last run that ended was ok, and has this warning.", "source", "reason")
	lastOK := g.add("source_last_ok_timestamp_seconds", "When a run last ended ok, or 0 if none has.", "source")
	nextRun := g.add("source_next_run_timestamp_seconds", "When a scheduled source is next due.", "source")
	lastStatus := g.add("source_status", "1 for the status of the last run that ended, and 0 for the others.", "source", "status")
	for _, state := range states {
		running.WithLabelValues(state.Name).Set(oneIf(state.Running))
		overdue.WithLabelValues(state.Name).Set(oneIf(state.Overdue))
		lastOK.WithLabelValues(state.Name).Set(seconds(state.LastOK))
		if !state.NextRun.IsZero() {
			nextRun.WithLabelValues(state.Name).Set(seconds(state.NextRun))
		}
		for _, reason := range []model.Reason{model.Stale, model.Gap} {
			warned := state.LastRun != nil && state.LastRun.Status == model.OK &&
				slices.ContainsFunc(state.LastRun.Problems, func(problem model.Problem) bool { return problem.Reason == reason })
			warning.WithLabelValues(state.Name, string(reason)).Set(oneIf(warned))
		}
		for _, status := range verdicts() {
			lastStatus.WithLabelValues(state.Name, string(status)).Set(oneIf(state.LastRun != nil && state.LastRun.Status == status))
		}
	}
}

func (g gauges) ofLastRuns(states []app.SourceState) {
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
		values := g.add("source_last_run_"+gauge.name, gauge.help, "source")
		for _, state := range states {
			if state.LastRun != nil {
				values.WithLabelValues(state.Name).Set(gauge.of(state.LastRun))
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
