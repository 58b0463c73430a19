package output

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/safewrite"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
)

// apply does all that needs disk space first, so that a full disk leaves the
// old bundle. Then the journal claims the new files, and renames put them in place.
func (p *plan) apply(ctx context.Context) error {
	if err := safewrite.EndStaging(p.root); err != nil {
		return p.failed(err, "nothing was changed")
	}
	if len(p.write)+len(p.remove) == 0 && p.journal == nil {
		return nil
	}
	if err := p.stage(ctx); err != nil {
		return p.failed(errors.Join(err, safewrite.EndStaging(p.root)), "nothing was changed")
	}
	if err := p.commit(); err != nil {
		return p.failed(err, "the bundle is half-written, and the next run will finish it")
	}
	return nil
}

func (p *plan) failed(err error, state string) error {
	return safewrite.Failed(p.root.Name(), err, state)
}

func (p *plan) step(do func() error) error {
	if p.options.aroundStep != nil {
		return p.options.aroundStep(do)
	}
	return do()
}

func (p *plan) stage(ctx context.Context) error {
	byFolder := map[string][]string{".": nil}
	for _, name := range p.write {
		byFolder[path.Dir(name)] = append(byFolder[path.Dir(name)], name)
	}
	if err := p.step(func() error { return safewrite.StartStaging(p.root) }); err != nil {
		return err
	}
	folders := slices.Sorted(maps.Keys(byFolder))
	for _, err := range parallel.Each(len(folders), func(i int) error { return p.stageFolder(ctx, folders[i], byFolder[folders[i]]) }) {
		if err != nil {
			return err
		}
	}
	journal := record.Checksums{}
	maps.Copy(journal, p.journal)
	for _, name := range p.write {
		if name != record.ChecksumsFile {
			journal.Add(name, p.files[name].Sum)
		}
	}
	// Once checksums.txt is replaced, only the journal knows what the old files were.
	for _, name := range p.remove {
		for _, sum := range p.ours[name] {
			journal.Add(name, sum)
		}
	}
	return p.step(func() error {
		return p.root.WriteFile(safewrite.Staged(record.JournalFile), journal.Encode(), 0o644)
	})
}

func (p *plan) stageFolder(ctx context.Context, dir string, names []string) error {
	if err := p.root.MkdirAll(safewrite.Staged(dir), 0o755); err != nil {
		return err
	}
	staged, err := p.root.OpenRoot(safewrite.Staged(dir))
	if err != nil {
		return err
	}
	defer staged.Close()
	for _, name := range names {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := p.step(func() error {
			return staged.WriteFile(path.Base(safewrite.Staged(name)), p.files[name].Data, p.files[name].Mode())
		}); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) commit() error {
	move := func(name string) error {
		return p.step(func() error { return p.root.Rename(safewrite.Staged(name), name) })
	}
	if err := move(record.JournalFile); err != nil {
		return err
	}
	for _, name := range p.remove {
		if err := p.step(func() error { return p.root.Remove(name) }); err != nil {
			return err
		}
	}
	p.pruneFolders()
	clear(p.kinds)
	p.kinds["."] = folder
	// A new folder moves in whole, and checksums.txt comes last.
	moved := map[string]bool{}
	for _, name := range p.write {
		for p.kindOf(path.Dir(name)) == absent {
			name = path.Dir(name)
		}
		if !moved[name] {
			if err := move(name); err != nil {
				return err
			}
			moved[name] = true
		}
	}
	if err := p.step(func() error { return safewrite.EndStaging(p.root) }); err != nil {
		return err
	}
	return p.step(func() error { return p.root.Remove(record.JournalFile) })
}

// pruneFolders removes the folders that held files of ours and are now empty.
func (p *plan) pruneFolders() {
	for _, name := range slices.Concat(slices.Collect(maps.Keys(p.ours)), p.remove) {
		if p.files.Has(name) {
			continue
		}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if p.kindOf(dir) != folder {
				continue
			}
			if err := p.root.Remove(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
				break // it holds something else
			}
		}
	}
}

// stranded returns the topmost folders that held generated files, now hold none, and are still there.
func (p *plan) stranded() []string {
	inUse := map[string]bool{".": true}
	for name := range p.files {
		for dir := path.Dir(name); !inUse[dir]; dir = path.Dir(dir) {
			inUse[dir] = true
		}
	}
	var folders []string
	for _, name := range p.remove {
		for !inUse[path.Dir(name)] {
			name = path.Dir(name)
		}
		if info, err := p.root.Lstat(name); err == nil && info.IsDir() && !inUse[name] && !slices.Contains(folders, name) {
			folders = append(folders, name)
		}
	}
	return folders
}
