package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// limitMemory keeps garbage from doubling the 2 GB for which the limits on input are set.
func limitMemory() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(1500 << 20)
	}
}

// collectOften is for a command that holds much in memory. By default, garbage may take as much again.
func collectOften() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
}

// collectAsItGrows is collectOften for a command whose input may be small, and then gains more from few collections.
// After each, it leaves room for 80 MB of garbage, or for half as much as is live if that is more.
func collectAsItGrows() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const room, leastHeap = 80 << 20, 10 << 20
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(50, int(100*room/max(float64(live[0].Value.Uint64()), leastHeap))))
	runtime.AddCleanup(new(*int), func(struct{}) { collectAsItGrows() }, struct{}{})
}
