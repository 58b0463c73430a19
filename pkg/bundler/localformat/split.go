package localformat

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// TemplatesDir has a file for each wrapped object, which is named after it.
const TemplatesDir = "templates"

var partSuffix = regexp.MustCompile(`-(namespaces|(crds|config|resources|namespaces)-[a-h]+)$`)

// Unsplit returns the name of the folder that one of this name would be a part of, or else the name itself.
func Unsplit(name string) string { return partSuffix.ReplaceAllString(name, "") }

// class is the objects of one sort that can go ahead of their folder, since they are ready without the rest of it.
type class struct {
	name            string
	needsNamespaces bool
	has             func(manifest.Object) bool
}

// classes are in the order in which they leave a folder that is too large, and in which they are installed.
func classes() []class {
	return []class{
		{"crds", false, func(o manifest.Object) bool { _, _, isCRD := o.Defines(); return isCRD }},
		{"config", true, func(o manifest.Object) bool {
			// The cluster deletes a token whose ServiceAccount is not there.
			isToken := yamldoc.Scalar(o.Place.Node, "type") == "kubernetes.io/service-account-token"
			return o.Group() == "" && (o.Kind == "ConfigMap" || (o.Kind == "Secret" && !isToken))
		}},
		{"resources", true, func(o manifest.Object) bool { return manifest.IsCustom(o.Group()) }},
	}
}

// split wraps objects into the folder name and, if Helm could not keep that, into others ahead of it. Whole classes leave until
// the rest fits. So workloads stay with what they wait for, and an object moves only when its own folder crosses the limit.
func (c *Component) split(name string, objects []manifest.Object) ([]Folder, error) {
	var ahead []Folder
	for _, class := range classes() {
		if rest, fits, err := c.wrapToFit(name, objects); fits || err != nil {
			return append(ahead, rest...), err
		}
		var leaving []manifest.Object
		if leaving, objects = take(objects, class.has); len(leaving) > 0 && class.needsNamespaces {
			var namespaces []manifest.Object
			namespaces, objects = take(objects, isNamespace)
			first, err := c.spread(name+"-namespaces", "", namespaces)
			if ahead = append(ahead, first...); err != nil {
				return nil, err
			}
		}
		parts, err := c.spreadByHash(name+"-"+class.name, "", leaving)
		if ahead = append(ahead, parts...); err != nil {
			return nil, err
		}
	}
	rest, fits, err := c.wrapToFit(name, objects)
	if err == nil && !fits {
		err = problem.New(problem.Position{}, name+": even without CRDs, ConfigMaps, Secrets and custom resources, the manifests do not fit into the 1 MiB in which Helm keeps a release",
			"give some of them a component of their own")
	}
	return append(ahead, rest...), err
}

func isNamespace(o manifest.Object) bool { return o.Kind == "Namespace" && o.Group() == "" }

// take parts objects into those that picks takes, and the others. Hooks stay, since they need each other.
func take(objects []manifest.Object, picks func(manifest.Object) bool) (taken, left []manifest.Object) {
	for _, object := range objects {
		if picks(object) && !object.StaysHook() {
			taken = append(taken, object)
		} else {
			left = append(left, object)
		}
	}
	return taken, left
}

// spreadByHash gives each object one of eight folders by its kind and name alone, so that no other object bears on where it goes.
func (c *Component) spreadByHash(name, letters string, objects []manifest.Object) (folders []Folder, err error) {
	const alphabet = "abcdefgh"
	shares := map[string][]manifest.Object{}
	for _, o := range objects {
		hash := sha256.Sum256(fmt.Appendln(nil, o.Group(), o.Kind, cmp.Or(o.Namespace, c.Namespace), o.Name))
		share := letters + string(alphabet[int(hash[len(letters)])%len(alphabet)])
		shares[share] = append(shares[share], o)
	}
	for _, share := range slices.Sorted(maps.Keys(shares)) {
		parts, err := c.spread(name, share, shares[share])
		if folders = append(folders, parts...); err != nil {
			return nil, err
		}
	}
	return folders, nil
}

// spread returns one folder for objects if they fit, and else one for each further letter of their hashes.
func (c *Component) spread(name, letters string, objects []manifest.Object) ([]Folder, error) {
	folders, fits, err := c.wrapToFit(strings.TrimSuffix(name+"-"+letters, "-"), objects)
	if fits || err != nil {
		return folders, err
	} else if len(objects) > 1 && len(letters) < sha256.Size {
		return c.spreadByHash(name, letters, objects)
	}
	return nil, problem.New(objects[0].Place.Position(),
		fmt.Sprintf("%s %s alone does not fit into the 1 MiB in which Helm keeps a release, with both its template and its output", objects[0].Kind, objects[0].Name),
		"split it into smaller objects, or use --deployer argocd")
}

// wrapToFit returns no folder for no objects.
func (c *Component) wrapToFit(name string, objects []manifest.Object) (folders []Folder, fits bool, err error) {
	if len(objects) == 0 {
		return nil, true, nil
	}
	folder, err := c.wrap(name, objects)
	if err != nil {
		return nil, false, err
	}
	_, exceeds := c.recordOf(folder).Exceeds(helmchart.MaxRecord)
	return []Folder{folder}, !exceeds, nil
}

// recordOf takes a folder of wrapped manifests.
func (c *Component) recordOf(folder Folder) helmchart.Record {
	record := helmchart.Record{Chart: folder.Files, Storage: c.Storage}
	for _, name := range folder.Files.Paths() {
		if strings.HasPrefix(name, TemplatesDir+"/") && c.Storage != helmchart.NotStored {
			record.Objects = append(record.Objects, helmchart.Document{Source: name, Text: manifest.Unwrap(folder.Files[name].Data)})
		}
	}
	return record
}
