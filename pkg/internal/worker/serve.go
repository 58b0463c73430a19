package worker

import (
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// jobVariable is set in a worker's environment, and nowhere else.
	jobVariable = "AICR_INTERNAL_WORKER"
	greeting    = "aicr worker ready\n"
	outOfMemory = "out of memory"
)

// Serve must be called by the init function of the job's package. In a worker
// for that job it calls render for each Run, and never returns.
func (j Job) Serve(render func(Conn) error) {
	if os.Getenv(jobVariable) != string(j) {
		return
	}
	// The libraries log values, and Ctrl-C is the parent's to answer.
	log.SetOutput(io.Discard)
	signal.Ignore(os.Interrupt)
	// Garbage must not count against the limit.
	debug.SetMemoryLimit(maxMemory * 3 / 4)
	go watchMemory()
	widen(os.Stdin)
	widen(os.Stdout)

	requests, relay := io.Pipe()
	go func() {
		_, _ = io.Copy(relay, os.Stdin) // however it ends, the parent is gone
		os.Exit(0)
	}()
	conn := newConn(requests, os.Stdout)
	fmt.Print(greeting)
	os.Stdout = os.Stderr
	go func() {
		for {
			if err := render(conn); err != nil {
				quit(err.Error())
			}
		}
	}()
	// While Go initialises, this goroutine is tied to its thread, which would slow each message.
	select {}
}

// watchMemory sees a large allocation as soon as it is made, before it is filled.
func watchMemory() {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(sampling) {
		if metrics.Read(samples); samples[0].Value.Uint64()-samples[1].Value.Uint64() > maxMemory {
			quit(outOfMemory)
		}
	}
}

func quit(reason string) {
	fmt.Fprintln(os.Stderr, reason)
	os.Exit(1)
}
