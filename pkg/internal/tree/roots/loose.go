package roots

import (
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/snapshot"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/resolve"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// nameLoose calls each after its folder and, if it has one, its value file. A name that is taken gets a number.
func nameLoose(seeds []Seed) []Seed {
	counts := map[string]int{}
	for i, s := range seeds {
		name := nameOfFolder(path.Dir(s.File))
		if s.Values != "" {
			name += "-" + strings.TrimSuffix(path.Base(s.Values), path.Ext(s.Values))
		}
		if counts[name]++; counts[name] > 1 {
			name += fmt.Sprint("~", counts[name])
		}
		seeds[i].LooseName = name
	}
	return seeds
}

var (
	isObject    = regexp.MustCompile(`(?m)^(\{.*)?apiVersion"?: *["']?(v1\b|[\w.-]+/v\d)`)
	hasContent  = regexp.MustCompile(`(?m)(^|[{,]\s*)"?(metadata|spec|data|items)"?:`)
	isEncrypted = regexp.MustCompile(`(?m)^sops:`)
)

// holdsObjects is false for a file that SOPS has encrypted, since that is not applied as it stands,
// and for a program's settings that have no more of a manifest than apiVersion and kind.
func holdsObjects(text []byte) bool {
	return isObject.Match(text) && hasContent.Match(text) && !isEncrypted.Match(text)
}

// hidesApplications reports whether those that deploy a repository may be out of sight: it has no root
// but in examples that the user did not name, or one whose Applications come from what was not fetched.
func hidesApplications(seeds []Seed, named []string) bool {
	isInUse := func(s Seed) bool { return s.IsRoot() && !s.IsSample(named) }
	return !slices.ContainsFunc(seeds, isInUse) || slices.ContainsFunc(seeds, func(s Seed) bool { return s.lacksAppsChart })
}

// markUnnamed sets IsUnnamed, if a chart among the others was not fetched and its values name any of the loose seeds' folders.
func (f *finder) markUnnamed(loose, others []Seed) {
	var values []byte
	for _, s := range others {
		if !s.lacksAppsChart {
			continue
		}
		for _, name := range append([]string{path.Join(path.Dir(s.File), "values.yaml"), s.Values}, s.Read...) {
			values = append(values, f.textOf(name)...)
		}
	}
	named := map[string]bool{}
	for _, match := range topOfPath.FindAllSubmatch(values, -1) {
		named[string(match[1])] = true
	}
	isNamed := func(s Seed) bool {
		top, _, _ := strings.Cut(s.File, "/")
		return named[top] || named["*"]
	}
	if slices.ContainsFunc(loose, isNamed) {
		for i, s := range loose {
			loose[i].IsUnnamed = !isNamed(s)
		}
	}
}

var topOfPath = regexp.MustCompile(`path["']?:\s*["']?(?:\./)?(\*|[\w.-]+)`)

// IsSample is true if the seed's path says that it is an example or a test, and the user has named no such folder.
func (s Seed) IsSample(named []string) bool {
	return isSample(s.File) && !slices.ContainsFunc(named, func(dir string) bool { return isSample(dir + "/") })
}

// Loose returns, of what no other seed includes, the loose seeds whose file is wanted.
func Loose(ctx context.Context, resolver *resolve.Resolver, files *checkout.Checkout, others []Seed, isWanted func(file string) bool) ([]Seed, error) {
	return (&finder{checkout: files, resolver: resolver}).loose(ctx, others, isWanted)
}

// loose returns what Applications that are out of sight may deploy: the kustomizations and charts
// that nothing else includes, and the manifests in folders that belong to neither.
func (f *finder) loose(ctx context.Context, others []Seed, isWanted func(file string) bool) ([]Seed, error) {
	names, err := f.namesIn(".")
	if err != nil {
		return nil, err
	}
	// owners has the kustomization or the chart of each folder that has one.
	owners, isIncluded := map[string]string{}, map[string]bool{}
	for _, s := range others {
		if s.IsRoot() {
			isIncluded[s.File], isIncluded[path.Dir(s.File)] = true, true
		}
	}
	for _, name := range names {
		dir := path.Dir(name)
		if kustomize.IsKustomization(path.Base(name)) {
			owners[dir] = name
			for _, used := range f.partsOf(name) {
				isIncluded[used] = true
			}
		} else if path.Base(name) == helmchart.MetadataFile && owners[dir] == "" {
			owners[dir] = name
		}
	}
	var starts [][]string
	for _, dir := range slices.Sorted(maps.Keys(owners)) {
		if outer := ownerAbove(owners, dir); !isIncluded[dir] && path.Base(outer) != helmchart.MetadataFile && !isSample(dir+"/") && !f.isForOverlays(dir) &&
			isWanted(owners[dir]) && f.standsAlone(owners[dir]) {
			starts = append(starts, []string{owners[dir]})
		}
	}
	plain := map[string][]string{}
	for _, name := range names {
		if declared.IsManifest(name) && path.Ext(name) != ".jsonnet" && ownerAbove(owners, name) == "" && !isIncluded[name] && !isSample(name) &&
			!strings.Contains("/"+name, "/.") && isWanted(name) && holdsObjects(f.textOf(name)) && !isForTool.Match(f.textOf(name)) && !snapshot.IsOne(f.textOf(name)) {
			plain[path.Dir(name)] = append(plain[path.Dir(name)], name)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(plain)) {
		starts = append(starts, plain[dir])
	}
	grown := make([][]Seed, len(starts))
	parallel.Each(len(starts), func(i int) error {
		if first := starts[i][0]; owners[path.Dir(first)] == first {
			grown[i] = f.looseVariants(ctx, first, names)
		} else {
			grown[i] = []Seed{f.looseManifests(ctx, starts[i])}
		}
		return nil
	})
	return nameLoose(slices.DeleteFunc(slices.Concat(grown...), func(s Seed) bool { return len(s.Objects) == 0 && s.IsWhole() })), nil
}

// isForTool finds the settings of programs that make clusters, which only look like manifests.
var isForTool = regexp.MustCompile(`(?m)^apiVersion: *["']?(kind\.x-k8s\.io|k3d\.io|eksctl\.io|kubeadm\.k8s\.io|k0sctl\.k0sproject\.io|skaffold|\w+\.config\.k8s\.io)/`)

func isSample(name string) bool {
	return checkout.IsSpecimen(name) || strings.Contains(strings.ToLower(name), "example")
}

// isForOverlays is true within a folder of bases or components that has one of overlays beside it.
func (f *finder) isForOverlays(dir string) bool {
	for ; dir != "."; dir = path.Dir(dir) {
		if slices.Contains([]string{"base", "bases", "components"}, path.Base(dir)) && filetree.Exists(f.checkout.FS, path.Join(path.Dir(dir), "overlays")) {
			return true
		}
	}
	return false
}

func (f *finder) textOf(name string) []byte {
	data, _ := yamldoc.ReadFile(f.checkout.FS, name) // what cannot be read is reported by whatever takes it
	return yamldoc.Normalize(data)
}

// partsOf returns all that a kustomization includes, its patches and the settings of its transformers too.
func (f *finder) partsOf(name string) []string {
	text := f.textOf(name)
	parts := f.referencesOf(name, text)
	for _, upward := range kustomize.UpwardPaths(text) {
		parts = append(parts, path.Join(path.Dir(name), upward))
	}
	if k, err := kustomize.Parse(name, text); err == nil {
		for _, entry := range slices.Concat(k.Generators, k.Transformers) {
			parts = append(parts, path.Join(path.Dir(name), entry))
		}
	}
	return parts
}

// ownerAbove returns the nearest kustomization or chart around a path, or "".
func ownerAbove(owners map[string]string, name string) string {
	for name != "." {
		if name = path.Dir(name); owners[name] != "" {
			return owners[name]
		}
	}
	return ""
}

// standsAlone is false for a Kustomize component and for a library chart.
func (f *finder) standsAlone(file string) bool {
	if path.Base(file) == helmchart.MetadataFile {
		metadata, err := helmchart.Metadata(filetree.Tree{helmchart.MetadataFile: {Data: f.textOf(file)}})
		return err != nil || metadata.Type != "library"
	}
	k, err := kustomize.Parse(file, f.textOf(file))
	return err != nil || k.Kind != types.ComponentKind
}

// looseVariants renders a chart with each of the value files beside it, or else with its defaults.
func (f *finder) looseVariants(ctx context.Context, file string, names []string) (seeds []Seed) {
	starts := valueFilesOf(file, names)
	if len(starts) == 0 {
		starts = []string{file}
	}
	for _, start := range starts {
		seeds = append(seeds, f.judged(ctx, f.grow(ctx, start), "it does not render as it stands: "))
	}
	return seeds
}

func (f *finder) looseManifests(ctx context.Context, names []string) Seed {
	whole := Seed{File: names[0]}
	for _, name := range names {
		s := Seed{File: name}
		saved, _ := yamldoc.ReadFile(f.checkout.FS, name) // it was read a moment ago
		objects, err := f.resolver.Manifests(ctx, name, saved)
		if s.Objects, s.Read = objects, []string{name}; err != nil {
			f.judge(ctx, &s, "it seems to be a template: ", err)
		}
		whole.Include(s.Outcome, 0)
	}
	return whole
}
