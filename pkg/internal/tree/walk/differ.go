package walk

import (
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/resolve"
)

// differingClusters returns those among the wanted ones on which a unit differs, or is under other rules.
func differingClusters(before, after survey) map[string]bool {
	type state struct{ cluster, digest string }
	balance := map[state]int{}
	for sign, found := range map[int]survey{-1: before, 1: after} {
		projects, settings := found.rules()
		for _, n := range found.nodes {
			if n.isWanted {
				balance[state{n.Cluster, fmt.Sprintln(n.digest(), n.waves(), projects[n.Spec.Project], settings)}] += sign
			}
		}
	}
	clusters := map[string]bool{}
	for state, count := range balance {
		if count != 0 {
			clusters[state.cluster] = true
		}
	}
	return clusters
}

// rules returns the digests of the AppProjects, by name, and of argocd-cm. They bear on units of any cluster.
func (s survey) rules() (projects map[string][]string, settings []string) {
	projects = map[string][]string{}
	note := func(objects []model.Object) {
		for _, object := range objects {
			if object.IsArgo("AppProject") {
				projects[object.Name] = append(projects[object.Name], object.Digest)
			} else if resolve.IsSettings(object.Outline) {
				settings = append(settings, object.Digest)
			}
		}
	}
	for _, seed := range s.seeds {
		note(seed.Objects)
	}
	for _, n := range s.nodes {
		note(n.Objects)
	}
	return projects, settings
}

// digest identifies all that decides what the unit deploys, given its cluster's APIs.
func (n *node) digest() string {
	text := fmt.Appendln(nil, n.Namespace, n.Name, n.Spec.Digest, n.kubeVersion, n.chartKeys, n.Remarks())
	for _, object := range n.Objects {
		if n.Spec.Sources[object.Source].Chart == "" {
			text = append(text, object.Digest...)
		}
	}
	return filetree.Sum(text)
}

func (n *node) waves() (waves []int) {
	for _, unit := range n.Lineage() {
		waves = append(waves, unit.Wave)
	}
	return waves
}

// touches returns Changes.Touches.
func touches(sides ...side) func(*model.Unit) bool {
	byName := make([]map[string]*node, len(sides))
	for i, s := range sides {
		byName[i] = map[string]*node{}
		for _, n := range slices.Backward(s.found.nodes) {
			byName[i][n.Name] = n
		}
	}
	return func(unit *model.Unit) bool {
		old, current := byName[0][unit.Name], byName[1][unit.Name]
		return old == nil || current == nil || old.unknown(sides[0].tree.Checkout.FS) != current.unknown(sides[1].tree.Checkout.FS)
	}
}

// unknown identifies all that is known to go into the part of a unit that failed or was not checked.
func (n *node) unknown(files fs.FS) string {
	text := fmt.Appendln(nil, n.Remarks())
	if !n.HasGaps && !n.isStandIn && len(n.UncheckedSets)+len(n.FailedSets) > 0 {
		for _, object := range n.Objects {
			if object.IsArgo("ApplicationSet") && slices.Contains(slices.Concat(n.UncheckedSets, n.FailedSets), object.Name) {
				text = append(text, object.Digest...)
			}
		}
		return filetree.Sum(text)
	}
	names := slices.Concat(n.Read, n.Claimed)
	if text = append(text, n.digest()...); n.isStandIn {
		names = append(names, n.File)
	}
	for _, name := range names {
		// Only a build would show which of the files beside it a kustomization reads.
		if kustomize.IsKustomization(path.Base(name)) {
			name = path.Dir(name)
		}
		_ = fs.WalkDir(files, name, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				data, _ := fs.ReadFile(files, name) // what cannot be read differs from what can
				text = fmt.Appendln(text, name, filetree.Sum(data))
			}
			return nil
		})
	}
	return filetree.Sum(text)
}
