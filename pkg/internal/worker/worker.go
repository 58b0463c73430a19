// Package worker bounds the time and the memory of a render. A goroutine
// cannot be stopped, and one call in a template can take all memory, so renders
// run in copies of this process, which can be killed.
//
// A copy takes up its job while Go initialises the job's package, and never
// reaches main. So this holds in any program that links that package.
package worker

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Job names a kind of work, which its package must Serve.
type Job string

// Run has talk lead a worker through one render. Talk returns only the errors
// of its Conn. Unless ctx has ended, any error holds ErrStopped.
func (j Job) Run(ctx context.Context, talk func(Conn) error) error {
	release, err := workers.takeSlot(ctx)
	if err != nil {
		return err
	}
	defer release()
	p := workers.takeIdle(j)
	if p == nil {
		if p, err = j.start(); err != nil {
			return giveUp(ctx, watchOf(ctx).stopped(fmt.Errorf("no process can be started for it: %w", err), "check that this program may run a copy of itself"))
		}
	}
	timed, stop := startClock(ctx)
	defer stop()
	spare := context.AfterFunc(timed, p.kill)
	if err = talk(p.conn); spare() && err == nil {
		workers.keep(j, p)
		return nil
	}
	p.end()
	if timed.Err() != nil {
		return giveUp(ctx, context.Cause(timed))
	}
	return Stopped(ctx, p.causeOfEnd(err))
}

// Warm starts up to count workers in the background, for renders that are about to come.
func (j Job) Warm(ctx context.Context, count int) {
	for range min(count, cap(workers.slots)) {
		go func() {
			release, err := workers.takeSlot(ctx)
			if err != nil {
				return
			}
			defer release()
			// Run reports a process that cannot be started.
			if p, err := j.start(); err == nil {
				workers.keep(j, p)
			}
		}()
	}
}

// process is a worker, as seen from outside.
type process struct {
	command    *exec.Cmd
	conn       Conn
	complaints head
	expiry     *time.Timer
}

func (j Job) start() (*process, error) {
	// On Linux this is the running program even if its file has been replaced.
	self := "/proc/self/exe"
	if _, err := os.Stat(self); err != nil {
		if self, err = os.Executable(); err != nil {
			return nil, err
		}
	}
	p := &process{command: exec.Command(self), complaints: head{room: complaintRoom}} //nolint:noctx // it outlives the render that starts it
	p.command.Args, p.command.Stderr = []string{os.Args[0]}, &p.complaints
	// Far below the limit, garbage is cheaper kept than collected, and most of all while Go initialises.
	p.command.Env = append(os.Environ(), jobVariable+"="+string(j), "GOGC=300")
	in, inErr := p.command.StdinPipe()
	out, outErr := p.command.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := p.command.Start(); err != nil {
		return nil, err
	}
	// Packages that are initialised earlier may print what they like.
	replies := bufio.NewReader(out)
	for line := ""; !strings.HasSuffix(line, greeting); {
		var err error
		if line, err = replies.ReadString('\n'); err != nil {
			p.end()
			return nil, p.causeOfEnd(err)
		}
	}
	p.conn = newConn(replies, in)
	return p, nil
}

func (p *process) kill() { _ = p.command.Process.Kill() } // it may have ended by itself

func (p *process) end() {
	p.kill()
	_ = p.command.Wait() // ProcessState tells more
}

// causeOfEnd explains why the talk with a process, which has ended, broke off with err.
func (p *process) causeOfEnd(err error) error {
	said := p.complaints.text.String()
	if ranOutOfMemory(said) {
		return errMemory
	}
	if line, _, _ := strings.Cut(strings.TrimSpace(said), "\n"); line != "" {
		return fmt.Errorf("it crashed: %s", line)
	}
	return fmt.Errorf("its process ended (%s): %w", p.command.ProcessState, err)
}

// ranOutOfMemory knows the last words of a Go program that the system refuses more.
func ranOutOfMemory(said string) bool {
	return slices.ContainsFunc([]string{outOfMemory, "cannot allocate memory", "goroutine stack exceeds", "address space collisions"},
		func(words string) bool { return strings.Contains(said, words) })
}
