package walk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
)

// valueFile is a file that an entry of valueFiles names.
type valueFile struct {
	at          folder
	name, entry string
}

// valueFiles lists each file once, at its first place. A glob leaves out what another entry names.
func (r *resolver) valueFiles(ctx context.Context, source Source, chart folder) ([]valueFile, error) {
	var entries, files []valueFile
	for _, entry := range source.Helm.ValueFiles {
		file, err := r.valueFile(ctx, source, chart, entry)
		if err != nil {
			return nil, err
		} else if file.at.fsys != nil {
			entries = append(entries, file)
		}
	}
	has := func(files []valueFile, at folder, name string) bool {
		return slices.ContainsFunc(files, func(other valueFile) bool { return other.at.id == at.id && other.name == name })
	}
	for _, entry := range entries {
		names := []string{entry.name}
		if strings.ContainsAny(entry.entry, "*?[") {
			if matches, _ := doublestar.Glob(entry.at.fsys, entry.name, doublestar.WithFilesOnly()); len(matches) > 0 { // no match fails on reading
				names = slices.DeleteFunc(matches, func(name string) bool { return has(entries, entry.at, name) })
			}
		}
		for _, name := range names {
			if !has(files, entry.at, name) {
				files = append(files, valueFile{at: entry.at, name: name, entry: entry.entry})
			}
		}
	}
	return files, nil
}

func (r *resolver) valueFile(ctx context.Context, source Source, at folder, entry string) (valueFile, error) {
	name := entry
	if strings.Contains(entry, "://") {
		return valueFile{}, notCheckedError("the value file at " + address.Redact(entry))
	}
	if first, rest, _ := strings.Cut(entry, "/"); strings.HasPrefix(first, "$") && (len(r.app.Spec.Sources) > 0 || !strings.Contains(first, "ARGOCD_")) {
		lender := slices.IndexFunc(r.app.Sources(), func(s Source) bool { return "$"+s.Ref == first && s.Chart == "" })
		if lender < 0 {
			return valueFile{}, fmt.Errorf("%w: the value file %s needs a Git source with ref: %s", ErrUnknownRef, entry, first[1:])
		}
		var err error
		if at, err = r.repository(ctx, r.app.Sources()[lender]); err != nil {
			return valueFile{}, err
		}
		name = rest
	}
	if name = r.expand(name, source); path.IsAbs(name) {
		at.dir, name = ".", strings.TrimLeft(name, "/")
	}
	if at.fsys == nil {
		return valueFile{}, nil
	}
	name, err := within(at.dir, name)
	return valueFile{at: at, name: name, entry: entry}, err
}

func (r *resolver) readValues(file valueFile) ([]byte, error) {
	text, err := r.read(file.at, file.name)
	if errors.Is(err, git.ErrIgnored) {
		err = git.ErrIgnored
	} else if errors.Is(err, fs.ErrNotExist) {
		err = fs.ErrNotExist
	}
	if err != nil && !problem.Is(err) {
		err = fmt.Errorf("%w: the value file %s: %w", ErrBadPath, file.entry, err)
	}
	return text, err
}
