package worker

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

const complaintRoom = 64 << 10

// head keeps the start of what is written to it.
type head struct {
	text strings.Builder
	room int
	// overflow, if set, is called for what does not fit.
	overflow func()
}

func (h *head) Write(data []byte) (int, error) {
	fits := min(len(data), h.room-h.text.Len())
	if h.text.Write(data[:fits]); fits < len(data) && h.overflow != nil {
		h.overflow()
	}
	return len(data), nil
}

// Output is Run for a render by another program, which may print maxOutput
// bytes. Only on Linux is its memory watched. An error without ErrStopped is the program's own.
func Output(ctx context.Context, maxOutput int, program string, args ...string) (string, error) {
	release, err := workers.takeSlot(ctx)
	if err != nil {
		return "", err
	}
	defer release()
	timed, stop := startClock(ctx)
	defer stop()
	timed, cancel := context.WithCancelCause(timed)
	defer cancel(nil)

	out, complaints := head{room: maxOutput}, head{room: complaintRoom}
	out.overflow = func() { cancel(Stopped(ctx, fmt.Errorf("it prints more than the limit of %d MiB", maxOutput>>20))) }
	command := exec.CommandContext(timed, program, args...)
	command.Stdout, command.Stderr, command.WaitDelay = &out, &complaints, time.Second
	if err := command.Start(); err != nil {
		return "", err
	}
	go func() {
		for ; timed.Err() == nil; time.Sleep(sampling) {
			if residentMemory(command.Process.Pid) > maxMemory {
				cancel(Stopped(ctx, errMemory))
			}
		}
	}()
	switch err := command.Wait(); {
	case timed.Err() != nil:
		return "", giveUp(ctx, context.Cause(timed))
	case err == nil:
		return out.text.String(), nil
	case strings.Contains(complaints.text.String(), "fatal error: ") && ranOutOfMemory(complaints.text.String()):
		return "", Stopped(ctx, errMemory)
	default:
		return "", fmt.Errorf("%s %s: %w: %s", program, args[0], err, strings.TrimSpace(complaints.text.String()))
	}
}

// residentMemory is 0 where the system does not tell.
func residentMemory(pid int) int64 {
	var mapped, resident int64
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	_, _ = fmt.Sscan(string(text), &mapped, &resident)
	return resident * int64(os.Getpagesize())
}
