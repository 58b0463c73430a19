package roots

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Installations are the Argo CDs that a repository serves. Each has its own names for Applications, projects
// and clusters. The first has no name, and is the only one unless a search for roots sets some apart.
type Installations struct {
	// apart holds the origins of the seeds that have an installation of their own.
	apart map[string]bool
	// renamed has the names that installations have on the newer side of a comparison.
	renamed map[string]string
}

// NewInstallations has only the first.
func NewInstallations() *Installations {
	return &Installations{apart: map[string]bool{}, renamed: map[string]string{}}
}

// Origin is what the seeds of one installation have in common: a chart's value file, or else their folder.
func (s Seed) Origin() string { return cmp.Or(s.Values, path.Dir(s.File)) }

// Of names the installation after what sets the seed apart: prod for values-prod.yaml, and clusters-prod for clusters/prod.
func (in *Installations) Of(s Seed) string {
	var name string
	switch origin := in.apartBy(s); origin {
	case "":
	case s.File:
		name = nameOfFolder(strings.TrimSuffix(origin, path.Ext(origin)))
	case s.Values:
		name = strings.TrimSuffix(path.Base(s.Values), path.Ext(s.Values))
		name = cmp.Or(strings.TrimLeft(strings.TrimPrefix(name, "values"), "-_."), name)
	default:
		name = nameOfFolder(origin)
	}
	if newer, isRenamed := in.renamed[name]; isRenamed {
		return newer
	}
	return name
}

func nameOfFolder(dir string) string {
	if dir == "." {
		return "top"
	}
	return strings.ReplaceAll(dir, "/", "-")
}

// wholly follows a folder that is apart with all below it.
const wholly = "/..."

// apartBy returns the seed's file or its origin, or else the nearest folder around it, that is set apart.
func (in *Installations) apartBy(s Seed) string {
	if in.apart[s.File] && s.Values == "" {
		return s.File
	} else if in.apart[s.Origin()] {
		return s.Origin()
	}
	for dir := path.Dir(s.File); dir != path.Dir(dir); dir = path.Dir(dir) {
		if in.apart[dir+wholly] {
			return dir
		}
	}
	return ""
}

// IsApart reports whether a seed has an installation other than the first.
func (in *Installations) IsApart(s Seed) bool { return in.apartBy(s) != "" }

// IsApartByName is true if its installation is one of a folder, rather than of a value file.
func (in *Installations) IsApartByName(s Seed) bool {
	return in.Of(s) != "" && in.apartBy(s) != s.Values
}

// SetApart gives the seed that goes an installation of its own. Beside the one that stays, that is of its file alone.
func (in *Installations) SetApart(stays, goes Seed) {
	origin := goes.Origin()
	if stays.Origin() == origin {
		if goes.File != stays.File && goes.Values == "" {
			in.apart[goes.File] = true
		}
		return
	}
	// Where folders mirror each other, as dev/apps and prod/apps do, the Argo CD is that of all prod.
	mirror, top := stays.Origin(), origin
	for path.Base(mirror) == path.Base(top) && path.Dir(top) != "." {
		mirror, top = path.Dir(mirror), path.Dir(top)
	}
	if _, holdsBoth := filetree.Below(top, stays.Origin()); top != origin && !holdsBoth && goes.Values == "" {
		origin = top + wholly
	}
	in.apart[origin] = true
}

// Count grows with each that is set apart.
func (in *Installations) Count() int { return len(in.apart) }

// Share has the two sides of a comparison set the same seeds apart from now on, and reports whether they had not.
func (in *Installations) Share(other *Installations) (differed bool) {
	differed = !maps.Equal(in.apart, other.apart)
	maps.Copy(in.apart, other.apart)
	other.apart = in.apart
	return differed
}

// FollowRenames gives an installation that only the older units have the name of one that only the newer have,
// if their roots are the same. It does so once, and reports whether it has now.
func (in *Installations) FollowRenames(older, newer []*model.Unit) (found bool) {
	if len(in.renamed) > 0 {
		return false
	}
	before, after := rootsByInstallation(older), rootsByInstallation(newer)
	for _, gone := range slices.Sorted(maps.Keys(before)) {
		for _, added := range slices.Sorted(maps.Keys(after)) {
			if _, isKept := after[gone]; !isKept && before[added] == "" && before[gone] == after[added] {
				in.renamed[gone], before[added], found = added, before[gone], true
				break
			}
		}
	}
	return found
}

func rootsByInstallation(units []*model.Unit) map[string]string {
	roots := map[string]string{}
	for _, unit := range units {
		if unit.Parent == nil {
			roots[unit.Installation] += fmt.Sprintln(unit.Namespace, unit.Spec.Name, unit.Spec.Digest)
		}
	}
	return roots
}

// AllowAnyNamespace reports whether a project among the seeds takes Applications from other namespaces than Argo CD's.
func AllowAnyNamespace(seeds []Seed) bool {
	return slices.ContainsFunc(seeds, func(s Seed) bool {
		return slices.ContainsFunc(s.Objects, func(o model.Object) bool {
			return o.IsArgo("AppProject") && len(yamldoc.Items(o.Whole().Place.Node, "spec", "sourceNamespaces")) > 0
		})
	})
}
