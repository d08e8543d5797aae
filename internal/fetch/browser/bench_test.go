package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"sujip/internal/config"
	"sujip/internal/testkit"
)

// BenchmarkRender renders a script-built list again and again, in one run. Use -benchtime 500x.
// It reports the median time, and the most memory of the process tree in the first and last fifth.
func BenchmarkRender(b *testing.B) {
	testkit.Program(b, "chromium")
	site := testkit.NewSite(b).Page("/api", "["+strings.ReplaceAll(count(20), " ", ",")+"]").
		Page("/", app("", "fetch('/api').then(r => r.json()).then(ids => ids.forEach(add))"))
	r := ownRig(b, config.Network{})
	run := r.session()
	var seconds, megabytes []float64
	for b.Loop() {
		began := time.Now()
		r.read(b, run, Request{URL: site.URL}).gives(b, count(20))
		seconds = append(seconds, time.Since(began).Seconds())
		b.StopTimer()
		megabytes = append(megabytes, treeMemory(os.Getpid()))
		b.StartTimer()
	}
	slices.Sort(seconds)
	fifth := max(len(megabytes)/5, 1)
	b.ReportMetric(seconds[len(seconds)/2], "median-s")
	b.ReportMetric(slices.Max(megabytes[:fifth]), "first-MB")
	b.ReportMetric(slices.Max(megabytes[len(megabytes)-fifth:]), "last-MB")
}

// treeMemory sums the proportional set size of a process and all below it, in MB. It needs Linux.
func treeMemory(pid int) float64 {
	var kilobytes float64
	rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	if _, sleep, found := strings.Cut(string(rollup), "\nPss:"); found {
		_, _ = fmt.Sscan(sleep, &kilobytes)
	}
	total := kilobytes / 1024
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, thread := range threads {
		children, _ := os.ReadFile(thread)
		for child := range strings.FieldsSeq(string(children)) {
			if pid, err := strconv.Atoi(child); err == nil {
				total += treeMemory(pid)
			}
		}
	}
	return total
}
