package helmchart

import (
	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
)

// Difference is one thing that Helm 4 makes otherwise of a chart than Helm 3.
type Difference struct {
	// Only is the Helm that alone renders Object or, if that is nil, the chart. It is empty if both do.
	Only Helm
	// Failure is why Helm 4 does not render the chart.
	Failure error
	// Object is Helm 3's, if that has one, and File is where it comes from.
	Object *manifest.Outline
	File   string
	// Fields are those of Object that differ.
	Fields []fields.Path
}
