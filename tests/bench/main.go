// Command bench times whole aicr commands beside Helm 3.19, and prints the
// table of docs/performance.md. It asserts nothing.
package main

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
	"github.com/aicr-bundler/aicr/tests/internal/tools"
)

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return errors.New("usage: bench AICR-PROGRAM [WORD], which runs the rows whose name holds WORD")
	}
	helm, helmErr := tools.Helm3(ctx)
	charts, chartsErr := fixture.LoadCharts(filepath.Join(fixture.SharedDir(), "charts"))
	dir, dirErr := os.MkdirTemp("", "aicr-bench-")
	if err := errors.Join(helmErr, chartsErr, dirErr); err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	// Linux maps more of a file that the linker has just written than of a copy, or of one that it reads from disk.
	aicr := filepath.Join(dir, "aicr")
	if out, err := exec.CommandContext(ctx, "cp", args[0], aicr).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	if len(charts) == 0 {
		return errors.New("no reference data at " + fixture.SharedDir() + "; set AICR_TEST_DATA")
	}
	repository := &fixture.Repository{}
	repository.Add(charts...)
	server := httptest.NewServer(withBigIndex(repository, charts[0]))
	defer server.Close()

	b := bench{aicr: aicr, helm: helm, dir: dir, url: server.URL, charts: charts}
	rows, err := b.rows(ctx)
	if err != nil {
		return err
	}
	mirroring, reset, err := b.mirrorRow(ctx)
	if err != nil {
		return err
	}
	rows, b.reset = append(rows, mirroring), reset
	fmt.Println("| Work | Time | Peak memory | Yardstick | Its time | Ratio |\n|---|---|---|---|---|---|")
	for _, r := range rows {
		if len(args) == 1 || strings.Contains(r.name, args[1]) {
			line, err := b.measure(ctx, r)
			if err != nil {
				return fmt.Errorf("%s: %w", r.name, err)
			}
			fmt.Println(line)
		}
	}
	return nil
}
