package resolve

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// gaps are the parts that a kustomization is built without, since they are out of reach.
type gaps struct {
	// around has, by file, each kustomization that lacks a part, or includes one that does, with its patches aimed.
	around map[string]types.Kustomization
	// changeOthers is true if a part may change the objects of the rest, as a component or a transformer does.
	changeOthers bool
	hasPlugin    bool
}

// dropPlugins takes them out of a kustomization, and reports whether it had any.
func (g *gatherer) dropPlugins(k *types.Kustomization, dir string) (found bool) {
	for _, list := range []*[]string{&k.Generators, &k.Transformers, &k.Validators} {
		*list = slices.DeleteFunc(*list, func(entry string) bool {
			settings, err := g.read(dir, entry)
			if err != nil {
				settings = []byte(entry) // they may stand in place of their file's name
			}
			isPlugin := kustomize.HoldsPlugin(settings)
			for _, file := range kustomize.EncryptedFiles(settings) {
				if name := path.Join(dir, file); !filetree.Exists(g.overlay, name) {
					g.record(fmt.Errorf("%w: the generator ksops lists %s, which does not exist", model.ErrBadPath, name))
				}
			}
			found, g.gaps.changeOthers = found || isPlugin, g.gaps.changeOthers || (isPlugin && list == &k.Transformers)
			return isPlugin
		})
	}
	if found {
		g.gaps.hasPlugin = true
		g.record(notCheckedError("what a Kustomize plugin renders"))
	}
	return found
}

// dropURLs takes those out of the fields in which they are never fetched, and reports whether there were any. A generator keeps the key, with no data.
func (g *gatherer) dropURLs(k *types.Kustomization, dir string) (found bool) {
	isURL := func(entry string) bool {
		_, isRemote := kustomize.ParseRemote(entry)
		if isRemote {
			found = true
			g.record(notCheckedError("the file at " + address.Redact(entry) + ", which a kustomization names outside its resources"))
		}
		return isRemote
	}
	k.Configurations, k.Crds = slices.DeleteFunc(k.Configurations, isURL), slices.DeleteFunc(k.Crds, isURL)
	for _, generator := range k.ConfigMapGenerator {
		for i, entry := range generator.FileSources {
			key, source, isNamed := strings.Cut(entry, "=")
			if !isNamed || strings.Contains(key, "/") {
				key, source = path.Base(entry), entry
			}
			if isURL(source) {
				generator.FileSources[i] = key + "=" + g.emptyFile(dir)
			}
		}
	}
	return found
}

func (g *gatherer) emptyFile(dir string) string {
	const name = gatheredMark + "nothing.yaml"
	g.overlay.files.Add(path.Join(dir, name), nil)
	return name
}

func (g *gatherer) read(dir, name string) ([]byte, error) {
	data, err := yamldoc.ReadFile(g.overlay, path.Join(dir, name))
	if err == nil {
		g.noteRead(path.Join(dir, name))
	}
	return yamldoc.Normalize(data), err
}

// buildAround builds with files and, for as long as that fails for lack of an object, with less of what refers to one.
// mayChange is true if the objects may then be other than they will be.
func (g gaps) buildAround(files filetree.Tree, build func(filetree.Tree) error) (mayChange bool, err error) {
	files, around := maps.Clone(files), maps.Clone(g.around)
	// lessen reports whether it has changed any file.
	lessen := func(less func(types.Kustomization) types.Kustomization) (isLess bool) {
		for name, k := range around {
			around[name] = less(k)
			if text, _ := yaml.Marshal(around[name]); !bytes.Equal(text, files[name].Data) { // it was read from YAML
				isLess = true
				files.Add(name, text)
			}
		}
		return isLess
	}
	for err = build(maps.Clone(files)); kustomize.LacksObject(err); err = build(maps.Clone(files)) {
		if lessen(func(k types.Kustomization) types.Kustomization { return kustomize.WithoutAmendment(k, err) }) {
			continue
		} else if !lessen(kustomize.WithoutCopies) {
			break
		}
		mayChange = true
	}
	return mayChange || g.changeOthers, err
}

// mayExplain reports whether a build may succeed once it has the parts.
func (g gaps) mayExplain(err error) bool {
	failure, _ := errors.AsType[kustomize.BuildError](err)
	isOfFile := failure.IsInResource || strings.Contains(err.Error(), "file does not exist") || problem.Is(err)
	return len(g.around) > 0 && (kustomize.LacksObject(err) || (g.changeOthers && !isOfFile))
}
