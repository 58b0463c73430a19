// Package tools finds the programs that tests and benchmarks run. It takes one
// from PATH if its version suits, and otherwise installs the pinned version
// into a cache outside the tree.
package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Path returns the program's absolute path, after installing it if need be.
// Several processes may call it at once.
func (p Program) Path(ctx context.Context) (string, error) {
	if path, err := exec.LookPath(p.Name); err == nil && p.suits(ctx, path) {
		return path, nil
	}
	path, err := p.cached(ctx)
	if err != nil {
		return "", fmt.Errorf("cannot install %s %s: %w\n%s", p.Name, p.Version, err, p.remedy())
	}
	return path, nil
}

// suits reports whether the first version that the command prints is an accepted one.
func (p Program) suits(ctx context.Context, path string) bool {
	out, err := exec.CommandContext(ctx, path, strings.Fields(p.versionArgs)...).Output()
	reported := regexp.MustCompile(`\d+\.\d+\.\d+`).Find(out)
	return err == nil && strings.HasPrefix(string(reported)+".", p.accepts+".")
}

func (p Program) remedy() string {
	if p.goPackage != "" {
		return fmt.Sprintf("put %s %s on PATH: go install %s@v%s", p.Name, p.accepts, p.goPackage, p.Version)
	}
	return fmt.Sprintf("put %s %s on PATH, or install micromamba, which takes %s=%s from conda-forge", p.Name, p.accepts, p.condaPackage, p.Version)
}

func (p Program) cached(ctx context.Context) (path string, err error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, "aicr-tools", cmp.Or(p.condaPackage, p.Name)+"-"+p.Version)
	if err := os.MkdirAll(filepath.Dir(prefix), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(prefix + ".lock")
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()

	// A conda prefix cannot be renamed into place, so a file marks it as whole.
	path, marker := filepath.Join(prefix, "bin", p.Name), filepath.Join(prefix, ".installed")
	if _, err := os.Stat(marker); err == nil {
		return path, nil
	}
	if err := p.install(ctx, prefix); err != nil {
		return "", err
	}
	return path, os.WriteFile(marker, nil, 0o644)
}

func (p Program) install(ctx context.Context, prefix string) error {
	if err := os.RemoveAll(prefix); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "installing %s %s into %s\n", p.Name, p.Version, prefix)
	command := exec.CommandContext(ctx, "micromamba", "create", "--yes", "--quiet", "--prefix", prefix,
		"--override-channels", "--channel", "conda-forge", p.condaPackage+"=="+p.Version)
	if p.goPackage != "" {
		command = exec.CommandContext(ctx, "go", "install", p.goPackage+"@v"+p.Version)
		command.Env = append(os.Environ(), "GOBIN="+filepath.Join(prefix, "bin"))
	}
	if out, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, strings.TrimSpace(string(out)))
	}
	return nil
}
