package kustomize

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// The functions of this file let a kustomization be built although some of what it includes is out of reach.

// HoldsPlugin reports whether the settings of generators, transformers or validators name one that is not built in.
func HoldsPlugin(settings []byte) bool {
	documents, _ := yamldoc.Parse("", settings, yamldoc.Lenient) // Kustomize judges what cannot be read
	return slices.ContainsFunc(documents, func(d yamldoc.Document) bool {
		version := yamldoc.Scalar(d.Root, "apiVersion")
		return version != "" && version != konfig.BuiltinPluginApiVersion && yamldoc.Scalar(d.Root, "kind") != ""
	})
}

// EncryptedFiles returns those that the settings of the plugin ksops have it read, from the kustomization's folder.
func EncryptedFiles(settings []byte) (names []string) {
	documents, _ := yamldoc.Parse("", settings, yamldoc.Lenient) // Kustomize judges what cannot be read
	for _, d := range documents {
		for _, file := range yamldoc.Items(d.Root, "files") {
			if yamldoc.Scalar(d.Root, "kind") == "ksops" {
				names = append(names, file.Value)
			}
		}
	}
	return names
}

// AimPatches gives each patch that has none a target, with which Kustomize passes over one whose object is not there.
// read returns a patch's file. One that cannot be read stays as it is, and so fails.
func AimPatches(k *types.Kustomization, read func(name string) ([]byte, error)) {
	var patches []types.Patch
	for _, entry := range k.PatchesStrategicMerge { //nolint:staticcheck // people still write it
		if _, err := read(string(entry)); err != nil && isInline.MatchString(string(entry)) {
			patches = append(patches, types.Patch{Patch: string(entry)})
		} else {
			patches = append(patches, types.Patch{Path: string(entry)})
		}
	}
	patches, k.Patches, k.PatchesStrategicMerge = append(patches, k.Patches...), nil, nil //nolint:staticcheck // the same
	for _, patch := range patches {
		text := []byte(patch.Patch)
		if patch.Path != "" {
			text, _ = read(patch.Path)
		}
		if parts := aimed(patch, text); patch.Target == nil && parts != nil {
			k.Patches = append(k.Patches, parts...)
		} else {
			k.Patches = append(k.Patches, patch)
		}
	}
}

var isInline = regexp.MustCompile(`kind"?:`)

// aimed returns a patch for each document of a strategic merge patch, or nil for any other text.
func aimed(patch types.Patch, text []byte) (parts []types.Patch) {
	documents, err := yamldoc.Parse(patch.Path, text, yamldoc.Kubernetes)
	for _, d := range documents {
		group, _ := resid.ParseGroupVersion(yamldoc.Scalar(d.Root, "apiVersion"))
		target := types.Selector{ResId: resid.ResId{
			Gvk:  resid.Gvk{Group: group, Kind: yamldoc.Scalar(d.Root, "kind")},
			Name: regexp.QuoteMeta(yamldoc.Scalar(d.Root, "metadata", "name")), Namespace: yamldoc.Scalar(d.Root, "metadata", "namespace"),
		}}
		alone, encodeErr := yamldoc.Encode("", yamldoc.WritableTree(d.Root))
		if cmp.Or(err, encodeErr) != nil || target.Kind == "" || target.Name == "" {
			return nil
		}
		parts = append(parts, types.Patch{Patch: string(alone), Target: &target, Options: patch.Options})
	}
	return parts
}

// WithoutAmendment returns a kustomization without the generator or the count of replicas that a build has failed on for lack of its object.
func WithoutAmendment(k types.Kustomization, failure error) types.Kustomization {
	amends := func(generator types.GeneratorArgs) bool {
		return (generator.Behavior == "merge" || generator.Behavior == "replace") && strings.Contains(failure.Error(), `Name:"`+generator.Name+`"`)
	}
	k.ConfigMapGenerator = slices.DeleteFunc(slices.Clone(k.ConfigMapGenerator), func(g types.ConfigMapArgs) bool { return amends(g.GeneratorArgs) })
	k.SecretGenerator = slices.DeleteFunc(slices.Clone(k.SecretGenerator), func(g types.SecretArgs) bool { return amends(g.GeneratorArgs) })
	k.Replicas = slices.DeleteFunc(slices.Clone(k.Replicas), func(r types.Replica) bool {
		return strings.Contains(failure.Error(), "with name "+r.Name+" does not match")
	})
	return k
}

// WithoutCopies returns one without what copies a field from one object to others, which are then not as they will be.
func WithoutCopies(k types.Kustomization) types.Kustomization {
	k.Replacements, k.Vars = nil, nil //nolint:staticcheck // people still write vars
	return k
}

var lacksObject = regexp.MustCompile(`no matches for|failed to find unique target|no resource matches|nothing selected by|does not exist; cannot merge|` +
	`does not match a config|well-defined vars|cannot be mapped to a field|unable to find field|is missing for replacement source`)

// LacksObject reports whether a build may have failed only because an object that it refers to is not there.
func LacksObject(err error) bool { return err != nil && lacksObject.MatchString(err.Error()) }
