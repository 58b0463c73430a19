package build

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/gate"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// addGate gives the component one, if there is anything to wait for.
func (c component) addGate(out *content) error {
	objects, ready := slices.Concat(out.Pre, out.Objects, out.Post), c.cluster.Quirks.Ready
	ofChart := out.awaited
	if c.Shape() != recipe.LocalChart {
		values, _ := out.values.Go().(map[string]any)
		ofChart = gate.ForChart(ready, c.Quirk, values)
	}
	asserted, err := c.asserted()
	waits := gate.Join(append(gate.ForObjects(ready, objects), ofChart...), asserted, ready, c.Quirk.Makes != nil)
	if len(waits) == 0 || err != nil {
		out.Gate = nil
		return err
	}
	revision := fmt.Appendln(nil, c.Source, c.Chart, c.Version, c.Tag, c.Path, yamldoc.Fingerprint(out.values.Node()), c.cluster.Images.Mirrors)
	if c.Shape() == recipe.LocalChart {
		revision = append(revision, out.Chart.Digest()...)
	}
	for _, object := range objects {
		revision = fmt.Append(revision, yamldoc.Fingerprint(object.Place.Node))
	}
	g := gate.Gate{Name: c.Name + localformat.GateSuffix, Namespace: cmp.Or(c.Namespace, "default"), Revision: string(revision), Waits: waits}
	if g.Placement, err = c.cluster.SystemPlacement(); err != nil {
		return err
	}
	out.Gate, err = g.Objects()
	return err
}

func (c component) asserted() ([]gate.Wait, error) {
	name := path.Join("components", c.Name, gate.AssertionsFile)
	if !c.cluster.Inputs.Has(name) {
		return nil, nil
	}
	file, err := c.cluster.Inputs.Read(name)
	if err != nil {
		return nil, err
	}
	return gate.Asserted(file)
}
