package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

type bench struct {
	aicr, helm, dir, url string
	charts               []fixture.Chart
	// reset, if set, empties before each run the servers that commands write to.
	reset func()
}

// row is one command and the commands that it is held against.
type row struct {
	name, yardstickName string
	command             []string
	yardstick           [][]string
	runs                int
	// earlier runs untimed before command, and leaves it its cache.
	earlier [][]string
}

// measure takes turns between the two sides, so that both meet the same machine.
func (b bench) measure(ctx context.Context, r row) (string, error) {
	var ours, theirs []time.Duration
	for range r.runs {
		took, err := b.timeAfter(ctx, r.earlier, r.command)
		if err != nil {
			return "", err
		}
		yardstick, err := b.timeFresh(ctx, r.yardstick...)
		if err != nil {
			return "", err
		}
		ours, theirs = append(ours, took), append(theirs, yardstick)
	}
	// A child's own rusage would include this process, from which it is forked.
	record := filepath.Join(b.dir, "memory")
	if _, err := b.timeAfter(ctx, r.earlier, slices.Concat([]string{"time", "-f", "%M", "-o", record}, r.command)); err != nil {
		return "", fmt.Errorf("measuring memory, which needs GNU time: %w", err)
	}
	text, err := os.ReadFile(record)
	if err != nil {
		return "", err
	}
	kibibytes, err := strconv.Atoi(strings.TrimSpace(string(text)))
	line := fmt.Sprintf("| %s | %d ms | %d MB |", r.name, median(ours).Milliseconds(), kibibytes*1024/1_000_000)
	if r.yardstick == nil {
		return line + " | | |", err
	}
	return fmt.Sprintf("%s %s | %d ms | %.2f |", line, r.yardstickName, median(theirs).Milliseconds(), float64(median(ours))/float64(median(theirs))), err
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// timeFresh runs commands in a new folder that is also their home, so output and caches start empty.
// The folders stay until the end: removing thousands of files slows the file system for the next run.
func (b bench) timeFresh(ctx context.Context, commands ...[]string) (time.Duration, error) {
	return b.timeAfter(ctx, nil, commands...)
}

// timeAfter is timeFresh in a folder where other commands have run.
func (b bench) timeAfter(ctx context.Context, earlier [][]string, commands ...[]string) (time.Duration, error) {
	dir, err := os.MkdirTemp(b.dir, "run-")
	if err != nil {
		return 0, err
	}
	if b.reset != nil {
		b.reset()
	}
	start := time.Now()
	for i, args := range slices.Concat(earlier, commands) {
		if i == len(earlier) {
			start = time.Now()
		}
		var stderr bytes.Buffer
		command := exec.CommandContext(ctx, args[0], args[1:]...)
		command.Dir, command.Env, command.Stderr = dir, []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH")}, &stderr
		if err := command.Run(); err != nil {
			return 0, fmt.Errorf("%v: %w\n%s", args, err, stderr.String())
		}
	}
	return time.Since(start), nil
}
