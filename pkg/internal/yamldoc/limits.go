package yamldoc

import (
	"bytes"
	"fmt"
	"io/fs"
	"sync/atomic"
	"syscall"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

const (
	// MaxFileSize bounds each input file. The largest real one has 600 kB.
	MaxFileSize = 16 << 20
	// MaxRendered bounds all that one source of an Application renders.
	MaxRendered = 100 << 20
	// MaxDepth bounds nesting. The deepest real CRDs stay under 50 levels.
	MaxDepth = 200

	// maxEntries bounds the keys, values and items written in a file.
	// The encoder takes about a kilobyte for each.
	maxEntries = 500_000
	// maxPunctuation bounds the parser, which builds a whole document before its
	// entries can be counted. Each of these characters can start two.
	maxPunctuation = 4_000_000
	punctuation    = ",:?-[{"
	// maxAliasWeight bounds what aliases may add to a file: a byte for each byte
	// of text, and nodeWeight for each node.
	maxAliasWeight = 16 << 20
	nodeWeight     = 32
)

// tally is what the documents of one file have used of its limits.
type tally struct{ entries, aliasWeight atomic.Int64 }

func (t *tally) isOver() bool {
	return t.entries.Load() > maxEntries || t.aliasWeight.Load() > maxAliasWeight
}

func (t *tally) check(at problem.Position) error {
	switch {
	case t.aliasWeight.Load() > maxAliasWeight:
		return problem.New(at, fmt.Sprintf("aliases expand past the limit of %d MiB", maxAliasWeight>>20), "use fewer nested aliases")
	case t.entries.Load() > maxEntries:
		return problem.New(at, tooManyEntries(), "split it into smaller files")
	}
	return nil
}

func tooManyEntries() string {
	return fmt.Sprintf("has more than the limit of %d keys, values and list items", maxEntries)
}

func punctuationIn(text []byte) (count int) {
	for _, mark := range []byte(punctuation) {
		count += bytes.Count(text, []byte{mark})
	}
	return count
}

func tooMuchPunctuation() string {
	return fmt.Sprintf("has more than the limit of %d of the characters %s", maxPunctuation, punctuation)
}

func checkPunctuation(name string, text []byte) error {
	if len(text) > maxPunctuation && punctuationIn(text) > maxPunctuation {
		return problem.New(problem.Position{File: name}, tooMuchPunctuation(), "split it into smaller files")
	}
	return nil
}

func tooLarge(name string) error {
	return problem.New(problem.Position{File: name}, fmt.Sprintf("is larger than the limit of %d MiB", MaxFileSize>>20), "split it into smaller files")
}

// ReadFile returns a file's bytes as they are, unless it is past MaxFileSize.
func ReadFile(fsys fs.FS, name string) ([]byte, error) {
	if info, err := fs.Stat(fsys, name); err == nil && info.Size() > MaxFileSize {
		return nil, tooLarge(name)
	} else if err == nil && info.IsDir() {
		// Each file system words this in its own way, and a message must not depend on which is read.
		return nil, &fs.PathError{Op: "read", Path: name, Err: syscall.EISDIR}
	}
	return fs.ReadFile(fsys, name)
}

// CheckLimits holds data to the limits of Parse, before a library parses it that has none.
func CheckLimits(name string, data []byte) error {
	if len(data) < maxEntries/2 && !bytes.Contains(data, []byte("*")) {
		return nil // too short for so many entries, and without an alias
	}
	_, err := Salvage(name, data)
	return err
}

// checkEntries holds what is encoded to the limit of one file, though aliases and other files have added to it.
func checkEntries(root *yaml.Node) error {
	entries := 0
	if Visit(root, func(*yaml.Node) { entries++ }); entries > maxEntries {
		return problem.New(problem.Position{}, "with its aliases expanded and its files merged, the data "+tooManyEntries(), "make it smaller")
	}
	return nil
}

// Amount sums what one source renders, all of which is held in memory, parsed.
type Amount struct{ size, punctuation int }

// Add counts text, and fails once the sum is past the limits.
func (a *Amount) Add(text []byte) error {
	if a.size += len(text); a.size > MaxRendered {
		return fmt.Errorf("its output is larger than the limit of %d MiB", MaxRendered>>20)
	}
	if a.punctuation += punctuationIn(text); a.punctuation > maxPunctuation {
		return fmt.Errorf("its output %s", tooMuchPunctuation())
	}
	return nil
}
