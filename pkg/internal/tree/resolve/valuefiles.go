package resolve

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// valueFile is a file that an entry of valueFiles names.
type valueFile struct {
	at          checkout.Folder
	name, entry string
}

// valueFiles lists each file once, at its first place. A glob leaves out what another entry names.
func (l *lookup) valueFiles(ctx context.Context, source declared.Source, chart checkout.Folder) ([]valueFile, error) {
	var entries, files []valueFile
	for _, entry := range source.Helm.ValueFiles {
		file, err := l.valueFile(ctx, source, chart, entry)
		if err != nil {
			return nil, err
		} else if file.at.FS != nil {
			entries = append(entries, file)
		}
	}
	has := func(files []valueFile, at checkout.Folder, name string) bool {
		return slices.ContainsFunc(files, func(other valueFile) bool { return other.at.ID == at.ID && other.name == name })
	}
	for _, entry := range entries {
		names := []string{entry.name}
		if strings.ContainsAny(entry.entry, "*?[") {
			if matches, _ := doublestar.Glob(entry.at.FS, entry.name, doublestar.WithFilesOnly()); len(matches) > 0 { // no match fails on reading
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

// ofHelmSecrets finds the file of the repository that the plugin helm-secrets is to decrypt.
var ofHelmSecrets = regexp.MustCompile(`^secrets(?:://|\+[\w-]+://[^?]+\?)([\w.][\w./-]*)$`)

func (l *lookup) valueFile(ctx context.Context, source declared.Source, at checkout.Folder, entry string) (valueFile, error) {
	name := entry
	if encrypted := ofHelmSecrets.FindStringSubmatch(entry); encrypted != nil {
		if file, err := l.valueFile(ctx, source, at, encrypted[1]); err == nil && file.at.InCheckout && !source.Helm.IgnoreMissingValueFiles && !filetree.Exists(file.at.FS, file.name) {
			return valueFile{}, fmt.Errorf("%w: the value file %s: %w", model.ErrBadPath, entry, fs.ErrNotExist)
		}
	}
	if strings.Contains(entry, "://") {
		return valueFile{}, notCheckedError("the value file at " + address.Redact(entry))
	}
	// With a single source, Argo CD takes $name for a variable. One that is not set leaves a path from the top of the repository.
	first, rest, _ := strings.Cut(entry, "/")
	isVariable := !l.unit.Spec.IsMultiSource && (strings.Contains(first, "ARGOCD_") || (at.InCheckout && filetree.Exists(at.FS, rest)))
	if strings.HasPrefix(first, "$") && !isVariable {
		lender := slices.IndexFunc(l.unit.Spec.Sources, func(s declared.Source) bool { return "$"+s.Ref == first && s.Chart == "" })
		if lender < 0 {
			return valueFile{}, fmt.Errorf("%w: the value file %s needs a Git source with ref: %s", model.ErrUnknownRef, entry, first[1:])
		}
		var err error
		wanted := l.unit.Spec.Sources[lender]
		if !l.checkout.IsPartial {
			wanted.Path = l.expand(rest, source)
		}
		if at, err = l.repository(ctx, wanted); err != nil {
			return valueFile{}, err
		}
		name = rest
	}
	if name = l.expand(name, source); path.IsAbs(name) {
		at.Dir, name = ".", strings.TrimLeft(name, "/")
	}
	if at.FS == nil {
		return valueFile{}, nil
	}
	name, err := within(at.Dir, name)
	return valueFile{at: at, name: name, entry: entry}, err
}

func (l *lookup) readValues(file valueFile) ([]byte, error) {
	text, err := l.read(file.at, file.name)
	if errors.Is(err, git.ErrIgnored) {
		err = git.ErrIgnored
	} else if errors.Is(err, fs.ErrNotExist) {
		err = fs.ErrNotExist
	}
	if err != nil && !problem.Is(err) {
		err = fmt.Errorf("%w: the value file %s: %w", model.ErrBadPath, file.entry, err)
	}
	return text, err
}
