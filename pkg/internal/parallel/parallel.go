// Package parallel runs independent steps side by side.
package parallel

import (
	"runtime"
	"sync"
)

// Each calls step for 0 to n-1, as many at once as there are processors, and
// returns the errors by index, so that reports do not depend on timing.
func Each(n int, step func(i int) error) []error {
	return Limited(runtime.GOMAXPROCS(0), n, step)
}

// Downloads is the limit for steps that mostly wait for a server.
const Downloads = 8

// Limited is Each with at most limit steps at once.
func Limited(limit, n int, step func(i int) error) []error {
	errs := make([]error, n)
	if n == 1 {
		errs[0] = step(0)
		return errs
	}
	indices := make(chan int, n)
	for i := range n {
		indices <- i
	}
	close(indices)
	var workers sync.WaitGroup
	for range min(limit, n) {
		workers.Go(func() {
			for i := range indices {
				errs[i] = step(i)
			}
		})
	}
	workers.Wait()
	return errs
}
