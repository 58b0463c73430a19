package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// paceCollector sets the garbage collector for one bundle run, unless GOGC does.
func paceCollector(isSite bool) {
	switch {
	case os.Getenv("GOGC") != "":
	case isSite:
		// A site is held in memory whole, so garbage may not take as much again.
		debug.SetGCPercent(50)
	default:
		// The next collection waits for a heap of 16 MB, which most recipes never reach.
		// The usual pace returns within one more.
		usual := debug.SetGCPercent(400)
		runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}
