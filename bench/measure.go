package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// launchCommand makes this program a launcher. Linux counts a parent's memory in its child's
// peak, so what is measured is started by a small process, and not by the one that holds the sites.
const launchCommand = "launch"

// cost is what one process took.
type cost struct {
	CPU, Elapsed time.Duration // CPU is user and system time
	MB           float64       // the peak of resident memory
}

// launch runs a command, writes its cost to descriptor 3, and returns its exit status.
func launch(command []string) int {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	began := time.Now()
	err := cmd.Run()
	if err == nil {
		state := cmd.ProcessState
		err = json.NewEncoder(os.NewFile(3, "cost")).Encode(cost{CPU: state.UserTime() + state.SystemTime(),
			Elapsed: time.Since(began), MB: float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

// measure runs a command, which must succeed.
func measure(ctx context.Context, stdout io.Writer, command ...string) (c cost, err error) {
	self, err := os.Executable()
	if err != nil {
		return c, err
	}
	report, reporter, err := os.Pipe()
	if err != nil {
		return c, err
	}
	defer report.Close()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, self, append([]string{launchCommand}, command...)...)
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = stdout, &stderr, []*os.File{reporter}
	err = cmd.Run()
	reporter.Close()
	if err != nil {
		return c, fmt.Errorf("%s: %w\n%.2000s", command[0], err, stderr.Bytes())
	}
	return c, json.NewDecoder(report).Decode(&c)
}

// inTurn runs round again and again, and returns the median of each cost that it gives. What is
// compared is so measured in turn, and meets the same disturbances.
func inTurn(rounds int, round func() ([]cost, error)) ([]cost, error) {
	var all [][]cost
	for range rounds {
		costs, err := round()
		if err != nil {
			return nil, err
		}
		all = append(all, costs)
	}
	medians := make([]cost, len(all[0]))
	for i := range medians {
		medians[i] = cost{
			CPU:     median(all, func(costs []cost) time.Duration { return costs[i].CPU }),
			Elapsed: median(all, func(costs []cost) time.Duration { return costs[i].Elapsed }),
			MB:      median(all, func(costs []cost) float64 { return costs[i].MB }),
		}
	}
	return medians, nil
}

func median[T cmp.Ordered](rounds [][]cost, figure func([]cost) T) T {
	var figures []T
	for _, costs := range rounds {
		figures = append(figures, figure(costs))
	}
	slices.Sort(figures)
	return figures[len(figures)/2]
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }
