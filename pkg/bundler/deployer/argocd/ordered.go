package argocd

import (
	"fmt"
	"path"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Ordered upgrades have four parts:
//
//   - Argo CD annotates each child with the commit that the root is syncing.
//   - The bundle's kustomization copies that commit into the child's
//     targetRevision. So a child stays where it is, chart and values together,
//     until the root reaches its wave.
//   - health.lua trusts a child's status only once it is about that commit.
//   - A running sync never leaves its commit. So health.lua fails the root's
//     attempt after a minute's wait, and the next attempt takes the newest.

// mostOrdered bounds a root. Kustomize's time grows with the square of its resources, and Argo CD pays it at each commit.
const mostOrdered = 1000

func handDownRevision() *application.Kustomize {
	return &application.Kustomize{
		CommonAnnotations: map[string]string{application.RevisionAnnotation: "$ARGOCD_APP_REVISION"}, CommonAnnotationsEnvsubst: true,
	}
}

type kustomization struct {
	APIVersion   string        `yaml:"apiVersion"`
	Kind         string        `yaml:"kind"`
	Resources    []string      `yaml:"resources"`
	Replacements []replacement `yaml:"replacements"`
}

type replacement struct {
	Source  selector `yaml:"source"`
	Targets []target `yaml:"targets"`
}

type selector struct {
	Kind      string `yaml:"kind"`
	Name      string `yaml:"name"`
	FieldPath string `yaml:"fieldPath,omitempty"`
}

type target struct {
	Select     selector `yaml:"select,flow"`
	FieldPaths []string `yaml:"fieldPaths,flow"`
}

// addKustomization also lists the hand-owned Applications, which a plain root
// finds by its glob and this one would otherwise prune. Those keep their own revision.
func (g *Generated) addKustomization(settings Settings, bundle Bundle) error {
	if len(g.Children) == 0 {
		return problem.New(problem.Position{}, "there are no folders to put in order", "give the bundle one")
	}
	if len(g.Children) > mostOrdered {
		return problem.New(problem.Position{}, fmt.Sprintf("the bundle has %d Applications, and the limit for ordered upgrades is %d", len(g.Children), mostOrdered),
			"split the recipe into several bundles, or turn ordered upgrades off")
	}
	first := g.Children[0].Metadata.Name
	handDown := replacement{Source: selector{Kind: "Application", Name: first, FieldPath: "metadata.annotations.[" + application.RevisionAnnotation + "]"}}
	var resources []string
	for i, child := range g.Children {
		resources = append(resources, path.Join(bundle.Folders[i].Dir, application.ChildFile))
		handDown.Targets = append(handDown.Targets, target{Select: selector{Kind: "Application", Name: child.Metadata.Name}, FieldPaths: settings.revisionFields(child)})
	}
	text, err := yamldoc.Encode(bundle.Marker, kustomization{
		APIVersion: "kustomize.config.k8s.io/v1beta1", Kind: "Kustomization",
		Resources: append(resources, g.handOwned(bundle.Existing)...), Replacements: []replacement{handDown},
	})
	g.Files.Add(application.KustomizationFile, text)
	return err
}

// revisionFields returns where a child names a revision of the bundle's repository.
func (s Settings) revisionFields(child application.Application) []string {
	sources := child.Spec.Sources
	switch {
	case sources == nil:
		return []string{"spec.source.targetRevision"}
	case sources.Chart.Path != "" && address.SameGit(sources.Chart.RepoURL, s.Repo):
		return []string{"spec.sources.0.targetRevision", "spec.sources.1.targetRevision"}
	}
	return []string{"spec.sources.1.targetRevision"}
}

const orderedReadme = `
## Upgrades

A commit reaches a wave only once the earlier waves have it and are Healthy. This needs Argo CD 3.2 or later, and
the health check in argocd-cm-patch.yaml. ` + "`aicr status .`" + ` shows how far a commit has come.
`
