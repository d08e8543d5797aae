// Command bench measures sujip beside a Colly program, on sites that it serves on loopback.
// docs/measurements.md has the method and the figures. It runs on Linux, from this folder:
//
//	go run . [-pages FOLDER] [WORK...]
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
)

// bench is what the works share.
type bench struct {
	dir          string // for configs and databases
	sujip, colly string
	articles     [][]byte // gzipped
	server       string   // the URL of the database for new projects, or "" for SQLite
	rounds       int
	missed       int
}

type work struct {
	name string
	run  func(*bench, context.Context) error
}

var works = []work{
	{"news", (*bench).news},
	{"paced", (*bench).paced},
	{"again", (*bench).again},
	{"kept", (*bench).kept},
	{"scale", (*bench).scale},
	{"feeds", (*bench).feeds},
	{"manual", (*bench).manual},
	{"large-site", (*bench).largeSite},
	{"export", (*bench).export},
	{"copy", (*bench).copy},
	{"start", (*bench).start},
	{"years-history", onEachDatabase((*bench).longHistory)},
	{"years-items", onEachDatabase((*bench).manyItems)},
	{"years-sources", onEachDatabase((*bench).manySources)},
	{"years-serve", onEachDatabase((*bench).longServe)},
}

func main() {
	if len(os.Args) > 1 && os.Args[1] == launchCommand {
		os.Exit(launch(os.Args[2:]))
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	var b bench
	pages := flag.String("pages", "", "a `folder` of saved news pages in UTF-8 (.html or .html.gz), in place of generated ones")
	flag.StringVar(&b.sujip, "sujip", "", "the `binary` to measure (default: built from the parent folder)")
	flag.IntVar(&b.rounds, "rounds", 3, "how often each comparison of CPU time is made; the median is printed")
	flag.Parse()
	chosen, err := choose(flag.Args())
	if err != nil {
		return err
	}
	if b.rounds < 1 {
		return fmt.Errorf("-rounds is %d, and must be 1 or more", b.rounds)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if b.dir, err = os.MkdirTemp("", "sujip-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)

	if *pages == "" {
		b.articles = generatedArticles()
	} else if b.articles, err = savedArticles(*pages); err != nil {
		return err
	}
	if b.sujip == "" {
		if b.sujip, err = b.build(ctx, "..", "./cmd/sujip"); err != nil {
			return err
		}
	}
	if b.colly, err = b.build(ctx, ".", "./colly"); err != nil {
		return err
	}
	for _, w := range chosen {
		if err := w.run(&b, ctx); err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
	}
	if b.missed > 0 {
		return fmt.Errorf("targets missed: %d", b.missed)
	}
	return nil
}

// choose also takes the start of several names, as "years".
func choose(names []string) ([]work, error) {
	if len(names) == 0 {
		return works, nil
	}
	var known []string
	for _, w := range works {
		known = append(known, w.name)
	}
	var chosen []work
	for _, name := range names {
		matching := slices.DeleteFunc(slices.Clone(works), func(w work) bool { return w.name != name && !strings.HasPrefix(w.name, name+"-") })
		if len(matching) == 0 {
			return nil, fmt.Errorf("there is no work %q: choose from %s", name, strings.Join(known, ", "))
		}
		chosen = append(chosen, matching...)
	}
	return chosen, nil
}

func (b *bench) build(ctx context.Context, module, program string) (string, error) {
	binary := filepath.Join(b.dir, filepath.Base(program))
	cmd := exec.CommandContext(ctx, "go", "build", "-o", binary, program)
	cmd.Dir = module
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s (run this in bench/): %w\n%s", program, err, output)
	}
	return binary, nil
}

// atMost prints a figure beside its target.
func (b *bench) atMost(what string, got, limit float64) {
	verdict := "met"
	if got > limit {
		verdict = "MISSED"
		b.missed++
	}
	fmt.Printf("  %-44s %8.2f   at most %-5g %s\n", what, got, limit, verdict)
}

func show(what string, c cost) {
	fmt.Printf("  %-44s %6.2f s CPU %6.2f s %5.0f MB\n", what, c.CPU.Seconds(), c.Elapsed.Seconds(), c.MB)
}
