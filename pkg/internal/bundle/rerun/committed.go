package rerun

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// open returns what the last run wrote. If its record has been deleted or emptied, that is what Git's HEAD has.
func (r Run) open(ctx context.Context) (files fs.FS, done func(), err error) {
	name := filepath.Join(r.Dir, record.ProvenanceFile)
	if info, err := os.Lstat(name); err != nil || info.Size() == 0 {
		if _, err := git.Committed(ctx, "HEAD", name); err == nil {
			return git.OpenCommitted(ctx, "HEAD", r.Dir)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, nil, err
		}
	}
	if root, err := os.OpenRoot(r.Dir); err == nil {
		return root.FS(), func() { _ = root.Close() }, nil // it only reads
	}
	return filetree.Tree{}.FS(), func() {}, nil // the writer reports a folder that it cannot make
}

// pastFile is the settings file as it was at the last run. The record does not say which settings came from there, so only Git may know.
type pastFile struct {
	isKnown bool
	items   []settings.Item
}

// pastFile goes by the commit that brought the record, unless that has changed since.
func (l lastRun) pastFile(ctx context.Context, file string) pastFile {
	name := filepath.Join(l.dir, record.ProvenanceFile)
	commit, isFirst := git.LastChange(ctx, name)
	own, _, _ := git.Locate(name)
	if top, _, _ := git.Locate(file); commit == "" || top != own {
		return pastFile{}
	}
	then, _ := git.Committed(ctx, commit, name)           // without it, the two differ
	now, _ := fs.ReadFile(l.files, record.ProvenanceFile) // it was read a moment ago
	text, err := git.Committed(ctx, commit, file)
	return pastFile{isKnown: bytes.Equal(yamldoc.Normalize(then), yamldoc.Normalize(now)) && (err != nil || !isFirst), items: settings.FlagsIn(file, text).Items()}
}

// mayHaveHad is false if the file is known to have lacked the setting, so that its absence now is no edit.
func (p pastFile) mayHaveHad(item settings.Item, s scope) bool {
	return !p.isKnown || len(concerning(withoutAliases(p.items, s.cluster), item)) > 0
}
