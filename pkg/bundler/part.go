package bundler

import (
	"cmp"
	"context"
	"fmt"
	"path"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/application"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/registry"
	"github.com/aicr-bundler/aicr/pkg/internal/secrets"
	"github.com/aicr-bundler/aicr/pkg/internal/values"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// part is one component on its way from the recipe to its folders.
type part struct {
	*recipe.Component
	job   *job
	entry registry.Entry

	siteValues *values.Value
	valueFiles []*values.Value
	settings   []values.Setting
	// switched is set by a flag or a site's list, and wins over the recipe.
	switched *bool
	enabled  bool

	folders         []localformat.Folder
	warnings, notes []string
}

func (p *part) chartName() string {
	if p.Chart == "" && p.Path != "" {
		return path.Base(p.Path)
	}
	return cmp.Or(p.Chart, p.Name)
}

func (p *part) quirk() quirks.Quirk {
	if !p.Shape().IsChart() {
		return quirks.Quirk{}
	}
	return p.job.run.quirks[p.chartName()]
}

// needsFetch reports whether the main part may have to be fetched. A local
// chart may lack a dependency.
func (p *part) needsFetch() bool {
	shape := p.Shape()
	return shape == recipe.GitKustomization || shape == recipe.LocalChart || (shape.IsChart() && p.job.run.VendorCharts)
}

// build makes the component's folders. Unless mayFetch is set, it leaves a main
// part that needsFetch unfinished.
func (p *part) build(ctx context.Context, mayFetch bool) error {
	var problems problem.List
	if p.warnings = nil; p.Tag == "main" || p.Tag == "master" {
		p.warnings = []string{fmt.Sprintf("%s follows the branch %s, which moves; a tag or a commit would pin it", p.Name, p.Tag)}
	}
	isSound := problems.Collect(p.Check())
	layers, err := p.layers()
	hasValues := problems.Collect(err)
	final := layers[len(layers)-1].values
	component := localformat.Component{Name: p.Name, Namespace: p.Namespace, Marker: yamldoc.Marker(p.Name + " in " + p.job.input())}
	// A template without its values would fail for no fault of its own.
	problems.Collect(p.addManifests(&component, final, hasValues))

	if shape := p.Shape(); isSound && shape.IsChart() {
		problems.Collect(p.addValues(&component, final))
		err = p.addChart(ctx, &component, final, mayFetch)
	} else if isSound {
		err = p.addKustomization(ctx, &component, mayFetch)
		if p.hasOwnValues() && len(p.ManifestFiles)+len(p.PreManifestFiles) == 0 {
			at := p.Place.Position()
			if len(p.settings) > 0 {
				at = p.settings[0].At()
			}
			problems.Add(at, p.Name+" has values, but neither a chart nor manifestFiles that could use them",
				"remove the values; a kustomization is changed with patches")
		}
	}
	if err != nil && !problem.Is(err) {
		return fmt.Errorf("%s: %w", p.Name, err)
	}
	problems.CollectAt(p.Place.Position(), err)

	p.folders, p.notes, err = localformat.Folders(component)
	problems.CollectAt(p.Place.At("name"), err)
	if len(p.folders) == 0 {
		p.notes = append(p.notes, p.Name+" renders no objects, so it has no folder")
	}
	if p.job.cluster != nil {
		p.shareFiles()
	}
	return problems.Err()
}

func (p *part) addValues(component *localformat.Component, final *values.Value) error {
	node := final.Node()
	// Encoding is the dearest step for a component, and clusters mostly have the same values.
	text, err := p.job.run.encoded.Do(yamldoc.Fingerprint(node), func() ([]byte, error) { return yamldoc.Encode("", node) })
	if component.Values = append([]byte(component.Marker), text...); err != nil || p.AllowSecrets {
		return err
	}
	return secrets.CheckValues(final, node)
}

// shareFiles lets the clusters of a site hold one copy of equal files.
func (p *part) shareFiles() {
	for _, folder := range p.folders {
		for name, file := range folder.Files {
			folder.Files[name], _ = p.job.run.shared.Do(file.Sum, func() (filetree.File, error) { return file, nil })
		}
	}
}

// checkArgoCD refuses a destination that the deployer cannot honour.
func (p *part) checkArgoCD() {
	r, block := p.job.run, p.ArgoCD
	switch {
	case block.Cluster != "" && r.site == nil:
		r.problems.Add(block.Place.At("cluster"), p.Name+" names a cluster, and there are clusters only in a site", "pass --site, or use destination")
	case r.Deployer != deployHelm || block.Place.Node == nil:
	case block.Destination != (application.Target{}):
		r.problems.Add(block.Place.At("destination"), p.Name+" is meant for another cluster, and deploy.sh installs into one", "use --deployer argocd, or disable the component")
	default:
		p.job.warnings = append(p.job.warnings, p.Name+": the argocd block has no effect with the helm deployer")
	}
}

// shapeOf words what one of the component's folders holds.
func (p *part) shapeOf(folder localformat.Folder) string {
	shape := p.Shape()
	switch {
	case folder.Name != p.Name || shape == recipe.ManifestsOnly:
		return "manifests"
	case !shape.IsChart():
		return "kustomization"
	case shape == recipe.LocalChart:
		return "local chart"
	case folder.IsChart():
		return "vendored chart"
	}
	return "upstream chart"
}
