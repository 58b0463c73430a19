package walk

import (
	"bytes"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/appset"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

var namesAppOrSet = regexp.MustCompile(`kind"?:\s*["']?Application(Set)?["']?\s*[,}\r\n#]`)

// appsChart is the Argo project's chart that makes Applications of its values.
const appsChart = "name: argocd-apps"

// search returns all in dir that may be a root, or may tell of Argo CD's clusters and settings.
func (d *descent) search(ctx context.Context, dir string) ([]seed, error) {
	found, err := d.checkout.list(ctx, d.checkout.top())
	if err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(slices.Clone(found.files), func(name string) bool {
		relative, isBelow := below(dir, name)
		return !isBelow || strings.Contains("/"+path.Dir(relative)+"/", "/.git")
	})
	var seeds []seed
	charts, users, defining := map[string]bool{}, map[string][]string{}, []string{}
	for _, name := range names {
		isKustomization := kustomize.IsKustomization(path.Base(name))
		if ext := path.Ext(name); !isKustomization && (!isManifestName(name) || ext == ".jsonnet") {
			continue
		}
		data, _ := yamldoc.ReadFile(d.checkout.FS, name) // what cannot be read is reported by the source that takes it
		chart, _, isTemplate := strings.Cut("./"+name, "/templates/")
		switch {
		case isKustomization:
			for _, used := range referencesOf(name, data) {
				users[used] = append(users[used], name)
			}
			if bytes.Contains(data, []byte(appsChart)) {
				users[name], defining = []string{name}, append(defining, name)
			}
		case path.Base(name) == helmchart.MetadataFile && bytes.Contains(data, []byte(appsChart)):
			charts[path.Dir(name)] = true
		case !mentionsArgo(data):
		case isValuesOfChart(d.checkout.FS, name):
			charts[path.Dir(name)] = charts[path.Dir(name)] || namesAppOrSet.Match(data)
		case isTemplate && has(d.checkout.FS, path.Join(chart, helmchart.MetadataFile)):
			charts[path.Clean(chart)] = charts[path.Clean(chart)] || namesAppOrSet.Match(data)
		case isTemplate && bytes.Contains(data, []byte("{{")):
		default:
			if s := d.readSeed(name, data); s.isRoot() {
				seeds, defining = append(seeds, s), append(defining, name)
			} else if len(s.Objects) > 0 {
				seeds = append(seeds, s)
			}
		}
	}
	files := topKustomizations(defining, users)
	for _, chart := range slices.Sorted(maps.Keys(charts)) {
		if charts[chart] {
			files = append(files, path.Join(chart, helmchart.MetadataFile))
		}
	}
	grown := make([]seed, len(files))
	parallel.Each(len(files), func(i int) error {
		grown[i] = d.guess(ctx, files[i], names)
		return nil
	})
	return append(slices.DeleteFunc(grown, func(s seed) bool { return !s.isRoot() }), seeds...), nil
}

// readSeed passes over patches and fragments, which only look like Applications.
func (d *descent) readSeed(name string, data []byte) seed {
	s := seed{file: name}
	file := selectedFile{name: name, shown: name, data: data}
	parsed, err := d.parseFile(file, d.checkout.top())
	if err != nil && namesAppOrSet.Match(data) {
		s.NotChecked = []string{"it seems to hold an Application, but cannot be read: " + firstLine(err)}
	}
	if s.Objects = from(parsed.objects, name, d.checkout.top()); !slices.ContainsFunc(s.Objects, func(o Object) bool {
		spec := yamldoc.Lookup(o.Whole().Place.Node, "spec")
		_, isCluster := appset.ClusterOf(o.Object)
		isWhole := yamldoc.Lookup(spec, "destination") != nil || (yamldoc.Lookup(spec, "generators") != nil && yamldoc.Lookup(spec, "template") != nil)
		return isCluster || isSettings(o) || (isAppOrSet(o) && isWhole)
	}) {
		s.Objects = nil
	}
	return s
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

// guess is grow for what nobody has named as a root, so that a failure is no error. A chart that
// has several value files beside it, or gives no Application by its defaults, is tried with each in turn.
func (d *descent) guess(ctx context.Context, file string, names []string) seed {
	s := d.grow(ctx, file)
	variants := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		isVariant, _ := path.Match("values?*.y*ml", path.Base(name)) // the pattern is sound
		return !isVariant || path.Join(path.Dir(name), helmchart.MetadataFile) != file
	})
	for i := 0; i < len(variants) && (len(variants) > 1 || !slices.ContainsFunc(s.Objects, isAppOrSet)); i++ {
		if variant := d.grow(ctx, variants[i]); slices.ContainsFunc(variant.Objects, isAppOrSet) {
			if s = variant; len(variants) > 1 {
				s.NotChecked = append(s.NotChecked, "the chart with other values than "+variants[i]+"; choose a value file with --root")
			}
			break
		}
	}
	for _, err := range s.Errors {
		s.NotChecked = append(s.NotChecked, "it may be a root, but does not render as it stands: "+firstLine(err))
	}
	s.Errors = nil
	return s
}

// referencesOf returns the files and folders that a kustomization includes.
func referencesOf(name string, data []byte) []string {
	k, err := kustomize.Parse(name, data)
	if err != nil {
		return nil
	}
	references := slices.Concat(k.Resources, k.Bases, k.Components) //nolint:staticcheck // people still write bases
	for i, reference := range references {
		references[i] = path.Join(path.Dir(name), reference)
	}
	return references
}

// topKustomizations returns those that include one of files, however indirectly, and that no other includes.
func topKustomizations(files []string, users map[string][]string) []string {
	var tops []string
	seen := map[string]bool{}
	for queue := slices.Clone(files); len(queue) > 0; queue = queue[1:] {
		for _, user := range users[queue[0]] {
			if !seen[user] && len(users[path.Dir(user)]) == 0 {
				tops = append(tops, user)
			} else if !seen[user] {
				queue = append(queue, path.Dir(user))
			}
			seen[user] = true
		}
	}
	slices.Sort(tops)
	return tops
}
