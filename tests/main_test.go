// Package tests runs aicr as its users do: whole command lines, against real
// servers and real Git repositories.
package tests

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/cli"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

const repoURL = "https://git.example.com/platform/gitops.git"

// TestMain puts this test binary on the PATH as aicr, so that commands count towards coverage.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"aicr": func() { os.Exit(cli.Main()) }})
}

// updating reports whether expected output is to be rewritten: UPDATE=1 go test ./...
func updating() bool { return os.Getenv("UPDATE") != "" }

// isolated returns an environment in which nothing of the user's is read, and a
// request for anything but a loopback server goes to a proxy that is not there.
func isolated(home string) []string {
	return []string{
		"HOME=" + home, "AICR_CACHE_DIR=" + filepath.Join(home, "cache"), "GIT_CONFIG_NOSYSTEM=1",
		"HTTPS_PROXY=http://127.0.0.1:1", "HTTP_PROXY=http://127.0.0.1:1", "GORACE=atexit_sleep_ms=0",
		"PATH=" + os.Getenv("PATH"), "GOCOVERDIR=" + os.Getenv("GOCOVERDIR"),
	}
}

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/scripts", UpdateScripts: updating(), RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, isolated(filepath.Join(env.WorkDir, ".home"))...)
			env.Setenv("REPO", repoURL)
			env.Setenv("EXAMPLES", filepath.Join(fixture.Root(), "docs", "examples"))
			for _, role := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+role+"_NAME", "test")
				env.Setenv("GIT_"+role+"_EMAIL", "test@example.com")
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits is the script command "exits CODE PROGRAM ARG...".
func exits(script *testscript.TestScript, _ bool, args []string) {
	code := "0"
	if exit, ok := errors.AsType[*exec.ExitError](script.Exec(args[1], args[2:]...)); ok {
		code = strings.TrimPrefix(exit.Error(), "exit status ")
	}
	// A panic has the exit code of bad input.
	if strings.Contains(script.ReadFile("stderr"), "\ngoroutine ") {
		script.Fatalf("it panics")
	}
	if code != args[0] {
		script.Fatalf("the exit code is %s, not %s", code, args[0])
	}
}

// workspace is a folder in which a test runs aicr.
type workspace struct {
	t         *testing.T
	dir, home string
	env       []string
	stdin     string
}

func newWorkspace(t *testing.T, files fixture.Files) *workspace {
	t.Helper()
	w := &workspace{t: t, dir: t.TempDir(), home: t.TempDir()}
	w.env = isolated(w.home)
	w.write(files)
	return w
}

func (w *workspace) path(name string) string { return filepath.Join(w.dir, name) }

func (w *workspace) write(files fixture.Files) { files.Write(w.t, w.dir) }

func (w *workspace) read(dir string) fixture.Files { return fixture.Read(w.t, w.path(dir)) }

func (w *workspace) command(program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(w.t.Context(), program, args...)
	command.Dir, command.Env, command.Stdin = w.dir, w.env, strings.NewReader(w.stdin)
	return command
}

type outcome struct {
	code           int
	stdout, stderr string
}

func (w *workspace) try(args ...string) outcome {
	w.t.Helper()
	var stdout, stderr strings.Builder
	command := w.command("aicr", args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); !errors.As(err, new(*exec.ExitError)) {
		require.NoError(w.t, err)
	}
	require.NotContains(w.t, stderr.String(), "\ngoroutine ", "it panics")
	return outcome{code: command.ProcessState.ExitCode(), stdout: stdout.String(), stderr: stderr.String()}
}

// exits runs aicr and demands an exit code.
func (w *workspace) exits(code int, args ...string) outcome {
	w.t.Helper()
	got := w.try(args...)
	require.Equal(w.t, code, got.code, "aicr %s\n%s%s", strings.Join(args, " "), got.stdout, got.stderr)
	return got
}

// bundleArgs bundles recipe.yaml for Argo CD into bundle.
func bundleArgs(more ...string) []string {
	return append([]string{"bundle", "-r", "recipe.yaml", "-d", "argocd", "--repo", repoURL, "-o", "bundle"}, more...)
}

func (w *workspace) bundle(more ...string) outcome {
	w.t.Helper()
	return w.exits(0, bundleArgs(more...)...)
}

func sortedKeys[M ~map[string]V, V any](m M) []string { return slices.Sorted(maps.Keys(m)) }

func merged(layers ...fixture.Files) fixture.Files {
	all := fixture.Files{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	return all
}
