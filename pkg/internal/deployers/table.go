// Package deployers holds the one table of deployers. It hands one of them to
// the making side, and the formats of all to the reading side.
package deployers

import (
	"io/fs"

	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/argocd"
	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/flux"
	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/helm"
	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/helmfile"
	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/terraform"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/assemble"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/releases"
)

// Settings are the flags that deployers take.
type Settings struct {
	ArgoCD        argocd.Settings
	FluxNamespace string
	PlainHTTP     bool
}

// table is in order of preference: without a name, a run takes the first that can serve it.
func table(s Settings) rows {
	return rows{
		{Name: "helm", Deployer: helm.Deployer{PlainHTTP: s.PlainHTTP, ArgoCD: s.ArgoCD}},
		{Name: "argocd", Deployer: argocd.Deployer{Settings: s.ArgoCD}},
		{Name: "argocd-terraform", Deployer: terraform.Deployer{Settings: s.ArgoCD}},
		{Name: "helmfile", Deployer: helmfile.Deployer{PlainHTTP: s.PlainHTTP, ArgoCD: s.ArgoCD}},
		{Name: "flux", Deployer: flux.Deployer{Namespace: s.FluxNamespace, PlainHTTP: s.PlainHTTP, ArgoCD: s.ArgoCD}},
	}
}

type rows []assemble.Maker

func (r rows) names() []string {
	names := make([]string, len(r))
	for i, row := range r {
		names[i] = row.Name
	}
	return names
}

// Names returns the values that --deployer takes.
func Names() []string { return table(Settings{}).names() }

// Flags returns the flags of all deployers, some more than once.
func Flags(s Settings) (flags []deploy.Flag) {
	for _, row := range table(s) {
		flags = append(flags, row.Flags()...)
	}
	return flags
}

// Recall reads a bundle of any deployer and any release.
func Recall(bundle fs.FS) deploy.Earlier {
	for _, row := range only[deploy.Recaller](table(Settings{})) {
		if earlier := row.Deployer.(deploy.Recaller).Recall(bundle); len(earlier.Flags)+len(earlier.Applications) > 0 {
			return earlier
		}
	}
	return deploy.Earlier{}
}

// Formats returns the readers of the bundles that have no root Application.
func Formats() []releases.Format {
	var formats []releases.Format
	for _, row := range table(Settings{}) {
		if format, ok := row.Deployer.(releases.Format); ok {
			formats = append(formats, format)
		}
	}
	return formats
}
