package releases

import (
	"cmp"
	"io/fs"
	"path"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Reader gathers a bundle's releases, and what is wrong with its files. It names them from the bundle's top.
type Reader struct {
	Bundle
	fsys     fs.FS
	dir      string
	problems problem.List
	byID     map[string]*Release
}

// Read is Format.Read for a tool that starts at the file entry. If that is a generated one, read adds the releases.
func Read(fsys fs.FS, dir string, tool Tool, entry string, read func(*Reader)) (bundle Bundle, found bool, err error) {
	// A file of that name may be the user's own.
	if text, _ := yamldoc.ReadFile(fsys, entry); !strings.Contains(string(text[:min(len(text), 100)]), yamldoc.MarkerStart) {
		return Bundle{}, false, nil
	}
	r := &Reader{fsys: fsys, dir: dir, byID: map[string]*Release{}, Bundle: Bundle{Tool: tool, Repo: ".", Base: "."}}
	if read(r); len(r.Releases) == 0 && len(r.problems) == 0 {
		r.Refuse(entry, "no release is left in the bundle")
	}
	return r.Bundle, true, r.problems.Err()
}

// AddApplication adds an Application, given as a document, that the tool knows as id, and that needs earlier ones.
func (r *Reader) AddApplication(file string, text []byte, unfollowed []string, id string, needs []string) {
	objects, err := manifest.ParseLeniently(file, text)
	if !r.problems.Collect(cmp.Or(yamldoc.CheckInvisible(file, text), err)) || len(objects) == 0 {
		return
	}
	// Its lines are not the file's.
	objects[0].Place.File = ""
	release := Release{File: file, Dir: path.Dir(file), Definition: objects[0].Outline(true)}
	if release.Unit, err = declared.OfApplication(release.Definition); err != nil {
		r.Refuse(file, err.Error())
	}
	release.Unit.Unfollowed = unfollowed
	r.add(release, id, needs)
}

func (r *Reader) add(release Release, id string, needs []string) {
	for _, need := range needs {
		if earlier := r.byID[need]; earlier != nil {
			release.needs = append(release.needs, earlier)
		}
	}
	r.Releases, r.byID[id] = append(r.Releases, &release), &release
}

// Refuse records what is wrong with a file.
func (r *Reader) Refuse(name, message string) {
	r.problems.Add(problem.Position{File: path.Join(r.dir, name)}, message, "restore the file from Git, or run aicr bundle again")
}

// Has reports whether the bundle has a file.
func (r *Reader) Has(name string) bool {
	_, err := fs.Stat(r.fsys, name)
	return err == nil
}

// Text returns nil for a file that cannot be read, which is then among the problems.
func (r *Reader) Text(name string) []byte {
	text, err := yamldoc.ReadFile(r.fsys, name)
	if err != nil {
		r.Refuse(name, "the file cannot be read")
	}
	return text
}

// Decode returns what it can of a YAML document in the file name.
func Decode[T any](r *Reader, name string, text []byte) (document T) {
	if r.problems.Collect(yamldoc.CheckUnseen(path.Join(r.dir, name), text)) {
		if err := yaml.Unmarshal(text, &document); err != nil {
			r.Refuse(name, err.Error())
		}
	}
	return document
}
