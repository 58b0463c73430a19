package cli

import (
	"os"
	"runtime/debug"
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
