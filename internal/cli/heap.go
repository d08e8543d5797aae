package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Go lets as much garbage gather as there is memory in use. With the few megabytes that most crawls hold, it would collect
// after every few pages, and a large run would take twice its memory. So the garbage may be usualGarbage, whatever
// is in use. That is set as a percentage, which has a least for very large heaps, and a most since it may be one collection late.
const (
	usualGarbage              = 28 << 20
	leastPercent, mostPercent = 33, 200
)

// paceCollector applies that rule from now on, unless the user has set GOGC.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	var adjust func(struct{})
	adjust = func(struct{}) {
		metrics.Read(live)
		debug.SetGCPercent(int(min(max(100*usualGarbage/max(1, live[0].Value.Uint64()), leastPercent), mostPercent)))
		// Nothing refers to the new object, so its cleanup follows the next collection.
		runtime.AddCleanup(new(*byte), adjust, struct{}{})
	}
	adjust(struct{}{})
}
