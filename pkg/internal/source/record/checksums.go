package record

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const (
	// ChecksumsFile lists every other generated file, in sha256sum's format.
	// It is also the record of which files are ours.
	ChecksumsFile = "checksums.txt"
	// JournalFile exists only while a bundle is half-written. It lists, in the
	// same format, what the unfinished runs meant to write.
	JournalFile = ".aicr-unfinished"
)

// Checksums holds the hashes that each path may have and still be ours.
type Checksums map[string][]string

// ParseChecksums reads sha256sum's format. Beside an error it returns the lines that were sound.
func ParseChecksums(text []byte) (Checksums, error) {
	sums := Checksums{}
	var err error
	if yamldoc.CheckConflict("", text) != nil {
		err = errors.New("it has a Git merge conflict")
	}
	number := 0
	for line := range strings.Lines(string(text)) {
		number++
		if line = strings.TrimRight(line, "\r\n"); line == "" {
			continue
		}
		sum, name, _ := strings.Cut(line, "  ")
		name = strings.TrimPrefix(name, "./")
		if len(sum) == 64 && fs.ValidPath(name) && name != "." && !strings.Contains(name, `\`) && !filetree.IsGitDir(name) {
			sums.Add(name, sum)
		} else if err == nil {
			err = fmt.Errorf("line %d is not a hash and a path within the folder", number)
		}
	}
	return sums, err
}

// Add lets name have one more hash.
func (c Checksums) Add(name, sum string) {
	if !slices.Contains(c[name], sum) {
		c[name] = append(c[name], sum)
	}
}

// Matches reports whether data is what the record has for name. Line ends that
// Git changed on checkout do not count as an edit.
func (c Checksums) Matches(name string, data []byte) bool {
	return slices.Contains(c[name], filetree.Sum(data)) ||
		slices.Contains(c[name], filetree.Sum(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))))
}

// IsBundle tells a bundle's record, ours or AICR's, from some other list of checksums.
func (c Checksums) IsBundle() bool {
	return len(c[ProvenanceFile])+len(c["app-of-apps.yaml"])+len(c["undeploy.sh"])+len(c["bundle-info.yaml"]) > 0
}

// Encode writes sha256sum's format.
func (c Checksums) Encode() []byte {
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(c)) {
		for _, sum := range c[name] {
			text = fmt.Appendf(text, "%s  %s\n", sum, name)
		}
	}
	return text
}

// ChecksumsOf lists files.
func ChecksumsOf(files filetree.Tree) Checksums {
	sums := make(Checksums, len(files))
	for name, file := range files {
		sums[name] = []string{file.Sum}
	}
	return sums
}
