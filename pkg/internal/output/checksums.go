package output

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

const (
	// ChecksumsFile lists every other generated file, in sha256sum's format.
	// It is also the record of which files are ours.
	ChecksumsFile = "checksums.txt"
	// JournalFile exists only while a bundle is half-written. It lists, in the
	// same format, what the unfinished runs meant to write.
	JournalFile = ".aicr-unfinished"
)

// Record holds the hashes that each path may have and still be ours.
type Record map[string][]string

// ParseRecord reads sha256sum's format. Beside an error it returns the lines that were sound.
func ParseRecord(text []byte) (Record, error) {
	record := Record{}
	var err error
	number := 0
	for line := range strings.Lines(string(text)) {
		number++
		if line = strings.TrimRight(line, "\r\n"); line == "" {
			continue
		}
		sum, name, _ := strings.Cut(line, "  ")
		name = strings.TrimPrefix(name, "./")
		if len(sum) == 64 && fs.ValidPath(name) && name != "." && !strings.Contains(name, `\`) && !strings.Contains(strings.ToLower("/"+name+"/"), "/.git/") {
			record.add(name, sum)
		} else if err == nil {
			err = fmt.Errorf("line %d is not a hash and a path within the folder", number)
		}
	}
	return record, err
}

func (r Record) add(name, sum string) {
	if !slices.Contains(r[name], sum) {
		r[name] = append(r[name], sum)
	}
}

// Matches reports whether data is what the record has for name. Line ends that
// Git changed on checkout do not count as an edit.
func (r Record) Matches(name string, data []byte) bool {
	return slices.Contains(r[name], filetree.Sum(data)) ||
		slices.Contains(r[name], filetree.Sum(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))))
}

// IsBundle tells a bundle's record, ours or AICR's, from some other list of checksums.
func (r Record) IsBundle() bool {
	return len(r["provenance.yaml"])+len(r["app-of-apps.yaml"])+len(r["undeploy.sh"]) > 0
}

func (r Record) encode() []byte {
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(r)) {
		for _, sum := range r[name] {
			text = fmt.Appendf(text, "%s  %s\n", sum, name)
		}
	}
	return text
}

func recordOf(files filetree.Tree) Record {
	record := make(Record, len(files))
	for name, file := range files {
		record[name] = []string{file.Sum}
	}
	return record
}

// Checksums returns the checksums.txt of files.
func Checksums(files filetree.Tree) []byte { return recordOf(files).encode() }
