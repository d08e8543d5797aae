// Package k8s writes the Kubernetes manifests that run a config.
package k8s

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
)

//go:embed manifests.tmpl
var manifests string

// Options is what the manifests need beside the config.
type Options struct {
	Image, Name string
	Namespace   string // may be empty
	Secret      string
	Workers     int // 0 is CronJobs
}

// Release is all that runs one config.
type Release struct {
	Options
	Bundle    *bundle
	Workloads []workload
	// Variables is what the Secret should hold.
	Variables []string
	// Notes is what the user must still see to.
	Notes []string
}

// workload is a CronJob if it has a schedule, and else a Deployment.
type workload struct {
	Name, Component string
	Args            []string
	Schedule, Zone  string
	Deadline        int // in seconds: how late a job may still start, or 0
	Replicas        int
	Port            int
	Browser         bool
}

// Plan works out a config's release, and refuses what cannot work in a pod.
func Plan(cfg *config.Config, o Options) (*Release, error) {
	if err := check(cfg, o); err != nil {
		return nil, err
	}
	r := &Release{Options: o, Variables: slices.Clone(cfg.Variables)}
	if cfg.Downloads != nil || cfg.Archive != nil || cfg.WARC != nil {
		r.Variables = append(r.Variables, "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
	}
	if err := r.pack(cfg); err != nil {
		return nil, err
	}
	if o.Workers > 0 {
		r.deployments(cfg)
	} else if err := r.cronJobs(cfg); err != nil {
		return nil, err
	}
	for _, source := range cfg.Sources {
		if len(source.Command) > 0 {
			r.notef("source %s runs a command, which must be in the image", source.Name)
		}
	}
	if slices.ContainsFunc(r.Workloads, func(w workload) bool { return w.Browser }) {
		r.notef("the image needs Chromium. The pods that run it have seccomp Unconfined, since the default profile forbids Chromium's own sandbox")
	}
	return r, nil
}

func check(cfg *config.Config, o Options) error {
	// A CronJob's name has at most 52 characters, and ours add 15.
	label := regexp.MustCompile(`^[a-z]([-a-z0-9]{0,35}[a-z0-9])?$`)
	switch {
	case o.Image == "" || strings.ContainsAny(o.Image, " \t\r\n"):
		return errors.New("--image must be an image's name, such as registry.example/sujip:1.0")
	case !label.MatchString(o.Name):
		return errors.New("--name must be up to 37 lower-case letters, digits and -, and start with a letter")
	case !strings.Contains(cfg.Database.Reveal(), "://"):
		return errors.New("a SQLite file would be lost with its pod: set `database` to a postgres://, mysql:// or sqlserver:// URL")
	case cfg.Archive != nil && !strings.Contains(cfg.Archive.URL, "://"):
		return errors.New("an archive in a folder would be lost with its pod: set `archive.url` to s3://bucket/prefix")
	case cfg.Downloads != nil && !strings.Contains(cfg.Downloads.URL, "://"):
		return errors.New("files in a folder would be lost with their pod: set `files.url` to s3://bucket/prefix")
	case cfg.WARC != nil && !strings.Contains(cfg.WARC.URL, "://"):
		return errors.New("pages in a folder would be lost with their pod: set `warc.url` to s3://bucket/prefix")
	case len(cfg.LiteralSecrets) > 0:
		return fmt.Errorf("a ConfigMap is no place for a secret: write ${NAME} for each of these, and put its value into the Secret:\n%s", strings.Join(cfg.LiteralSecrets, "\n"))
	case cfg.Timezone == time.Local || slices.ContainsFunc(cfg.Sources, func(s *config.Source) bool { return s.Timezone == time.Local }):
		return errors.New("`timezone: Local` is this machine's zone, which neither Kubernetes nor a pod knows: name it, such as Asia/Seoul")
	case o.Workers > 0 && cfg.Redis == "":
		return errors.New("workers take their tasks from Redis: add `redis` to the config, or leave out --workers")
	}
	return nil
}

func (r *Release) notef(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func usesBrowser(source *config.Source) bool {
	return source.Browser != nil || source.Detail != nil && source.Detail.Browser != nil
}

func (r *Release) deployments(cfg *config.Config) {
	serve := workload{Name: "serve", Component: "server", Args: []string{"serve", "--listen", "127.0.0.1:8080"}, Replicas: 1, Browser: cfg.Postings.Browser}
	if cfg.Server.Token != "" {
		serve.Args[2], serve.Port = "0.0.0.0:8080", 8080
	} else {
		r.notef("without `server.token` the dashboard has no Service: reach it with `kubectl port-forward deployment/%s-serve 8080`", r.Name)
	}
	r.Workloads = []workload{
		serve,
		{Name: "worker", Component: "worker", Args: []string{"worker"}, Replicas: r.Workers, Browser: slices.ContainsFunc(cfg.Sources, usesBrowser)},
		{Name: "load", Component: "loader", Args: []string{"load", "--follow"}, Replicas: 1},
	}
}

func (r *Release) cronJobs(cfg *config.Config) error {
	command := "crawl"
	if cfg.Redis == "" {
		command = "run"
	}
	var unscheduled []string
	for _, source := range cfg.Sources {
		if source.Schedule == "" {
			if !source.External {
				unscheduled = append(unscheduled, source.Name)
			}
			continue
		}
		schedule, err := cronText(source.Schedule)
		if err != nil {
			return fmt.Errorf("the schedule of source %s: %w", source.Name, err)
		}
		// The name comes of the schedule, so that a new source renames no job.
		name := command + "-" + model.Key(schedule)[:8]
		at := slices.IndexFunc(r.Workloads, func(w workload) bool { return w.Name == name })
		if at < 0 {
			at, r.Workloads = len(r.Workloads), append(r.Workloads,
				workload{Name: name, Component: "crawler", Args: []string{command}, Schedule: schedule, Zone: cfg.Timezone.String(), Deadline: onTime})
		}
		job := &r.Workloads[at]
		job.Args, job.Browser = append(job.Args, source.Name), job.Browser || usesBrowser(source)
		if source.CatchUp {
			job.Deadline = 0
		}
	}
	if len(unscheduled) > 0 {
		r.notef("these sources have no `schedule`, and so no CronJob: %s", strings.Join(unscheduled, ", "))
	}
	if cfg.Redis != "" {
		r.Workloads = append(r.Workloads,
			workload{Name: "load", Component: "loader", Args: []string{"load"}, Schedule: loaderSchedule, Zone: cfg.Timezone.String(), Deadline: onTime})
	}
	for _, report := range cfg.Reports {
		if report.Schedule == "" {
			continue
		}
		schedule, err := cronText(report.Schedule)
		if err != nil {
			return fmt.Errorf("the schedule of report %s: %w", report.Name, err)
		}
		r.Workloads = append(r.Workloads, workload{Name: "report-" + model.Key(report.Name)[:7], Component: "report",
			Args: []string{"report", report.Name, "--send"}, Schedule: schedule, Zone: cfg.Timezone.String()})
	}
	if len(r.Workloads) == 0 {
		return errors.New("nothing would ever run: give a source a `schedule`")
	}
	return nil
}

// Write prints the manifests as one YAML stream.
func (r *Release) Write(out io.Writer) error {
	// JSON is YAML, and never takes a name such as `no` or `1e3` for anything but text.
	t, err := template.New("").Funcs(template.FuncMap{"json": func(value any) (string, error) {
		text, err := json.Marshal(value)
		return string(text), err
	}}).Parse(manifests)
	if err != nil {
		return err
	}
	pod := func(w workload, indent int) (string, error) {
		var text strings.Builder
		err := t.ExecuteTemplate(&text, "pod", struct {
			*Release
			Workload workload
		}{r, w})
		return indented(text.String(), indent), err
	}
	return t.Execute(out, struct {
		*Release
		Pod func(workload, int) (string, error)
	}{r, pod})
}

func indented(text string, by int) string {
	return strings.ReplaceAll("\n"+strings.Trim(text, "\n"), "\n", "\n"+strings.Repeat(" ", by))
}
