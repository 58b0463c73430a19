// Package overview shows a tree of Applications, for aicr inspect and for a
// bundle's README alike.
package overview

import (
	"strconv"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
)

// Row is one Application. Its JSON form is that of aicr inspect.
type Row struct {
	Name string `json:"name"`
	// IsRoot is true for an Application that is applied by hand, and so has no wave.
	IsRoot bool `json:"root"`
	// Rows come parents first, and Depth counts from 0.
	Parent     string   `json:"parent,omitempty"`
	Depth      int      `json:"depth"`
	Wave       int      `json:"wave"`
	Sources    []Source `json:"sources"`
	Cluster    string   `json:"cluster"`
	Namespace  string   `json:"namespace"`
	SyncPolicy string   `json:"syncPolicy"`
	Generated  bool     `json:"generated"`
	File       string   `json:"file,omitempty"`
	// ApplicationSet names the one that generates the Application, if any.
	ApplicationSet string `json:"applicationSet,omitempty"`
	// Remarks say what failed or was not checked.
	Remarks []string `json:"remarks,omitempty"`
}

// Source is one source of an Application.
type Source struct {
	Repository string   `json:"repository"`
	Revision   string   `json:"revision"`
	Path       string   `json:"path,omitempty"`
	Chart      string   `json:"chart,omitempty"`
	Ref        string   `json:"ref,omitempty"`
	ValueFiles []string `json:"valueFiles,omitempty"`
}

func (s Source) what() string {
	var parts []string
	for _, part := range [][2]string{{"chart", s.Chart}, {"path", s.Path}, {"ref", s.Ref}} {
		if part[1] != "" {
			parts = append(parts, part[0]+" "+part[1])
		}
	}
	return strings.Join(parts, ", ")
}

func (r Row) origin() string {
	if r.Generated {
		return "generated"
	}
	return "hand-owned"
}

// SyncPolicy words how an Application syncs.
func SyncPolicy(policy application.SyncPolicy, annotations map[string]string) string {
	automated := policy.Automated
	switch {
	case annotations[application.HeldAnnotation] == "true":
		return "held"
	case automated == nil || (automated.Enabled != nil && !*automated.Enabled):
		return "manual"
	}
	text := "auto"
	if automated.Prune {
		text += ",prune"
	}
	if automated.SelfHeal {
		text += ",heal"
	}
	return text
}

// Generated returns the rows of a generated root, if there is one, and its children.
func Generated(root *application.Application, children []application.Application) []Row {
	var rows []Row
	if root != nil {
		rows = append(rows, generatedRow(*root))
		rows[0].IsRoot = true
	}
	for _, child := range children {
		row := generatedRow(child)
		if root != nil {
			row.Parent, row.Depth = root.Metadata.Name, 1
		}
		rows = append(rows, row)
	}
	return rows
}

func generatedRow(app application.Application) Row {
	spec := app.Spec
	row := Row{
		Name: app.Metadata.Name, Cluster: spec.Destination.Cluster(), Namespace: spec.Destination.Namespace,
		SyncPolicy: SyncPolicy(spec.SyncPolicy, app.Metadata.Annotations), Generated: true,
	}
	row.Wave, _ = strconv.Atoi(app.Metadata.Annotations[application.WaveAnnotation]) // none is wave 0
	rendered := spec.Source
	if spec.Sources != nil {
		rendered = &spec.Sources.Chart
	}
	row.Sources = []Source{{Repository: rendered.RepoURL, Revision: rendered.TargetRevision, Path: rendered.Path, Chart: rendered.Chart}}
	if rendered.Helm != nil {
		row.Sources[0].ValueFiles = rendered.Helm.ValueFiles
	}
	if spec.Sources != nil {
		values := spec.Sources.Values
		row.Sources = append(row.Sources, Source{Repository: values.RepoURL, Revision: values.TargetRevision, Ref: values.Ref})
	}
	return row
}
