package worker

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"
)

// pool lets as many renders run as there are processors, so that none is
// charged for another's time, and keeps workers a moment for the next render.
type pool struct {
	slots chan struct{}

	mutex sync.Mutex
	idle  map[Job][]*process
}

const (
	maxWorkers = 8
	maxIdle    = 2 * time.Second
)

//nolint:gochecknoglobals // processors and child processes belong to the whole process
var workers = pool{slots: make(chan struct{}, min(runtime.GOMAXPROCS(0), maxWorkers)), idle: map[Job][]*process{}}

func (p *pool) takeSlot(ctx context.Context) (release func(), err error) {
	if ctx.Err() == nil {
		select {
		case p.slots <- struct{}{}:
			return func() { <-p.slots }, nil
		case <-ctx.Done():
		}
	}
	return nil, context.Cause(ctx)
}

// takeIdle returns nil if no worker waits for the job.
func (p *pool) takeIdle(job Job) *process {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, idle := range slices.Backward(p.idle[job]) {
		if idle.expiry.Stop() {
			p.forget(job, idle)
			return idle
		}
	}
	return nil
}

func (p *pool) keep(job Job, idle *process) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.idle[job] = append(p.idle[job], idle)
	idle.expiry = time.AfterFunc(maxIdle, func() {
		idle.end()
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.forget(job, idle)
	})
}

func (p *pool) forget(job Job, gone *process) {
	p.idle[job] = slices.DeleteFunc(p.idle[job], func(other *process) bool { return other == gone })
}

// Dismiss ends the idle workers now. Otherwise they end within seconds, or with this process.
func Dismiss() {
	workers.mutex.Lock()
	defer workers.mutex.Unlock()
	var ending sync.WaitGroup
	for _, idle := range workers.idle {
		for _, p := range idle {
			if p.expiry.Stop() {
				ending.Go(p.end)
			}
		}
	}
	clear(workers.idle)
	ending.Wait()
}
