//go:build e2e

package lab

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Shell runs programs untouched by the user's settings and caches.
type Shell struct {
	// Dir is the working directory, which starts empty.
	Dir string

	path, variables []string
	stdin           string
}

// NewShell returns a shell with a home of its own, and with aicr and the pinned programs on PATH.
func NewShell(t *testing.T) Shell {
	t.Helper()
	return Shell{
		Dir:  t.TempDir(),
		path: []string{inSandbox("bin"), os.Getenv("PATH")},
		variables: []string{
			"HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir(), "SSL_CERT_FILE=" + certificateFile(), "GIT_CONFIG_NOSYSTEM=1",
			// Dozens of Go programs share the cores, and would spend much of their time collecting garbage and spinning.
			"GOGC=250", "GOMAXPROCS=1",
		},
	}
}

// With returns a shell with further NAME=value variables.
func (s Shell) With(variables ...string) Shell {
	s.variables = slices.Concat(s.variables, variables)
	return s
}

// Preferring returns a shell that has the program's folder first on PATH.
func (s Shell) Preferring(program string) Shell {
	s.path = slices.Concat([]string{filepath.Dir(program)}, s.path)
	return s
}

// Reading returns a shell whose programs find text on standard input.
func (s Shell) Reading(text string) Shell {
	s.stdin = text
	return s
}

func (s Shell) command(t *testing.T, program string, args ...string) *exec.Cmd {
	t.Helper()
	// env looks the program up in the new PATH, where exec would use ours.
	command := exec.CommandContext(t.Context(), "env", slices.Concat([]string{program}, args)...)
	command.Dir, command.Stdin = s.Dir, strings.NewReader(s.stdin)
	command.Env = slices.Concat(s.variables, []string{"PATH=" + strings.Join(s.path, string(os.PathListSeparator))})
	return command
}

// Result is how a program ended.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
}

// Try runs a program that may fail.
func (s Shell) Try(t *testing.T, program string, args ...string) Result {
	t.Helper()
	var stdout, stderr strings.Builder
	command := s.command(t, program, args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	err := command.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(t, err)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: command.ProcessState.ExitCode()}
}

// Run runs a program that must succeed, and returns its standard output.
func (s Shell) Run(t *testing.T, program string, args ...string) string {
	t.Helper()
	result := s.Try(t, program, args...)
	require.Zero(t, result.ExitCode, "%s %q\n%s%s", program, args, result.Stdout, result.Stderr)
	return result.Stdout
}

// serve runs a server until the test ends, and fails the test if it stops
// sooner. go test -artifacts keeps its log.
func (s Shell) serve(t *testing.T, name, program string, args ...string) {
	t.Helper()
	log, err := os.CreateTemp(t.ArtifactDir(), name+"-*.log")
	require.NoError(t, err)
	defer log.Close()
	command := s.command(t, program, args...)
	command.Stdout, command.Stderr = log, log
	require.NoError(t, command.Start())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if err := command.Wait(); t.Context().Err() == nil {
			text, _ := os.ReadFile(log.Name())
			t.Errorf("%s stopped: %v\n%s", name, err, text[max(0, len(text)-4000):])
		}
	}()
	t.Cleanup(func() { <-stopped })
}
