package output

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// plan is what it takes to turn a folder into the wanted bundle.
type plan struct {
	root    *os.Root
	options Options
	files   filetree.Tree // the wanted ones, with checksums.txt

	recorded record.Checksums // checksums.txt
	journal  record.Checksums // nil unless a run was cut off
	ours     record.Checksums // both together
	kinds    map[string]kind

	write, remove []string
	conflicts     problem.List
	// blocked are the conflicts that --force cannot settle.
	blocked problem.List
}

type kind int

const (
	absent kind = iota
	regular
	folder
	special // a link, a device or the like
)

const moveOrForce = "move it away, or pass --force to replace it"

func newPlan(root *os.Root, files filetree.Tree, options Options) (*plan, error) {
	p := &plan{root: root, options: options, files: maps.Clone(files), kinds: map[string]kind{".": folder}}
	if err := p.readRecords(); err != nil {
		return nil, err
	}
	for _, name := range options.IfAbsent {
		if data, err := p.root.ReadFile(name); p.kindOf(name) != absent && (err != nil || !p.ours.Matches(name, data) && !bytes.Equal(data, files[name].Data)) {
			delete(p.files, name)
			delete(p.ours, name)
		}
	}
	wanted := record.ChecksumsOf(p.files)
	for _, name := range slices.Sorted(maps.Keys(p.ours)) {
		if options.Untouched != nil && options.Untouched(name) {
			if !slices.Equal(p.ours[name], p.recorded[name]) {
				return nil, problem.New(p.at(name), "an earlier run was cut off while writing this", "run once for the whole site")
			}
			wanted[name] = p.recorded[name]
		} else if !p.files.Has(name) && name != record.ChecksumsFile && (options.Disowned == nil || !options.Disowned(name)) {
			if err := p.planRemoval(name); err != nil {
				return nil, err
			}
		}
	}
	p.planSuperseded()
	for _, name := range p.files.Paths() {
		if err := p.planFile(name); err != nil {
			return nil, err
		}
	}
	p.files.Add(record.ChecksumsFile, wanted.Encode())
	if current, _ := p.root.ReadFile(record.ChecksumsFile); p.kindOf(record.ChecksumsFile) != regular || !bytes.Equal(current, p.files[record.ChecksumsFile].Data) {
		p.write = append(p.write, record.ChecksumsFile)
	}
	return p, nil
}

func (p *plan) at(name string) problem.Position {
	return problem.Position{File: filepath.Join(p.root.Name(), filepath.FromSlash(name))}
}

// kindOf never looks through a link: what lies behind one counts as absent.
func (p *plan) kindOf(name string) kind {
	if known, ok := p.kinds[name]; ok {
		return known
	}
	found := absent
	if p.kindOf(path.Dir(name)) == folder {
		switch info, err := p.root.Lstat(name); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			p.blocked.Add(p.at(name), "cannot be examined: "+errors.Unwrap(err).Error(), "check the permissions of its folder")
		case info.IsDir():
			found = folder
		case info.Mode().IsRegular():
			found = regular
		default:
			found = special
		}
	}
	p.kinds[name] = found
	return found
}

func (p *plan) readRecords() error {
	p.recorded = record.Checksums{}
	switch p.kindOf(record.ChecksumsFile) {
	case regular:
		text, err := p.root.ReadFile(record.ChecksumsFile)
		if err != nil {
			return err
		}
		sums, err := record.ParseChecksums(text)
		if !sums.IsBundle() {
			p.conflicts.Add(p.at(record.ChecksumsFile), "a file that is not a bundle's is in the way", moveOrForce)
		} else if p.recorded = sums; yamldoc.CheckConflict("", text) != nil {
			p.conflicts.Add(p.at(record.ChecksumsFile), "has a Git merge conflict", record.MergeRemedy)
		} else if err != nil {
			p.conflicts.Add(p.at(record.ChecksumsFile), "is damaged: "+err.Error(), "restore it from Git, or pass --force to replace it")
		}
	case special:
		p.conflicts.Add(p.at(record.ChecksumsFile), "a link is in the way", moveOrForce)
	case folder:
		p.blocked.Add(p.at(record.ChecksumsFile), "a folder is in the way", "move it away")
	case absent:
	}
	p.ours = maps.Clone(p.recorded)
	if p.kindOf(record.JournalFile) == regular {
		text, err := p.root.ReadFile(record.JournalFile)
		if err != nil {
			return err
		}
		p.journal, _ = record.ParseChecksums(text) // it appeared whole, by rename
		for name, sums := range p.journal {
			p.ours[name] = slices.Clone(p.ours[name])
			for _, sum := range sums {
				p.ours.Add(name, sum)
			}
		}
	}
	return nil
}

func (p *plan) planRemoval(name string) error {
	switch p.kindOf(name) {
	case regular:
		data, err := p.root.ReadFile(name)
		if err != nil {
			return err
		}
		if !p.ours.Matches(name, data) {
			p.conflicts.Add(p.at(name), "was edited by hand, and is no longer part of the bundle", "move it away, or pass --force to remove it")
		}
	case special:
		p.conflicts.Add(p.at(name), "was replaced by a link, and is no longer part of the bundle", "move it away, or pass --force to remove the link")
	case absent, folder:
		return nil
	}
	p.remove = append(p.remove, name)
	return nil
}

func (p *plan) planSuperseded() {
	for _, name := range p.options.Superseded {
		if p.ours[name] == nil && p.kindOf(name) == regular {
			p.conflicts.Add(p.at(name), "is an old Application that checksums.txt does not list, and the root would still deploy it",
				"delete it, or pass --force to have it deleted")
			p.remove = append(p.remove, name)
		}
	}
}

func (p *plan) planFile(name string) error {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if kind := p.kindOf(dir); (kind == regular || kind == special) && !slices.Contains(p.remove, dir) {
			p.conflicts.Add(p.at(dir), "a link or a file is in the way of a folder", moveOrForce)
			p.remove = append(p.remove, dir)
		}
	}
	switch p.kindOf(name) {
	case regular:
		data, err := p.root.ReadFile(name)
		if err != nil {
			return err
		}
		switch wanted := p.files[name]; {
		case bytes.Equal(data, wanted.Data):
			if !wanted.Executable || p.isExecutable(name) {
				return nil
			}
		case p.ours[name] == nil:
			p.conflicts.Add(p.at(name), "a file that aicr did not write is in the way", moveOrForce)
		case !p.ours.Matches(name, data):
			p.conflicts.Add(p.at(name), "was edited by hand", "make the change in the recipe or its values, then pass --force to replace the file")
		}
	case special:
		p.conflicts.Add(p.at(name), "a link is in the way", moveOrForce)
	case folder:
		if !p.emptiesOut(name) {
			p.blocked.Add(p.at(name), "a folder is in the way", "move it away")
		}
	case absent:
	}
	p.write = append(p.write, name)
	return nil
}

func (p *plan) isExecutable(name string) bool {
	info, err := p.root.Lstat(name)
	return runtime.GOOS == "windows" || (err == nil && info.Mode()&0o100 != 0)
}

// emptiesOut reports whether dir is ours and holds only files that are to be removed.
func (p *plan) emptiesOut(dir string) bool {
	isOurs := slices.ContainsFunc(slices.Collect(maps.Keys(p.ours)), func(name string) bool { return strings.HasPrefix(name, dir+"/") })
	return isOurs && fs.WalkDir(p.root.FS(), dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !slices.Contains(p.remove, name) {
			return fs.ErrExist
		}
		return err
	}) == nil
}
