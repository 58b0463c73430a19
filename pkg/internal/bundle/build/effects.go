package build

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
)

// firstEffects warns of what the component's manifests do to nodes as soon as they arrive, unless the output folder has the component already.
func (c component) firstEffects(out *content) (warnings []string) {
	for _, object := range slices.Concat(out.Pre, out.Objects, out.Post) {
		if !manifest.IsCustom(object.Group()) {
			continue
		}
		rows := c.memo.disruptions().Of(object.Kind + "." + object.Group())
		if len(rows) == 0 || c.isInOutput() {
			continue
		}
		for _, effect := range rows.OfChange(nil, object.Fields()) {
			remedy := "set " + effect.Nodes + " in it"
			if c.TakesNodeSelector() && c.cluster.Entry != nil {
				remedy = "give the cluster scheduling: {acceleratedNodeSelector: [KEY=VALUE]}"
			} else if c.TakesNodeSelector() {
				remedy = "pass --accelerated-node-selector KEY=VALUE --save-config"
			}
			warnings = append(warnings, fmt.Sprintf("%s: as soon as it is deployed, the %s %s %s. To narrow those nodes, %s", c.Name, object.Kind, object.Name, effect.Text, remedy))
		}
	}
	return warnings
}

func (c component) isInOutput() bool {
	found, _ := fs.Glob(filetree.Confined(filepath.Join(c.options.OutputDir, c.cluster.Dir)), "[0-9][0-9][0-9]*-"+c.Name) // a name is no pattern
	return len(found) > 0
}
