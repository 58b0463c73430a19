package output

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/oci"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
)

// Target is where a bundle goes. An artifact is made in a folder that holds the
// one pushed before, so that pins and warnings work as they do in Git.
type Target struct {
	// Dir is the folder. It is empty for an artifact, until Open.
	Dir string
	// Artifact is nil for a folder, and for an artifact whose name cannot be read.
	Artifact *oci.Location

	network oci.Network
	// held is the digest that the artifact's tag has, if any.
	held string
}

// ParseTarget reads the value of --output. It returns a target even beside an error.
func ParseTarget(name string, offline bool) (Target, error) {
	flag := problem.Flag("output")
	if !oci.IsLocation(name) {
		folder := Target{Dir: cmp.Or(name, ".")}
		if scheme, _, isURL := strings.Cut(name, "://"); isURL {
			return folder, problem.New(flag, scheme+":// is not supported", "name a folder, or oci://HOST/REPO:TAG")
		} else if strings.HasPrefix(name, "oci:") {
			return folder, problem.New(flag, "this is neither a registry nor a layout", "write oci://HOST/REPO:TAG or oci-layout:PATH[:TAG]")
		}
		return folder, nil
	}
	at, err := oci.ParseLocation(name)
	switch {
	case err != nil:
		return Target{}, problem.At(flag, err)
	case at.Digest != "":
		err = problem.New(flag, "a digest follows from the bundle, and cannot be chosen", "give a tag")
	case at.Layout == "" && offline:
		err = problem.New(problem.Flag("offline"), "forbids pushing to a registry", "leave it out, or write to oci-layout:PATH")
	}
	return Target{Artifact: &at}, err
}

// Open returns an artifact's target with its folder. The caller must close it.
// A check does not ask for the right to push, since that may create the repository.
func (t Target) Open(ctx context.Context, network oci.Network, isCheck bool) (Target, error) {
	if !isCheck {
		network = oci.ForPush(network)
	}
	held, earlier, err := oci.Earlier(ctx, network, *t.Artifact)
	if err != nil {
		return t, fmt.Errorf("reading %s: %w", t.Artifact, err)
	}
	t.network, t.held = network, held
	t.Dir, err = oci.TempFolder(earlier)
	return t, err
}

// Records returns those of the bundles that the target has held: in Git's history, or at an artifact's other tags.
func (t Target) Records() record.Records {
	if t.Artifact == nil {
		return record.InGit(t.Dir, site.ClustersDir)
	}
	return func(ctx context.Context, take func(string, []byte)) error {
		err := oci.Recent(ctx, t.network, *t.Artifact, func(files filetree.Tree) {
			for _, name := range files.Paths() {
				if isOfCluster, _ := path.Match(path.Join(site.ClustersDir, "*", record.ProvenanceFile), name); isOfCluster || name == record.ProvenanceFile {
					take(name, files[name].Data)
				}
			}
		})
		if err != nil {
			return fmt.Errorf("reading the tags beside %s: %w", t.Artifact, err)
		}
		return nil
	}
}

// Close removes an artifact's folder.
func (t Target) Close() {
	if t.Artifact != nil {
		_ = os.RemoveAll(t.Dir) // it was only temporary
	}
}

// Write makes the target hold files and their checksums.txt. For an artifact, Force also moves its tag.
func (t Target) Write(ctx context.Context, files filetree.Tree, options Options) (Changes, error) {
	if t.Artifact == nil {
		return Write(ctx, t.Dir, files, options)
	}
	isCheck := options.Check
	options.Check = false
	changes, err := Write(ctx, t.Dir, files, options)
	if err != nil {
		return Changes{}, err
	}
	artifact, err := oci.PackFolder(t.Dir)
	if err != nil {
		return Changes{}, err
	}
	changes.Digest = artifact.Digest
	if t.held == "" || (t.held != artifact.Digest && len(changes.Written)+len(changes.Removed) == 0) {
		changes.Written, changes.Removed = artifact.Files.Paths(), nil
	}
	switch {
	case isCheck || (t.held == artifact.Digest && t.Artifact.Layout == ""): // a layout may need mending
		return changes, nil
	case t.held != "" && t.held != artifact.Digest && !options.Force:
		return Changes{}, problem.New(problem.Flag("output"), fmt.Sprintf("%s holds other bytes\n  there: %s\n  new:   %s", t.Artifact, t.held, artifact.Digest),
			"push to a new tag, or pass --force to move this one, which each Argo CD that follows it will then deploy")
	}
	if err := oci.Push(ctx, t.network, *t.Artifact, artifact, t.held); err != nil {
		return Changes{}, fmt.Errorf("writing %s: %w", t.Artifact, err)
	}
	return changes, nil
}

// Rename has the problems in err call an artifact's folder by the name that the user knows.
func (t Target) Rename(err error) error {
	problems, isBadInput := errors.AsType[problem.List](err)
	if !isBadInput || t.Artifact == nil {
		return err
	}
	for i, p := range problems {
		if rest, isWithin := strings.CutPrefix(p.At.File, t.Dir); isWithin {
			problems[i].At.File = strings.TrimSuffix(t.Artifact.String(), ":"+t.Artifact.Tag) + rest
		}
	}
	return problems
}
