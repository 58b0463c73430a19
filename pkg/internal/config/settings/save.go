package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/scheduling"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/textfile"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Revision is a settings file as it is to be.
type Revision struct {
	*textfile.File
	IsChanged bool
	// Warnings tell of what is not saved, and of what will not reach another clone.
	Warnings []string
}

// Revise returns the file at name, which need not exist, with just these flags
// as its settings for aicr bundle: a run's, with those that it took from the file.
// All else in it stays. Nothing is written.
func Revise(name string, flags Flags) (*Revision, error) {
	before, text, err := open(name)
	if err != nil {
		return nil, err
	}
	edited, err := parseDocument(text.Text)
	if err != nil {
		return nil, problem.New(problem.Position{File: name}, "cannot be changed: "+err.Error(), "mend it, or remove it")
	}
	revision := &Revision{File: text}
	var problems problem.List
	wanted := Flags{}
	for _, r := range Bundle.rows() {
		stated := before.values(r)
		if r.isForOneRun {
			if wanted[r.flag] = stated; flags[r.flag] != nil && !slices.Equal(flags[r.flag], stated) {
				revision.warn("--%s is for one run, and is not saved", r.flag)
			}
			continue
		}
		values, err := revision.written(r, flags[r.flag], stated)
		problems.Collect(err)
		if wanted[r.flag] = values; slices.Equal(values, stated) {
			continue
		}
		revision.IsChanged = true
		edited.set(r, values)
	}
	if err := problems.Err(); err != nil || !revision.IsChanged {
		return revision, err
	}
	return revision, revision.take(edited, wanted)
}

func open(name string) (File, *textfile.File, error) {
	if name == "-" || strings.Contains(name, "://") || filepath.Ext(name) == ".json" {
		return File{}, nil, problem.New(problem.Flag("save-config"), "settings can be saved only to a YAML file", "name one with --config, or leave that flag out")
	}
	if _, err := os.Stat(name); errors.Is(err, fs.ErrNotExist) {
		return File{}, textfile.New(name), nil
	}
	file, err := Load(name, nil)
	if err = problem.Join(err, file.Check(Bundle)); err != nil {
		return File{}, nil, err
	}
	text, err := textfile.Read(name)
	return file, text, err
}

// values returns a row's values in the form that is written.
func (f File) values(r row) []string {
	var values []string
	for _, s := range f.settings {
		if s.row.key == r.key {
			values = append(values, r.withPath(s.Value, func(path string) string { return relate(filepath.Dir(s.At.File), path) }))
		}
	}
	if values == nil {
		return nil
	}
	return r.items(values)
}

// written returns a flag's values as the file is to have them. Those that it has already are not judged.
func (r *Revision) written(of row, typed, stated []string) ([]string, error) {
	if len(typed) == 0 || slices.Equal(typed, []string{""}) {
		return nil, nil
	}
	var values []string
	var problems problem.List
	if of.shape == labels {
		// Only sound labels make a map.
		_, err := scheduling.Parse(scheduling.Flags{WorkloadSelector: typed})
		problems.Collect(err)
		for i := range problems {
			problems[i].At = problem.Flag(of.flag)
		}
	}
	for _, value := range of.items(typed) {
		if of.path != nil && value == "-" {
			problems.Add(problem.Flag(of.flag), "standard input cannot be saved", "save it to a file, and name that")
		}
		isOutside := false
		value = of.withPath(value, func(path string) string {
			isOutside = !of.mayLeaveClone(false) && input.IsOutsideClone(r.Name, path)
			if path = relate(filepath.Dir(r.Name), path); filepath.IsAbs(path) {
				r.warn("--%s is saved as %s, which another machine may lack", of.flag, path)
			}
			return path
		})
		if !slices.Contains(stated, value) {
			problems.Collect(checkCredentials(of.flag, value, typed...))
			if isOutside {
				problems.Add(problem.Flag(of.flag), "names a file outside the repository, which a committed "+filepath.Base(r.Name)+" may not",
					"move the file into the repository, or leave this flag out of the run that saves")
			}
		}
		if of.shape != labels || !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values, problems.Err()
}

// take reads the edited file back, since an alias or a merge key may give it other settings than were put in.
func (r *Revision) take(edited *document, wanted Flags) error {
	text, err := edited.encode()
	if err != nil {
		return err
	}
	if _, err := yamldoc.ParseOne(r.Name, text, yamldoc.Standard); err != nil {
		return r.tangled("the settings")
	}
	after, err := parse(r.Name, text)
	if err != nil {
		return err
	}
	for _, of := range Bundle.rows() {
		if !slices.Equal(after.values(of), wanted[of.flag]) {
			return r.tangled("spec." + of.key)
		}
	}
	r.Text = strings.ReplaceAll(string(text), "\n", r.LineEnd())
	return nil
}

func (r *Revision) tangled(what string) error {
	return problem.New(problem.Position{File: r.Name}, what+" cannot be saved as given, because of an alias or a merge key", "make the change by hand, or write the values out")
}

func (r *Revision) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}
