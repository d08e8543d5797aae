package k8s

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"sujip/internal/config"
)

const (
	servers = "database: postgres://app:${DB_PASSWORD}@db/app\nredis: redis://redis\n"
	shop    = "url: 'https://a.example/', fields: {url: a@href}"
)

type podTemplate struct {
	Spec struct {
		Containers []struct {
			Args []string
			Env  []struct{ Name, Value string }
		}
		Volumes []struct {
			ConfigMap struct{ Items []struct{ Key, Path string } } `yaml:"configMap"`
		}
	}
}

type manifest struct {
	Kind string
	Data map[string]string
	Spec struct {
		Schedule    string
		TimeZone    string `yaml:"timeZone"`
		Replicas    int
		Template    podTemplate
		JobTemplate struct {
			Spec struct{ Template podTemplate }
		} `yaml:"jobTemplate"`
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeAll(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o750))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func plan(t *testing.T, files map[string]string, workers int) (*Release, error) {
	t.Setenv("DB_PASSWORD", "planted-4711")
	cfg, err := config.Load(filepath.Join(writeAll(t, files), "app/sujip.yaml"))
	must(t, err)
	return Plan(cfg, Options{Image: "sujip:1", Name: "sujip", Secret: "sujip", Workers: workers})
}

// render also returns a line for each manifest.
func render(t *testing.T, files map[string]string, workers int) (all []manifest, lines []string) {
	release, err := plan(t, files, workers)
	must(t, err)
	var out bytes.Buffer
	if must(t, release.Write(&out)); strings.Contains(out.String(), "planted") {
		t.Error("a variable's value is in the manifests")
	}
	for decoder := yaml.NewDecoder(&out); ; {
		var m manifest
		err := decoder.Decode(&m)
		if errors.Is(err, io.EOF) {
			return all, lines
		}
		must(t, err)
		line := m.Kind
		for _, c := range m.Spec.JobTemplate.Spec.Template.Spec.Containers {
			line += fmt.Sprint(" ", c.Args, " ", m.Spec.Schedule, " ", m.Spec.TimeZone)
		}
		for _, c := range m.Spec.Template.Spec.Containers {
			line += fmt.Sprint(" ", c.Args, " ", m.Spec.Replicas)
		}
		all, lines = append(all, m), append(lines, line)
	}
}

func sameLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCronJobsGetTheConfigAsItIsWritten(t *testing.T) {
	files := map[string]string{
		"app/sujip.yaml": "\ufeff" + servers + "timezone: Asia/Seoul\r\ninclude: [sources/*.yaml, ../common.yaml]\r\n" +
			"sources: [{name: '007', schedule: '0 4 * * *', " + shop + "}, {name: manual, " + shop + "}]",
		"app/sources/가게.yaml": "  # indented 😀\n---\n{name: 가게, schedule: '0  4 * * *', " + shop + "}\n\n\n",
		"common.yaml":         "{name: often, schedule: '@every 6h', " + shop + "}\n\n",
	}
	all, lines := render(t, files, 0)
	sameLines(t, lines, "ConfigMap", "CronJob [crawl 007 가게] 0 4 * * * Asia/Seoul", "CronJob [crawl often] 0 */6 * * * Asia/Seoul",
		"CronJob [load] */5 * * * * Asia/Seoul")

	pod, mounted := all[1].Spec.JobTemplate.Spec.Template.Spec, map[string]string{}
	for _, item := range pod.Volumes[0].ConfigMap.Items {
		if mounted[item.Path] = all[0].Data[item.Key]; mounted[item.Path] != files[item.Path] {
			t.Errorf("%s has become %q", item.Path, mounted[item.Path])
		}
	}
	cfg, err := config.Load(strings.Replace(pod.Containers[0].Env[0].Value, mountPath, writeAll(t, mounted), 1))
	if must(t, err); len(cfg.Sources) != 4 {
		t.Errorf("a pod finds %d sources, want 4", len(cfg.Sources))
	}
}

func TestOtherShapes(t *testing.T) {
	const sources = "sources: [{name: a, schedule: '@daily', " + shop + "}]\n"
	_, lines := render(t, map[string]string{"app/sujip.yaml": servers + sources + "server: {token: '${DB_PASSWORD}'}"}, 3)
	sameLines(t, lines, "ConfigMap", "Deployment [serve --listen 0.0.0.0:8080] 1", "Service", "Deployment [worker] 3", "Deployment [load --follow] 1")
	_, lines = render(t, map[string]string{"app/sujip.yaml": "database: mysql://db/app\nmail: {url: 'smtp://mail', from: a@a.example}\n" + sources +
		"reports: [{name: morning, schedule: '0 8 * * 1-5', to: [a@a.example]}]"}, 0)
	sameLines(t, lines, "ConfigMap", "CronJob [run a] @daily UTC", "CronJob [report morning --send] 0 8 * * 1-5 UTC")
}

func TestWhatCannotWorkInAPodIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"redis: redis://redis":                                                    "SQLite",
		servers + "archive: {url: out}":                                           "s3://",
		servers + "include: [/absent/*.y]":                                        "relative",
		"database: mysql://app:pw@db/app":                                         "sujip.yaml:1: database",
		servers + "timezone: Local":                                               "Asia/Seoul",
		servers + "# -----BEGIN RSA PRIVATE KEY-----":                             "private key",
		"database: mysql://db/app":                                                "nothing would ever run",
		servers + "#" + strings.Repeat("x", mapLimit):                             "split the config",
		servers + "sources: [{name: a, schedule: '@every 5s', " + shop + "}]":     "--workers",
		servers + "sources: [{name: a, schedule: '@auto 15m..1d', " + shop + "}]": "keeps an `@auto` schedule",
	} {
		if _, err := plan(t, map[string]string{"app/sujip.yaml": text}, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestSchedules(t *testing.T) {
	for text, want := range map[string]string{
		"*/10 9-18 1,15 * *": "*/10 9-18 1,15 * *", "0 4 * * 5-7": "0 4 * * 0,5,6", "0 4 * JAN MON-WED": "0 4 * 1 1,2,3",
		"@every 1d": "0 0 * * *", "@every 15m": "*/15 * * * *", "@every 7d": "@every 168h0m0s", "@every 90m": "@every 1h30m0s",
	} {
		if got, err := cronText(text); got != want {
			t.Errorf("%s: got %q and %v, want %q", text, got, err, want)
		}
	}
}
